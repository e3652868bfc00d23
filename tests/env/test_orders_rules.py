import numpy as np
import pytest
from support.maps import Match, event, random_play

from general_env import make_game
from general_env.games.orders import state as s
from general_env.games.orders.map_file import BONUSES
from general_env.games.orders.rounds import update_supply

YELLOW, BLUE = 0, 1


def position(yellow=(), blue=(), bonuses=(), map="alpine", **rules):
    """The starting pieces with these changes, no bonus but those given, and yellow to move."""
    match = Match("orders", map=map, **rules)
    for seat, changes in enumerate((dict(yellow), dict(blue))):
        for name, count in changes.items():
            match["pieces"][:, match.at(name)] = np.roll([count, 0], seat)
    areas = len(match.game.lands)
    match["reserve"][:, 0] = match.game.rules.troops - match["pieces"][:, :areas].sum(axis=1)
    match["reserve"][:, 1] = match.game.board["planes"] - match["pieces"][:, areas:].sum(axis=1)
    match["area_bonus"] = -1
    for name, bonus in dict(bonuses).items():
        match["area_bonus"][match.at(name)] = BONUSES.index(bonus)
    match["mover"] = match["active"] = match["initiative"] = YELLOW
    update_supply(match.state[0], match.game.board[0])
    return match


def pieces(match, name):
    return match["pieces"][:, match.at(name)].tolist()


def hits(count):
    return lambda events: event(events, "threw")["hits"] == count


def dice(events):
    return sum(event(events, "threw")[face] for face in ("misses", "singles", "doubles"))


def test_the_set_up():
    for name, slots, planes in (("alpine", 5, 0), ("island", 4, 12)):
        game = make_game("orders", rules={"map": name})
        state, areas = game.start(400, np.random.default_rng(0)), len(game.lands)
        tokens = state["area_bonus"][:, np.flatnonzero(game.board["slot"][0])]
        assert {len(set(drawn)) for drawn in tokens.tolist()} == {slots} == {len(np.unique(tokens)) - 2}
        assert (state["pieces"][:, :, :areas].sum(axis=2) + state["reserve"][:, :, 0] == 24).all()
        assert (state["pieces"][:, :, areas:].sum(axis=2) + state["reserve"][:, :, 1] == planes).all()
        assert (state["commanders"] == 5).all() and (state["standby"] == 4).all()
        assert (state["mover"] == state["initiative"]).all() and 0.4 < state["initiative"].mean() < 0.6


def test_a_die_misses_on_one_side_and_hits_twice_on_one():
    match = position(blue={"Tunnel": 5}, barrage_dice=1)
    match.play("barrage from Millbrook")
    state = match.state.repeat(30_000)
    match.game.step(state, np.full(len(state), match.reasons()["target Tunnel"][0]), match.rng)
    shares = np.bincount(5 - state["pieces"][:, BLUE, match.at("Tunnel")]) / len(state)
    assert shares == pytest.approx([1 / 6, 4 / 6, 1 / 6], abs=0.01)


def test_an_advance_draws_on_supplied_neighbours_and_leaves_one_in_each():
    match = position(yellow={"Larchwood": 3, "Glacier": 4})
    assert "supplied neighbour" in match.why_not("advance into North Pass")
    assert match.why_not("advance into Millbrook") == "you control that place"
    match.play("advance into Chapel")
    assert match.legal() == {"send one from Larchwood", "send one from Millbrook"}
    match.play("send one from Millbrook")
    assert match.legal() == {"send one from Larchwood", "move no more"}
    match.play("send one from Larchwood", "move no more")
    assert [pieces(match, name)[0] for name in ("Chapel", "Larchwood", "Millbrook")] == [2, 2, 1]
    assert (match["mover"], match["commanders"].tolist(), match["supply"][0, match.at("Chapel")]) == (BLUE, [4, 5], 1)


