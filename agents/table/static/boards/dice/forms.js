// House rules, and a position from a real table. The server checks both.

import { checkbox, field, h, options } from "../../dom.js";
import { t } from "../../texts.js";
import { boxName, cellsOf, faceNames } from "./words.js";

const FACES = [1, 2, 3, 4, 5, 6];
const RIVALS = [0, 1, 2, 3, 4, 5, 6, 7];
const JOKERS = ["forced", "free", "none"];

const patternOf = (box) => box.needs ?? box.name ?? box;
const numberInput = (label, value) =>
  h("input", { type: "number", min: 0, value, inputmode: "numeric", "aria-label": label });
const tick = (checked) => h("input", { type: "checkbox", checked });
const mapValues = (entries, read) => Object.fromEntries(entries.map(([key, value]) => [key, read(value)]));

function grid(headings, rows) {
  const head = h(
    "tr",
    {},
    h("td"),
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map(([name, ...cells]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("table", { class: "entry" }, h("thead", {}, head), h("tbody", {}, body));
}

export function rulesForm(game) {
  const { rules } = game;
  const rolls = h(
    "select",
    {},
    options(
      FACES.map((count) => [count, count]),
      rules.rolls,
    ),
  );
  const ways = ["first_roll", "any_full_throw"].map((way) => [way, t(`rules.form.${way}`)]);
  const served = h("select", {}, options(ways, rules.served));
  const inputs = (key) =>
    Object.entries(rules[key]).map(([box, value]) => [
      box,
      numberInput(`${boxName(game, box)}: ${t(`rules.form.${key}`)}`, value),
    ]);
  const [plain, bonus] = [inputs("points"), inputs("served_points")];
  plain.forEach(([box, input], index) => {
    const [, whenServed] = bonus[index];
    input.required = true;
    whenServed.required = true;
    // Changing a box's points keeps its served bonus, until a served value has been typed.
    input.oninput = () => {
      whenServed.value = Number(input.value) + rules.served_points[box] - rules.points[box];
    };
    whenServed.oninput = () => {
      input.oninput = null;
    };
  });
  const needing = (...patterns) => rules.boxes.filter((box) => patterns.includes(patternOf(box)));
  const runs = needing("straight").length
    ? [...FACES].reverse().map((missing) => FACES.filter((face) => face !== missing))
    : [];
  const straights = runs.map((run) => [run, tick(rules.straights.some((own) => String(own) === String(run)))]);
  const counts = needing("four_of_a_kind", "full_house").map((box) => [
    box,
    tick(rules.five_counts_as.includes(patternOf(box))),
  ]);
  const group = (title, pairs, label) =>
    pairs.length > 0 &&
    h(
      "fieldset",
      {},
      h("legend", {}, title),
      pairs.map(([value, input]) => checkbox(label(value), input)),
    );
  const ticked = (pairs) => pairs.filter(([, input]) => input.checked).map(([value]) => value);
  const prizes = plain.map(([box, input], index) => [boxName(game, box), input, bonus[index][1]]);
  const joker = h(
    "select",
    {},
    options(
      JOKERS.slice(Number(game.columns.length > 1)).map((way) => [way, t(`rules.form.joker.${way}`)]),
      rules.joker,
    ),
  );
  const amounts = [rules.extra_bonus, rules.upper_bonus.points, rules.upper_bonus.at];
  const [extra, upper, upperAt] = amounts.map((value) => h("input", { type: "number", min: 0, value, required: true }));
  const servedFive = tick(rules.served_five_wins);
  return {
    element: h(
      "details",
      {},
      h("summary", {}, t("rules.form.title")),
      field(t("rules.form.rolls"), rolls),
      field(t("rules.form.served"), served),
      prizes.length > 0 && grid([t("rules.form.points"), t("rules.form.served_points")], prizes),
      group(t("rules.form.straights"), straights, (run) => faceNames(game, run, "-")),
      group(t("rules.form.five"), counts, (box) => boxName(game, box.name ?? box)),
      rules.upper_bonus.points > 0 && [
        field(t("rules.form.upper_points"), upper),
        field(t("rules.form.upper_at"), upperAt),
      ],
      needing("five_of_a_kind").length > 0 && [
        field(t("rules.form.joker"), joker),
        field(t("rules.form.extra_bonus"), extra),
      ],
      checkbox(t("rules.form.served_five_wins"), servedFive),
    ),
    read: () => ({
      ...rules,
      rolls: Number(rolls.value),
      served: served.value,
      points: mapValues(plain, (input) => Number(input.value)),
      served_points: mapValues(bonus, (input) => Number(input.value)),
      straights: runs.length ? ticked(straights) : rules.straights,
      five_counts_as: [...rules.five_counts_as.filter((one) => !needing(one).length), ...ticked(counts).map(patternOf)],
      upper_bonus: { at: Number(upperAt.value), points: Number(upper.value) },
      joker: joker.value,
      extra_bonus: Number(extra.value),
      served_five_wins: servedFive.checked,
    }),
  };
}

export function positionForm(game) {
  const faces = FACES.map((face) => [face, game.faces[face - 1]]);
  const dice = [2, 2, 3, 3, 6].map((face, place) =>
    h("select", { "aria-label": t("advice.die", { number: place + 1 }) }, options(faces, face)),
  );
  const roll = h("input", { type: "number", min: 1, value: 1, required: true });
  const served = tick(false);
  const rivals = h(
    "select",
    {},
    options(
      RIVALS.map((count) => [count, count]),
      0,
    ),
  );
  const owners = RIVALS.map((number) => (number ? t("advice.rivals_card", { number }) : t("advice.own_card")));
  const cards = owners.map(
    (owner) => new Map(game.boxes.map((box) => [box, numberInput(`${owner}: ${boxName(game, box)}`)])),
  );
  const inColumn = (box, column) => (game.columns.length > 1 ? t("dice.in_column", { box, number: column + 1 }) : box);
  const extras = owners.map((owner) =>
    game.columns.map((_, column) => numberInput(`${owner}: ${inColumn(t("advice.extra_bonuses"), column)}`)),
  );
  const rows = game.rows
    .filter((row) => game.boxes.includes(cellsOf(game, row)[0]))
    .map((row) => [boxName(game, row), ...cards.map((card) => cellsOf(game, row).map((box) => card.get(box)))]);
  const sheet = grid(owners, game.rules.extra_bonus > 0 ? [...rows, [t("advice.extra_bonuses"), ...extras]] : rows);
  sheet.classList.toggle("with-columns", game.columns.length > 1);
  rivals.onchange = () => {
    for (const row of sheet.rows) for (const cell of row.cells) cell.hidden = cell.cellIndex > Number(rivals.value) + 1;
  };
  rivals.onchange();
  const filled = (card) =>
    mapValues(
      [...card].filter(([, input]) => input.value !== ""),
      (input) => Number(input.value),
    );
  return {
    element: h(
      "div",
      {},
      h("fieldset", { class: "typed-dice" }, h("legend", {}, t("dice.dice")), dice),
      field(t("advice.roll"), roll),
      checkbox(t("advice.served"), served),
      field(t("advice.rivals"), rivals),
      h("p", { class: "note" }, t("advice.cards")),
      h("div", { class: "sideways" }, sheet),
    ),
    read() {
      const players = Number(rivals.value) + 1;
      const thrown = { dice: dice.map((die) => Number(die.value)), roll: Number(roll.value), served: served.checked };
      const extra_bonuses = extras
        .slice(0, players)
        .flat()
        .map((input) => Number(input.value));
      return { players, position: { ...thrown, cards: cards.slice(0, players).map(filled), extra_bonuses } };
    },
  };
}
