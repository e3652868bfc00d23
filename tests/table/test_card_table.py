"""Other cards at the table: bonuses, jokers, a served win, and a card of one's own."""

import base64

import pytest

from agents.games.texts import LANGUAGES

JOKER = {"dice": [4] * 5, "roll": 1, "cards": [{"five_of_a_kind": 50, "sixes": 24, "fives": 20}]}


def upload(table, content, env="Yahtzee-v0"):
    return table.post("rules", json={"env": env, "name": "ours.yaml", "content": base64.b64encode(content).decode()})


def test_every_bundled_card_is_offered_worded_and_played_to_its_review(table):
    lobby = table.ask("lobby")
    assert [card["title"] for card in lobby["cards"]] == ["Bozó", "Kniffel", "Mini", "Yacht", "Yams"]
    for offer in (*(game for game in lobby["games"][2:] if game["board"] == "dice"), *lobby["cards"]):
        assert all("{" not in str(offer["words"][language]["rules"]) for language in LANGUAGES)
        game = table.finish(table.new_game("Ada", ["club"], ["beginner"], env=offer["env"], **offer["rules"]))
        assert game["title"] == offer["title"]
        assert game["scores"] == game["position"]["standings"]
        if offer["title"] == "Yams":  # It is too large to solve, so its review would wait for a lookahead to train.
            continue
        reviews = table.ask(f"games/{game['id']}/review")["seats"]
        shares = [(seat in game["winners"]) / len(game["winners"]) for seat in range(3)]
        results = [review["result"] for review in reviews]
        if offer["title"] == "Escalero":  # Its results are shares of the game points.
            assert sum(results) == pytest.approx(1, abs=1e-4)
        else:
            assert results == (shares if offer in lobby["games"] else game["scores"])


def test_only_agents_that_can_play_a_card_are_offered(table):
    lobby = table.ask("lobby")
    offered = {game["title"]: {agent["key"] for agent in game["agents"]} for game in lobby["games"] + lobby["cards"]}
    assert {"ppo", "selfplay", "optimal-duel"} <= offered["Bozó"]
    assert {"ppo", "dqn", "expert"} <= offered["Kniffel"]
    assert not offered["Yacht"] & {"ppo", "selfplay", "optimal-duel"}


def test_a_joker_is_explained_and_the_bonuses_are_paid_shown_and_coached(table):
    game = table.arrange(table.new_game("Ada", env="Yahtzee-v0"), **JOKER)
    shown = game["position"]
    assert (shown["offers"], shown["notes"]) == ({"fours": 20}, ["own_face", "extra_bonus"])
    assert shown["bonuses"] == {"upper_bonus": ["44/63"], "extra_bonus": [0]}
    best = table.hint(game)["moves"][0]
    game = table.move(game, **best["move"])
    assert game["log"][-1]["move"] == {"record": "fours", "points": 20, "bonus": 135}
    assert (game["scores"], game["position"]["bonuses"]) == ([249], {"upper_bonus": [35], "extra_bonus": [100]})
    game = table.arrange(game, dice=[4] * 5)
    assert game["position"]["notes"] == ["joker", "extra_bonus"]
    assert table.hint(game)["moves"][0]["value"] > best["value"] + 100
    assert table.move(game, record="large_straight")["scores"] == [389]


def test_the_standings_leave_out_a_bonus_of_the_unfinished_round(table):
    cards = [*JOKER["cards"], {"ones": 1, "twos": 2, "threes": 3}]
    game = table.arrange(table.new_game("Ada", "Bo", env="Yahtzee-v0"), **JOKER | {"cards": cards})
    game = table.move(game, record="fours")
    assert (game["scores"], game["position"]["standings"]) == ([249, 6], [94, 6])


def test_a_served_generala_ends_the_game_before_the_other_has_moved(table):
    game = table.arrange(table.new_game("Ada", "Bo", env="Generala-v0"), dice=[1] * 5)
    assert game["position"]["notes"] == ["wins"]
    assert "record" in table.hint(game)["moves"][0]["move"]
    game = table.move(game, record="sixes")
    assert (game["winners"], game["scores"], game["position"]["ending"]) == ([0], [0, 0], "dice.served_five_won")
    for review, result in zip(table.ask(f"games/{game['id']}/review")["seats"], (1, 0), strict=True):
        assert (review["mistakes"], review["result"]) == ([], result)
        assert review["start"] + review["luck"] == pytest.approx(result)


def test_throwing_a_served_win_away_is_a_blunder_even_where_it_costs_no_points(table):
    game = table.new_game("Ada", "Bo", env="Generala-v0")
    card = dict.fromkeys(set(game["boxes"]) - {"straight"}, 0)
    game = table.arrange(game, dice=[3] * 5, cards=[card, card])
    hint = table.hint(game)
    assert [ranked["declines_win"] for ranked in hint["moves"]] == [False] + [True] * 5
    game = table.finish(table.move(game, hold=[0]))
    slips = table.ask(f"games/{game['id']}/review")["seats"][0]["mistakes"]
    assert [(slip["grade"], slip["better"]["record"]) for slip in slips if slip["declines_win"]] == [
        ("blunder", "straight")
    ]


def test_a_card_keeps_its_name_under_house_rules_and_in_a_players_history(table):
    yacht = next(card for card in table.ask("lobby")["cards"] if card["title"] == "Yacht")["rules"]
    scores = [
        table.finish(table.new_game("Ada", ["club"], **rules))["scores"][0]
        for rules in (yacht, yacht | {"rolls": 2}, {"boxes": ["chance"]})
    ]
    profile, titles = table.ask("players/1"), ["Yacht", "Yacht, house rules", "General (own card)"]
    assert profile["bests"] == dict(zip(titles, scores, strict=True))
    played = {record["title"]: record["wins"] + record["ties"] + record["losses"] for record in profile["records"]}
    assert played == dict.fromkeys(titles, 1)


def test_a_shipped_agent_that_cannot_read_the_house_rules_says_so(table):
    body = {"env": "general", "rules": {"extra_bonus": 50}, "seats": [{"person": "Ada"}, {"agent": "ppo"}]}
    assert "cannot read the observations" in table.post("games", json=body).json()["reason"]


def test_advice_knows_the_joker(table):
    position = JOKER | {"roll": 3}
    moves = table.ask("advice", {"env": "Yahtzee-v0", "position": position})["moves"]
    assert [ranked["move"] for ranked in moves] == [{"record": "fours", "points": 20}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_ones_own_card_is_read_from_its_file(table, encoding):
    offer = upload(
        table, "boxes:\r\n- {name: Große Straße, needs: large_straight}\r\n- chance\r\n".encode(encoding)
    ).json()
    assert offer["words"]["de"]["rows"] == {"große_straße": "Große Straße", "chance": "Chance"}
    assert table.finish(table.new_game("Ada", ["expert"], env=offer["env"], **offer["rules"]))["winners"]


def test_a_bad_file_gets_its_line_and_no_other_file_is_opened(table):
    refusal = upload(table, b"rolls: 3\nboxes: [ful_house]\n").json()
    assert refusal["code"] == "file"
    assert all(part in refusal["reason"] for part in ("ours.yaml", "line 2", "full_house"))
    assert upload(table, b"map: /etc/hostname\n", "Conquest-v0").status_code == 422
