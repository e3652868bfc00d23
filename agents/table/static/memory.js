// What this device keeps between visits. The table works without it, as in a private window that refuses to store.

export function recalled(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

const controlsOf = (element) => [...element.querySelectorAll("input:not([type=file]), select")];
const property = (control) => (control.type === "checkbox" ? "checked" : "value");

/** Fills a form's controls as they were last left, and keeps each change. */
export function keepForm(element, key) {
  const [controls, values] = [controlsOf(element), recalled(key)];
  if (values?.length === controls.length) {
    for (const [index, control] of controls.entries()) control[property(control)] = values[index];
    for (const control of controls) control.onchange?.();
  }
  element.addEventListener("input", () =>
    remember(
      key,
      controls.map((control) => control[property(control)]),
    ),
  );
  return element;
}
