"""A network as an `Agent`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from agents.nets.fast import reuse_freed_memory
from agents.system.threads import for_shares_of
from general_env.agent import Agent, best_legal
from general_env.game import Game, View, view_of
from general_env.observations import Encoder

if TYPE_CHECKING:  # A stored agent plays without torch.
    from torch import Tensor

    from agents.nets.network import Network

_CHUNK = 2048  # Rows a pass: enough to be fast, and few enough to stay in the processor's cache.


class NetworkAgent(Agent):
    """Takes the legal action with the highest output. In a game with secrets, a policy draws from their softmax."""

    is_thread_safe = False  # True if none of a user's code takes part.

    def __init__(
        self,
        game: Game,
        network: "Network",
        encoder: Encoder,
        has_q_values: bool = False,
        reward_scale: float = 1,
        algorithm: Any = None,
        is_policy: bool = True,
    ) -> None:
        """`reward_scale` is what the rewards were multiplied by in training, and `algorithm` what made the agent.

        `is_policy` is False if the outputs were not trained as logits, though they are not known to be Q-values.
        """
        self._describe(game, encoder, has_q_values, reward_scale, is_policy)
        self.network, self.algorithm = network.eval(), algorithm

    def _describe(
        self, game: Game, encoder: Encoder, has_q_values: bool, reward_scale: float, is_policy: bool = True
    ) -> None:
        super().__init__(game)
        reuse_freed_memory()
        self.reader = game  # The game as the network sees it. `game` may become one with more seats, or an earlier one.
        self.encoder, self.has_q_values, self.reward_scale = encoder, has_q_values, reward_scale
        self._is_policy = is_policy and not has_q_values
        self.mixes_moves = self._is_policy and game.mixes_moves

    @cached_property
    def model(self) -> Any:
        """A Stable-Baselines3 model that shares the agent's weights."""
        from agents.interop.sb3.models import model_of  # Only now, since nothing else in playing needs that library.

        return model_of(self.algorithm)

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._move(observation, mask, rng if self.mixes_moves else None)

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        if self.mixes_moves:
            return self._softmax(observation, mask)
        return (self._move(observation, mask)[:, np.newaxis] == np.arange(mask.shape[1])).astype(float)

    def opinion(self, view: View, mask: np.ndarray) -> tuple[str, np.ndarray]:
        """What the network thinks of each action, and in which unit: "probability", "chances" or "points" to come."""
        if not self.has_q_values:
            return "probability", self._softmax(view, mask)
        returns = self.preferences(view) / self.reward_scale
        if self.reader.players == 1 or self.reader.stakes:
            return "points", returns
        return "chances", (returns.clip(-1, 1) + 1) / 2

    def preferences(self, view: View, mask: np.ndarray | None = None) -> np.ndarray:
        """(games, actions): the logits or Q-values. With a `mask`, which saves work, only their order counts."""
        games = len(next(iter(view.values())))
        outputs = np.empty((games, self.game.n_actions), np.float32)
        if self.reader.n_actions != self.game.n_actions:
            mask = None

        def fill(share: slice) -> None:
            for start in range(share.start, share.stop, _CHUNK):
                rows = slice(start, min(start + _CHUNK, share.stop))
                observations = self._encoded(view_of(view, rows))
                outputs[rows] = self._outputs(observations, None if mask is None else mask[rows])[:, : outputs.shape[1]]

        if self.is_thread_safe:
            for_shares_of(games, fill)
        else:
            fill(slice(0, games))
        return outputs

    def expected_returns(self, view: View) -> np.ndarray:
        """(games, players), in the order of the seats, from a network that was trained by self-play."""
        values = self.network.on_arrays(self.network, self._encoded(view))[1] / self.reward_scale
        values = np.hstack([values, -values]) if values.shape[1] == 1 else values
        return np.take_along_axis(values, (np.arange(self.game.players) - view["seat"]) % self.game.players, axis=1)

    def outputs_and_values(self, observations: "Tensor") -> tuple["Tensor", "Tensor"]:
        """The unmasked logits or Q-values, and the seats' values. It can be traced."""
        return self.network.q_values(observations) if self.has_q_values else self.network(observations)

    def _outputs(self, observations: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
        """With a `mask`, only the order of the legal actions counts, which a dueling head's value does not change."""
        if self.has_q_values and (mask is None or self.network.has_modes):
            return self.network.on_arrays(self.outputs_and_values, observations)[0]
        return self.network.logits(observations, mask)

    def _predicted(self, view: View, mask: np.ndarray, deterministic: bool | None) -> np.ndarray:
        if deterministic is None:
            return self.act(view, mask, self._rng)
        return self._move(view, mask, self._rng if self._is_policy and not deterministic else None)

    def _move(self, view: View, mask: np.ndarray, rng: np.random.Generator | None = None) -> np.ndarray:
        """The best legal actions or, with `rng`, draws from the softmax by the Gumbel-max trick."""
        outputs = self.preferences(view, mask)
        return best_legal(outputs if rng is None else outputs + rng.gumbel(size=mask.shape).astype(np.float32), mask)

    def _softmax(self, view: View, mask: np.ndarray) -> np.ndarray:
        return special.softmax(np.where(mask, self.preferences(view).astype(float), -np.inf), axis=1)

    def _encoded(self, view: View) -> np.ndarray:
        """The network's input. A later version of a game shows more keys, which are 0 in the earlier one."""
        games, spaces = len(next(iter(view.values()))), self.reader.view_space.spaces.items()
        seen = {key: view[key] if key in view else np.zeros((games, *box.shape), box.dtype) for key, box in spaces}  # type: ignore[misc]
        return self.encoder.encode(seen)
