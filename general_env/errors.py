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


class IllegalMove(AgentError):
    """An agent broke the rules, where that cannot simply cost it the game."""


class Notice(UserWarning):
    """A remark on what the user gave, which was accepted all the same. Commands print its message alone."""


def quoted(value: object) -> str:
    """A value as a message shows it: escaped, and cut short if it is long."""
    return _SHORT.repr(value)


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """The message for a name that is none of the choices, with the nearest of them if one is near."""
    likeness = {choice: _likeness(str(name)[:100], choice) for choice in choices}
    guess = f" Did you mean '{max(likeness, key=likeness.__getitem__)}'?" if any(likeness.values()) else ""
    return f"unknown {kind} {quoted(name)}.{guess} The choices are: {', '.join(likeness)}."


def _likeness(typed: str, choice: str) -> float:
    """0 unless `typed` could be a slip for the choice, or its beginning. Slips seldom hit the first letter."""
    typed, choice = (word.casefold().lstrip("-") for word in (typed, choice))
    ratio = difflib.SequenceMatcher(None, typed, choice).ratio()
    cut_short = len(typed) >= 3 and choice.startswith(typed)
    return ratio if cut_short or ratio >= (0.65 if typed[:1] == choice[:1] else 0.8) else 0


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Check an argument that counts something."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
    limits = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise UserError(f"{name} must be a whole number {limits}, not {quoted(value)}")
