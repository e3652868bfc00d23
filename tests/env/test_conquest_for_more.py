"""The rules that `Conquest-v1` adds: the set-up for more seats, falling, alliances and the end."""

import gymnasium
import numpy as np
import pytest
from support.maps import Match, armies_by_seat, conquers, event, random_play, table

from agents.registry import load_agent
from general_env import aec_env, make_game
from general_env.errors import UserError
from general_env.games.conquest import state as s

UNEVENED = {"first_turn_armies": 1, "later_seat_armies": 0}
OFFER = "offer an alliance to "


def allies(**rules):
    """Orange, who is to move, has just allied with violet, whose Oyster lies between its two territories."""
    match = table({"Kelp": 5, "Puffin": 5}, {"Oyster": 5}, **rules)
    match.play(OFFER + "violet", "accept the alliance")
    return match


def pass_turns(match, turns=1):
    """Returns the kinds of events with which the last turn ended and the next began."""
    for _ in range(turns):
        match["phase"], match["reserve"] = s.FORTIFY, 0
        events = match.play("end the turn")
    return [found["event"] for found in events]


@pytest.mark.parametrize(
    ("players", "territories", "armies"),
    [(2, [21] * 2, 42), (3, [14] * 3, 35), (4, [10, 10, 11, 11], 29), (5, [8, 8, 8, 9, 9], 25), (6, [7] * 6, 21)],
)
def test_the_deal(players, territories, armies):
    game = make_game("Conquest-v1", players=players, rules={"setup": "random"} | UNEVENED)
    state = game.start(50, np.random.default_rng(0))
    assert (game.scores(state) == territories).all()
    assert (armies_by_seat(game, state).sum(axis=2) == armies).all()
    assert (state["turns_left"] == 100 * players).all()


def test_later_seats_get_more_armies_and_place_them_last():
    match, movers = Match("Conquest-v1", players=3, map="isles", starting_extra=0, later_seat_armies=1), []
    while match.phase == "setup":
        movers.append(match["mover"])
        match.play(min(match.legal()))
    assert (movers, match["mover"]) == ([0, 1, 2] * 4 + [1, 2, 2], 0)


@pytest.mark.parametrize(("share", "armies"), [(1, 100), (0.29, 29), (0.555, 55), (0, 1)])
def test_only_the_first_turn_gets_a_share_of_its_armies(share, armies):
    match = Match("Conquest-v1", map="isles", setup="random", min_reinforcements=100, first_turn_armies=share)
    assert match["reserve"][0] == armies
    pass_turns(match, 2)
    assert match["reserve"][0] == 100


def test_auto_is_stored_and_each_player_needs_two_territories():
    assert make_game("Conquest-v1", players=4).rules.model_dump()["max_turns"] == "auto"
    with pytest.raises(UserError, match="6 players need 12 territories, and this map has 11"):
        make_game("Conquest-v1", players=6, rules={"map": "generated-11-0"})


@pytest.mark.parametrize("given", [{"players": 3}, {"rules": {"alliances": True}}, {"rules": {"map": "generated-9-0"}}])
def test_v0_points_to_v1(given):
    with pytest.raises(UserError, match="Conquest-v1"):
        make_game("conquest", **given)


def test_the_fallen_lose_at_once_give_up_their_cards_and_are_passed_by():
    match = table({"Kelp": 30}, {"Oyster": 1}, phase="attack")
    match.give(1, "infantry", "cavalry")
    events = match.play("attack from Kelp", "press on against Oyster", until=conquers)
    assert event(events, "felled") == {"event": "felled", "seat": 0, "player": 1, "count": 2}
    assert match["hand"][:2].tolist() == [[1, 1, 0], [0, 0, 0]]
    assert match.game.returns(match.state).tolist() == [[0, -1, 0]]
    match.play("add all")
    pass_turns(match)
    assert match["mover"] == 2


