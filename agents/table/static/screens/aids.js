// For those at a real table: advice on any position, and dice to throw.

import { attempt, boardOf, post } from "../api.js";
import { ranking } from "../coach.js";
import { form, h, onKeys, panel, show } from "../dom.js";
import { keepForm, recalled, remember } from "../memory.js";
import { t } from "../texts.js";
import { gameChooser, gamesIn } from "./game_chooser.js";

const aided = (lobby) => gamesIn(lobby).filter((game) => game.aided);

export async function advice({ lobby }) {
  const [fields, answer] = [h("div"), h("div", { "aria-live": "polite" })];
  const isGuest = lobby.you.role === "guest";
  let game, kit, position, rules, asked;

  async function choose(chosen) {
    kit = await boardOf(chosen);
    [game, position, rules] = [chosen, kit.positionForm(chosen), isGuest ? { read: () => chosen.rules } : kit.rulesForm(chosen)];
    show(fields, keepForm(h("div", {}, position.element, rules.element), `advice on ${game.title}`));
    remember("advice", game.title);
    forget();
  }

  function forget() {
    asked = null;
    show(answer, h("p", { class: "note" }, t("advice.intro")));
  }

  async function ask() {
    const question = (asked = { env: game.env, rules: rules.read(), ...position.read() });
    const ranked = await attempt(() => post("advice", question));
    if (question !== asked) return;
    const ties = ranked?.unit === "chances" && h("p", { class: "note" }, t("advice.ties"));
    show(answer, ranked && ranking(ranked, (move) => kit.moveText(game, move)), ties).scrollIntoView({ block: "nearest" });
  }

  const first = Math.max(aided(lobby).findIndex(({ title }) => title === recalled("advice")), 0);
  await choose(aided(lobby)[first]);
  fields.addEventListener("input", forget);
  const question = form(ask, gameChooser(aided(lobby), choose, { first, ownFile: !isGuest }), fields, h("button", { class: "primary wide" }, t("advice.ask")));
  return [h("h1", {}, t("menu.advice")), h("div", { class: "halves" }, panel(null, question), panel(t("coach.title"), answer))];
}

export async function freestyle({ lobby, signal }) {
  const place = h("div");
  let toy;

  async function choose(game) {
    const throwDice = (position) => attempt(() => post("freestyle", { env: game.env, position }));
    toy = (await boardOf(game)).freestyle(game, throwDice);
    show(place, toy.element).querySelector(".roll").focus(); // Else the list would take the keys.
  }

  // Without a card, games differ only in the faces of their dice.
  const kinds = aided(lobby).filter((game, index, all) => index === all.findIndex(({ faces }) => String(faces) === String(game.faces)));
  await choose(kinds[0]);
  onKeys(signal, (key) => toy.key(key));
  const choice = panel(null, h("p", { class: "note" }, t("freestyle.intro")), gameChooser(kinds, choose, { ownFile: false }));
  return h("div", { class: "column slim" }, h("h1", {}, t("menu.freestyle")), place, choice);
}
