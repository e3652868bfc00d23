"""The one contract that baselines, solvers, networks and users' own agents share."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from traceback import extract_tb
from typing import Any, NamedTuple, Self

import numpy as np

from general_env.compiling import compiled
from general_env.draws import Source, integer_below, source_of
from general_env.errors import AgentError, IllegalMove, UserError, quoted
from general_env.game import Game, Position, View, row
from general_env.views import read_view

_LONGEST_RULES = 120  # In a message. A user's own map would fill the screen.


class Agent(ABC):
    """A player of one game. It keeps nothing between moves, and sees the observation alone."""

    sweepable = False
    """True promises that it is deterministic and reads only the dice, the throw, "served" and which
    boxes are open. If a check bears that out, it is evaluated exactly."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @cached_property
    def name(self) -> str:
        """The agent's name in results and messages."""
        return type(self).__name__

    @abstractmethod
    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """An action for each game of a batch. `mask` is (games, actions), True where one is legal."""

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        """(games, actions): how likely `act` is to take each action. An agent that draws its moves must define it."""
        rng = np.random.default_rng(0)
        unused = rng.bit_generator.state
        actions, again = (ask(self, observation, mask, rng)[0] for _ in range(2))
        if rng.bit_generator.state != unused or not np.array_equal(actions, again):
            raise AgentError(self.name, "draws its moves, and does not give their `probabilities`")
        return (actions[:, np.newaxis] == np.arange(mask.shape[1])).astype(float)

    def predict(
        self,
        observation: Mapping[str, Any],
        state: Any = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool | None = None,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        """`act` with Stable-Baselines3's signature, for one dict observation or a batch.

        `deterministic=True` asks for the likeliest move, and False for one that is drawn from a learned policy.
        """
        view, single = checked_view(self.game, observation)
        mask = self.game.mask(view)
        if action_masks is not None:
            given = np.asarray(untensored(action_masks))
            if given.size != mask.size:
                raise UserError(f"action_masks must have the shape {mask.shape}, not {given.shape}")
            narrowed = mask & given.reshape(mask.shape).astype(bool)
            mask = np.where(narrowed.any(axis=1, keepdims=True), narrowed, mask)
        chosen = self._predicted(view, mask, deterministic) if len(mask) else np.zeros(0, np.int64)
        actions = np.asarray(untensored(chosen))
        return (actions.squeeze(axis=0) if single else actions), state

    def _predicted(self, view: View, mask: np.ndarray, deterministic: bool | None) -> np.ndarray:
        if deterministic and type(self).probabilities not in (Agent.probabilities, RandomAgent.probabilities):
            return best_legal(ask_for_probabilities(self, view, mask), mask)
        return self.act(view, mask, self._rng)

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Gymnasium deep-copies an env's arguments. An agent is shared instead, since its tables can be large.
        return self


class CompiledMoves(NamedTuple):
    """An agent's `act` as a compiled function, with which an env plays its turns without a return to Python."""

    choose: Callable[..., np.ndarray]  # Takes a state, the game's `tables`, the mask, `settings` and a `draws.Source`.
    settings: Any = 0


def compiled_moves_of(agent: Agent) -> CompiledMoves | None:
    """What the agent's `compiled_moves` gives, if that belongs to the `act` in force, and not to one it overrides."""
    own = next(members for members in map(vars, (agent, *type(agent).__mro__)) if "act" in members)
    return own["compiled_moves"](agent) if "compiled_moves" in own else None


class RandomAgent(Agent):
    """Takes any legal action, each as likely as the next."""

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return _any_legal(mask, source_of(rng))

    def compiled_moves(self) -> CompiledMoves:
        return CompiledMoves(_random_moves)

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        return mask / np.count_nonzero(mask, axis=1, keepdims=True)


def for_agents(rng: np.random.Generator) -> np.random.Generator:
    """A copy of a generator with the same stream, but without the seed from which the game's chance comes too."""
    state = rng.bit_generator.state
    unrelated_seed = int.from_bytes(hashlib.sha256(repr(state).encode()).digest())
    bits = type(rng.bit_generator)(unrelated_seed)
    bits.state = state
    return np.random.Generator(bits)


@compiled
def _any_legal(mask: np.ndarray, source: Source) -> np.ndarray:
    actions, legal = np.empty(len(mask), np.int64), np.empty(mask.shape[1], np.int64)
    for game in range(len(mask)):
        count = 0
        for action in range(mask.shape[1]):
            legal[count] = action
            count += mask[game, action] != 0
        if not count:
            raise ValueError("the mask allows no action")
        actions[game] = legal[integer_below(source, count)]
    return actions


@compiled
def _random_moves(state: np.ndarray, tables: np.ndarray, mask: np.ndarray, settings: int, source: Source) -> np.ndarray:
    return _any_legal(mask, source)


@compiled
def or_first_legal(actions: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The actions, with the first legal one in place of each that the mask forbids."""
    for game in range(len(mask)):
        if not mask[game, actions[game]]:
            actions[game] = 0
            for action in range(mask.shape[1] - 1, -1, -1):
                if mask[game, action]:
                    actions[game] = action
    return actions


@compiled
def best_legal(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The first of each game's most valuable legal actions."""
    actions = np.zeros(len(mask), np.int64)
    for game in range(len(mask)):
        best, most = -1, -np.inf
        for action in range(mask.shape[1]):
            if mask[game, action] and (best < 0 or values[game, action] > most):
                best, most = action, values[game, action]
        actions[game] = max(best, 0)
    return actions


def checked_view(game: Game, observation: Mapping[str, Any]) -> tuple[View, bool]:
    """Check a user's observation. Returns it as a batch, and whether it was a single position."""
    if isinstance(observation, Mapping):  # A one-player agent ignores keys that it does not know, such as `opponents`.
        observation = {key: untensored(values) for key, values in observation.items() if key in game.view_space.spaces}
    try:
        view, single = read_view(game.view_space, observation)
    except UserError as error:
        if other := _variant_that_shows(observation, game):
            advice = f"Pass {rules_to_pass(game, other)} to the env, or load an agent with {rules_to_pass(other, game)}"
            raise UserError(f"the observation is one of {other}, but the agent plays {game}. {advice}") from None
        if len(game.bundled_rules()) > 1:
            raise UserError(f"{error}. The agent plays {game}") from None
        raise
    if missing := [key for key in game.view_space.spaces if key not in view]:
        raise UserError(f"the observation lacks '{missing[0]}', which {game} needs")
    game.check_view(view)
    return view, single


def _variant_that_shows(observation: Mapping[str, Any], game: Game) -> Game | None:
    """The bundled variant of the game, such as another map, whose observation this is."""
    for rules in game.bundled_rules():
        with suppress(UserError):
            other = type(game)(game.rules_type(**rules), game.players)
            if other.variant != game.variant:
                read_view(other.view_space, observation)
                return other
    return None


def rules_to_pass(wanted: Game, other: Game) -> str:
    """The `rules=` argument that gives the wanted game in place of the other."""
    own, others, standard = (r.model_dump(mode="json") for r in (wanted.rules, other.rules, wanted.rules_type()))
    rules = repr({key: value for key, value in own.items() if not value == others[key] == standard[key]})
    return f"rules={rules if len(rules) <= _LONGEST_RULES else 'agent.game.rules.model_dump()'}"


def untensored(value: Any) -> Any:
    """A torch tensor as an array, even from a GPU or with a gradient. Anything else stays as it is."""
    return value.numpy(force=True) if hasattr(value, "requires_grad") else value


def ask(agent: Agent, view: View, mask: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """An agent's actions, and which of them are legal. The agent gets copies, since it may change its inputs."""
    with blaming(agent.name, "crashed"):
        answer = agent.act({key: values.copy() for key, values in view.items()}, mask.copy(), rng)
        actions = np.asarray(untensored(answer))
    if actions.shape != (len(mask),) or actions.dtype.kind not in "iu":
        raise AgentError(agent.name, f"must return a whole number for each of {len(mask)} games, not {quoted(answer)}")
    actions = actions.astype(np.int64)
    return actions, are_legal(actions, mask)


@compiled
def are_legal(actions: np.ndarray, mask: np.ndarray) -> np.ndarray:
    legal = np.empty(len(mask), np.bool_)
    for game, action in enumerate(actions):
        legal[game] = 0 <= action < mask.shape[1] and mask[game, action] != 0
    return legal


def ask_for_legal(game: Game, agent: Agent, view: View, rng: np.random.Generator) -> np.ndarray:
    """An agent's actions. An illegal one is an error under the agent's name."""
    actions, legal = ask(agent, view, game.mask(view), rng)
    if not legal.all():
        index = int(legal.argmin())
        raise IllegalMove(agent.name, offence(game, row(view, index), int(actions[index])))
    return actions


def offence(game: Game, position: Position, action: int) -> str:
    """What an agent did wrong in choosing an illegal action."""
    if not 0 <= action < game.n_actions:
        return f"chose action {action}; actions run from 0 to {game.n_actions - 1}"
    return f"broke the rules: {game.why_illegal(position, action)}"


def ask_for_probabilities(agent: Agent, view: View, mask: np.ndarray) -> np.ndarray:
    """An agent's `probabilities`, checked. The agent gets copies, since it may change its inputs."""
    with blaming(agent.name, "crashed"):
        answer = agent.probabilities({key: values.copy() for key, values in view.items()}, mask.copy())
        policy = np.asarray(untensored(answer), float)
    is_sound = policy.shape == mask.shape and (policy >= 0).all() and np.allclose(policy.sum(axis=1), 1, atol=1e-4)
    if not is_sound or policy[~mask].any():
        raise AgentError(agent.name, f"must give {mask.shape} probabilities that add up to 1 over the legal actions")
    return policy / policy.sum(axis=1, keepdims=True)


@contextmanager
def blaming(agent: str, what: str) -> Iterator[None]:
    """Turn whatever an agent's own code raises into an `AgentError` with the agent's name and the line at fault."""
    try:
        yield
    except AgentError:
        raise
    except (Exception, SystemExit) as error:
        frames = extract_tb(error.__traceback__)
        own = [frame for frame in frames if "site-packages" not in frame.filename and frame.line]
        place = (own or frames)[-1]
        where = "" if isinstance(error, SyntaxError) else f" ({Path(place.filename).name}, line {place.lineno})"
        raise AgentError(agent, f"{what}: {type(error).__name__}: {str(error)[:300]}{where}") from error
