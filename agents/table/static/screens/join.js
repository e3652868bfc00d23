// Whoever comes with the invitation gives a name, and is a guest from then on. Guests can share a device.

import { attempt, post } from "../api.js";
import { button, field, form, h, oneAtATime, panel } from "../dom.js";
import { t } from "../texts.js";

/** Buttons that hand the device to another guest who has used it, or to a new one. */
export function guestSwitch({ you, other_guests, may_invite }, then) {
  const switchTo = (player) => attempt(() => post("guests/switch", { player }).then(then));
  const buttons = [
    ...other_guests.map(({ id, name }) => button(t("join.continue", { name }), () => switchTo(id))),
    ...(you.role === "guest" && may_invite ? [button(t("join.someone_else"), () => switchTo(null))] : []),
  ];
  const note = you.role === "guest" && !may_invite && h("p", { class: "note" }, t("join.needs_invitation"));
  return (buttons.length > 0 || note) && panel(t("join.device"), h("div", { class: "actions" }, buttons), note);
}

export function join({ lobby, refresh }) {
  const name = h("input", { id: "name", required: true, maxlength: 40, autocomplete: "nickname" });
  const enter = oneAtATime(async () => (await attempt(() => post("guests", { name: name.value }))) && refresh());
  const question = form(
    enter,
    h("p", {}, t("join.intro")),
    field(t("new.name"), name),
    h("button", { class: "primary wide" }, t("join.enter")),
  );
  return h(
    "div",
    { class: "column slim" },
    h("h1", {}, t("join.title")),
    panel(null, question),
    guestSwitch(lobby, refresh),
  );
}
