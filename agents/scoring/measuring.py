"""Measuring one agent: sampled games for any game, and a judge's verdict where the game has one."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agents.games.catalogue import KITS
from agents.games.kit import Judge, Verdict
from agents.lookup.isolation import afresh
from agents.players.batches import deals, generators, global_generators, seed_global_generators
from agents.players.seats import seat_of
from agents.scoring.decision_log import DecisionLog
from agents.scoring.intervals import Tally
from agents.scoring.luck import Luck, Lucks
from agents.scoring.match import OFFENCES_KEPT, Match, Offence
from agents.system.console import as_html
from general_env.agent import Agent
from general_env.errors import IllegalMove, UserError, whole_number
from general_env.game import Game, State, View

_JSON_KEYS = (
    "agent",
    "games",
    "mean",
    "ci95",
    "exact",
    "points_lost",
    "optimum",
    "share",
    "share_lost",
    "points_lost_ci95",
    "fair_share",
    "stakes",
    "exploitability",
    "exploitability_cause",
    "share_luck_free",
    "share_luck_free_ci95",
    "mean_luck_free",
    "mean_luck_free_ci95",
    "winnings",
    "winnings_ci95",
    "game_points_share",
    "game_points_share_ci95",
    "game_points_share_luck_free",
    "game_points_share_luck_free_ci95",
    "illegal",
    "forfeits",
)

Watch = Callable[[str], None]  # Hears often how far a measurement is. It may stop it by raising a `BaseException`.


@dataclass(frozen=True, kw_only=True)
class Evaluation(Verdict):
    """An agent's results. What is unknown is None."""

    agent: str
    games: int
    mean: float
    ci95: tuple[float, float] | None
    share: float | None
    share_ci95: tuple[float, float] | None
    fair_share: float | None = None  # What each of equal players would win.
    points_lost_ci95: tuple[float, float] | None = None  # None too where the points lost are exact.
    stakes: bool = False  # Whether the winnings are what counts against others, and not the share of wins.
    winnings: float | None = None  # For stakes: the mean reward.
    winnings_ci95: tuple[float, float] | None = None
    game_points_share: float | None = None  # Those that it won, over those that it won and lost.
    game_points_share_ci95: tuple[float, float] | None = None
    game_points_share_luck_free: float | None = None
    game_points_share_luck_free_ci95: tuple[float, float] | None = None
    exploitability: float | None = None
    exploitability_cause: str | None = None  # Why a user's game for two has none.
    # The same share and mean with the dice's luck taken out. The mean is only for a card without a solver.
    share_luck_free: float | None = None
    share_luck_free_ci95: tuple[float, float] | None = None
    mean_luck_free: float | None = None
    mean_luck_free_ci95: tuple[float, float] | None = None
    illegal: int = 0  # Its illegal moves, with those that a program could take back.
    forfeits: int = 0  # The games that they cost it.
    offences: tuple[Offence, ...] = field(default=(), repr=False, compare=False)  # The first few of those.
    score_counts: Mapping[float, int] = field(repr=False)

    @property
    def best_estimate(self) -> float:
        """The least noisy estimate of the mean score: exact, from the points lost, without luck, or sampled."""
        if self.optimum is None or self.points_lost is None:
            return self.mean if self.mean_luck_free is None else self.mean_luck_free
        return self.optimum - self.points_lost if self.exact is None else self.exact

    @property
    def best_share(self) -> float | None:
        """The share of wins with or without luck, whichever has the narrower interval."""
        plain, luck_free = self.share_ci95, self.share_luck_free_ci95
        is_narrower = plain and luck_free and luck_free[1] - luck_free[0] < plain[1] - plain[0]
        return self.share_luck_free if is_narrower else self.share

    @property
    def merit(self) -> float:
        """What ranks it among others that played the same games."""
        counted = self.winnings, self.best_share, self.best_estimate
        return next(figure for figure in counted if figure is not None)

    @property
    def percent_of_optimum(self) -> float | None:
        return 100 * self.best_estimate / self.optimum if self.optimum else None

    def _repr_html_(self) -> str:
        figures = self.as_json() | {"share_ci95": self.share_ci95}
        return as_html(
            ["", str(figures.pop("agent"))], ([key, value] for key, value in figures.items() if value is not None)
        )

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _JSON_KEYS}


