"""Users' callbacks. The trainer calls `learn` for each update, and they must see one training all the same."""

from typing import Any

from stable_baselines3.common.callbacks import BaseCallback, CallbackList

from agents.runs.custom_code import CustomCode
from general_env.errors import UserError, quoted
from general_env.plugins import blamed, line_of


class OneTraining(CallbackList):
    def __init__(self, custom: CustomCode, total_steps: int) -> None:
        super().__init__([_made(given) for given in custom.callbacks])
        self._total_steps, self._has_begun, self.asks_to_stop = total_steps, False, False

    def _init_callback(self) -> None:
        if not self._has_begun:
            super()._init_callback()

    def _on_training_start(self) -> None:
        if not self._has_begun:
            self._has_begun = True
            self.locals["total_timesteps"] = self._total_steps
            super()._on_training_start()

    def _on_step(self) -> bool:
        """The update is finished first, so that the run can be resumed exactly."""
        self.asks_to_stop |= False in [callback.on_step() for callback in self.callbacks]
        return True

    def _on_training_end(self) -> None:
        pass

    def end(self) -> None:
        if self._has_begun:
            super()._on_training_end()


def _made(given: Any) -> BaseCallback:
    try:
        callback = given if isinstance(given, BaseCallback) or not callable(given) else given()
    except Exception as error:
        raise blamed("a callback cannot be made", error) from error
    if not isinstance(callback, BaseCallback):
        raise UserError(f"a callback must be a Stable-Baselines3 BaseCallback, not {quoted(callback)}{line_of(given)}")
    return callback