def test_a_spot_holds_one_commander_and_has_its_colour():
    match = position(yellow={"Chapel": 2}, blue={"Viaduct": 2})
    assert match.why_not("barrage from Coldbrook") == "that spot has the other colour"
    assert match.why_not("paradrop from Lakeside") == "you do not hold that place in supply"
    match.play("advance into Summit", "send one from Chapel")
    assert match.why_not("advance into Summit") == "a commander stands on that spot"


@pytest.mark.parametrize(
    ("sent", "thrown", "left"), [(4, 0, [2, 0]), (4, 1, [1, 0]), (4, 2, [0, 0]), (2, 1, [0, 1]), (1, 2, [0, 2])]
)
def test_a_conflict(sent, thrown, left):
    match = position(yellow={"Larchwood": sent + 1}, blue={"Quarry": 2})
    before = match["reserve"][:, 0].copy()
    match.play("advance into Quarry", *["send one from Larchwood"] * (sent - 1))
    assert dice(match.play("send one from Larchwood", until=hits(thrown))) == 1
    assert pieces(match, "Quarry") == left
    assert (match["reserve"][:, 0] - before).tolist() == [sent - left[0], 2 - left[1]]


def test_an_area_is_cut_to_five_after_the_conflict():
    match = position(yellow={"Larchwood": 5, "Millbrook": 5}, blue={"Chapel": 1})
    match.play("advance into Chapel", *["send one from Larchwood"] * 4, *["send one from Millbrook"] * 3)
    match.play("send one from Millbrook", until=hits(1))
    assert pieces(match, "Chapel") == [5, 0]


@pytest.mark.parametrize(
    ("bonuses", "cards", "landed"),
    [
        ({}, [], 2),
        ({"Westhof": "airfield"}, [], 3),
        ({"Osthof": "air_control"}, [], 1),
        ({}, ["airlift"], 4),
        ({"Westhof": "airfield", "Larchwood": "airfield"}, [], 3),
    ],
)
def test_a_paradrop(bonuses, cards, landed):
    match = position(bonuses=bonuses)
    match.give(YELLOW, *cards)
    match.play("paradrop from Westhof")
    barred = {f"target {name}" for name in match.game.names} - match.legal()
    assert barred == {"target Osthof", "target Summit", "target North Pass", "target South Pass"}
    match.play("target Glacier", *[f"play {card}" for card in cards])
    assert (pieces(match, "Glacier"), match["supply"][0, match.at("Glacier")]) == ([landed, 0], 0)


@pytest.mark.parametrize(
    ("bonuses", "cards", "thrown"),
    [({}, [], 2), ({"Westhof": "artillery"}, [], 3), ({"Glacier": "artillery"}, [], 2), ({}, ["heavy_guns"], 4)],
)
def test_a_barrage_reaches_three_borders(bonuses, cards, thrown):
    match = position(yellow={"Glacier": 1}, bonuses=bonuses, blue={"Coldbrook": 5})
    match.give(YELLOW, *cards)
    match.play("barrage from Millbrook")
    assert match.legal() == {f"target {name}" for name in ("Coldbrook", "Alpmeadow", "Firwood")}
    events = match.play("target Coldbrook", *["play heavy guns"] * len(cards), until=hits(3))
    assert (dice(events), pieces(match, "Coldbrook")) == (thrown, [0, 2])


def test_a_barrage_needs_a_target():
    assert position(barrage_range=2).why_not("barrage from Millbrook") == "no enemy troops are within reach"


@pytest.mark.parametrize(("spot", "bonuses", "troops"), [(6, {}, 6), (5, {}, 5), (6, {"Westhof": "depot"}, 8)])
def test_reinforcements_spread_over_supplied_areas_once_a_round(spot, bonuses, troops):
    match = position(yellow={"Glacier": 1}, bonuses=bonuses)
    before = match["pieces"][YELLOW].sum()
    match.play(f"reinforce with {spot}", "place one in Westhof")
    assert match.legal() == {f"place one in {name}" for name in ("Larchwood", "Millbrook", "Haymeadow")}
    while match.phase == "place":
        match.play(min(match.legal()))
    assert match["pieces"][YELLOW].sum() - before == troops
    match.play("pass")
    assert "of that kind" in match.why_not(f"reinforce with {11 - spot}")


