// Choosing a game, its rules and who sits where.

import { attempt, post } from "../api.js";
import { boardOf } from "../boards/index.js";
import { button, checkbox, form, h, oneAtATime, options, panel, show } from "../dom.js";
import { recalled, remember } from "../memory.js";
import { amount, nameOf, t } from "../texts.js";
import { damagePanel } from "./damage.js";
import { gameChooser, gamesOnOffer, resettable } from "./game_chooser.js";
import { gameLists } from "./game_list.js";

const GROUPS = ["level", "trained", "baseline", "own"];
const [OPEN, GUEST] = ["open seat", "a guest"];

/** A game that makes its own maps is also offered on a new one. */
function withNewMaps(games) {
  const base = games.find((game) => game.generated_sizes);
  return base ? [...games, { ...base, label: t("conquest.form.new_map"), isNewMap: true, own_file: null }] : games;
}

export function newGame({ lobby, signal, refresh }) {
  const [isGuest, last] = [lobby.you.role === "guest", recalled("new game")];
  const games = isGuest ? gamesOnOffer(lobby) : withNewMaps(gamesOnOffer(lobby));
  const own = { person: lobby.last_seated ?? t("new.default_name") };
  const isKnown = (seat) =>
    seat.open || seat.guest
      ? lobby.shared && !(isGuest && seat.guest)
      : seat.agent || lobby.players.some(({ name }) => name === seat.person);
  const seats = last?.seats.every(isKnown) ? last.seats : [own, { agent: "club" }];
  const hints = h("input", { type: "checkbox" });
  const hintsField = checkbox(t("new.hints"), hints);
  const [seatList, rules, levels] = [h("ol", { class: "seats" }), h("div"), h("ul", { class: "levels" })];
  const addSeat = button(t("new.add_seat"), () => changeSeats(() => seats.push({ agent: "club" })));
  const levelsPanel = panel(t("new.group.level"), levels, h("p", { class: "note" }, t("new.measured")));
  let game, rulesForm;

  function choose(chosen) {
    rulesForm = isGuest
      ? { read: () => chosen.rules }
      : resettable(() => boardOf(chosen).rulesForm(chosen), measureLevels);
    game = chosen;
    const [fewest, most] = game.seats;
    seats.splice(most);
    if (isGuest && !seats.some((seat) => seat.person)) seats[0] = own;
    while (seats.length < fewest) seats.push({ agent: "club" });
    for (const seat of seats) if (seat.agent && !game.agents.some(({ key }) => key === seat.agent)) seat.agent = "club";
    show(rules, rulesForm.element);
    drawSeats();
    measureLevels();
  }

  async function measureLevels() {
    levelsPanel.hidden = !game.coached;
    show(levels);
    if (!game.coached) return;
    const asked = JSON.stringify([game.env, rulesForm.read()]);
    const strengths = await post("strengths", { env: game.env, rules: rulesForm.read() }).catch(() => ({}));
    if (asked !== JSON.stringify([game.env, rulesForm.read()])) return;
    const told = ({ mean, percent }) =>
      t(percent === null ? "new.mean" : "new.strength", {
        mean: Math.round(mean),
        percent: amount(percent / 100, "share"),
      });
    const item = ([level, strength]) => h("li", {}, h("b", {}, t(`agent.${level}`)), h("span", {}, told(strength)));
    show(levels, Object.entries(strengths).map(item));
  }

  function changeSeats(change, focus) {
    change();
    drawSeats();
    (seatList.children[focus] ?? seatList.lastChild).querySelector("select, input").focus();
  }

  function seatRow(seat, index) {
    const number = index + 1;
    const agents = (group) => game.agents.filter((agent) => agent.group === group);
    const choices = (group) =>
      options(
        agents(group).map(({ key, name }) => [key, nameOf({ agent: key, name })]),
        seat.agent,
      );
    const groups = GROUPS.filter((group) => agents(group).length);
    const seatFor = (value) =>
      ({ [OPEN]: { open: true }, [GUEST]: { guest: "" }, "": { person: "" } })[value] ?? { agent: value };
    const pick = ({ target: { value } }) => changeSeats(() => seats.splice(index, 1, seatFor(value)), index);
    if (isGuest && seat.person)
      return h(
        "li",
        {},
        h("input", { value: seat.person, readonly: true, "aria-label": t("new.name_at", { number }) }),
      );
    const named = ["person", "guest"].find((key) => key in seat);
    const rename = ({ target }) => Object.assign(seat, { [named]: target.value });
    const name = { value: seat[named], oninput: rename, required: true, maxlength: 40, list: "known-players" };
    return h(
      "li",
      {},
      h(
        "select",
        { "aria-label": t("new.seat", { number }), onchange: pick },
        !isGuest && h("option", { value: "" }, t("new.person")),
        lobby.shared && !isGuest && h("option", { value: GUEST, selected: named === "guest" }, t("new.guest")),
        lobby.shared && h("option", { value: OPEN, selected: Boolean(seat.open) }, t("new.open_seat")),
        groups.map((group) => h("optgroup", { label: t(`new.group.${group}`) }, choices(group))),
      ),
      named && h("input", { ...name, placeholder: t("new.name"), "aria-label": t("new.name_at", { number }) }),
      button("×", () => changeSeats(() => seats.splice(index, 1)), {
        "aria-label": t("new.remove_seat", { number }),
        disabled: seats.length <= game.seats[0],
      }),
    );
  }

  function drawSeats() {
    show(seatList, seats.map(seatRow));
    addSeat.disabled = seats.length >= game.seats[1];
    hintsField.hidden = !lobby.shared || seats.filter((seat) => !seat.agent).length < 2;
  }

  const start = oneAtATime(async () => {
    const started = await attempt(() =>
      post("games", { env: game.env, rules: rulesForm.read(), seats, hints: hints.checked }),
    );
    if (started) remember("new game", { rulebook: started.rulebook.id, seats });
    if (started) location.hash = `#/game/${started.id}`;
  });

  const setUp = form(
    start,
    gameChooser(games, choose, { first: last?.rulebook, ownFile: !isGuest }),
    h("h2", {}, t("new.seats")),
    seatList,
    addSeat,
    h(
      "datalist",
      { id: "known-players" },
      lobby.players.map(({ name }) => h("option", { value: name })),
    ),
    hintsField,
    rules,
    h("button", { class: "primary wide" }, t("new.start")),
  );
  const { open, others } = gameLists({ lobby, signal, refresh });
  const [left, right] = [
    [open, panel(null, setUp)],
    [damagePanel(lobby, refresh), others, levelsPanel],
  ].map((parts) => h("div", { class: "column" }, parts));
  return [h("h1", {}, t("menu.new")), h("div", { class: "halves" }, left, right)];
}
