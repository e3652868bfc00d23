// A map as SVG. The server has traced its outlines.

import { show, svg } from "../../dom.js";
import { namesOf, t } from "../../texts.js";

const pathOf = (outline) => outline.map((line) => `M${line.join("L")}Z`).join("");

/** Each seat's pieces have a shape of their own, so that colour is not the only sign. No corners make a disc. */
export function piece(corners, size, cutOff = false) {
  const kind = { class: cutOff ? "piece cut-off" : "piece" };
  if (!corners) return svg("circle", { ...kind, r: 1.05 * size });
  const corner = (_, index) => [Math.sin, Math.cos].map((along) => 1.3 * size * along((Math.PI * (2 * index + 1)) / corners));
  return svg("polygon", { ...kind, points: Array.from({ length: corners }, corner).join(" ") });
}

/** `shapes` are {place, outline, point}. `onPick` gets the place's number. */
export function createMap({ game, art, shapes, heavy = [], size, label, onPick }) {
  const [width, height] = art.size;
  const lands = shapes.map(({ place, outline }) => {
    const pick = () => land.classList.contains("lit") && onPick(place);
    const onkeydown = (event) => [" ", "Enter"].includes(event.key) && !event.repeat && (event.preventDefault(), pick());
    const land = svg("path", { d: pathOf(outline), "data-place": game.names[place], onclick: pick, onkeydown });
    return land;
  });
  const route = (ends) => svg("path", { class: "route", d: `M${ends.map((place) => art.points[place]).join("L")}` });
  const [glows, marks] = [svg("g", { class: "glows" }), svg("g", { class: "marks", "font-size": size, "aria-hidden": true })];
  const element = svg(
    "svg",
    { class: `map ${art.backdrop}`, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label },
    shapes.map(({ outline }) => svg("path", { class: "shore", d: pathOf(outline) })),
    art.routes.map(route),
    lands,
    heavy.map((outline, region) => svg("path", { class: `region region-${region % 8}`, d: pathOf(outline) })),
    glows,
    marks,
  );

  /** `states` has each place's classes and badge, and `decorate` adds the game's own to a mark. */
  function update(now, states, decorate) {
    const names = namesOf(now.seats);
    const drawn = shapes.map(({ place, point }, index) => {
      const { seat, count, cut_off } = now.position.places[place];
      const { classes, badge } = states[place];
      const [colour, lit] = [seat !== null && game.colours[seat], classes.includes("lit")];
      const told = [game.names[place], seat !== null && `${names[seat]} ${count}`, cut_off && t("map.cut_off"), badge];
      const land = lands[index];
      land.setAttribute("class", ["land", colour, cut_off && "cut-off", ...classes].filter(Boolean).join(" "));
      land.setAttribute("role", lit ? "button" : "img");
      land.setAttribute("aria-label", told.filter(Boolean).join(", "));
      lit ? land.setAttribute("tabindex", 0) : land.removeAttribute("tabindex");
      return svg(
        "g",
        { transform: `translate(${point})`, class: colour },
        svg("text", { class: "name", y: -1.55 * size }, game.names[place]),
        seat !== null && [piece(game.corners[seat], size, cut_off), svg("text", { class: "count" }, count)],
        decorate?.(place, size),
        badge && svg("text", { class: "badge", y: 1.9 * size }, badge),
      );
    });
    const glow = ({ place, outline }) =>
      states[place].classes.length > 0 && svg("path", { class: states[place].classes.join(" "), d: pathOf(outline) });
    show(glows, shapes.map(glow));
    show(marks, drawn);
  }

  return { element, update };
}
