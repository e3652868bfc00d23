// The dice games' part of the page. It holds no rules: the server says what is legal and what it scores.

import { useStyle } from "../../dom.js";

export { createBoard } from "./board.js";
export { positionForm, rulesForm } from "./forms.js";
export { freestyle, situation } from "./tray.js";
export { moveText, rulesList, summary } from "./words.js";

await useStyle("boards/dice/style.css");
