"""Layers of settings merge key by key, however a key is spelt."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.studies.study import Study
from agents.system.console import notice_once
from agents.training.plan import plan_new_run
from general_env.errors import UserError
from general_env.settings.document import dotted


def config(base, overrides=()):
    return plan_new_run(base, overrides).config


def study(text):
    Path("s.yaml").write_text(text)
    return Study("s.yaml", Path("out"))


def configs(text):
    return {job.name.removesuffix("/seed-0"): job.plan.config for job in study(text).grid_jobs()}


def test_a_variants_section_keeps_the_rest_of_an_overridden_one():
    env = configs("overrides: {env: {id: würfelpoker}}\nvariants: {few: {env: {num_envs: 8}}}")["few"].env
    assert (env.id, env.num_envs, env.exploring_starts) == ("Wuerfelpoker-v0", 8, 0.9)


def test_a_variants_nested_key_beats_a_dotted_override():
    found = configs("overrides: {ppo.epochs: 2}\nvariants: {plain: , more: {ppo: {epochs: 5}}}")
    assert {name: config.settings.epochs for name, config in found.items()} == {"plain": 2, "more": 5}


KEYS = ["env.num_envs", "env.rules.rolls", "env.rules.points.straight", "env.rules.points.full_house", "ppo.epochs"]


@st.composite
def layers(draw, keys):
    """Some settings by their dotted keys, and the same with each dot spelt at random."""
    flat, spelt = draw(st.dictionaries(st.sampled_from(keys), st.integers(1, 6))), {}
    for key, value in flat.items():
        section, (name, *rest) = spelt, key.split(".")
        for word in rest:
            section, name = (section.setdefault(name, {}), word) if draw(st.booleans()) else (section, f"{name}.{word}")
        section[name] = value
    return flat, spelt


@settings(max_examples=40)
@given(layers(KEYS), layers(KEYS), layers(KEYS[::2]), layers(KEYS[1::2]))
def test_the_last_layer_to_give_a_key_wins_in_configs_overrides_and_studies(base, overrides, variant, point):
    def holds(found, *laid):
        return {key: value for flat, _ in laid for key, value in flat.items()}.items() <= dict(
            dotted(found.as_data())
        ).items()

    Path("base.json").write_text(json.dumps(base[1]))
    typed = [f"{key}={json.dumps(value)}" for key, value in overrides[1].items()]
    assert config(base[1], overrides[1]) == config("base.json", typed)
    assert holds(config("base.json", typed), base, overrides)
    grid = {key: [value] for key, value in point[1].items()}
    text = json.dumps({"base": "base.json", "overrides": overrides[1], "variants": {"v": variant[1]}, "grid": grid})
    assert holds(*configs(text).values(), base, overrides, variant, point)


@pytest.mark.parametrize(
    ("first", "second", "key"),
    [
        ("variants: {v: {network.width: 512}}", "grid: {network.width: [64]}", "network.width"),
        ("variants: {v: {network: {width: 512}}}", "grid: {network.width: [512, 64]}", "network.width"),
        ("variants: {v: {network.width: 512}}", "grid: {network: [{width: 64}]}", "network.width"),
        ("variants: {v: {env.rules.rolls: 4}}", "grid: {env.rules: [{rolls: 2}]}", "env.rules.rolls"),
        ("variants: {v: {env.rules.map: isles}}", "grid: {env.rules.map.backdrop: [rock]}", "env.rules.map.backdrop"),
        ("grid: {network: [{width: 8}],", "  network.width: [64]}", "network.width"),
    ],
)
def test_a_clash_of_equals_is_refused_with_both_lines(first, second, key):
    with pytest.raises(UserError) as error:
        configs(f"{first}\n{second}")
    assert all(part in str(error.value) for part in ("line 1: ", first, "line 2: ", second.strip(), key))


def test_a_variant_and_a_grid_may_share_a_section():
    found = configs("variants: {v: {network: {depth: 1}}, plain: {network: }}\ngrid: {network: {width: [8]}}")
    assert {name: (config.network.depth, config.network.width) for name, config in found.items()} == {
        "v,network.width=8": (1, 8),
        "plain,network.width=8": (3, 8),
    }


def test_a_search_beats_overrides_and_may_be_nested():
    search = study("overrides: {ppo.epochs: 2}\nsearch: {trials: 1, space: {ppo: {gamma: {low: 0, high: 1}}}}")
    assert list(search.space()) == ["ppo.gamma"]
    ppo = search.trial_jobs("t", {"ppo.gamma": 0.25})[0].plan.config.settings
    assert (ppo.epochs, ppo.gamma) == (2, 0.25)
    with pytest.raises(UserError, match=r"line 3: 'ppo\.epochs' is given twice, first on line 2"):
        study("grid:\n  ppo.epochs: [1]\n  ppo: {epochs: [2]}")


def test_a_rules_file_merges_as_its_mapping_would():
    Path("short.yaml").write_text("max_turns: 20")
    for typed in ("env.rules=short.yaml", "env={rules: short.yaml}", "env.rules={max_turns: 20}"):
        assert config("conquest", [typed]).env.rules == {"map": "isles", "max_turns": 20}
    text = "base: conquest\noverrides: {env.rules.max_turns: 9}\nvariants: {v: {env.rules: short.yaml}}"
    assert configs(text)["v"].env.rules == {"map": "isles", "max_turns": 20}
    with pytest.raises(UserError, match=r"(?s)s\.yaml, line 2.*short\.yaml, line 1"):
        configs("base: conquest\nvariants: {v: {env.rules.max_turns: 9}}\ngrid: {env.rules: [short.yaml]}")


def test_a_map_replaces_a_map_and_keeps_the_dots_in_its_names():
    def pair(one, other):
        return {"territories": {one: {"at": [0, 0], "borders": [other]}, other: {"at": [1, 0]}}}

    base = {"env": {"id": "conquest", "rules": {"map": pair("A", "B")}}}
    found = config(base, {"env": {"rules.map": pair("St. Ives", "St. Agnes")}})
    assert list(found.env.rules["map"]["territories"]) == ["St. Ives", "St. Agnes"]


def test_the_last_choice_of_algorithm_decides_whose_settings_stay():
    found = configs("overrides: {algo: dqn, dqn.tau: 0.5}\nvariants: {stay: , back: {algo: ppo}}")
    assert (found["stay"].settings.tau, found["back"].settings) == (0.5, config("quickstart").settings)


def test_a_game_of_another_kind_brings_its_own_rules():
    Path("short.yaml").write_text("rounds: 2")
    assert config("conquest", ["env.id=orders", "env.rules=short.yaml"]).env.rules == {"rounds": 2}
    found = configs("overrides: {env.rules.max_turns: 9}\nvariants: {v: {env.id: conquest, env.rules.map: isles}}")
    assert found["v"].env.rules == {"map": "isles", "max_turns": 9}


def test_nothing_is_undone_in_silence(capfd):
    notice_once.cache_clear()
    assert config("quickstart", {"ppo.epochs": 3, "ppo": {"epochs": 2}}).settings.epochs == 3
    assert "ppo.epochs is given twice, and 3 counts, not 2" in capfd.readouterr().err
    assert config("quickstart", ["ppo.epochs=2", "ppo="]).settings == config({"ppo": {"epochs": 2}}).settings
    assert "ppo is given without a value" in capfd.readouterr().err


def test_a_named_card_brings_its_own_points():
    stored = plan_new_run("quickstart", ["env.rules.points.full_house=35"]).config.as_data()
    points = plan_new_run(stored, ["env.rules=bozo", "env.rules.points.straight=31"]).config.env.game().rules.points
    assert (points.straight, points.full_house, points.five_of_a_kind) == (31, 20, 50)


def test_switching_muon_off_drops_an_earlier_layers_settings_for_it():
    assert config("quickstart", ["optimizer.muon=false"]).optimizer.muon_learning_rate == 0.02
    with pytest.raises(UserError, match="contradicts 'muon: false'"):
        config("quickstart", ["optimizer.muon=false", "optimizer.muon_momentum=0.5"])
