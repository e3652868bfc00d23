"""Compiled code outlives an edit exactly when the code still means the same."""

import importlib
import resource
import sys
from pathlib import Path

import pytest
from support import python

from general_env import fingerprints

IMPORTS = "from general_env.compiling import compiled\nfrom constant import NUMBER\n"
VALUE = "@compiled\ndef value():\n    {}\n"


@pytest.fixture
def run(monkeypatch):
    """Writes these modules and imports `edited`, as a later run would but without the wait for a new interpreter."""
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("constant.py").write_text("NUMBER = 300")

    def forget():
        fingerprints.sources_in.cache_clear()
        fingerprints.of_sources.cache_clear()
        importlib.invalidate_caches()
        for name in ("edited", "constant"):
            sys.modules.pop(name, None)

    def run(**texts):
        for name, text in texts.items():
            Path(f"{name}.py").write_text(text)
        forget()
        return importlib.import_module("edited")

    yield run
    forget()


def returning(expression):
    return IMPORTS + VALUE.format(f"return {expression}")


def answer(kernel):
    return kernel(), "cached" if kernel.stats.cache_hits else "compiled"


def test_comments_docstrings_and_layout_cost_no_compilation(run):
    assert answer(run(edited=IMPORTS + VALUE.format('"""Old."""\n    return NUMBER + 1')).value) == (301, "compiled")
    reworded = '"""A module."""\n' + IMPORTS + "\n\n" + VALUE.format('"""New."""\n    # Why.\n    return (NUMBER+1)')
    assert answer(run(edited=reworded, constant='"""A number."""\nNUMBER = 300  # Why.').value) == (301, "cached")
    other_process = python("-B", "-c", "from edited import value; print(value(), len(value.stats.cache_hits))")
    assert other_process.stdout.split() == ["301", "1"], other_process.stderr


def test_an_edit_to_the_function_or_to_what_it_reads_is_compiled(run):
    assert run(edited=returning("NUMBER + 1")).value() == 301
    assert run(edited=returning("NUMBER + 2")).value() == 302
    assert run(constant="NUMBER = len('# a')").value() == 5
    assert run(constant="NUMBER = len('# ab')").value() == 6
    assert answer(run().value) == (6, "cached")


def test_an_edit_to_a_callee_in_another_file_is_compiled(run):
    callee = "from general_env.compiling import compiled\n@compiled\ndef NUMBER():\n    return {}"
    assert run(edited=returning("2 * NUMBER()"), constant=callee.format(1)).value() == 2
    assert run(constant=callee.format(20)).value() == 40


def test_a_damaged_cache_or_no_place_for_one_costs_only_a_compilation(run, monkeypatch):
    assert run(edited=returning(1)).value() == 1
    for path in Path("__pycache__").iterdir():
        path.write_bytes(b"damaged")
    assert [answer(run().value) for _ in range(2)] == [(1, "compiled"), (1, "cached")]
    Path("__pycache__").rename("old")
    Path("__pycache__").touch()  # A file in each folder's place stops root too.
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(Path("edited.py").resolve()))
    module = run(edited=returning(1) + "@compiled\ndef twice():\n    return 2 * value()")
    assert [answer(module.twice), answer(run().twice)] == [(2, "compiled")] * 2


def test_a_file_that_does_not_parse_is_no_obstacle(run):
    assert run(edited=returning(1), unfinished="def (").value() == 1
    assert answer(run().value) == (1, "cached")


def test_two_functions_of_one_name_keep_their_own_code(run):
    for source in ("compiled", "cached"):
        module = run(edited=returning(1) + "first = value\n" + VALUE.format("return 2"))
        assert (answer(module.first), answer(module.value)) == ((1, source), (2, source))


def test_old_code_stays_out_after_a_failed_write(run):
    assert run(edited=returning(1)).value() == 1
    value, limits = run(edited=returning(20)).value, resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))  # Enough for the index, and not for the code.
    try:
        assert value() == 20
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert answer(run().value) == (20, "compiled")


def test_old_code_stays_out_after_an_edit_during_a_run(run):
    running = run(edited=returning("NUMBER"))
    Path("constant.py").write_text("NUMBER = 4000")
    assert (running.value(), run().value()) == (300, 4000)


def test_a_module_that_is_edited_before_a_run_imports_it_is_compiled(run):
    text = IMPORTS + "STEP = {}\n" + VALUE.format("return STEP")
    running = run(edited=text.format(1))
    assert running.value() == 1
    Path("edited.py").write_text(text.format(20))
    assert importlib.reload(running).value() == 20


def test_a_start_parses_nothing_unless_a_text_has_changed_or_the_note_is_damaged(run, monkeypatch):
    assert run(edited=returning(1)).value() == 1
    note = Path("__pycache__/edited.meaning")
    note.write_bytes(note.read_bytes()[:-5])
    assert answer(run().value) == (1, "cached")
    monkeypatch.delattr(fingerprints, "_tree")
    assert answer(run().value) == (1, "cached")
