// People against agents, large enough for a projector. It keeps itself up to date.

import { get } from "../api.js";
import { h, keepFresh, panel, show, svg, table } from "../dom.js";
import { smallPrint } from "../rulebooks.js";
import { amount, nameOf, percent, t } from "../texts.js";

const HEADINGS = ["agent", "games", "share", "interval", "people_lose", "agent_loses"];

function interval({ share, low, high }) {
  const at = (value) => 4 + 192 * value;
  const marks = [
    svg("line", { class: "axis", x1: at(0), x2: at(1), y1: 8, y2: 8 }),
    svg("line", { class: "axis", x1: at(0.5), x2: at(0.5), y1: 0, y2: 16 }),
    svg("line", { class: "range", x1: at(low), x2: at(high), y1: 8, y2: 8 }),
    svg("circle", { cx: at(share), cy: 8, r: 6 }),
  ];
  return [
    svg("svg", { viewBox: "-4 0 208 16", "aria-hidden": true }, marks),
    h("small", {}, `${percent(low)} – ${percent(high)}`),
  ];
}

export async function scoreboard({ signal }) {
  const body = h("div", { class: "column scoreboard" });
  const lost = (points) => (points === null ? "" : amount(points));
  const cells = (row) => [
    [nameOf(row), smallPrint(row.rulebook)],
    row.games,
    h("b", {}, percent(row.share)),
    interval(row),
    lost(row.people_lose),
    lost(row.agent_loses),
  ];

  function draw({ rows }) {
    const part = (hinted) => {
      const own = rows.filter((row) => row.hinted === hinted);
      return (
        own.length > 0 &&
        panel(
          t(hinted ? "board.hinted" : "board.unaided"),
          table(
            HEADINGS.map((key) => t(`board.${key}`)),
            own.map(cells),
          ),
        )
      );
    };
    show(
      body,
      part(false),
      part(true),
      panel(null, h("p", { class: "note" }, t(rows.length ? "board.note" : "board.none"))),
    );
  }

  const first = await get("scoreboard", { signal });
  draw(first);
  keepFresh(signal, first, () => get("scoreboard", { quietly: true }), draw);
  const download = h("a", { class: "button", href: "api/scoreboard.csv", download: "" }, t("board.download"));
  return h("div", { class: "column" }, h("div", { class: "bar" }, h("h1", {}, t("board.title")), download), body);
}
