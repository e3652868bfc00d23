// A map as SVG. The server has traced its outlines.

import { show, svg } from "../../dom.js";
import { lettering } from "./lettering.js";
import { zoomable } from "./zoom.js";

// In pixels of the screen.
const [LEAST_LETTERS, MOST_LETTERS] = [11, 14];
const [LEAST_PIECE, MOST_PIECE] = [9, 16];
const WIDEST_SPACING = 170; // Between neighbours, at the closest zoom.

// Each seat's pieces have a shape of their own, so that colour is not the only sign: its corners, and how it is turned.
const SHAPES = [[0], [4, 1], [3, 0], [4, 0], [5, 0], [6, 1]];

const pathOf = (outline) => outline.map((line) => `M${line.join("L")}Z`).join("");

export function piece(seat, size, cutOff = false) {
  const [[corners, turned], kind] = [SHAPES[seat], { class: cutOff ? "piece cut-off" : "piece" }];
  if (!corners) return svg("circle", { ...kind, r: 1.05 * size });
  const radius = size * (corners === 3 ? 1.55 : 1.3);
  const corner = (_, index) => {
    const angle = (Math.PI * (2 * index + turned)) / corners;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  };
  return svg("polygon", { ...kind, points: Array.from({ length: corners }, corner).join(" ") });
}

export const sign = (seat) => svg("svg", { viewBox: "-16 -16 32 32", "aria-hidden": true }, piece(seat, 10));

/** `shapes` are {place, outline, point, kind}, and `captions` are {text, places}. `onPick` gets the place and the count of clicks. */
export function createMap({ game, art, shapes, heavy = [], captions = [], size: usualSize, label, onPick, signal }) {
  const [width, height] = art.size;
  const lands = shapes.map(({ place, outline }) => {
    const onkeydown = (event) => {
      if (![" ", "Enter"].includes(event.key) || event.repeat) return;
      event.preventDefault();
      onPick(place);
    };
    return svg(
      "path",
      {
        d: pathOf(outline),
        "data-place": game.names[place],
        onclick: ({ detail }) => onPick(place, detail),
        onkeydown,
      },
      svg("title"),
    );
  });
  const route = (ends) => svg("path", { class: "route", d: `M${ends.map((place) => art.points[place]).join("L")}` });
  const [glows, marks] = [svg("g", { class: "glows" }), svg("g", { class: "marks", "aria-hidden": true })];
  const map = svg(
    "svg",
    { class: "map", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label },
    shapes.map(({ outline, kind }) => !kind && svg("path", { class: "shore", d: pathOf(outline) })),
    lands.filter((_, index) => !shapes[index].kind),
    heavy.map((outline, region) => svg("path", { class: `region region-${region % 8}`, d: pathOf(outline) })),
    art.routes.map(route),
    lands.filter((_, index) => shapes[index].kind),
    glows,
    marks,
  );
  let redraw = () => {};
  const mostScale = () =>
    Math.max(3, WIDEST_SPACING / art.spacing / Math.min(frame.clientWidth / width, frame.clientHeight / height));
  const { element, frame } = zoomable(map, { mostScale, onView: () => redraw(), signal });
  frame.classList.add(art.backdrop);
  element.style.setProperty("--shape", height / width);

  /** What the frame shows, in the map's units, and how many of those a pixel takes. */
  function inView() {
    const [seen, whole] = [frame.getBoundingClientRect(), map.getBoundingClientRect()];
    if (!whole.width) return { left: 0, top: 0, right: width, bottom: height, pixel: 1 };
    const pixel = Math.max(width / whole.width, height / whole.height);
    const left = width / 2 + (seen.left - whole.left - whole.width / 2) * pixel;
    const top = height / 2 + (seen.top - whole.top - whole.height / 2) * pixel;
    return { left, top, right: left + seen.width * pixel, bottom: top + seen.height * pixel, pixel };
  }

  /** `states` has each place's classes, badge and description, and `decorate` adds the game's own to a mark. */
  function update(now, states, decorate) {
    redraw = () => update(now, states, decorate);
    const view = inView();
    const size = Math.min(
      Math.max(usualSize, Math.min(LEAST_PIECE * view.pixel, art.spacing / 3.6)),
      MOST_PIECE * view.pixel,
    );
    const letters = Math.min(Math.max(0.92 * usualSize, LEAST_LETTERS * view.pixel), MOST_LETTERS * view.pixel);
    const drawn = shapes.map(({ place, point, kind }, index) => {
      const { seat, count, cut_off } = now.position.places[place];
      const { classes, badge, told } = states[place];
      const [colour, lit, land] = [seat !== null && game.colours[seat], classes.includes("lit"), lands[index]];
      land.setAttribute("class", ["land", kind, colour, cut_off && "cut-off", ...classes].filter(Boolean).join(" "));
      land.setAttribute("role", lit ? "button" : "img");
      show(land.firstChild, told, badge && `, ${badge}`);
      if (lit) land.setAttribute("tabindex", 0);
      else land.removeAttribute("tabindex");
      return svg(
        "g",
        { transform: `translate(${point})`, class: colour, "data-mark": game.names[place] },
        seat !== null && [piece(seat, size, cut_off), svg("text", { class: "count" }, count)],
        decorate?.(place, size),
        badge && svg("text", { class: "badge", y: 1.9 * size }, badge),
      );
    });
    const glow = ({ place, outline }) =>
      states[place].classes.length > 0 && svg("path", { class: states[place].classes.join(" "), d: pathOf(outline) });
    const places = shapes.map(({ place, point }) => ({
      text: game.names[place],
      point,
      rank: -states[place].classes.length,
    }));
    const regions = captions.map(({ text, places: own }) => ({ text, points: own.map((place) => art.points[place]) }));
    show(glows, shapes.map(glow));
    show(
      marks,
      drawn,
      lettering({ places, captions: regions, view, size, letters, spacing: art.spacing }),
    ).setAttribute("font-size", size);
    map.style.setProperty("--line", Math.min(1, 1.3 * view.pixel));
  }

  return { element, update };
}
