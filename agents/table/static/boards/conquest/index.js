// Conquest's part of the page: the continents, the alliances, and the dice of the last battle.

import { field, h, lastOf, panel, show } from "../../dom.js";
import { namesOf, t } from "../../texts.js";
import { createMapBoard } from "../map/board.js";
import { houseRules, moveText, say } from "../map/words.js";
import { createPlans } from "./plans.js";

export { moveText, rulesList, summary } from "../map/words.js";

const SEEDS = 100000;
const USUAL_SIZE = 30;
const WORTH_TELLING = ["accepted", "declined", "renounced", "lapsed", "dissolved"];

/** What others have done about the viewer's alliances since the game as it was `before`. */
export function news(game, before) {
  const concerns = ({ number, move }) =>
    number >= before.version && WORTH_TELLING.includes(move.event) && game.yours.includes(move.player);
  return game.log.filter(concerns).map(({ seat, move }) => `${namesOf(game.seats)[seat]} ${moveText(game, move)}`);
}

export function rulesForm(game) {
  const form = houseRules(game, {
    setup: ["manual", "random"],
    fortify_range: ["chain", "neighbours"],
    alliances: [true, false],
    max_turns: { min: 1, max: game.most_turns },
    at_limit: ["territories", "draw"],
  });
  if (!game.isNewMap) return form;
  const [min, max] = game.generated_sizes;
  const size = h("input", { type: "number", min, max, value: USUAL_SIZE, required: true });
  const generated = () => ({ map: `generated-${size.value}-${Math.floor(Math.random() * SEEDS)}` });
  return {
    element: [field(t("conquest.form.generated"), size), form.element],
    read: () => ({ ...form.read(), ...generated() }),
  };
}

export const createBoard = (table) =>
  createMapBoard(table, ({ game, art, onMove }) => {
    const continent = ([name], index) =>
      h("li", { class: `region-${index % 8}` }, name, h("b", {}, `+${game.bonuses[index]}`));
    const legend = h("ul", { class: "continents" }, game.regions.map(continent));
    const alliances = h("ul", { class: "panel alliances" });
    const told = (now, alliance) =>
      say(now, `alliance.${alliance.state}`, { ...alliance, name: namesOf(now.seats)[alliance.seat] });
    const update = (now) =>
      show(
        alliances,
        now.position.alliances?.map((alliance) => h("li", { class: alliance.state }, told(now, alliance))),
      );
    const captions = game.regions.map(([name, places], index) => ({ text: `${name} +${game.bonuses[index]}`, places }));
    return {
      heavy: art.regions,
      captions,
      describe: (_, place) => captions.filter(({ places }) => places.includes(place)).map(({ text }) => text),
      plans: createPlans({ onMove }),
      dice,
      below: alliances,
      update,
      element: game.bonuses.length > 0 && panel(t("conquest.continents"), legend),
    };
  });

function dice({ log, colours, version }) {
  const battle = lastOf(log, ({ move, number }) => move.throws && number === version - 1);
  const side = (faces, seat) => [...faces].map((face) => h("span", { class: `pip ${colours[seat]}` }, face));
  const both = ([attack, defence]) => h("span", {}, side(attack, battle.seat), side(defence, battle.move.player));
  return battle?.move.throws.map(both);
}
