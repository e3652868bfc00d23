// A game in progress: the board, the agents' turns, the coach and the log.

import { Refusal, attempt, boardOf, explain, get, post } from "../api.js";
import { prospects, ranking } from "../coach.js";
import { button, h, onKeys, oneAtATime, panel, show, toast } from "../dom.js";
import { listed, namesOf, t } from "../texts.js";

const PAUSES = { slow: 2000, normal: 1000, instant: 0 }; // Milliseconds before each of an agent's moves.
const AUTO_ROLL_PAUSE = 500;
const SOLVER_POLL = 3000;

export async function game({ id, lobby: { options }, signal, refresh }) {
  let game = await get(`games/${id}`);
  let hint = null;
  let busy = false;
  let skipping = false;
  let nextMove, nextChart;

  const kit = await boardOf(game);
  const names = namesOf(game.seats);
  const moveText = (move) => kit.moveText(game, move);
  const board = await kit.createBoard({ game, quick: options.quick_points, onMove: (move) => send("moves", { move }), onReveal: render });
  const status = h("h1", { "aria-live": "polite", tabindex: -1 });
  const [actions, chart] = [h("div", { class: "actions" }), h("div")];
  const hintBody = h("div", { "aria-live": "polite" });
  const hintButton = button(t("coach.hint"), askForHint, { "aria-keyshortcuts": "h" });
  const log = h("ol", { class: "log", tabindex: 0 });
  const lastMove = h("p", { class: "unseen", role: "status" });

  const agentToMove = () => game.mover !== null && "agent" in game.seats[game.mover];
  const personToChoose = () => game.mover !== null && !agentToMove() && !game.formality;
  const mayHint = () => personToChoose() && !board.curtained?.(); // A hint names cards.

  async function send(what, body) {
    if (busy || signal.aborted) return;
    busy = true;
    clearTimeout(nextMove);
    let goOn = true;
    try {
      game = await post(`games/${id}/${what}`, { version: game.version, ...body });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      goOn = error.code === "stale"; // After any other refusal, moving on by itself would only repeat it.
      if (!goOn || what === "moves") toast(explain(error));
      if (goOn) game = await get(`games/${id}`);
    } finally {
      busy = false;
    }
    hint = null;
    for (const { feat, goal } of game.earned?.splice(0) ?? []) {
      toast(t("achievement.earned", { name: t(`achievement.${feat}`, { goal }) }), "earned");
    }
    render();
    if (game.mover === null) status.focus();
    if (goOn) carryOn();
  }

  function carryOn() {
    const pause = PAUSES[options.pace];
    skipping &&= agentToMove();
    if (agentToMove()) nextMove = setTimeout(() => send("advance", { skip: skipping || !pause }), skipping ? 0 : pause);
    else if (game.formality && options.auto_roll) {
      nextMove = setTimeout(() => send("moves", { move: game.formality }), Math.min(pause, AUTO_ROLL_PAUSE));
    }
    if (options.coach && game.coached) drawChart();
  }

  function skip() {
    skipping = true;
    if (agentToMove()) send("advance", { skip: true });
  }

  async function askForHint() {
    if (!options.coach || !mayHint()) return;
    const { version } = game;
    const answer = await attempt(() => post(`games/${id}/hint`, { version }));
    if (!answer) return refresh();
    if (version === game.version) hint = answer;
    render();
  }

  async function drawChart() {
    clearTimeout(nextChart);
    const { version } = game;
    const answer = await get(`games/${id}/chart`).catch(() => null);
    if (!answer || signal.aborted || version !== game.version) return;
    show(chart, prospects(answer, game.seats));
    if (answer.solving) nextChart = setTimeout(drawChart, SOLVER_POLL);
  }

  function headline() {
    if (game.mover !== null) return t("game.turn", { name: names[game.mover] });
    const key = names.length === 1 ? "game.alone" : game.winners.length === 1 ? "game.won" : "game.shared";
    return t(game.position.ending ?? key, { name: listed(game.winners.map((seat) => names[seat])), score: Math.max(...game.scores) });
  }

  function endingActions() {
    const goTo = (next) => next && (location.hash = `#/game/${next.id}`);
    const rematch = oneAtATime(() => attempt(() => post(`games/${id}/rematch`)).then(goTo));
    return [
      button(t("game.rematch"), rematch, { class: "primary" }),
      options.coach && game.coached && h("a", { class: "button", href: `#/review/${id}` }, t("game.review")),
      h("a", { class: "button", href: `api/games/${id}/export`, download: "" }, t("game.export")),
    ];
  }

  const skipButton = button(t("game.skip"), skip, { "aria-keyshortcuts": "s" });

  function render() {
    if (status.textContent !== headline()) show(status, headline());
    status.classList.toggle("ended", game.mover === null);
    // Under auto roll, a press meant for the first throw could come just too late, and throw all five again.
    const active = personToChoose() || (game.mover !== null && !agentToMove() && !options.auto_roll);
    board.update(game, { active, suggestion: hint?.moves[0].move });
    if (game.mover === null) show(actions, endingActions());
    else if (!skipButton.isConnected) show(actions, skipButton);
    skipButton.hidden = !agentToMove();
    coach.hidden = game.mover === null || game.hints === false;
    hintButton.setAttribute("aria-disabled", !mayHint());
    show(hintBody, hint ? ranking(hint, moveText) : h("p", { class: "note" }, t(game.coached ? "coach.offer" : "coach.offer_search")));
    const entries = game.log.map(({ seat, move }) => [h("b", { class: game.colours?.[seat] ?? `seat-${seat}` }, names[seat]), " ", moveText(move)]);
    show(log, entries.toReversed().map((entry) => h("li", {}, entry))).parentElement.hidden = !entries.length;
    const spoken = log.firstChild?.textContent ?? "";
    if (lastMove.textContent !== spoken) show(lastMove, spoken);
  }

  onKeys(signal, (key) => (key === "h" ? askForHint() : key === "s" ? skip() : board.key(key)));
  const gone = game.seats.map((seat, index) => seat.gone && h("p", { class: "banner" }, t("game.gone", { name: names[index] }), h("small", {}, seat.why_gone)));
  const coach = h("section", { class: "panel" }, h("div", { class: "bar" }, h("h2", {}, t("coach.title")), hintButton), hintBody);
  const screen = h(
    "div",
    { class: "game" },
    h("div", { class: "bar" }, status, actions),
    h("div", { class: "column" }, gone, board.element),
    h("aside", { class: "column" }, options.coach && [coach, chart], panel(t("game.log"), log), lastMove),
    panel(t("rules.title", { game: game.title }), kit.rulesList(game)),
  );
  render();
  carryOn();
  return screen;
}
