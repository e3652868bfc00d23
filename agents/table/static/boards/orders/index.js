// The part of the page for Orders: spots, stars and bonuses on the map, the air zones, and the support board.

import { button, h, lastOf, show, svg } from "../../dom.js";
import { t } from "../../texts.js";
import { createMapBoard } from "../map/board.js";
import { rulesList as basicRules, effectOf, houseRules, moveText } from "../map/words.js";

export { moveText, summary } from "../map/words.js";

const SYMBOLS = { advance: "➜", paradrop: "▼", barrage: "✸", fly: "➜", bomb: "✸" };
const CLOUD = 0.24; // Its radius, as a share of the distance between neighbours.

export const rulesForm = (game) => houseRules(game, { rounds: { min: 1, max: 9 }, commanders: { min: 1, max: 9 } });

export function rulesList(game) {
  const entry = (kind) => (name) =>
    h(
      "li",
      {},
      h("b", {}, kind === "order" && SYMBOLS[name], " ", t(`${kind}.${name}`), ": "),
      effectOf(game, kind, name),
    );
  const list = (kind, names) => [
    h("h2", {}, t(`orders.${kind}_list`)),
    h("ul", { class: "map-rules" }, names.map(entry(kind))),
  ];
  return [basicRules(game), list("order", game.orders), list("bonus", game.tokens), list("card", game.deck)];
}

export const createBoard = (table) =>
  createMapBoard(table, ({ game, art, onMove }) => {
    const support = h("div", { class: "support", role: "group", "aria-label": t("orders.support") });
    const supportSpot = (now, choices) => (spot) => {
      const choice = choiceFor(choices, spot);
      const classes = [choice && "primary", spot.taken !== null && `taken ${now.colours[spot.taken]}`]
        .filter(Boolean)
        .join(" ");
      const label = [moveText(now, spot.move), choice?.extra > 0 && t("map.extra", { count: choice.extra })];
      return button(label, () => onMove(choice.move), {
        class: classes,
        disabled: !choice,
        "data-action": spot.move.action,
        title: effectOf(now, "order", spot.move.action.replace("_initiative", "")),
      });
    };
    return {
      shapes: clouds(game, art),
      heavy: art.regions,
      decorate,
      describe,
      dice,
      above: support,
      shows: (move) => "count" in move,
      update: (now, choices) =>
        show(support, now.position.spots.filter(({ move }) => !move.place).map(supportSpot(now, choices))),
    };
  });

/** The choice that puts a commander on a spot, or takes one off it. */
const choiceFor = (choices, { move: spot, taken }) =>
  choices.find(
    ({ move }) =>
      ["action", "place", "count"].every((key) => move[key] === spot[key]) && (taken !== null) === "withdraw" in move,
  );

/** Each air zone is a cloud above its areas, where it covers none of their pieces. */
function clouds(game, art) {
  const radius = CLOUD * art.spacing;
  const taken = art.points.map(([x, y]) => [x, y + 0.08 * art.spacing]); // A piece has its spots below it.
  return game.regions.map(([name, areas]) => {
    const points = areas.map((area) => art.points[area]);
    const middle = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
    const around = ([x, y]) =>
      Array.from({ length: 12 }, (_, step) => [
        x + 0.55 * art.spacing * Math.sin(step / 1.91),
        y + 0.55 * art.spacing * Math.cos(step / 1.91),
      ]);
    const fits = (point) => point.every((along, axis) => along > 1.3 * radius && along < art.size[axis] - 1.3 * radius);
    const merit = (point) =>
      Math.min(0.6 * art.spacing, ...taken.map((other) => distance(point, other))) - 0.08 * distance(point, middle);
    const point = [middle, ...points.flatMap(around).filter(fits)].reduce((best, own) =>
      merit(own) > merit(best) ? own : best,
    );
    taken.push(point);
    const edge = (_, step) => {
      const [angle, reach] = [(step * Math.PI) / 28, radius * (0.9 + 0.14 * Math.abs(Math.sin((step * Math.PI) / 8)))];
      return [point[0] + 1.25 * reach * Math.sin(angle), point[1] + 0.25 * radius + reach * Math.cos(angle)];
    };
    return { place: game.names.indexOf(name), point, outline: [Array.from({ length: 56 }, edge)], kind: "cloud" };
  });
}

function describe({ position, names, colours }, place) {
  const { stars, notes } = position.places[place];
  const spot = ({ move, colour, taken }) =>
    [
      SYMBOLS[move.action],
      t(`order.${move.action}`),
      colour !== null && `(${t(`colour.${colours[colour]}`)})`,
      taken !== null && t("orders.taken"),
    ]
      .filter(Boolean)
      .join(" ");
  return [
    stars > 0 && t("orders.stars", { stars }),
    ...notes.map((note) => t(note)),
    ...position.spots.filter(({ move }) => move.place === names[place]).map(spot),
  ];
}

function decorate({ position, names, regions, colours, mover }, choices, place, size) {
  const { stars = 0, notes } = position.places[place];
  const spots = position.spots.filter(({ move }) => move.place === names[place]);
  const drawn = spots.map((spot, index) => {
    const open = (spot.colour ?? mover) === mover && choiceFor(choices, spot);
    const classes = [
      "spot",
      colours[spot.taken ?? spot.colour] ?? "neutral",
      spot.taken !== null && "taken",
      open && "open",
    ];
    const transform = `translate(${(index - (spots.length - 1) / 2) * 1.35 * size} ${1.8 * size})`;
    const face = [svg("circle", { r: 0.6 * size }), svg("text", {}, SYMBOLS[spot.move.action])];
    return svg("g", { class: classes.filter(Boolean).join(" "), transform }, face);
  });
  return [
    drawn,
    place >= names.length - regions.length &&
      svg("text", { class: "plane", x: position.places[place].seat === null ? 0 : -1.9 * size }, "✈\ufe0e"),
    svg("text", { class: "stars", y: 0, x: (1.3 + stars / 2.2) * size }, "★".repeat(stars)),
    notes.map((note, line) => svg("text", { class: "remark", y: (2.9 + 0.75 * line) * size }, t(note))),
  ];
}

function dice({ log, colours, version }) {
  const last = lastOf(log, ({ move, number }) => move.event === "threw" && number === version - 1);
  const faces = last && ["misses", "singles", "doubles"].flatMap((kind, hits) => Array(last.move[kind]).fill(hits));
  return (
    faces &&
    h(
      "span",
      {},
      faces.map((hits) => h("span", { class: `pip ${colours[last.seat]}` }, hits)),
    )
  );
}
