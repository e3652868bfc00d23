"""Settings that are each valid, but contradict each other."""

from collections.abc import Iterator

from agents.config.schema import PAST, Config
from agents.config.sections import DQNConfig, PPOConfig, StockConfig
from general_env.games.dice.game import DiceGame
from general_env.observations import FORMS
from general_env.opponents import SELF

Contradiction = tuple[str, str]  # The dotted key to blame, and the cause.


def contradictions(config: Config) -> Iterator[Contradiction]:
    if list(config.stage_ends) != sorted(set(config.stage_ends)):
        yield "total_steps", "earlier_stages must rise, and total_steps must lie beyond them"
    if config.device != "auto" and config.device.partition(":")[0] not in ("cpu", "cuda"):
        yield "device", f"device must be auto, cpu, cuda or cuda:N, not {config.device[:40]!r}"
    for check in (_of_a_lookahead, _of_the_algorithm, _of_the_games, _of_the_network, _of_the_arguments):
        yield from check(config)


def _of_the_algorithm(config: Config) -> Iterator[Contradiction]:
    settings, samples = config.settings, config.steps_per_update
    if isinstance(settings, DQNConfig) and settings.warmup_steps >= config.stage_ends[0]:
        yield "dqn.warmup_steps", "dqn.warmup_steps leaves none of total_steps to learn in"
    if isinstance(settings, PPOConfig) and settings.normalize_advantage and (samples - 1) % settings.batch_size == 0:
        cause = f"ppo.normalize_advantage needs two samples, and the last batch of {samples:,} would hold one"
        yield "ppo.normalize_advantage", cause
    if isinstance(settings, StockConfig) and SELF in config.env.opponents:
        cause = f"a stock class takes both seats' rewards for its own. Give {config.algo} an opponent, such as {PAST}"
        yield "env.opponent", cause
    if config.dataset and settings.needs_play:
        yield "dataset", f"{config.algo} learns only from its own play. For a dataset, take dqn or your own algorithm"


def _of_the_games(config: Config) -> Iterator[Contradiction]:
    env = config.env
    if env.players == 1 and env.opponent:
        yield "env.opponent", "env.opponent contradicts 'players: 1': it needs 2 or more players"
    if env.mix and not config.fits_any_map:
        yield "env.mix", "env.mix needs network.kind: graph, whose weights fit any map"
    if len(env.mix) > env.num_envs:
        yield "env.num_envs", "env.num_envs must give each entry of env.mix at least one game"
    if config.dataset and (env.mix or env.wrappers or "wrapper" in config.custom):
        yield "dataset", "a run on a dataset plays no games, so it takes neither env.mix nor a wrapper"


def _of_the_network(config: Config) -> Iterator[Contradiction]:
    is_ours = not config.has_own_policy and not isinstance(config.settings, StockConfig)
    theirs = "a Stable-Baselines3 policy or class, which brings its own network"
    reads_raw_numbers = config.env.observation in ("flat", "dict")
    if config.fits_any_map:
        if config.env.game().graph() is None:
            yield "network.kind", f"network.kind: graph is for games on a map, and {config.env.id} has none"
        if not is_ours:
            yield "network.kind", f"network.kind: graph does not work with {theirs}"
        if reads_raw_numbers:
            yield "network.kind", f"network.kind: graph does not work with env.observation: {config.env.observation}"
        if not config.network.layer_norm:
            yield "network.kind", "network.kind: graph does not work with network.layer_norm: false"
    if config.precision == "bfloat16" and not is_ours:
        yield "precision", f"precision: bfloat16 is for our networks, not for {theirs}"
    if config.valued_seats > 1 and not is_ours:
        cause = "self-play of this game needs a value for each seat, and a Stable-Baselines3 policy has one"
        yield "env.opponent", f"{cause}. Give it an opponent, such as {PAST}"
    for key in ("group_actions", "scale_value"):
        if getattr(config.network, key) and reads_raw_numbers:
            yield f"network.{key}", f"network.{key} needs the game's own features as the observation; set it to false"


def _of_a_lookahead(config: Config) -> Iterator[Contradiction]:
    if not config.settings.reads_scorecards:
        return
    if not isinstance(config.env.game(), DiceGame):
        yield "algo", f"{config.algo} works out the odds of a turn of dice, and {config.env.id} is no such game"
    own_code = {"env.wrappers": config.env.wrappers, "network.policy": config.network.policy, "custom": config.custom}
    for key in (key for key, given in own_code.items() if given):
        yield key, f"{config.algo} learns from the rules alone, so it takes no wrapper, policy or features"
    if config.precision == "bfloat16":
        yield "precision", f"{config.algo} needs float32, since its moves rest on small differences of values"


def _of_the_arguments(config: Config) -> Iterator[Contradiction]:
    if "policy" in config.custom and config.network.policy:
        yield "network.policy", "network.policy contradicts the argument policy="
    if "features" in config.custom and config.env.observation not in FORMS:
        yield "env.observation", "env.observation contradicts the argument features="
