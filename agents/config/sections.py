"""The sections of a config. docs/training.md explains each key."""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents.config.usual_keys import USUAL_KEYS
from general_env.errors import quoted, unknown
from general_env.game import Game
from general_env.registry import canonical_id, game_from
from general_env.settings.document import Document
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import ANY_CASE, LISTED, Real, Share, Steps, Whole

Count = Annotated[Whole, Field(ge=1)]
Seed = Annotated[Whole, Field(ge=0, lt=2**32)]
Rate = Annotated[Real, Field(gt=0)]
Weight = Annotated[Real, Field(ge=0)]
Name = Annotated[str, Field(min_length=1)]
PartName = Annotated[Name, ANY_CASE]  # Of something in the registry.

OUR_KEYS: list[str] = []  # Every dotted key. The whole config fills it in.


class Section(Settings):
    """A part of a config, whose unknown keys get advice."""

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        """A key of another tool, or one of ours in the wrong section, is told where it belongs."""
        if key in USUAL_KEYS:
            return f"unknown key {quoted(key)}. {USUAL_KEYS[key]}"
        if homes := [f"'{name}'" for name in OUR_KEYS if name.rpartition(".")[2] == key]:
            return f"unknown key {quoted(key)} here. Did you mean {' or '.join(homes)}?"
        return super()._unknown_key(key)


def _opponents(given: Any) -> str | tuple[str, ...] | None:
    names = given if isinstance(given, list | tuple) else [given]
    if given is not None and not (names and all(name and isinstance(name, str) for name in names)):
        raise ValueError(f"must be a name, or a list of names such as [self, heuristic], not {quoted(given)}")
    return tuple(names) if len(names) > 1 else names[0]


class EnvConfig(Section):
    id: Annotated[str, AfterValidator(canonical_id)] = "General-v0"
    rules: dict[str, Any] | None = None
    players: Count | None = None
    mix: tuple[dict[str, Any], ...] = ()  # See mix.py.
    opponent: Annotated[Any, BeforeValidator(_opponents)] = None  # A name, or a tuple of them.
    past_selves: Annotated[Count, Field(le=100)] = 5
    past_steps: Steps = 1_000_000
    observation: PartName = "features"
    wrappers: Annotated[tuple[PartName, ...], LISTED] = ()
    num_envs: Count = 1000
    exploring_starts: Share = 0.5
    # No key of a config. A stored run's summary gives it, so that the run keeps the reward that it was trained with.
    stakes: Annotated[bool | None, Field(exclude=True)] = None

    @property
    def opponents(self) -> tuple[str, ...]:
        return (self.opponent,) if isinstance(self.opponent, str) else self.opponent or ()

    def game(self) -> Game:
        game = game_from(self.id, Document(dict(self.rules or {})), self.players)
        return game if self.stakes is None else game.rewarding(stakes=self.stakes)


class NetworkConfig(Section):
    kind: Annotated[Literal["mlp", "graph"], ANY_CASE] = "mlp"
    width: Count = 128
    depth: Annotated[Count, Field(le=64)] = 3
    layer_norm: bool = True
    policy: PartName | None = None
    # Both read the game's own features. Left out, they are on wherever those are observed.
    group_actions: bool | None = None
    scale_value: bool | None = None


class OptimizerConfig(Section):
    learning_rate: Rate = 0.003
    adam_momentum: Annotated[Real, Field(ge=0, lt=1)] = 0.9
    muon: bool = True
    muon_learning_rate: Rate = 0.02
    muon_momentum: Annotated[Real, Field(ge=0, lt=1)] = 0.9
    muon_steps: Annotated[Count, Field(le=20)] = 5  # Of the Newton-Schulz iteration.
    muon_weight_decay: Weight = 0.0
    max_grad_norm: Rate = 1.0

    @model_validator(mode="after")
    def _nothing_ignored(self) -> Self:
        for key, field in type(self).model_fields.items():
            if key.startswith("muon_") and not self.muon and getattr(self, key) != field.default:
                raise Mistake((key,), f"optimizer.{key} contradicts 'muon: false', which would ignore it")
        return self


class Shape(NamedTuple):
    """How much experience an algorithm handles at once. The steps are those of each game."""

    rollout_steps: int  # Between two updates.
    kept_steps: int  # In its rollout or replay buffer.
    kept_key: str  # The key that sets `kept_steps`.
    batch_size: int | None = None