@pytest.mark.parametrize(("cards", "trades"), [(5, 0), (6, 1), (7, 1), (8, 2)])
def test_a_conqueror_with_too_many_cards_trades_down_places_and_attacks_on(cards, trades):
    match = table({"Kelp": 30}, {"Oyster": 1}, phase="attack")
    match.give(1, *(s.CARDS * 3)[:cards])
    match.play("attack from Kelp", "press on against Oyster", until=conquers)
    match.play("add all")
    for _ in range(trades):
        assert match.legal() == match.legal("trade")
        match.play("trade one of each")
    if trades:
        assert match.legal() == {"place on Kelp", "place on Oyster"}
        match.play("place on Oyster", "add all")
    assert (match.phase, match["mover"], match["hand_sizes"][0]) == ("attack", 0, cards - 3 * trades)


def test_one_offer_a_turn_is_answered_at_once():
    match = table({"Kelp": 5}, {"Oyster": 5})
    assert match.legal("offer") == {OFFER + "violet", OFFER + "black"}
    match.play(OFFER + "black")
    assert (match["mover"], match.legal()) == (2, {"accept the alliance", "decline the alliance"})
    match.play("decline the alliance")
    assert (match["mover"], match.legal(), match["ally"].any()) == (0, {"place on Kelp"}, False)


def test_an_offer_comes_before_trading():
    match = table({"Kelp": 5}, {"Oyster": 5})
    match.give(0, *s.CARDS)
    match.play("trade one of each")
    assert "only at the start of a turn" in match.why_not(OFFER + "violet")


def test_nobody_has_two_allies():
    match = allies()
    pass_turns(match)
    assert match.why_not(OFFER + "black") == "you already have an ally"
    pass_turns(match)
    assert match.why_not(OFFER + "orange") == "that player already has an ally"


def test_there_are_no_offers_between_two_or_when_they_are_turned_off():
    assert "there is no third" in table({"Kelp": 5}).why_not(OFFER + "violet")
    assert "no alliances" in table({"Kelp": 5}, {"Oyster": 5}, alliances=False).why_not(OFFER + "violet")


def test_allies_do_not_fight_and_fortify_through_each_other():
    match = allies()
    match.play("place on Puffin", "add all", "attack from Puffin")
    assert match.why_not("throw once against Oyster") == "allies cannot attack each other"
    match["phase"], match["source"] = s.FORTIFY, -1
    match.play("fortify from Kelp")
    assert match.legal() == {"fortify to Puffin"}


@pytest.mark.parametrize("rounds", [1, 3])
def test_an_alliance_lapses_at_the_start_of_the_offerers_turn(rounds):
    match = allies(alliance_rounds=rounds)
    pass_turns(match, 3 * rounds - 1)
    assert match["ally"].any()
    assert "lapsed" in pass_turns(match)
    assert (match["mover"], match["ally"].any(), match["betrayals"].any()) == (0, False, False)


def test_a_renounced_alliance_holds_until_the_betrayed_moves():
    match = allies()
    pass_turns(match)
    match.play("renounce the alliance")
    assert not match.legal("offer") and not match.legal("renounce")
    pass_turns(match)
    assert match["ally"][:3].tolist() == [1, 2, 0]
    assert "parted" in pass_turns(match)
    assert (match["mover"], match["ally"].any(), match["betrayals"][:3].tolist()) == (0, False, [0, 1, 0])


def test_an_alliance_ends_when_one_of_the_two_falls():
    match = table({"Kelp": 30}, {"Oyster": 1}, {"Puffin": 1}, phase="attack")
    match["ally"][1:3], match["alliance_turns"][1] = (1, 3), 2
    assert event(match.play("attack from Kelp", "press on against Oyster", until=conquers), "dissolved")
    assert not match["ally"].any()


def test_an_alliance_ends_with_the_turn_in_which_the_last_third_player_falls():
    match = table({"Kelp": 30}, {"Oyster": 1})
    match.play(OFFER + "black", "accept the alliance", "place on Kelp", "add all")
    match.play("attack from Kelp", "press on against Oyster", until=conquers)
    match.play("add all")
    assert match.phase == "fortify"  # Only the ally is left to attack.
    assert "dissolved" in pass_turns(match)
    assert not match.legal("offer")


