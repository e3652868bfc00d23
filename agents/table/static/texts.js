// The page's words and numbers, in the chosen language.

export const LANGUAGES = { en: "English", de: "Deutsch", es: "Español" };

let texts = {};
export let language = "en";

/** Without any texts yet, it goes on trying through an outage. */
export async function useLanguage(chosen) {
  const wanted = chosen ?? navigator.languages.map((tag) => tag.slice(0, 2)).find((tag) => tag in LANGUAGES) ?? "en";
  while (wanted !== language || !has("menu.game")) {
    const loaded = await fetch(`texts/${wanted}.json`)
      .then((response) => response.json())
      .catch(() => null);
    if (loaded?.["menu.game"]) [texts, language] = [loaded, wanted];
    else if (has("menu.game")) break;
    else await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  document.documentElement.lang = language;
}

export const has = (key) => key in texts;

export function t(key, values = {}) {
  if (!has(key)) throw new Error(`there is no text for ${key}`);
  return texts[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Points or winning chances, to one decimal. */
export function amount(value, unit = "points", signed = false) {
  const style = unit === "points" ? "decimal" : "percent";
  const readsAsZero = Math.abs(value) < (unit === "points" ? 0.05 : 0.0005); // It then gets no minus sign.
  const signDisplay = signed ? "exceptZero" : "auto";
  return (readsAsZero ? 0 : value).toLocaleString(language, {
    style,
    signDisplay,
    minimumFractionDigits: 1,
    maximumFractionDigits: 1,
  });
}

export const percent = (share) => share.toLocaleString(language, { style: "percent" });

export const date = (utc) => new Date(utc).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

export const listed = (words) => new Intl.ListFormat(language).format(words);

export function nameOf(seat) {
  if (seat.open) return t("seats.open");
  if (seat.handed_over) return t("seats.stand_in", seat);
  if ("left" in seat) return seat.stand_in ? t("seats.stand_in", seat) : seat.name;
  return has(`agent.${seat.agent}`) ? t(`agent.${seat.agent}`) : seat.name;
}

/** Who has won a finished game, and why. */
export function ending({ seats, winners, scores, position, given_up }) {
  const names = namesOf(seats);
  const plain = names.length === 1 ? "game.alone" : winners.length === 1 ? "game.won" : "game.shared";
  const quitters = listed(seats.filter((seat) => seat.resigned).map((seat) => seat.name));
  const values = {
    ...position.prompt,
    name: listed(winners.map((seat) => names[seat])),
    score: Math.max(...scores),
    quitters,
  };
  return t(given_up ? "game.given_up" : (position.ending ?? plain), values);
}

/** The seats' names, numbered where two are the same. */
export function namesOf(seats) {
  const names = seats.map(nameOf);
  const count = (name, among) => among.filter((other) => other === name).length;
  return names.map((name, seat) =>
    count(name, names) > 1 ? `${name} ${count(name, names.slice(0, seat + 1))}` : name,
  );
}
