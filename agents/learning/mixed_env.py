"""The batch env of `env.mix`. Each entry has an equal share of the games, and one map at a time."""

import functools
import itertools
from collections.abc import Callable

import numpy as np
from gymnasium import spaces

from agents.config.encoding import encoder_of, input_size
from agents.config.mix import any_of, drawn_game, has_range, is_held_out
from agents.config.parts import Parts
from agents.config.schema import Config
from agents.learning.envs import BatchEnv, Env, Step
from agents.learning.packing import Saved
from agents.nets.wiring import Wiring
from general_env.errors import UserError
from general_env.game import Game, View
from general_env.observations import Encoder

_GAMES_A_MAP = 1.5  # For each game in play. So most games on a map are finished, and few maps are overlearned.
_SPARE_ROOM = 1.1  # Maps of one size differ a little in their number of features.
_MOST_DRAWS = 100
_KEPT_WIRINGS = 512


class Maps:
    """All the games that a mix can draw, by number: entry `e` of `n` plays the numbers e, e + n, e + 2n and so on.

    Each observation ends with its game's number. So one in a replay buffer is still read on its own map.
    """

    def __init__(self, config: Config, parts: Parts, device: str) -> None:
        self._config, self._parts, self._device = config, parts, device
        largest = [drawn_game(config.env, entry, max) for entry in config.env.mix]
        self.inputs = 1 + int(_SPARE_ROOM * max(map(self._inputs_of, largest)))
        self.actions = max(game.n_actions for game in largest)
        self.wiring = functools.lru_cache(_KEPT_WIRINGS)(self._wiring)

    def game(self, number: int) -> tuple[Game, int]:
        """The game of that number, and the seed of its env."""
        env = self._config.env
        earlier_maps, entry = divmod(number, len(env.mix))
        rng, measured_on = np.random.default_rng([self._config.seed, entry, earlier_maps]), env.game()
        for _ in range(_MOST_DRAWS):
            game = drawn_game(env, env.mix[entry], any_of(rng))
            fits = self._inputs_of(game) < self.inputs and game.n_actions <= self.actions
            if fits and not is_held_out(game, measured_on):
                return game, int(rng.integers(2**31))
        raise UserError(f"entry {entry + 1} of env.mix has no map but the one on which the curves are measured")

    def encoder(self, game: Game, number: int) -> Encoder:
        """The run's encoder for that game, with its observations padded and numbered."""
        encode = encoder_of(self._config, self._parts, game).encode

        def padded(view: View) -> np.ndarray:
            own = encode(view)
            observations = np.zeros((len(own), self.inputs), np.float32)
            observations[:, : own.shape[1]], observations[:, -1] = own, number
            return observations

        return Encoder(spaces.Box(-np.inf, np.inf, (self.inputs,), np.float32), padded)

    def _wiring(self, number: int) -> Wiring:
        game, _ = self.game(number)
        encoder = encoder_of(self._config, self._parts, game)
        return Wiring(game, input_size(encoder), encoder.form).to(self._device)

    def _inputs_of(self, game: Game) -> int:
        return input_size(encoder_of(self._config, self._parts, game))


class MixedEnv(Env):
    """A `BatchEnv` for each entry of the mix, side by side."""

    def __init__(
        self, config: Config, maps: Maps, make_env: Callable[[Game, int, Encoder], BatchEnv], processes: int = 1
    ) -> None:
        """`make_env` takes a game, how many of it to play at once, and the encoder."""
        super().__init__()
        self._games_a_map = _GAMES_A_MAP * processes  # So a map serves as many games as in a run of one process.
        self._entries, self._maps, self._make_env = config.env.mix, maps, make_env
        ends = np.linspace(0, config.env.num_envs, len(self._entries) + 1).astype(int).tolist()
        self._rows = [slice(start, end) for start, end in itertools.pairwise(ends)]
        self._maps_met, self._games_ended = [0] * len(self._entries), [0] * len(self._entries)
        self._envs = [self._new_env(entry) for entry in range(len(self._entries))]
        self.players = np.concatenate([env.players for env in self._envs])
        self.reward_scale = self._envs[0].reward_scale
        self._gather()

    def by_game(self) -> list[tuple[BatchEnv, slice]]:
        return list(zip(self._envs, self._rows, strict=True))

    def start_rollout(self) -> None:
        """Give a new map to each entry that has played enough on its own."""
        for entry, env in enumerate(self._envs):
            if self._games_ended[entry] >= self._games_a_map * len(env.players) and has_range(self._entries[entry]):
                self._maps_met[entry] += 1
                self._envs[entry], self._games_ended[entry] = self._new_env(entry), 0
                self._gather()

    def seats_out(self) -> np.ndarray | None:
        return _joined([env.seats_out() for env in self._envs])

    def forecasts(self) -> np.ndarray | None:
        return _joined([env.forecasts() for env in self._envs])

    def snapshot(self) -> Saved:
        envs = {str(entry): env.snapshot() for entry, env in enumerate(self._envs)}
        return {"entries": envs, "maps_met": list(self._maps_met), "games_ended": list(self._games_ended)}

    def restore(self, saved: Saved) -> None:
        self._maps_met, self._games_ended = list(saved["maps_met"]), list(saved["games_ended"])
        self._envs = [self._new_env(entry) for entry in range(len(self._entries))]
        for entry, env in enumerate(self._envs):
            env.restore(saved["entries"][str(entry)])
        self._gather()

    def _step(self, actions: np.ndarray, all_endings: bool) -> Step:
        steps, self.endings = [], {}
        for entry, (env, rows) in enumerate(self.by_game()):
            step = env.step(actions[rows], all_endings=all_endings)
            steps.append(step)
            self._games_ended[entry] += int((step.terminated | step.truncated).sum())
            for row, ending in env.endings.items():
                mask = np.pad(ending.mask, (0, self._maps.actions - len(ending.mask)))
                self.endings[rows.start + row] = ending._replace(mask=mask)
        self._gather()
        return Step(*map(np.concatenate, zip(*steps, strict=True)))

    def _gather(self) -> None:
        self.observations = np.concatenate([env.observations for env in self._envs])
        self.masks = np.zeros((len(self.observations), self._maps.actions), bool)
        for env, rows in self.by_game():
            self.masks[rows, : env.game.n_actions] = env.masks

    def _new_env(self, entry: int) -> BatchEnv:
        number, rows = entry + len(self._entries) * self._maps_met[entry], self._rows[entry]
        game, seed = self._maps.game(number)
        env = self._make_env(game, rows.stop - rows.start, self._maps.encoder(game, number))
        env.reset(seed)
        return env


def _joined(parts: list[np.ndarray | None]) -> np.ndarray | None:
    given = [part for part in parts if part is not None]
    return np.concatenate(given) if given else None
