"""Refusing other code than a run was trained with."""

from agents.config.parts import NAMELESS, Parts
from agents.runs.code_records import is_unedited, records_of
from agents.runs.fingerprints import compare, take_fingerprints
from agents.runs.folder import SUMMARY, RunFolder
from agents.system.console import notice
from general_env.errors import UserError


def require_same_code(folder: RunFolder, parts: Parts, run: object) -> None:
    """Features must give what they gave. A policy or a wrapper that is passed as an argument must be unedited."""
    summary, now = folder.summary(), records_of(parts)

    def refuse(kind: str, sign: str, entry: str) -> UserError:
        return UserError(
            f"{run} was trained with other code as its {kind}: the one given {sign}. Pass the run's own {kind}. "
            f"If this is it, delete the entry {entry} from {folder.path / SUMMARY}"
        )

    acts_alike = None
    if "features" in summary.get("fingerprints", {}) and parts.one("features"):
        acts_alike = compare("features", summary["fingerprints"], take_fingerprints(folder.config(), parts))
        if acts_alike is False:
            raise refuse("features", "acts differently on a test", "'fingerprints'")
    for kind in parts.arguments():
        key = f"{kind} {NAMELESS}"
        recorded = summary.get("code", {}).get(key)
        if (kind == "features" and acts_alike) or (recorded and is_unedited(recorded, now[key])):
            continue
        if recorded and kind != "features":
            raise refuse(kind, "is written differently, or uses other values", f"'{key}'")
        notice(f"Nothing shows whether {run} was trained with the {kind} given, so that is taken on trust.")
