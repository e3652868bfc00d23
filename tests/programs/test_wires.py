"""States, whole moves and events, for each kind of game."""

import json

import numpy as np
import pytest
from support import ROOT

from agents.games.catalogue import wire_of
from agents.games.wire import BadMove
from agents.programs.link import greeting
from agents.programs.serving import Player
from agents.registry import load_agent
from agents.system.user_code import run_file
from general_env import make_game
from general_env.agent import RandomAgent, checked_view
from general_env.game import view_at

GAMES = {
    "Yahtzee-v0": {"players": 3},
    "Generala-v0": {"players": 2},
    "TripleYahtzee-v0": {"players": 2},
    "Conquest-v0": {"rules": {"map": "isles"}},
    "Conquest-v1": {"players": 4, "rules": {"map": "isles", "fortifications": 3}},
    "Orders-v0": {"rules": {"map": "island"}},
    "Kuhn-v0": {},
}


def through_json(data):
    return json.loads(json.dumps(data))


def same(view, other):
    return view.keys() == other.keys() and all(np.array_equal(view[key], other[key]) for key in view)


@pytest.mark.parametrize("env_id", GAMES)
def test_in_random_play_all_that_is_told_can_be_read_back(env_id, own_registry):
    run_file(ROOT / "examples/kuhn.py")
    game, rng = make_game(env_id, **GAMES[env_id]), np.random.default_rng(0)
    wire, agent, state = wire_of(game), RandomAgent(game), game.start(1, rng)
    for _ in range(250):
        state = game.start(1, rng) if game.over(state)[0] else state
        view, seat = game.view(state, game.seat(state)), int(game.seat(state)[0])
        assert wire.mover(view) == seat
        assert same(checked_view(game, wire.view(through_json(wire.state(view, seat)), seat))[0], view)
        moves = through_json(wire.moves(view))
        wire.steps(view, moves[rng.integers(len(moves))])
        move = wire.whole_move(view, lambda step: int(agent.act(step, game.mask(step), rng)[0]))
        for seen, action in wire.steps(view, through_json(move)):
            assert same(seen, game.view(state, np.array([seat])))
            game.step(plain := state.copy(), np.array([action]), np.random.default_rng(luck := rng.integers(99)))
            through_json(wire.step(state, np.array([action]), np.random.default_rng(luck)))
            assert state.tobytes() == plain.tobytes()


def test_a_state_is_the_same_from_every_seat_but_for_the_hand():
    game, rng = make_game("Conquest-v1", players=4, rules={"map": "isles"}), np.random.default_rng(1)
    agent, state = load_agent("heuristic", "Conquest-v1", players=4, rules={"map": "isles"}), game.start(1, rng)
    while not (state["ally"].any() and (state["hand_sizes"][0, :4] > 0).sum() > 1):
        state = game.start(1, rng) if game.over(state)[0] else state
        view = game.view(state, game.seat(state))
        game.step(state, agent.act(view, game.mask(view), rng), rng)
    views = game.view(state.repeat(4), np.arange(4))
    told = [wire_of(game).state(view_at(views, seat), seat) for seat in range(4)]
    assert [list(own.pop("hand").values()) for own in told] == state["hand"][0, :4].tolist()
    assert all(own == told[0] for own in told)
    assert told[0]["owners"] == state["owner"][0, : len(game.names)].tolist()
    assert all(ally is None or told[0]["ally"][ally] == seat for seat, ally in enumerate(told[0]["ally"]))


def test_a_move_that_changes_a_secret_is_sealed(own_registry):
    from agents.plugins import Field, PlainGame, register

    class Coins(PlainGame):
        actions, player_counts = ("heads", "tails"), (2,)
        fields = {"coin": Field(0, 2, per_seat=True, seen_by="owner")}  # noqa: RUF012

        def step(self, state, action, rng):
            state.coin[state.seat], state.over, state.seat = action + 1, state.seat == 1, 1

        def scores(self, state):
            return state.coin

    register("game", "Coins-v0", Coins)
    game, rng = make_game("Coins-v0"), np.random.default_rng(0)
    ((event,),) = wire_of(game).step(game.start(1, rng), np.array([1]), rng)
    assert (event["seat"], event["action"], event["sealed"]) == (0, None, True)


@pytest.mark.parametrize(
    ("env_id", "move", "reason"),
    [
        ("General-v0", {"action": "hold", "faces": [7]}, "cannot hold 7"),
        ("General-v0", {"action": "hold", "faces": [[1]]}, "holds a list of 'faces'"),
        ("General-v0", {"action": "record", "box": "one"}, "Did you mean 'ones'"),
        ("Conquest-v1", {"action": "place", "place": "Mars", "count": 1}, "no move in this position"),
        ("Conquest-v1", {"action": "occupy", "count": 1}, "no move in this position"),
        ("Conquest-v1", {"count": 999}, "from 1 to"),
        ("Conquest-v1", {"count": True}, "whole number"),
        ("Orders-v0", {"send": "all"}, "must be a list"),
        ("Orders-v0", {"target": {}}, "no move in this position"),
    ],
)
def test_a_bad_move_gets_its_reason(env_id, move, reason):
    game = make_game(env_id)
    state = game.start(1, np.random.default_rng(0))
    wire, view = wire_of(game), game.view(state, game.seat(state))
    with pytest.raises(BadMove, match=reason):
        wire.steps(view, move if "action" in move else wire.moves(view)[0] | move)


def served(*messages, fixed=False):
    player = Player(lambda game: load_agent("heuristic", game.id), make_game("General-v0"), fixed, None)
    return [player.answer(json.dumps(message).encode()) for message in messages]


def test_a_served_agent_answers_a_bad_request_and_goes_on():
    state = {"dice": [5, 1, 4, 2, 3], "held": [], "roll": 1, "cards": [{"ones": 3}]}
    changes = {"roll": 9}, {"cards": [{"ones": 7}]}, {"cards": 3}, {"dice": [1]}, {"held": [6]}, {}
    requests = [{"game": "x", "seat": 0, "state": state | change} for change in changes]
    *refused, answer = served([], {"game": 1}, *requests)
    assert [sorted(one) for one in refused] == [["error", "game"]] * 7
    assert "ones holds 0, 1, 2, 3, 4, 5" in refused[3]["error"]
    assert (answer["game"], answer["move"]["box"]) == ("x", "straight")


def test_a_greeting_chooses_the_game_unless_the_command_line_has():
    hello = greeting(wire_of(make_game("Conquest-v0")))
    assert served(hello) == [None]
    with pytest.raises(ValueError, match="the greeting for Conquest-v0"):
        served(hello, fixed=True)
