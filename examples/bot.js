// A player in JavaScript. At dice it collects its commonest face, and at any other game it moves at random.
//   python -m agents.evaluate "program:node examples/bot.js" --games 500

const lines = require("node:readline").createInterface({ input: process.stdin });

function atDice({ state, moves }) {
  const count = (face) => state.dice.filter((die) => die === face).length;
  const commonest = state.dice.reduce((best, face) => (count(face) >= count(best) ? face : best));
  if (count(commonest) < 5 && moves.some((move) => move.action === "hold")) {
    return { action: "hold", faces: state.dice.filter((die) => die === commonest) };
  }
  const records = moves.filter((move) => move.action === "record");
  return records.reduce((best, move) => (move.points > best.points ? move : best));
}

function atRandom({ moves }) {
  return moves[Math.floor(Math.random() * moves.length)];
}

let choose = atRandom;
lines.on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello" && message.boxes) {
    choose = atDice;
  } else if (message.type === "turn") {
    console.log(JSON.stringify({ game: message.game, move: choose(message) }));
  } else if (message.type === "illegal") {
    console.error(message.reason);
  }
});
