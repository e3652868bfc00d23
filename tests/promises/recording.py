"""What the releases' recorders share. Each writes into the working directory."""

import base64
import inspect
import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

from released import examples_in
from support import ROOT


def write_json(name, data):
    """Write JSON with a line for each entry."""
    text = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    if isinstance(data, dict):
        whole = "{\n" + ",\n".join(f"{text(str(key))}:{text(value)}" for key, value in data.items()) + "\n}\n"
    else:
        whole = "[\n" + ",\n".join(map(text, data)) + "\n]\n"
    Path(name).write_text(whole, encoding="utf-8")


def command(name, *words):
    return subprocess.check_output([sys.executable, "-m", f"agents.{name}", *words], text=True)


def record_report():
    with tempfile.TemporaryDirectory() as scratch:
        command("report", "folders", "--out", scratch)
        Path("report").mkdir()
        for table in Path(scratch).glob("*.csv"):
            shutil.copy(table, "report")


def save_model(model, file):
    """Save it as a user would, but without a word on this machine."""
    with tempfile.TemporaryFile() as whole:
        model.save(whole)
        with zipfile.ZipFile(whole) as saved, zipfile.ZipFile(file, "w") as kept:
            for name in saved.namelist():
                if name != "system_info.txt":  # Loading does not read it.
                    content = without_paths(saved.read(name)) if name == "data" else saved.read(name)
                    kept.writestr(name, content, zipfile.ZIP_DEFLATED)


def without_paths(data):
    """Make the file names of pickled functions relative. Each keeps its length, so that the pickles stay whole."""
    entries = json.loads(data)
    for entry in entries.values():
        if isinstance(entry, dict) and ":serialized:" in entry:
            pickled = base64.b64decode(entry[":serialized:"])
            for folder in map(os.fsencode, (sysconfig.get_path("purelib"), ROOT)):
                pickled = pickled.replace(folder, b".".ljust(len(folder), b"/"))
            entry[":serialized:"] = base64.b64encode(pickled).decode()
    return json.dumps(entries, indent=4)


def record_interface(methods, json_commands, flags_of_all=()):
    """Record the names and flags of docs/api.md, what these commands print, and the docs' Python examples."""
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `((?:general_env|agents)\.[\w.]+)(\(?)", page, re.M))
    listed |= {f"{owner}.{method}": "(" for owner, names in methods.items() for method in names.split()}
    write_json("names.json", {name: parameters(name) if called else None for name, called in listed.items()})
    game_flags = "`--env ID`, `--rules FILE`, `--map NAME`, `--players N`"
    rows = re.findall(r"^\| `(\w+)` \| (.*`--.*) \|$", page.replace("GAME", game_flags), re.M)
    write_json("flags.json", {name: [*re.findall("`(--.*?)`", row), *flags_of_all] for name, row in rows})
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        Path("rules.yaml").write_text("rolls: 2")
        printed = {line: json.loads(command(*line.split())) for line in json_commands}
    write_json("printed.json", printed)
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    examples = {page.relative_to(ROOT).as_posix(): examples_in(page) for page in pages}
    write_json("examples.json", {page: found for page, found in examples.items() if found})


def parameters(name):
    return [
        {"name": found.name, "positional": found.kind is found.POSITIONAL_OR_KEYWORD}
        | ({} if found.default is found.empty else {"default": repr(found.default)})
        for found in inspect.signature(pkgutil.resolve_name(name)).parameters.values()
    ]


def drop_older_checkpoints(except_of):
    """Save space: only the run in this folder keeps the checkpoints before its newest."""
    for folder in set(Path().rglob("checkpoints")) - {Path(except_of, "checkpoints")}:
        for older in sorted(folder.iterdir())[:-1]:
            older.unlink()
