// Choosing a game, its rules and who sits where.

import { attempt, boardOf, post } from "../api.js";
import { button, field, form, h, oneAtATime, options, panel, show } from "../dom.js";
import { amount, date, listed, nameOf, namesOf, t } from "../texts.js";
import { damagePanel } from "./damage.js";
import { gameChooser, gamesIn } from "./game_chooser.js";

const GROUPS = ["level", "trained", "baseline", "own"];
const GAMES_IN_VIEW = 20;

export async function newGame({ lobby, refresh }) {
  const seats = [{ person: lobby.last_seated ?? t("new.default_name") }, { agent: "club" }];
  const [seatList, rules, levels] = [h("ol", { class: "seats" }), h("div"), h("ul", { class: "levels" })];
  const addSeat = button(t("new.add_seat"), () => changeSeats(() => seats.push({ agent: "club" })));
  const levelsPanel = panel(t("new.group.level"), levels, h("p", { class: "note" }, t("new.measured")));
  let game, rulesForm;

  async function choose(chosen) {
    rulesForm = (await boardOf(chosen)).rulesForm(chosen);
    game = chosen;
    const [fewest, most] = game.seats;
    seats.splice(most);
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
    const told = ({ mean, percent }) => t("new.strength", { mean: Math.round(mean), percent: amount(percent / 100, "share") });
    const item = ([level, strength]) => h("li", {}, h("b", {}, t(`agent.${level}`)), h("span", {}, told(strength)));
    show(levels, Object.entries(strengths).map(item));
  }

  function changeSeats(change, focus) {
    change();
    drawSeats();
    (seatList.children[focus] ?? seatList.lastChild).querySelector("select").focus();
  }

  function seatRow(seat, index) {
    const number = index + 1;
    const agents = (group) => game.agents.filter((agent) => agent.group === group);
    const choices = (group) => options(agents(group).map(({ key, name }) => [key, nameOf({ agent: key, name })]), seat.agent);
    const groups = GROUPS.filter((group) => agents(group).length);
    const pick = ({ target: { value } }) => changeSeats(() => (seats[index] = value ? { agent: value } : { person: "" }), index);
    const rename = ({ target }) => (seat.person = target.value);
    const name = { value: seat.person, oninput: rename, required: true, maxlength: 40, list: "known-players" };
    return h(
      "li",
      {},
      h(
        "select",
        { "aria-label": t("new.seat", { number }), onchange: pick },
        h("option", { value: "" }, t("new.person")),
        groups.map((group) => h("optgroup", { label: t(`new.group.${group}`) }, choices(group))),
      ),
      "person" in seat && h("input", { ...name, placeholder: t("new.name"), "aria-label": t("new.name_at", { number }) }),
      button("×", () => changeSeats(() => seats.splice(index, 1)), {
        "aria-label": t("new.remove_seat", { number }),
        disabled: seats.length <= game.seats[0],
      }),
    );
  }

  function drawSeats() {
    show(seatList, seats.map(seatRow));
    addSeat.disabled = seats.length >= game.seats[1];
  }

  const start = oneAtATime(async () => {
    const started = await attempt(() => post("games", { env: game.env, rules: rulesForm.read(), seats }));
    if (started) location.hash = `#/game/${started.id}`;
  });

  const discard = (id) => confirm(t("new.discard_sure")) && attempt(() => post(`games/${id}/discard`)).then(refresh);

  rules.addEventListener("change", measureLevels);
  await choose(lobby.games[0]);
  const unfinished = lobby.unfinished.map(({ id, title, seats, started }) =>
    h(
      "li",
      { class: "bar" },
      h("div", {}, h("a", { href: `#/game/${id}` }, `${title}: ${listed(namesOf(seats))}`), h("small", {}, date(started))),
      button(t("new.discard"), () => discard(id)),
    ),
  );
  const setUp = form(
    start,
    gameChooser(gamesIn(lobby), choose),
    h("h2", {}, t("new.seats")),
    seatList,
    addSeat,
    h("datalist", { id: "known-players" }, lobby.players.map(({ name }) => h("option", { value: name }))),
    rules,
    h("button", { class: "primary wide" }, t("new.start")),
  );
  const list = (games) => h("ul", { class: "links" }, games);
  const older = unfinished.splice(GAMES_IN_VIEW);
  const folded = older.length > 0 && h("details", {}, h("summary", {}, t("players.older")), list(older));
  const side = [
    damagePanel(lobby, refresh),
    levelsPanel,
    unfinished.length > 0 && panel(t("new.unfinished"), list(unfinished), folded),
  ];
  return [h("h1", {}, t("menu.new")), h("div", { class: "halves" }, panel(null, setUp), h("div", { class: "column" }, side))];
}
