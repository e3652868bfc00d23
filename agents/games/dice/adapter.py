"""The dice games at the table. The `Game` makes every throw, and decides what is legal and what it scores.

The game throws a turn's first dice at once. The table stores them with `thrown` false, and keeps them from the page
until the player asks for the throw.
"""

import contextlib
import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, ValidationError

from agents.games.adapter import Achievement, Basis, Data, Feats, Refusal, Strict, WholeMoves
from agents.games.dice.achievements import ACHIEVEMENTS, feats
from agents.games.dice.coach import DiceCoach
from agents.games.dice.duel import why_unsolved
from agents.games.dice.measures import Estimates
from agents.games.dice.showing import NOTES, shown
from agents.games.dice.solver import can_solve
from agents.games.dice.table_positions import action_of, extra_bonuses, move_of, totals, view_of
from agents.games.dice.waiting import DUELS, Workshop
from agents.games.dice.wording import box_titles, card_rows, column_heading, five_in_words, row_titles, rules_lines
from agents.games.kit import LOOKAHEAD
from agents.games.texts import LANGUAGES, Texts
from general_env.errors import UserError
from general_env.game import State, View
from general_env.games.dice.actions import FIRST_RECORD, N_DICE, N_FACES, OPEN
from general_env.games.dice.game import OWN_CARD, DiceGame, General
from general_env.games.dice.patterns import FIVE
from general_env.games.dice.positions import all_bonuses
from general_env.registry import make_game

_Place = Annotated[int, Field(ge=0, lt=N_DICE)]
_Dice = Annotated[list[Annotated[int, Field(ge=1, le=N_FACES)]], Field(min_length=N_DICE, max_length=N_DICE)]
_THROW = {"throw": True}


class _Move(Strict):
    throw: Literal[True] = True
    hold: list[_Place] = Field(default_factory=list)
    record: str = ""
    faces: Any = None  # A hint's move may include these three, so they are accepted, and ignored.
    points: Any = None
    bonus: Any = None


class _Typed(Strict):
    dice: _Dice
    roll: int = 1
    served: bool = False
    cards: list[dict[str, Annotated[int, Field(ge=0)]]]
    # How many each column has, card after card.
    extra_bonuses: list[Annotated[int, Field(ge=0)]] = Field(default_factory=list)


class _Freestyle(Strict):
    dice: _Dice = [1] * N_DICE
    hold: list[_Place] = Field(default_factory=list)


