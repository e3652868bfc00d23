"""Configs and rules files, as people save and mistype them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import python

from agents.system.console import notice_once
from agents.training.plan import plan_new_run
from general_env import make_game
from general_env.errors import UserError
from general_env.settings.document import read_document

CONFIG = """\
# Größer, schöner
algo: ppo
total_steps: 1000000
env:
  id: Wuerfelpoker-v0  # für zwei
  rules:
    points: {straight: 30}
optimizer:
  learning_rate: 0.0003
"""
DATA = {
    "algo": "ppo",
    "total_steps": 1000000,
    "env": {"id": "Wuerfelpoker-v0", "rules": {"points": {"straight": 30}}},
    "optimizer": {"learning_rate": 0.0003},
}


def read(content, *overrides):
    Path("c.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
    (plan := plan_new_run("c.yaml", overrides)).require_room()
    return plan.config


@pytest.mark.parametrize(
    "content",
    [
        *(
            CONFIG.encode(encoding)
            for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        CONFIG.replace("Wuerfelpoker-v0", "würfelpoker").encode("cp1252"),
        CONFIG.replace("Wuerfelpoker-v0", "Wu\u0308rfelpoker"),
        CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("\n", "\r"),
        CONFIG.replace("  #", "\u00a0#"),
        CONFIG.encode("cp1252") + b"\x1a",
        json.dumps(DATA).replace("0.0003", "0.0003\n  // was 0.003\n"),
        CONFIG.replace("\n", " \t\n"),
        CONFIG.replace(": ", ":\t"),
        CONFIG.replace("  ", "\u00a0\u00a0"),
        CONFIG.replace("für zwei", "骰子 🎲 кости \u2028 seed: 3 \x81"),
        "\t# indented\n---\n" + CONFIG + "network:\n...\n",
        CONFIG.replace("ppo", "PPO"),
        CONFIG.replace("0.0003", "3e-4").replace("30}", "'30'}"),
        CONFIG.replace("  learning_rate: 0.0003", "  <<: {learning_rate: 0.0003}"),
        *(
            CONFIG.replace("1000000", steps)
            for steps in ("1e6", "1.0e6", "1_000_000", "1M", "1000k", '"1000000"', "01000000")
        ),
        *(json.dumps(DATA, indent=indent) for indent in (None, 0, 4, "\t")),
        "// Saved by an editor\n" + json.dumps(DATA),
        "// Saved by an editor\n" + json.dumps(DATA, separators=(",", ":")),
        "// seed: 3\n" + CONFIG,
        CONFIG.replace(": ", ":\u00a0"),
        CONFIG.replace(": ", "\u202f: "),
        CONFIG + "---\n",
        json.dumps(DATA, separators=(",", "\n\t: ")),
        json.dumps(DATA, separators=(",", ":")),
    ],
    ids=lambda content: "",
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content) == plan_new_run(DATA).config


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("seed: 1\ntotal_step: 5\n", 2, "Did you mean 'total_steps'"),
        ("env:\n  rules:\n    points:\n      strait: 3\n", 4, "Did you mean 'straight'"),
        ("seed: 1\nnetwrok:\n  width: 8\n", 2, "Did you mean 'network'"),
        ("seed: 1\nalgo: ppo\nseed: 2\n", 3, "'seed' is given twice, first on line 1"),
        ('{"seed": 1,\n "seed": 2}', 2, "given twice"),
        ("env:\n\tid: general\n", 2, "tabs"),
        ("algo: ppo\nseed:3\n", 2, "space is missing after the colon"),
        ("seed:3\n\nalgo: ppo\n", 1, "space is missing after the colon"),
        ("seed:3\n", 1, "space is missing after the colon"),
        ("seed: !!python/name:os.getcwd\n", 1, "tags"),
        ("ppo:\n  <<:\n    epochs: 2\n    gamma: 1.5\n", 4, "out of range"),
        ("ppo:\n  gamma: 1.5\n  <<: {gamma: 1}\n", 2, "out of range"),
        ("ppo:\n  <<: 3\n", 2, "can merge only"),
        ("env: {players:2}\n", 1, "space is missing after the colon"),
        ("optimizer:\n  learning_rate: 0,003\n", 2, "decimal comma"),
        ("optimizer: {learning_rate: 0,003}\n", 1, "decimal comma"),
        ("total_steps: 1,000,000\n", 1, "comma"),
        ("total_steps: 100.000\n", 1, "ambiguous"),
        ("seed: 1\nppo:\n  gamma: 1.5\n", 3, "ppo.gamma is out of range: it must be at most 1"),
        ("ppo:\n  gamma: .nan\n", 2, "must be a number"),
        ("seed: 1e999\n", 1, "out of range"),
        ("seed:\n", 1, "has no value"),
        ("algo:\n", 1, "algo has no value"),
        ("env:\n  players: 9\n", 2, "from 1 to 8"),
        ("algo: ppo\ndqn:\n  tau: 0.1\n", 3, "dqn.tau contradicts 'algo: ppo'"),
        ("env:\n  players: 1\n  opponent: self\n", 3, "contradicts 'players: 1'"),
        ("env: {observation: flat}\nnetwork:\n  group_actions: yes\n", 3, "needs the game's own features"),
        ("optimizer:\n  muon: no\n  muon_learning_rate: 0.1\n", 3, "contradicts 'muon: false'"),
        ("env:\n  rules:\n    served_points: {straight: 5}\n", 3, "worth less"),
        ("env:\n  rules: house.yaml\n", 2, "there is no rules file house.yaml"),
        ("init_from: nowhere/run\n", 1, "no such folder"),
        ("env:\n  opponent: mine.py\n", 2, "type it on the command line"),
        ("seed: 1\n---\nseed: 2\n", 3, "second document"),
        ("seed: 1\n  algo: ppo\n", 2, "indentation"),
        ("seed: 1\nalgo: 'ppo\n", 2, "not valid YAML"),
        ("- seed: 1\n", 1, "key: value"),
        ("seed: &a [*a]\n", 1, "nested deeper"),
        ("ppo: &a {<<: *a}\n", 1, "nested deeper"),
        ("seed: *a\n", 1, "undefined alias"),
    ],
)
def test_a_slip_is_reported_with_its_file_line_and_cause(content, line, cause):
    with pytest.raises(UserError) as error:
        read(content)
    assert str(error.value).startswith(f"c.yaml, line {line}: ")
    assert cause in str(error.value)
    assert str(error.value).endswith(content.splitlines()[line - 1].strip())


def data_in(content):
    Path("c.yaml").write_bytes(content)
    return read_document("c.yaml").data


WESTERN = ["é", "Köln", "¿Cádiz?", "L’Haÿ", "«\u00a0Été\u00a0»", "„Fuß“", "– „x“ … €"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be", "cp1252"]
)
def test_a_short_file_keeps_its_letters(encoding):
    for name in WESTERN if encoding == "cp1252" else [*WESTERN, "Москва", "東京", "一", "🎲", "Ã©"]:
        assert data_in(f"name: {name}\n".encode(encoding)) == {"name": name}
        assert data_in(f"# {name}\nrolls: 2".encode(encoding)) == {"rolls": "2"}


@given(st.text(st.characters(codec="utf-8", categories=["L", "M", "N", "P", "S"])))
def test_utf_8_is_never_taken_for_another_encoding(name):
    assert data_in(f"# coding: cp1252\nname: {json.dumps(name, ensure_ascii=False)}".encode()) == {"name": name}


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("a: |\n  Route #1\n  # b\n  // c\n  key:value\n  \td: e\n", {"a": "Route #1\n# b\n// c\nkey:value\n\td: e\n"}),
        ('a: "b\n  #1 c\n  // d\n  key:value"', {"a": "b #1 c // d key:value"}),
        ("a: [b\n  // c]", {"a": ["b // c"]}),
        ("a\u00a0b: c\u00a0d", {"a\u00a0b": "c\u00a0d"}),
        ("'\u00a0a': 'b\u00a0\tc'\n'// d': e", {"\u00a0a": "b\u00a0\tc", "// d": "e"}),
        ("Zone:A: {'b:c': , '1': }\nZone:B:\n2nd:", {"Zone:A": {"b:c": None, "1": None}, "Zone:B": None, "2nd": None}),
        ("a: [010, yes, 1e3, 2020-01-01, =, ~, '~']", {"a": ["010", "yes", "1e3", "2020-01-01", "=", None, "~"]}),
        ("a: 1\n<<: [{a: 2, b: 2}, {b: 3, c: 3}]\n'<<': 4", {"a": "1", "b": "2", "c": "3", "<<": "4"}),
        (json.dumps({"🎲": "🎲"}), {"🎲": "🎲"}),
        # The tab after the colon has this one tidied.
        ("a:\t'b\u00a0#1\n  // c'  # it's\nd: |\n  Route #1", {"a": "b\u00a0#1 // c", "d": "Route #1"}),
    ],
)
def test_values_are_read_as_they_are_written(text, data):
    assert data_in(text.encode()) == data


def test_paths_are_relative_to_their_file_and_know_the_home_folder(monkeypatch):
    home = Path("höme sweet").resolve()
    (home / "règles").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    (home / "règles/a #1.yaml").write_text('rolls: "4"\r\n', encoding="utf-16")
    (home / "c.yaml").write_text("env:\n  rules: 'règles/a #1.yaml'\n", encoding="utf-8")
    assert plan_new_run("~/c.yaml").config.env.rules == {"rolls": 4}
    assert make_game("general", rules="~/règles/a #1.yaml").rules.rolls == 4
    rules = read("", "env.rules.served=any_full_throw", "env.rules=höme sweet/règles/a #1.yaml").env.rules
    assert rules == {"rolls": 4, "served": "any_full_throw"}
    assert read("env: {rules: {rolls: 4}}", "env.rules={served: any_full_throw}").env.rules == rules


def test_a_slip_in_an_included_rules_file_names_that_file():
    Path("house.yaml").write_text("rolls: 2\nserved: always\n")
    with pytest.raises(UserError, match=r"house\.yaml, line 2: unknown env\.rules\.served 'always'"):
        read("env: {rules: house.yaml}")


def test_overriding_the_algorithm_leaves_the_other_ones_settings_out_aloud(capfd):
    notice_once.cache_clear()
    assert read("ppo: {epochs: 2}", "algo=DQN").algo == "dqn"
    assert "ppo settings are left out" in capfd.readouterr().err
    with pytest.raises(UserError, match="contradicts"):
        read("", "algo=dqn", "ppo.epochs=2")
    with pytest.raises(UserError, match="given twice"):
        read("", "seed=1", "seed=2")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("#" * 300_000, "limit of 256 KiB"),
        ("seed: " + "[" * 100_000, "limit of 20 levels"),
        (
            "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "limit of 20,000 values",
        ),
        (
            "a0: &a0 {}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(12)),
            "limit of 20,000 values",
        ),
        (b"# \x81\xf6\nseed: 1", "save it as UTF-8"),
        ("seed: 1\nalgo: \x01\n", "line 2: this holds the control character U.0001"),
        ("env: {num_envs: 1e12}", "GB of memory.*env.num_envs"),
        ("network: {width: 1e7}", "GB of memory.*network.width"),
        ("algo: dqn\ndqn: {replay_steps: 1e9}", "GB of memory.*dqn.replay_steps"),
        ("algo: dqn\ndqn: {batch_size: 1e12}", "GB of memory.*dqn.batch_size"),
        (b"PK\x03\x04\x00\x00\x00\x00", "not a text file"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_limits_are_refusals(content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


PIECES = st.sampled_from(
    [
        *CONFIG.splitlines(keepends=True),
        *" \t\n:-,[]{}&*!|>'\"%?#\\",
        "seed: ",
        "env: ",
        "rules: ",
        "opponent: ",
        "init_from: ",
        "straights: ",
        "points: ",
        "custom: ",
        "device: ",
        "dqn: ",
        "<<: ",
        "&a ",
        "*a",
        "1e9",
        "-1",
        "null",
        "%YAML 1.3\n---\n",
    ]
)


@settings(max_examples=500)
@given(st.binary() | st.text() | st.lists(PIECES | st.text(max_size=2)).map("".join))
def test_any_text_gives_a_config_or_a_short_message(content):
    try:
        assert read(content).total_steps > 0
    except UserError as error:
        assert "c.yaml" in str(error) or "GB of memory" in str(error)
        assert len(str(error).splitlines()) <= 3


def test_help_needs_no_torch():
    script = """
import runpy, sys
for name in "train evaluate solve arena play sweep report watch".split():
    sys.argv[1:] = name, "--help"
    try:
        runpy.run_module("agents", run_name="__main__")
    except SystemExit as stop:
        assert stop.code == 0, name
sys.exit("torch" in sys.modules)
"""
    result = python("-c", script)
    assert (result.returncode, result.stdout.count("usage:")) == (0, 8)
