// The host's page for the invitation, and for taking links back.

import { attempt, get, post } from "../api.js";
import { button, h, keepFresh, panel, show } from "../dom.js";
import { t } from "../texts.js";

export async function guests({ signal, refresh }) {
  const sharing = await get("sharing", { signal });
  const [list, ownLink] = [h("ul", { class: "links" }), h("p", { class: "link", role: "status" })];
  const surely = async (question, path, body) => confirm(question) && attempt(() => post(path, body));

  function draw({ guests }) {
    const revoke = ({ id, name }) =>
      button(t("guests.revoke"), () => surely(t("guests.revoke_sure", { name }), `guests/${id}/revoke`).then(refresh));
    show(
      list,
      guests.length
        ? guests.map((guest) => h("li", { class: "bar" }, guest.name, revoke(guest)))
        : h("li", {}, t("guests.none")),
    );
  }

  async function renewOwn() {
    const renewed = await surely(t("guests.renew_own_sure"), "sharing/renew", { link: "host" });
    if (renewed) show(ownLink, t("guests.own_link", renewed));
  }

  draw(sharing);
  keepFresh(signal, sharing, () => get("sharing", { quietly: true }), draw);
  const invitation = panel(
    t("guests.invitation"),
    h("img", { class: "code", src: `api/sharing/invitation.svg?${Date.now()}`, alt: t("guests.code") }),
    h("p", { class: "link" }, sharing.invitation),
    button(t("guests.renew"), () => surely(t("guests.renew_sure"), "sharing/renew", { link: "invited" }).then(refresh)),
  );
  const others = h(
    "div",
    { class: "column" },
    panel(t("menu.guests"), list),
    panel(null, button(t("guests.renew_own"), renewOwn), ownLink),
  );
  return [h("h1", {}, t("menu.guests")), h("div", { class: "halves" }, invitation, others)];
}
