// The part of the page for Orders: spots, stars and bonuses on the map, the air zones, and the support board.

import { button, h, panel, show, svg } from "../../dom.js";
import { t } from "../../texts.js";
import { createMapBoard } from "../map/board.js";
import { createMap } from "../map/drawing.js";
import { effectOf, houseRules, moveText, rulesList as basicRules } from "../map/words.js";

export { moveText, summary } from "../map/words.js";

const SYMBOLS = { advance: "➜", paradrop: "▼", barrage: "✸", fly: "➜", bomb: "✸" };
const AIR_LETTERS = 27;

export const rulesForm = (game) => houseRules(game, { rounds: { min: 1, max: 9 }, commanders: { min: 1, max: 9 } });

export function rulesList(game) {
  const entry = (kind) => (name) =>
    h("li", {}, h("b", {}, kind === "order" && SYMBOLS[name], " ", t(`${kind}.${name}`), ": "), effectOf(game, kind, name));
  const list = (kind, names) => [h("h2", {}, t(`orders.${kind}_list`)), h("ul", { class: "map-rules" }, names.map(entry(kind)))];
  return [basicRules(game), list("order", game.orders), list("bonus", game.tokens), list("card", game.deck)];
}

export const createBoard = (table) =>
  createMapBoard(table, ({ game, art, onMove, onPick }) => {
    const support = h("div", { class: "support", role: "group", "aria-label": t("orders.support") });
    const maps = art.regions.length ? [airMap(game, art, onPick)] : [];
    const supportSpot = (now, choices) => (spot) => {
      const choice = choiceFor(choices, spot);
      const classes = [choice && "primary", spot.taken !== null && `taken ${now.colours[spot.taken]}`].filter(Boolean).join(" ");
      const label = [moveText(now, spot.move), choice?.extra > 0 && t("map.extra", { count: choice.extra })];
      return button(label, () => onMove(choice.move), { class: classes, disabled: !choice, "data-action": spot.move.action, title: effectOf(now, "order", spot.move.action.replace("_initiative", "")) });
    };
    return {
      maps,
      heavy: art.regions,
      decorate,
      describe,
      dice,
      above: support,
      element: maps.map((map) => panel(t("orders.air"), map.element)),
      shows: (move) => "count" in move,
      update: (now, choices) => show(support, now.position.spots.filter(({ move }) => !move.place).map(supportSpot(now, choices))),
    };
  });

/** The choice that puts a commander on a spot, or takes one off it. */
const choiceFor = (choices, { move: spot, taken }) =>
  choices.find(({ move }) => ["action", "place", "count"].every((key) => move[key] === spot[key]) && (taken !== null) === "withdraw" in move);

function airMap(game, art, onPick) {
  const middle = (areas) => [0, 1].map((axis) => areas.reduce((sum, area) => sum + art.points[area][axis], 0) / areas.length);
  const shapes = game.regions.map(([name, areas], zone) => ({ place: game.names.indexOf(name), outline: art.regions[zone], point: middle(areas) }));
  return createMap({ game, art: { ...art, routes: [], backdrop: "sky" }, shapes, size: AIR_LETTERS, label: t("orders.air"), onPick });
}

function describe({ position, names, colours }, place) {
  const { stars, notes } = position.places[place];
  const spot = ({ move, colour, taken }) =>
    [SYMBOLS[move.action], t(`order.${move.action}`), colour !== null && `(${t(`colour.${colours[colour]}`)})`, taken !== null && t("orders.taken")].filter(Boolean).join(" ");
  return [stars > 0 && t("orders.stars", { stars }), ...notes.map((note) => t(note)), ...position.spots.filter(({ move }) => move.place === names[place]).map(spot)];
}

function decorate({ position, names, colours, mover }, choices, place, size) {
  const { stars = 0, notes } = position.places[place];
  const spots = position.spots.filter(({ move }) => move.place === names[place]);
  const drawn = spots.map((spot, index) => {
    const open = (spot.colour ?? mover) === mover && choiceFor(choices, spot);
    const classes = ["spot", colours[spot.taken ?? spot.colour] ?? "neutral", spot.taken !== null && "taken", open && "open"];
    const transform = `translate(${(index - (spots.length - 1) / 2) * 1.35 * size} ${1.8 * size})`;
    const face = [svg("circle", { r: 0.6 * size }), svg("text", {}, SYMBOLS[spot.move.action])];
    return svg("g", { class: classes.filter(Boolean).join(" "), transform }, face);
  });
  return [
    drawn,
    svg("text", { class: "stars", y: 0, x: (1.3 + stars / 2.2) * size }, "★".repeat(stars)),
    notes.map((note, line) => svg("text", { class: "remark", y: (2.9 + 0.75 * line) * size }, t(note))),
  ];
}

function dice({ log, colours, version }) {
  const last = log.findLast(({ move, number }) => move.event === "threw" && number === version - 1);
  const faces = last && ["misses", "singles", "doubles"].flatMap((kind, hits) => Array(last.move[kind]).fill(hits));
  return faces && h("span", {}, faces.map((hits) => h("span", { class: `pip ${colours[last.seat]}` }, hits)));
}