@pytest.mark.parametrize(
    ("armies", "at_limit", "results"),
    [([2, 1, 1], "territories", [1, -1, -1]), ([2, 2, 1], "territories", [0, 0, -1]), ([2, 1, 1], "draw", [0, 0, 0])],
)
def test_at_the_limit_equal_territories_are_parted_by_armies(armies, at_limit, results):
    match = table({}, {}, max_turns=1, at_limit=at_limit)
    match["owner"][:12], match["armies"][:12] = np.arange(12) % 3, armies * 4
    pass_turns(match)
    assert (match.phase, match.game.returns(match.state)[0].tolist()) == ("over", results)


def test_at_the_limit_territories_count_before_armies():
    match = table({"Kelp": 500}, {"Oyster": 5}, max_turns=1)
    pass_turns(match)
    assert match.game.returns(match.state).tolist() == [[-1, -1, 1]]


@pytest.mark.parametrize(("players", "others"), [(2, 1), (3, 0)])
def test_an_illegal_move_pays_the_other_only_between_two(players, others):
    env = aec_env("Conquest-v1", players=players)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeits"):
        env.step(0)
    assert list(env.rewards.values()) == [-1] + [others] * (players - 1)


def test_a_learner_who_falls_is_done_while_others_stand():
    env = gymnasium.make("Conquest-v1", players=5, rules={"map": "isles"}, opponent="heuristic")
    (seen, info), done = env.reset(seed=0), False
    while not done:
        seen, reward, done, _, info = env.step(info["action_mask"].argmax())
    assert (reward, seen["result"][0], seen["winner"][0]) == (-1, -1, -1)


def test_in_pettingzoo_the_fallen_leave_one_by_one():
    env, rules = aec_env("Conquest-v1", players=4, rules={"map": "isles"}), {"map": "isles"}
    agent, rewards = load_agent("heuristic", "Conquest-v1", players=4, rules=rules), []
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen, reward, done, _, _ = env.last()
        rewards += [(reward, len(env.agents))] * done
        env.step(None if done else agent.predict(seen["observation"])[0])
    assert [reward for reward, _ in rewards[:2]] == [-1, -1] and sorted(rewards)[-1][0] == 1
    assert [left for _, left in rewards] == [4, 3, 2, 1]


@pytest.mark.parametrize(
    ("env_id", "players", "rules", "games"),
    [
        ("Conquest-v0", 2, {"map": "isles"}, 200),
        ("Conquest-v0", 2, {"max_turns": 30}, 50),
        *(("Conquest-v1", players, {"map": "isles", "max_turns": 40}, 200) for players in range(2, 7)),
        ("Conquest-v1", 6, {"map": "generated-110-0", "max_turns": 12, "setup": "random"}, 20),
    ],
)
def test_what_holds_throughout_random_games(env_id, players, rules, games):
    """`random_play` also checks that each position has a legal move."""
    game = make_game(env_id, players=players, rules=rules)
    size, seats, seen = len(game.names), np.arange(players), np.zeros(2, int)
    for steps, state in enumerate(random_play(game, games)):
        running, rows = ~game.over(state), np.arange(len(state))
        assert state["armies"][:, :size].min() >= 1 and min(state["hand"].min(), state["discards"].min()) >= 0
        assert (state["hand"].sum(axis=1) + state["discards"] <= game.board["cards"]).all()  # The rest is the deck.
        assert (state["hand"].sum(axis=2) == state["hand_sizes"]).all()
        fallen, ally = game.scores(state) == 0, (seats + state["ally"][:, :players]) % players
        assert (fallen == (state["result"][:, :players] < 0))[running].all()
        assert not fallen[rows, state["mover"]].any()
        assert not (fallen & ((state["hand_sizes"][:, :players] > 0) | (ally != seats)))[running].any()
        assert (np.take_along_axis(ally, ally, axis=1) == seats).all()
        aiming = state.compress(state["phase"] == s.TARGET)
        attacks = game.mask(game.view(aiming, game.seat(aiming)))[:, s.FIRST_PICK + s.THROW_AT * size :][:, : 2 * size]
        friends = aiming["owner"][:, :size] == ally[rows, state["mover"]][state["phase"] == s.TARGET, np.newaxis]
        assert not (attacks & np.tile(friends, 2)).any()
        seen += fallen[running].sum(), (ally != seats).sum()
        assert steps < 20_000
    assert seen.all() or players == 2 or size > 100
