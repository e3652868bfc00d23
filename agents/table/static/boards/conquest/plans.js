// Several moves from one click: many armies in the set-up, and a battle that goes on to a stop.
// The page sends them one by one, so the server's rules are all the rules that there are.

import { button, h, lastOf, options, show } from "../../dom.js";
import { t } from "../../texts.js";

const ALL = 9999;
const AT_ONCE = [1, 3, 5, ALL];
const ONCE = "once";
const STOPS = [1, 2, 3, 5, 10]; // Armies left in the attacking territory.

export function createPlans({ onMove }) {
  const plans = new Map(); // For each seat, a function from the game to its next move, or to nothing.
  const amount = h(
    "select",
    { "aria-label": t("conquest.at_once") },
    options(
      AT_ONCE.map((count) => [count, t(count === ALL ? "conquest.place_all" : "conquest.place_count", { count })]),
    ),
  );
  const stops = STOPS.map((count) => [count, t(count === 1 ? "conquest.to_the_end" : "conquest.stop_at", { count })]);
  const stop = h(
    "select",
    { "aria-label": t("conquest.how_long") },
    options([stops[0], [ONCE, t("conquest.one_throw")], ...stops.slice(1)]),
  );
  let followed; // The last hint.
  const element = h("span", { class: "choices" });

  const offered = ({ position }, action, place) =>
    position.choices.find(({ move }) => move.action === action && move.place === place)?.move;
  const holding = (game, name) => game.position.places[game.names.indexOf(name)];

  function begin(game, plan) {
    plans.set(game.mover, plan);
    const move = next(game);
    if (move) onMove(move);
    return Boolean(move);
  }

  function next(game) {
    const move = plans.get(game.mover)?.(game);
    if (!move) plans.delete(game.mover);
    return move;
  }

  function placing(place) {
    let left = Number(amount.value);
    return (game) => game.position.phase === "setup" && left-- > 0 && offered(game, "place", place);
  }

  function battle(source, place) {
    const until = stop.value;
    let hasThrown = false;
    return (game) => {
      const isOver = hasThrown && (until === ONCE || holding(game, source).count <= Number(until));
      if (isOver || holding(game, place).seat === game.mover) return null;
      if (game.position.phase === "attack") return offered(game, "attack_from", source);
      hasThrown = true;
      return offered(game, until === "1" ? "press_on" : "throw", place);
    };
  }

  /** The pair of the mover's last battle, if that was the last thing to happen and could go on. */
  function again(game) {
    const { event, source, place } = lastOf(game.log)?.move ?? {};
    const goOn = () => begin(game, battle(source, place));
    const attributes = { "data-action": "again" };
    return (
      event === "fought" &&
      offered(game, "attack_from", source) &&
      button(t("conquest.again", { place }), goOn, attributes)
    );
  }

  return {
    element,
    next,
    giveUp: () => plans.clear(),
    /** True if the click on a lit territory has begun a plan. */
    pick(game, place) {
      const { phase, prompt } = game.position;
      return phase === "setup"
        ? begin(game, placing(place))
        : phase === "target" && begin(game, battle(prompt.source, place));
    },
    update(game, choices, suggestion) {
      // A click on the outlined target must do what the hint says.
      const suggested = { throw: ONCE, press_on: "1" }[suggestion?.action];
      if (suggested && suggestion !== followed) stop.value = suggested;
      followed = suggestion;
      const phase = choices.length > 0 && game.position.phase;
      show(
        element,
        phase === "setup" && amount,
        phase === "attack" && again(game),
        ["attack", "target"].includes(phase) && stop,
      );
    },
  };
}
