import itertools
from collections import Counter

import numpy as np
import pytest
from support.maps import Match, armies_by_seat, conquers, event

from general_env import make_game
from general_env.games.conquest import state as s
from general_env.games.conquest.odds import chance_of_taking, odds_table, throw_outcomes
from general_env.games.conquest.step import losses

THROWS = {
    (1, 1): {(0, 1): 15, (1, 0): 21},
    (1, 2): {(0, 1): 55, (1, 0): 161},
    (2, 1): {(0, 1): 125, (1, 0): 91},
    (2, 2): {(0, 2): 295, (1, 1): 420, (2, 0): 581},
    (3, 1): {(0, 1): 855, (1, 0): 441},
    (3, 2): {(0, 2): 2890, (1, 1): 2611, (2, 0): 2275},
}


def isles(phase, own, others=None, **rules):
    """Seat 0 is to move and holds `own`. Seat 1 holds the rest, with one army unless `others` says otherwise."""
    match = Match("conquest", map="isles", **rules)
    match.hold(1, dict.fromkeys(match.game.names, 1) | (others or {}))
    match.hold(0, own)
    match["phase"], match["mover"], match["reserve"] = s.PHASES.index(phase), 0, 0
    match["fortifications_left"] = match.game.rules.fortifications
    return match


def armies(match, name):
    return armies_by_seat(match.game, match.state)[0, :, match.at(name)].tolist()


@pytest.mark.parametrize("dice", THROWS)
def test_the_outcomes_of_one_throw(dice):
    def digits(count):
        throws = itertools.product("123456", repeat=count)
        return [int("".join(sorted(faces, reverse=True)).ljust(3, "0")) for faces in throws]

    assert Counter(losses(a, d, 0) for a in digits(dice[0]) for d in digits(dice[1])) == THROWS[dice]
    assert throw_outcomes(*dice) == THROWS[dice]


@pytest.mark.parametrize(
    ("a", "d", "chance"), [(2, 1, 0.754244), (3, 2, 0.655954), (5, 5, 0.506203), (10, 10, 0.567593)]
)
def test_pressing_on_takes_a_territory_as_often_as_the_odds_say(a, d, chance):
    match = isles("attack", {"Kelp": a + 1}, {"Oyster": d})
    assert chance_of_taking(match.game.rules, a, d) == pytest.approx(chance, abs=5e-7)
    match.play("attack from Kelp")
    state = match.state.repeat(40_000)
    match.game.step(state, np.full(len(state), match.reasons()["press on against Oyster"][0]), match.rng)
    taken = state["owner"][:, match.at("Oyster")] == 0
    assert taken.mean() == pytest.approx(chance, abs=0.008)
    assert (state["armies"][~taken, match.at("Kelp")] == 1).all()


def test_the_bundled_maps_have_their_sizes():
    games = [make_game("conquest", rules={"map": name}) for name in ("world", "isles")]
    assert [(len(game.names), len(game.regions)) for game in games] == [(42, 6), (12, 3)]
    assert [game.board["cards"].tolist() for game in games] == [[[14] * 3], [[4] * 3]]


def test_the_deal_gives_a_spare_territory_to_the_second_seat_and_set_up_alternates():
    line = {name: {"at": [x, 0], "borders": list("ABCDE"[x + 1 : x + 2])} for x, name in enumerate("ABCDE")}
    match, movers = Match("conquest", map={"territories": line}), []
    assert match.game.scores(match.state).tolist() == [[2, 3]]
    while match.phase == "setup":
        movers.append(match["mover"])
        match.play(min(match.legal()))
    assert movers == [0, 1, 0, 1, 0, 1, 0]
    assert armies_by_seat(match.game, match.state).sum(axis=2).tolist() == [[6, 6]]
    assert (match["mover"], match.phase) == (0, "trade")


def test_a_random_set_up_deals_evenly_and_places_every_army():
    game = make_game("conquest", rules={"setup": "random"})
    state = game.start(2000, np.random.default_rng(0))
    assert (armies_by_seat(game, state).sum(axis=2) == 42).all()
    assert (game.scores(state) == 21).all()
    assert np.abs(state["owner"][:, :42].mean(axis=0) - 0.5).max() < 0.04


