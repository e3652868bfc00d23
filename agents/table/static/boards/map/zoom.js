// A frame in which a map can be pinched, dragged and zoomed, by the library Panzoom.

import { h } from "../../dom.js";
import { t } from "../../texts.js";

const A_DRAG = 8; // Pixels. A pointer that moves less has clicked.
const SETTLING = 120; // Milliseconds without a change, after which the map is drawn anew.

/** `onView` is told when another part of the map is in view. `mostScale()` says how far it can be enlarged. */
export function zoomable(map, { mostScale, onView, signal }) {
  const canvas = h("div", { class: "canvas" }, map);
  const frame = h("div", { class: "frame" }, canvas);
  let panzoom, settling, pressedAt;

  function fit() {
    if (!frame.clientWidth) return;
    panzoom ??= globalThis.Panzoom(canvas, {
      minScale: 1,
      contain: "outside",
      cursor: "",
      step: 0.7,
      animate: false,
      pinchAndPan: true,
    });
    panzoom.setOptions({ maxScale: mostScale() });
    onView();
  }

  function onWheel(event) {
    if (event.ctrlKey || panzoom.getScale() > 1.01) panzoom.zoomWithWheel(event); // Otherwise the page scrolls.
  }

  canvas.addEventListener("panzoomchange", () => {
    clearTimeout(settling);
    settling = setTimeout(onView, SETTLING);
  });
  frame.addEventListener("wheel", onWheel, { passive: false });
  // Otherwise Chromium goes on with a flick for a second or so, unseen, and takes the next tap as the order to stop it.
  frame.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  frame.addEventListener("pointerdown", (event) => (pressedAt = event), true);
  const hasDragged = ({ clientX, clientY }) =>
    pressedAt && Math.hypot(clientX - pressedAt.clientX, clientY - pressedAt.clientY) > A_DRAG;
  frame.addEventListener("click", (event) => hasDragged(event) && event.stopPropagation(), true);
  new ResizeObserver(fit).observe(frame);
  signal.addEventListener("abort", () => panzoom?.destroy());

  const step = (label, name, action) => h("button", { type: "button", "aria-label": t(name), onclick: action }, label);
  const controls = h(
    "div",
    { class: "zoom" },
    step("+", "map.zoom_in", () => panzoom.zoomIn({ animate: false })),
    step("−", "map.zoom_out", () => panzoom.zoomOut({ animate: false })),
  );
  return { element: h("div", { class: "framed" }, frame, controls), frame };
}
