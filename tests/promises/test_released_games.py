"""A released id plays the same game from the same seed. A difference here needs a new id."""

import numpy as np
import pytest
from released import RELEASES, entries_of, recorded
from seeded_play import BOARDS, DICE_IDS, digests_of_play, heuristics_moves, playthroughs, vector_sums

pytestmark = pytest.mark.filterwarnings("ignore:.*Conquest-v0 is out of date")
DIGESTS, VECTORS = recorded("playthroughs.json", "1.1"), recorded("vectors.json", "1.1")


@pytest.mark.parametrize("env_id", DICE_IDS)
def test_a_dice_id_plays_as_it_did(env_id):
    now = playthroughs(env_id)
    with np.load(RELEASES["1"] / f"playthroughs/{env_id}.npz") as then:
        assert now.keys() == set(then)
        for name, values in then.items():
            np.testing.assert_allclose(now[name], values, rtol=0, atol=1e-6, err_msg=name, strict=True)


@pytest.mark.parametrize("play", DIGESTS)
def test_a_batch_of_any_size_plays_as_it_did_against_any_opponent(play):
    env_id, games, opponent = play.split()
    assert digests_of_play(env_id, int(games), opponent) == DIGESTS[play]


@pytest.mark.parametrize("env_id", VECTORS)
def test_the_vector_observations_keep_their_numbers(env_id):
    assert vector_sums(env_id) == {form: pytest.approx(sums, abs=1e-3) for form, sums in VECTORS[env_id].items()}


@pytest.mark.parametrize(("release", "board"), entries_of("heuristic.json"))
def test_the_heuristic_keeps_its_moves(release, board):
    assert heuristics_moves(*BOARDS[release][board]) == recorded("heuristic.json", release)[board]
