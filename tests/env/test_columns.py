"""The rules of cards with columns."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support.cards import Turn, playthrough, recording

from general_env import make_game, record_action
from general_env.contract import check_contract

ESCALERO, TRIPLE = "Escalero-v0", "TripleYahtzee-v0"
FIVES_SCORED = {f"five_of_a_kind[{column}]": 50 for column in range(3)}
FOURS_FILLED = {f"fours[{column}]": 4 for column in range(3)}


@pytest.mark.parametrize("env_id", [ESCALERO, TRIPLE])
def test_the_recorded_playthrough(env_id):
    """A difference here is a change of rules, observation or actions, which needs a new id."""
    assert playthrough(env_id) == recording(env_id).read_text(encoding="utf-8")


@pytest.mark.parametrize("rules", ["escalero", "triple_yahtzee", "yams"])
def test_the_contract_for_three(rules):
    check_contract(make_game("General-v0", rules=rules, players=3), 1000)


def test_the_boxes_and_actions_go_column_after_column():
    game = make_game(ESCALERO)
    assert (game.players, len(game.boxes), game.n_actions, make_game(TRIPLE).players) == (2, 30, 62, 1)
    assert game.record_action("straight", column=2) == record_action("straight", ESCALERO, column=2) == 32 + 26
    assert game.record_action(game.boxes[26]) == 32 + 26
    with pytest.raises(ValueError, match=r"column .* 0 to 2"):
        game.record_action("ones", column=3)


def ending(*columns):
    """Escalero's rewards, scores and game points, where each seat has these nines in its columns, and nothing else."""
    game = make_game(ESCALERO, players=len(columns))
    view = game.view(game.start(1, np.random.default_rng(0)), np.zeros(1, int))
    cards = np.zeros((len(columns), 30), np.int32)
    cards[:, ::10] = columns
    state = game.state_from(view | {"scorecard": cards[:1], "opponents": cards[np.newaxis, 1:]}, None)
    return game.returns(state)[0] * 9 * (len(columns) - 1), game.scores(state)[0], game.game_points(state)[0]


@pytest.mark.parametrize(
    ("columns", "net", "won"),
    [
        ([(5, 5, 1), (0, 0, 2)], [-1, 1], [3, 4]),
        ([(1, 1, 1), (0, 0, 0)], [9, -9], [9, 0]),
        ([(1, 1, 3), (0, 0, 3)], [3, -3], [3, 0]),  # A tied column goes to nobody, and spoils the sweep.
        ([(2, 2, 2), (1, 1, 1), (0, 0, 0)], [18, -9, -9], [9, 0, 0]),
        ([(1, 0, 3), (0, 2, 3), (0, 0, 0)], [0, 3, -3], [1, 2, 0]),
    ],
)
def test_escalero_pays_each_columns_game_points(columns, net, won):
    rewards, scores, points = ending(*columns)
    assert (rewards.tolist(), points.tolist()) == (pytest.approx(net), won)
    assert scores.tolist() == list(map(sum, columns))


def test_alone_escalero_pays_the_plain_points():
    assert Turn([6, 6, 6, 6, 1], ESCALERO).record("four_of_a_kind[2]")[:2] == (45, 45)


def test_a_column_has_its_own_upper_bonus_which_is_multiplied_with_the_rest():
    near = {"sixes[2]": 24, "fives[2]": 25, "fours[2]": 8}
    assert Turn([3, 3, 3, 1, 2], TRIPLE, **near).record("threes[1]")[:2] == (9, 18)
    points, reward, observation = Turn([3, 3, 3, 1, 2], TRIPLE, **near).record("threes[2]")
    assert (points, reward, observation["bonuses"].tolist()) == (9, 3 * (9 + 35), [35, 0])


def test_a_joker_needs_all_three_boxes_of_either_kind_filled_and_goes_anywhere():
    zeros = dict.fromkeys(FIVES_SCORED, 0) | FOURS_FILLED
    offers = Turn([4] * 5, TRIPLE, **zeros).offers()
    assert (len(offers), offers["large_straight[1]"], offers["ones[0]"]) == (33, 40, 0)
    for still_open in ("five_of_a_kind[1]", "fours[2]"):
        filled = {box: points for box, points in zeros.items() if box != still_open}
        assert Turn([4] * 5, TRIPLE, **filled).record("large_straight[1]")[0] == 0


