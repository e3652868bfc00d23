"""The errors that a user's own input causes, and the wording that they share."""

import difflib
import numbers
import reprlib
from collections.abc import Iterable

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


class UserError(ValueError):
    """A mistake in what the user gave. Commands print its message alone, without a traceback."""


class AgentError(UserError):
    """An agent failed to load, crashed or broke the rules."""

    def __init__(self, agent: str, cause: str) -> None:
        super().__init__(agent, cause)
        self.agent, self.cause = agent, cause

    def __str__(self) -> str:
        return f"agent '{self.agent}' {self.cause}"


def quoted(value: object) -> str:
    """A value as a message shows it: escaped, and cut short if it is long."""
    return _SHORT.repr(value)


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """The message for a name that is none of the choices, with the nearest of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name)[:100].casefold(), by_folded, n=1, cutoff=0.5)
    guess = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    return f"unknown {kind} {quoted(name)}.{guess} The choices are: {', '.join(by_folded.values())}."


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Check an argument that counts something."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
    limits = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise UserError(f"{name} must be a whole number {limits}, not {quoted(value)}")
