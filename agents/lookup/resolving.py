"""From a name, a path or a user's object to an agent, and to the game that it implies."""

import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeGuard

from agents.config.parts import NO_PARTS, Parts
from agents.config.schema import Config
from agents.games.catalogue import KITS
from agents.games.kit import GUIDE, GUIDED, LOOKAHEAD
from agents.interop.onnx_agent import game_of_model, onnx_agent
from agents.lookup.lookaheads import lookahead_for
from agents.lookup.names import Kind, built_in_names, kind_of, shipped_folder, shipped_folders
from agents.players import own_agents
from agents.programs.agent import ProgramAgent
from agents.runs.fitting import suits_rules
from agents.runs.folder import RunFolder
from agents.runs.zipped import unzipped_run
from general_env.agent import Agent, RandomAgent, rules_to_pass
from general_env.errors import UserError, unknown
from general_env.game import Game
from general_env.opponents import require_same_game
from general_env.registry import GAMES, RulesArgument, canonical_id, home_of, make_game
from general_env.settings.document import Document
from general_env.settings.text import user_path
from general_env.settings.values import read_whole

DEFAULT_GAME = "General-v0"

AgentLike = str | os.PathLike[str] | Agent | type[Agent] | Callable[..., Any]


def game_for(agents: Sequence[AgentLike], env_id: str | None, rules: RulesArgument, players: int | None) -> Game:
    """The game that was asked for. What was left open is taken from the agents that have a game of their own."""
    own = [game for game in map(_own_game, agents) if game is not None]
    if env_id is None and len({game.id for game in own}) > 1:
        raise UserError(
            f"these agents come from different games ({', '.join(sorted({g.id for g in own}))}): choose one with --env"
        )
    env_id = canonical_id(env_id or (own[0].id if own else home_of(rules) or DEFAULT_GAME))
    _require_game_for_map(env_id, rules)
    own = [game for game in own if game.id == env_id]
    if own and rules is None:
        if len({game.rules.model_dump_json() for game in own}) > 1:
            raise UserError("these agents were made for different house rules: choose the rules with --rules")
        rules = own[0].rules.model_dump()
    if rules is None:  # An agent that ships for one map alone brings that map.
        wanted = {str(agent).lower() for agent in agents}
        named = [f for f in shipped_folders(env_id) if f.name in wanted and not _shipped_config(f).env.mix]
        rules = _shipped_config(named[0]).env.rules if len(named) == 1 else None
    if players is None and any(str(agent).lower() in KITS[env_id].duelists for agent in agents):
        players = 2
    if own and players is None:
        players = max(game.players for game in own)
    return make_game(env_id, rules=rules, players=players)


def game_against(
    agents: Sequence[AgentLike],
    env_id: str | None,
    rules: RulesArgument,
    players: int | None,
    opponent: AgentLike | None,
) -> Game:
    """As `game_for`, and with a seat for the opponent if one is named."""
    game = game_for([*agents, opponent] if opponent else agents, env_id, rules, players)
    if opponent is None or game.players > 1:
        return game
    if players is not None:
        raise UserError("an opponent needs a seat: set players to 2 or more")
    return type(game)(game.rules, 2)


def agent_for(source: AgentLike, game: Game, arguments: Parts = NO_PARTS) -> Agent:
    if not is_name(source):
        agent = own_agents.as_agent(source, game, getattr(source, "__name__", type(source).__name__))
    else:
        agent = _named(source, game, arguments)
        vars(agent)["name"] = os.fspath(source)  # A class of the user's may have a fixed one of its own.
    require_same_game(agent, game)
    return agent


def ships_for(game: Game, name: str) -> bool:
    """Whether a trained agent of that name is in the package, and can play under the game's rules or learn them."""
    if name == LOOKAHEAD:
        return KITS[game.id].looks_ahead
    folder = shipped_folder(game, GUIDE if name == GUIDED else name)
    return folder.is_dir() and suits_rules(_shipped_config(folder), game)


@functools.cache
def _shipped_config(folder: Path) -> Config:
    """Read once, since checking a config draws a game for each entry of its mix."""
    return RunFolder(folder).config()


def is_name(source: AgentLike) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def choosers_among(names: Sequence[str], *, may_choose: bool) -> list[str]:
    """The entrants that have a say in what the flags leave open of the game.

    Several have that only if they `may_choose` and are all ours or all bring a game, so that no student sets the rules
    for a class. A broken file will fail by itself, but a misspelt name is an error.
    """
    bringing, without = list[str](), list[str]()
    for name in (name for name in names if kind_of(name) is not Kind.BUILT_IN):
        is_path = os.path.exists(name) or os.path.dirname(name)  # noqa: PTH120
        with contextlib.suppress(UserError) if is_path else contextlib.nullcontext():
            (bringing if _own_game(name) else without).append(name)
    have_a_say = len(names) == 1 or (may_choose and not without)
    return [name for name in names if kind_of(name) is Kind.BUILT_IN or (have_a_say and name in bringing)]


