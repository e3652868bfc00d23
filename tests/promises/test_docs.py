import importlib
import inspect
import re

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

# Released programs rely on these. Add to the list, and never take from it.
PUBLIC = """
general_env.make_game(env_id, *, rules, players)
general_env.aec_env(env_id, *, rules, players, observation, strict, exploring_starts, render_mode, mask_in_info)
general_env.Game
general_env.Agent(game)
general_env.BOXES
general_env.hold_action(dice, faces)
general_env.record_action(box, game, column)
agents.registry.load_agent(name, env_id, *, rules, players, policy, features)
agents.evaluate.evaluate(agent, env_id, *, rules, players, opponent, games, seed)
agents.evaluate.Evaluation
agents.solve.solve(env_id, *, rules, players)
agents.solve.Solution
agents.solve.tabular_model(env_id, *, rules)
agents.solve.TabularModel
agents.train.train(config, *, overrides, out, policy, features, wrapper, callback)
agents.train.resume(folder, *, overrides, policy, features, wrapper, callback)
agents.sweep.sweep(study, *, out)
agents.arena.arena(agents, env_id, *, rules, players, games, seed)
agents.arena.Standings
agents.words.rules_text(game)
agents.words.position_text(game, observation)
agents.words.read_move(game, observation, typed)
agents.plugins.register(kind, name, value)
agents.plugins.LearningRule
agents.plugins.Rollout
agents.plugins.Algorithm
agents.plugins.Positions
agents.plugins.Choice(actions, log_probs, values)
agents.plugins.PlainGame
agents.plugins.Field(low, high, *, shape, per_seat, seen_by)
agents.plugins.check_game(env_id, *, rules)
agents.vec_env.make_vec_env(env_id, *, num_envs, observation, keywords)
agents.logger.RunLogger(env_id, *, rules, players, out, settings)
""".strip().splitlines()


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.mark.filterwarnings("ignore:.*forfeits")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, own_registry, short_evaluations):
    names = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_api_page_lists_exactly_what_is_public():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `((?:general_env|agents)\..*?)`", page, re.M) == PUBLIC
    exported = {}
    for entry in PUBLIC:
        module, name, parameters = re.fullmatch(r"([\w.]+)\.(\w+)(?:\((.*)\))?", entry).groups()
        exported.setdefault(module, set()).add(name)
        if parameters:
            found = inspect.signature(getattr(importlib.import_module(module), name)).parameters.values()
            positional, _, by_keyword = parameters.partition(", *, ")
            assert ", ".join(p.name for p in found if p.kind is p.POSITIONAL_OR_KEYWORD) == positional
            assert ", ".join(p.name for p in found if p.kind is not p.POSITIONAL_OR_KEYWORD) == by_keyword
    assert exported == {module: set(importlib.import_module(module).__all__) for module in exported}
