"""An algorithm with its games. It advances one update at a time, and can be saved and restored between any two."""

import contextlib
import math
import random
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from agents.config.parts import Parts
from agents.config.schema import PAST, Config
from agents.config.sharing import share_of
from agents.learning.algorithm import Algorithm
from agents.learning.devices import choose_precision
from agents.learning.envs import BatchEnv, Env, vector_env_of
from agents.learning.mixed_env import Maps, MixedEnv
from agents.learning.observer import Observer
from agents.learning.packing import Saved, Unsavable
from agents.learning.past_selves import PastSelves
from agents.learning.playing import agent_of, algorithm_type, load_weights, make_player, weights_of
from agents.learning.ranks import Order, Ranks
from agents.learning.recorded_env import RecordedEnv, Recording
from agents.nets.fast import reuse_freed_memory
from agents.nets.mlp import MLP
from agents.nets.network import Compute, share_weights
from agents.nets.optimizer import parameters_of
from agents.players.batches import global_generators, seed_global_generators
from agents.system.console import notice_once
from agents.system.errors import RunError
from general_env.agent import Agent, ask
from general_env.errors import UserError
from general_env.game import Game
from general_env.observations import Encoder
from general_env.opponents import SELF

_ROUNDING = 1e-5  # By which a step may differ between two kinds of processor.