def with_checkpoints(names: Sequence[str]) -> list[str]:
    """The names, with each `RUN@*` spelt out as all the checkpoints that the run has kept."""
    spelt = []
    for name in names:
        run = name.removesuffix("@*")
        steps = [] if run == name else existing_run(run, DEFAULT_GAME).kept_steps()
        if run != name and not steps:
            raise UserError(f"{run} has kept no checkpoints")
        spelt += [f"{run}@{step}" for step in steps] or [name]
    return spelt


def existing_run(name: str | os.PathLike[str], game_id: str) -> RunFolder:
    """The run that `RUN` or `RUN@STEP` names."""
    path, text = user_path(name), os.fspath(name)
    run, _, step = text.rpartition("@")
    if run and not os.path.exists(path) and os.path.isdir(user_path(run)):
        try:
            number = read_whole(step)
        except ValueError as error:
            raise UserError(f"the step in {text} {error}") from None
        return RunFolder(user_path(run)).at(number)
    if not os.path.exists(path) and not any(separator in text for separator in "/\\"):
        others = "Or give a run folder, FILE.py, FILE.onnx, RUN.zip, module:name, sb3:FILE.zip or program:COMMAND."
        raise UserError(f"{unknown('agent', text, built_in_names(game_id))} {others}")
    if kind_of(path) is Kind.ZIPPED_RUN:
        path = unzipped_run(path)
    RunFolder(path).summary()
    return RunFolder(path)


def _named(source: str | os.PathLike[str], game: Game, arguments: Parts) -> Agent:
    name, kind = os.fspath(source), kind_of(source)
    if kind.is_run:
        return _trained(existing_run(source, game.id), game, arguments, name)
    arguments.require_arguments((), name, "load_agent")
    if kind is Kind.SB3_MODEL:
        from agents.interop.sb3.zips import load_sb3_model

        return load_sb3_model(name, game)
    if kind is Kind.ONNX_MODEL:
        return onnx_agent(name, game)
    if kind is Kind.PROGRAM:
        return ProgramAgent(game, name)
    if kind is not Kind.BUILT_IN:
        return (own_agents.from_file if kind is Kind.PYTHON_FILE else own_agents.from_module)(name, game)
    name = name.lower()
    if name not in built_in_names(game.id):
        raise UserError(f"{game.id} has an {unknown('agent', name, built_in_names(game.id))}")
    if make := {"random": RandomAgent, **KITS[game.id].agents}.get(name):
        return make(game)
    if name == LOOKAHEAD:
        return lookahead_for(game)
    if name == GUIDED:
        from agents.learning.guide import guided_by

        planner = KITS[game.id].planner
        return guided_by(_shipped(GUIDE, game, arguments), planner(game) if planner else None)
    return _shipped(name, game, arguments)


def _shipped(name: str, game: Game, arguments: Parts) -> Any:
    if not (folder := shipped_folder(game, name)).is_dir():
        others = [other for other in shipped_folders(game.id) if other.name == name]
        maps, trained_on = " and ".join(other.parent.name for other in others), _shipped_config(others[0]).env.game()
        raise UserError(
            f"{name} was trained for {maps}, and not for {game}. Pass {rules_to_pass(trained_on, game)} "
            f"(to a command, --map {trained_on.variant}), train your own, or choose another agent"
        )
    return _trained(RunFolder(folder), game, arguments, name)


def _trained(folder: RunFolder, game: Game, arguments: Parts, name: str) -> Agent:
    from agents.learning.loading import load_trained  # Only now, since it is slow to import.

    return load_trained(folder, game, arguments, name)


def _require_game_for_map(env_id: str, rules: RulesArgument) -> None:
    """Only a command's `--map` gives its rules as a `Document`."""
    on_maps = [other for other, game in GAMES.items() if "map" in game.rules_type.model_fields]
    if isinstance(rules, Document) and "map" in rules.data and env_id not in on_maps:
        choices = " or ".join(f"--env {other}" for other in on_maps)
        raise UserError(f"{env_id} is not played on a map. With --map, say which game it is for: {choices}")


def _own_game(source: AgentLike) -> Game | None:
    if isinstance(source, Agent):
        return source.game if isinstance(getattr(source, "game", None), Game) else None
    if is_name(source) and kind_of(source).is_run:
        return existing_run(source, DEFAULT_GAME).config().env.game()
    if is_name(source) and kind_of(source) is Kind.ONNX_MODEL:
        return game_of_model(user_path(source))
    return None
