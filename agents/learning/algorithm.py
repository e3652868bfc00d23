"""The protocol that PPO, DQN and users' algorithms share, and what the trainer gives to each of them."""

import contextlib
import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from agents.config.encoding import encoder_of, input_size
from agents.config.parts import Parts
from agents.config.schema import Config
from agents.config.sections import AlgorithmConfig, OwnConfig
from agents.learning.agent import NetworkAgent
from agents.learning.collecting import collect
from agents.learning.envs import Env
from agents.learning.mixed_env import Maps
from agents.learning.observer import Observer
from agents.learning.positions import Positions
from agents.learning.rollout import Rollout
from agents.learning.states import WholeState
from agents.nets.graph import GraphNetwork, MixedGraphNetwork
from agents.nets.mlp import MLP
from agents.nets.network import Choice, Network, OwnNetwork
from agents.nets.optimizer import gradient_step
from agents.system.errors import RunError
from general_env.agent import Agent
from general_env.errors import UserError, quoted
from general_env.game import Game, View
from general_env.plugins import blamed, came_through_users_code, line_of


class Algorithm(ABC):
    """A way to learn. The trainer plays the games with `act`, and hands each rollout to `update`.

    Subclasses define `update`, and any of `make_network`, `setup`, `act` and `make_agent`. To play a finished run,
    only `make_network` and `make_agent` are called, so all that the agent needs must be in the network.
    """

    Settings: ClassVar[type[AlgorithmConfig]] = OwnConfig  # Subclass it, with a default for each key of your section.
    network_name: ClassVar[str] = "network"  # What the stored weights' names begin with.
    learns_q_values: ClassVar[bool] = False  # Whether the network's outputs are read through its dueling head.

    settings: Any  # The config's section of the algorithm's name.
    game: Game
    device: torch.device
    inputs: int  # The length of an observation.
    network: Any  # What `make_network` returned.
    rng: np.random.Generator
    steps: int  # The decisions made before the rollout in hand.
    progress: float  # Runs from 0 to 1 as the learning rates fall to 0.

    def __init__(self, config: Config, parts: Parts, game: Game, device: str = "cpu", maps: Maps | None = None) -> None:
        """With `maps`, the network reads the observations of a mix."""
        self.config, self.parts, self._maps = config, parts, maps
        self.settings, self.game, self.device = config.settings, game, torch.device(device)
        self.encoder = encoder_of(config, parts, game)
        self.inputs = input_size(self.encoder)
        self.rng, self.steps, self.progress = np.random.default_rng([config.seed, 2]), 0, 0.0
        self.figures: dict[str, float] = {}  # What was recorded since the last point of the curves.
        self.average_gradient: Callable[[Tensor], None] | None = None  # Over the run's processes, if it has several.
        self._given = {*vars(self), "_given", "network", "base_network"}  # All else is the algorithm's own state.
        with blaming_the_user("the network cannot be built"):
            self.network = self.make_network()
        if not isinstance(self.network, nn.Module):
            raise UserError(f"make_network must give a torch module, not {quoted(self.network)}")
        self.network.to(self.device)
        # The same object as `network`, unless that is a user's plain module.
        self.base_network: Network = self.network if isinstance(self.network, Network) else OwnNetwork(self.network)

    # Yours to define.

    def make_network(self) -> nn.Module:
        """The module whose weights the run stores. By default it is the one that the config's `network` describes."""
        config, policy = self.config, self.parts.one("policy")
        if policy is not None:
            return policy.network_for(self)
        given = self.inputs, self.game, config.network, config.valued_seats
        if self._maps:
            return MixedGraphNetwork(*given, self.encoder.form, self._maps.wiring, self._maps.actions)
        return GraphNetwork(*given, self.encoder.form) if config.fits_any_map else MLP(*given)

    def setup(self) -> None:  # noqa: B027
        """Make what only training needs, such as a target network. All that is kept on `self` is checkpointed."""

    def act(self, positions: Positions) -> Choice | Tensor | np.ndarray:
        """A legal action for each game in training. By default it is drawn from the softmax of the outputs."""
        return self.base_network.sample(positions.observations, positions.masks, self.rng)

    @abstractmethod
    def update(self, rollout: Rollout) -> None:
        """Learn from one rollout."""

    def make_agent(self) -> Agent:
        """The finished agent. By default it plays by the network's outputs."""
        given = self.game, self.base_network, self.encoder, self.learns_q_values, self.game.reward_scale
        return NetworkAgent(*given, algorithm=self, is_policy=self.learns_policy)

    @property
    def learns_policy(self) -> bool:
        """Whether the outputs are logits, from which the finished agent may draw. They are if `act` draws from them."""
        return type(self).act is Algorithm.act

    # Yours to call.

    def descend(self, loss: Tensor) -> None:
        """Take one step of the run's optimiser down a loss, with the gradient clipped to `optimizer.max_grad_norm`."""
        self._gradient_step(loss)
        self.record("train/loss", loss)

    def record(self, tag: str, value: float | Tensor) -> None:
        """Give a curve, such as "train/entropy", its value for the next point."""
        self.figures[tag] = float(value.detach() if isinstance(value, Tensor) else value)

    def encode(self, view: View) -> Tensor:
        """A view of `game` as observations for the network."""
        return torch.as_tensor(self.encoder.encode(view), device=self.device)

    def between(self, start: float, end: float) -> float:
        """The value of a linear schedule at this `progress`."""
        return start + self.progress * (end - start)

    @functools.cached_property
    def optimizer(self) -> torch.optim.Optimizer:
        """The network's optimiser, with the `optimizer.*` settings. Its learning rates fall linearly to 0."""
        return self.base_network.make_optimizer(self.config.optimizer)

    # The trainer's side.

    @classmethod
    def brings_own_network(cls) -> bool:
        """Whether `make_network` ignores `network.*`: no method calls the default one or reads the config."""
        if cls.make_network is Algorithm.make_network:
            return False
        own = [part for kind in cls.__mro__[: cls.__mro__.index(Algorithm)] for part in vars(kind).values()]
        used = {name for part in own if inspect.isfunction(part) for name in part.__code__.co_names}
        return not {"make_network", "config"} & used

    def start(self, env: Env) -> WholeState:
        """Get ready to train, and return what saves and restores all that is kept beside the network."""
        given = {name: getattr(self, name) for name in self._given}
        with blaming_the_user("the algorithm failed"):
            self.setup()
        for name in given:
            if getattr(self, name) is not given[name]:
                advice = "Return yours from make_network" if name == "network" else "Choose another name"
                raise UserError(f"setup replaces self.{name}, which the trainer gives. {advice}{line_of(self.setup)}")
        return WholeState(self, self.device, skip={*given, "optimizer"})

    def advance(self, env: Env, observer: Observer) -> None:
        """Collect one rollout, and learn from it."""
        for group in self.optimizer.param_groups:
            group.setdefault("initial_lr", group["lr"])
            group["lr"] = (1 - self.progress) * group["initial_lr"]
        self.record("train/learning_rate", self.optimizer.param_groups[0]["lr"])
        self.base_network.eval()
        rollout = collect(env, self.config.shape.rollout_steps, self._choose, self.state_values, self.device, observer)
        self.base_network.train()
        with blaming_the_user("the algorithm failed"):
            self.update(rollout)

    def weights(self) -> nn.Module:
        """The network, as a module whose `state_dict` has the names that a run folder stores."""
        return self.base_network.saved_as(self.network_name)

    def _gradient_step(self, loss: Tensor) -> None:
        gradient_step(self.optimizer, loss, self.config.optimizer.max_grad_norm, self.average_gradient)

    def _choose(self, positions: Positions) -> Choice:
        with blaming_the_user("the algorithm failed"):
            answer = self.act(positions)
        choice = answer if isinstance(answer, Choice) else Choice(torch.as_tensor(answer))
        require_legal(choice.actions, positions.masks, self.act)
        return choice._replace(actions=choice.actions.to(self.device, torch.int64))

    def state_values(self, observations: Tensor) -> Tensor:
        """The (games, valued seats) values alone. Masks that are all False let the network skip its action head."""
        actions = self._maps.actions if self._maps else self.game.n_actions
        return self.base_network(
            observations, torch.zeros(len(observations), actions, dtype=torch.bool, device=self.device)
        )[1]


def require_legal(actions: Tensor, masks: Tensor, chooser: Callable[..., object]) -> None:
    """Raise a `UserError`, which names the function that chose them, unless there is a legal action for each game."""
    chosen, legal = actions.numpy(force=True), masks.numpy(force=True)
    in_space = chosen.shape == (len(legal),) and chosen.dtype.kind in "iu" and chosen.min() >= 0
    if not (in_space and chosen.max() < legal.shape[1] and legal[np.arange(len(legal)), chosen].all()):
        raise UserError(f"{chooser.__name__} must give a legal action for each game{line_of(chooser)}")


@contextlib.contextmanager
def blaming_the_user(what: str) -> Iterator[None]:
    """Turn an error that came through a user's code into a `UserError` that quotes their line."""
    try:
        yield
    except Exception as error:
        if isinstance(error, RunError) or not came_through_users_code(error):
            raise
        raise blamed(what, error) from error
