// What the boards on a map share: the prompt and its choices, the map, the sides and the hand.
// It holds no rules: the server lists every legal move.

import { get } from "../../api.js";
import { button, form, h, options, panel, show, table } from "../../dom.js";
import { language, namesOf, t } from "../../texts.js";
import { createMap, sign } from "./drawing.js";
import { effectOf, moveText, say } from "./words.js";

const EVENTS_IN_VIEW = 2;

const percent = (odds) => Math.min(Math.max(odds, 0.01), 0.99).toLocaleString(language, { style: "percent" });

/** `createExtras` makes the game's own part: {shapes, heavy, captions, decorate, describe, dice, plans, above, below, element, update, shows}. */
export async function createMapBoard({ game: first, tip, onMove, onReveal, signal }, createExtras) {
  const art = await get(`games/${first.id}/artwork`, { signal });
  let [game, settings] = [first, {}];
  let picked = null; // A place with several choices.
  let remark = null; // About a place that was clicked, and cannot be picked.
  let lastClicked = null; // The phase in which that was.
  let revealed = null; // On a shared screen, the seat that has asked to see its hand.

  const extras = createExtras({ game, art, onMove });
  const shapes = [
    ...art.points.map((point, place) => ({ place, point, outline: art.outlines[place] })),
    ...(extras.shapes ?? []),
  ];
  const size = Math.min(Math.max(art.spacing / 7.5, 9), 18);
  const land = createMap({
    game,
    art,
    shapes,
    heavy: extras.heavy,
    captions: extras.captions,
    size,
    label: t("map.label"),
    onPick,
    signal,
  });
  const events = h("ol", { class: "panel events", "aria-hidden": true });
  const aside = h("p", { class: "note remark", role: "status" });
  const [question, buttons] = [
    h("p", { class: "question", role: "status", tabindex: -1 }),
    h("div", { class: "choices" }),
  ];
  const [dice, status, sides, hand] = [h("div", { class: "throws" }), h("p", { class: "note" }), h("div"), h("div")];
  const stage = h(
    "div",
    { class: "column stage" },
    h("section", { class: "panel prompt" }, h("div", { class: "bar" }, question, dice), buttons, extras.above, aside),
    land.element,
    h("div", { class: "under-map" }, tip, events),
  );
  const element = h(
    "div",
    { class: "column map-board" },
    stage,
    extras.below,
    panel(null, sides, status),
    h("div", { class: "halves" }, panel(t("map.hand"), hand), extras.element),
  );

  const shared = () => game.yours.length > 1;
  const curtained = () => shared() && game.position.hand.length > 0 && revealed !== game.mover;
  const choices = () => (settings.active && !curtained() ? game.position.choices : []);
  const choicesAt = (place) => choices().filter(({ move }) => move.place === game.names[place]);

  /** The second click of a double click counts only where the same question is asked again. */
  function onPick(place, clicks = 1) {
    const here = choicesAt(place);
    if (clicks > 1 && lastClicked !== game.position.phase) return;
    lastClicked = game.position.phase;
    if (here.length && extras.plans?.pick(game, game.names[place])) return;
    if (here.length === 1) return onMove(here[0].move);
    [picked, remark] = here.length
      ? [place, null]
      : [null, describe(place) + (settings.active ? `. ${t("map.unlit")}` : "")];
    draw();
    if (here.length) buttons.querySelector("button").focus({ preventScroll: true });
  }

  function describe(place) {
    const { seat, count, cut_off } = game.position.places[place];
    const held = seat !== null && `${namesOf(game.seats)[seat]} ${count}`;
    return [game.names[place], held, cut_off && t("map.cut_off"), extras.describe(game, place)]
      .flat()
      .filter(Boolean)
      .join(", ");
  }

  function control({ move, least, odds }) {
    if (least === undefined) {
      const label = [
        moveText(game, move),
        move.action === "press_on" && ` (${say(game, "odds", { odds: percent(odds) })})`,
      ];
      return button(label, () => onMove(move), {
        class: move.place || move.card ? "primary" : null,
        "data-action": move.action,
      });
    }
    const limits = { min: least, max: move.count, value: move.count, "aria-label": t("map.amount") };
    const slider = h("input", {
      type: "range",
      ...limits,
      oninput: () => Object.assign(number, { value: slider.value }),
    });
    const number = h("input", {
      type: "number",
      required: true,
      ...limits,
      oninput: () => Object.assign(slider, { value: number.value }),
    });
    const confirm = h("button", { class: "primary", "data-action": move.action }, t("map.confirm"));
    return form(() => onMove({ ...move, count: Number(number.value) }), slider, number, confirm);
  }

  /** One list for all who can be offered an alliance. */
  function offers() {
    const moves = choices()
      .map(({ move }) => move)
      .filter(({ action }) => action === "offer");
    const names = options(moves.map((move, index) => [index, namesOf(game.seats)[move.player]]));
    const attributes = {
      "aria-label": t("conquest.offer_to"),
      "data-action": "offer",
      onchange: ({ target }) => onMove(moves[target.value]),
    };
    return (
      moves.length > 0 &&
      h("select", attributes, h("option", { value: "", hidden: true }, t("conquest.offer_to")), names)
    );
  }

  function drawEvents() {
    const told = ({ seat, move }) =>
      h("li", {}, h("b", { class: game.colours[seat] }, namesOf(game.seats)[seat]), " ", moveText(game, move));
    show(events, game.log.slice(-EVENTS_IN_VIEW).map(told));
  }

  function drawPrompt() {
    const name = namesOf(game.seats)[game.mover];
    const { phase, asks = phase, prompt } = game.position;
    if (curtained()) {
      const reveal = () => {
        revealed = game.mover;
        onReveal();
        question.focus({ preventScroll: true });
      };
      show(question, t("map.hand_over", { name }));
      return show(buttons, button(t("map.reveal", { name }), reveal, { class: "primary" }));
    }
    const waiting =
      game.mover === null
        ? t("map.over")
        : game.seats.some((seat) => seat.open)
          ? t("game.waiting")
          : t("map.waiting", { name });
    show(question, settings.active ? say(game, `prompt.${asks}`, prompt) : waiting);
    const rest = choices().filter(({ move }) => !(move.place || extras.shows?.(move) || move.action === "offer"));
    show(
      buttons,
      [...(picked === null ? [] : choicesAt(picked)), ...rest].map(control),
      offers(),
      extras.plans?.element,
    );
    show(aside, remark);
  }

  function stateOf(name, place) {
    const here = choicesAt(place);
    const { source, place: target } = game.position.prompt;
    const marks = {
      lit: here.length > 0,
      chosen: name === source || name === target || place === picked,
      suggested: here.length > 0 && name === settings.suggestion?.place,
    };
    const badge = here[0]?.odds === undefined ? null : percent(here[0].odds);
    return { classes: Object.keys(marks).filter((mark) => marks[mark]), badge, told: describe(place) };
  }

  function drawSides() {
    const { sides: facts, fallen = [] } = game.position;
    const heading = (name, seat) => h("span", { class: `side ${game.colours[seat]}` }, sign(seat), name);
    const told = (value) => (value === true ? "✓" : value === false ? "" : value);
    const row = (name, seat) => [
      heading(name, seat),
      ...(fallen.includes(seat) ? [t("side.fallen")] : Object.values(facts[seat]).map(told)),
    ];
    show(sides, table(["", ...Object.keys(facts[0]).map((key) => t(`side.${key}`))], namesOf(game.seats).map(row)));
    show(status, say(game, "legend"));
    const card = (name) =>
      h(
        "li",
        { class: `playing-card ${name}` },
        h("b", {}, t(`card.${name}`)),
        h("small", {}, effectOf(game, "card", name)),
      );
    const hidden =
      curtained() || game.mover === null || !game.yours.length || (shared() && !game.yours.includes(game.mover));
    const held = curtained() ? [] : game.position.hand;
    show(
      hand,
      held.length
        ? h("ul", { class: "hand" }, held.map(card))
        : h("p", { class: "note" }, t(hidden ? "map.hidden" : "map.no_cards")),
    );
  }

  function draw() {
    const hadFocus = element.contains(document.activeElement);
    const states = game.names.map(stateOf);
    element.dataset.version = game.version;
    drawPrompt();
    drawSides();
    drawEvents();
    extras.plans?.update(game, choices(), settings.suggestion);
    land.update(game, states, (place, size) => extras.decorate?.(game, choices(), place, size));
    extras.update?.(game, choices());
    show(dice, extras.dice(game));
    const focus = document.activeElement;
    if (hadFocus && (!element.contains(focus) || focus.matches(".land:not(.lit)")))
      question.focus({ preventScroll: true });
  }

  return {
    element,
    curtained,
    plannedMove: () => extras.plans?.next(game),
    giveUp: extras.plans?.giveUp,
    update(next, nextSettings) {
      if (next.version !== game.version) [picked, remark] = [null, null];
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