@pytest.mark.parametrize(
    ("held", "rules", "received"), [(1, {}, 3), (4, {}, 5), (11, {}, 6), (11, {"territories_per_army": 2}, 8)]
)
def test_reinforcements(held, rules, received):
    names = make_game("conquest", rules={"map": "isles"}).names  # Northisle's four, then Westisle's three.
    match = isles("fortify", dict.fromkeys(names[held:], 1), **rules)
    assert event(match.play("end the turn"), "received")["count"] == match["reserve"][1] == received


@pytest.mark.parametrize("count", [1, 37, 4095, 5000])
def test_any_number_of_armies_is_placed_in_a_few_steps(count):
    match = isles("trade", {"Kelp": 1, "Oyster": 1})
    match["reserve"][0] = 5000
    assert match.why_not("place on Beacon") == "that territory is not yours"
    match.play("place on Kelp")
    assert "add no more" not in match.legal()
    powers = [f"add {1 << bit}" for bit in range(13) if count >> bit & 1]
    match.play(*(["add all"] if count == 5000 else [*powers, "add no more"]))
    assert (armies(match, "Kelp"), match["reserve"][0]) == ([1 + count, 0], 5000 - count)
    assert match.phase == ("attack" if count == 5000 else "place")


def test_an_attack_needs_two_armies_and_an_enemy_neighbour():
    match = isles("attack", {"Kelp": 5, "Oyster": 2, "Driftwood": 1})
    assert match.legal() == {"attack from Oyster", "stop attacking"}
    match.play("attack from Oyster")
    assert match.legal() == {"throw once against Puffin", "press on against Puffin"}


@pytest.mark.parametrize(("own", "theirs", "dice"), [(2, 1, (1, 1)), (3, 2, (2, 2)), (4, 9, (3, 2)), (9, 1, (3, 1))])
def test_both_throw_the_most_they_may_once(own, theirs, dice):
    match = isles("attack", {"Kelp": own, "Beacon": 2}, {"Oyster": theirs})
    events = match.play("attack from Kelp", "throw once against Oyster", until=lambda events: not conquers(events))
    (throw,) = (found for found in events if found["event"] == "threw")
    assert tuple(len(str(throw[side]).rstrip("0")) for side in ("attack", "defence")) == dice
    assert armies(match, "Kelp")[0] + armies(match, "Oyster")[1] == own + theirs - min(dice)


def test_ties_can_go_to_the_attacker():
    assert (losses(660, 660, 0), losses(660, 660, 1)) == ((2, 0), (0, 2))
    assert chance_of_taking(make_game("conquest", rules={"ties": "attacker"}).rules, 1, 1) == pytest.approx(21 / 36)


@pytest.mark.parametrize(
    ("rules", "own", "theirs", "chance"),
    [({"ties": "attacker"}, 2, 1, 21 / 36), ({"attack_dice": 1}, 4, 1, 15 / 36), ({"defence_dice": 1}, 2, 2, 15 / 36)],
)
def test_house_rules_reach_the_battle(rules, own, theirs, chance):
    match = isles("attack", {"Kelp": own}, {"Oyster": theirs}, **rules)
    match.play("attack from Kelp")
    state = match.state.repeat(10_000)
    match.game.step(state, np.full(len(state), match.reasons()["throw once against Oyster"][0]), match.rng)
    assert (armies_by_seat(match.game, state)[:, 1, match.at("Oyster")] < theirs).mean() == pytest.approx(
        chance, abs=0.02
    )


def test_a_conqueror_moves_in_at_least_its_dice_and_leaves_one():
    match = isles("attack", {"Kelp": 9})
    match.play("attack from Kelp", "throw once against Oyster", until=conquers)
    assert (armies(match, "Kelp"), armies(match, "Oyster")) == ([6, 0], [3, 0])
    assert match.legal() == {"add no more", "add 1", "add 2", "add 4", "add all"}
    match.play("add all")
    assert (armies(match, "Kelp"), armies(match, "Oyster"), match.phase) == ([1, 0], [8, 0], "attack")


