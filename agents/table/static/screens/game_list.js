// The unfinished games: one's own, those with an open seat, and the others, which one can watch.

import { attempt, get, post } from "../api.js";
import { button, h, keepFresh, panel, show } from "../dom.js";
import { date, listed, namesOf, t } from "../texts.js";

const GAMES_IN_VIEW = 20;

export function gameList({ lobby, signal, refresh }) {
  const element = h("div", { class: "column" });
  const discard = (id) => confirm(t("new.discard_sure")) && attempt(() => post(`games/${id}/discard`)).then(refresh);
  const groupOf = ({ seats, yours }) => (yours.length || !lobby.shared ? "unfinished" : seats.some((seat) => seat.open) ? "open" : "watch");

  const item = (game) =>
    h(
      "li",
      { class: "bar" },
      h("div", {}, h("a", { href: `#/game/${game.id}` }, `${game.title}: ${listed(namesOf(game.seats))}`), h("small", {}, date(game.started))),
      game.may_discard && button(t("new.discard"), () => discard(game.id)),
    );

  function draw({ unfinished }) {
    const list = (items) => h("ul", { class: "links" }, items);
    const group = (name) => {
      const items = unfinished.filter((game) => groupOf(game) === name).map(item);
      const older = items.splice(GAMES_IN_VIEW);
      const folded = older.length > 0 && h("details", {}, h("summary", {}, t("players.older")), list(older));
      return items.length > 0 && panel(t(`new.${name}`), list(items), folded);
    };
    show(element, ["open", "unfinished", "watch"].map(group));
  }

  draw(lobby);
  if (lobby.shared) keepFresh(signal, { unfinished: lobby.unfinished }, () => get("games"), draw);
  return element;
}
