"""The typed settings of a training run. docs/training.md explains each."""

import functools
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, create_model, model_validator

from agents.runs.sections import (
    OUR_KEYS,
    AlgorithmConfig,
    Count,
    DQNConfig,
    EnvConfig,
    EvaluationConfig,
    Name,
    NetworkConfig,
    OptimizerConfig,
    PartName,
    PPOConfig,
    Section,
    Seed,
    Shape,
    StockConfig,
)
from agents.system import registry
from general_env.game import Game
from general_env.observations import FORMS
from general_env.opponents import SELF
from general_env.settings.document import dotted
from general_env.settings.model import Mistake
from general_env.settings.values import ANY_CASE, LISTED, Steps, Whole

PAST = "past"  # As an opponent: earlier copies of the network that is being trained.


class AlgorithmKind(NamedTuple):
    """What the registry holds of an algorithm."""

    section: type[AlgorithmConfig]
    code: Any = None  # A user's `LearningRule`, or a stock Stable-Baselines3 class.


_OURS: dict[str, type[AlgorithmConfig]] = {"ppo": PPOConfig, "dqn": DQNConfig}
for _name, _section in _OURS.items():
    registry.add("algo", _name, AlgorithmKind(_section))


class Config(Section):
    algo: PartName = "ppo"
    label: Annotated[Name, Field(max_length=60)] | None = None
    env: EnvConfig = EnvConfig()
    seed: Seed = 0
    init_from: Name | None = None
    total_steps: Steps = 5_000_000
    earlier_stages: tuple[Steps, ...] = ()
    checkpoint_steps: Steps = 1_000_000
    keep_checkpoints: Annotated[Whole, Field(ge=2)] = 3
    log_steps: Steps = 40_000
    threads: Annotated[Count, Field(le=1024)] = 1
    device: Annotated[str, ANY_CASE] = "auto"
    precision: Annotated[Literal["auto", "float32", "bfloat16"], ANY_CASE] = "auto"
    custom: tuple[Literal["policy", "features", "wrapper"], ...] = ()
    callbacks: Annotated[tuple[PartName, ...], LISTED] = ()
    evaluation: EvaluationConfig = EvaluationConfig()
    network: NetworkConfig = NetworkConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    ppo: PPOConfig = PPOConfig()
    dqn: DQNConfig = DQNConfig()

    @property
    def stage_ends(self) -> tuple[int, ...]:
        return (*self.earlier_stages, self.total_steps)

    @property
    def algorithm(self) -> AlgorithmKind:
        return registry.lookup("algo", self.algo)

    @property
    def settings(self) -> Any:
        """The algorithm's own section."""
        return getattr(self, self.algo)

    @property
    def shape(self) -> Shape:
        return self.settings.shape(self.env.num_envs)

    @property
    def steps_per_update(self) -> int:
        return self.env.num_envs * self.shape.steps_an_update

    @property
    def valued_seats(self) -> int:
        """How many values the network gives. Self-play for more than two needs one for each seat."""
        players = max(table["players"] for table in self.env.mix) if self.env.mix else self.env.players or 1
        return players if players > 2 and SELF in map(str.lower, self.env.opponents) else 1

    @property
    def has_own_policy(self) -> bool:
        return "policy" in self.custom or self.network.policy is not None

    @property
    def has_own_features(self) -> bool:
        return "features" in self.custom or self.env.observation not in FORMS

    def named_parts(self) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        """What it takes from the registry, as (kind, name), by the key that names it."""
        return {
            ("algo",): [("algo", self.algo)],
            ("env", "id"): [("game", self.env.id)],
            ("env", "observation"): [("features", self.env.observation)],
            ("env", "wrappers"): [("wrapper", name) for name in self.env.wrappers],
            ("network", "policy"): [("policy", name) for name in [self.network.policy] if name],
            ("callbacks",): [("callback", name) for name in self.callbacks],
        }

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=_OURS.keys() - {self.algo})

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        if key in registry.PARTS["algo"]:
            return f"the section '{key}' is for 'algo: {key}', and would be ignored here"
        return super()._unknown_key(key)

    @model_validator(mode="after")
    def _without_contradictions(self) -> Self:
        for idle in _OURS.keys() - {self.algo}:
            if given := getattr(self, idle).model_fields_set:
                cause = f"{idle}.{min(given)} contradicts 'algo: {self.algo}', which would ignore it"
                raise Mistake((idle, min(given)), cause)
        if list(self.stage_ends) != sorted(set(self.stage_ends)):
            raise Mistake(("total_steps",), "earlier_stages must rise, and total_steps must lie beyond them")
        if self.device != "auto" and self.device.partition(":")[0] not in ("cpu", "cuda"):
            raise Mistake(("device",), f"device must be auto, cpu, cuda or cuda:N, not {self.device[:40]!r}")
        if self.algo == "dqn" and self.dqn.warmup_steps >= self.stage_ends[0]:
            raise Mistake(("dqn", "warmup_steps"), "dqn.warmup_steps leaves none of total_steps to learn in")
        samples = self.steps_per_update
        last_batch = samples % self.ppo.batch_size or self.ppo.batch_size
        if self.algo == "ppo" and self.ppo.normalize_advantage and last_batch == 1:
            cause = f"ppo.normalize_advantage needs two samples, and the last batch of {samples:,} would hold one"
            raise Mistake(("ppo", "normalize_advantage"), cause)
        self._check_graph()
        self._check_own_parts()
        return self

    @property
    def fits_any_map(self) -> bool:
        return self.network.kind == "graph"

    def _check_graph(self) -> None:
        if self.env.mix and not self.fits_any_map:
            raise Mistake(("env", "mix"), "env.mix needs network.kind: graph, whose weights fit any map")
        if self.env.mix and (self.algo != "ppo" or self.has_own_features or PAST in self.env.opponents):
            raise Mistake(("env", "mix"), f"env.mix is for ppo, on the game's own features, and without '{PAST}'")
        if len(self.env.mix) > self.env.num_envs:
            raise Mistake(("env", "num_envs"), "env.num_envs must give each table of env.mix at least one game")
        clashes = {
            f"algo: {self.algo}": isinstance(self.settings, DQNConfig | StockConfig),
            "a policy of yours": self.has_own_policy,
            "precision: bfloat16": self.precision == "bfloat16",
            f"env.observation: {self.env.observation}": self.env.observation in ("flat", "dict"),
            "network.layer_norm: false": not self.network.layer_norm,
        }
        if self.fits_any_map and (clash := next((name for name in clashes if clashes[name]), None)):
            raise Mistake(("network", "kind"), f"network.kind: graph does not work with {clash}")

    def _check_own_parts(self) -> None:
        if self.precision == "bfloat16" and self.has_own_policy:
            raise Mistake(("precision",), "precision: bfloat16 is for our own network, not for a policy of yours")
        if self.precision == "bfloat16" and self.algorithm.code:
            raise Mistake(("precision",), "precision: bfloat16 is for our own algorithms, not for one of yours")
        for key in ("group_actions", "scale_value"):
            if getattr(self.network, key) and self.env.observation in ("flat", "dict"):
                cause = f"network.{key} needs the game's own features as the observation; set it to false"
                raise Mistake(("network", key), cause)
        if "policy" in self.custom and self.network.policy:
            raise Mistake(("network", "policy"), "network.policy contradicts the argument policy=")
        if "features" in self.custom and self.env.observation not in FORMS:
            raise Mistake(("env", "observation"), "env.observation contradicts the argument features=")
        if isinstance(self.settings, StockConfig) and SELF in map(str.lower, self.env.opponents):
            cause = f"a stock class takes both seats' rewards for its own. Give {self.algo} an opponent, such as {PAST}"
            raise Mistake(("env", "opponent"), cause)
        if not self.env.mix and self.valued_seats > 1 and (self.has_own_policy or self.algorithm.code):
            cause = "self-play for more than two needs a value for each seat, which only our own learners give"
            raise Mistake(("env", "opponent"), f"{cause}. Give this one an opponent, such as {PAST}")
        for key in ("past_selves", "past_steps"):
            if getattr(self.env, key) != EnvConfig.model_fields[key].default and PAST not in self.env.opponents:
                raise Mistake(("env", key), f"env.{key} would be ignored, since '{PAST}' is not among env.opponent")

    @property
    def reads_game_features(self) -> bool:
        return self.env.observation in ("features", "all_seats") and "features" not in self.custom

    def sweepable_in(self, game: Game) -> bool:
        return self.reads_game_features and game.players == 1


OUR_KEYS += [key for key, _ in dotted(Config().model_dump())]


def config_type(algo: str) -> type[Config]:
    """The type of a config whose `algo` is this. A user's algorithm adds a section of its name."""
    return Config if algo in _OURS else _with_section(algo, registry.lookup("algo", algo).section)


@functools.cache
def _with_section(name: str, section: type[AlgorithmConfig]) -> type[Config]:
    return create_model("Config", __base__=Config, **{name: (section, section())})  # type: ignore[call-overload]
