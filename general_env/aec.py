"""The PettingZoo environment, in which the caller plays every seat in turn."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from general_env.errors import UserError, quoted
from general_env.game import Game, View, row
from general_env.matches import Matches
from general_env.observations import encoder_for, observation_at
from general_env.registry import RulesArgument, make_game
from general_env.rendering import RENDER_METADATA, checked_render_mode, render

_ADVICE = "Take a legal action with `env.action_space(agent).sample(mask=env.observe(agent)['action_mask'])`."


def aec_env(
    env_id: str,
    *,
    rules: RulesArgument = None,
    players: int | None = None,
    observation: str = "dict",
    strict: bool = False,
    exploring_starts: float = 0.0,
    render_mode: str | None = None,
    mask_in_info: bool = True,
) -> AECEnv:
    """A game as a PettingZoo AEC environment, with the agents `player_0`, `player_1`, and so on.

    The action mask is in each observation and each info. TorchRL needs it in one place: pass `mask_in_info=False`.
    """
    if mask_in_info not in (True, False):
        raise UserError(f"mask_in_info must be True or False, not {quoted(mask_in_info)}")
    game = make_game(env_id, rules=rules, players=players)
    matches = Matches(game, 1, advice=_ADVICE, strict=strict, exploring_starts=exploring_starts)
    return OrderEnforcingWrapper(GameAECEnv(game, matches, observation, render_mode, mask_in_info))


class GameAECEnv(AECEnv):
    def __init__(
        self, game: Game, matches: Matches, observation: str, render_mode: str | None, mask_in_info: bool
    ) -> None:
        super().__init__()
        self.game, self._matches, self._mask_in_info = game, matches, mask_in_info
        self.metadata = RENDER_METADATA | {"name": game.id, "is_parallelizable": False}
        self.render_mode = checked_render_mode(render_mode)
        self._encoder = encoder_for(game, observation)
        self._is_dict, self._chance = observation == "dict", np.random.default_rng()
        self._unseen: dict[int, Any] = {}  # The mover's observation, by its seat, until it has been handed out.
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._seat_arrays = {agent: np.array([seat]) for agent, seat in self._seats.items()}
        self.action_spaces = {agent: spaces.Discrete(game.n_actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=encoder_for(game, observation).space,
                action_mask=spaces.Box(0, 1, (game.n_actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._chance = np.random.default_rng(seed)
        # PettingZoo expects other options to be ignored.
        self._matches.reset(self._chance, (options or {}).get("position"))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._pass_the_turn(offender=None)

    def step(self, action: Any) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            if not self._is_out(mover):  # A wrapper has ended it for a player without whom the others cannot go on.
                for agent in self.agents:
                    self.truncations[agent] |= not self.terminations[agent]
            self._was_dead_step(action)
            return
        rewards, illegal = self._matches.step_one(action)
        self._cumulative_rewards[mover] = 0.0
        self.rewards = {agent: rewards.item(self._seats[agent]) for agent in self.agents}
        self._accumulate_rewards()
        self._pass_the_turn(offender=mover if illegal else None)

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self._seats[agent]
        observation = self._unseen.pop(seat, None)
        if observation is None:
            observation = observation_at(self._encoder.encode(self._view(seat)), 0)
        return {"observation": observation, "action_mask": self._mask(seat)}

    def render(self) -> Any:
        return render(self.game, row(self._view(int(self._matches.seats[0])), 0), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _view(self, seat: int) -> View:
        return self.game.view(self._matches.state, np.array([seat]))

    def _mask(self, seat: int) -> np.ndarray:
        """A seat's action mask, which allows nothing while another seat is to move."""
        matches = self._matches
        if matches.over.item() or seat == matches.seats.item():
            return matches.mask[0].astype(np.int8)
        return np.zeros(self.game.n_actions, np.int8)

    def _is_out(self, agent: str) -> bool:
        matches = self._matches
        return matches.over.item() or self.game.over_for(matches.state, self._seat_arrays[agent]).item()

    def _pass_the_turn(self, offender: str | None) -> None:
        matches = self._matches
        mover = matches.seats.item()
        self._unseen = {mover: matches.observe_one() if self._is_dict else self._encoder.encode(matches.observe())[0]}
        self.agent_selection = self.possible_agents[mover]
        self.terminations, self.infos, over = {}, {}, matches.over.item()
        for agent in self.agents:
            seat = self._seats[agent]
            self.terminations[agent] = over or (seat != mover and self._is_out(agent))
            mask = {"action_mask": self._mask(seat)} if self._mask_in_info else {}
            self.infos[agent] = {**mask, "illegal_action": agent == offender, "seat": seat}
        self._skip_agent_selection = None
        if not over and any(self.terminations.values()):
            self._deads_step_first()  # A player who is out takes its last step before the others go on.
        if self.render_mode == "human":
            self.render()
