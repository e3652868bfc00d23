// The dice games' part of the page. It holds no rules: the server says what is legal and what it scores.

export { createBoard } from "./board.js";
export { positionForm, rulesForm } from "./forms.js";
export { freestyle, situation, smallDice } from "./tray.js";
export { boxName, moveText, rulesList, summary } from "./words.js";
