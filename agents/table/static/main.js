// The shell: the menu, and a screen for each address. It knows no game; those are in boards/.

import { Refusal, explain, get } from "./api.js";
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
import { t, useLanguage } from "./texts.js";

const SCREENS = { game, new: newGame, review, players, practice, advice, freestyle, options: settings, board: scoreboard, guests };
const MENU = ["game", "new", "players", "board", "guests", "advice", "freestyle", "options"];

const main = document.querySelector("main");
let leaving = new AbortController();
let lastGame = null;

async function screenFor(lobby, signal) {
  if (lobby.you.role === "guest") Object.assign(lobby.options, { language: null }, recalled("options"));
  await useLanguage(lobby.options.language);
  const menu = MENU.filter((item) => item !== "guests" || (lobby.shared && lobby.you.role === "host"));
  let [, name, id] = location.hash.split("/");
  if (!Object.hasOwn(SCREENS, name) || name === "game") {
    const own = lobby.unfinished.find(({ yours }) => yours.length || !lobby.shared)?.id;
    const stillThere = Number(id) || (lastGame && (await get(`games/${lastGame}`).catch(() => null))?.id);
    lastGame = stillThere || own;
    [name, id] = lastGame ? ["game", lastGame] : ["new"];
    if (!signal.aborted) history.replaceState(null, "", `#/${name}/${id ?? ""}`);
  }
  const link = (item) => h("a", { href: `#/${item}`, "aria-current": item === name && "page" }, t(`menu.${item}`));
  show(document.querySelector("nav"), menu.map(link)).setAttribute("aria-label", t("menu.label"));
  return SCREENS[name]({ id: Number(id), lobby, signal, refresh: route });
}

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  let content;
  try {
    const lobby = await get("lobby");
    content = lobby.you.role === "invited" ? join({ refresh: route }) : await screenFor(lobby, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const damagedGame = error.code === "damaged" && location.hash.match(/^#\/(?:game|review)\/(\d+)/)?.[1];
    const discard = damagedGame && discardDamaged(damagedGame, () => (location.hash = "#/new"));
    content = panel(null, h("p", {}, explain(error)), discard);
    lastGame = null;
  }
  if (signal.aborted) return;
  document.title = `${document.querySelector("nav [aria-current=page]")?.textContent ?? t("menu.game")} · General`;
  const focused = document.activeElement.id;
  show(main, content);
  (document.getElementById(focused) ?? main).focus({ preventScroll: true });
}

await useLanguage(null);
// A held Enter would press one button after another, as the focus moves on.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
addEventListener("hashchange", () => route().then(() => scrollTo(0, 0)));
route();
