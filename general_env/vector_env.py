"""The Gymnasium vector environment, batched natively."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from general_env.errors import UserError, quoted, unknown, whole_number
from general_env.game import Game, row
from general_env.machine import require_memory
from general_env.matches import Matches, reset_options
from general_env.observations import encoder_for, observation_at
from general_env.opponents import resolve_opponent
from general_env.registry import RulesArgument, make_game
from general_env.rendering import RENDER_METADATA, checked_render_mode, render

_ADVICE = (
    "Take legal actions with `envs.action_space.sample(mask=tuple(info['action_mask']))`. With Stable-Baselines3, "
    "train with sb3-contrib's MaskablePPO."
)
_BYTES_PER_ENTRY = 32  # For each number of an observation or mask: the batched space's bounds, and working copies.


class GameVectorEnv(VectorEnv):
    metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        env_id: str | Game,
        *,
        num_envs: int = 1,
        rules: RulesArgument = None,
        players: int | None = None,
        opponent: object = None,
        seat: int | None = None,
        observation: str = "dict",
        strict: bool = False,
        exploring_starts: float = 0.0,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        self.game = env_id if isinstance(env_id, Game) else make_game(env_id, rules=rules, players=players)
        self.num_envs = whole_number("num_envs", num_envs, 1)
        self.render_mode = checked_render_mode(render_mode)
        self.autoreset_mode = _checked_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        unlimited = max_episode_steps in (None, -1)  # As in gymnasium.make.
        self.most_steps = None if unlimited else whole_number("max_episode_steps", max_episode_steps, 1)
        self._encoder = encoder_for(self.game, observation)
        entries = spaces.flatdim(self._encoder.space) + self.game.n_actions
        require_memory(self.num_envs * entries * _BYTES_PER_ENTRY, f"{self.num_envs:,} games", "Lower num_envs.")
        self.single_observation_space = self._encoder.space
        self.single_action_space = spaces.Discrete(self.game.n_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        agent = resolve_opponent(self.game, opponent)
        self.matches = Matches(
            self.game,
            self.num_envs,
            advice=_ADVICE,
            opponent=agent,
            seat=seat,
            strict=strict,
            exploring_starts=exploring_starts,
        )
        self._rows, self._all = np.arange(self.num_envs), np.ones(self.num_envs, bool)
        self._steps = np.zeros(self.num_envs, np.int64)  # Of each game, and counted only under a limit.

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            seed = whole_number("the seed, of which one serves all games,", seed, 0)
        position, reset_mask = reset_options(options, "position", "reset_mask")
        rows = self._rows if reset_mask is None else self._rows_to_reset(reset_mask)
        super().reset(seed=seed)
        self.matches.reset(self.np_random, position, rows)
        self._steps[rows] = 0
        return self._observe(illegal=np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        matches = self._running()
        if self.most_steps:  # Only now, so that a truncated game's last mask was that of its position.
            matches.over |= self._steps >= self.most_steps
        ended_before, movers = matches.over.copy(), matches.seats.copy()
        if self.autoreset_mode is AutoresetMode.DISABLED and ended_before.any():
            raise ResetNeeded(f"game {ended_before.argmax()} has ended: call reset(options={{'reset_mask': ...}})")
        all_rewards, illegal = matches.step(matches.checked_actions(actions))
        rewards = all_rewards[self._rows, movers]
        terminated, truncated = matches.over & ~ended_before, np.zeros(self.num_envs, bool)
        if self.most_steps:
            self._steps += 1
            truncated = (self._steps >= self.most_steps) & ~ended_before
        ended = terminated | truncated
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        endings = self._endings(ended, illegal) if same_step and ended.any() else {}
        if (rows := (ended if same_step else ended_before).nonzero()[0]).size:
            matches.deal(rows)
            self._steps[rows] = 0
        observation, info = self._observe(illegal)
        if matches.needs_all_rewards:
            info |= {"rewards": all_rewards, "_rewards": self._all.copy()}
        return observation, rewards, terminated, truncated, info | endings

    def action_masks(self) -> np.ndarray:
        """(games, actions): True for each legal action."""
        return self._running().mask.copy()

    def render(self) -> tuple[Any, ...] | None:
        view = self._running().observe()
        frames = tuple(render(self.game, row(view, index), self.render_mode) for index in range(self.num_envs))
        return None if frames[0] is None else frames

    def _running(self) -> Matches:
        if not self.matches.started:
            raise ResetNeeded("call reset() first")
        return self.matches

    def _rows_to_reset(self, reset_mask: Any) -> np.ndarray:
        chosen = np.asarray(reset_mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise UserError(
                f"reset_mask needs True or False for each of {self.num_envs} games, not {quoted(reset_mask)}"
            )
        if not (self.matches.started or chosen.all()):
            raise ResetNeeded("call reset() for all games first")
        return np.flatnonzero(chosen)

    def _observe(self, illegal: np.ndarray) -> tuple[Any, dict[str, Any]]:
        observation = self._encoder.encode(self.matches.observe())
        if self.render_mode == "human":
            self.render()
        return observation, self._info(self.matches.mask, illegal, self._all)

    def _info(self, mask: np.ndarray, illegal: np.ndarray, present: np.ndarray) -> dict[str, Any]:
        info = {
            "action_mask": mask.astype(np.int8),
            "illegal_action": illegal.copy(),
            "seat": self.matches.seats.copy(),
        }
        return info | {f"_{key}": present.copy() for key in info}

    def _endings(self, ended: np.ndarray, illegal: np.ndarray) -> dict[str, Any]:
        """The last observations and infos of the games that ended, in Gymnasium's layout."""
        rows = np.flatnonzero(ended)
        view = self.game.view(self.matches.state.take(rows), self.matches.seats[rows])
        last = self._encoder.encode(view)
        observations = np.full(self.num_envs, None, object)
        for index, game in enumerate(rows.tolist()):
            observations[game] = observation_at(last, index)
        mask = np.zeros_like(self.matches.mask)
        mask[:, 0] = ended
        if (unfinished := ~self.matches.over[rows]).any():  # They were truncated.
            mask[rows[unfinished]] = self.game.mask(view)[unfinished]
        info = self._info(mask, illegal, ended)
        return {"final_obs": observations, "_final_obs": ended.copy(), "final_info": info, "_final_info": ended.copy()}


def _checked_autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given in (mode, mode.value, mode.name):
            return mode
    raise UserError(unknown("autoreset_mode", given, [mode.name for mode in AutoresetMode]))
