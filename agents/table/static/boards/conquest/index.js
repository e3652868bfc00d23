// Conquest's part of the page: the continents, and the dice of the last battle.

import { h, panel } from "../../dom.js";
import { t } from "../../texts.js";
import { createMapBoard } from "../map/board.js";
import { houseRules } from "../map/words.js";

export { moveText, rulesList } from "../map/words.js";

export const rulesForm = (game) =>
  houseRules(game, { setup: ["manual", "random"], fortify_range: ["chain", "neighbours"], max_turns: { min: 1, max: 1000 } });

export const createBoard = (table) =>
  createMapBoard(table, ({ game, art }) => {
    const continent = ([name], index) => h("li", { class: `region-${index % 8}` }, name, h("b", {}, `+${game.bonuses[index]}`));
    const legend = h("ul", { class: "continents" }, game.regions.map(continent));
    return { heavy: art.regions, dice, element: game.bonuses.length > 0 && panel(t("conquest.continents"), legend) };
  });

function dice({ log, colours }) {
  const battle = log.findLast(({ move }) => move.throws);
  const side = (faces, seat) => [...faces].map((face) => h("span", { class: `pip ${colours[seat]}` }, face));
  const both = ([attack, defence]) => h("span", {}, side(attack, battle.seat), side(defence, 1 - battle.seat));
  return battle?.move.throws.map(both);
}
