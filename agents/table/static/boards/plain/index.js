// A game that a user wrote in plain Python: its own text, and a button for each legal action.

import { button, field, h, show } from "../../dom.js";
import { namesOf, t } from "../../texts.js";

export const moveText = (_game, move) => (move.sealed ? t("plain.sealed") : move.name);

export const rulesList = (game) => h("p", { class: "about" }, game.about);

export function rulesForm({ rules }) {
  const simple = Object.entries(rules).filter(([, value]) => typeof value !== "object");
  const inputs = simple.map(([key, value]) => [key, h("input", { value: String(value), required: true })]);
  const fields = inputs.map(([key, input]) => field(key, input));
  return {
    element: inputs.length > 0 && h("details", {}, h("summary", {}, t("rules.form.title")), fields),
    read: () => Object.fromEntries(inputs.map(([key, input]) => [key, input.value])),
  };
}

export function createBoard({ tip, onMove, onReveal }) {
  const [whose, text, choices] = [h("h2"), h("pre", { role: "status" }), h("div", { class: "choices" })];
  let game, revealed;

  /** Where people share the screen, one's secrets wait until they are asked for. */
  const curtained = () =>
    game.position.secret && game.mover !== null && game.yours.length > 1 && revealed !== game.position.viewer;

  function update(next, { active, suggestion }) {
    game = next;
    const { viewer } = game.position;
    const name = namesOf(game.seats)[viewer];
    const focused = choices.contains(document.activeElement) && document.activeElement.textContent;
    const choice = (move) =>
      button(move.name, () => onMove(move), {
        disabled: !active,
        class: move.action === suggestion?.action && "primary",
      });
    const reveal = button(t("plain.reveal", { name }), () => {
      revealed = viewer;
      onReveal();
    });
    show(whose, name && t("plain.seen_by", { name }));
    show(text, !curtained() && game.position.text);
    show(choices, curtained() ? name && reveal : game.position.choices.map(choice));
    [...choices.children].find((child) => child.textContent === focused)?.focus();
  }

  return {
    element: h("section", { class: "panel plain-board" }, whose, text, choices, tip),
    update,
    curtained,
    key() {},
  };
}
