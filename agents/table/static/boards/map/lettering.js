// Where the names stand on a map. Each gets a place where it overlaps nothing and is wholly in view, if there is one.

import { svg } from "../../dom.js";

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `800 100px ${getComputedStyle(document.body).fontFamily}`;

/** With its halo, in letters of that height. */
const widthOf = (text, letters) => (ruler.measureText(text).width / 100 + 0.25) * letters;

const touch = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
const within = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * `places` are {text, point, rank}, and the lower ranks are named first. `captions` are {text, points}. `view` is the
 * {left, top, right, bottom} that is seen, `size` a piece's radius, and `letters` their height.
 */
export function lettering({ places, captions, view, size, letters, spacing }) {
  const isSeen = ([x, y]) => x > view.left && x < view.right && y > view.top && y < view.bottom;
  const seen = places.filter(({ point }) => isSeen(point));
  const taken = seen.map(({ point: [x, y] }) => ({ x, y, width: 2 * size, height: 2 * size }));

  function put(text, kind, tries) {
    const [width, height] = [widthOf(text, letters), letters];
    const inView = ([x, y]) => ({
      x: within(x, view.left + width / 2, view.right - width / 2),
      y: within(y, view.top + height / 2, view.bottom - height / 2),
      width,
      height,
    });
    const box = tries.map(inView).find((own) => !taken.some((other) => touch(own, other)));
    if (box) taken.push(box);
    return box && svg("text", { class: kind, x: box.x, y: box.y, "font-size": letters }, text);
  }

  function name({ text, point: [x, y] }) {
    const [away, aside] = [1.1 * size + 0.55 * letters, 1.3 * size + widthOf(text, letters) / 2];
    return put(text, "name", [
      [x, y - away],
      [x, y + away],
      [x + aside, y],
      [x - aside, y],
    ]);
  }

  function caption({ text, points }, region) {
    const near = points.filter(isSeen);
    const [x, ys] = [near.reduce((sum, [own]) => sum + own, 0) / near.length, near.map(([, y]) => y)];
    const tries = [
      Math.min(...ys) - 0.62 * spacing,
      Math.max(...ys) + 0.5 * spacing,
      ...ys.map((y) => y + 0.33 * spacing),
    ];
    return (
      near.length > 0 &&
      put(
        text,
        `caption region-${region % 8}`,
        tries.map((y) => [x, y]),
      )
    );
  }

  return [seen.sort((one, other) => one.rank - other.rank).map(name), captions.map(caption)];
}
