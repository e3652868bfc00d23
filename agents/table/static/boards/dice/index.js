// The dice games' part of the page. It holds no rules: the server says what is legal and what it scores.

import { h } from "../../dom.js";

export { createBoard } from "./board.js";
export { positionForm, rulesForm } from "./forms.js";
export { freestyle, situation } from "./tray.js";
export { moveText, rulesList } from "./words.js";

await new Promise((onload) => document.head.append(h("link", { rel: "stylesheet", href: "boards/dice/style.css", onload })));
