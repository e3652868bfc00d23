"""Agents by name."""

from typing import Any

from agents.config.encoding import Features
from agents.lookup.own_parts import nameless_parts
from agents.lookup.resolving import AgentLike, agent_for, game_for
from general_env.agent import Agent
from general_env.registry import RulesArgument

__all__ = ["load_agent"]


def load_agent(
    name: AgentLike,
    env_id: str | None = None,
    *,
    rules: RulesArgument = None,
    players: int | None = None,
    policy: type[Any] | None = None,
    features: Features | None = None,
) -> Agent:
    """An agent for a game: a built-in one, a run folder's, or the user's own (docs/agents.md).

    Without `env_id`, the game is a run folder's own, or else General-v0. A run that was trained with its own
    `policy` or `features` needs the same here.
    """
    return agent_for(name, game_for([name], env_id, rules, players), nameless_parts(policy, features))
