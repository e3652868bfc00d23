// A game in progress: the board, the coach and the log. The server moves the agents, and the page follows.

import { attempt, explain, get, post, Refusal } from "../api.js";
import { boardOf } from "../boards/index.js";
import { button, h, oneAtATime, onKeys, panel, show, toast } from "../dom.js";
import { follow } from "../following.js";
import { changesOf, titleOf } from "../rulebooks.js";
import { ending, namesOf, t } from "../texts.js";
import { createAdviser } from "./adviser.js";
import { seatsPanel } from "./seats.js";

const AUTO_ROLL_PAUSE = 500; // Milliseconds.
const PATIENCE = 15_000; // For the answer to a move, which is then sent again.

export async function game({ id, lobby, signal, onOwnGame }) {
  const { options, shared } = lobby;
  let game = await get(`games/${id}`, { signal });
  let names, autoRoll, seatsDrawn;
  let answered = null; // The version that a request under way answers.
  let refused = null; // One at which moving on by itself would only repeat a refusal.

  const waiting = () => game.seats.some((seat) => seat.open);
  const tookPart = () =>
    lobby.you.role === "host" || game.seats.some((seat) => (seat.player ?? seat.left) === lobby.you.player);
  const agentToMove = () => game.mover !== null && !waiting() && "agent" in game.seats[game.mover];
  const ownTurn = () => !waiting() && game.yours.includes(game.mover);
  const busy = () => answered === game.version; // News of a move may come before its answer, and then play goes on.
  const rollsByItself = () => Boolean(game.formality) && options.auto_roll && refused !== game.version;

  const kit = boardOf(game);
  const moveText = (move) => kit.moveText(game, move);
  const mayHint = () => ownTurn() && !game.formality && game.hints !== false && !board.curtained?.(); // A hint names cards.
  const adviser = createAdviser({
    current: () => game,
    options,
    mayHint,
    moveText,
    onChange: render,
    onThinkAgain: () => board.key("escape"),
    signal,
  });
  const onMove = (move) => adviser.unlessWarned(move, () => send(move));
  const board = await kit.createBoard({
    game,
    quick: options.quick_points,
    tip: adviser.tip,
    onMove,
    onReveal: render,
    signal,
  });

  const [status, summary] = [h("h1", { "aria-live": "polite", tabindex: -1 }), h("p", { class: "summary" })];
  const [actions, banners, vacancies, guests] = [
    h("div", { class: "actions" }),
    h("div", { class: "column" }),
    h("div"),
    h("div"),
  ];
  const top = h("div", { class: "bar top" }, h("div", {}, status, summary), actions);
  const skipButton = button(t("game.skip"), skip, { "aria-keyshortcuts": "s" });
  const [log, leaving] = [h("ol", { class: "log", tabindex: 0 }), h("div", { class: "actions" })];
  const lastMove = h("p", { class: "unseen", role: "status" });

  /** A move names its position, so it can be sent again through an outage, and never counts twice. */
  async function send(move) {
    if (busy() || signal.aborted) return;
    const { version } = game;
    answered = version;
    clearTimeout(autoRoll);
    let next = game;
    try {
      next = await post(`games/${id}/moves`, { version, move }, { signal, patience: PATIENCE });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (signal.aborted) return;
      const hadArrived = error.code === "stale" && error.repeated;
      if (!hadArrived) toast(explain(error));
      if (!hadArrived) board.giveUp?.();
      if (error.code === "stale") next = await get(`games/${id}`, { signal }).catch(() => game);
      else refused = version;
    } finally {
      if (answered === version) answered = null;
    }
    for (const { feat, goal, by } of next.earned?.splice(0) ?? []) {
      toast(t("achievement.earned", { name: by, feat: t(`achievement.${feat}`, { goal }) }), "earned");
    }
    if (refused === game.version) render();
    arrive(next);
    carryOn();
  }

  /** Answers and news may overtake each other, so the later version wins. It is drawn once, since redrawing would lose a click that has begun. */
  function arrive(next) {
    if (next.version <= game.version) return;
    const before = game;
    game = next;
    for (const text of kit.news?.(game, before) ?? []) toast(text, "earned");
    render();
    if (game.mover === null) status.focus();
    carryOn();
    adviser.drawChart();
  }

  function carryOn() {
    clearTimeout(autoRoll);
    if (!ownTurn() || busy() || refused === game.version) return;
    const planned = board.plannedMove?.();
    if (planned) send(planned);
    else if (rollsByItself())
      autoRoll = setTimeout(() => send(game.formality), options.pace === "instant" ? 0 : AUTO_ROLL_PAUSE);
  }

  async function skip() {
    const body = { version: game.version, skip: true };
    const next =
      agentToMove() && tookPart() && (await attempt(() => post(`games/${id}/advance`, body, { signal }), signal));
    if (next) arrive(next);
  }

  async function changeSeat(seat, how, body) {
    const next = await attempt(() => post(`games/${id}/seats/${seat}/${how}`, body));
    if (next) arrive(next);
  }

  function headline() {
    if (game.mover === null) return ending(game);
    if (waiting()) return t("game.waiting");
    return t(shared && ownTurn() && game.yours.length === 1 ? "game.your_turn" : "game.turn", {
      name: names[game.mover],
    });
  }

  const exportLink = () =>
    tookPart() && h("a", { class: "button", href: `api/games/${id}/export`, download: "" }, t("game.export"));

  function endingActions() {
    const goTo = (next) => next && location.assign(`#/game/${next.id}`);
    const rematch = oneAtATime(() => attempt(() => post(`games/${id}/rematch`)).then(goTo));
    return [
      tookPart() &&
        button(t(shared && game.rematch ? "game.join_rematch" : "game.rematch"), rematch, { class: "primary" }),
      options.coach && game.reviewed && h("a", { class: "button", href: `#/review/${id}` }, t("game.review")),
      exportLink(),
    ];
  }

  /** On a screen that people share, each has a button of their own. */
  function resignButton(seat) {
    const resign = () =>
      (waiting() || confirm(t("game.resign_sure", { name: names[seat] }))) && changeSeat(seat, "resign");
    const label = t(waiting() ? "game.leave" : "game.resign");
    return button(game.yours.length === 1 ? label : `${label}: ${names[seat]}`, resign);
  }

  function drawSeats() {
    const fallen = game.yours.filter((seat) => game.mover !== null && game.position.fallen?.includes(seat));
    const now = JSON.stringify([game.seats, game.mover === null, game.rematch, fallen]);
    if (now === seatsDrawn) return;
    seatsDrawn = now;
    const banner = (text, ...more) => h("p", { class: "banner", role: "status" }, text, more);
    const seats = shared && seatsPanel(game, lobby, changeSeat);
    show(
      banners,
      game.seats.map(
        (seat, index) => seat.gone && banner(t("game.gone", { name: names[index] }), h("small", {}, seat.why_gone)),
      ),
      fallen.map((seat) => banner(t("game.fallen", { name: names[seat] }))),
      shared && !game.yours.length && !waiting() && banner(t("game.watching")),
      shared && game.rematch && tookPart() && banner(t("game.rematch_begun")),
    );
    show(vacancies, waiting() && seats);
    show(guests, !waiting() && seats);
    const standing = game.seats.length > 1 ? game.yours.filter((seat) => !fallen.includes(seat)) : [];
    show(leaving, game.mover !== null && [standing.map(resignButton), exportLink()]);
    show(actions, game.mover === null ? endingActions() : skipButton);
    if (game.yours.length || !shared) onOwnGame();
  }

  function render() {
    names = namesOf(game.seats);
    if (status.textContent !== headline()) show(status, headline());
    for (const part of [top, status]) part.classList.toggle("ended", game.mover === null);
    status.classList.toggle("own-turn", shared && ownTurn());
    // Under auto roll, a press meant for the first throw could come just too late, and throw all five again.
    board.update(game, { active: ownTurn() && !rollsByItself(), suggestion: adviser.suggestion() });
    adviser.draw();
    show(summary, game.mover !== null && kit.summary?.(game));
    drawSeats();
    skipButton.hidden = !agentToMove() || !tookPart();
    const entries = game.log.map(({ seat, move }) =>
      h("li", {}, h("b", { class: game.colours?.[seat] ?? `seat-${seat}` }, names[seat]), " ", moveText(move)),
    );
    show(log, entries.reverse()).parentElement.hidden = !entries.length;
    const spoken = log.firstChild?.textContent ?? "";
    if (lastMove.textContent !== spoken) show(lastMove, spoken);
  }

  function onRefusal(refusal) {
    const text = refusal.code === "missing" ? t("game.discarded") : explain(refusal);
    screen.replaceWith(
      panel(null, h("p", { role: "status" }, text), h("a", { class: "button primary", href: "#/new" }, t("menu.new"))),
    );
  }

  onKeys(signal, (key) => (key === "h" ? adviser.ask() : key === "s" ? skip() : board.key(key)));
  const changes = changesOf(game.rulebook);
  const screen = h(
    "div",
    { class: "game" },
    top,
    h("div", { class: "column" }, banners, vacancies, board.element),
    h("aside", { class: "column" }, adviser.panels, panel(t("game.log"), log), guests, leaving, lastMove),
    panel(
      t("rules.title", { game: titleOf(game.rulebook) }),
      changes && h("p", { class: "changes" }, changes),
      kit.rulesList(game),
    ),
  );
  // A board takes the height that it leaves.
  new ResizeObserver(() => screen.style.setProperty("--top", `${top.offsetHeight}px`)).observe(top);
  render();
  carryOn();
  adviser.drawChart();
  follow(() => game, { onNews: arrive, onRefusal }, signal);
  return screen;
}
