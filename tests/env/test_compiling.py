from pathlib import Path

import numpy as np
import pytest
from support import python

from general_env import make_game
from general_env.compiling import compiled

CALLER = """
from general_env.compiling import compiled
from callee import value

@compiled
def twice():
    return 2 * value()

again = compiled(twice.py_func)
print(twice(), again(), "cached" if again.stats.cache_hits else "compiled")
"""
CALLEE = "from general_env.compiling import compiled\n\n@compiled\ndef value():\n    return {}\n"


def test_the_cache_survives_a_changed_callee_damage_and_no_place_to_write():
    def answer(**environment):
        result = python("-B", "caller.py", **environment)
        return result.stdout.strip() or result.stderr

    Path("caller.py").write_text(CALLER)
    Path("callee.py").write_text(CALLEE.format(1))
    assert answer() == "2 2 cached"
    Path("callee.py").write_text(CALLEE.format(20))
    assert answer() == "40 40 cached"
    cached = list(Path("__pycache__").iterdir())
    assert cached
    for path in cached:
        path.write_bytes(b"damaged")
    assert answer() == "40 40 cached"
    Path("__pycache__").rename("old")
    Path("__pycache__").touch()  # A file in each folder's place stops root too.
    assert (
        answer(HOME=str(Path("caller.py").resolve()), XDG_CACHE_HOME=str(Path("caller.py").resolve()))
        == "40 40 compiled"
    )


def test_compiled_rules_check_their_bounds():
    game, rng = make_game("General-v0"), np.random.default_rng(0)
    with pytest.raises(IndexError):
        game.step(game.start(1, rng), np.array([10_000]), rng)


def test_a_callee_is_compiled_once_for_all_constants_checks_its_bounds_and_can_be_called_from_python():
    @compiled
    def item(values, index):
        return values[index]

    @compiled
    def first_and_third(values):
        return item(values, 0), item(values, 2)

    assert first_and_third(np.arange(5, 8)) == (5, 7)
    assert (len(item._twin.signatures), item.signatures) == (1, [])
    assert item(np.arange(5, 8), 1) == 6
    with pytest.raises(IndexError):
        first_and_third(np.arange(2))
