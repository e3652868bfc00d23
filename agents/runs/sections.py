"""The sections of a config. docs/training.md explains each key."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents.runs.usual_keys import USUAL_KEYS
from general_env.errors import quoted, unknown
from general_env.game import Game
from general_env.registry import canonical_id, make_game
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import ANY_CASE, LISTED, Real, Share, Steps, Whole

Count = Annotated[Whole, Field(ge=1)]
Seed = Annotated[Whole, Field(ge=0, lt=2**32)]
Rate = Annotated[Real, Field(gt=0)]
Weight = Annotated[Real, Field(ge=0)]
Name = Annotated[str, Field(min_length=1)]
PartName = Annotated[Name, ANY_CASE]  # Of something in the registry.

OUR_KEYS: list[str] = []  # Every dotted key. The whole config fills it in.
_MOST_ROWS = 4096  # Of a loaded model's buffer.


class Section(Settings):
    def __setstate__(self, state: dict[str, Any]) -> None:
        """The config in an earlier release's model lacks the later keys."""
        later = {key: field.default for key, field in type(self).model_fields.items()}
        super().__setstate__(state | {"__dict__": later | state["__dict__"]})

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

    @property
    def opponents(self) -> tuple[str, ...]:
        return (self.opponent,) if isinstance(self.opponent, str) else self.opponent or ()

    def game(self) -> Game:
        return make_game(self.id, rules=self.rules, players=self.players)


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
    muon: bool = True
    muon_learning_rate: Rate = 0.02
    muon_momentum: Annotated[Real, Field(ge=0, lt=1)] = 0.9
    muon_weight_decay: Weight = 0.0
    max_grad_norm: Rate = 1.0

    @model_validator(mode="after")
    def _nothing_ignored(self) -> Self:
        for key, field in type(self).model_fields.items():
            if key.startswith("muon_") and not self.muon and getattr(self, key) != field.default:
                raise Mistake((key,), f"optimizer.{key} contradicts 'muon: false', which would ignore it")
        return self


class Shape(NamedTuple):
    """How much an algorithm holds at once. The first two count the steps of each game."""

    steps_an_update: int
    buffer_steps: int
    buffer_key: str  # The key that sets it.
    batch_size: int | None = None
    keeps_next: bool = False  # Whether its buffer holds the next observations too.


class AlgorithmConfig(Section):
    """The section that is named after the run's algorithm."""

    def shape(self, games: int) -> Shape:
        raise NotImplementedError

    def for_playing(self, games: int) -> Self:
        """The same with a buffer that stays small, however large training's was."""
        shape = self.shape(games)
        return self.model_copy(update={shape.buffer_key: min(shape.buffer_steps * games**shape.keeps_next, _MOST_ROWS)})


class PPOConfig(AlgorithmConfig):
    rollout_steps: Count = 4
    batch_size: Count = 1000
    epochs: Annotated[Count, Field(le=1000)] = 1
    gamma: Share = 1.0
    gae_lambda: Share = 0.35
    clip_range: Rate = 0.2
    entropy_start: Weight = 0.06
    entropy_end: Weight = 0.002
    log_barrier: Weight = 0.0
    value_weight: Weight = 0.5
    normalize_advantage: bool = False

    def shape(self, games: int) -> Shape:
        return Shape(
            self.rollout_steps, self.rollout_steps, "rollout_steps", min(self.batch_size, games * self.rollout_steps)
        )


class DQNConfig(AlgorithmConfig):
    replay_steps: Count = 64
    batch_size: Count = 1000
    updates: Annotated[Count, Field(le=1000)] = 1
    warmup_steps: Annotated[Whole, Field(ge=0)] = 0
    gamma: Share = 1.0
    tau: Annotated[Real, Field(gt=0, le=1)] = 0.05
    epsilon_start: Share = 0.3
    epsilon_end: Share = 0.3

    def shape(self, games: int) -> Shape:
        return Shape(1, self.replay_steps, "replay_steps", self.batch_size, keeps_next=True)


class _UsersConfig(AlgorithmConfig):
    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        return unknown("key", key, cls.model_fields)


class RuleConfig(_UsersConfig):
    """A `LearningRule`'s section. Subclasses add their own keys."""

    rollout_steps: Count = 4

    def shape(self, games: int) -> Shape:
        return Shape(self.rollout_steps, self.rollout_steps, "rollout_steps")


class StockConfig(_UsersConfig):
    """A stock Stable-Baselines3 class's section, whose keys are that class's."""

    def shape(self, games: int) -> Shape:
        own = vars(self)
        if "buffer_size" not in own:
            return Shape(own["n_steps"], own["n_steps"], "n_steps", own.get("batch_size"))
        return Shape(own["train_freq"], own["buffer_size"] // games, "buffer_size", own["batch_size"], keeps_next=True)


class EvaluationConfig(Section):
    steps: Steps = 200_000
    games: Count = 1000
