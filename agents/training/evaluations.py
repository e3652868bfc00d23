"""A run's evaluations, beside the baselines."""

import numpy as np

from agents.games.catalogue import KITS
from agents.lookup.resolving import agent_for
from agents.players.batches import generators, lineup, play_out
from agents.scoring.measuring import Evaluation, Watch, measure
from agents.training.figures import Figures
from agents.training.first_screen import at_a_glance
from general_env.agent import Agent
from general_env.game import Game, View, row

_SAMPLE_MOVES = 300
_BASELINE_RESULTS: dict[tuple[str, str, str, int], Evaluation] = {}  # A sweep's worker needs the same for many runs.


class Evaluator:
    """Scores an agent again and again at one game, and records the results as figures."""

    def __init__(self, game: Game, games: int) -> None:
        self._game, self._games = game, games
        self.rival = KITS[game.id].rival
        names = ("random", *KITS[game.id].baselines)
        self._baselines = {name: agent_for(name, game) for name in names if KITS[game.id].can_seat(game, name)}
        self.latest: dict[str, float] = {}  # The last evaluation's main curves.
        self.reference_lines: dict[str, dict[str, float]] = {}  # The same of each baseline.
        self.last_evaluation: Evaluation | None = None

    def evaluate(self, figures: Figures, step: int, agent: Agent, *, final: bool, watch: Watch) -> str:
        """Returns the result in a few words. A final one is what `agents.evaluate` would give, and others are quicker.

        Nothing is written until all is measured, so `watch` may stop it at any time.
        """
        games = None if final else self._games
        result = self._measure(agent, self.rival, watch, games, sweep=final)
        latest = _curves(result, self.rival)
        for name in self._baselines if self._game.players > 1 else ():
            duel = result if name == self.rival else self._measure(agent, name, watch, games, sweep=False)
            latest[f"eval/share/{name}"] = duel.share or 0.0
        lines = {baseline.agent: _curves(baseline, self.rival) for baseline in self.baseline_results(watch)}
        sample_game = self._sample_game(agent)
        self.last_evaluation, self.latest, self.reference_lines = result, latest, lines

        values = latest | at_a_glance(latest, self._game.players, untrained=not step)
        for name, box in (result.boxes or {}).items():
            values |= {f"box_rate/{name}": box.rate, f"box_points/{name}": box.mean}
        figures.record(step, values)
        figures.events().histogram(step, "eval/scores", result.score_counts)
        figures.events().figures(step, {"sample_game": sample_game})
        for name, line in lines.items():
            figures.events(name).figures(step, line | at_a_glance(line, self._game.players, untrained=name == "random"))
        figures.flush()
        if result.share is not None:
            return f"wins {result.share:.1%} against {self.rival} ({result.fair_share:.0%} is fair)"
        percent = result.percent_of_optimum
        return f"score {result.best_estimate:.1f}" + ("" if percent is None else f" ({percent:.1f}%)")

    def baseline_results(self, watch: Watch = lambda remark: None) -> list[Evaluation]:
        game = self._game
        keys = {name: (name, game.id, game.rules.model_dump_json(), game.players) for name in self._baselines}
        for name, key in keys.items():
            if key not in _BASELINE_RESULTS:
                _BASELINE_RESULTS[key] = self._measure(self._baselines[name], self.rival, watch, None, sweep=True)
        return [_BASELINE_RESULTS[key] for key in keys.values()]

    def _measure(self, agent: Agent, opponent: str, watch: Watch, games: int | None, *, sweep: bool) -> Evaluation:
        title = f"scoring {agent.name}" + (f" against {opponent}" if self._game.players > 1 else "")
        rival = self._baselines[opponent]
        return measure(self._game, agent, rival, games=games, sweep=sweep, watch=lambda done: watch(f"{title}: {done}"))

    def _sample_game(self, agent: Agent) -> str:
        """One game's moves as a Markdown table, and how it ended."""
        game, (chance, choices) = self._game, generators(0)
        choose = lineup(game, [agent, *[self._baselines[self.rival]] * (game.players - 1)], choices)
        lines = ["| position | move |", "|---|---|"]

        def noted(seat: int, view: View) -> np.ndarray:
            actions, position = choose(seat, view), row(view, 0)
            if seat == 0 and len(lines) < _SAMPLE_MOVES:
                lines.append(f"| {game.situation(position)} | {game.action_name(position, int(actions[0]))} |")
            return actions

        state = game.start(1, chance)
        play_out(game, state, noted, chance)
        ending = game.text(row(game.view(state, np.zeros(1, np.int64)), 0))
        return "\n".join([*lines, "", *(f"    {line}" for line in ending.splitlines())])


def _curves(result: Evaluation, rival: str) -> dict[str, float]:
    curves = {
        "eval/mean_score": result.best_estimate,
        "eval/percent_of_optimum": result.percent_of_optimum,
        "eval/points_lost": result.points_lost,
        f"eval/share/{rival}": result.share,
    }
    return {tag: value for tag, value in curves.items() if value is not None}
