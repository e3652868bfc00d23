"""The users' code of one run: the parts that its config names, and the nameless ones that were passed as arguments."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from agents.config.schema import OUR_NAMES, Config
from agents.system import registry
from agents.system.registry import KINDS, Part
from general_env.errors import UserError

NAMELESS = "(argument)"  # No registered name has brackets.
FOR_PLAYING = ("features", "policy", "algo", "game")


@dataclass(frozen=True)
class Parts:
    listed: Collection[tuple[str, str, Part]] = field(default_factory=tuple)  # Kinds, names and parts, in order of use.

    def with_named(self, config: Config, kinds: Collection[str] = KINDS) -> "Parts":
        """The registered parts that the config names, followed by these nameless ones. Only `kinds` are taken."""
        named = [
            (kind, name, part)
            for kind, names in config.named_parts().values()
            if kind in kinds
            for name, part in look_up(kind, names)
        ]
        return Parts([*named, *(entry for entry in self.listed if entry[0] in kinds and entry[1] == NAMELESS)])

    @property
    def are_ours(self) -> bool:
        """Whether none of them is a user's code."""
        return not any(part.origin or name == NAMELESS for _, name, part in self.listed)

    def all(self, kind: str) -> list[Any]:
        return [part.value for own_kind, _, part in self.listed if own_kind == kind]

    def one(self, kind: str) -> Any:
        """The part of a kind of which a run has at most one, or None."""
        return next(iter(self.all(kind)), None)

    def arguments(self) -> list[str]:
        """The kinds of the nameless parts that a run needs again, as its config's `custom` records them."""
        given = {kind for kind, name, _ in self.listed if name == NAMELESS}
        return [kind for kind in ("policy", "features", "wrapper") if kind in given]

    def require_arguments(self, recorded: Collection[str], run: object, function: str) -> None:
        """Refuse other arguments than a run was trained with. It stores no code, so its user must bring that again."""
        if missing := [kind for kind in recorded if kind not in self.arguments()]:
            arguments = ", ".join(f"{kind}=..." for kind in missing)
            cause = f"was trained with its own {' and '.join(missing)}"
            raise UserError(f"{run} {cause}. Pass the same in Python: {function}(..., {arguments})")
        if extra := [kind for kind in self.arguments() if kind not in recorded]:
            raise UserError(f"{run} was trained without its own {extra[0]}, so leave that argument out")


NO_PARTS = Parts()


def look_up(kind: str, names: Collection[str]) -> list[tuple[str, Part]]:
    """The registered parts among these names. A name that is neither ours nor registered raises a `UserError`."""
    ours = OUR_NAMES.get(kind, ())
    return [(name, registry.lookup(kind, name, ours)) for name in names if name not in ours]
