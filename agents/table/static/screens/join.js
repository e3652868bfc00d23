// Whoever comes with the invitation gives a name, and is a guest from then on.

import { attempt, post } from "../api.js";
import { field, form, h, oneAtATime, panel } from "../dom.js";
import { t } from "../texts.js";

export function join({ refresh }) {
  const name = h("input", { id: "name", required: true, maxlength: 40, autocomplete: "nickname" });
  const enter = oneAtATime(async () => (await attempt(() => post("guests", { name: name.value }))) && refresh());
  const question = form(enter, h("p", {}, t("join.intro")), field(t("new.name"), name), h("button", { class: "primary wide" }, t("join.enter")));
  return h("div", { class: "column slim" }, h("h1", {}, t("join.title")), panel(null, question));
}
