"""The batch env on which every algorithm trains: many games, stepped together, each dealt anew as soon as it ends."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from agents.learning.packing import Saved
from agents.learning.states import ChangedState
from general_env.errors import UserError, quoted
from general_env.game import Game, State, View
from general_env.observations import Encoder, observation_at
from general_env.plugins import blamed, line_of
from general_env.vector_env import GameVectorEnv

Wrapper = Callable[[VectorEnv], VectorEnv]

_RECENT_EPISODES = 100


class Step(NamedTuple):
    """What one move in every game led to. Each array has a row for each game."""

    rewards: np.ndarray  # (games, valued seats): the mover's, then the other seats' in turn order. Unscaled.
    terminated: np.ndarray  # The game has ended.
    truncated: np.ndarray  # A wrapper or a time limit has cut the game short.
    seats_advanced: np.ndarray  # By how many seats the turn moved on. It is 0 except in self-play.
    episode_returns: np.ndarray  # So far, with this move.
    episode_lengths: np.ndarray


class Ending(NamedTuple):
    """The last position of a game that has just been replaced by a new one."""

    observation: np.ndarray
    mask: np.ndarray
    illegal_action: bool


class Env(ABC):
    """A batch of games that each wait for a move."""

    observations: np.ndarray  # (games, inputs)
    masks: np.ndarray  # (games, actions): True for each legal action.
    players: np.ndarray  # (games,)
    reward_scale: float  # Learners multiply the rewards by this.

    def __init__(self) -> None:
        self.recent_episodes: deque[tuple[float, int]] = deque(maxlen=_RECENT_EPISODES)  # Returns and lengths.
        self.endings: dict[int, Ending] = {}  # Of the last step, by row. It has at least the truncated games.

    def step(self, actions: np.ndarray, *, all_endings: bool = False) -> Step:
        """Make a move in every game. With `all_endings`, which is slower, `endings` has the terminated games too."""
        step = self._step(actions, all_endings)
        ended = np.flatnonzero(step.terminated | step.truncated)[-_RECENT_EPISODES:]
        episodes = zip(step.episode_returns[ended].tolist(), step.episode_lengths[ended].tolist(), strict=True)
        self.recent_episodes.extend(episodes)
        return step

    def recorded_actions(self) -> np.ndarray | None:
        """The moves that were made in these positions, if the games are replayed from a dataset."""
        return None

    def start_rollout(self) -> None:  # noqa: B027
        """Called before each rollout, where games may be replaced without cutting a trajectory."""

    def by_game(self) -> list[tuple["BatchEnv", slice]]:
        """The envs that play one `Game` each, with their rows. A mix has several, and a dataset none."""
        return []

    def seats_out(self) -> np.ndarray | None:
        """(games, valued seats): True for a seat whose game is over while the others play on, if that can happen."""
        return None

    def forecasts(self) -> np.ndarray | None:
        """(games, valued seats): each seat's rewards to come, by the game's rule of thumb, if it has one."""
        return None

    @abstractmethod
    def _step(self, actions: np.ndarray, all_endings: bool) -> Step: ...

    @abstractmethod
    def snapshot(self) -> Saved:
        """All that `restore` needs, as arrays and plain data."""

    @abstractmethod
    def restore(self, saved: Saved) -> None: ...


class BatchEnv(Env):
    """Games of one kind: a Gymnasium vector env with dict observations, a user's wrappers, and then an encoder."""

    def __init__(
        self, core: GameVectorEnv, encoder: Encoder, wrappers: Iterable[Wrapper] = (), valued_seats: int = 1
    ) -> None:
        super().__init__()
        assert core.autoreset_mode is AutoresetMode.SAME_STEP
        self.core, self.game, self.encoder = core, core.game, encoder
        self.players, self.reward_scale = np.full(core.num_envs, core.game.players), core.game.reward_scale
        self.wrapped: VectorEnv = core
        for wrapper in wrappers:
            self.wrapped = _wrapped(self.wrapped, wrapper)
        self._wrapper_states = [ChangedState(layer, skip=("env",)) for layer in _layers(self.wrapped)]
        self._valued_seats = valued_seats
        self._returns, self._lengths = np.zeros(core.num_envs), np.zeros(core.num_envs, np.int64)

    def reset(self, seed: int | None, options: dict[str, object] | None = None) -> None:
        view, _ = self.wrapped.reset(seed=seed, options=options)
        self._returns[:], self._lengths[:] = 0, 0
        self._observe(view)

    def states(self) -> State:
        """A copy of the games' states."""
        return self.core.matches.state.copy()

    def view(self) -> View:
        """What each game's mover sees, before any wrapper."""
        return self.game.view(self.core.matches.state, self.core.matches.seats)

    def by_game(self) -> list[tuple["BatchEnv", slice]]:
        return [(self, slice(None))]

    def seats_out(self) -> np.ndarray | None:
        if self._valued_seats < 3:
            return None
        state, everyone = self.core.matches.state, np.ones(len(self.players), np.int64)
        out = [self.game.over_for(state, seat * everyone) for seat in range(self.game.players)]
        return self._movers_first(np.stack(out, axis=1))

    def forecasts(self) -> np.ndarray | None:
        forecasts = self.game.forecasts(state := self.core.matches.state)
        return None if forecasts is None else self._movers_first(forecasts - self.game.returns(state))

    def _movers_first(self, by_seat: np.ndarray) -> np.ndarray:
        seats = (self.core.matches.seats[:, np.newaxis] + np.arange(self._valued_seats)) % self.game.players
        return by_seat[np.arange(len(seats))[:, np.newaxis], seats]

    def snapshot(self) -> Saved:
        return {
            "matches": self.core.matches.snapshot(),
            "observations": self.observations,
            "returns": self._returns,
            "lengths": self._lengths,
            "wrappers": {str(place): state.save() for place, state in enumerate(self._wrapper_states)},
        }

    def restore(self, saved: Saved) -> None:
        self.core.matches.restore(saved["matches"])
        self.observations, self.masks = saved["observations"], self.core.action_masks()
        self._returns[:], self._lengths[:] = saved["returns"], saved["lengths"]
        for place, state in enumerate(self._wrapper_states):
            state.restore(saved["wrappers"].get(str(place), {}))

    def _step(self, actions: np.ndarray, all_endings: bool) -> Step:
        matches = self.core.matches
        movers = matches.seats.copy()
        if all_endings or self.wrapped is not self.core or self.core.most_steps:
            own_rewards, terminated, truncated, next_movers = self._step_gymnasium(actions)
        else:
            own_rewards, terminated, truncated, next_movers = self._step_directly(actions, movers)
        rewards = np.empty((len(movers), self._valued_seats), np.float32)
        rewards[:, 0] = own_rewards
        if self._valued_seats > 1:
            others = (movers[:, np.newaxis] + np.arange(1, self._valued_seats)) % self.game.players
            rewards[:, 1:] = np.take_along_axis(matches.rewards, others, axis=1)
        returns, lengths, going_on = self._returns + own_rewards, self._lengths + 1, ~(terminated | truncated)
        self._returns, self._lengths = returns * going_on, lengths * going_on
        return Step(rewards, terminated, truncated, (next_movers - movers) % self.game.players, returns, lengths)

    def _step_directly(self, actions: np.ndarray, movers: np.ndarray) -> tuple[np.ndarray, ...]:
        """The same games as `_step_gymnasium` plays, without the cost of Gymnasium's checks and infos."""
        matches = self.core.matches
        rewards = matches.step(actions)[0][np.arange(len(movers)), movers]
        terminated, next_movers = matches.over.copy(), matches.seats.copy()
        if terminated.any():
            matches.deal(np.flatnonzero(terminated))
        self.endings = {}
        self._observe(matches.observe())
        return rewards, terminated, np.zeros_like(terminated), next_movers

    def _step_gymnasium(self, actions: np.ndarray) -> tuple[np.ndarray, ...]:
        """Returns the movers' rewards, which games terminated, which were truncated, and the next movers."""
        view, rewards, terminated, truncated, info = self.wrapped.step(actions)
        next_movers, self.endings = info["seat"].copy(), {}
        rows = np.flatnonzero(info.get("_final_obs", terminated)).tolist()
        if rows:
            final = info.get("final_info", info)
            next_movers[rows] = final["seat"][rows]
            last = self.encoder.encode({key: np.array([info["final_obs"][row][key] for row in rows]) for key in view})
            for index, row in enumerate(rows):
                mask, illegal = final["action_mask"][row].astype(bool), bool(info["illegal_action"][row])
                self.endings[row] = Ending(observation_at(last, index), mask, illegal)
        self._observe(view)
        return rewards, terminated, truncated & ~terminated, next_movers

    def _observe(self, view: View) -> None:
        self.observations, self.masks = self.encoder.encode(view), self.core.action_masks()


def vector_env_of(game: Game, games: int, opponent: object, exploring_starts: float) -> GameVectorEnv:
    """The Gymnasium env that a `BatchEnv` needs."""
    return GameVectorEnv(
        game,
        num_envs=games,
        opponent=opponent,
        exploring_starts=exploring_starts,
        autoreset_mode=AutoresetMode.SAME_STEP,
    )


def _wrapped(envs: VectorEnv, wrapper: Wrapper) -> VectorEnv:
    expected = "wrapper must turn a Gymnasium vector env into another, as a gymnasium.vector.VectorWrapper does"
    try:
        wrapped = wrapper(envs)
    except Exception as error:
        raise blamed(f"{expected}. It raised", error) from error
    if not isinstance(wrapped, VectorEnv) or wrapped.unwrapped is not envs.unwrapped:
        raise UserError(f"{expected}, not into {quoted(wrapped)}{line_of(wrapper)}")
    return wrapped


def _layers(envs: VectorEnv) -> list[VectorEnv]:
    """The wrappers around an env, outermost first."""
    return [envs, *_layers(envs.env)] if isinstance(envs, VectorWrapper) else []
