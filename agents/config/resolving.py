"""From a merged document to a `Config`: its values are checked, and every default is filled in."""

import copy

from agents.config.contradictions import contradictions
from agents.config.merging import RULES
from agents.config.mix import resolved_mix
from agents.config.schema import AUTO, OUR_ALGORITHMS, Config, WrittenConfig
from agents.config.sections import AlgorithmConfig, EnvConfig
from agents.config.sharing import helpful_threads
from agents.system import registry
from general_env.errors import UserError
from general_env.opponents import SELF
from general_env.registry import GAMES
from general_env.settings.document import Document
from general_env.settings.model import validate


def resolve(document: Document) -> Config:
    """The document's config. A mistake raises a `UserError` that quotes its line."""
    if has_auto_threads(document):
        (with_one := copy.deepcopy(document)).data["threads"] = 1
        config = resolve(with_one)
        return config.model_copy(update={"threads": helpful_threads(config)})
    written, settings = _validated(document)
    keys = {key: value for key, value in written if key not in OUR_ALGORITHMS}
    keys |= {"env": _resolved_env(document, written, settings), "settings": settings}
    config = Config.model_construct(**keys)
    config = _with_network_defaults(config)
    for key, cause in contradictions(config):
        raise document.error(tuple(key.split(".")), cause)
    return config


def has_auto_threads(document: Document) -> bool:
    return str(document.get(("threads",))).strip().lower() == AUTO


def _validated(document: Document) -> tuple[WrittenConfig, AlgorithmConfig]:
    """The keys that every run has, and the section of its algorithm."""
    algo = str(document.get(("algo",)) or WrittenConfig().algo).strip().lower()
    if algo in OUR_ALGORITHMS:
        written = validate(WrittenConfig, document)
        settings = getattr(written, algo)
    else:
        try:
            section = registry.lookup("algo", algo, OUR_ALGORITHMS).value.Settings
        except UserError as error:
            raise document.error(("algo",), str(error)) from None
        others = {key: value for key, value in document.data.items() if key != algo}
        written = validate(WrittenConfig, Document(others, document.lines))
        settings = validate(section, document, (algo,))
    for idle in OUR_ALGORITHMS:
        given = getattr(written, idle).model_fields_set
        if given and idle != algo:
            key = min(given)
            raise document.error((idle, key), f"{idle}.{key} contradicts 'algo: {algo}', which would ignore it")
    return written, settings


def _resolved_env(document: Document, written: WrittenConfig, settings: AlgorithmConfig) -> EnvConfig:
    """The `env` section with its players and opponents, and with the contents of any file that it names."""
    env, game_type = written.env, GAMES[written.env.id]
    game_type.rules_type.include_files(document, RULES)
    rules = validate(game_type.rules_type, document, RULES).model_dump(mode="json")
    house_rules = {key: value for key, value in rules.items() if key in (env.rules or {})}

    players = env.players or max(game_type.default_players(), 2 if env.opponent else 1)
    try:
        game_type.checked_players("env.players", players)
    except UserError as error:
        raise document.error(("env", "players"), f"out of range: {error}") from None

    names = tuple(SELF if name.lower() == SELF else name for name in env.opponents)
    if players > 1 and not names:
        names = (settings.usual_opponent,)
    opponent = names if len(names) > 1 else next(iter(names), None)
    env = env.model_copy(update={"rules": house_rules, "players": players, "opponent": opponent})
    return env.model_copy(update={"mix": resolved_mix(document, env), "stakes": env.game().stakes})


def _with_network_defaults(config: Config) -> Config:
    """Fill in what the network reads, and the keys that depend on that."""
    env, network = config.env, config.network
    if config.settings.reads_scorecards and "observation" not in env.model_fields_set:
        config = config.model_copy(update={"env": (env := env.model_copy(update={"observation": "dict"}))})
    reads_features_alone = config.reads_game_features and env.observation == "features"
    if config.valued_seats > 1 and reads_features_alone and not config.fits_any_map:
        env = env.model_copy(update={"observation": "all_seats"})  # It cannot value a seat that it does not see.
    left_open = [key for key in ("group_actions", "scale_value") if getattr(network, key) is None]
    network = network.model_copy(update=dict.fromkeys(left_open, config.reads_game_features))
    return config.model_copy(update={"env": env, "network": network})
