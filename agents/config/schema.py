"""A run's settings in their two forms: as they were written, and resolved. docs/training.md explains each key."""

from typing import Annotated, Any, Literal

from pydantic import Field

from agents.config.sections import (
    OUR_KEYS,
    AlgorithmConfig,
    Count,
    DQNConfig,
    EnvConfig,
    EvaluationConfig,
    LookaheadConfig,
    Name,
    NetworkConfig,
    OptimizerConfig,
    PartName,
    PPOConfig,
    Section,
    Seed,
    Shape,
)
from agents.system import registry
from general_env.game import Game
from general_env.observations import FORMS, WITH_FEATURES
from general_env.opponents import SELF
from general_env.settings.document import dotted
from general_env.settings.values import ANY_CASE, LISTED, Steps, Whole

PAST = "past"  # As an opponent: earlier copies of the network that is being trained.
AUTO = "auto"
_GPU_WORTHY_WEIGHTS = 1_000_000  # Below this, moving each batch to a GPU tends to cost more than it saves.
OUR_ALGORITHMS = ("ppo", "dqn", "lookahead")
OUR_NAMES = {"algo": OUR_ALGORITHMS, "features": FORMS}  # By kind of part. Users register any others.


class _Keys(Section):
    """The keys that both forms have."""

    algo: PartName = "ppo"
    label: Annotated[Name, Field(max_length=60)] | None = None
    env: EnvConfig = EnvConfig()
    seed: Seed = 0
    init_from: Name | None = None
    dataset: Name | None = None
    total_steps: Steps = 5_000_000
    earlier_stages: tuple[Steps, ...] = ()
    checkpoint_steps: Steps = 1_000_000
    keep_checkpoints: Annotated[Whole, Field(ge=2)] = 3
    log_steps: Steps = 40_000
    threads: Annotated[Count, Field(le=1024)] = 1  # A user may write `AUTO`, which resolving replaces.
    device: Annotated[str, ANY_CASE] = "auto"
    precision: Annotated[Literal["auto", "float32", "bfloat16"], ANY_CASE] = "auto"
    custom: tuple[Literal["policy", "features", "wrapper"], ...] = ()
    callbacks: Annotated[tuple[PartName, ...], LISTED] = ()
    evaluation: EvaluationConfig = EvaluationConfig()
    network: NetworkConfig = NetworkConfig()
    optimizer: OptimizerConfig = OptimizerConfig()


class WrittenConfig(_Keys):
    """The settings as a user writes them. Those whose default depends on the game or on other keys may be None."""

    ppo: PPOConfig = PPOConfig()
    dqn: DQNConfig = DQNConfig()
    lookahead: LookaheadConfig = LookaheadConfig()

    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        if key in registry.PARTS["algo"]:
            return f"the section '{key}' is for 'algo: {key}', and would be ignored here"
        return super()._unknown_key(key)


class Config(_Keys):
    """The settings with every default filled in, as `resolving.resolve` gives them."""

    settings: AlgorithmConfig  # The section of the algorithm that `algo` names.

    def as_data(self) -> dict[str, Any]:
        """The settings as a run folder records them. Resolving that gives this config again."""
        return self.model_dump(mode="json", exclude={"settings"}) | {self.algo: self.settings.model_dump(mode="json")}

    def as_settled_data(self) -> dict[str, Any]:
        """The settings with every rule of the game, also those that were added after a stored run began."""
        data = self.as_data()
        data["env"]["rules"] = self.env.game().rules.model_dump(mode="json")
        return data

    @property
    def stage_ends(self) -> tuple[int, ...]:
        return (*self.earlier_stages, self.total_steps)

    def stage_at(self, steps: int) -> tuple[int, int]:
        """The steps at which the stage under way began and will end. Each stage runs the schedules anew."""
        ends = self.stage_ends
        return max((end for end in ends if end <= steps), default=0), min(end for end in ends if end > steps)

    @property
    def shape(self) -> Shape:
        return self.settings.shape(self.env.num_envs)

    @property
    def steps_per_update(self) -> int:
        return self.env.num_envs * self.shape.rollout_steps

    @property
    def valued_seats(self) -> int:
        """How many values the network gives. Self-play needs one for each seat, unless two seats' mirror each other."""
        players = max(entry["players"] for entry in self.env.mix) if self.env.mix else self.env.players or 1
        if SELF not in self.env.opponents or self.dataset:
            return 1
        return players if players > 2 or not self.env.game().rewards_mirror else 1

    @property
    def fits_any_map(self) -> bool:
        return self.network.kind == "graph"

    @property
    def wants_a_gpu(self) -> bool:
        """Whether it names one or, under `device: auto`, would take one."""
        is_large = self.network.depth * self.network.width**2 >= _GPU_WORTHY_WEIGHTS
        return is_large if self.device == "auto" else self.device != "cpu"

    @property
    def has_own_policy(self) -> bool:
        return "policy" in self.custom or self.network.policy is not None

    @property
    def reads_game_features(self) -> bool:
        return self.env.observation in WITH_FEATURES and "features" not in self.custom

    def sweepable_in(self, game: Game) -> bool:
        return self.reads_game_features and game.players == 1

    def named_parts(self) -> dict[tuple[str, ...], tuple[str, tuple[str, ...]]]:
        """The keys that can name registered parts, each with the kind of part and the names that it gives."""
        return {
            ("algo",): ("algo", (self.algo,)),
            ("env", "id"): ("game", (self.env.id,)),
            ("env", "observation"): ("features", (self.env.observation,)),
            ("env", "wrappers"): ("wrapper", self.env.wrappers),
            ("network", "policy"): ("policy", (self.network.policy,) if self.network.policy else ()),
            ("callbacks",): ("callback", self.callbacks),
        }


OUR_KEYS += [key for key, _ in dotted(WrittenConfig().model_dump())]
