"""sb3-contrib's `MaskablePPO` on our games and network."""

from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from agents.config.schema import Config
from agents.interop.sb3.zips import agent_for_model
from agents.nets.mlp import MLP
from experiments.peers.peer import Games, Tuning, optimizer_named
from general_env.agent import Agent


class Maskable:
    def __init__(self, config: Config, tuning: Tuning) -> None:
        torch.distributions.Distribution.set_default_validate_args(False)  # These checks only cost time.
        torch.manual_seed(config.seed)
        games, self._tuning = Games(config, tuning), tuning
        settings: Any = config.settings
        self._model = MaskablePPO(
            "MlpPolicy",
            games,
            n_steps=tuning.rollout_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=tuning.gae_lambda,
            policy_kwargs={
                "features_extractor_class": _Extractor,
                "features_extractor_kwargs": {"network": games.network(), "whole": tuning.our_heads},
                "ortho_init": not tuning.our_heads,
                "net_arch": [],
                "optimizer_class": optimizer_named(tuning.optimizer),
            },
            seed=config.seed,
            device="cpu",
            **tuning.own,
        )
        if tuning.our_heads:  # The extractor then gives the logits and the value themselves.
            policy: Any = self._model.policy
            policy.action_net, policy.value_net = _Columns(slice(-1)), _Columns(slice(-1, None))
        self._model.set_logger(Logger(None, []))
        self.agent: Agent = agent_for_model(self._model, games.game, games.encoder)
        self.agent.sweepable = True

    def advance(self, remaining: float) -> int:
        self._model.lr_schedule = lambda _: remaining * self._tuning.learning_rate
        self._model.ent_coef = remaining * self._tuning.entropy
        return self._model.learn(1, reset_num_timesteps=False).num_timesteps


class _Extractor(BaseFeaturesExtractor):
    def __init__(self, observation_space: Any, network: MLP, whole: bool) -> None:
        super().__init__(observation_space, network.value.in_features)
        self.network, self._whole = network, whole

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return torch.cat(self.network(vectors), 1) if self._whole else self.network.trunk(vectors)


class _Columns(torch.nn.Module):
    def __init__(self, columns: slice) -> None:
        super().__init__()
        self._columns = columns

    def forward(self, outputs: torch.Tensor) -> torch.Tensor:
        return outputs[:, self._columns]
