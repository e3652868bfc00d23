// After a game: luck and skill, each mistake, and what the trained agents thought.

import { get } from "../api.js";
import { boardOf } from "../boards/index.js";
import { planText, prospects, reason } from "../coach.js";
import { h, panel, table } from "../dom.js";
import { titleOf } from "../rulebooks.js";
import { amount, ending, namesOf, t } from "../texts.js";

export async function review({ id, signal }) {
  const { game, chart, seats, thoughts, swings, plans } = await get(`games/${id}/review`, { signal });
  const kit = boardOf(game);
  const names = namesOf(game.seats);
  const moveText = (move) => kit.moveText(game, move);

  function mistakeList(mistakes) {
    if (!mistakes.length) return h("p", {}, t("review.flawless"));
    const item = ({ position, move, better, why, why_better, cost, unit, grade, declines_win }) => {
      const price = h(
        "span",
        { class: `grade ${grade}` },
        declines_win ? t("coach.declines_win") : amount(-cost, unit),
        h("small", {}, t(`review.${grade}`)),
      );
      const reasons = [
        reason(t("review.played"), moveText(move), why),
        reason(t("review.better"), moveText(better), why_better),
      ];
      return h("li", {}, h("div", { class: "bar" }, h("div", {}, kit.situation(game, position)), price), reasons);
    };
    return h("ol", { class: "links mistakes" }, mistakes.map(item));
  }

  function opinions(seat) {
    const own = thoughts.filter((told) => told.seat === seat);
    if (!own.length) return null;
    const line = ({ move, value }, unit) => h("li", {}, h("b", {}, amount(value, unit)), " ", moveText(move));
    const rows = own.map(({ position, thought }) => [
      kit.situation(game, position),
      h(
        "ol",
        { class: "thought" },
        thought.moves.map((ranked) => line(ranked, thought.unit)),
      ),
    ]);
    const list = table([t("review.position"), t(`review.thought.${own[0].thought.unit}`)], rows);
    return h("details", {}, h("summary", {}, t("review.thoughts", { name: names[seat] })), list);
  }

  function turningPoints() {
    const told = ({ seat, move }) => h("li", {}, h("b", {}, names[seat]), " ", moveText(move));
    const row = ({ seat, before, after, lines }) => [
      h("ol", { class: "log" }, lines.map(told)),
      h(
        "span",
        { class: `grade ${after > before ? "good" : "bad"}` },
        `${amount(before, "chances")} → ${amount(after, "chances")}`,
        h("small", {}, names[seat]),
      ),
    ];
    const list = swings.length
      ? table([t("review.played"), t("coach.estimated.chances")], swings.map(row))
      : h("p", {}, t("review.steady"));
    return panel(t("review.swings"), list, h("p", { class: "note" }, t("review.estimates")));
  }

  function hunts() {
    const row = ({ seat, plan, reached }) => [
      h("div", {}, h("b", {}, `${names[seat]}:`), " ", planText(plan, moveText, "review.plan")),
      h("span", { class: `grade ${reached ? "good" : "bad"}` }, t(reached ? "review.reached" : "review.not_reached")),
    ];
    return panel(t("review.plans"), table([t("review.coachs_plan"), t("review.outcome")], plans.map(row)));
  }

  const reviews = swings
    ? [turningPoints(), plans.length > 0 && hunts()]
    : seats.map((result, seat) => {
        const mistakes = [...result.mistakes, ...result.once_decided];
        const summary = h("summary", {}, t("review.mistakes", { count: mistakes.length }));
        const slips = h("details", { open: "player" in game.seats[seat] }, summary, mistakeList(mistakes));
        return panel(
          t("review.of", { name: names[seat], score: game.scores[seat] }),
          account(result),
          slips,
          opinions(seat),
        );
      });
  const back = h("a", { class: "button", href: `#/game/${id}` }, t("review.back"));
  const why = (game.position.ending || game.given_up) && h("p", { class: "banner" }, ending(game));
  const top = h("div", { class: "bar" }, h("h1", {}, `${t("game.review")}: ${titleOf(game.rulebook)}`), back);
  const estimated = !swings && chart.estimated && panel(null, h("p", { class: "note" }, t("coach.estimated")));
  return h(
    "div",
    { class: "column narrow" },
    top,
    why,
    prospects(chart, game, Math.min(800, innerWidth - 40)),
    estimated,
    reviews,
  );
}

/** The result as a sum. Luck takes up the rounding, so that the figures shown add up too. */
function account(review) {
  const { unit } = review;
  const step = unit === "points" ? 10 : 1000;
  const [start, skill, opponent, unplayed, result] = ["start", "skill", "opponent", "unplayed", "result"].map((key) =>
    Math.round(review[key] * step),
  );
  const parts = { start, luck: result - start - skill - opponent - unplayed, skill, opponent, unplayed, result };
  if (!unplayed) delete parts.unplayed;
  if (unit === "points") delete parts.opponent;
  const tile = ([key, value]) => {
    const change = key !== "start" && key !== "result";
    const mood = change && value && key !== "unplayed" ? (value > 0 ? "good" : "bad") : null;
    return h("div", {}, h("dt", {}, t(`review.${key}`)), h("dd", { class: mood }, amount(value / step, unit, change)));
  };
  return h("dl", { class: "account" }, Object.entries(parts).map(tile));
}
