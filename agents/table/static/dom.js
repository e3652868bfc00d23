// Building elements. Strings always become text nodes, so a name can never turn into markup.

const SVG = "http://www.w3.org/2000/svg";
const SECONDS_A_TOAST = 5;
const SECONDS_FRESH = 4;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, ...children);
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

/** Replaces an element's children. Lists are flattened, and false, null and empty texts are left out. */
export function show(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((child) => child !== false && child !== "" && child != null),
  );
  return element;
}

/** A click handler that ignores the second click of a double click. */
const single = (action) => (event) => event.detail > 1 || action(event);

export const button = (label, action, attributes = {}) =>
  h("button", { type: "button", onclick: single(action), ...attributes }, label);

/** An action that does nothing while its last call is still under way. */
export function oneAtATime(action) {
  let running = null;
  const done = () => {
    running = null;
  };
  return (...values) => {
    running ??= action(...values).finally(done);
    return running;
  };
}

export const panel = (title, ...children) => h("section", { class: "panel" }, title && h("h2", {}, title), children);

export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

export const checkbox = (label, input, note) =>
  h("label", { class: "check" }, input, h("span", {}, label, note && h("small", {}, note)));

/** `choices` are [value, label] pairs. */
export const options = (choices, chosen) =>
  choices.map(([value, label]) => h("option", { value: String(value), selected: value === chosen }, label));

export function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, column) => h("td", { "data-heading": headings[column] }, cell)),
    ),
  );
  return h(
    "div",
    { class: "scrolls", tabindex: 0 },
    h("table", { class: "list" }, h("thead", {}, head), h("tbody", {}, body)),
  );
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  const element = h("form", { onsubmit }, children);
  // The browser can only point at a field that is in view.
  element.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  return element;
}

/** Asks again every few seconds until the screen is left, and draws the answer if it differs from the one that is `shown`. */
export function keepFresh(signal, shown, ask, draw) {
  let last = JSON.stringify(shown);
  const look = async () => {
    const answer = document.hidden ? null : await ask().catch(() => null);
    if (!answer || JSON.stringify(answer) === last) return;
    last = JSON.stringify(answer);
    draw(answer);
  };
  const timer = setInterval(look, SECONDS_FRESH * 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** The last of the items that passes the test. */
export const lastOf = (items, test = () => true) => items.filter(test).pop();

export function toast(text, kind = "problem") {
  const element = h("p", { class: `toast ${kind}` }, text);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), SECONDS_A_TOAST * 1000);
}

/** Passes plain key presses on, until the screen is left. */
export function onKeys(signal, handler) {
  const listener = (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input, select") && event.key !== "Escape") return;
    handler(event.key.toLowerCase());
  };
  document.addEventListener("keydown", listener, { signal });
}
