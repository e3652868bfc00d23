"""Stable-Baselines3's callbacks as the observer of a run."""

from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, CallbackList

from agents.interop.sb3.live_model import LiveModel
from agents.interop.sb3.logger import RunLog, RunOutput, dump_with
from agents.interop.sb3.stock import Stock
from agents.interop.sb3.vec_env import GameVecEnv
from agents.learning.envs import Step
from agents.learning.observer import FigureStream, Observer
from agents.learning.packing import Saved
from agents.learning.positions import Positions
from agents.learning.rollout import Rollout
from agents.learning.states import ChangedState
from agents.learning.trainer import Trainer
from agents.nets.network import Choice
from agents.runs.metrics import Values
from general_env.errors import UserError, quoted
from general_env.plugins import blamed, line_of

_GIVEN_TO_CALLBACKS = ("model", "locals", "globals", "parent")  # These attributes are no state of theirs.


class Callbacks(Observer):
    """Calls users' callbacks as `learn` would, with a model that shares the trained weights."""

    wants_endings = True

    def __init__(self, given: list[Any], trainer: Trainer) -> None:
        """Each of `given` is a callback, or makes one."""
        self._all, self._trainer = CallbackList([_made(each) for each in given]), trainer
        self._env = GameVecEnv(trainer.env, trainer.algorithm.encoder.space)
        algorithm = trainer.algorithm  # A stock class has a model of its own, which its loop keeps up to date.
        self._live = None if isinstance(algorithm, Stock) else LiveModel(trainer, self._env)
        self._model = self._live.model if self._live else algorithm.model  # type: ignore[attr-defined]
        self._states: dict[str, ChangedState] = {}
        self._saved: Saved = {}  # From a checkpoint, until the callbacks have started.
        self.inside_stock_loop = _InsideStockLoop(self)

    def training_started(self, figures: FigureStream) -> None:
        """A resumed run's callbacks get their state back after this, where many of them set it up."""
        self._output = RunOutput(figures)
        self._log = RunLog(self._output)
        self._model.set_logger(self._log)
        self._model.num_timesteps = self._output.writer.step = self._trainer.steps
        figures.listeners.append(self._dump)
        if self._live:
            self._live.training_started(self._saved.get("settings", {}))
        self._all.init_callback(self._model)
        names = {"self": self._model, "total_timesteps": self._trainer.config.total_steps, "env": self._env}
        self._all.on_training_start(names | {"callback": self._all}, {})
        self._keep_our_output()
        for callback in self._all.callbacks:
            kind = type(callback).__name__
            key = f"{kind} {sum(other.startswith(f'{kind} ') for other in self._states) + 1}"
            self._states[key] = ChangedState(callback, _GIVEN_TO_CALLBACKS)
            self._states[key].restore(self._saved.get(key, {}))
        for tag, value, count, excluded in self._saved.get("recorded", ()):
            self._model.logger.record(tag, value, tuple(excluded))
            self._model.logger.name_to_count[tag] = count

    def rollout_started(self) -> None:
        if self._live:
            self._live.rollout_started()
        else:
            self._model._total_timesteps = self._trainer.config.total_steps
        self._steps_in_rollout = 0
        self._log.show(self._trainer.algorithm.figures)
        self._all.on_rollout_start()
        self._take_changes()

    def stepped(self, positions: Positions, choice: Choice, step: Step) -> None:
        new_obs, rewards, dones, infos = self._env.results_of(step)
        assert self._live
        self._live.stepped(dones)
        self._all.update_locals({"n_steps": self._steps_in_rollout, "rollout_buffer": self._model.rollout_buffer})
        self._steps_in_rollout += 1
        before = {"obs_tensor": positions.observations, "action_masks": positions.masks.cpu().numpy()}
        chosen = {"actions": choice.actions.cpu().numpy(), "log_probs": choice.log_probs, "values": choice.values}
        self.see_step(before | chosen | {"new_obs": new_obs, "rewards": rewards, "dones": dones, "infos": infos})

    def see_step(self, names: dict[str, Any]) -> None:
        """If one returns False, the update is finished first, so that the run can be resumed exactly."""
        self._output.writer.step = self._model.num_timesteps
        self._all.update_locals(names)
        self._keep_our_output()
        answers = [callback.on_step() for callback in self._all.callbacks]
        self.asks_to_stop |= False in answers

    def rollout_ended(self, rollout: Rollout | None) -> None:
        if self._live and rollout:
            self._live.show_rollout(rollout)
        self._all.on_rollout_end()
        self._take_changes()

    def training_ended(self) -> None:
        """Where the run only pauses, the checkpoint has what is not yet dumped, and the next point will show it."""
        self._all.on_training_end()
        if self._model.logger.name_to_excluded and (self._trainer.finished or self.asks_to_stop):
            self._dump(self._trainer.steps, {})

    def snapshot(self) -> Saved:
        if not self._states:
            return self._saved
        log = self._model.logger
        numbers = [tag for tag in log.name_to_excluded if isinstance(log.name_to_value[tag], int | float | np.number)]
        recorded = [
            (tag, float(log.name_to_value[tag]), log.name_to_count[tag], log.name_to_excluded[tag]) for tag in numbers
        ]
        own = {"recorded": recorded, "settings": self._live.changed_settings if self._live else {}}
        return {key: state.save() for key, state in self._states.items()} | own

    def restore(self, saved: Saved) -> None:
        self._saved = saved

    def _take_changes(self) -> None:
        if self._live:
            self._live.take_changes()

    def _dump(self, step: int, values: Values) -> None:
        self._keep_our_output()
        dump_with(self._model.logger, step, values)
        self._log.show(values)

    def _keep_our_output(self) -> None:
        """A callback may have given the model a logger of its own."""
        if self._output not in self._model.logger.output_formats:
            self._model.logger.output_formats.append(self._output)


class _InsideStockLoop(BaseCallback):
    """Passes on the events of a stock class's `learn`, but not its start and end, which come with every update."""

    def __init__(self, callbacks: Callbacks) -> None:
        super().__init__()
        self._callbacks = callbacks

    def _on_rollout_start(self) -> None:
        self._callbacks.rollout_started()

    def _on_step(self) -> bool:
        self._callbacks.see_step({name: it for name, it in self.locals.items() if name != "total_timesteps"})
        return True

    def _on_rollout_end(self) -> None:
        self._callbacks.rollout_ended(None)


def _made(given: Any) -> BaseCallback:
    try:
        callback = given if isinstance(given, BaseCallback) or not callable(given) else given()
    except Exception as error:
        raise blamed("a callback cannot be made", error) from error
    if not isinstance(callback, BaseCallback):
        raise UserError(f"a callback must be a Stable-Baselines3 BaseCallback, not {quoted(callback)}{line_of(given)}")
    return callback