def measure(
    game: Game,
    agent: Agent,
    opponent: Agent | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    sweep: bool = True,
    best_response: bool = False,
    price_chances: bool = False,
    luck_free_games: int = 0,
    forfeits: bool = False,
    log: DecisionLog | None = None,
    watch: Watch = lambda remark: None,
) -> Evaluation:
    """Score an agent, which plays each deal from every seat.

    `sweep` allows the slow exact score, `best_response` the exploitability, and `price_chances` the use of the
    two-player solution. The first `luck_free_games` are also counted without their luck, if a lookahead is at hand.
    With `forfeits`, an illegal move of the agent's costs it that game. Any other is an error.
    """
    games, seed, kit = number_of_games(game, games), whole_number("seed", seed, 0), KITS[game.id]
    judge = kit.judge(game, price_chances) if kit.judge else None
    played = _Games(game, judge, forfeits, log)
    lucks = Lucks(game, luck_free_games if game.players > 1 or judge is None else 0)
    with global_generators(seed):  # A user's agent may draw from those.
        played.play(agent, opponent or agent, games, seed, lucks, watch)
        swept = _Swept(game, agent, watch) if sweep and agent.sweepable and not played.forfeited else None
        verdict = judge.verdict(swept) if judge else Verdict()
        exploitability, cause = _exploitability(game, agent, seed) if best_response else (None, None)
    tallies = played.tallies
    scores, wins, losses = tallies["scores"], tallies["wins"], tallies["losses"]
    alone, is_sampled = game.players == 1, verdict.exact is None and verdict.points_lost is not None
    return Evaluation(
        **vars(verdict),
        agent=agent.name,
        games=games,
        mean=scores.mean,
        ci95=scores.mean_interval(),
        share=None if alone else wins.mean,
        share_ci95=None if alone else wins.share_interval(),
        fair_share=None if alone else 1 / game.players,
        points_lost_ci95=losses.mean_interval() if is_sampled else None,
        stakes=game.stakes,
        winnings=tallies["winnings"].mean_if_any,
        winnings_ci95=tallies["winnings"].mean_interval(),
        **_game_points_shares(tallies),
        exploitability=exploitability,
        exploitability_cause=cause,
        share_luck_free=tallies["wins without luck"].mean_if_any,
        share_luck_free_ci95=tallies["wins without luck"].mean_interval(),
        mean_luck_free=tallies["scores without luck"].mean_if_any,
        mean_luck_free_ci95=tallies["scores without luck"].mean_interval(),
        illegal=played.forfeited + played.retried,
        forfeits=played.forfeited,
        offences=tuple(played.offences),
        score_counts=played.score_counts,
    )


