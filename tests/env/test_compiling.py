import numba
import numpy as np
import pytest

from general_env import make_game
from general_env.compiling import compiled


def test_compiled_rules_check_their_bounds():
    game, rng = make_game("General-v0"), np.random.default_rng(0)
    with pytest.raises(IndexError):
        game.step(game.start(1, rng), np.array([10_000]), rng)


def test_a_callee_is_compiled_once_for_all_constants_checks_its_bounds_and_can_be_called_from_python(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))  # What an earlier run cached is not compiled.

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
