// Stored things that cannot be read: each is named, and what is the table's own can be discarded.

import { attempt, post } from "../api.js";
import { button, h, panel } from "../dom.js";
import { date, t } from "../texts.js";

export const discardDamaged = (id, then) =>
  button(t("new.discard"), () => confirm(t("damaged.discard_sure")) && attempt(() => post(`games/${id}/discard`)).then(then));

export function damagePanel({ damaged, options }, refresh) {
  const item = (name, note, action) => h("li", { class: "bar" }, h("div", {}, name, h("small", {}, note)), action);
  // A damaged option already reads as its default, which is stored in its place.
  const discardOption = (name) => button(t("new.discard"), () => attempt(() => post("options", { [name]: options[name] })).then(refresh));
  const items = [
    ...damaged.games.map(({ id, started }) => item(t("damaged.game", { id }), date(started), discardDamaged(id, refresh))),
    ...damaged.options.map((name) => item(t(`options.${name}`), t("damaged.option"), discardOption(name))),
    ...damaged.runs.map(({ name, reason }) => item(t("damaged.run", { name }), reason)),
  ];
  return items.length > 0 && panel(t("damaged.title"), h("ul", { class: "links" }, items));
}