def test_short_of_room_a_player_takes_what_there_is():
    match = position(yellow={"Larchwood": 0, "Millbrook": 0, "Haymeadow": 0})
    match.play("reinforce with 6", "place one in Westhof")
    assert (match["mover"], match["reserve"][YELLOW, 0]) == (BLUE, 19)


def test_a_short_reserve_takes_troops_back_up_to_the_number_placed_but_never_the_last():
    match = position(yellow={"Glacier": 2, "Lakeside": 1}, troops=14)
    match.play("paradrop from Westhof", "target Chapel")
    assert (match["reserve"][YELLOW, 0], match["recalls"]) == (1, 2)
    assert "take one back from Lakeside" not in match.legal()
    match.play("take one back from Glacier", "take one back from Westhof")
    assert (pieces(match, "Chapel"), match["reserve"][YELLOW, 0]) == ([2, 0], 1)
    match = position(troops=11)
    match.play("paradrop from Westhof", "target Chapel", "move no more")
    assert pieces(match, "Chapel") == [1, 0]


@pytest.mark.parametrize(
    ("spot", "bonuses", "drawn", "initiative"),
    [("2 cards", {}, 2, BLUE), ("the initiative", {}, 1, YELLOW), ("2 cards", {"Westhof": "staff"}, 3, BLUE)],
)
def test_plan(spot, bonuses, drawn, initiative):
    match = position(bonuses=bonuses)
    match["initiative"] = BLUE
    match.play(f"plan for {spot}")
    assert (match["hand"][YELLOW].sum(), match["initiative"]) == (drawn, initiative)
    match.play("pass")
    assert not match.legal("plan")


def test_an_empty_deck_is_refilled_from_the_discards():
    match = position()
    match["discards"] = match.game.board["cards"][0]
    match.play("plan for 2 cards")
    assert (match["hand_sizes"][YELLOW], match["discards"].sum()) == (2, 0)


def test_assault_comes_before_ambush_then_the_throw_and_the_defenders_rethrows():
    match = position(yellow={"Larchwood": 4}, blue={"Quarry": 1})
    match.give(YELLOW, "assault", "assault")
    match.give(BLUE, "ambush", "blitz", "dig_in")
    match.play("advance into Quarry", *["send one from Larchwood"] * 3, "play assault")
    assert (match["incoming"], match["mover"], match.legal()) == (5, BLUE, {"play ambush", "play no card"})
    assert dice(match.play("play ambush")) == 3
    assert match.legal() == {"keep the dice", "spend blitz to throw again", "spend dig in to throw again"}
    match.play("spend blitz to throw again")
    assert dice(match.play("spend dig in to throw again", until=hits(2))) == 3
    assert (pieces(match, "Quarry"), match["discards"].sum(), match["hand_sizes"].tolist()) == ([2, 0], 4, [1, 0])


def test_dig_in_follows_the_rethrows_even_after_passing():
    match = position(blue={"Coldbrook": 5})
    match.give(YELLOW, "blitz")
    match.give(BLUE, "dig_in")
    match["passed"][BLUE] = 1
    match.play("barrage from Millbrook", "target Coldbrook", "play no card")
    match.play("spend blitz to throw again", until=hits(3))
    match.play("play dig in")
    assert (pieces(match, "Coldbrook"), match["mover"]) == ([0, 4], YELLOW)


@pytest.mark.parametrize("held", ["ambush", "blitz"])
def test_whoever_holds_any_card_is_asked(held):
    match = position(blue={"Quarry": 1})
    match.give(BLUE, held)
    match.play("advance into Quarry", "send one from Larchwood")
    assert (match.phase, match["mover"]) == ("ambush", BLUE)
    match.play("play no card")
    assert (match.phase, match["mover"]) == ("rethrow", BLUE)


