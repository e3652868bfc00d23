// Moves, events and rules of a game on a map, in words.

import { field, h, options } from "../../dom.js";
import { has, namesOf, t } from "../../texts.js";
import { sign } from "./drawing.js";

/** A game's own text, or else the one that all games on a map share. */
export function say({ board, seats }, key, values = {}) {
  const card = values.card && t(`card.${values.card}`);
  const player = "player" in values && namesOf(seats)[values.player];
  return t(has(`${board}.${key}`) ? `${board}.${key}` : `map.${key}`, { ...values, card, player });
}

export function moveText(game, move) {
  const text = say(
    game,
    move.event ? `event.${move.event}` : `${move.done && !move.withdraw ? "did" : "move"}.${move.action}`,
    move,
  );
  return move.withdraw ? say(game, move.done ? "did.withdraw" : "withdraw", { order: text }) : text;
}

/** How the game stands, in a line that stays in view: the goal, each side, and one's own hand unless others look on. */
export function summary(game) {
  const { sides, prompt, hand, fallen = [] } = game.position;
  const side = (name, seat) =>
    !fallen.includes(seat) &&
    h(
      "span",
      { class: `side ${game.colours[seat]}`, title: name },
      sign(seat),
      h("i", { class: game.yours.includes(seat) && "own" }, name, ": "),
      say(game, "brief", sides[seat]),
    );
  const cards =
    game.yours.length === 1 &&
    hand.length > 0 &&
    h("span", {}, `${t("map.hand")}: ${hand.map((card) => t(`card.${card}`)).join(", ")}`);
  return [h("span", {}, say(game, "status", prompt)), namesOf(game.seats).map(side), cards];
}

/** What a card, a bonus or an order does under the rules in force. */
export const effectOf = ({ rules }, kind, name) =>
  has(`${kind}.${name}.text`) ? t(`${kind}.${name}.text`, { ...rules, effect: rules.effects?.[name] }) : null;

export function rulesList(game) {
  const lines = [];
  while (has(`${game.board}.rule.${lines.length + 1}`))
    lines.push(say(game, `rule.${lines.length + 1}`, game.in_force));
  lines.push(...game.more_rules.map((key) => say(game, key, game.in_force)));
  return h(
    "ul",
    { class: "map-rules" },
    lines.map((line) => h("li", {}, line)),
  );
}

/** `settings` has, for each rule on offer, its choices or the limits of its number. */
export function houseRules(game, settings) {
  const control = (key, offer) =>
    Array.isArray(offer)
      ? h(
          "select",
          {},
          options(
            offer.map((choice) => [choice, say(game, `form.${choice}`)]),
            game.rules[key],
          ),
        )
      : game.rules[key] === "auto"
        ? h("input", { type: "number", placeholder: t("map.auto"), ...offer })
        : h("input", { type: "number", required: true, value: game.rules[key], ...offer });
  const offered = Object.entries(settings).filter(([key]) => key in game.rules);
  const controls = offered.map(([key, offer]) => [key, control(key, offer)]);
  const fields = controls.map(([key, input]) => field(say(game, `form.${key}`), input));
  return {
    element: h("details", {}, h("summary", {}, t("rules.form.title")), fields),
    read: () => ({
      map: game.rules.map,
      ...Object.fromEntries(controls.map(([key, input]) => [key, input.value || "auto"])),
    }),
  };
}
