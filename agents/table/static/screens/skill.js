// A player's level over time beside the agents', and the kinds of mistake that cost them most.

import { attempt, get } from "../api.js";
import { lineChart } from "../chart.js";
import { field, h, options, panel, show } from "../dom.js";
import { titleOf } from "../rulebooks.js";
import { amount, percent, t } from "../texts.js";

const KINDS_SHOWN = 5;

/** It fills itself in, since a card may have to be solved first. */
export function skillPanels({ id, mistakes }, signal) {
  const element = h("div", { class: "column" });

  async function draw(rulebook) {
    const skill = await attempt(
      () => get(`players/${id}/skill${rulebook ? `?rulebook=${rulebook}` : ""}`, { signal }),
      signal,
    );
    if (skill?.chosen) show(element, level(skill, draw), kinds(skill, id, mistakes));
  }

  draw();
  return element;
}

/** The level in words: which agent it has passed, and which comes next. */
function standing(own, levels) {
  const ranked = Object.entries(levels).sort((one, other) => one[1] - other[1]);
  const [next] = ranked.find(([, value]) => value > own + 0.0005) ?? [];
  const told = t("skill.now", { level: amount(own, "share") });
  return `${told} ${next ? t("skill.next", { name: t(`agent.${next}`), level: amount(levels[next], "share") }) : t("skill.top")}`;
}

function level({ rulebooks, chosen, games, levels }, choose) {
  const own = games[games.length - 1].level;
  const values = [...Object.values(levels), ...games.map((game) => game.share)];
  const low = Math.min(Math.max(Math.floor(10 * Math.min(...values) - 0.2) / 10, 0), 0.9);
  const series = [
    { name: t("skill.line"), values: games.map((game) => game.level) },
    { name: t("skill.dots"), values: games.map((game) => game.share), hollow: games.map((game) => game.hinted) },
  ];
  const marks = Object.entries(levels).map(([name, value]) => ({ name: t(`agent.${name}`), value }));
  const choices = options(
    rulebooks.map((rulebook) => [rulebook.id, titleOf(rulebook)]),
    chosen,
  );
  return panel(
    t("skill.title"),
    field(t("new.game"), h("select", { onchange: ({ target }) => choose(target.value) }, choices)),
    h("p", { class: "standing" }, own === null ? t("skill.unknown") : standing(own, levels)),
    lineChart({
      label: t("skill.title"),
      series,
      marks,
      low,
      high: 1,
      tick: percent,
      width: Math.min(480, innerWidth - 44),
      height: 240,
      fewestSteps: 9,
    }),
    h("p", { class: "note" }, t("skill.note")),
  );
}

function kinds({ kinds }, player, mistakes) {
  const practise = (path, label, kind) =>
    h("a", { class: `button ${kind}`, href: `#/practice/${player}${path}` }, label);
  const item = ({ kind, count, points, chances, stakes, left }) => {
    const costs = [
      points > 0 && t("kind.points", { points: amount(points) }),
      chances > 0 && t("kind.chances", { chances: amount(chances, "chances") }),
      stakes > 0 && t("kind.stakes", { stakes: amount(stakes, "stakes") }),
    ];
    const told = h("small", {}, [t("kind.count", { count }), ...costs].filter(Boolean).join(" · "));
    return h(
      "li",
      { class: "bar" },
      h("div", {}, t(`kind.${kind}`), told),
      left > 0 && practise(`/${kind}`, t("kind.practise", { count: left }), ""),
    );
  };
  const all = mistakes > 0 && h("p", {}, practise("", t("players.practise", { count: mistakes }), "primary"));
  return (
    (kinds.length > 0 || all) &&
    panel(t("kind.title"), h("ul", { class: "links kinds" }, kinds.slice(0, KINDS_SHOWN).map(item)), all)
  );
}