class _Games:
    """One agent's sampled games, in which it plays each deal from every seat."""

    def __init__(self, game: Game, judge: Judge | None, forfeits: bool, log: DecisionLog | None) -> None:
        self._game, self._judge, self._forfeits, self._log = game, judge, forfeits, log
        self.tallies, self.score_counts = defaultdict[str, Tally](Tally), Counter[float]()
        self.forfeited, self.retried, self.offences = 0, 0, list[Offence]()

    def play(self, agent: Agent, opponent: Agent, games: int, seed: int, lucks: Lucks, watch: Watch) -> None:
        game, (chance, choices) = self._game, generators(seed)
        moves, ended, batch_seeds = 0, 0, itertools.count(seed)

        def moved(more_moves: int, more_ended: int) -> None:
            nonlocal moves, ended
            moves, ended = moves + more_moves, ended + more_ended
            watch(f"{ended:,} of {games:,} games, {moves:,} moves")

        for size, seatings in deals(games, game.players, chance):
            by_seat = []
            for seat, (dice, luck) in enumerate(zip(seatings, lucks.of_batch(size, len(seatings)), strict=True)):
                if game.players > 1:  # Nobody may remember the deals from another seat.
                    batch_seed = next(batch_seeds)
                    agent, opponent = afresh(agent, batch_seed), afresh(opponent, batch_seed)
                    seed_global_generators(batch_seed)
                agents = [agent if other == seat else opponent for other in range(game.players)]
                by_seat.append(self._play_batch(agents, seat, game.start(size, dice), dice, choices, luck, moved))
            for name in by_seat[0]:
                self.tallies[name] += Tally.of(np.column_stack([results[name] for results in by_seat]))
            self.score_counts.update(np.column_stack([results["scores"] for results in by_seat]).ravel().tolist())

    def _play_batch(
        self,
        agents: Sequence[Agent],
        own: int,
        state: State,
        dice: np.random.Generator,
        choices: np.random.Generator,
        luck: Luck | None,
        moved: Callable[[int, int], None],
    ) -> dict[str, np.ndarray]:
        seats = [seat_of(agent, number, len(state)) for number, agent in enumerate(agents)]
        if self._log:
            seats[own] = self._log.around(seats[own], own, len(state), self._judge)
        match, losses = Match(self._game, state, seats, [agent.name for agent in agents]), np.zeros(len(state))

        def seen(seat: int, rows: np.ndarray, view: View, actions: np.ndarray) -> None:
            if match.offences[seat] and not (self._forfeits and seat == own):
                raise IllegalMove(agents[seat].name, match.offences[seat][0].cause)
            if luck:
                luck.see(rows, view)
            if self._judge and seat == own:
                losses[rows] += self._judge.see_moves(view, actions)

        match.play(dice, choices, seen, moved)
        self.forfeited += int(match.offended.sum())
        self.retried += seats[own].retried
        self.offences = (self.offences + match.offences[own])[:OFFENCES_KEPT]
        if self._judge:
            self._judge.see_endings(state, own)
        return self._results(match, own, luck) | {"losses": losses}

    def _results(self, match: Match, seat: int, luck: Luck | None) -> dict[str, np.ndarray]:
        """The seat's results of each kind, for each game. Those without luck are for the first games alone."""
        game, returns = self._game, match.returns()
        scores, wins = game.scores(match.state)[:, seat], shares_of_the_win(returns)[:, seat]
        results = {"scores": scores, "wins": wins}
        luck_in_shares = luck.in_shares(range(game.players))[:, seat] if luck and game.players > 1 else None
        if game.stakes:
            results["winnings"] = returns[:, seat]
        if (points := game.game_points(match.state)) is not None:
            points = np.where(match.offended[:, [seat]], game.most_game_points * ~match.offended, points)
            net = game.players * points[:, seat] - points.sum(axis=1)
            results |= {"net points": net, "points at stake": 2 * (game.players - 1) * points[:, seat] - net}
            if luck_in_shares is not None:
                luck_in_points = game.players * game.most_game_points * luck_in_shares
                results["net points without luck"] = net[: len(luck_in_points)] - luck_in_points
        if luck and not self._judge and not game.stakes:
            results["scores without luck"] = scores[: luck.games] - luck.in_points(seat)
        if luck_in_shares is not None:
            results["wins without luck"] = wins[: len(luck_in_shares)] - luck_in_shares
        return results


def _game_points_shares(tallies: Mapping[str, Tally]) -> dict[str, Any]:
    """The share is half of 1 plus the net over all that is at stake. Its interval takes the latter as known."""
    figures: dict[str, Any] = {}
    for key, name in (("game_points_share", "net points"), ("game_points_share_luck_free", "net points without luck")):
        if (net := tallies[name]).games and (at_stake := tallies["points at stake"].mean):
            limits = net.mean_interval()
            figures[key] = (1 + net.mean / at_stake) / 2
            figures[f"{key}_ci95"] = limits and tuple((1 + limit / at_stake) / 2 for limit in limits)
    return figures


def _exploitability(game: Game, agent: Agent, seed: int) -> tuple[float | None, str | None]:
    """The figure, or else why a game that could have one has none."""
    work_out = KITS[game.id].exploitability
    if work_out is None or game.players != 2:
        return None, None
    try:
        return work_out(game, afresh(agent, seed)), None
    except UserError as error:
        return None, str(error)


def described(game: Game) -> dict[str, Any]:
    """What was played, as JSON data."""
    return {"env": game.id, "rules": game.rules.model_dump(mode="json"), "players": game.players}


def number_of_games(game: Game, asked: int | None) -> int:
    return KITS[game.id].games if asked is None else whole_number("games", asked, 1)


class _Swept(Agent):
    """An agent whose exact score is being worked out, which asks it about millions of positions."""

    def __init__(self, game: Game, agent: Agent, watch: Watch) -> None:
        super().__init__(game)
        self.name, self._agent, self._watch, self._positions = agent.name, agent, watch, 0
        self.known_mean = getattr(agent, "known_mean", None)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        self._positions += len(mask)
        self._watch(f"the exact score, {self._positions:,} positions")
        return self._agent.act(observation, mask, rng)


def shares_of_the_win(returns: np.ndarray) -> np.ndarray:
    """Those who tie for the best result split the win. The seats are the last axis."""
    best = returns == returns.max(axis=-1, keepdims=True)
    return best / best.sum(axis=-1, keepdims=True)