def test_the_extra_bonus_needs_points_in_all_three_boxes_and_is_multiplied():
    _, reward, observation = Turn([4] * 5, TRIPLE, **FIVES_SCORED).record("fours[2]")
    assert (reward, observation["bonuses"].tolist()) == (3 * (20 + 100), [0, 100])
    assert observation["extra_bonuses"].tolist() == [[0, 0, 100]]
    assert Turn([4] * 5, TRIPLE, **FIVES_SCORED | {"five_of_a_kind[0]": 0}).record("fours[2]")[1] == 60


def test_a_box_can_pay_fixed_points_plus_its_dice():
    offers = Turn([5, 5, 5, 5, 2], "General-v0", "yams").offers()
    assert (offers["four_of_a_kind[0]"], offers["full_house[0]"]) == (40 + 20, 0)


def test_an_order_binds_records_jokers_positions_and_exploring_starts():
    offers = Turn([1, 2, 3, 4, 6], "General-v0", "yams", **{"ones[1]": 0}).offers()
    assert [box for box in offers if "[0]" not in box] == ["twos[1]", "five_of_a_kind[2]"]
    rising = {"columns": [{"order": "up"}]}
    assert Turn([4] * 5, rules=rising, chance=9, five_of_a_kind=50).offers() == {"large_straight": 0}
    with pytest.raises(ValueError, match="not filled in its order"):
        Turn([1] * 5, rules=rising, ones=1).offers()
    with pytest.raises(ValueError, match="in a fixed order"):
        Turn([1] * 5, rules=rising).record("ones")
    observations, _ = gymnasium.make_vec("General-v0", num_envs=50, rules="yams", exploring_starts=1).reset(seed=0)
    _, falling, climbing = np.moveaxis(np.diff((observations["scorecard"].reshape(50, 3, -1) < 0).astype(int)), 1, 0)
    assert falling.min() == climbing.max() == 0 and falling.any() and climbing.any()


def test_a_bundled_cards_name_resets_the_columns_and_only_columns_widen_the_bounds():
    assert make_game(ESCALERO, rules="wuerfelpoker").boxes == make_game("Wuerfelpoker-v0").boxes
    assert not make_game(ESCALERO, rules={"columns": [1]}).stakes
    most = [make_game("Yahtzee-v0", rules={"columns": own}).view_space["bonuses"].high[0] for own in ([1], [1] * 6)]
    assert most == [24_000, 144_000]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("columns:\n  - 1\n  - 11", 3, "at most 10"),
        ("rolls: 3\ncolumns: [1, 1, 1, 1, 1, 1, 1]", 2, "1 to 6 columns"),
        ("columns: []", 1, "1 to 6 columns"),
        ("columns:\n  - order: sideways", 2, "sideways"),
        ("columns:\n  - multiplyer: 2", 2, "Did you mean 'multiplier'"),
        ("columns: [1, 2]\njoker: forced", 2, "one column"),
        ("won_by: columns", 1, "at least two"),
        ("columns:\n  - 1\n  - game_points: 3", 3, "won_by: columns"),
        ("sweep_bonus: 2", 1, "won_by: columns"),
        ("columns: [1, 1]\nwon_by: columns\nserved_five_wins: true", 3, "won apart"),
        ("boxes:\n  - {name: full_house, scores: 25, plus: 5}", 2, "fixed points"),
        ("boxes:\n  - {name: sixes, plus: 5}", 2, "box of a face"),
        ("rolls: 3\ncolumns: 3", 2, "an entry for each column"),
    ],
)
def test_a_card_that_makes_no_sense_gets_its_line_and_cause(text, line, cause):
    Path("ours.yaml").write_text(text)
    with pytest.raises(ValueError, match=f"(?s)line {line}.*{cause}|{cause}.*line {line}"):
        make_game("Yahtzee-v0", rules="ours.yaml")


def test_a_copy_of_all_the_rules_of_an_earlier_release_still_passes():
    rules = make_game("General-v0").rules.model_dump(mode="json", exclude={"columns", "won_by", "sweep_bonus"})
    assert make_game("General-v0", rules=rules).rules == make_game("General-v0").rules
