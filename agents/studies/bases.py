"""A study keeps the bundled recipe that it began on, so that retuning that recipe makes none of its runs stale."""

import contextlib
from pathlib import Path

from agents.config.reading import KEPT_BASES
from agents.runs.archives import digest_of
from agents.runs.folder import SUMMARY, RunFolder
from agents.system.console import notice
from agents.system.files import write_atomically
from general_env.errors import UserError
from general_env.settings.document import read_document

_OF_FORMAT_1 = Path(__file__).parent / "format_1_bases"  # Such studies kept no copy of their own.


def base_of_study(bundled: Path, out: Path) -> Path:
    """The file that stands for a bundled config in the study whose folder is `out`."""
    kept, released = out / KEPT_BASES / bundled.name, _OF_FORMAT_1 / bundled.name
    if seals := set(kept.parent.glob(f"{kept.name}.*")):
        sound = [file for file in (kept, bundled, released) if _seal(file, kept) in seals]
        if not sound:
            raise UserError(
                f"{kept} is missing or damaged, and '{bundled.stem}' has changed since this study began. "
                f"Put back a whole copy, or take a new --out for today's recipe"
            )
        if (base := sound[0]) != kept:
            notice(f"{kept} is missing or damaged. Using {base}, which has the same recipe.")
    else:
        base = kept if kept.exists() else released if released.exists() and _began_in_format_1(out) else bundled
    if read_document(base).data != read_document(bundled).data:
        notice(f"'{bundled.stem}' has changed since this study began, so it keeps {base}. A new --out gets today's.")
    return base


def keep_base(base: Path, out: Path) -> None:
    kept = out / KEPT_BASES / base.name
    if seal := _seal(base, kept):
        kept.parent.mkdir(exist_ok=True)
        if _seal(kept, kept) != seal:
            write_atomically(kept, base.read_bytes())
        seal.touch()


def _seal(recipe: Path, kept: Path) -> Path | None:
    """An empty file beside the copy, named after the recipe's digest, since a cut recipe is still valid YAML."""
    try:
        return kept.with_name(f"{kept.name}.{digest_of(read_document(recipe).data, {})[:16]}")
    except UserError:
        return None


def _began_in_format_1(out: Path) -> bool:
    for summary in out.glob(f"*/seed-*/{SUMMARY}"):
        with contextlib.suppress(UserError):
            if RunFolder(summary.parent).summary()["format"] == 1:
                return True
    return False