class DiceAdapter(WholeMoves):
    name = "dice"
    achievements: ClassVar[Sequence[Achievement]] = ACHIEVEMENTS
    moves_logged: ClassVar[int] = 8

    game: DiceGame

    def __init__(self, game: DiceGame, lookaheads: Workshop[Estimates]) -> None:
        self.game, self.aids, self._lookaheads = game, self, lookaheads
        self.coach = DiceCoach(game, lookaheads)
        self.levels = {"beginner": "beginner", "club": "heuristic", "expert": _expert(game)}
        self._words = {language: _words(game, Texts(language)) for language in LANGUAGES}

    def basis(self) -> Basis:
        game = self.game
        changes = {key: value for key, value in game.rules_to_mention().items() if key not in ("rules", "boxes")}
        if game.card_name != OWN_CARD:
            return Basis(game.heading, changes)
        boxes = self._boxes_as_played()
        with contextlib.suppress(ValidationError):  # The standard bonus may be out of these boxes' reach.
            changes = game.rules.changes_from(game.rules_type.model_validate({"boxes": boxes}))
        bundled = frozenset(make_game(game.id, rules=card).heading for card in game.rules.named_files())
        return Basis(game.heading, changes, boxes, taken=bundled)

    def identity(self) -> tuple[str, Data]:
        """The same card is the same game under any id."""
        differences = self.game.rules.changes_from(make_game(General.id).rules)
        return self.name, dict(sorted((differences | {"boxes": self._boxes_as_played()}).items()))

    def _boxes_as_played(self) -> list[Any]:
        return [box.model_copy(update={"title": ""}).model_dump(mode="json") for box in self.game.rules.boxes]

    def filled(self, position: Data, seat: int) -> float:
        return len(position["cards"][seat]) / len(self.game.boxes)

    def fixtures(self) -> Data:
        card = {"faces": self.game.face_names, "boxes": self.game.boxes, "rows": card_rows(self.game)}
        card["columns"] = [column_heading(self.game, number) for number in range(self.game.columns)]
        return card | {"words": self._words, "hints": True, "own_file": "card"}

    def artwork(self) -> Data:
        return {}

    def start(self, rng: np.random.Generator) -> Data:
        view = self.game.view(self.game.start(1, rng), np.zeros(1, np.int64))
        cards: list[Data] = [{} for _ in range(self.game.players)]
        return _after_throw({"seat": 0, "cards": cards, "dice": []}, [], view, rng) | {"thrown": False}

    def mover(self, position: Data) -> int | None:
        return position["seat"]

    def standing(self, position: Data) -> tuple[list[int], list[int]]:
        scores = totals(self.game, position)
        if position["seat"] is not None:
            return scores, []
        returns = self._returns(position)
        return scores, np.flatnonzero(returns == returns.max()).tolist()

    def stakes(self, position: Data) -> list[float] | None:
        return self._returns(position).tolist() if self.game.stakes and position["seat"] is None else None

    def _returns(self, position: Data) -> np.ndarray:
        return self.game.returns(self.game.state_from(self.view(position, 0), np.random.default_rng(0)))[0]

    def show(self, position: Data, viewer: int | None = None) -> Data:
        return shown(self.game, position)

    def exported(self, position: Data) -> Data:
        return position

    def hint(self, position: Data, rng: np.random.Generator) -> Data:
        return self.coach.rank(position)

    def forced_move(self, position: Data) -> Data | None:
        return None if position["thrown"] else _THROW

    def view(self, position: Data, seat: int | None = None) -> View:
        return view_of(self.game, [position if seat is None else position | {"seat": seat}])

    def actions_of(self, position: Data, move: Data) -> list[int]:
        return [action_of(self.game, position, move)]

    def move_for(self, position: Data, action: int) -> Data:
        return move_of(self.game, position, action)

    def play(self, position: Data, move: Data, rng: np.random.Generator) -> tuple[Data, Data]:
        held = sorted(_read(_Move, move, "malformed").hold)
        if len(move.keys() & {"throw", "hold", "record"}) != 1 or len(set(held)) < len(held):
            raise Refusal("malformed", "a move is one of throw, hold (with different places) and record")
        if ("throw" in move) == position["thrown"]:
            raise Refusal(
                "illegal", "the dice are already thrown" if position["thrown"] else "the dice must be thrown first"
            )
        if "throw" in move:
            return position | {"thrown": True}, _THROW
        view, seat = self.view(position), position["seat"]
        try:
            action = action_of(self.game, position, move)
        except UserError as error:
            raise Refusal("illegal", str(error)) from None
        if reason := self.game.legal(view)[0, action]:
            raise Refusal("illegal", self.game.reasons[reason])
        state = self.game.state_from(view, rng)
        self.game.step(state, np.array([action]), rng)
        after = self.game.view(state, np.array([seat]))
        if "hold" in move:
            return _after_throw(position, held, after, rng), self.move_for(position, action) | {"hold": held}
        box, points = self.game.boxes[action - FIRST_RECORD], int(after["scorecard"][0, action - FIRST_RECORD])
        bonus = int(all_bonuses(after)[0, 0].sum() - all_bonuses(view)[0, 0].sum())
        made = {"record": box, "points": points} | ({"bonus": bonus} if bonus else {})
        return self._after_record(position, made, state, after, rng), made

    def _after_record(self, position: Data, move: Data, state: State, after: View, rng: np.random.Generator) -> Data:
        """`after` is the state as the one who recorded sees it."""
        seat, box, cards = position["seat"], move["record"], list(position["cards"])
        cards[seat] = cards[seat] | {box: move["points"]}
        extras = [extra_bonuses(position, each) for each in range(len(cards))]
        position = position | {"cards": cards}
        if "bonuses" in after and after["bonuses"][0, 1] > len(extras[seat]) * self.game.rules.extra_bonus:
            extras[seat].append(box)
            position["extra_bonuses"] = extras
        if "served_winner" in after and after["served_winner"][0, 0] == 0:
            position["served_winner"] = seat
        if self.game.over(state)[0]:
            return position | {"seat": None, "thrown": True}
        return _after_throw(position | {"seat": int(self.game.seat(state)[0]), "thrown": False}, [], after, rng)

    def feats(self, before: Data, move: Data, after: Data) -> Feats:
        return feats(self.game, before, move, after)

    def agent_for_now(self, name: str) -> str:
        game = self.game
        if name == "optimal-duel" and game.players == 2 and DUELS.if_ready(game) is None:
            lookahead = self._lookaheads.if_at_hand(game)
        elif name == LOOKAHEAD:
            lookahead = self._lookaheads.if_ready(game)
        else:
            return name
        return LOOKAHEAD if lookahead else "optimal" if can_solve(game) else "heuristic"

    def is_about(self, typed: Data, position: Data, seat: int) -> bool:
        """Whether the same boxes are filled. The points may be left out or changed, and the advice still holds."""
        return typed["cards"][0].keys() == position["cards"][seat].keys()

    def typed_position(self, typed: Data) -> Data:
        given = _read(_Typed, typed, "position")
        if len(given.cards) != self.game.players:
            raise Refusal("position", f"expected {self.game.players} cards, with the mover's first")
        locked = [given.roll > 1 and not given.served] + [False] * (N_DICE - 1)
        try:
            cards = [{self.game.record_action(box): points for box, points in card.items()} for card in given.cards]
            records = range(FIRST_RECORD, self.game.n_actions)
            own, *others = ([card.get(record, OPEN) for record in records] for card in cards)
            position = {"dice": given.dice, "roll": given.roll, "locked": locked, "scorecard": own}
            self.game.starting_view(position | ({"opponents": others} if others else {}), 1, np.random.default_rng(0))
        except UserError as error:
            titles, reason = self._words["en"]["rows"], str(error).replace(f", or {OPEN} while open", "")
            titled = re.sub(r"(\w+) holds", lambda box: f"{titles.get(box[1], box[1])} holds", reason)
            raise Refusal("position", titled) from None
        return self._typed_extra_bonuses(given) | {
            "seat": 0,
            "roll": given.roll,
            "dice": given.dice,
            "locked": locked,
            "cards": [{self.game.boxes[at - FIRST_RECORD]: points for at, points in card.items()} for card in cards],
            "thrown": True,
        }

    def _typed_extra_bonuses(self, given: _Typed) -> Data:
        """Which of a column's boxes paid them makes no difference, so they go to the first."""
        game = self.game
        if not any(given.extra_bonuses):
            return {}
        if len(given.extra_bonuses) != len(given.cards) * game.columns:
            each = "card" if game.columns == 1 else "column of each card"
            raise Refusal("position", f"expected a number of extra bonuses for each {each}")
        five = next((box.name for box in game.rules.boxes if box.needs == FIVE), "")
        paid: list[list[str]] = [[] for _ in given.cards]
        for (seat, column), count in np.ndenumerate(np.reshape(given.extra_bonuses, (-1, game.columns))):
            card = given.cards[seat]
            filled = [box for box in card if box in game.boxes and game.column_of(box) == column]
            may_pay = game.rules.extra_bonus and all(card.get(game.name_in(five, own)) for own in range(game.columns))
            if count > (len(filled) - 1 if may_pay else 0):
                raise Refusal("position", "an extra bonus needs a box that was filled after five of a kind scored")
            paid[seat] += filled[:count]
        return {"extra_bonuses": paid}

    def freestyle(self, request: Data, rng: np.random.Generator) -> Data:
        given = _read(_Freestyle, request, "malformed")
        position = self.start(rng) | {"dice": given.dice, "thrown": True}
        thrown, _ = self.play(position, {"hold": given.hold}, rng)
        return {"dice": thrown["dice"], "locked": thrown["locked"], "most_held": N_DICE - 1}


