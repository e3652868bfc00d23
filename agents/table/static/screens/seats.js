// At a shared table: taking an open seat, and the host's handing of a seat to an agent.

import { button, h, options, panel } from "../dom.js";
import { nameOf, namesOf, t } from "../texts.js";
import { gamesIn } from "./game_chooser.js";

/** `change` takes the seat, what to do with it, and the request's body. */
export function seatsPanel(game, lobby, change) {
  const [names, isHost] = [namesOf(game.seats), lobby.you.role === "host"];
  const waiting = game.seats.some((seat) => seat.open);
  const sameKind = gamesIn(lobby).filter(({ env }) => env === game.env);
  const { agents } = sameKind.find(({ rulebook }) => rulebook.id === game.rulebook.id) ?? sameKind[0];

  function handOver(index) {
    const choices = options(agents.map(({ key, name }) => [key, nameOf({ agent: key, name })]));
    const pick = ({ target }) =>
      confirm(t("seats.hand_over_sure", { name: names[index] }))
        ? change(index, "agent", { agent: target.value })
        : Object.assign(target, { value: "" });
    return h(
      "select",
      { "aria-label": t("seats.hand_over_of", { name: names[index] }), onchange: pick },
      h("option", { value: "" }, t("seats.hand_over")),
      choices,
    );
  }

  const take = (index) =>
    button(t("seats.take"), () => change(index, "take", { person: lobby.last_seated ?? t("new.default_name") }), {
      class: "primary",
    });
  const row = (seat, index) =>
    h(
      "li",
      { class: "bar" },
      names[index],
      seat.open && !game.yours.length && take(index),
      isHost && !seat.agent && handOver(index),
    );
  const hasGuests = game.seats.some((seat, index) => seat.player && !game.yours.includes(index));
  return (
    game.mover !== null &&
    (waiting || (isHost && hasGuests)) &&
    panel(t("new.seats"), h("ol", { class: "links" }, game.seats.map(row)))
  );
}
