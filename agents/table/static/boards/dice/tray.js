// The five dice. Each keeps its place, and slides to the top edge while it is held.

import { button, h, show, svg } from "../../dom.js";
import { t } from "../../texts.js";
import { faceNames } from "./words.js";

const PLACES = [0, 1, 2, 3, 4];
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

function face(name) {
  const pip = (spot) => svg("circle", { cx: 15 + 15 * (spot % 3), cy: 15 + 15 * Math.floor(spot / 3), r: 5.6 });
  const marks = PIPS[name]?.map(pip) ?? svg("text", { x: 30, y: 41 }, name);
  const body = svg("rect", { width: 60, height: 60, rx: 12 });
  return svg("svg", { viewBox: "0 0 60 60", class: `face face-${name}`, "aria-hidden": true }, body, marks);
}

function tumble(die, place) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const from = { transform: `translateY(26px) rotate(${place % 2 ? 200 : -160}deg) scale(0.5)`, opacity: 0 };
  die.firstChild.animate([from, {}], { duration: 320 + 45 * place, easing: "cubic-bezier(.2, .9, .3, 1.15)" });
}

/** `onRoll` gets the places that are held, and `onHold` is told when those change. */
export function createTray({ onRoll, onHold = () => {} }) {
  let held = [];
  let state = {};
  const dice = PLACES.map((place) =>
    h("button", { type: "button", class: "die", "aria-keyshortcuts": place + 1, onclick: () => toggle(place) }),
  );
  const roll = button(t("dice.roll"), throwDice, { class: "primary roll", "aria-keyshortcuts": "r" });
  const [label, spoken] = [h("span", { class: "edge" }, t("dice.held")), h("p", { class: "unseen", role: "status" })];

  const canHold = () => state.active && state.can_throw && Boolean(state.dice);
  const canRoll = () => state.active && state.can_throw && held.length <= state.most_held;

  function toggle(place) {
    if (!canHold()) return;
    held = PLACES.filter((other) => held.includes(other) !== (other === place));
    draw();
    onHold();
  }

  function throwDice() {
    if (canRoll()) onRoll(held);
  }

  function draw() {
    dice.forEach((die, place) => {
      die.setAttribute("aria-pressed", held.includes(place));
      die.setAttribute("aria-disabled", !canHold());
      die.classList.toggle("suggested", state.suggested?.includes(place) ?? false);
    });
    roll.setAttribute("aria-disabled", !canRoll());
  }

  /** `fresh` says that this is another position, and `thrown` that its dice should be seen to fall. */
  function update(next, { fresh, thrown }) {
    state = next;
    if (fresh) {
      held = PLACES.filter((place) => state.locked[place]);
      dice.forEach((die, place) => {
        const name = state.dice ? state.faces[state.dice[place] - 1] : "";
        show(die, face(name)).setAttribute(
          "aria-label",
          t(name ? "dice.die" : "dice.unthrown", { number: place + 1, face: name }),
        );
        if (thrown && name && !state.locked[place]) tumble(die, place);
      });
      show(spoken, state.dice && faceNames(state, state.dice, ", "));
    }
    draw();
  }

  const key = (pressed) => (pressed === "r" ? throwDice() : /^[1-5]$/.test(pressed) && toggle(pressed - 1));
  const element = h("div", { class: "tray", role: "group", "aria-label": t("dice.dice") }, label, dice, spoken);
  return { element, roll, update, key };
}

export function freestyle(game, throwDice) {
  let dice = null;
  const tray = createTray({ onRoll: async (hold) => lay(await throwDice(dice ? { dice, hold } : {})) });

  function lay(position) {
    if (!position) return;
    dice = position.dice;
    tray.update({ faces: game.faces, active: true, can_throw: true, ...position }, { fresh: true, thrown: true });
  }

  lay({ dice: null, locked: [], most_held: 0 });
  return {
    element: h("div", { class: "felt" }, h("div", { class: "throwing" }, tray.element, tray.roll)),
    key: tray.key,
  };
}

/** Dice in a line of text. With `held` places, the others are faint. */
export function smallDice(game, dice, held) {
  const picture = dice.map((die, place) =>
    h("span", { class: held && !held.includes(place) && "faint" }, face(game.faces[die - 1])),
  );
  return h("span", { class: "small-dice", role: "img", "aria-label": faceNames(game, dice) }, picture);
}

export const situation = (game, { dice, round, roll }) => [
  smallDice(game, [...dice].sort()),
  h("small", {}, t("dice.situation", { round, roll })),
];
