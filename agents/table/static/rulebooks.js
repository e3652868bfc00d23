// A set of rules in words: its name, and what differs from the standard.

import { h } from "./dom.js";
import { has, t } from "./texts.js";

const FORMS = ["rules.form", "conquest.form", "orders.form"];

export function titleOf({ name, number }) {
  return number ? t(number === 1 ? "rulebook.house" : "rulebook.house_number", { name, number }) : name;
}

const firstOf = (keys) => keys.filter(has).map((key) => t(key))[0];

function labelOf(key) {
  const [section, box] = key.split(".");
  if (section === "points" || section === "served_points") {
    return `${firstOf([`box.${box}`]) ?? box.replace(/_/g, " ")} (${t(`rules.form.${section}`).toLowerCase()})`;
  }
  return firstOf(FORMS.map((form) => `${form}.${key.replace("upper_bonus.", "upper_")}`)) ?? key.replace(/_/g, " ");
}

function columnInWords(column) {
  const { multiplier = 1, game_points, order } = typeof column === "number" ? { multiplier: column } : column;
  return `×${multiplier}${game_points ? ` ${game_points}★` : ""}${{ down: "↓", up: "↑" }[order] ?? ""}`;
}

function inWords(key, value) {
  if (key === "columns") return value.map(columnInWords).join(", ");
  if (Array.isArray(value))
    return (
      value.map((one) => (Array.isArray(one) ? one.join("-") : (firstOf([`box.${one}`]) ?? one))).join(", ") ||
      t("rulebook.none")
    );
  if (typeof value === "boolean" && key !== "alliances") return t(value ? "rulebook.yes" : "rulebook.no");
  return firstOf(FORMS.flatMap((form) => [`${form}.${key}.${value}`, `${form}.${value}`])) ?? String(value);
}

/** As in "Throws in a turn: 4; Joker: none". It is empty for the standard rules. */
export const changesOf = ({ changes }) =>
  Object.entries(changes)
    .map(([key, value]) => `${labelOf(key)}: ${inWords(key, value)}`)
    .join("; ");

/** The title in small print, with the changes. */
export const smallPrint = (rulebook, ...more) =>
  h("small", {}, [titleOf(rulebook), changesOf(rulebook), ...more].filter(Boolean).join(" · "));