class Trainer:
    """Owns a run's algorithm, env and past selves, and counts its steps and seconds."""

    def __init__(
        self,
        config: Config,
        parts: Parts,
        opponents: Sequence[object] = (),
        *,
        device: str = "cpu",
        first_weights: tuple[Mapping[str, np.ndarray], object] | None = None,
        recording: Recording | None = None,
        ranks: Ranks | None = None,
        threads: int = 1,
    ) -> None:
        """`opponents` are as an env takes them, or `PAST`. `first_weights` come with the run that they are from.

        Among several `ranks`, it trains on its share of the games. `threads` are this process's.
        """
        self.config, self.game, self._parts, self._opponents = config, config.env.game(), parts, opponents
        self.device, self.precision = device, choose_precision(config, device)
        self.steps, self.seconds, self.observer = 0, 0.0, Observer()
        self.ranks = ranks = ranks or Ranks()
        config = share_of(config, ranks.rank, ranks.size)
        seed_global_generators(config.seed)
        torch.cuda.manual_seed_all(config.seed)

        maps = Maps(config, parts, device) if config.env.mix else None
        self.algorithm = algorithm = algorithm_type(config, parts)(config, parts, self.game, device, maps)
        algorithm.base_network.compute = Compute(getattr(torch, self.precision), threads=threads)
        algorithm.average_gradient = ranks.average if ranks.size > 1 else None
        if first_weights:
            load_weights(algorithm.weights(), *first_weights)
        self.past = PastSelves(self.config, parts, algorithm) if PAST in opponents else None

        self.env: Env
        if recording:
            self.env = RecordedEnv(recording, self.game, algorithm.encoder, config.env.num_envs, config.seed)
        elif maps:
            self.env = MixedEnv(config, maps, self._make_env, ranks.size)
        else:
            self.env = self._make_env(self.game, config.env.num_envs, algorithm.encoder)
            self.env.reset(config.seed)

        self._own_state = algorithm.start(self.env)
        self._first_sums = self._weight_sums()
        self._player = make_player(config, parts, self.game, device)
        self._warm_up()

    @property
    def finished(self) -> bool:
        return self.steps >= self.config.total_steps

    def advance(self) -> None:
        """Collect one rollout, and learn from it."""
        started, algorithm = time.perf_counter(), self.algorithm
        self.ranks.give(Order.ADVANCE)
        start, end = self.config.stage_at(self.steps)
        algorithm.steps, algorithm.progress = self.steps, (self.steps - start) / (end - start)
        if self.past:
            self.past.follow(self.steps)
        self.env.start_rollout()
        try:
            with self._torch_threads():
                algorithm.advance(self.env, self.observer)
        except ValueError as error:
            if re.search(r"\bnan\b", str(error)):  # Torch's distributions refuse NaN before there is a loss.
                raise self._diverged() from error
            raise
        self.steps += self.config.steps_per_update
        self.seconds += time.perf_counter() - started
        if not self._is_finite():
            raise self._diverged()
        if self.steps == self.config.steps_per_update:
            self._own_state.save()  # Refuses at once what no checkpoint could hold.
            self._require_equal_weights()

    def player(self) -> Algorithm:
        """The algorithm as loading the run would give it, for the config's own game. It shares the trained weights."""
        share_weights(self.algorithm.weights(), self._player.weights())
        return self._player

    def agent(self) -> Agent:
        agent = agent_of(self.player())
        vars(agent)["name"] = f"this run ({self.config.label or self.config.algo})"
        return agent

    def take_figures(self) -> dict[str, float]:
        """The next point of the training curves, under Stable-Baselines3's usual tags."""
        figures = dict(self.algorithm.figures)
        self.algorithm.figures.clear()
        if self.env.recent_episodes:
            mean_return, mean_length = np.mean(self.env.recent_episodes, axis=0).tolist()
            figures |= {"rollout/ep_rew_mean": mean_return, "rollout/ep_len_mean": mean_length}
        return figures | {"time/fps": self.steps / self.seconds, "time/seconds": self.seconds}

    def trains_elsewhere(self) -> str | None:
        """The name of a module that the algorithm has trained, if its agent's network is still untouched."""
        now = self._weight_sums()
        moved = (name for name in now if not math.isclose(now[name], self._first_sums[name], rel_tol=1e-5))
        return next(moved, None) if now["network"] == self._first_sums["network"] else None

    def snapshot(self) -> Saved:
        """All that the rest of the run depends on, as arrays and plain data."""
        self.ranks.give(Order.SNAPSHOT)
        followers = {str(rank): self.ranks.receive(rank) for rank in range(1, self.ranks.size)}
        return self.own_snapshot() | {"followers": followers}

    def own_snapshot(self) -> Saved:
        """`snapshot` without the games of the run's other processes."""
        algorithm, names = self.algorithm, self.parameter_names()
        optimizer = {names[index]: _arrays(state) for index, state in algorithm.optimizer.state_dict()["state"].items()}
        return self.games_snapshot() | {
            "steps": self.steps,
            "seconds": self.seconds,
            "policy": weights_of(algorithm.weights()),
            "optimizer": optimizer,
            "figures": dict(algorithm.figures),
            "past": self.past.snapshot() if self.past else {},
            "callbacks": self.observer.snapshot(),
        }

    def games_snapshot(self) -> Saved:
        """The part of a snapshot that differs between the run's processes."""
        try:
            own_state = self._own_state.save()
        except Unsavable as error:  # The weights are worth saving all the same.
            notice_once(f"Training goes on, but cannot be resumed from here: {error}")
            own_state = {"unsaved": str(error)}
        return {
            "algorithm": own_state,
            "env": self.env.snapshot(),
            "episodes": list(self.env.recent_episodes),
            "generators": self._generator_states(),
        }

    def fits(self, saved: Saved) -> bool:
        """Whether a snapshot's games were shared among as many processes as this run has now."""
        return len(saved.get("followers", {})) + 1 == self.ranks.size

    def restore(self, saved: Saved, *, with_games: bool = True) -> None:
        """Without the games, it keeps its own new ones, and its generators."""
        algorithm, names = self.algorithm, self.parameter_names()
        self.steps, self.seconds = saved["steps"], saved["seconds"]
        algorithm.weights().load_state_dict(_tensors(saved["policy"]))
        states = {names.index(name): _tensors(state) for name, state in saved["optimizer"].items()}
        algorithm.optimizer.load_state_dict(algorithm.optimizer.state_dict() | {"state": states})
        self._own_state.restore(saved["algorithm"])
        algorithm.figures.update(saved["figures"])
        self.env.recent_episodes.extend(map(tuple, saved["episodes"]))
        if self.past:
            self.past.restore(saved["past"])
        self.observer.restore(saved["callbacks"])
        if with_games:
            self.env.restore(saved["env"])
            self._restore_generators(saved["generators"])

    def parameter_names(self) -> list[str]:
        """In the order in which the optimiser numbers them."""
        names: dict[Tensor, str] = {parameter: name for name, parameter in self.algorithm.weights().named_parameters()}
        parameters = parameters_of(self.algorithm.optimizer)
        return [names.get(parameter, f"unnamed-{place}") for place, parameter in enumerate(parameters)]

    def _make_env(self, game: Game, games: int, encoder: Encoder) -> BatchEnv:
        pool = [self._opponent(name, game) for name in self._opponents]
        core = vector_env_of(game, games, pool or None, self.config.env.exploring_starts)
        return BatchEnv(core, encoder, self._parts.all("wrapper"), self.config.valued_seats)

    def _opponent(self, name: object, game: Game) -> object:
        """An entry of the pool, as an env takes it."""
        if self.past and name == PAST:
            return self.past.agents_for(game)
        if name != SELF or not self._learns_from_one_seat(game):
            return name
        twin = make_player(self.config, self._parts, game, self.device)
        share_weights(self.algorithm.weights(), twin.weights())
        return agent_of(twin)

    def _learns_from_one_seat(self, game: Game) -> bool:
        """Whether, in self-play, an agent with the learner's very weights must take the other seats.

        Learning from all seats bootstraps from the next mover's value, which in a game with secrets knows nothing of
        the last mover's hand. It also takes the other seats' rewards as they are, which no wrapper gets to see.
        """
        return game.mixes_moves or (self.config.valued_seats > 1 and bool(self._parts.all("wrapper")))

    @contextlib.contextmanager
    def _torch_threads(self) -> Iterator[None]:
        """An MLP's kernels bring their own threads, beside which torch's would only spin."""
        threads = torch.get_num_threads()
        has_own_threads = threads > 1 and isinstance(self.algorithm.base_network, MLP) and self.device == "cpu"
        if has_own_threads:
            torch.set_num_threads(1)
        try:
            yield
        finally:
            if has_own_threads:
                torch.set_num_threads(threads)

    def _warm_up(self) -> None:
        """Compile the rules and the kernels now, so that `seconds` counts training alone, and try the agent once."""
        reuse_freed_memory()
        game, network, rng = self.game, self.algorithm.base_network, np.random.default_rng(0)
        with global_generators():
            state = game.training_starts(2, rng)
            view = game.view(state, game.seat(state))
            actions, legal = ask(self.agent(), view, game.mask(view), rng)
            game.step(state, np.where(legal, actions, -1), rng)
            game.returns(state)
        if isinstance(network, MLP):
            seen = network.as_input(self.env.observations[:2]), network.as_input(self.env.masks[:2])
            policy, values = network.evaluate(*seen, network.sample(*seen, rng).actions)
            (policy.entropies.sum() + values.sum() + torch.zeros((), requires_grad=True)).backward()
            network.zero_grad()

    def _require_equal_weights(self) -> None:
        """Only the steps that `descend` takes are shared among the processes."""
        if self.ranks.size > 1:
            own = torch.nn.utils.parameters_to_vector(self.algorithm.base_network.parameters()).detach()
            self.ranks.average(mean := own.clone())
            if not torch.allclose(own, mean, rtol=0, atol=_ROUNDING):
                cause = f"'{self.config.algo}' changes its weights without `descend`"
                raise UserError(f"{cause}, so it cannot train in several processes")

    def _weight_sums(self) -> dict[str, float]:
        modules = {"network": self.algorithm.base_network, **self._own_state.modules}
        return {name: _total(module.state_dict().values()) for name, module in modules.items()}

    def _is_finite(self) -> bool:
        return math.isfinite(
            self.algorithm.figures.get("train/loss", 0) + _total(parameters_of(self.algorithm.optimizer))
        )

    def _diverged(self) -> RunError:
        return RunError(f"the loss turned NaN or infinite at step {self.steps:,}. Try a lower learning rate.")

    def _generator_states(self) -> Saved:
        states = {
            "algorithm": self.algorithm.rng.bit_generator.state,
            "python": random.getstate(),
            "numpy": np.random.get_state(legacy=False),
            "torch": torch.get_rng_state().numpy(),
        }
        return states if self.device == "cpu" else states | {"cuda": torch.cuda.get_rng_state(self.device).numpy()}

    def _restore_generators(self, saved: Saved) -> None:
        self.algorithm.rng.bit_generator.state = saved["algorithm"]
        version, words, spare = saved["python"]
        random.setstate((version, tuple(words), spare))
        np.random.set_state(saved["numpy"])
        torch.set_rng_state(torch.tensor(saved["torch"]))
        if self.device != "cpu" and "cuda" in saved:
            torch.cuda.set_rng_state(torch.tensor(saved["cuda"]), self.device)


@torch.no_grad()
def _total(tensors: Iterable[Tensor]) -> float:
    flat = [tensor.reshape(-1) for tensor in tensors]
    return torch.cat(flat).sum().item() if flat else 0.0


def _arrays(tensors: Saved) -> Saved:
    return {name: value.numpy(force=True) if isinstance(value, Tensor) else value for name, value in tensors.items()}


def _tensors(arrays: Saved) -> Saved:
    return {name: torch.tensor(value) if isinstance(value, np.ndarray) else value for name, value in arrays.items()}
