"""A run's evaluations, beside the baselines."""

import functools
from collections.abc import Mapping

import numpy as np

from agents.config.sections import EvaluationConfig
from agents.games.catalogue import KITS
from agents.lookup.resolving import agent_for
from agents.scoring.measuring import Evaluation, Watch, measure
from agents.training.baseline_cache import cached_result
from agents.training.figures import Figures
from agents.training.final_games import affordable_games, games_to_free_of_luck, moves_in_a_game
from agents.training.first_screen import at_a_glance
from agents.training.rivals import POOL, objective, usual_rivals
from agents.training.sample_game import sample_game
from general_env.agent import Agent
from general_env.compiled_game import CompiledGame
from general_env.game import Game

Results = dict[str, Evaluation]  # Of one agent, by opponent. The first is the main one, and alone its key is "".

_FEW_GAMES = 500
_BASELINE_RESULTS: dict[tuple[object, ...], Evaluation] = {}  # A sweep's worker needs the same for many runs.


class Evaluator:
    """Scores an agent again and again at one game, and records the results as figures."""

    def __init__(
        self,
        game: Game,
        settings: EvaluationConfig,
        rivals: Mapping[str, int] | None = None,
        own_opponents: Mapping[str, Agent] = {},
    ) -> None:
        """`rivals` are as `rivals_of` gives them. `own_opponents` has the agents of any that are no baselines."""
        self._game, self._settings, kit = game, settings, KITS[game.id]
        self.rivals = rivals or usual_rivals(game)
        names = ("random", *kit.baselines)
        self._baselines = {name: agent_for(name, game) for name in names if kit.can_seat(game, name)}
        self._opponents = {**own_opponents, **self._baselines}
        self._own_results: dict[tuple[object, ...], Evaluation] = {}  # The baselines', against this run's own rivals.
        self.latest: dict[str, float] = {}  # The last evaluation's main curves.
        self.reference_lines: dict[str, dict[str, float]] = {}  # The same of each baseline.
        self.last_results: Results = {}

    def evaluate(self, figures: Figures, step: int, agent: Agent, *, final: bool, watch: Watch) -> str:
        """Returns the result in a few words. A final one is what `agents.evaluate` would give, and others are quicker.

        Nothing is written until all is measured, so `watch` may stop it at any time.
        """
        game = self._game
        opponents = self._opponents_to_meet()
        results = {name: self._measure(agent, name, watch, final=final) for name in opponents}
        lines = {name: self._curves(found) for name, found in self.baseline_results(watch).items()}
        main, latest = next(iter(results.values())), self._curves(results)
        one_game = sample_game(game, agent, self._opponents.get(opponents[0]))
        self.last_results, self.latest, self.reference_lines = results, latest, lines

        values = latest | at_a_glance(latest, self.rivals, untrained=not step)
        for name, box in (main.boxes or {}).items():
            values |= {f"box_rate/{name}": box.rate, f"box_points/{name}": box.mean}
        figures.record(step, values)
        figures.events().histogram(step, "eval/scores", main.score_counts)
        figures.events().figures(step, {"sample_game": one_game})
        for name, line in lines.items():
            figures.events(name).figures(step, line | at_a_glance(line, self.rivals, untrained=name == "random"))
        figures.flush()
        return self._in_words(main, latest[objective(game, self.rivals)])

    def baseline_results(self, watch: Watch = lambda remark: None) -> dict[str, Results]:
        """By baseline: its results against the run's rivals, and against the game's usual one."""
        opponents = dict.fromkeys([*self.rivals, *usual_rivals(self._game)] or [""])
        return {name: {other: self._of_baseline(name, other, watch) for other in opponents} for name in self._baselines}

    def cache_baselines(self, *, backwards: bool = False) -> None:
        """Work out those of the baselines' results that go into the cache. Two processes can meet in the middle."""
        names = list(self._baselines)[:: -1 if backwards else 1]
        if isinstance(self._game, CompiledGame):
            for opponent in dict.fromkeys([*self.rivals, *usual_rivals(self._game)] or [""]):
                for name in names if opponent in ("", *self._baselines) else ():
                    self._of_baseline(name, opponent, lambda remark: None)

    def _opponents_to_meet(self) -> list[str]:
        """The rivals first. Where games are very long, the other baselines are left out, since weak sides stall."""
        if not self.rivals:
            return [""]
        is_long = affordable_games(self._game, self._moves_in_a_game, None) < min(KITS[self._game.id].games, _FEW_GAMES)
        return list(dict.fromkeys([*self.rivals, *(usual_rivals(self._game) if is_long else self._baselines)]))

    def _of_baseline(self, name: str, opponent: str, watch: Watch) -> Evaluation:
        game = self._game
        known = _BASELINE_RESULTS if opponent in ("", *self._baselines) else self._own_results
        rules = type(game), game.rules.model_dump_json(), game.players, game.stakes
        luck_free = self._luck_free_games(opponent)
        key = name, opponent, self._is_main(opponent), self._games(opponent, final=True), luck_free, *rules
        if key not in known:
            work = functools.partial(self._measure, self._baselines[name], opponent, watch, final=True)
            is_ours = known is _BASELINE_RESULTS and isinstance(game, CompiledGame)
            known[key] = cached_result(key, work) if is_ours else work()
        return known[key]

    def _measure(self, agent: Agent, opponent: str, watch: Watch, *, final: bool) -> Evaluation:
        """The figures that do not depend on the opponent are worked out only against the main one."""
        title = f"scoring {agent.name}" + (opponent and f" against {opponent}")
        return measure(
            self._game,
            agent,
            self._opponents.get(opponent),
            games=self._games(opponent, final=final),
            sweep=final and self._is_main(opponent),
            best_response=self._is_main(opponent),
            luck_free_games=self._luck_free_games(opponent),
            watch=lambda done: watch(f"{title}: {done}"),
        )

    def _luck_free_games(self, opponent: str) -> int:
        """Against the rivals, and against the strongest baseline, where the differences are smallest."""
        return games_to_free_of_luck(self._game) if opponent in ("", "optimal", "columnwise", *self.rivals) else 0

    def _is_main(self, opponent: str) -> bool:
        return opponent == next(iter(self.rivals), "")

    def _games(self, opponent: str, *, final: bool) -> int:
        """What the settings say. Their defaults give way where so many games would take long."""
        settings = self._settings
        if not final and settings.games != EvaluationConfig().games:
            return settings.games
        if final and settings.final_games:
            return settings.final_games
        affordable = affordable_games(self._game, self._moves_in_a_game, self._opponents.get(opponent))
        return affordable if final else min(settings.games, affordable)

    @functools.cached_property
    def _moves_in_a_game(self) -> float:
        return moves_in_a_game(self._game)

    def _curves(self, results: Results) -> dict[str, float]:
        main = next(iter(results.values()))
        curves = {
            "eval/mean_score": main.best_estimate,
            "eval/mean_sampled": None if main.mean_luck_free is None else main.mean,
            "eval/mean_luck_free": main.mean_luck_free,
            "eval/percent_of_optimum": main.percent_of_optimum,
            "eval/points_lost": main.points_lost,
            "eval/exploitability": main.exploitability,
        }
        shares = {name: result.share for name, result in results.items() if result.share is not None}
        winnings = {name: result.winnings for name, result in results.items() if result.winnings is not None}
        luck_free = {name: one.share_luck_free for name, one in results.items() if one.share_luck_free is not None}
        narrower = {name: results[name].best_share or 0.0 for name in luck_free}
        points = {name: one.game_points_share for name, one in results.items() if one.game_points_share is not None}
        kinds = {"share": shares, "share_luck_free": luck_free, "share_estimate": narrower, "winnings": winnings}
        kinds["game_points_share"] = points
        for kind, figures in kinds.items():
            if len(self.rivals) > 1 and figures.keys() >= self.rivals.keys():
                figures[POOL] = float(
                    np.average([figures[name] for name in self.rivals], weights=[*self.rivals.values()])
                )
            curves |= {f"eval/{kind}/{name}": figure for name, figure in figures.items()}
        return {tag: value for tag, value in curves.items() if value is not None}

    def _in_words(self, main: Evaluation, figure: float) -> str:
        if not self.rivals:
            percent = main.percent_of_optimum
            return f"score {figure:.1f}" + ("" if percent is None else f" ({percent:.1f}%)")
        rival = "its pool" if len(self.rivals) > 1 else next(iter(self.rivals))
        if main.stakes:
            words = f"wins {figure:+.3f} a game from {rival}"
        else:
            words = f"wins {figure:.1%} against {rival} ({main.fair_share:.0%} is fair)"
        return words if main.exploitability is None else f"{words}, exploitability {main.exploitability:.3f}"
