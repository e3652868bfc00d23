"""The typed settings of a training run. docs/training.md explains each."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from agents.runs.usual_keys import USUAL_KEYS
from general_env.errors import quoted
from general_env.game import Game
from general_env.registry import canonical_id, make_game
from general_env.settings.document import dotted
from general_env.settings.model import Mistake, Settings
from general_env.settings.values import ANY_CASE, Real, Share, Steps, Whole

ALGORITHMS = ("ppo", "dqn")
Count = Annotated[Whole, Field(ge=1)]
Seed = Annotated[Whole, Field(ge=0, lt=2**32)]
Rate = Annotated[Real, Field(gt=0)]
Weight = Annotated[Real, Field(ge=0)]
Name = Annotated[str, Field(min_length=1)]


class Section(Settings):
    @classmethod
    def _unknown_key(cls, key: Any) -> str:
        """A key of another tool, or one of ours in the wrong section, is told where it belongs."""
        if key in USUAL_KEYS:
            return f"unknown key {quoted(key)}. {USUAL_KEYS[key]}"
        ours = (name for name, _ in dotted(Config().model_dump()))
        if homes := [f"'{name}'" for name in ours if name.rpartition(".")[2] == key]:
            return f"unknown key {quoted(key)} here. Did you mean {' or '.join(homes)}?"
        return super()._unknown_key(key)


class EnvConfig(Section):
    id: Annotated[str, AfterValidator(canonical_id)] = "General-v0"
    rules: dict[str, Any] | None = None
    players: Count | None = None
    opponent: Name | None = None
    observation: Annotated[Literal["features", "flat", "dict"], ANY_CASE] = "features"
    num_envs: Count = 1000
    exploring_starts: Share = 0.5

    def game(self) -> Game:
        return make_game(self.id, rules=self.rules, players=self.players)


class NetworkConfig(Section):
    width: Count = 128
    depth: Annotated[Count, Field(le=64)] = 3
    layer_norm: bool = True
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


class PPOConfig(Section):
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


class DQNConfig(Section):
    replay_steps: Count = 64
    batch_size: Count = 1000
    updates: Annotated[Count, Field(le=1000)] = 1
    warmup_steps: Annotated[Whole, Field(ge=0)] = 0
    gamma: Share = 1.0
    tau: Annotated[Real, Field(gt=0, le=1)] = 0.05
    epsilon_start: Share = 0.3
    epsilon_end: Share = 0.3


class EvaluationConfig(Section):
    steps: Steps = 200_000
    games: Count = 1000


class Config(Section):
    algo: Annotated[Literal["ppo", "dqn"], ANY_CASE] = "ppo"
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
    evaluation: EvaluationConfig = EvaluationConfig()
    network: NetworkConfig = NetworkConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    ppo: PPOConfig = PPOConfig()
    dqn: DQNConfig = DQNConfig()

    @property
    def stage_ends(self) -> tuple[int, ...]:
        return (*self.earlier_stages, self.total_steps)

    @property
    def idle_algo(self) -> str:
        return "dqn" if self.algo == "ppo" else "ppo"

    @property
    def steps_per_update(self) -> int:
        return self.env.num_envs * (self.ppo.rollout_steps if self.algo == "ppo" else 1)

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={self.idle_algo})

    @model_validator(mode="after")
    def _without_contradictions(self) -> Self:
        if given := getattr(self, self.idle_algo).model_fields_set:
            cause = f"{self.idle_algo}.{min(given)} contradicts 'algo: {self.algo}', which would ignore it"
            raise Mistake((self.idle_algo, min(given)), cause)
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
        if self.precision == "bfloat16" and "policy" in self.custom:
            raise Mistake(("precision",), "precision: bfloat16 is for our own network, not for a policy of yours")
        for key in ("group_actions", "scale_value"):
            if getattr(self.network, key) and not self.reads_game_features:
                cause = f"network.{key} needs the game's own features as the observation; set it to false"
                raise Mistake(("network", key), cause)
        return self

    @property
    def reads_game_features(self) -> bool:
        return self.env.observation == "features" and "features" not in self.custom

    def sweepable_in(self, game: Game) -> bool:
        return self.reads_game_features and game.players == 1
