"""Who plays an environment's other seats."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import NamedTuple

import numpy as np

from general_env.agent import Agent, RandomAgent, rules_to_pass
from general_env.errors import UserError
from general_env.game import Game
from general_env.observations import sample_view

SELF = "self"


class Pool(NamedTuple):
    """The agents that may take the other seats, and each one's chance. None stands for the caller."""

    members: tuple[Agent | None, ...]
    chances: np.ndarray


def resolve_opponent(game: Game, opponent: object) -> Pool | None:
    """Who plays the other seats, or None where the caller makes every move. A list within a list shares one chance."""
    if game.players == 1:
        if opponent is not None:
            raise UserError("an opponent needs a seat: set players to 2 or more")
        return None
    groups = [_listed(entry) for entry in _listed(opponent)]
    members = tuple(_member(game, one) for group in groups for one in group)
    chances = np.array([1 / len(groups) / len(group) for group in groups for _ in group])
    return Pool(members, chances) if any(member is not None for member in members) else None


def _listed(opponent: object) -> Sequence[object]:
    if isinstance(opponent, list | tuple) and not opponent:
        raise UserError("a pool of opponents cannot be empty")
    return opponent if isinstance(opponent, list | tuple) else [opponent]


def _member(game: Game, opponent: object) -> Agent | None:
    if opponent is None:
        return RandomAgent(game)
    if opponent == SELF:
        return None
    if isinstance(opponent, Agent):
        require_same_game(opponent, game)
        return opponent
    # A name is looked up through an entry point, so that this package never imports `agents`.
    for loader in entry_points(group="general_env.agents", name="load_agent"):
        return loader.load()(opponent, game)
    raise UserError("opponents are found by name only when general-rl is installed; pass an Agent instead")


def require_same_game(agent: Agent, game: Game) -> None:
    """Refuse an agent made for other rules, or one that needs to see what this game does not show."""
    own = agent.game if isinstance(getattr(agent, "game", None), Game) else game
    if own is game:
        return
    same_rules = own.rules.model_dump_json() == game.rules.model_dump_json()
    advice = (
        f". To play the agent's game, pass {rules_to_pass(own, game)}" if own.id == game.id and not same_rules else ""
    )
    shown = {key: values.shape for key, values in sample_view(game).items()}
    if any(shown.get(key) != values.shape for key, values in sample_view(own).items()):
        raise UserError(f"agent '{agent.name}' was made for {own}, and cannot read the observations of {game}{advice}")
    if not same_rules:
        raise UserError(f"agent '{agent.name}' was made for {own}, under other rules than those of {game}{advice}")
