"""The single Gymnasium environment, which runs a batch of one game."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from general_env.game import row
from general_env.matches import Matches, reset_options
from general_env.observations import encoder_for
from general_env.opponents import resolve_opponent
from general_env.registry import RulesArgument, make_game
from general_env.rendering import RENDER_METADATA, checked_render_mode, render

_ADVICE = (
    "Take a legal action with `env.action_space.sample(mask=info['action_mask'])`, or train with sb3-contrib's "
    "MaskablePPO."
)
_INT8 = np.dtype(np.int8)


class GameEnv(gymnasium.Env):
    metadata = RENDER_METADATA

    def __init__(
        self,
        env_id: str,
        *,
        rules: RulesArgument = None,
        players: int | None = None,
        opponent: object = None,
        seat: int | None = None,
        observation: str = "dict",
        strict: bool = False,
        exploring_starts: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        self.game = make_game(env_id, rules=rules, players=players)
        self.render_mode = checked_render_mode(render_mode)
        self._encoder = encoder_for(self.game, observation)
        self._is_dict = observation == "dict"
        self.observation_space = self._encoder.space
        self.action_space = gymnasium.spaces.Discrete(self.game.n_actions)
        agent = resolve_opponent(self.game, opponent)
        self._matches = Matches(
            self.game, 1, advice=_ADVICE, opponent=agent, seat=seat, strict=strict, exploring_starts=exploring_starts
        )

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._matches.reset(self.np_random, *reset_options(options, "position"))
        return self._observe(illegal=False)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        matches = self._running()
        mover = matches.seats.item()
        rewards, illegal = matches.step_one(action)
        observation, info = self._observe(illegal)
        if matches.needs_all_rewards:
            info["rewards"] = rewards[0]
        return observation, rewards.item(mover), matches.over.item(), False, info

    def action_masks(self) -> np.ndarray:
        """True for each legal action."""
        return self._running().mask[0].copy()

    def render(self) -> Any:
        matches = self._running()
        return render(self.game, row(matches.observe(), 0), self.render_mode)

    def _running(self) -> Matches:
        if not self._matches.started:
            raise ResetNeeded("call reset() first")
        return self._matches

    def _observe(self, illegal: bool) -> tuple[Any, dict[str, Any]]:
        matches = self._matches
        observation = matches.observe_one() if self._is_dict else self._encoder.encode(matches.observe())[0]
        if self.render_mode == "human":
            self.render()
        mask = matches.mask[0].astype(_INT8)
        return observation, {"action_mask": mask, "illegal_action": illegal, "seat": matches.seats.item()}
