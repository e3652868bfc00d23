// The dice, beside the scorecard and the standings.

import { button, h, show } from "../../dom.js";
import { namesOf, t } from "../../texts.js";
import { scorecard } from "./scorecard.js";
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

  function drawCard() {
    const focused = card.contains(document.activeElement) && document.activeElement.dataset.box;
    show(card, scorecard(game, { ...settings, chosen, onChoose: choose }));
    element.style.setProperty("--rows", card.rows.length);
    element.classList.toggle("crowded", game.seats.length * game.columns.length > 2);
    card.classList.toggle("with-columns", game.columns.length > 1);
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
    const { standings: totals, rounds_done: round, game_points } = game.position;
    standings.hidden = Boolean(totals && game_points); // The totals decide nothing there.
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
