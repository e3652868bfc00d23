// The shell: the menu, and a screen for each address. It knows no game; those are in boards/.

import { explain, get, Refusal } from "./api.js";
import { h, panel, show } from "./dom.js";
import { recalled } from "./memory.js";
import { advice, freestyle } from "./screens/aids.js";
import { discardDamaged } from "./screens/damage.js";
import { game } from "./screens/game.js";
import { guests } from "./screens/guests.js";
import { join } from "./screens/join.js";
import { newGame } from "./screens/new_game.js";
import { settings } from "./screens/options.js";
import { players } from "./screens/players.js";
import { practice } from "./screens/practice.js";
import { review } from "./screens/review.js";
import { scoreboard } from "./screens/scoreboard.js";
import { strategy } from "./screens/strategy.js";
import { t, useLanguage } from "./texts.js";

const SCREENS = new Map(
  Object.entries({
    game,
    new: newGame,
    review,
    players,
    practice,
    advice,
    strategy,
    freestyle,
    options: settings,
    board: scoreboard,
    guests,
  }),
);
const MENU = ["game", "new", "players", "board", "guests", "advice", "strategy", "freestyle", "options"];

const main = document.querySelector("main");
let leaving = new AbortController();
let lastGame = null;

/** The game that "Table" leads to: one's own last one, which may have ended, or else one's newest. */
async function ownGame(lobby, signal) {
  const isOwn = ({ yours }) => yours.length > 0 || !lobby.shared;
  const last = lastGame && (await get(`games/${lastGame}`, { signal }).catch(() => null));
  return (last && isOwn(last) ? last : lobby.unfinished.find(isOwn))?.id;
}

async function screenFor(lobby, signal) {
  if (lobby.you.role === "guest") Object.assign(lobby.options, { language: null }, recalled("options"));
  await useLanguage(lobby.options.language);
  const menu = MENU.filter((item) => item !== "guests" || (lobby.shared && lobby.you.role === "host"));
  let [, name, id, part] = location.hash.split("/");
  if (!SCREENS.has(name) || name === "game") {
    id = Number(id) || (await ownGame(lobby, signal));
    name = id ? "game" : "new";
    if (!signal.aborted) history.replaceState(null, "", `#/${name}/${id ?? ""}`);
  }
  const link = (item) => h("a", { href: `#/${item}`, "aria-current": item === name && "page" }, t(`menu.${item}`));
  show(document.querySelector("nav"), menu.map(link)).setAttribute("aria-label", t("menu.label"));
  const onOwnGame = () => {
    lastGame = Number(id);
  };
  return SCREENS.get(name)({ id: Number(id), part, lobby, signal, refresh: route, onOwnGame });
}

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  let content;
  try {
    const lobby = await get("lobby", { signal });
    content = lobby.you.role === "invited" ? join({ lobby, refresh: route }) : await screenFor(lobby, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const damagedGame = error.code === "damaged" && location.hash.match(/^#\/(?:game|review)\/(\d+)/)?.[1];
    const discard = damagedGame && discardDamaged(damagedGame, () => location.assign("#/new"));
    content = panel(null, h("p", {}, explain(error)), discard);
  }
  if (signal.aborted) return;
  document.title = `${document.querySelector("nav [aria-current=page]")?.textContent ?? t("menu.game")} · General`;
  const focused = document.activeElement.id;
  show(main, content);
  (document.getElementById(focused) ?? main).focus({ preventScroll: true });
}

/** A phone's `vh` counts what its toolbars cover. */
const noteHeight = () => document.documentElement.style.setProperty("--screen", `${innerHeight}px`);

if (document.getElementById("too-old").hidden) {
  // A held Enter would press one button after another, as the focus moves on.
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  addEventListener("hashchange", () => route().then(() => scrollTo(0, 0)));
  addEventListener("orientationchange", () => setTimeout(noteHeight, 300));
  if (matchMedia("(hover: hover)").matches) addEventListener("resize", noteHeight);
  noteHeight();
  useLanguage(null).then(route);
}
