// Past mistakes, to try again.

import { attempt, boardOf, get, post } from "../api.js";
import { ranking } from "../coach.js";
import { button, h, onKeys, oneAtATime, panel, show } from "../dom.js";
import { amount, t } from "../texts.js";

export async function practice({ id, signal, refresh }) {
  const mistake = await get(`players/${id}/mistake`);
  const title = h("h1", {}, t("practice.title"));
  if (!mistake.id) return [title, panel(null, h("p", {}, t("practice.none")))];

  const { game } = mistake;
  const kit = await boardOf(game);
  const verdict = h("div", { "aria-live": "polite" }, h("p", {}, t("practice.ask", { count: mistake.left })));
  const board = kit.createBoard({ quick: true, onMove: oneAtATime((move) => attempt(() => judge(move))) });

  async function judge(move) {
    const answer = await post(`mistakes/${mistake.id}/tries`, { move });
    board.update(game, { active: false, suggestion: answer.moves[0].move });
    const words = answer.good ? t("practice.right") : t("practice.wrong", { cost: amount(answer.cost, answer.unit) });
    const next = button(t("practice.next"), refresh, { class: "primary" });
    show(verdict, h("p", { class: answer.good ? "good" : "bad" }, words), ranking(answer, (move) => kit.moveText(game, move)), next);
    next.focus();
  }

  board.update(game, { active: true });
  onKeys(signal, board.key);
  return h(
    "div",
    { class: "game" },
    h("div", { class: "bar" }, title),
    board.element,
    h("aside", { class: "column" }, panel(t("coach.title"), verdict)),
    panel(t("rules.title", { game: game.title }), kit.rulesList(game)),
  );
}