class AlgorithmConfig(Section):
    """The section that is named after the run's algorithm."""

    needs_play: ClassVar[bool] = False  # True if it cannot learn from a recorded dataset.
    usual_opponent: ClassVar[str] = "random"  # Unless `env.opponent` names one.
    reads_scorecards: ClassVar[bool] = False  # True if it reads dice cards by itself, at a table of any size.

    def shape(self, games: int) -> Shape:
        raise NotImplementedError


class PPOConfig(AlgorithmConfig):
    needs_play = True

    rollout_steps: Count = 4  # The steps of each game in a rollout.
    batch_size: Count = 1000  # The samples in a minibatch.
    epochs: Annotated[Count, Field(le=1000)] = 1  # The passes over a rollout.
    gamma: Share = 1.0  # The discount.
    gae_lambda: Share = 0.35
    value_lambda: Share | None = None  # For the values' targets. Left out, it is `gae_lambda`.
    forecast_start: Share = 0.0  # The share of each next value that is the game's own forecast. It changes linearly.
    forecast_end: Share = 0.0
    clip_range: Rate = 0.2
    entropy_start: Weight = 0.06  # The weight of the entropy bonus, which falls linearly.
    entropy_end: Weight = 0.002
    log_barrier: Weight = 0.0  # Adds this much of the legal actions' mean log-probability to the entropy.
    value_weight: Weight = 0.5  # The weight of the value loss.
    normalize_advantage: bool = False  # Within each minibatch.
    kept_share: Annotated[Real, Field(gt=0, le=1)] = 1.0  # Of a rollout's moves, drawn by their squared advantage.

    def shape(self, games: int) -> Shape:
        batch_size = min(self.batch_size, games * self.rollout_steps)
        return Shape(self.rollout_steps, self.rollout_steps, "rollout_steps", batch_size)


class DQNConfig(AlgorithmConfig):
    replay_steps: Count = 64  # The steps of each game that the replay buffer holds.
    batch_size: Count = 1000  # The samples in a minibatch.
    updates: Annotated[Count, Field(le=1000)] = 1  # The gradient steps after each step of all games.
    warmup_steps: Annotated[Whole, Field(ge=0)] = 0  # The random decisions before the first gradient step.
    gamma: Share = 1.0  # The discount.
    tau: Annotated[Real, Field(gt=0, le=1)] = 0.05  # The rate of the target network's Polyak averaging.
    epsilon_start: Share = 0.3  # The share of random moves, which changes linearly.
    epsilon_end: Share = 0.3

    def shape(self, games: int) -> Shape:
        return Shape(1, self.replay_steps, "replay_steps", self.batch_size)


class LookaheadConfig(AlgorithmConfig):
    needs_play = True
    usual_opponent = "self"
    reads_scorecards = True

    batch_size: Count = 384  # The positions in a minibatch.
    replay_size: Count = 4000  # The newest positions, from which those are drawn.
    leads: Annotated[Count, Field(le=1000)] = 12  # With which each set of cards is tried.
    epsilon: Share = 0.1  # The share of turns that end in a random box.

    def shape(self, games: int) -> Shape:
        return Shape(1, max(self.replay_size // games, 1), "replay_size", self.batch_size)


class _UsersConfig(AlgorithmConfig):
    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        return unknown("key", key, cls.model_fields)


class OwnConfig(_UsersConfig):
    """The section of a user's `Algorithm` or `LearningRule`. Subclasses add their own keys."""

    rollout_steps: Count = 4  # The steps of each game in a rollout.

    def shape(self, games: int) -> Shape:
        return Shape(self.rollout_steps, self.rollout_steps, "rollout_steps")


class StockConfig(_UsersConfig):
    """The section of a stock Stable-Baselines3 class, whose keys are that class's."""

    needs_play = True

    def shape(self, games: int) -> Shape:
        own = vars(self)
        if "buffer_size" not in own:
            return Shape(own["n_steps"], own["n_steps"], "n_steps", own.get("batch_size"))
        return Shape(own["train_freq"], own["buffer_size"] // games, "buffer_size", own["batch_size"])


class EvaluationConfig(Section):
    steps: Steps = 200_000
    games: Count = 1000
    final_games: Count | None = None  # Of the baselines' and the last evaluation. Left out, it depends on the game.
