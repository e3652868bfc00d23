// The dice and the scorecard.

import { button, h, lastOf, show } from "../../dom.js";
import { namesOf, t } from "../../texts.js";
import { createTray } from "./tray.js";
import { boxName, wordsOf } from "./words.js";

/** With `quick`, a click on a box records it. Otherwise that must be confirmed. `tip` is the coach's line. */
export function createBoard({ quick, tip, onMove }) {
  let game, settings;
  let chosen = null;

  const tray = createTray({
    onRoll: (hold) => onMove(game.formality ?? { hold }),
    onHold: () => choose(null),
  });
  const [status, standings] = [
    h("div", { class: "turn", role: "status" }),
    h("div", { class: "standings", role: "status" }),
  ];
  const notes = h("div", { class: "notes", role: "status" });
  const [confirmation, card] = [h("div", { class: "confirmation" }), h("table", { class: "card" })];

  function choose(box) {
    if (quick && box) return record(box);
    chosen = box;
    drawCard();
    const words = box && t("dice.confirm", { box: boxName(game, box), points: game.position.offers[box] });
    show(
      confirmation,
      box && [button(words, () => record(box), { class: "primary" }), button(t("dice.cancel"), cancel)],
    );
    confirmation.firstChild?.focus({ preventScroll: true });
  }

  function cancel() {
    const box = chosen;
    choose(null);
    card.querySelector(`[data-box="${box}"]`)?.focus();
  }

  function record(box) {
    tray.roll.focus({ preventScroll: true });
    tray.element.scrollIntoView({ block: "nearest" });
    onMove({ record: box });
  }

  function cell(box, seat) {
    const { cards, offers, bonuses } = game.position;
    const last = lastOf(game.log ?? [], ({ move }) => move.record);
    const marks = [seat === game.mover && "mover", last?.seat === seat && last.move.record === box && "latest"];
    const attributes = { class: marks.filter(Boolean).join(" ") };
    if (!game.boxes.includes(box))
      return h("td", attributes, h("span", { class: bonuses[box][seat] > 0 ? null : "zero" }, bonuses[box][seat]));
    if (Object.keys(cards[seat]).includes(box))
      return h("td", attributes, h("span", { class: cards[seat][box] ? null : "zero" }, cards[seat][box]));
    if (seat !== game.mover || !Object.keys(offers).includes(box)) return h("td", attributes);
    const kinds = ["offer", !offers[box] && "zero", settings.suggestion?.record === box && "suggested"];
    const offer = button(offers[box], () => choose(box), {
      class: kinds.filter(Boolean).join(" "),
      "data-box": box,
      "aria-label": t("dice.move.record", { box: boxName(game, box), points: offers[box] }),
      "aria-pressed": box === chosen,
      disabled: !settings.active,
    });
    return h("td", attributes, offer);
  }

  function drawCard() {
    const focused = card.contains(document.activeElement) && document.activeElement.dataset.box;
    const names = namesOf(game.seats);
    const marked = (seat) => (seat === game.mover ? "mover" : game.winners.includes(seat) ? "winner" : "");
    const heads = names.map((name, seat) =>
      h("th", { scope: "col", class: `seat-${seat} ${marked(seat)}`, title: name }, h("span", {}, name)),
    );
    const row = (box) => [h("th", { scope: "row" }, boxName(game, box)), names.map((_, seat) => cell(box, seat))];
    const rows = game.rows.map((box) => h("tr", { class: !game.boxes.includes(box) && "bonus" }, row(box)));
    element.style.setProperty("--rows", rows.length + 2);
    element.classList.toggle("crowded", names.length > 2);
    const totals = game.scores.map((score, seat) => h("td", { class: marked(seat) }, score));
    show(
      card,
      h("caption", { class: "unseen" }, t("dice.card")),
      h("thead", {}, h("tr", {}, h("td"), heads)),
      h("tbody", {}, rows),
      h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, t("dice.total")), totals)),
    );
    card.querySelector(`[data-box="${focused}"]`)?.focus();
    requestAnimationFrame(showMover);
  }

  /** With many seats, the card scrolls sideways. */
  function showMover() {
    const column = card.querySelector("thead .mover");
    if (column)
      card.parentElement.scrollLeft = column.offsetLeft + column.offsetWidth - card.parentElement.clientWidth + 20;
  }

  function drawStatus() {
    const { round, roll, served } = game.position;
    const thrown = roll ? t("dice.throw", { roll, rolls: game.rules.rolls }) : "";
    show(
      status,
      h("b", {}, t("dice.round", { round })),
      served && h("span", { class: "served" }, t("dice.served")),
      h("span", {}, thrown),
    );
    show(
      notes,
      game.position.notes.map((note) => h("p", {}, wordsOf(game).notes[note])),
    );
  }

  function drawStandings() {
    const { standings: totals, rounds_done: round } = game.position;
    if (!totals) return show(standings, h("p", {}, t("dice.how")));
    const names = namesOf(game.seats);
    const place = (seat) => 1 + totals.filter((total) => total > totals[seat]).length;
    const order = names.map((_, seat) => seat).sort((a, b) => totals[b] - totals[a]);
    const rows = order.map((seat) =>
      h("li", {}, h("span", {}, `${place(seat)}. ${names[seat]}`), h("b", {}, totals[seat])),
    );
    show(standings, h("h2", {}, t("dice.standings", { round })), h("ol", {}, rows));
  }

  function update(next, nextSettings) {
    const before = game;
    [game, settings] = [next, nextSettings];
    const fresh = !before || before.version !== game.version;
    const state = {
      faces: game.faces,
      active: settings.active,
      suggested: settings.suggestion?.hold,
      ...game.position,
    };
    tray.update(state, { fresh, thrown: Boolean(before) && game.mover !== null });
    tray.roll.hidden = game.mover === null;
    drawStatus();
    if (before?.position.rounds_done !== game.position.rounds_done) drawStandings();
    if (fresh) choose(null);
    else drawCard();
  }

  const throwing = h("div", { class: "throwing" }, tray.element, tray.roll);
  const felt = h(
    "div",
    { class: "felt" },
    status,
    throwing,
    notes,
    h("div", { class: "prompts" }, tip, confirmation),
    standings,
  );
  const element = h(
    "div",
    { class: "dice-board" },
    felt,
    h("div", { class: "panel sheet" }, h("div", { class: "scrolls" }, card)),
  );
  return { element, update, key: (key) => (key === "escape" ? cancel() : tray.key(key)) };
}
