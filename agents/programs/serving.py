"""The other direction: an agent of ours that answers a referee's lines."""

import json
from collections.abc import Callable

import numpy as np

from agents.games.adapter import Data
from agents.games.catalogue import wire_of
from agents.programs.link import PROTOCOL
from general_env.agent import Agent, ask_for_legal, checked_view
from general_env.errors import AgentError, UserError, quoted, whole_number
from general_env.game import Game
from general_env.registry import GAMES, canonical_id, game_from
from general_env.settings.document import Document


class Player:
    """Plays the game that it is greeted with, or else the `usual` one. If that is `fixed`, the two must agree."""

    def __init__(self, load: Callable[[Game], Agent], usual: Game, fixed: bool, rng: np.random.Generator) -> None:
        self._load, self._game, self._fixed, self._rng = load, usual, fixed, rng
        self._agent: Agent | None = None

    def answer(self, line: bytes) -> Data | None:
        """A bad request gets an "error". A bad greeting, or a failure of the agent, is raised."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            return {"game": None, "error": f"expected a JSON object, not {quoted(line.decode(errors='replace'))}"}
        if message.get("type") == "hello":
            self._greeted(message)
        if message.get("type", "turn") != "turn":
            return None
        self._agent = self._agent or self._load(self._game)
        try:
            return {"game": message.get("game"), "move": self._move(self._agent, message)}
        except AgentError:
            raise
        except KeyError as error:
            return {"game": message.get("game"), "error": f"the request lacks {error}"}
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            return {"game": message.get("game"), "error": f"the request does not fit {self._game}: {error}"}

    def _greeted(self, hello: Data) -> None:
        if hello.get("protocol", PROTOCOL) != PROTOCOL:
            raise UserError(f"this speaks the protocol {PROTOCOL}, and the greeting has {quoted(hello['protocol'])}")
        env_id, rules = canonical_id(hello.get("env", self._game.id)), hello.get("rules", {})
        if not isinstance(rules, dict):
            raise UserError(f"the greeting's rules must be an object, not {quoted(rules)}")
        is_usual = env_id == self._game.id
        # A greeting also tells of the rules that an id does not let anyone change.
        own = {key: value for key, value in rules.items() if key not in _unchangeable(env_id)}
        game = game_from(
            env_id,
            Document(own if "rules" in hello or not is_usual else self._game.rules.model_dump(mode="json")),
            hello.get("players", self._game.players if is_usual else None),
        )
        if self._fixed and _settled(game) != _settled(self._game):
            raise UserError(f"the command line asks for {self._game}, and the greeting for {game}")
        self._game, self._agent = game, self._load(game)

    def _move(self, agent: Agent, request: Data) -> Data:
        game, wire = self._game, wire_of(self._game)
        seat = whole_number("seat", request["seat"], 0, game.players - 1)
        view, _ = checked_view(game, wire.view(request["state"], seat))
        wire.require_to_move(view, seat)
        return wire.whole_move(view, lambda step: int(ask_for_legal(game, agent, step, self._rng)[0]))


def _unchangeable(env_id: str) -> set[str]:
    game_type = GAMES[env_id]
    return wire_of(game_type(game_type.rules_type())).rules().keys() - game_type.rules_type.model_fields.keys()


def _settled(game: Game) -> tuple[str, int, Data]:
    return game.id, game.players, wire_of(game).rules()
