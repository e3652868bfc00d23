// Picking a game from the list, or from a rules file of one's own.

import { Refusal, post } from "../api.js";
import { field, h, options, show } from "../dom.js";
import { t } from "../texts.js";

export const gamesIn = (lobby) => [...lobby.games, ...lobby.cards, ...lobby.own];

export function gameChooser(listed, choose, { ownFile = true, first = 0 } = {}) {
  const games = [...listed];
  const [list, own, problem] = [h("select", { onchange: () => pick(list.value) }), h("div"), h("p", { class: "bad file-problem", "aria-live": "polite" })];
  const file = h("input", { type: "file", onchange: upload });
  let env;

  function draw(index) {
    show(list, options(games.map(({ title }, place) => [place, title]), Number(index)));
    env = games[index].env;
    show(own, ownFile && games[index].own_file && [field(t(`new.own.${games[index].own_file}`), file), show(problem)]);
  }

  function pick(index) {
    draw(index);
    return choose(games[index]);
  }

  async function upload() {
    const [chosen] = file.files;
    if (!chosen) return;
    const content = btoa(Array.from(new Uint8Array(await chosen.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
    file.value = ""; // So that the same file can be chosen again, once it is mended.
    try {
      games.push({ ...(await post("rules", { env, name: chosen.name, content })), title: chosen.name });
      await pick(games.length - 1);
      const { notices } = games.at(-1);
      if (notices.length) own.append(h("pre", { class: "note" }, notices.join("\n")));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      show(problem, t("error.file"), h("pre", {}, error.message)); // Only the server's reason names the line.
    }
  }

  draw(first);
  return [field(t("new.game"), list), own];
}
