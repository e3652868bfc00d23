// How to play a card for points, to read or to print.

import { attempt, post } from "../api.js";
import { boardOf } from "../boards/index.js";
import { button, h, panel, show, table } from "../dom.js";
import { recalled, remember } from "../memory.js";
import { changesOf, titleOf } from "../rulebooks.js";
import { amount, t } from "../texts.js";
import { gameChooser, gamesOnOffer } from "./game_chooser.js";

// By how many of each face a throw has, from the most down.
const PATTERNS = ["5", "41", "32", "311", "221", "2111", "11111"];

const patternOf = (dice) =>
  [...new Set(dice)]
    .map((face) => dice.filter((die) => die === face).length)
    .sort()
    .reverse()
    .join("");

export function strategy({ lobby, signal }) {
  const sheet = h("div", { class: "column strategy" });
  let chosen;

  async function choose(game) {
    chosen = game;
    remember("strategy", game.rulebook.id);
    show(sheet);
    const answer = await attempt(() => post("strategy", { env: game.env, rules: game.rules }, { signal }), signal);
    if (answer && chosen === game) show(sheet, pages(game, answer));
  }

  const coached = gamesOnOffer(lobby).filter((game) => game.coached);
  const choice = gameChooser(coached, choose, { first: recalled("strategy"), ownFile: lobby.you.role !== "guest" });
  const top = h(
    "div",
    { class: "bar" },
    h("h1", {}, t("menu.strategy")),
    button(t("strategy.print"), () => print()),
  );
  return h("div", { class: "column" }, h("div", { class: "column unprinted" }, top, panel(null, choice)), sheet);
}

function pages(game, { mean, estimated, first_throws, boxes }) {
  const kit = boardOf(game);
  const ranked = (key, sign) =>
    [...boxes]
      .sort((one, other) => sign * (one[key] - other[key]))
      .map((own) => [kit.boxName(game, own.box), amount(own[key])]);
  const list = (name, rows) =>
    panel(
      t(`strategy.${name}`),
      h("p", { class: "note" }, t(`strategy.${name}.note`)),
      table([t("strategy.box"), t("strategy.points")], rows),
    );
  const line = ({ dice, move }) =>
    h(
      "li",
      {},
      kit.smallDice(game, dice, move.hold),
      h("span", { class: move.record && "good" }, kit.moveText(game, move)),
    );
  const group = (pattern) => [
    h("h3", {}, t(`strategy.pattern.${pattern}`)),
    h("ul", { class: "first-throws" }, first_throws.filter(({ dice }) => patternOf(dice) === pattern).map(line)),
  ];
  const about = [
    t("strategy.mean", { mean: amount(mean) }),
    changesOf(game.rulebook),
    estimated && t("coach.estimated"),
  ];
  return [
    panel(
      titleOf(game.rulebook),
      about.filter(Boolean).map((text) => h("p", { class: "note" }, text)),
    ),
    h("div", { class: "halves" }, list("saving", ranked("worth", -1)), list("giving_up", ranked("zero_costs", 1))),
    panel(t("strategy.first_throws"), h("p", { class: "note" }, t("strategy.first_throws.note")), PATTERNS.map(group)),
  ];
}
