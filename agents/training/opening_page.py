"""The page that leads into TensorBoard, with one entry for each run and one set of baselines for each game."""

import contextlib
import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from agents.games.catalogue import KITS
from agents.runs.folder import BASELINES, SUMMARY, RunFolder
from agents.training.first_screen import leading_tags
from general_env.errors import UserError

_SLASH = re.escape(os.sep)
_NAMES = "|".join(sorted({"random"}.union(*(kit.baselines for kit in KITS.values()))))
_A_BASELINE = rf"(?:.*{_SLASH})?({BASELINES}){_SLASH}(?:{_NAMES})$"
_HIDDEN = rf"(?:.*{_SLASH})?\.."  # Such as the runs that a study has set aside.

# No link can carry these. TensorBoard keeps them in the browser, where the user's own choices win.
_SETTINGS = {"autoReload": True, "timeSeriesSettingsPaneOpened": False, "timeSeriesCardMinWidth": 435}
_PAGE = """<!doctype html><title>TensorBoard</title><script>
const chosen = JSON.parse(localStorage._tb_global_settings ?? "{}");
localStorage._tb_global_settings = JSON.stringify({...%s, ...chosen});
location.replace(%s);
</script>"""
_WAITING = """<!doctype html><title>TensorBoard</title><meta http-equiv="refresh" content="2">
No run has been evaluated yet. This page will go on by itself, or you can <a href="?smoothing=0">go on now</a>."""


def opening_page(folder: Path) -> str:
    if not (runs := _summaries(folder)):
        return _WAITING
    return _PAGE % (json.dumps(_SETTINGS), json.dumps(f"?{urlencode(_view(runs), quote_via=quote)}#timeseries"))


def _view(runs: dict[Path, dict[str, Any]]) -> dict[str, str]:
    """The link's parameters. Each game's baselines come from its longest run, so that their lines reach across."""
    by_length = sorted(runs.items(), key=lambda item: item[1]["steps"])
    longest = {json.dumps([run["env"], run["players"], run["rules"]]): path for path, run in by_length}
    # With all cards on the page, TensorBoard refreshes only the first until one scrolls.
    cards, baselines = "at_a_glance", ""
    if any(run["format"] == 1 for run in runs.values()):  # It has only the eval/ cards, which random play squashes.
        tags = sorted({tag for run in runs.values() for tag in leading_tags(run["players"])})
        cards, baselines = "|".join(tags), "(?!random$)"
    lines = [f"^{re.escape(str(path / BASELINES))}{_SLASH}{baselines}" for path in longest.values()]
    view = {"smoothing": "0", "tagFilter": cards, "runFilter": "|".join([f"^(?!{_A_BASELINE}|{_HIDDEN})", *lines])}
    if len(runs) > 1 or any(path.name.startswith("seed-") for path in runs):  # A study may have only just begun.
        # Names that capture the same text share a colour: all baselines, and the seeds of a setting.
        view["runColorGroup"] = rf"regex:^{_A_BASELINE}|^(?!{_HIDDEN})(.*?)(?:{_SLASH}seed-\d+)?$"
    return view


def _summaries(folder: Path) -> dict[Path, dict[str, Any]]:
    """Of the runs that have been evaluated, by their names in TensorBoard."""
    found = {}
    for path in sorted(folder.rglob(SUMMARY)):
        name = path.parent.relative_to(folder)
        if (path.parent / BASELINES).is_dir() and not any(part.startswith(".") for part in name.parts):
            with contextlib.suppress(UserError):  # Its curves are still shown.
                found[name] = RunFolder(path.parent).summary()
    return found
