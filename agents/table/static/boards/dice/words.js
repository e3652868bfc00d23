// Boxes, moves and rules, in words.

import { h } from "../../dom.js";
import { language, t } from "../../texts.js";

/** The server words a card's rows, rules and notes, in every language. */
export const wordsOf = (game) => game.words[language];

export const boxName = (game, box) => wordsOf(game).rows[box];

/** The names of a row's cells, one for each column. */
export const cellsOf = ({ columns }, row) =>
  columns.map((_, column) => (columns.length > 1 ? `${row}[${column}]` : row));

export const faceNames = ({ faces }, dice, between = "\u00a0") => dice.map((face) => faces[face - 1]).join(between);

export function moveText(game, move) {
  if (move.record)
    return t(move.bonus ? "dice.move.record_with_bonus" : "dice.move.record", {
      ...move,
      box: boxName(game, move.record),
    });
  return move.faces.length ? t("dice.move.hold", { faces: faceNames(game, move.faces) }) : t("dice.move.throw_all");
}

export const rulesList = (game) =>
  h(
    "ul",
    { class: "rules" },
    wordsOf(game).rules.map((line) => h("li", {}, line)),
  );

/** How the game stands, in a line that stays in view. */
export function summary({ position: { round, roll, served }, rules }) {
  const parts = [
    t("dice.round", { round }),
    roll > 0 && t("dice.throws_left", { count: rules.rolls - roll }),
    served && t("dice.served"),
  ];
  return parts.filter(Boolean).map((part) => h("span", {}, part));
}
