// A small line chart.

import { h, svg } from "./dom.js";

const HEIGHT = 170;
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 10, 10, 10];

/** Each series is {name, values} and may have `hollow`, which gives it dots and says which of them are rings. */
export function lineChart({ label, series, low, high, tick, width = 360, fewestSteps = 1 }) {
  const steps = Math.max(fewestSteps, series[0].values.length - 1);
  const x = (index) => LEFT + ((width - LEFT - RIGHT) * index) / steps;
  const y = (value) => TOP + ((HEIGHT - TOP - BOTTOM) * (high - value)) / (high - low);
  const grid = [low, (low + high) / 2, high].map((value) => [
    svg("line", { class: "grid", x1: LEFT, x2: width - RIGHT, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 7, y: y(value) + 4 }, tick(value)),
  ]);
  const lines = series.map(({ values, hollow }, number) => {
    const dot = (index, ring) => svg("circle", { class: ring ? "ring" : null, cx: x(index), cy: y(values[index]), r: 3.5 });
    const points = values.map((value, index) => `${x(index)},${y(value)}`).join(" ");
    const dots = hollow ? hollow.map((ring, index) => dot(index, ring)) : dot(values.length - 1);
    return svg("g", { class: `seat-${number}` }, svg("polyline", { points }), dots);
  });
  const legend = series.map(({ name }, number) => name && h("li", { class: `seat-${number}` }, h("span", {}, name)));
  const picture = svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label }, grid, lines);
  return h("figure", { class: "chart" }, picture, h("ul", {}, legend));
}