@pytest.mark.parametrize(("rule", "reached"), [("chain", {"Oyster", "Puffin"}), ("neighbours", {"Oyster"})])
def test_one_fortification_through_ones_own_territories(rule, reached):
    match = isles("fortify", {"Kelp": 4, "Oyster": 1, "Puffin": 1, "Beacon": 7}, fortify_range=rule)
    assert match.legal() == {"fortify from Kelp", "end the turn"}
    match.play("fortify from Kelp")
    assert match.legal() == {f"fortify to {name}" for name in reached}
    match.play("fortify to Oyster", "add all")
    assert (armies(match, "Kelp"), armies(match, "Oyster"), match["mover"]) == ([1, 0], [4, 0], 1)


@pytest.mark.parametrize("conquered", [0, 1])
def test_a_turn_with_a_conquest_draws_one_card(conquered):
    match = isles("fortify", {"Kelp": 2, "Oyster": 1})
    match["conquered"] = conquered
    match.play("end the turn")
    assert match["hand"][:2].sum(axis=1).tolist() == match["hand_sizes"][:2].tolist() == [conquered, 0]


def test_traded_cards_refill_an_empty_deck_and_without_them_nothing_is_drawn():
    for discarded, drawn in ((4, 1), (0, 0)):
        match = isles("fortify", {"Kelp": 2, "Oyster": 1}, must_trade_at=20)
        match.give(1, *["infantry", "cavalry"] * 4, *["artillery"] * (4 - discarded))
        match["conquered"], match["discards"] = 1, (0, 0, discarded)
        match.play("end the turn")
        assert (match["hand"][0].tolist(), match["discards"].sum()) == ([0, 0, drawn], 0)


def test_sets_grow_in_worth_over_both_players():
    match, values = isles("trade", {"Kelp": 1}), []
    for number in range(8):
        match["mover"], match["discards"] = number % 2, 0
        match.give(number % 2, *s.CARDS if number % 3 else ["cavalry"] * 3)
        (trade,) = match.legal("trade")
        values.append(event(match.play(trade), "traded")["count"])
    assert values == [4, 6, 8, 10, 12, 15, 20, 25]
    assert match["reserve"][:2].tolist() == [44, 56]


def test_five_cards_must_be_traded_and_only_before_placing():
    match = isles("trade", {"Kelp": 1})
    match["reserve"][0] = 3
    match.give(0, *["infantry"] * 4, *["cavalry"] * 3)
    assert match.legal() == {"trade three infantry", "trade three cavalry"}
    match.play("trade three infantry")
    assert match.legal() == {"trade three cavalry", "place on Kelp"}
    match.play("place on Kelp", "add 1", "add no more")
    assert match.legal() == {"place on Kelp"}


def test_holding_everything_wins_and_the_last_turn_draws():
    match = isles("attack", dict.fromkeys(set(make_game("conquest", rules={"map": "isles"}).names) - {"Kelp"}, 9))
    match.play("attack from Oyster", "press on against Kelp", until=conquers)
    assert (match.phase, match.game.returns(match.state).tolist()) == ("over", [[1, -1]])
    match = isles("fortify", {"Kelp": 2, "Oyster": 1})
    match["turns_left"] = 1
    match.play("end the turn")
    assert (match.phase, match.game.returns(match.state).tolist()) == ("over", [[0, 0]])


@pytest.mark.parametrize("rules", [{}, {"attack_dice": 2, "defence_dice": 3}, {"attack_dice": 1, "ties": "attacker"}])
def test_the_odds_of_a_huge_battle_are_near_the_exact_ones(rules):
    rules = make_game("conquest", rules=rules).rules
    exact = odds_table(rules, 3500, 3500)
    close = np.argwhere((exact > 0.02) & (exact < 0.98))
    for attackers, defenders in close[close.max(axis=1) > 3000][::20_000].tolist():
        assert chance_of_taking(rules, attackers, defenders) == pytest.approx(exact[attackers, defenders], abs=0.002)
    assert (chance_of_taking(rules, 10**8, 3), chance_of_taking(rules, 3, 10**8)) == (1, 0)
