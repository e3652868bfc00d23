// A map as SVG. The server has traced its outlines.

import { show, svg } from "../../dom.js";

const [LEAST_LETTERS, LEAST_PIECE] = [11, 9]; // In pixels of the screen.
const LETTER_WIDTH = 0.56; // About, as a share of its height.

const pathOf = (outline) => outline.map((line) => `M${line.join("L")}Z`).join("");

/** Each seat's pieces have a shape of their own, so that colour is not the only sign. No corners make a disc. */
export function piece(corners, size, cutOff = false) {
  const kind = { class: cutOff ? "piece cut-off" : "piece" };
  if (!corners) return svg("circle", { ...kind, r: 1.05 * size });
  const corner = (_, index) => [Math.sin, Math.cos].map((along) => 1.3 * size * along((Math.PI * (2 * index + 1)) / corners));
  return svg("polygon", { ...kind, points: Array.from({ length: corners }, corner).join(" ") });
}

export const sign = (game, seat) => svg("svg", { viewBox: "-14 -14 28 28", "aria-hidden": true }, piece(game.corners[seat], 10));

/** Keeps each box that touches none of those kept before it. */
function apart(boxes) {
  const touch = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
  return boxes.reduce((kept, box) => (box.stays || !kept.some((other) => touch(box, other)) ? [...kept, box] : kept), []);
}

/** `shapes` are {place, outline, point}, and `captions` are {text, places}. `onPick` gets the place and the count of clicks. */
export function createMap({ game, art, shapes, heavy = [], captions = [], size: usualSize, label, onPick }) {
  const [width, height] = art.size;
  const lands = shapes.map(({ place, outline }) => {
    const onkeydown = (event) => [" ", "Enter"].includes(event.key) && !event.repeat && (event.preventDefault(), onPick(place));
    return svg("path", { d: pathOf(outline), "data-place": game.names[place], onclick: ({ detail }) => onPick(place, detail), onkeydown }, svg("title"));
  });
  const route = (ends) => svg("path", { class: "route", d: `M${ends.map((place) => art.points[place]).join("L")}` });
  const [glows, marks] = [svg("g", { class: "glows" }), svg("g", { class: "marks", "aria-hidden": true })];
  const element = svg(
    "svg",
    { class: `map ${art.backdrop}`, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label },
    shapes.map(({ outline }) => svg("path", { class: "shore", d: pathOf(outline) })),
    lands,
    heavy.map((outline, region) => svg("path", { class: `region region-${region % 8}`, d: pathOf(outline) })),
    art.routes.map(route),
    glows,
    marks,
  );
  let redraw = () => {};
  new ResizeObserver(() => redraw()).observe(element);

  /** Letters keep a size that can be read. Names that would then overlap are left to the tooltip, the lit ones last. */
  function lettering(states, size, letters) {
    const box = (text, x, y) => ({ text, x, y, width: LETTER_WIDTH * letters * text.length, height: letters });
    const pieces = shapes.map(({ point: [x, y] }) => ({ x, y, width: 2 * size, height: 2 * size, stays: true }));
    const names = shapes.map(({ place, point: [x, y] }) => ({ ...box(game.names[place], x, y - 1.1 * size - 0.55 * letters), rank: -states[place].classes.length }));
    const nearTheCoast = ({ text, places }, region) => {
      const points = places.map((place) => art.points[place]);
      const x = points.reduce((sum, [own]) => sum + own, 0) / points.length;
      const ys = points.map(([, y]) => y);
      const tries = [Math.min(...ys) - 0.62 * art.spacing, Math.max(...ys) + 0.5 * art.spacing, ...ys.map((y) => y + 0.33 * art.spacing)];
      return tries.map((y) => ({ ...box(text, x, Math.min(Math.max(y, letters), height - letters)), width: letters * 0.7 * text.length, region }));
    };
    let kept = apart([...pieces, ...names.toSorted((a, b) => a.rank - b.rank)]);
    for (const tries of captions.map(nearTheCoast)) kept = tries.map((one) => apart([...kept.map((box) => ({ ...box, stays: true })), one])).find((all) => all.length > kept.length) ?? kept;
    const text = ({ text, x, y, region }) => svg("text", { class: region === undefined ? "name" : `caption region-${region % 8}`, x, y, "font-size": letters }, text);
    return kept.filter((box) => box.text).map(text);
  }

  /** `states` has each place's classes, badge and description, and `decorate` adds the game's own to a mark. */
  function update(now, states, decorate) {
    redraw = () => update(now, states, decorate);
    const pixel = width / (element.clientWidth || width);
    const size = Math.max(usualSize, Math.min(LEAST_PIECE * pixel, art.spacing / 3.6));
    const drawn = shapes.map(({ place, point }, index) => {
      const { seat, count, cut_off } = now.position.places[place];
      const { classes, badge, told } = states[place];
      const [colour, lit, land] = [seat !== null && game.colours[seat], classes.includes("lit"), lands[index]];
      land.setAttribute("class", ["land", colour, cut_off && "cut-off", ...classes].filter(Boolean).join(" "));
      land.setAttribute("role", lit ? "button" : "img");
      show(land.firstChild, told, badge && `, ${badge}`);
      lit ? land.setAttribute("tabindex", 0) : land.removeAttribute("tabindex");
      return svg(
        "g",
        { transform: `translate(${point})`, class: colour, "data-mark": game.names[place] },
        seat !== null && [piece(game.corners[seat], size, cut_off), svg("text", { class: "count" }, count)],
        decorate?.(place, size),
        badge && svg("text", { class: "badge", y: 1.9 * size }, badge),
      );
    });
    const glow = ({ place, outline }) =>
      states[place].classes.length > 0 && svg("path", { class: states[place].classes.join(" "), d: pathOf(outline) });
    show(glows, shapes.map(glow));
    show(marks, drawn, lettering(states, size, Math.max(0.92 * usualSize, LEAST_LETTERS * pixel))).setAttribute("font-size", size);
  }

  return { element, update };
}
