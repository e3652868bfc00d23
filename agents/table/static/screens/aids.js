// For those at a real table: advice on any position, and dice to throw.

import { attempt, post } from "../api.js";
import { boardOf } from "../boards/index.js";
import { ranking } from "../coach.js";
import { form, h, onKeys, panel, show } from "../dom.js";
import { keepForm, recalled, remember } from "../memory.js";
import { t } from "../texts.js";
import { gameChooser, gamesOnOffer, resettable } from "./game_chooser.js";

const aided = (lobby) => gamesOnOffer(lobby).filter((game) => game.aided);

export function advice({ lobby, signal }) {
  const [fields, answer] = [h("div"), h("div", { "aria-live": "polite" })];
  const isGuest = lobby.you.role === "guest";
  let game, kit, position, rules, asked;

  function choose(chosen) {
    [game, kit] = [chosen, boardOf(chosen)];
    position = kit.positionForm(game);
    rules = isGuest ? { read: () => chosen.rules } : resettable(() => kit.rulesForm(chosen), forget);
    show(fields, keepForm(position.element, `advice on ${game.boxes}`), rules.element);
    remember("advice", game.rulebook.id);
    forget();
  }

  function forget() {
    asked = null;
    show(answer, h("p", { class: "note" }, t("advice.intro")));
  }

  async function ask() {
    const question = { env: game.env, rules: rules.read(), ...position.read() };
    asked = question;
    const ranked = await attempt(() => post("advice", question, { signal }), signal);
    if (question !== asked) return;
    const ties = ranked?.unit === "chances" && h("p", { class: "note" }, t("advice.ties"));
    show(answer, ranked && ranking(ranked, (move) => kit.moveText(game, move)), ties).scrollIntoView({
      block: "nearest",
    });
  }

  fields.addEventListener("input", forget);
  const question = form(
    ask,
    gameChooser(aided(lobby), choose, { first: recalled("advice"), ownFile: !isGuest }),
    fields,
    h("button", { class: "primary wide" }, t("advice.ask")),
  );
  return [
    h("h1", {}, t("menu.advice")),
    h("div", { class: "halves" }, panel(null, question), panel(t("coach.title"), answer)),
  ];
}

export function freestyle({ lobby, signal }) {
  const place = h("div");
  let toy;

  function choose(game) {
    const throwDice = (position) => attempt(() => post("freestyle", { env: game.env, position }, { signal }), signal);
    toy = boardOf(game).freestyle(game, throwDice);
    show(place, toy.element).querySelector(".roll").focus(); // Else the list would take the keys.
  }

  // Without a card, games differ only in the faces of their dice.
  const kinds = aided(lobby).filter(
    (game, index, all) => index === all.findIndex(({ faces }) => String(faces) === String(game.faces)),
  );
  onKeys(signal, (key) => toy.key(key));
  const choice = panel(
    null,
    h("p", { class: "note" }, t("freestyle.intro")),
    gameChooser(kinds, choose, { ownFile: false }),
  );
  return h("div", { class: "column slim" }, h("h1", {}, t("menu.freestyle")), place, choice);
}
