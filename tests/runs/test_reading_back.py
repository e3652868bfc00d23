"""Every name, map and setting that we accept comes back from a run folder as it went in."""

import io
import itertools
import json
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from agents.config.writing import as_yaml
from agents.runs.folder import RunFolder
from agents.training.plan import plan_new_run
from general_env import make_game
from general_env.errors import UserError
from general_env.games.maps.files import plain_name
from general_env.settings.document import read_document

PERSIAN, FAMILY = "می\u200cروم", "👨\u200d👩\u200d👧"
AWKWARD = [
    "// a",
    "? x",
    "?x",
    ": x",
    "a // b",
    "Outpost #1",
    "Zone:A",
    "- a",
    "<<",
    "null",
    "1e3",
    "'\"\\",
    "St. Ives",
]
PIECES = st.sampled_from([*AWKWARD, *" #:?-,[]{}&*!|>'\"%@`=~\\/.", "true", "---", PERSIAN, FAMILY])
LETTERS = st.characters(categories=["L", "M", "N", "P", "S"])
NAME = st.lists(PIECES | LETTERS, min_size=1, max_size=5).map(lambda parts: plain_name(plain_name("".join(parts))[:30]))
NAMES = st.lists(NAME.filter(bool), min_size=4, max_size=8, unique_by=str.casefold)
NUMBER = st.floats(-1e18, 1e18)


def lands(names, y):
    return {name: {"at": [x, y], "borders": names[:x]} for x, name in enumerate(names)}


def conquest(names, y=0):
    territories = {name: land | {"continent": names[0]} for name, land in lands(names, y).items()}
    return {"id": "conquest", "rules": {"map": {"continents": {names[0]: 2}, "territories": territories}}}


def orders(names, y=0):
    zone, *names = names
    areas = lands(names, y)
    areas[names[0]]["troops"], areas[names[1]]["troops"] = {"yellow": 1}, {"blue": 1}
    rest = {"headquarters": {"yellow": names[0], "blue": names[1]}, "reinforce": [2], "cards": {"blitz": 1}}
    return {"id": "orders", "rules": {"map": {"areas": areas, "zones": {zone: {"covers": names}}} | rest}}


def stored(settings):
    """A run folder without weights, and the config that went into it."""
    config, folder = plan_new_run(settings).config, RunFolder(Path())
    folder.write_config(config)
    folder.write_summary(config.env.game(), 0, 0, {}, algo=config.algo)
    return folder, config


def as_released(config):
    """The first release left all quoting and folding to the library."""

    def compact(value):
        if isinstance(value, list):
            (value := yaml.seq(value)).fa.set_flow_style()
        return {key: compact(item) for key, item in value.items()} if isinstance(value, dict) else value

    yaml, text = YAML(), io.StringIO()
    yaml.dump(compact(config.as_data()), text)
    return text.getvalue()


@pytest.mark.parametrize("game", [conquest, orders])
@settings(max_examples=15)
@given(NAMES, NUMBER)
@example(AWKWARD, 0)
def test_any_map_reads_back(game, names, y):
    folder, config = stored({"env": game(names, y)})
    assert folder.config() == plan_new_run("config.yaml").config == config


@pytest.mark.parametrize("game", [conquest, orders])
@settings(max_examples=10)
@given(NAMES)
@example(AWKWARD)
def test_a_map_that_the_first_release_wrote_opens(game, names):
    folder, config = stored({"env": game(names)})
    Path("config.yaml").write_text(as_released(config), encoding="utf-8")
    assert folder.config() == config


def test_a_map_at_every_limit_reads_back():
    names = [f"{chr(0x1F400 + number)}{'🎲' * 29}" for number in range(100)]
    around = [[names[(index + step) % 100] for step in range(-8, 9) if step] for index in range(100)]
    territories = {name: {"at": [x / 3, -x / 7], "borders": around[x] * 2} for x, name in enumerate(names)}
    _, config = stored({"env": {"id": "conquest", "num_envs": 1, "rules": {"map": {"territories": territories}}}})
    assert plan_new_run("config.yaml").config == config


@settings(max_examples=15)
@given(
    st.floats(5e-324, 1e18), st.floats(0, 1), st.integers(1, 10**18), st.integers(0, 2**32 - 1), st.integers(0, 1000)
)
def test_any_setting_reads_back(rate, share, steps, seed, points):
    env = {"exploring_starts": share, "rules": {"points": {"straight": points}}}
    folder, config = stored({"env": env, "seed": seed, "total_steps": steps, "optimizer": {"learning_rate": rate}})
    assert folder.config() == config
    assert (config.optimizer.learning_rate, config.total_steps) == (rate, steps)


@settings(max_examples=50)
@given(st.lists(PIECES | st.characters(codec="utf-8"), max_size=8).map("".join))
def test_any_text_reads_back_as_a_key_a_value_and_an_item(text):
    data = {text: text, f"list of {text}": [text, text]}
    Path("c.yaml").write_text(as_yaml(data), encoding="utf-8", newline="")
    assert read_document("c.yaml").data == data


def test_names_may_hold_joiners_but_not_only_those():
    game = make_game("conquest", rules=conquest([PERSIAN, FAMILY])["rules"])
    assert list(game.rules.map.territories) == [PERSIAN, FAMILY]
    for name in ("\u200d", "\u200c \u200c", "a\u202eb"):
        with pytest.raises(UserError, match="printable"):
            make_game("conquest", rules=conquest([name, "B"])["rules"])


def test_valid_yaml_is_not_changed_before_it_is_parsed():
    text = "territories:\n  A:\n    at: [0, 0]\n    borders: >-\n      Route #1\n  'Route #1': {at: [1, 0]}\n"
    for space, quote in itertools.product("\u00a0\u202f\u3000", "'\""):
        Path(f"my{space}map.yaml").write_text(text)
        Path("rules.yaml").write_text(f"map: {quote}my{space}map.yaml{quote}", encoding="utf-8")
        assert make_game("conquest", rules="rules.yaml").rules.map.territories["A"].borders == ("Route #1",)
        Path("rules.json").write_text(json.dumps({"map": f"my{space}map.yaml"}, ensure_ascii=False, indent="\t"))
        assert "Route #1" in make_game("conquest", rules="rules.json").rules.map.territories


def test_a_run_with_many_large_maps_reads_back(monkeypatch):
    from agents.studies.segments import recipe_of

    monkeypatch.setattr("agents.config.reading.MAX_FILE_BYTES", 1000)
    monkeypatch.setattr("general_env.settings.parsing.MAX_VALUES", 500)
    ring = {f"Land {place}": {"at": [place, place % 2], "borders": [f"Land {(place + 1) % 20}"]} for place in range(20)}
    mix = [{"map": {"territories": ring}, "max_turns": 10 + turns} for turns in range(10)]
    plan = plan_new_run({"env": {"id": "Conquest-v1", "mix": mix}, "network": {"kind": "graph"}})
    folder = RunFolder(Path())
    folder.write_config(plan.config)
    folder.write_summary(plan.config.env.game(), 0, 0, {}, algo="ppo", config=plan.config.as_data())
    assert Path("config.yaml").stat().st_size > 8 * 1000
    assert folder.config() == plan_new_run("config.yaml").config == plan.config
    assert recipe_of(plan).config == plan.config.as_data()
