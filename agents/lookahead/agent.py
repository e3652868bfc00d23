"""The agent that looks ahead through each turn."""

from collections.abc import Callable, Mapping

import numpy as np

from agents.config.schema import Config
from agents.lookahead.card_features import card_features
from agents.lookahead.network import ValueNetwork
from agents.lookahead.outlook import Outlook, Scorecards, distinct_cards
from agents.nets.fast import reuse_freed_memory
from agents.system.threads import for_shares_of
from general_env.agent import Agent, best_legal
from general_env.game import Game, View
from general_env.games.dice.card import summaries_of
from general_env.games.dice.endings import moments_of
from general_env.games.dice.game import DiceGame

Asked = Callable[[Outlook, np.ndarray], np.ndarray]  # Such as `Outlook.points`. Its first axis is the games.

_GAMES_AT_ONCE = 8192  # More would only take more memory.
_CARDS_AT_ONCE = 1024  # Enough to be fast, and few enough to stay in the processor's cache.


class LookaheadAgent(Agent):
    """Plays to win if it has rivals and has learned to, and else for points."""

    game: DiceGame

    def __init__(self, network: ValueNetwork) -> None:
        super().__init__(network.game)
        self.network = network
        self.plays_to_win = network.plays_to_win and self.game.players > 1
        self.sweepable = not self.plays_to_win

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        values = self._of_actions(observation, Outlook.preferences) if self.plays_to_win else self._points(observation)
        return best_legal(values, self.game.taking_any_win(observation, mask))

    def opinion(self, view: View, mask: np.ndarray) -> tuple[str, np.ndarray]:
        """What it thinks of each action, and in which unit: "chances", a share of the "stakes", or "points"."""
        if not self.plays_to_win:
            return "points", self.points(view)
        return "stakes" if self.game.stakes else "chances", self.chances(view)[..., 0]

    def points(self, view: View) -> np.ndarray:
        """(games, actions): the points that each action leads to, -inf where it is illegal."""
        return np.where(self.game.mask(view), self._points(view), -np.inf)

    def chances(self, view: View) -> np.ndarray:
        """(games, actions, seats): each seat's share of the win after each action, from the mover's on."""
        chances = self._of_actions(view, _chances_by_game).clip(0, 1)
        return np.where(self.game.mask(view)[..., np.newaxis], chances, -np.inf)

    def points_to_come(self, summaries: np.ndarray) -> np.ndarray:
        """By the network alone, for cards between turns."""
        return self.game.unit * self.network.cards(card_features(self.game, summaries)).to_come[:, 0].clip(min=0)

    def first_points(self) -> float:
        """The mean score of a game that is played for points."""
        return float(self._first_turn(1).points(np.full((1, 1), moments_of(self.game).start))[0, 0])

    def first_chances(self) -> list[float]:
        """Each seat's share of the win at the start of a game."""
        start = np.full((1, 1), moments_of(self.game).start)
        return self._first_turn(self.game.players).chances(start).ravel().tolist()

    def _first_turn(self, seats: int) -> Outlook:
        game = self.game
        totals = np.zeros((1, seats, game.columns if game.stakes else 1))
        return Outlook(self.network, Scorecards(np.tile(game.first_summaries, (1, seats, 1)), totals))

    def values(self, scorecards: Scorecards, moments: np.ndarray, of: Asked) -> np.ndarray:
        """What `of` gives, for any number of turns."""
        parts: dict[int, np.ndarray] = {}
        at_once = max(_CARDS_AT_ONCE // scorecards.summaries[0].size // self.game.columns, 1)

        def fill(share: slice) -> None:
            for start in range(share.start, share.stop, at_once):
                rows = slice(start, min(start + at_once, share.stop))
                parts[start] = of(
                    Outlook(self.network, Scorecards(*(part[rows] for part in scorecards))), moments[rows]
                )

        for_shares_of(len(moments), fill)
        return np.concatenate([parts[start] for start in sorted(parts)])

    def whole_turns(self, summaries: np.ndarray) -> np.ndarray:
        """(cards, moments): the points to come at each moment that an action can lead to, and at the turn's start."""
        every_moment = np.arange(moments_of(self.game).first_hand)
        moments = np.broadcast_to(every_moment, (len(summaries), len(every_moment)))
        return self.values(Scorecards.alone(summaries), moments, Outlook.points)

    def _points(self, view: View) -> np.ndarray:
        """Many games share a card, so each distinct one is worked out once."""
        summaries = summaries_of(self.game.cards, view["scorecard"])
        moments, parts = moments_of(self.game).after_actions(view, may_win=False), []
        for start in range(0, len(moments), _GAMES_AT_ONCE):
            distinct, places = distinct_cards(summaries[start : start + _GAMES_AT_ONCE])
            parts.append(self.whole_turns(distinct)[places[:, np.newaxis], moments[start : start + _GAMES_AT_ONCE]])
        return np.concatenate(parts)

    def _of_actions(self, view: View, of: Asked) -> np.ndarray:
        scorecards, moments = Scorecards.of(self.game, view), moments_of(self.game).after_actions(view, may_win=True)
        if all((part == part[0]).all() for part in scorecards):  # Many hands in one turn, as the coach asks.
            values = self.values(Scorecards(*(part[:1] for part in scorecards)), moments.reshape(1, -1), of)
            return values.reshape(*moments.shape, *values.shape[2:])
        return self.values(scorecards, moments, of)


def stored_shapes(config: Config, game: DiceGame) -> dict[str, tuple[int, ...]]:
    """Those of the weights that a run of this config stores, by name."""
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, (inputs, outputs) in ValueNetwork.shapes(game, config).items():
        shapes |= {f"network.{layer}.weight": (outputs, inputs), f"network.{layer}.bias": (outputs,)}
    return shapes


def stored_lookahead(stored: Mapping[str, np.ndarray], config: Config, game: Game) -> LookaheadAgent | None:
    """A run's agent, made without torch, or None if the stored weights are not exactly those of its config."""
    assert isinstance(game, DiceGame)
    if {name: values.shape for name, values in stored.items()} != stored_shapes(config, game):
        return None
    reuse_freed_memory()
    weights = {name.removeprefix("network."): np.array(values, np.float32) for name, values in stored.items()}
    return LookaheadAgent(ValueNetwork(game, weights, config.network.layer_norm))


def _chances_by_game(outlook: Outlook, moments: np.ndarray) -> np.ndarray:
    return np.moveaxis(outlook.chances(moments)[:, 0], 0, -1)
