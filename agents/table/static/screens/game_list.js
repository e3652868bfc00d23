// The unfinished games: one's own, those with an open seat, and the others, which one can watch.

import { attempt, get, post } from "../api.js";
import { button, h, keepFresh, panel, show } from "../dom.js";
import { changesOf, titleOf } from "../rulebooks.js";
import { date, listed, namesOf, t } from "../texts.js";

const IN_VIEW = { open: 3, unfinished: 20, watch: 20 };

/** The games with an open seat come apart from the others, so that a phone can show them first. */
export function gameLists({ lobby, signal, refresh }) {
  const [open, others] = [h("div", { class: "open-games" }), h("div", { class: "column" })];
  const surely = (question, path) => confirm(question) && attempt(() => post(path)).then(refresh);
  const groupOf = ({ seats, yours, may_discard }) =>
    yours.length || !lobby.shared || (may_discard && lobby.you.role === "guest")
      ? "unfinished"
      : seats.some((seat) => seat.open)
        ? "open"
        : "watch";

  /** Whoever may not discard a game can still get out of it. */
  function wayOut({ id, seats, yours, may_discard }) {
    if (may_discard) return button(t("new.discard"), () => surely(t("new.discard_sure"), `games/${id}/discard`));
    const [seat] = yours;
    const label = t(seats.some((one) => one.open) ? "game.leave" : "game.resign");
    return (
      yours.length > 0 &&
      button(label, () => surely(t("game.resign_sure", seats[seat]), `games/${id}/seats/${seat}/resign`))
    );
  }

  function item(game) {
    const link = h("a", { href: `#/game/${game.id}` }, `${titleOf(game.rulebook)}: ${listed(namesOf(game.seats))}`);
    const details = [changesOf(game.rulebook), date(game.started)].filter(Boolean).join(" · ");
    return h("li", { class: "bar" }, h("div", {}, link, h("small", {}, details)), wayOut(game));
  }

  function draw({ unfinished }) {
    const list = (items) => h("ul", { class: "links" }, items);
    const group = (name) => {
      const items = unfinished.filter((game) => groupOf(game) === name).map(item);
      const older = items.splice(IN_VIEW[name]);
      const folded = older.length > 0 && h("details", {}, h("summary", {}, t("players.older")), list(older));
      return items.length > 0 && panel(t(`new.${name}`), list(items), folded);
    };
    show(open, group("open"));
    show(others, group("unfinished"), group("watch"));
  }

  draw(lobby);
  if (lobby.shared) keepFresh(signal, { unfinished: lobby.unfinished }, () => get("games", { quietly: true }), draw);
  return { open, others };
}
