"""A tiny two-player game with hidden cards, which shows that the protocol carries more than dice.

Each player is dealt one of five cards. In turn each either passes or, once a game, swaps their card for the
top of the deck and then chooses, as a second half of the move, whether to show it. The higher card wins.
"""

import numpy as np
from gymnasium import spaces
from PIL import Image

from agents.games.kit import Kit
from general_env import Game
from general_env.agent import RandomAgent
from general_env.game import results
from general_env.settings.model import Settings

PASS, SWAP, SHOW, HIDE = range(4)
STATE = np.dtype([("cards", "i1", 5), ("shown", "?", 2), ("swapping", "?"), ("seat", "i1"), ("over", "?")])


class Bluff(Game):
    id = "Bluff-v0"
    title = "Bluff"
    rules_type = Settings
    player_counts = range(2, 3)
    reasons = ("it is legal", "the game is over", "the swap must be finished", "no swap was begun")
    n_actions = 4
    view_space = spaces.Dict(
        {key: spaces.Box(-1, 4, (1,), np.int32) for key in ("card", "their_card", "seat", "swapping", "over")}
    )

    def start(self, games, rng):
        state = np.zeros(games, STATE)
        state["cards"] = rng.random((games, 5)).argsort(axis=1)  # The two hands, then the deck.
        return state

    def step(self, state, actions, rng):
        for game, action in zip(state, actions, strict=True):
            if action < 0 or game["over"]:
                continue
            seat = game["seat"]
            game["swapping"] = action == SWAP
            if action == SWAP:
                game["cards"][[seat, 2 + seat]] = game["cards"][[2 + seat, seat]]
            else:
                game["shown"][seat] = action == SHOW
                game["over"], game["seat"] = seat == 1, 1

    def returns(self, state):
        return results(state["cards"][:, :2]) * state["over"][:, None]

    def view(self, state, seats):
        rows, other = np.arange(len(state)), 1 - seats
        view = {
            "card": state["cards"][rows, seats],
            "their_card": np.where(state["shown"][rows, other], state["cards"][rows, other], -1),
            "seat": seats,
            "swapping": state["swapping"],
            "over": state["over"],
        }
        return {key: values.astype(np.int32)[:, None] for key, values in view.items()}

    def legal(self, view):
        reasons = np.where(view["swapping"], [2, 2, 0, 0], [0, 0, 3, 3])
        return np.where(view["over"], [0, 1, 1, 1], reasons).astype(np.uint8)

    def state_from(self, view, rng):
        state = self.start(len(view["card"]), rng)
        for index, game in enumerate(state):
            seat, own, theirs = (view[key][index, 0] for key in ("seat", "card", "their_card"))
            rest = [card for card in game["cards"] if card not in (own, theirs)]
            hands = [own, rest.pop() if theirs < 0 else theirs]
            game["cards"] = (hands[::-1] if seat else hands) + rest
            game["shown"][1 - seat], game["seat"] = theirs >= 0, seat
            game["swapping"], game["over"] = view["swapping"][index, 0], view["over"][index, 0]
        return state

    def action_name(self, position, action):
        return ("pass", "swap", "show", "hide")[action]

    def text(self, position):
        return f"card {position['card'][0]}"

    def picture(self, position):
        return Image.new("RGB", (8, 8), (60 * int(position["card"][0]), 0, 0))


BluffKit = Kit(agents={"heuristic": RandomAgent}, baselines=("heuristic",))