def _expert(game: DiceGame) -> str:
    """The exact solution for so many players if there is one, and else the lookahead."""
    if game.players == 1 and can_solve(game):
        return "optimal"
    return "optimal-duel" if game.players == 2 and not why_unsolved(game) else LOOKAHEAD


def _words(game: DiceGame, text: Texts) -> Data:
    notes = {
        note: five_in_words(game, f"dice.note.{note}", text) for note in NOTES if game.looks_back or game.can_end_early
    }
    return {"rows": row_titles(game, text) | box_titles(game, text), "rules": rules_lines(game, text), "notes": notes}


def _after_throw(position: Data, held: list[int], view: View, rng: np.random.Generator) -> Data:
    """Held dice stay in their places. The `Game` sorts the thrown ones, so they are shuffled into the free places."""
    thrown = rng.permutation(view["dice"][view["locked"] == 0]).tolist()
    dice = [position["dice"][place] if place in held else thrown.pop() for place in range(N_DICE)]
    return position | {
        "roll": int(view["roll"][0, 0]),
        "dice": dice,
        "locked": [place in held for place in range(N_DICE)],
    }


def _read(model: Any, data: Data, code: str) -> Any:
    try:
        return model.model_validate(data)
    except ValidationError as errors:
        error = errors.errors()[0]
        raise Refusal(code, f"{'.'.join(map(str, error['loc']))[:100]}: {error['msg']}") from None
