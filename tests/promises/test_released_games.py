"""A released id plays the same game from the same seed. A difference here needs a new id."""

import numpy as np
import pytest
from released import BOARDS, DICE_IDS, RELEASE, heuristics_moves, playthroughs, recorded


@pytest.mark.parametrize("env_id", DICE_IDS)
def test_a_dice_id_plays_as_it_did(env_id):
    now = playthroughs(env_id)
    with np.load(RELEASE / f"playthroughs/{env_id}.npz") as then:
        assert now.keys() == set(then)
        for name, values in then.items():
            np.testing.assert_allclose(now[name], values, rtol=0, atol=1e-6, err_msg=name, strict=True)


@pytest.mark.parametrize("board", BOARDS)
def test_the_heuristic_keeps_its_moves(board):
    assert heuristics_moves(*BOARDS[board]) == recorded("heuristic.json")[board]