def test_blitz_lends_a_commander_once_a_turn_also_in_place_of_a_forced_pass():
    match = position()
    match.give(YELLOW, "blitz", "blitz")
    match["commanders"][YELLOW] = 0
    assert match.legal() == {"pass", "play blitz"}
    match.play("play blitz")
    assert (match["commanders"][YELLOW], match["standby"][YELLOW]) == (1, 3)
    assert match.why_not("play blitz") == "you have played that card in this turn"
    match.play("pass", "pass")
    assert (match["commanders"].tolist(), match["standby"].tolist(), match["rounds_left"]) == ([5, 5], [4, 4], 3)


@pytest.mark.parametrize(("supplied", "thrown"), [(True, 2), (False, 1)])
def test_a_bunker_defends_while_in_supply(supplied, thrown):
    match = position(
        yellow={"Chapel": 2}, blue={"North Pass": 1, "Viaduct": int(supplied)}, bonuses={"North Pass": "bunker"}
    )
    assert dice(match.play("advance into North Pass", "send one from Chapel")) == thrown


def test_signals_brings_a_commander_now_and_in_each_round():
    match = position(bonuses={"Quarry": "signals"})
    match.play("advance into Quarry", "send one from Larchwood")
    assert (match["commanders"][YELLOW], match["standby"][YELLOW]) == (5, 3)
    match.play("pass", "pass")
    assert (match["commanders"].tolist(), match["spots"].sum()) == ([6, 5], 0)


@pytest.mark.parametrize("in_reserve", [2, 0])
def test_losing_signals_costs_a_commander_from_the_reserve_or_else_the_board(in_reserve):
    match = position(blue={"Viaduct": 1, "North Pass": 1}, bonuses={"North Pass": "signals"})
    plan = match.reasons()["plan for 2 cards"][0] - s.FIRST_SPOT
    match["signals"][BLUE], match["standby"][BLUE], match["commanders"][BLUE] = 1, 3, in_reserve
    match["spots"][BLUE, plan] = match["support_used"][BLUE, 1] = 1
    match.play("barrage from Millbrook")
    match.play("target Viaduct", until=hits(2))  # Which cuts the pass off.
    if not in_reserve:
        assert (match["mover"], match.legal()) == (BLUE, {"withdraw from: plan for 2 cards"})
        match.play("withdraw from: plan for 2 cards")
        assert "plan for 2 cards" in match.legal()
    assert (match["commanders"][BLUE], match["standby"][BLUE], match["support_used"][BLUE, 1]) == (
        max(in_reserve - 1, 0),
        4,
        1,
    )


def test_after_a_pass_the_other_goes_on_alone_and_the_initiative_starts_the_next_round():
    match = position(commanders=2)
    match.play("pass", "plan for the initiative")
    assert match["mover"] == BLUE
    match["hand"], match["hand_sizes"] = 0, 0
    events = match.play("advance into Glacier", "send one from Alpmeadow")
    assert [found["event"] for found in events] == ["entered", "passed", "round"]
    assert (match["mover"], match["passed"].tolist()) == (BLUE, [0, 0])


def test_flying_is_an_advance_between_zones_with_an_escort_and_no_ambush():
    match = position(map="island", blue={"North Sky": 1})
    match.give(YELLOW, "escort")
    match.give(BLUE, "ambush")
    match.play("fly into North Sky", "send one from West Sky", "send one from West Sky")
    assert dice(match.play("play escort", until=hits(1))) == 1
    match.play("keep the dice")
    assert (pieces(match, "North Sky"), match["reserve"][YELLOW, 1]) == ([2, 0], 9)


def test_zones_are_supplied_from_the_one_over_the_headquarters():
    assert position(map="island", yellow={"North Sky": 2}).legal("fly into East")
    assert not position(map="island", yellow={"North Sky": 2, "West Sky": 0}).legal("fly")


def test_bombing_returns_planes_for_a_die_each():
    assert (
        position(map="island", yellow={"Middle Sky": 1}).why_not("bomb from Middle Sky") == "the last piece must stay"
    )
    assert "no enemy" in position(map="island", yellow={"North Sky": 2}).why_not("bomb from North Sky")
    match = position(map="island", yellow={"Middle Sky": 4}, blue={"East Ridge": 5})
    match.give(BLUE, "dig_in")
    match.play("bomb from Middle Sky")
    assert match.legal() == {"target East Ridge"}
    match.play("target East Ridge", "send one from Middle Sky", "send one from Middle Sky")
    assert dice(match.play("send one from Middle Sky", until=hits(4))) == 3
    match.play("play dig in")
    assert (pieces(match, "Middle Sky"), pieces(match, "East Ridge"), match["reserve"][YELLOW, 1]) == (
        [1, 0],
        [0, 3],
        8,
    )


