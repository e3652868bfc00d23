// A game in progress: the board, the agents' turns, the coach and the log.

import { Refusal, attempt, boardOf, explain, follow, get, post } from "../api.js";
import { prospects, ranking } from "../coach.js";
import { button, h, onKeys, oneAtATime, panel, show, toast } from "../dom.js";
import { ending, namesOf, t } from "../texts.js";
import { seatsPanel } from "./seats.js";

const PAUSES = { slow: 2000, normal: 1000, instant: 0 }; // Milliseconds before each of an agent's moves.
const AUTO_ROLL_PAUSE = 500;
const SOLVER_POLL = 3000;

export async function game({ id, lobby, signal }) {
  const { options, shared } = lobby;
  let game = await get(`games/${id}`);
  let names, hint, nextMove, nextChart, seatsDrawn;
  let answered = null; // The version that a request under way answers.
  let skipping = false;

  const kit = await boardOf(game);
  const moveText = (move) => kit.moveText(game, move);
  const board = await kit.createBoard({ game, quick: options.quick_points, onMove: (move) => send("moves", { move }), onReveal: render });
  const [status, summary] = [h("h1", { "aria-live": "polite", tabindex: -1 }), h("p", { class: "summary" })];
  const [actions, chart, banners, vacancies, guests] = [h("div", { class: "actions" }), h("div"), h("div", { class: "column" }), h("div"), h("div")];
  const hintBody = h("div", { "aria-live": "polite" });
  const askForHint = oneAtATime(fetchHint);
  const hintButton = button(t("coach.hint"), askForHint, { "aria-keyshortcuts": "h" });
  const skipButton = button(t("game.skip"), skip, { "aria-keyshortcuts": "s" });
  const [log, leaving] = [h("ol", { class: "log", tabindex: 0 }), h("div", { class: "actions" })];
  const lastMove = h("p", { class: "unseen", role: "status" });

  const waiting = () => game.seats.some((seat) => seat.open);
  const tookPart = () => lobby.you.role === "host" || game.seats.some((seat) => (seat.player ?? seat.left) === lobby.you.player);
  const agentToMove = () => game.mover !== null && !waiting() && "agent" in game.seats[game.mover];
  const ownTurn = () => !waiting() && game.yours.includes(game.mover);
  const mayHint = () => ownTurn() && !game.formality && game.hints !== false && !board.curtained?.(); // A hint names cards.
  const busy = () => answered === game.version; // News of a move may come before its answer, and then play goes on.

  async function send(what, body) {
    if (busy() || signal.aborted) return;
    const { version } = game;
    answered = version;
    clearTimeout(nextMove);
    let [next, goOn] = [game, true];
    try {
      next = await post(`games/${id}/${what}`, { version, ...body });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      goOn = error.code === "stale"; // After any other refusal, moving on by itself would only repeat it.
      if (!goOn || what === "moves") toast(explain(error));
      if (goOn) next = await get(`games/${id}`).catch(() => game);
      board.giveUp?.();
    } finally {
      if (answered === version) answered = null;
    }
    for (const { feat, goal, by } of next.earned?.splice(0) ?? []) {
      toast(t("achievement.earned", { name: by, feat: t(`achievement.${feat}`, { goal }) }), "earned");
    }
    arrive(next, goOn);
  }

  /** Answers and news may overtake each other, so the later version wins. It is drawn once, since redrawing would lose a click that has begun. */
  function arrive(next, goOn = true) {
    if (next.version > game.version) {
      [game, hint] = [next, null];
      render();
      if (game.mover === null) status.focus();
    }
    if (goOn) carryOn();
  }

  function carryOn() {
    const pause = game.routine ? 0 : PAUSES[options.pace];
    const planned = ownTurn() && !busy() && board.plannedMove?.();
    clearTimeout(nextMove);
    skipping &&= agentToMove();
    if (planned) send("moves", { move: planned });
    else if (agentToMove() && !shared) {
      nextMove = setTimeout(() => send("advance", { skip: skipping || !PAUSES[options.pace] }), skipping ? 0 : pause);
    } else if (ownTurn() && game.formality && options.auto_roll) {
      nextMove = setTimeout(() => send("moves", { move: game.formality }), Math.min(pause, AUTO_ROLL_PAUSE));
    }
    if (options.coach && game.coached && (game.hints !== false || game.mover === null)) drawChart();
  }

  function skip() {
    skipping = true;
    if (agentToMove() && tookPart()) send("advance", { skip: true });
  }

  async function fetchHint() {
    if (!options.coach || !mayHint()) return;
    const { version } = game;
    const answer = await attempt(() => post(`games/${id}/hint`, { version }));
    if (version === game.version) hint = answer;
    render();
  }

  async function drawChart() {
    clearTimeout(nextChart);
    const { version } = game;
    const answer = await get(`games/${id}/chart`, { quietly: true }).catch(() => null);
    if (!answer || signal.aborted || version !== game.version) return;
    show(chart, prospects(answer, game.seats));
    if (answer.solving) nextChart = setTimeout(drawChart, SOLVER_POLL);
  }

  async function changeSeat(seat, how, body) {
    const next = await attempt(() => post(`games/${id}/seats/${seat}/${how}`, body));
    if (next) arrive(next);
  }

  function headline() {
    if (game.mover === null) return ending(game);
    if (waiting()) return t("game.waiting");
    return t(shared && ownTurn() && game.yours.length === 1 ? "game.your_turn" : "game.turn", { name: names[game.mover] });
  }

  const exportLink = () => tookPart() && h("a", { class: "button", href: `api/games/${id}/export`, download: "" }, t("game.export"));

  function endingActions() {
    const goTo = (next) => next && (location.hash = `#/game/${next.id}`);
    const rematch = oneAtATime(() => attempt(() => post(`games/${id}/rematch`)).then(goTo));
    return [
      tookPart() && button(t("game.rematch"), rematch, { class: "primary" }),
      options.coach && game.reviewed && h("a", { class: "button", href: `#/review/${id}` }, t("game.review")),
      exportLink(),
    ];
  }

  /** On a screen that people share, it is the mover who resigns. */
  function resign() {
    const seat = game.yours.length === 1 ? game.yours[0] : game.mover;
    if (game.yours.includes(seat) && (waiting() || confirm(t("game.resign_sure", { name: names[seat] })))) changeSeat(seat, "resign");
  }

  function drawSeats() {
    if (seatsDrawn === (seatsDrawn = JSON.stringify([game.seats, game.mover === null]))) return;
    const gone = (seat, index) => seat.gone && h("p", { class: "banner" }, t("game.gone", { name: names[index] }), h("small", {}, seat.why_gone));
    const seats = shared && seatsPanel(game, lobby, changeSeat);
    show(banners, game.seats.map(gone), shared && !game.yours.length && !waiting() && h("p", { class: "banner" }, t("game.watching")));
    show(vacancies, waiting() && seats);
    show(guests, !waiting() && seats);
    const mayResign = game.yours.length > 0 && game.seats.length > 1;
    show(leaving, game.mover !== null && [mayResign && button(t(waiting() ? "game.leave" : "game.resign"), resign), exportLink()]);
    show(actions, game.mover === null ? endingActions() : skipButton);
  }

  function render() {
    names = namesOf(game.seats);
    if (status.textContent !== headline()) show(status, headline());
    status.classList.toggle("ended", game.mover === null);
    status.classList.toggle("own-turn", shared && ownTurn());
    // Under auto roll, a press meant for the first throw could come just too late, and throw all five again.
    board.update(game, { active: ownTurn() && !(game.formality && options.auto_roll), suggestion: hint?.moves[0].move });
    show(summary, game.mover !== null && kit.summary?.(game));
    drawSeats();
    skipButton.hidden = !agentToMove() || !tookPart();
    coach.hidden = game.mover === null || game.hints === false || !game.yours.length;
    hintButton.setAttribute("aria-disabled", !mayHint());
    show(hintBody, hint ? ranking(hint, moveText) : h("p", { class: "note" }, t(game.coached ? "coach.offer" : "coach.offer_search")));
    const entries = game.log.map(({ seat, move }) => [h("b", { class: game.colours?.[seat] ?? `seat-${seat}` }, names[seat]), " ", moveText(move)]);
    show(log, entries.toReversed().map((entry) => h("li", {}, entry))).parentElement.hidden = !entries.length;
    const spoken = log.firstChild?.textContent ?? "";
    if (lastMove.textContent !== spoken) show(lastMove, spoken);
  }

  onKeys(signal, (key) => (key === "h" ? askForHint() : key === "s" ? skip() : board.key(key)));
  const coach = h("section", { class: "panel" }, h("div", { class: "bar" }, h("h2", {}, t("coach.title")), hintButton), hintBody);
  const top = h("div", { class: "bar top" }, h("div", {}, status, summary), actions);
  const screen = h(
    "div",
    { class: "game" },
    top,
    h("div", { class: "column" }, banners, vacancies, board.element),
    h("aside", { class: "column" }, options.coach && [coach, chart], panel(t("game.log"), log), guests, leaving, lastMove),
    panel(t("rules.title", { game: game.title }), kit.rulesList(game)),
  );
  // A board's own prompt sticks just below it.
  new ResizeObserver(() => screen.style.setProperty("--top", `${top.offsetHeight}px`)).observe(top);
  render();
  carryOn();
  if (shared) follow(id, () => game, arrive, signal);
  return screen;
}
