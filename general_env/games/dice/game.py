"""The dice games behind the `Game` protocol."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from PIL.Image import Image

from general_env.errors import UserError
from general_env.game import Game, Position, State, View, batch_of_one, results
from general_env.games.dice import drawing, features, positions, step
from general_env.games.dice.actions import BOXES, FIRST_RECORD, N_ACTIONS, N_BOXES, N_DICE, N_FACES, OPEN, held_faces
from general_env.games.dice.hands import hand_of, is_served, score_table
from general_env.games.dice.rules import MAX_ENTRY, MAX_ROLLS, DiceRules, GeneralRules, WuerfelpokerRules
from general_env.views import read_view

_UNITS_ON_A_FULL_CARD = 8.5  # Makes the unit 30 points under General's own rules.
_WIN_REWARD = 4.0
_INT = np.dtype(np.int32)


def own_parts(view: View) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The mover's part of a view, in the order in which compiled functions take it."""
    return view["dice"], view["roll"], view["locked"], view["scorecard"]


class DiceGame(Game):
    player_counts = range(1, step.MAX_PLAYERS + 1)
    reasons = step.REASONS
    n_actions = N_ACTIONS
    vector_bound = 100.0

    face_names: ClassVar[tuple[str, ...]]
    box_titles: ClassVar[tuple[str, ...]]
    rules: DiceRules

    def __init__(self, rules: DiceRules, players: int | None = None) -> None:
        super().__init__(rules, players)
        self.score_table = score_table(rules)
        self.any_full_throw = rules.served == "any_full_throw"
        # Learners count in units that grow with the rules' points, so one recipe suits all house rules.
        self._unit = float(self.score_table[0].max(axis=0).sum()) / _UNITS_ON_A_FULL_CARD
        self._worth = self.score_table / self._unit
        self.reward_scale = 1 / self._unit if self.players == 1 else _WIN_REWARD
        # The same bounds under all house rules, so that a model can move between them.
        boxes = {
            "dice": spaces.Box(1, N_FACES, (N_DICE,), np.int32),
            "roll": spaces.Box(1, MAX_ROLLS, (1,), np.int32),
            "locked": spaces.Box(0, 1, (N_DICE,), np.int32),
            "scorecard": spaces.Box(OPEN, MAX_ENTRY, (N_BOXES,), np.int32),
        }
        if self.players > 1:
            boxes["opponents"] = spaces.Box(OPEN, MAX_ENTRY, (self.players - 1, N_BOXES), np.int32)
        self.view_space = spaces.Dict(list(boxes.items()))

    def start(self, games: int, rng: np.random.Generator) -> State:
        state = np.zeros(games, step.STATE)
        step.start(state, self.players, rng.bit_generator.random_raw(games))
        return state

    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> None:
        luck = rng.bit_generator.random_raw(len(state))
        step.step(state, actions, luck, self.score_table, self.any_full_throw)

    def scores(self, state: State) -> np.ndarray:
        return step.totals(state, self.players)

    def returns(self, state: State) -> np.ndarray:
        if self.players == 1:
            return step.totals(state, 1)
        returns = np.zeros((len(state), self.players))
        if (ended := np.flatnonzero(state["over"])).size:
            returns[ended] = results(self.scores(state.take(ended)))
        return returns

    def view(self, state: State, seats: np.ndarray) -> View:
        games = len(state)
        dice, locked = np.empty((games, N_DICE), _INT), np.empty((games, N_DICE), _INT)
        roll, scorecard = np.empty((games, 1), _INT), np.empty((games, N_BOXES), _INT)
        step.fill_own_view(state, seats, dice, roll, locked, scorecard)
        view = {"dice": dice, "roll": roll, "locked": locked, "scorecard": scorecard}
        if self.players > 1:
            view["opponents"] = np.empty((games, self.players - 1, N_BOXES), _INT)
            step.fill_opponents(state, seats, view["opponents"])
        return view

    def legal(self, view: View) -> np.ndarray:
        return step.legal(view["roll"], view["scorecard"], self.rules.rolls)

    def state_from(self, view: View, rng: np.random.Generator) -> State:
        cards = positions.all_cards(view)
        boxes_left = (cards == OPEN).sum(axis=2)
        seats = (boxes_left < boxes_left[:, :1]).sum(axis=1)  # Those who sit before the mover have moved.
        state = np.zeros(len(cards), step.STATE)
        by_seat = (np.arange(self.players) - seats[:, np.newaxis]) % self.players
        state["cards"][:, : self.players] = np.take_along_axis(cards, by_seat[..., np.newaxis], axis=1)
        state["dice"], state["locked"], state["roll"] = view["dice"], view["locked"], view["roll"][:, 0]
        state["seat"], state["over"], state["players"] = seats, boxes_left[:, 0] == 0, self.players
        return state

    def action_name(self, position: Position, action: int) -> str:
        if action >= FIRST_RECORD:
            return f"record {BOXES[action - FIRST_RECORD]}"
        return f"hold {self.show_faces(held_faces(position['dice'], action)) or 'nothing'}"

    def situation(self, position: Position) -> str:
        return f"{self.show_faces(position['dice'])} on throw {position['roll'][0]}"

    def show_faces(self, faces: Iterable[int]) -> str:
        return " ".join(self.face_names[face - 1] for face in faces)

    def served(self, position: Position) -> bool:
        return bool(is_served(position["roll"][0], position["locked"], self.any_full_throw))

    def box_scores(self, position: Position) -> np.ndarray:
        """What the dice would write in each box."""
        return self.score_table[int(self.served(position)), hand_of(position["dice"])].copy()

    def text(self, position: Position) -> str:
        return drawing.text(self._scene(position))

    def picture(self, position: Position) -> Image:
        return drawing.picture(self._scene(position))

    def _scene(self, position: Position) -> drawing.Scene:
        left, served = int((position["scorecard"] == OPEN).sum()), ", served" * self.served(position)
        turn = f"round {N_BOXES + 1 - left}, throw {position['roll'][0]} of {self.rules.rolls}{served}"
        dice = list(zip(self.show_faces(position["dice"]).split(), position["locked"], strict=True))
        cards, status = positions.all_cards(batch_of_one(position))[0], turn if left else "the card is full"
        return drawing.Scene(self.title, status, dice, self.box_titles, cards, self.box_scores(position))

    def check_view(self, view: View) -> None:
        if (np.diff(view["dice"]) < 0).any():
            raise UserError("'dice' must be in ascending order, since actions hold them by their places")
        if (view["roll"] > self.rules.rolls).any():
            raise UserError(f"'roll' must be from 1 to {self.rules.rolls} under these rules, not {view['roll'].max()}")

    def starting_view(self, position: Mapping[str, Any], games: int, rng: np.random.Generator) -> View:
        view = positions.completed(read_view(self.view_space, position)[0], games, self.players, rng)
        self.check_view(view)
        positions.require_possible(view, self.score_table)
        return view

    def flat(self, view: View) -> np.ndarray:
        return features.flat(view)

    def features(self, view: View) -> np.ndarray:
        out = np.zeros((len(view["dice"]), features.END if self.players > 1 else features.RIVAL_OPEN), np.float32)
        features.own_features(out, *own_parts(view), self._worth, self.rules.rolls, self.any_full_throw)
        if self.players > 1:
            features.rival_features(out, view["scorecard"], view["opponents"], self._unit)
        return out

    def training_starts(self, games: int, rng: np.random.Generator) -> State:
        state = self.start(games, rng)
        state["seat"] = seats = rng.integers(self.players, size=games)
        state["cards"][:, : self.players] = positions.random_cards(seats, self.players, self.score_table, rng)
        return state

    def value_scale(self) -> np.ndarray | None:
        return N_BOXES * (np.arange(features.BOXES_LEFT + 1) == features.BOXES_LEFT) if self.players == 1 else None

    def action_groups(self) -> tuple[np.ndarray, np.ndarray]:
        return features.action_groups()


class General(DiceGame):
    id = "General-v0"
    title = "General"
    rules_type = GeneralRules
    face_names = ("1", "2", "3", "4", "5", "6")
    box_titles = (*(box.replace("_", " ").capitalize() for box in BOXES[:-1]), "General")


class Wuerfelpoker(DiceGame):
    id = "Wuerfelpoker-v0"
    title = "Würfelpoker"
    rules_type = WuerfelpokerRules
    face_names = ("9", "10", "J", "Q", "K", "A")
    box_titles = ("Nines", "Tens", "Jacks", "Queens", "Kings", "Aces", "Straight", "Full house", "Poker", "Grande")
