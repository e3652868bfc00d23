"""A researcher's `LearningRule`, on PPO's way of playing a rollout."""

import copy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from agents.learning.network import masked
from agents.learning.network_agent import outputs_and_values
from agents.learning.ppo import PPO, Policy, TurnTakingBuffer
from agents.learning.rule_states import lasting_parts, restored, stored
from agents.runs.config import Config
from agents.runs.learning_rule import LearningRule, Rollout
from agents.system.errors import RunError
from general_env.errors import UserError
from general_env.game import Game
from general_env.plugins import blamed, line_of

_GIVEN = ("settings", "network", "descend", "record", "progress")


class _MaskedNetwork(nn.Module):
    def __init__(self, policy: Any) -> None:
        super().__init__()
        self.policy = policy

    def forward(
        self, observations: torch.Tensor, masks: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        outputs, values = outputs_and_values(self.policy, observations)
        assert values is not None
        return masked(outputs, masks), values

    def __deepcopy__(self, memo: dict[int, Any]) -> "_MaskedNetwork":
        """As for a target network, which needs no optimiser."""
        return _MaskedNetwork(copy.deepcopy(self.policy, memo | {id(self.policy.optimizer): None}))


class RuleModel(PPO):
    rule: LearningRule

    @classmethod
    def build(cls, config: Config, game: Game, env: Any, policy: Any, **common: Any) -> "RuleModel":
        steps = config.settings.rollout_steps
        model = cls(
            policy or Policy,
            env,
            policy_kwargs=None if policy else {"game": game, "config": config},
            n_steps=steps,
            batch_size=max(2, steps * env.num_envs),
            normalize_advantage=False,
            rollout_buffer_class=TurnTakingBuffer,
            rollout_buffer_kwargs={"reward_scale": game.reward_scale},
            **common,
        )
        model.rule = rule = model._users(config.algorithm.code)
        rule.settings, rule.network, rule.descend = config.settings, _MaskedNetwork(model.policy), model._descend_on
        rule.record, rule.progress = partial(_record, model), 0.0
        return model

    def begin(self) -> None:
        self._users(self.rule.setup)
        self._made_in_setup = set(lasting_parts(self._own_state()))
        self.snapshot()  # Refuses now what no checkpoint could hold.

    def follow_schedules(self) -> float:
        self.rule.progress = 1 - (remaining := super(PPO, self).follow_schedules())
        return remaining

    @torch.no_grad()
    def _act(self, vectors: torch.Tensor, masks: np.ndarray) -> tuple[np.ndarray, torch.Tensor, torch.Tensor]:
        if type(self.rule).choose is LearningRule.choose:
            return super()._act(vectors, masks)
        allowed = torch.as_tensor(masks, device=self.device)
        outputs, values = self.rule.network(vectors.to(self.device), allowed)
        actions = torch.as_tensor(self._users(self.rule.choose, outputs.clone(), allowed.clone()), device=self.device)
        in_space = actions.shape == values.shape and not actions.is_floating_point()
        if not (
            in_space
            and ((actions >= 0) & (actions < masks.shape[1])).all()
            and allowed.gather(1, actions.long()[:, None]).all()
        ):
            raise UserError(f"choose must give a legal action for each game{line_of(self.rule.choose)}")
        log_probs = outputs.log_softmax(1).gather(1, actions.long()[:, None])[:, 0]
        return actions.long().cpu().numpy(), values[:, None], log_probs

    def train(self) -> None:
        self.policy.set_training_mode(True)
        self._n_updates += 1
        self._users(self.rule.update, self._rollout())

    def _rollout(self) -> Rollout:
        buffer, env = self.rollout_buffer, self.env
        assert env is not None

        def shifted(steps: np.ndarray, last: Any) -> np.ndarray:
            return np.concatenate([steps[1:], last[np.newaxis]])

        columns = (
            buffer.observations,
            buffer.action_masks,
            buffer.actions[..., 0].astype(np.int64),
            buffer.log_probs,
            buffer.values,
            buffer.rewards,
            shifted(buffer.observations, self._last_obs),
            shifted(buffer.action_masks, self.masks_of(env)),
            np.float32(1 - 2 * buffer.passed) * (shifted(buffer.episode_starts, self._last_episode_starts) == 0),
        )
        rows = (torch.tensor(column, device=self.device).flatten(0, 1) for column in columns)
        return Rollout(*rows, torch.tensor(buffer.last_values[:, 0], device=self.device))  # type: ignore[call-arg]

    def _descend_on(self, loss: torch.Tensor) -> None:
        self.policy.optimizer.zero_grad()
        loss.backward()
        self.descend()
        self.logger.record("train/loss", loss.item())

    @staticmethod
    def _users(function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except RunError:
            raise
        except Exception as error:
            raise blamed("the learning rule failed", error) from error

    def _own_state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self.rule).items() if name not in _GIVEN}

    def snapshot(self) -> dict[str, Any]:
        for name in set(lasting_parts(self._own_state())) - self._made_in_setup:
            raise UserError(f"the learning rule must make {name} in setup, or a resumed run could not have it")
        return super().snapshot() | {"rule": stored(self._own_state())}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        vars(self.rule).update(restored(saved["rule"], self._own_state(), self.device))

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "rule"]


def _record(model: RuleModel, tag: str, value: float) -> None:
    model.logger.record(tag, float(value.detach() if torch.is_tensor(value) else value))
