"""The dice games in the line protocol."""

from collections.abc import Callable
from typing import Any

import numpy as np

from agents.games.adapter import Data
from agents.games.wire import BadMove, Step, Wire
from general_env.errors import UserError
from general_env.game import State, View, row, view_at
from general_env.games.dice.actions import FIRST_RECORD, OPEN, held_faces, hold_action
from general_env.games.dice.game import DiceGame
from general_env.games.dice.positions import all_cards, all_totals, extra_bonuses, require_possible, upper_bonuses


class DiceWire(Wire):
    game: DiceGame

    def fixtures(self) -> Data:
        return {"boxes": list(self.game.boxes)}

    def mover(self, view: View) -> int:
        return int(self.game.seat(self.game.state_from(view, np.random.default_rng(0)))[0])

    def state(self, view: View, seat: int) -> Data:
        game, by_seat = self.game, (np.arange(self.game.players) - seat) % self.game.players
        cards = all_cards(view)[0, by_seat]
        state = {
            "dice": view["dice"][0].tolist(),
            "held": view["dice"][view["locked"] > 0].tolist(),
            "roll": int(view["roll"][0, 0]),
            "cards": [
                {box: points for box, points in zip(game.boxes, card, strict=True) if points != OPEN}
                for card in cards.tolist()
            ],
            "totals": all_totals(game.cards, view)[0, by_seat].tolist(),
        }
        if game.rules.extra_bonus:
            state["extra_bonuses"] = extra_bonuses(view)[0, by_seat].tolist()
        if game.can_end_early:
            winner = int(view["served_winner"][0, 0])
            state["served_winner"] = None if winner < 0 else (seat + winner) % game.players
        return state

    def view(self, state: Data, seat: int) -> dict[str, Any]:
        game, seats = self.game, (seat + np.arange(self.game.players)) % self.game.players
        if len(state["cards"]) != game.players:
            raise UserError(f"'cards' must have one for each of {game.players} seats")
        cards = np.full((game.players, len(game.boxes)), OPEN)
        for card, own in zip(cards, seats, strict=True):
            for box, points in state["cards"][own].items():
                card[game.record_action(box) - FIRST_RECORD] = points
        held = hold_action(state["dice"], state["held"])
        extras = np.array(state.get("extra_bonuses", np.zeros((game.players, game.columns), int)))[seats]
        bonuses = np.column_stack([upper_bonuses(game.card, cards).sum(axis=1), extras.sum(axis=1)])
        return {
            "dice": sorted(state["dice"]),
            "locked": [held >> place & 1 for place in range(len(state["dice"]))],
            "roll": state["roll"],
            "scorecard": cards[0],
            "opponents": cards[1:],
            "bonuses": bonuses[0],
            "opponent_bonuses": bonuses[1:],
            "extra_bonuses": extras,
            "served_winner": -1,
        }

    def require_to_move(self, view: View, seat: int) -> None:
        require_possible(view, self.game.rules, self.game.card)
        super().require_to_move(view, seat)

    def moves(self, view: View) -> list[Data]:
        legal, dice = np.flatnonzero(self.game.mask(view)[0]).tolist(), view["dice"][0].tolist()
        holds = dict.fromkeys(tuple(held_faces(dice, action)) for action in legal if action < FIRST_RECORD)
        boxes = [action - FIRST_RECORD for action in legal if action >= FIRST_RECORD]
        points = self.game.box_scores(row(view, 0)).tolist()
        return [
            *({"action": "hold", "faces": list(faces)} for faces in holds),
            *({"action": "record", "box": self.game.boxes[box], "points": points[box]} for box in boxes),
        ]

    def steps(self, view: View, move: Data) -> list[Step]:
        try:
            match move:
                case {"action": "hold", "faces": list(faces)} if all(type(face) is int for face in faces):
                    action = hold_action(view["dice"][0], faces)
                case {"action": "record", "box": str(box)}:
                    action = self.game.record_action(box)
                case _:
                    raise UserError("a move holds a list of 'faces', which are numbers, or records a 'box'")
        except UserError as error:
            raise BadMove(str(error)) from None
        return [self.require_legal(view, action)]

    def whole_move(self, view: View, act: Callable[[View], int]) -> Data:
        return self._move(view, act(view))

    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> list[list[Data]]:
        views = self.game.view(state, seats := self.game.seat(state))
        self.game.step(state, actions, rng)
        return [
            [self._event(view_at(views, index), seat, action)] if action >= 0 else []
            for index, (seat, action) in enumerate(zip(seats.tolist(), actions.tolist(), strict=True))
        ]

    def _event(self, view: View, seat: int, action: int) -> Data:
        thrown = {"dice": view["dice"][0].tolist(), "roll": int(view["roll"][0, 0])}
        return {"event": "chose", "seat": seat} | thrown | self._move(view, action)

    def _move(self, view: View, action: int) -> Data:
        if (box := action - FIRST_RECORD) < 0:
            return {"action": "hold", "faces": held_faces(view["dice"][0].tolist(), action)}
        return {"action": "record", "box": self.game.boxes[box], "points": int(self.game.box_scores(row(view, 0))[box])}
