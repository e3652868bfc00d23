"""Ways in which a command ends early that are no mistake of the user's."""

import signal


class RunError(RuntimeError):
    """Work could not go on. Commands print the message alone, and exit with status 1."""


class Interrupted(KeyboardInterrupt):
    """A signal stopped the work, which was saved first."""

    def __init__(self, number: int, message: str) -> None:
        super().__init__(number, message)
        self.number, self.message = number, message

    def __str__(self) -> str:
        return f"Stopped by {signal.Signals(self.number).name}. {self.message}"


class LostRank(RunError):
    """One of a run's processes is gone."""
