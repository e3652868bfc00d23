// Picking a game from the list, or from a rules file of one's own.

import { post, Refusal } from "../api.js";
import { field, h, options, show } from "../dom.js";
import { changesOf, titleOf } from "../rulebooks.js";
import { t } from "../texts.js";

export const gamesIn = (lobby) => [...lobby.games, ...lobby.cards, ...lobby.own];

/** Without the earlier version of a game, which only the command line starts. */
export const gamesOnOffer = (lobby) => gamesIn(lobby).filter((game) => !game.superseded);

/** Calls `choose` with the game whose rulebook has the id `first`, or else with the first, and then with each that is picked. */
export function gameChooser(listed, choose, { ownFile = true, first = null } = {}) {
  const games = [...listed];
  const list = h("select", { onchange: () => pick(Number(list.value)) });
  const [changes, own] = [h("p", { class: "note changes" }), h("div")];
  const problem = h("p", { class: "bad file-problem", "aria-live": "polite" });
  const file = h("input", { type: "file", onchange: upload });
  let selected; // From the list. An edited file goes over this again, and not over its own last version.

  function pick(index, { isUploaded = false } = {}) {
    const game = games[index];
    if (!isUploaded) selected = game;
    show(
      list,
      options(
        games.map((one, place) => [place, one.label ?? titleOf(one.rulebook)]),
        index,
      ),
    );
    show(changes, changesOf(game.rulebook) && t("rulebook.differs", { changes: changesOf(game.rulebook) }));
    show(own, ownFile && game.own_file && [field(t(`new.own.${game.own_file}`), file), show(problem)]);
    choose(game);
  }

  async function upload() {
    const [chosen] = file.files;
    if (!chosen) return;
    const content = btoa(
      Array.from(new Uint8Array(await chosen.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""),
    );
    file.value = ""; // So that the same file can be chosen again, once it is mended.
    try {
      const rules = selected.own_file === "card" ? selected.rules : {};
      const game = await post("rules", { env: selected.env, rules, name: chosen.name, content });
      const known = games.findIndex((one) => !one.label && one.rulebook.id === game.rulebook.id);
      pick(known < 0 ? games.push(game) - 1 : known, { isUploaded: true });
      if (game.notices.length) own.append(h("pre", { class: "note" }, game.notices.join("\n")));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      show(problem, t(`error.${error.code}`), h("pre", {}, error.message)); // Only the server's reason names the line.
    }
  }

  pick(
    Math.max(
      games.findIndex(({ rulebook }) => rulebook.id === first),
      0,
    ),
  );
  return [field(t("new.game"), list), changes, own];
}

/** A form of house rules, which says when it has been changed, and can then be reset. */
export function resettable(makeForm, onChange) {
  const element = h("div");
  let form;
  const reset = h("button", { type: "button", onclick: undo }, t("rulebook.reset"));
  const notice = h("p", { class: "bar note changes" }, t("rulebook.edited"), reset);

  function draw() {
    form = makeForm();
    notice.hidden = true;
    show(element, form.element, notice);
  }

  function undo() {
    draw();
    onChange();
  }

  draw();
  element.addEventListener("input", ({ target }) => {
    if (target.closest("details")) notice.hidden = false;
  });
  element.addEventListener("change", onChange);
  return { element, read: () => form.read() };
}
