// The coach's parts that several screens show.

import { lineChart } from "./chart.js";
import { h, panel, table } from "./dom.js";
import { amount, language, namesOf, t } from "./texts.js";

const MOVES_SHOWN = 5;

export function ranking({ unit, moves, solving, no_duel, decided, estimated }, moveText) {
  const exact = "cost" in moves[0];
  const cost = (ranked) => (exact ? [ranked.declines_win ? t("coach.declines_win") : ranked.cost ? amount(-ranked.cost, unit) : t("coach.best")] : []);
  const rows = moves.slice(0, MOVES_SHOWN).map((ranked) => [moveText(ranked.move), amount(ranked.value, unit), ...cost(ranked)]);
  const list = table([t("coach.move"), t(`coach.${unit}`), ...(exact ? [t("coach.cost")] : [])], rows);
  const note = decided ? `coach.decided.${unit}` : !exact ? "coach.estimates" : solving && unit === "points" ? "coach.solving" : no_duel && "coach.no_duel";
  const notes = [note, estimated && "coach.estimated"].filter(Boolean);
  return h("div", { class: "ranking" }, list, notes.map((key) => h("p", { class: "note" }, t(key))));
}

export function prospects({ unit, series, solving, estimated, learned }, seats, width) {
  const learning = learned != null && h("p", { class: "note" }, t("coach.learning", { share: learned.toLocaleString(language, { style: "percent" }) }));
  if (!series.length) return panel(t("coach.title"), learning);
  const names = namesOf(seats);
  const all = series.flat();
  const scale =
    unit === "chances"
      ? { low: 0, high: 1, tick: (value) => value.toLocaleString(language, { style: "percent" }) }
      : { low: Math.ceil(Math.min(...all) / 20 - 1) * 20, high: Math.floor(Math.max(...all) / 20 + 1) * 20, tick: String };
  const lines = series.map((values, seat) => ({ name: `${names[seat]} ${amount(values.at(-1), unit)}`, values }));
  const chart = lineChart({ label: t(`coach.${unit}`), series: lines, width, fewestSteps: 20, ...scale });
  const waiting = solving && unit === "points" && h("p", { class: "note" }, t("coach.solving"));
  return panel(t(estimated ? `coach.estimated.${unit}` : `coach.${unit}`), chart, waiting, learning);
}
