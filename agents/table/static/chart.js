// A small line chart.

import { h, svg } from "./dom.js";

const HEIGHT = 170;
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 10, 10, 10];

/**
 * Each series is {name, values, colour}, and a value may be null. With `hollow` it is dots alone, of which that says
 * which are rings. Each of `marks` is a level {name, value}, which is drawn across.
 */
export function lineChart({
  label,
  series,
  low,
  high,
  tick,
  marks = [],
  width = 360,
  height = HEIGHT,
  fewestSteps = 1,
}) {
  const steps = Math.max(fewestSteps, series[0].values.length - 1);
  const x = (index) => LEFT + ((width - LEFT - RIGHT) * index) / steps;
  const y = (value) => TOP + ((height - TOP - BOTTOM) * (high - Math.max(value, low))) / (high - low);
  const across = (kind, value) => svg("line", { class: kind, x1: LEFT, x2: width - RIGHT, y1: y(value), y2: y(value) });
  const grid = [low, (low + high) / 2, high].map((value) => [
    across("grid", value),
    svg("text", { x: LEFT - 7, y: y(value) + 4 }, tick(value)),
  ]);
  const levels = marks.map(({ name, value }) => [
    across("level", value),
    svg("text", { x: width - RIGHT, y: y(value) + 12 }, name),
  ]);
  const colourOf = ({ colour }, number) => colour ?? `seat-${number}`;
  const lines = series.map((line, number) => {
    const points = line.values
      .map((value, index) => value !== null && [x(index), y(value), line.hollow?.[index]])
      .filter(Boolean);
    const dot = ([cx, cy, ring]) => svg("circle", { class: ring ? "ring" : null, cx, cy, r: 3.5 });
    const path = !line.hollow && svg("polyline", { points: points.map((point) => point.slice(0, 2)).join(" ") });
    return svg("g", { class: colourOf(line, number) }, path, (line.hollow ? points : points.slice(-1)).map(dot));
  });
  const legend = series.map(
    (line, number) => line.name && h("li", { class: colourOf(line, number) }, h("span", {}, line.name)),
  );
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    grid,
    levels,
    lines,
  );
  return h("figure", { class: "chart" }, picture, h("ul", {}, legend));
}
