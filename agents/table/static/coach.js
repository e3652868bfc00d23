// The coach's parts that several screens show.

import { lineChart } from "./chart.js";
import { h, panel, table } from "./dom.js";
import { amount, language, namesOf, percent, t } from "./texts.js";

const MOVES_SHOWN = 5;

export const sentencesOf = (why) => why.words[language].join(" ");

export const planText = (plan, moveText, key = "coach.plan") =>
  t(key, { plan: moveText(plan), chance: percent(plan.chance) });

/** A move with its reasons, and how its expected score comes about. */
export function reason(label, move, why) {
  const { start, now, box, bonus } = why.parts;
  const steps = [now, box, bonus].map((part) => Math.round(10 * part) / 10).filter(Boolean);
  const total = Math.round(10 * (start + now + box + bonus)) / 10;
  const first = steps.reduce((rest, step) => rest - step, total); // It takes up the rounding.
  const sum = [
    amount(first),
    ...steps.map((step) => `${step < 0 ? "−" : "+"} ${amount(Math.abs(step))}`),
    "=",
    amount(total),
  ].join(" ");
  return h(
    "p",
    { class: "reason" },
    h("b", {}, `${label}: ${move}. `),
    sentencesOf(why),
    h("small", {}, `${t("coach.points")}: ${sum}`),
  );
}

function noteOn({ unit, moves, solving, no_duel, decided }) {
  if (decided) return `coach.decided.${unit}`;
  if (!("cost" in moves[0])) return "coach.estimates";
  return solving && unit === "points" ? "coach.solving" : no_duel && "coach.no_duel";
}

/** The best moves. If the answer judges a `move`, that one's reasons are given too. */
export function ranking(answer, moveText) {
  const { unit, moves } = answer;
  const costOf = (ranked) =>
    ranked.declines_win ? t("coach.declines_win") : ranked.cost ? amount(-ranked.cost, unit) : t("coach.best");
  const costs = (cell) => ("cost" in moves[0] ? [cell()] : []);
  const told = ({ move, plan }) =>
    plan ? h("div", {}, moveText(move), h("br"), h("small", {}, planText(plan, moveText))) : moveText(move);
  const rows = moves
    .slice(0, MOVES_SHOWN)
    .map((ranked) => [told(ranked), amount(ranked.value, unit), ...costs(() => costOf(ranked))]);
  const notes = [noteOn(answer), answer.estimated && "coach.estimated"].filter(Boolean);
  const other = answer.why ? answer.cost > 0 && answer : moves[1];
  return h(
    "div",
    { class: "ranking" },
    table([t("coach.move"), t(`coach.${unit}`), ...costs(() => t("coach.cost"))], rows),
    moves[0].why && reason(t("why.best"), moveText(moves[0].move), moves[0].why),
    other?.why && reason(t(answer.why ? "review.played" : "why.next"), moveText(other.move), other.why),
    notes.map((key) => h("p", { class: "note" }, t(key))),
  );
}

export function prospects({ unit, series, solving, estimated, learned }, { seats, colours }, width) {
  const learning = learned != null && h("p", { class: "note" }, t("coach.learning", { share: percent(learned) }));
  if (!series.length) return panel(t("coach.title"), learning);
  const names = namesOf(seats);
  const all = series.flat();
  const scale =
    unit !== "points"
      ? { low: 0, high: 1, tick: percent }
      : {
          low: Math.ceil(Math.min(...all) / 20 - 1) * 20,
          high: Math.floor(Math.max(...all) / 20 + 1) * 20,
          tick: String,
        };
  const lines = series.map((values, seat) => ({
    name: `${names[seat]} ${amount(values[values.length - 1], unit)}`,
    values,
    colour: colours?.[seat],
  }));
  const chart = lineChart({ label: t(`coach.${unit}`), series: lines, width, fewestSteps: 20, ...scale });
  const waiting = solving && unit === "points" && h("p", { class: "note" }, t("coach.solving"));
  return panel(t(estimated ? `coach.estimated.${unit}` : `coach.${unit}`), chart, waiting, learning);
}
