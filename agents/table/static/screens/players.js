// A player's progress, record, achievements and history.

import { attempt, get, post } from "../api.js";
import { button, field, form, h, panel, table } from "../dom.js";
import { smallPrint, titleOf } from "../rulebooks.js";
import { amount, date, listed, nameOf, namesOf, t } from "../texts.js";
import { skillPanels } from "./skill.js";

const GAMES_IN_VIEW = 20;

export async function players({ id, lobby, signal, refresh }) {
  const title = h("h1", {}, t("menu.players"));
  if (!lobby.players.length) return [title, panel(null, h("p", {}, t("players.none")))];
  id ||= (lobby.players.find(({ name }) => name === lobby.last_seated) ?? lobby.players[0]).id;
  const player = await get(`players/${id}`, { signal });
  const tab = (other) =>
    h("a", { href: `#/players/${other.id}`, "aria-current": other.id === id && "page" }, other.name);
  const left = [
    lobby.options.coach && skillPanels(player, signal),
    records(player),
    history(player),
    lobby.you.role === "host" && changes(player, refresh),
  ];
  return [
    h("div", { class: "bar" }, title, h("nav", { "aria-label": t("menu.players") }, lobby.players.map(tab))),
    h("div", { class: "halves" }, h("div", { class: "column" }, left), achievements(player)),
  ];
}

function changes({ id, name }, refresh) {
  const input = h("input", { value: name, required: true, maxlength: 40 });
  const rename = () => attempt(() => post(`players/${id}/rename`, { name: input.value }).then(refresh));
  const leave = () => (location.hash === "#/players" ? refresh() : location.assign("#/players"));
  const remove = () =>
    confirm(t("players.remove_sure", { name })) && attempt(() => post(`players/${id}/remove`).then(leave));
  const actions = h(
    "div",
    { class: "actions" },
    h("button", {}, t("players.rename")),
    button(t("players.remove"), remove),
  );
  return panel(null, form(rename, field(t("new.name"), input), actions));
}

/** Whom a player beat, tied with and lost to. */
function outcomeOf({ seats, seat: own }) {
  const names = namesOf(seats);
  const lead = (other) => other.rank - seats[own].rank;
  const part = ([key, sign]) => {
    const others = names.filter((_, seat) => seat !== own && Math.sign(lead(seats[seat])) === sign);
    return others.length > 0 && t(`players.${key}`, { names: listed(others) });
  };
  return Object.entries({ won: 1, drawn: 0, lost: -1 }).map(part).filter(Boolean).join(". ") || t("players.solo");
}

function records({ records }) {
  const rows = records.map((record) => [
    [nameOf(record), smallPrint(record.rulebook)],
    record.wins,
    record.ties,
    record.losses,
  ]);
  const headings = ["agent", "wins", "ties", "losses"].map((key) => t(`players.${key}`));
  return rows.length > 0 && panel(t("players.records"), table(headings, rows));
}

function history({ games, played, best_scores }) {
  const best = best_scores.map(({ rulebook, score }) => `${score} (${titleOf(rulebook)})`).join(", ");
  if (!played) return panel(t("players.history"), h("p", {}, t("players.no_games")));
  const rows = games.map((game) => {
    const link = h("a", { href: `#/game/${game.id}` }, outcomeOf(game));
    const lost = (game.points_lost === null ? "" : amount(game.points_lost)) + (game.hinted ? " ○" : "");
    return [[link, smallPrint(game.rulebook, date(game.finished))], game.score, lost];
  });
  const list = (some) => table([t("new.game"), t("players.score"), t("players.lost_points")], some);
  const older = rows.slice(GAMES_IN_VIEW);
  return panel(
    t("players.history"),
    h("p", { class: "note" }, t(!best ? "players.played" : "players.summary", { played, best })),
    list(rows.slice(0, GAMES_IN_VIEW)),
    older.length > 0 && h("details", {}, h("summary", {}, t("players.older")), list(older)),
  );
}

function achievements({ achievements }) {
  const item = ({ feat, goal, value, earned }) => {
    const name = t(`achievement.${feat}`, { goal });
    const count = h("small", {}, earned ? t("achievement.done") : `${value} / ${goal}`);
    return h(
      "li",
      { class: earned && "earned" },
      h("span", {}, name),
      count,
      h("progress", { max: goal, value, "aria-label": name }),
    );
  };
  const note = t("achievement.note", {
    count: achievements.filter(({ earned }) => earned).length,
    total: achievements.length,
  });
  return panel(
    t("achievement.title"),
    h("p", { class: "note" }, note),
    h("ul", { class: "achievements" }, achievements.map(item)),
  );
}
