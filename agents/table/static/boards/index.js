// Each game's part of the page, by the name of its adapter.

import * as conquest from "./conquest/index.js";
import * as dice from "./dice/index.js";
import * as orders from "./orders/index.js";
import * as plain from "./plain/index.js";

const BOARDS = { conquest, dice, orders, plain };

export const boardOf = (game) => BOARDS[game.board];
