// Past mistakes, to try again.

import { attempt, get, post } from "../api.js";
import { boardOf } from "../boards/index.js";
import { ranking } from "../coach.js";
import { button, h, oneAtATime, onKeys, panel, show } from "../dom.js";
import { titleOf } from "../rulebooks.js";
import { amount, t } from "../texts.js";

export async function practice({ id, part: kind, signal, refresh }) {
  const mistake = await get(`players/${id}/mistake${kind ? `?kind=${encodeURIComponent(kind)}` : ""}`, { signal });
  const title = h("h1", {}, t("practice.title"));
  if (!mistake.id) return [title, panel(null, h("p", {}, t("practice.none")))];

  const { game } = mistake;
  const kit = boardOf(game);
  const verdict = h("div", { class: "column", "aria-live": "polite" });
  const tip = h("div", { class: "tip" }, h("p", {}, t("practice.ask", { count: mistake.left })));
  const board = kit.createBoard({ quick: true, tip, onMove: oneAtATime((move) => attempt(() => judge(move))) });

  async function judge(move) {
    const answer = await post(`mistakes/${mistake.id}/tries`, { move });
    board.update(game, { active: false, suggestion: answer.moves[0].move });
    const words = answer.good ? t("practice.right") : t("practice.wrong", { cost: amount(answer.cost, answer.unit) });
    const next = button(t("practice.next"), refresh, { class: "primary" });
    show(tip, h("p", { class: answer.good ? "good" : "bad", role: "status" }, words), next);
    show(
      verdict,
      panel(
        t("coach.title"),
        ranking(answer, (move) => kit.moveText(game, move)),
      ),
    );
    next.focus({ preventScroll: true });
  }

  board.update(game, { active: true });
  onKeys(signal, board.key);
  return h(
    "div",
    { class: "game" },
    h("div", { class: "bar" }, title),
    board.element,
    h("aside", {}, verdict),
    panel(t("rules.title", { game: titleOf(game.rulebook) }), kit.rulesList(game)),
  );
}
