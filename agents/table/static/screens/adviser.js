// The coach beside a game: the best hint next to the board, the ranking, the live chart, and the warning of a blunder.

import { attempt, get, post } from "../api.js";
import { planText, prospects, ranking, reason } from "../coach.js";
import { button, h, oneAtATime, panel, show } from "../dom.js";
import { amount, language, t } from "../texts.js";

const SOLVER_POLL = 3000; // Milliseconds.

/** `current()` gives the game as it stands. `onChange` is told when there is another suggestion. */
export function createAdviser({ current, options, mayHint, moveText, onChange, onThinkAgain, signal }) {
  let [hint, warning, nextChart] = [null, null, null]; // The first two hold for their `version` alone.
  const fresh = (answer) => (answer?.version === current().version ? answer : null);
  const path = (what) => `games/${current().id}/${what}`;

  const ask = oneAtATime(async () => {
    if (!options.coach || !mayHint()) return;
    const { version } = current();
    const answer = await attempt(() => post(path("hint"), { version }, { signal }), signal);
    hint = answer && { ...answer, version };
    onChange();
  });

  const [best, details, chart, caution] = [
    h("p", { "aria-live": "polite" }),
    h("div"),
    h("div"),
    h("div", { role: "alertdialog" }),
  ];
  const hintButton = button(t("coach.hint"), ask, { "aria-keyshortcuts": "h" });
  const tip = h("div", { class: "tip" }, options.coach && [hintButton, best], caution);
  const coachPanel = panel(t("coach.title"), details);

  function draw() {
    const game = current();
    const [first] = fresh(hint)?.moves ?? [];
    tip.hidden = !options.coach || game.mover === null || game.hints === false || !game.yours.length;
    coachPanel.hidden = tip.hidden || !first;
    hintButton.setAttribute("aria-disabled", !mayHint());
    const offer = h("small", {}, t(game.coached ? "coach.offer" : "coach.offer_search"));
    const told = first && [
      h("b", {}, moveText(first.move)),
      ` ${hint.estimated || !game.coached ? "≈ " : ""}${amount(first.value, hint.unit)}`,
    ];
    const why = first?.plan ? planText(first.plan, moveText) : first?.why?.words[language][0];
    show(best, told || offer, why && h("small", {}, why));
    show(details, first && ranking(hint, moveText));
    if (!fresh(warning)) show(caution);
    caution.className = caution.firstChild ? "panel caution" : "";
  }

  /** Makes the move, unless the option is on and it is a blunder. Then the player decides. */
  const unlessWarned = async (move, make) => {
    const { version, coached } = current();
    if (!(options.coach && options.warn && coached && mayHint())) return make();
    const verdict = await post(path("check"), { version, move }, { signal }).catch(() => null);
    if (version !== current().version) return;
    if (verdict?.grade !== "blunder") return make();
    warning = { version };
    const thinkAgain = () => {
      [warning, hint] = [null, { ...verdict, version }];
      onThinkAgain();
      onChange();
    };
    const cost = t("warn.costs", { cost: amount(verdict.cost, verdict.unit) });
    const reasons = [
      reason(t("warn.yours"), moveText(verdict.move), verdict.why),
      reason(t("why.best"), moveText(verdict.moves[0].move), verdict.moves[0].why),
    ];
    const choices = [button(t("warn.think_again"), thinkAgain, { class: "primary" }), button(t("warn.anyway"), make)];
    show(caution, h("p", { class: "bad" }, cost), reasons, h("div", { class: "actions" }, choices)).setAttribute(
      "aria-label",
      cost,
    );
    draw();
    choices[0].focus({ preventScroll: true });
  };

  async function drawChart() {
    clearTimeout(nextChart);
    const game = current();
    if (!options.coach || !game.coached || (game.hints === false && game.mover !== null)) return;
    const answer = await get(path("chart"), { quietly: true }).catch(() => null);
    if (signal.aborted || game.version !== current().version) return;
    if (answer) show(chart, prospects(answer, game));
    if (!answer || answer.solving) nextChart = setTimeout(drawChart, SOLVER_POLL);
  }

  return {
    tip,
    panels: options.coach && [coachPanel, chart],
    ask,
    draw,
    drawChart,
    unlessWarned,
    suggestion: () => fresh(hint)?.moves[0].move,
  };
}
