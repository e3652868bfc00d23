// The scorecard: a row for each box, and for each seat as many cells as the card has columns.

import { button, h, lastOf } from "../../dom.js";
import { namesOf, t } from "../../texts.js";
import { boxName, cellsOf } from "./words.js";

const classes = (...names) => names.filter(Boolean).join(" ");

/** The parts of its table. The mover's offers are buttons, which are `active` or not. */
export function scorecard(game, { active, suggestion, chosen, onChoose }) {
  const { cards, offers, bonuses, column_totals, game_points } = game.position;
  const [names, last] = [namesOf(game.seats), lastOf(game.log ?? [], ({ move }) => move.record)];
  const marked = (seat) => (seat === game.mover ? "mover" : game.winners.includes(seat) && "winner");
  const figure = (points) => h("span", { class: points > 0 ? null : "zero" }, points);

  function offer(box) {
    return button(offers[box], () => onChoose(box), {
      class: classes("offer", !offers[box] && "zero", suggestion?.record === box && "suggested"),
      "data-box": box,
      "aria-label": t("dice.move.record", { box: boxName(game, box), points: offers[box] }),
      "aria-pressed": box === chosen,
      disabled: !active,
    });
  }

  function entry(box, seat) {
    if (!game.boxes.includes(box)) return figure(bonuses[box][seat]);
    if (Object.keys(cards[seat]).includes(box)) return figure(cards[seat][box]);
    return seat === game.mover && Object.keys(offers).includes(box) && offer(box);
  }

  /** A cell for each seat and column. `content` gives its further class, and what it holds. */
  const inEachColumn = (content, tag = "td") =>
    names.map((_, seat) =>
      game.columns.map((_, column) => {
        const [kind, ...children] = content(seat, column);
        return h(tag, { class: classes(seat === game.mover && "mover", !column && "first", kind) }, children);
      }),
    );
  const row = (title, cells, kind) => h("tr", { class: kind }, h("th", { scope: "row" }, title), cells);
  const colspan = game.columns.length;
  const forEachSeat = (figures) =>
    figures.map((points, seat) => h("td", { class: classes("first", marked(seat)), colspan }, points));

  function boxRow(name) {
    const boxes = cellsOf(game, name);
    const isLatest = (seat, box) => last?.seat === seat && last.move.record === box;
    const cells = inEachColumn((seat, column) => [
      isLatest(seat, boxes[column]) && "latest",
      entry(boxes[column], seat),
    ]);
    return row(boxName(game, name), cells, !game.boxes.includes(boxes[0]) && "bonus");
  }

  /** Where the columns are won apart, each shows who is ahead in it. */
  function columnTotal(seat, column) {
    const totals = column_totals.map((own) => own[column]);
    const best = totals.filter((total) => total === Math.max(...totals));
    const standing =
      game_points && totals[seat] > 0 && totals[seat] === best[0] && (best.length > 1 ? "tied" : "leads");
    return [standing, totals[seat], standing && h("span", { class: "unseen" }, ` ${t(`dice.column_${standing}`)}`)];
  }

  const head = (name, seat) =>
    h("th", { scope: "col", colspan, class: classes(`seat-${seat}`, marked(seat)), title: name }, h("span", {}, name));
  const hasHeadings = colspan > 1 || game.columns[0] !== "1";
  const headings = inEachColumn((_, column) => ["heading", game.columns[column]], "th");
  return [
    h("caption", { class: "unseen" }, t("dice.card")),
    h("thead", {}, h("tr", {}, h("td"), names.map(head)), hasHeadings && h("tr", {}, h("td"), headings)),
    h("tbody", {}, game.rows.map(boxRow)),
    h(
      "tfoot",
      {},
      column_totals && row(t("dice.column_total"), inEachColumn(columnTotal), "column-totals"),
      game_points
        ? row(t("dice.game_points"), forEachSeat(game_points))
        : row(t("dice.total"), forEachSeat(game.scores)),
    ),
  ];
}
