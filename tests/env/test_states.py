import numpy as np
import pytest

from general_env import make_game
from general_env.states import as_fields, from_fields

STORED = np.array([([[1, 2], [3, 0]], 7), ([[5, 6], [7, 0]], 8)], [("cards", "i2", (2, 2)), ("roll", "i1")])


def test_stored_games_fit_a_type_that_was_reordered_widened_and_added_to():
    grown = np.ones(2, [("allies", "i4", 2), ("roll", "i8"), ("cards", "i4", (3, 3))])
    state = from_fields(as_fields(STORED), grown)
    assert state["roll"].tolist() == [7, 8]
    assert state["cards"][1].tolist() == [[5, 6, 0], [7, 0, 0], [0, 0, 0]]
    assert not state["allies"].any()


@pytest.mark.parametrize("cards", [("cards", "i2", (2, 1)), ("cards", "?", (2, 2)), ("boxes", "i2", (2, 2))])
def test_stored_games_never_lose_a_value_in_silence(cards):
    with pytest.raises(ValueError, match="cards"):
        from_fields(as_fields(STORED), np.zeros(2, [cards, ("roll", "i1")]))


def test_a_saved_map_position_may_lack_a_key_that_was_added_later():
    game = make_game("Conquest-v0", rules={"map": "isles"})
    state = game.start(1, np.random.default_rng(0))
    saved = game.layout.as_data(state)
    assert saved.pop("sets_traded") == 0
    assert game.layout.from_data(saved) == state
