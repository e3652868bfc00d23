// What the boards on a map share: the prompt and its choices, the map, the sides and the hand.
// It holds no rules: the server lists every legal move.

import { get } from "../../api.js";
import { button, form, h, panel, show, svg, table, useStyle } from "../../dom.js";
import { language, namesOf, t } from "../../texts.js";
import { createMap, piece } from "./drawing.js";
import { effectOf, moveText, say } from "./words.js";

await useStyle("boards/map/style.css");

const percent = (odds) => Math.min(Math.max(odds, 0.01), 0.99).toLocaleString(language, { style: "percent" });

/** `createExtras` makes the game's own part: {maps, heavy, decorate, dice, above, below, element, update, shows}. */
export async function createMapBoard({ game: first, onMove, onReveal }, createExtras) {
  const art = await get(`games/${first.id}/artwork`);
  let [game, settings] = [first, {}];
  let picked = null; // A place with several choices.
  let revealed = null; // On a shared screen, the seat that has asked to see its hand.

  const extras = createExtras({ game, art, onMove, onPick });
  const shapes = art.points.map((point, place) => ({ place, point, outline: art.outlines[place] }));
  const size = Math.min(Math.max(art.spacing / 7.5, 9), 18);
  const land = createMap({ game, art, shapes, heavy: extras.heavy, size, label: t("map.label"), onPick });
  const [question, buttons] = [h("p", { class: "question", role: "status", tabindex: -1 }), h("div", { class: "choices" })];
  const [dice, status, sides, hand] = [h("div", { class: "throws" }), h("p", { class: "note" }), h("div"), h("div")];
  const element = h(
    "div",
    { class: "column map-board" },
    h("section", { class: "panel prompt" }, h("div", { class: "bar" }, question, dice), buttons),
    extras.above,
    h("div", { class: "scrolls" }, land.element),
    extras.below,
    panel(null, sides, status),
    h("div", { class: "halves" }, panel(t("map.hand"), hand), extras.element),
  );

  const shared = game.seats.filter((seat) => "player" in seat).length > 1;
  const curtained = () => shared && game.position.hand.length > 0 && revealed !== game.mover;
  const choices = () => (settings.active && !curtained() ? game.position.choices : []);
  const choicesAt = (place) => choices().filter(({ move }) => move.place === game.names[place]);

  function onPick(place) {
    const here = choicesAt(place);
    if (here.length === 1) return onMove(here[0].move);
    picked = place;
    draw();
    buttons.querySelector("button").focus({ preventScroll: true });
  }

  function control({ move, least, odds }) {
    if (least === undefined) {
      const label = [moveText(game, move), move.action === "press_on" && ` (${say(game, "odds", { odds: percent(odds) })})`];
      return button(label, () => onMove(move), { class: move.place || move.card ? "primary" : null, "data-action": move.action });
    }
    const limits = { min: least, max: move.count, value: move.count, "aria-label": t("map.amount") };
    const slider = h("input", { type: "range", ...limits, oninput: () => (number.value = slider.value) });
    const number = h("input", { type: "number", required: true, ...limits, oninput: () => (slider.value = number.value) });
    const confirm = h("button", { class: "primary", "data-action": move.action }, t("map.confirm"));
    return form(() => onMove({ ...move, count: Number(number.value) }), slider, number, confirm);
  }

  function drawPrompt() {
    const name = namesOf(game.seats)[game.mover];
    const { phase, asks = phase, prompt } = game.position;
    if (curtained()) {
      const reveal = () => ((revealed = game.mover), onReveal(), question.focus({ preventScroll: true }));
      show(question, t("map.hand_over", { name }));
      return show(buttons, button(t("map.reveal", { name }), reveal, { class: "primary" }));
    }
    const waiting = game.mover === null ? t("map.over") : t("map.waiting", { name });
    show(question, settings.active ? say(game, `prompt.${asks}`, prompt) : waiting);
    const elsewhere = ({ move }) => move.place || extras.shows?.(move);
    show(buttons, [...(picked === null ? [] : choicesAt(picked)), ...choices().filter((choice) => !elsewhere(choice))].map(control));
  }

  function stateOf(name, place) {
    const here = choicesAt(place);
    const { source, place: target } = game.position.prompt;
    const marks = {
      lit: here.length > 0,
      chosen: name === source || name === target || place === picked,
      suggested: here.length > 0 && name === settings.suggestion?.place,
    };
    return { classes: Object.keys(marks).filter((mark) => marks[mark]), badge: here[0]?.odds === undefined ? null : percent(here[0].odds) };
  }

  function drawSides() {
    const { sides: facts, prompt, fallen = [] } = game.position;
    const sign = (seat) => svg("svg", { viewBox: "-14 -14 28 28", "aria-hidden": true }, piece(game.corners[seat], 10));
    const heading = (name, seat) => h("span", { class: `side ${game.colours[seat]}` }, sign(seat), name);
    const told = (value) => (value === true ? "✓" : value === false ? "" : value);
    const row = (name, seat) => [heading(name, seat), ...(fallen.includes(seat) ? [t("side.fallen")] : Object.values(facts[seat]).map(told))];
    show(sides, table(["", ...Object.keys(facts[0]).map((key) => t(`side.${key}`))], namesOf(game.seats).map(row)));
    show(status, say(game, "status", prompt));
    const card = (name) => h("li", { class: `playing-card ${name}` }, h("b", {}, t(`card.${name}`)), h("small", {}, effectOf(game, "card", name)));
    const hidden = curtained() || game.mover === null || (shared && "agent" in game.seats[game.mover]);
    const held = curtained() ? [] : game.position.hand;
    show(hand, held.length ? h("ul", { class: "hand" }, held.map(card)) : h("p", { class: "note" }, t(hidden ? "map.hidden" : "map.no_cards")));
  }

  function draw() {
    const hadFocus = element.contains(document.activeElement);
    const states = game.names.map(stateOf);
    element.dataset.version = game.version;
    drawPrompt();
    drawSides();
    for (const map of [land, ...(extras.maps ?? [])]) map.update(game, states, (place, size) => extras.decorate?.(game, choices(), place, size));
    extras.update?.(game, choices());
    show(dice, extras.dice(game));
    if (!land.element.querySelector(".lit")) element.querySelector(".land.lit")?.scrollIntoView({ block: "nearest" });
    const focus = document.activeElement;
    if (hadFocus && (!element.contains(focus) || focus.matches(".land:not(.lit)"))) question.focus({ preventScroll: true });
  }

  return {
    element,
    curtained,
    update(next, nextSettings) {
      if (next.version !== game.version) picked = null;
      if (next.mover !== game.mover) revealed = null;
      [game, settings] = [next, nextSettings];
      draw();
    },
    key(key) {
      const back = choices().find(({ move }) => move.action === "back");
      if (key === "escape" && back) onMove(back.move);
    },
  };
}
