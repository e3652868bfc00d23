// The table's options. Each is saved as it is changed: the host's at the table, and a guest's on their own device.

import { attempt, post } from "../api.js";
import { checkbox, field, h, options, panel } from "../dom.js";
import { recalled, remember } from "../memory.js";
import { LANGUAGES, language, t } from "../texts.js";
import { guestSwitch } from "./join.js";

export function settings({ lobby, signal, refresh }) {
  const isGuest = lobby.you.role === "guest";
  const keep = (change) =>
    isGuest ? remember("options", { ...recalled("options"), ...change }) : post("options", change, { signal });
  const save = (name, value) => attempt(() => keep({ [name]: value })).then(refresh);
  const choice = (name, choices, chosen) =>
    field(
      t(`options.${name}`),
      h("select", { id: name, onchange: ({ target }) => save(name, target.value) }, options(choices, chosen)),
    );
  const toggle = (name) => {
    const onchange = ({ target }) => save(name, target.checked);
    const input = h("input", { id: name, type: "checkbox", checked: lobby.options[name], onchange });
    return checkbox(t(`options.${name}`), input, t(`options.${name}.note`));
  };
  const paces = ["slow", "normal", "instant"].map((pace) => [pace, t(`options.pace.${pace}`)]);
  return h(
    "div",
    { class: "column slim" },
    h("h1", {}, t("menu.options")),
    panel(
      null,
      choice("language", Object.entries(LANGUAGES), language),
      !isGuest && choice("pace", paces, lobby.options.pace),
      ["auto_roll", "quick_points", "coach", "warn"].map(toggle),
    ),
    isGuest && guestSwitch(lobby, () => location.assign("#/")),
    panel(t("options.keyboard"), h("p", {}, t("options.keys"))),
  );
}