def test_taking_off_over_the_headquarters_is_always_allowed_and_may_be_a_conflict():
    match = position(map="island", yellow={"North Sky": 1}, blue={"West Sky": 2})
    match.play("take off with 4")
    assert match.legal() == {"place one in West Sky"}
    match.play(*["place one in West Sky"] * 3)
    match.play("place one in West Sky", until=hits(1))
    assert pieces(match, "West Sky") == [1, 0]
    assert match.legal("take off") == {"take off with 4"}  # The other spot, which gives blue four.
    match.play("pass")
    assert not match.legal("take off")


def test_only_the_missing_planes_can_be_taken_back():
    match = position(map="island", planes=6)
    match.play("take off with 4")
    assert (match["recalls"], match.legal()) == (1, {"take one back from West Sky", "move no more"})


def test_a_defender_under_its_own_planes_throws_two_dice():
    match = position(map="island", blue={"Plantation": 1, "North Sky": 1})
    match.play("paradrop from Port Amber")
    assert dice(match.play("target Plantation")) == 2


def test_losing_the_headquarters_loses_at_once_even_if_it_stays_empty():
    match = position(yellow={"Chapel": 1, "Summit": 1}, blue={"Osthof": 2})
    action = next(
        action for action, spot in enumerate(match.game.spots) if spot[:3] == ("barrage", match.at("Summit"), YELLOW)
    )
    match.game.step(match.state, np.array([s.FIRST_SPOT + action]), match.rng)
    match.play("target Osthof", until=hits(2))
    assert (match.phase, match.game.returns(match.state).tolist()) == ("over", [[1, -1]])


@pytest.mark.parametrize(
    ("yellow", "initiative", "winner"),
    [({"Chapel": 1}, BLUE, YELLOW), ({"South Pass": 1}, BLUE, BLUE), ({}, YELLOW, YELLOW)],
)
def test_after_the_last_round_supplied_stars_win_and_the_initiative_breaks_a_tie(yellow, initiative, winner):
    match = position(yellow=yellow)
    match["rounds_left"], match["initiative"] = 1, initiative
    match.play("pass", "pass")
    assert (match.phase, match["winner"]) == ("over", winner)


@pytest.mark.parametrize("rules", [{"map": "alpine"}, {"map": "island"}, {"map": "island", "troops": 11, "planes": 4}])
def test_random_games_keep_every_piece_and_card_and_they_end(rules):
    game = make_game("orders", rules=rules)
    areas, board = len(game.lands), game.board[0]
    for steps, state in enumerate(random_play(game, 500)):
        on_board = np.stack([state["pieces"][:, :, :areas].sum(axis=2), state["pieces"][:, :, areas:].sum(axis=2)], 2)
        on_board[np.arange(len(state)), state["active"], (state["target"] >= areas) * 1] += state["incoming"]
        assert (on_board + state["reserve"] == (board["troops"], board["planes"])).all()
        assert (state["commanders"] + state["standby"] + state["spots"].sum(axis=2) == 9).all()
        assert (state["hand"].sum(axis=1) + state["discards"] <= board["cards"]).all()  # The rest is the deck.
        assert (state["hand"].sum(axis=2) == state["hand_sizes"]).all()
        assert min(state[key].min() for key in ("pieces", "reserve", "commanders", "standby", "hand")) >= 0
        assert state["pieces"].max() <= 5 and not state["pieces"].all(axis=1).any()
        assert steps < 1000


def test_a_game_with_no_rounds_left_ends():
    match = Match("orders")
    match["rounds_left"] = 0
    match.play("pass", "pass")
    assert match.phase == "over"
