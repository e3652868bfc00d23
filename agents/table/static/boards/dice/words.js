// Boxes, moves and rules, in words.

import { h } from "../../dom.js";
import { has, listed, t } from "../../texts.js";

export const boxName = ({ env }, box) => t(has(`box.${env}.${box}`) ? `box.${env}.${box}` : `box.${box}`);

export const faceNames = ({ faces }, dice, between = "\u00a0") => dice.map((face) => faces[face - 1]).join(between);

export function moveText(game, move) {
  if (move.record) return t("dice.move.record", { box: boxName(game, move.record), points: move.points });
  return move.faces.length ? t("dice.move.hold", { faces: faceNames(game, move.faces) }) : t("dice.move.throw_all");
}

export function rulesList(game) {
  const { rolls, points, served_points, served, straights, five_counts_as } = game.rules;
  const prizes = Object.keys(points).map((box) => `${boxName(game, box)} ${points[box]}/${served_points[box]}`);
  const runs = straights.map((dice) => faceNames(game, dice, "\u2011"));
  const also = five_counts_as.map((box) => boxName(game, box));
  const lines = [
    t("rules.turn", { rolls }),
    t("rules.prizes", { prizes: prizes.join(", ") }),
    t(`rules.served.${served}`),
    runs.length ? t("rules.straights", { straights: listed(runs) }) : t("rules.no_straights"),
    also.length ? t("rules.five", { boxes: listed(also) }) : t("rules.five_alone"),
  ];
  return h("ul", { class: "rules" }, lines.map((line) => h("li", {}, line)));
}
