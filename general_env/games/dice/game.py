"""The dice games behind the `Game` protocol."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from PIL.Image import Image

from general_env.compiled_game import CompiledGame
from general_env.draws import source_of
from general_env.errors import UserError, unknown, whole_number
from general_env.game import LEGAL, Position, State, View, batch_of_one
from general_env.games.dice import drawing, features, positions, step, views
from general_env.games.dice.actions import (
    FACE_BOXES,
    FACES,
    FIRST_RECORD,
    MAX_BOXES,
    MAX_PLAYERS,
    N_DICE,
    N_FACES,
    OPEN,
    held_faces,
)
from general_env.games.dice.boxes import MAX_POINTS
from general_env.games.dice.card import compiled_card, points_by_box
from general_env.games.dice.columns import MAX_COLUMNS
from general_env.games.dice.feature_blocks import FeatureBlocks
from general_env.games.dice.game_points import game_points_of, most_game_points
from general_env.games.dice.hands import hand_of, is_served
from general_env.games.dice.rules import (
    MAX_ENTRY,
    MAX_ROLLS,
    DiceRules,
    EscaleroRules,
    GeneralaRules,
    GeneralRules,
    TripleYahtzeeRules,
    WuerfelpokerRules,
    YahtzeeRules,
    YatzyRules,
    card_file,
)
from general_env.packing import Packing
from general_env.views import read_view

_UNITS_ON_A_FULL_CARD = 8.5  # Makes the unit 30 points under General's own rules.
_WIN_REWARD = 4.0
_CARD_TITLES = {"bozo": "Bozó", "wuerfelpoker": "Würfelpoker"}  # Those that a file's name cannot spell.
OWN_CARD = "own"


def own_parts(view: View) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The mover's part of a view, in the order in which compiled functions take it."""
    return view["dice"], view["roll"], view["locked"], view["scorecard"]


class DiceGame(CompiledGame):
    kernels = step.KERNELS
    player_counts = range(1, MAX_PLAYERS + 1)
    reasons = step.REASONS
    vector_bound = features.BOUND

    face_names: ClassVar[tuple[str, ...]] = tuple(map(str, FACES))
    own_titles: ClassVar[Mapping[str, str]] = {}  # For the boxes that this game calls otherwise.
    rules_type: ClassVar[type[DiceRules]]
    rules: DiceRules

    def __init__(self, rules: DiceRules, players: int | None = None) -> None:
        super().__init__(rules, players)
        self.columns = len(rules.columns)
        self.boxes = tuple(self.name_in(box.name, column) for column in range(self.columns) for box in rules.boxes)
        self.n_actions = FIRST_RECORD + len(self.boxes)
        self.cards = self.tables = compiled_card(rules)
        self.card = self.cards[0]
        self.multipliers = self.card["multiplier"][: self.columns]
        # (plain or served, hands, a column's boxes): what each hand writes, but for the rules that look back.
        self.score_table = self.card["points"][0, ..., : len(rules.boxes)].astype(np.int32)
        self.stakes = rules.won_by == "columns" and self.players > 1
        self.most_game_points = most_game_points(self.card) if self.stakes else 0
        self.any_full_throw = rules.served == "any_full_throw"
        self.has_bonuses = bool(rules.upper_bonus.points or rules.extra_bonus)
        # Whether a record depends on earlier ones.
        self.looks_back = bool(self.card["open_shift"] or self.card["joker"])
        self.summaries = 1 << len(rules.boxes) + int(self.card["open_shift"])  # Of a column.
        self.first_summaries = np.full(self.columns, self.summaries - (1 << int(self.card["open_shift"])))
        self.can_end_early = rules.served_five_wins and self.players > 1
        # Learners count in units that grow with the rules' points, so one recipe suits all house rules.
        self.unit = max(float(self.score_table[0].max(axis=0).sum()), 1) / _UNITS_ON_A_FULL_CARD
        self.unit *= float(self.multipliers.mean())
        self.reward_scale = 1 / self.unit if self.players == 1 else _WIN_REWARD
        self.view_space = self._view_space()
        self.packing = Packing({key: box.shape or () for key, box in self.view_space.items()})
        self._spans = self.packing.spans(views.KEYS)
        self._state_type = step.state_type(self.columns, len(rules.boxes))
        self._feature_blocks = FeatureBlocks(self.cards, self.unit, self.players)

    def __getstate__(self) -> dict[str, Any]:
        return {"rules": self.rules, "players": self.players}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The tables are made anew, so a game that an earlier release pickled gets today's."""
        DiceGame.__init__(self, state["rules"], state["players"])

    def _view_space(self) -> spaces.Dict:
        """The bounds are the same under all house rules, so that a model can move between them. Columns widen them."""
        others, most_in_a_column = self.players - 1, MAX_POINTS * MAX_BOXES
        most_in_bonuses = most_in_a_column * (MAX_COLUMNS if self.columns > 1 else 1)
        parts = {
            "dice": (1, N_FACES, (N_DICE,), True),
            "roll": (1, MAX_ROLLS, (1,), True),
            "locked": (0, 1, (N_DICE,), True),
            "scorecard": (OPEN, MAX_ENTRY, (len(self.boxes),), True),
            "opponents": (OPEN, MAX_ENTRY, (others, len(self.boxes)), others),
            "bonuses": (0, most_in_bonuses, (2,), self.has_bonuses),
            "opponent_bonuses": (0, most_in_bonuses, (others, 2), self.has_bonuses and others),
            "served_winner": (-1, others, (1,), self.can_end_early),
            # `bonuses` sums them before the multipliers, which would leave the totals unknown.
            "extra_bonuses": (
                0,
                most_in_a_column,
                (others + 1, self.columns),
                self.columns > 1 and self.rules.extra_bonus,
            ),
        }
        return spaces.Dict(
            [(key, spaces.Box(low, high, shape, np.int32)) for key, (low, high, shape, used) in parts.items() if used]
        )

    @cached_property
    def card_name(self) -> str:
        """The bundled card with these boxes and as many columns from which the fewest rules differ, or else "own"."""
        cards = {name: self._bundled(name) for name in (self.rules.standard_card, *self.rules.named_files())}
        fitting = [name for name, rules in cards.items() if rules.boxes == self.rules.boxes]
        fitting = [name for name in fitting if len(cards[name].columns) == self.columns] or fitting
        return min(fitting, key=lambda name: len(self.rules.changes_from(cards[name])), default=OWN_CARD)

    @classmethod
    @cache
    def _bundled(cls, name: str) -> DiceRules:
        return cls.rules_type(**card_file(name))

    @property
    def heading(self) -> str:
        titles = {OWN_CARD: f"{self.title} (own card)", **_CARD_TITLES}
        return titles.get(self.card_name, self.card_name.replace("_", " ").title())

    def rules_to_mention(self) -> dict[str, Any]:
        if self.card_name in (self.rules.standard_card, OWN_CARD):
            own = super().rules_to_mention()
            return own | ({"boxes": " ".join(box.name for box in self.rules.boxes)} if "boxes" in own else {})
        return {"rules": self.card_name} | self.rules.changes_from(self._bundled(self.card_name))

    def numbering(self) -> Sequence[object]:
        own_features = self._feature_blocks.own_width  # Bonuses and columns add some.
        return [*(box.needs for box in self.rules.boxes), own_features]

    def start(self, games: int, rng: np.random.Generator) -> State:
        state = np.zeros(games, self._state_type)
        step.start(state, self.players, len(self.boxes), source_of(rng))
        return state

    def scores(self, state: State) -> np.ndarray:
        step.fill_totals(state, self.cards, points := np.empty((len(state), self.players)))
        return points

    def game_points(self, state: State) -> np.ndarray | None:
        if not self.stakes:
            return None
        view = self.view(state, np.zeros(len(state), np.int64))
        return game_points_of(self.cards, positions.column_totals(self.cards, view))

    def forfeit_rewards(self) -> tuple[float, float]:
        return (-1.0, 1 / (self.players - 1)) if self.stakes else super().forfeit_rewards()

    def packed_view(self, state: State, seats: np.ndarray) -> np.ndarray:
        views.fill_view(state, self.cards, seats, self._spans, packed := self.packing.empty(len(state)))
        return packed

    def legal(self, view: View) -> np.ndarray:
        reasons = np.empty((len(view["roll"]), self.n_actions), np.uint8)
        step.fill_legal(self.cards, view["dice"], view["roll"], view["scorecard"], reasons)
        if self.can_end_early:
            won = view["served_winner"][:, 0] >= 0
            reasons[won], reasons[won, 0] = step.GAME_OVER, LEGAL
        return reasons

    def wins_at_once(self, view: View) -> np.ndarray:
        """For each game, whether recording the dice in any box would win it."""
        return self.can_end_early & (view["roll"][:, 0] == 1) & (view["dice"][:, 0] == view["dice"][:, -1])

    def taking_any_win(self, view: View, mask: np.ndarray) -> np.ndarray:
        """The mask without its holds, wherever recording the dice would win at once."""
        if not self.can_end_early:
            return mask
        records = mask & (np.arange(self.n_actions) >= FIRST_RECORD)
        return np.where((self.wins_at_once(view) & records.any(axis=1))[:, np.newaxis], records, mask)

    def state_from(self, view: View, rng: np.random.Generator) -> State:
        cards, players = positions.all_cards(view), self.players
        boxes_left = (cards == OPEN).sum(axis=2)
        seats = (boxes_left < boxes_left[:, :1]).sum(axis=1)  # Those who sit before the mover have moved.
        state = np.zeros(len(cards), self._state_type)
        by_seat = (np.arange(players) - seats[:, np.newaxis]) % players
        state["cards"][:, :players, : len(self.boxes)] = np.take_along_axis(cards, by_seat[..., np.newaxis], axis=1)
        for column, paid in enumerate(np.moveaxis(positions.extra_bonuses(view), 2, 0)):
            state["extra_bonuses"][:, column * MAX_PLAYERS :][:, :players] = np.take_along_axis(paid, by_seat, axis=1)
        state["dice"], state["locked"], state["roll"] = view["dice"], view["locked"], view["roll"][:, 0]
        if self.can_end_early:
            winners = view["served_winner"][:, 0]
            state["served_winner"] = np.where(winners >= 0, (winners + seats) % players + 1, 0)
        state["seat"], state["players"] = seats, players
        state["over"] = (boxes_left[:, 0] == 0) | (state["served_winner"] > 0)
        return state

    def name_in(self, row: str, column: int) -> str:
        """The name of a row's cell in a column, which is as in `ones[0]` if there are several."""
        return f"{row}[{column}]" if self.columns > 1 else row

    def column_of(self, box: str) -> int:
        return self.boxes.index(box) // len(self.rules.boxes)

    def record_action(self, box: str, column: int | None = None) -> int:
        """The action that records in a box. That is one of `boxes`, or else a row's name with its `column`, from 0."""
        if column is None and box in self.boxes:
            return FIRST_RECORD + self.boxes.index(box)
        if box not in (rows := [own.name for own in self.rules.boxes]):
            raise UserError(unknown("box", box, self.boxes if column is None and "[" in str(box) else rows))
        return FIRST_RECORD + whole_number("column", column or 0, 0, self.columns - 1) * len(rows) + rows.index(box)

    def action_name(self, position: Position, action: int) -> str:
        if action >= FIRST_RECORD:
            return f"record {self.boxes[action - FIRST_RECORD]}"
        return f"hold {self.show_faces(held_faces(position['dice'], action)) or 'nothing'}"

    def situation(self, position: Position) -> str:
        return f"{self.show_faces(position['dice'])} on throw {position['roll'][0]}"

    def show_faces(self, faces: Iterable[int]) -> str:
        return " ".join(self.face_names[face - 1] for face in faces)

    def served(self, position: Position) -> bool:
        return bool(is_served(position["roll"][0], position["locked"], self.any_full_throw))

    def box_scores(self, position: Position) -> np.ndarray:
        """What the dice would write in each box."""
        return points_by_box(self.cards, position["scorecard"], self.served(position), hand_of(position["dice"]))

    def text(self, position: Position) -> str:
        return drawing.text(self._scene(position))

    def picture(self, position: Position) -> Image:
        return drawing.picture(self._scene(position))

    def _scene(self, position: Position) -> drawing.Scene:
        left = int((position["scorecard"] == OPEN).sum())
        served = ", served" * (self.served(position) and self.rules.served_points != self.rules.points)
        turn = f"round {len(self.boxes) + 1 - left}, throw {position['roll'][0]} of {self.rules.rolls}{served}"
        status = "won by a served five of a kind" if position.get("served_winner", [-1])[0] >= 0 else turn
        dice = list(zip(self.show_faces(position["dice"]).split(), position["locked"], strict=True))
        view = batch_of_one(position)
        titles = tuple(box.title or self.own_titles.get(box.name, box.usual_title) for box in self.rules.boxes)
        scorecards, totals = positions.all_cards(view), positions.column_totals(self.cards, view)
        bonuses = {
            "Upper bonus": (self.rules.upper_bonus.points, positions.upper_bonuses(self.card, scorecards)),
            "Extra bonus": (self.rules.extra_bonus, positions.extra_bonuses(view)),
        }
        sums = {title: paid[0] for title, (in_force, paid) in bonuses.items() if in_force}
        sums |= {"Column": totals[0]} if self.columns > 1 else {}
        sums["Total"] = totals[0].sum(axis=1, keepdims=True)
        sums |= {"Game points": game_points_of(self.cards, totals).T} if self.stakes else {}
        offers = np.where(self.mask(view)[0, FIRST_RECORD:], self.box_scores(position), OPEN)
        headings = [column.heading(self.stakes) for column in self.rules.columns] if self.rules.has_columns else []
        cards, offers = (positions.by_column(self.card, part) for part in (scorecards[0], offers))
        status = status if left else "the card is full"
        return drawing.Scene(self.heading, status, dice, titles, headings, cards, offers, sums)

    def check_view(self, view: View) -> None:
        if np.count_nonzero(view["dice"][:, 1:] < view["dice"][:, :-1]):
            raise UserError("'dice' must be in ascending order, since actions hold them by their places")
        if np.count_nonzero(view["roll"] > self.rules.rolls):
            raise UserError(f"'roll' must be from 1 to {self.rules.rolls} under these rules, not {view['roll'].max()}")

    def starting_view(self, position: Mapping[str, Any], games: int, rng: np.random.Generator) -> View:
        view = positions.completed(read_view(self.view_space, position)[0], self.view_space, self.card, games, rng)
        self.check_view(view)
        positions.require_possible(view, self.rules, self.card)
        return view

    def flat(self, view: View) -> np.ndarray:
        return features.flat(view, self.rules)

    def features(self, view: View) -> np.ndarray:
        return self._feature_blocks.of(view, further_rivals=0)

    def all_seats(self, view: View) -> np.ndarray:
        """After the race against the leading rival comes that against each, in turn order."""
        return self._feature_blocks.of(view, further_rivals=self.players - 1 if self.players > 2 else 0)

    def training_starts(self, games: int, rng: np.random.Generator) -> State:
        state = self.start(games, rng)
        state["seat"] = seats = rng.integers(self.players, size=games)
        cards = positions.random_cards(seats, self.players, self.rules, self.card, rng)
        state["cards"][:, : self.players, : len(self.boxes)] = cards
        return state

    def value_scale(self) -> np.ndarray | None:
        width = features.turn_width(len(self.boxes))
        return len(self.boxes) * (np.arange(width) == width - 1) if self.players == 1 else None

    def action_groups(self) -> tuple[np.ndarray, np.ndarray]:
        return features.action_groups(len(self.boxes))


class General(DiceGame):
    id = "General-v0"
    title = "General"
    rules_type = GeneralRules
    own_titles: ClassVar = {"five_of_a_kind": "General"}


class Wuerfelpoker(DiceGame):
    id = "Wuerfelpoker-v0"
    title = "Würfelpoker"
    rules_type = WuerfelpokerRules
    face_names = ("9", "10", "J", "Q", "K", "A")
    own_titles: ClassVar = dict(zip(FACE_BOXES, ("Nines", "Tens", "Jacks", "Queens", "Kings", "Aces"), strict=True)) | {
        "four_of_a_kind": "Poker",
        "five_of_a_kind": "Grande",
    }


class Yahtzee(DiceGame):
    id = "Yahtzee-v0"
    title = "Yahtzee"
    rules_type = YahtzeeRules


class Yatzy(DiceGame):
    id = "Yatzy-v0"
    title = "Yatzy"
    rules_type = YatzyRules


class Generala(DiceGame):
    id = "Generala-v0"
    title = "Generala"
    rules_type = GeneralaRules


class Escalero(Wuerfelpoker):
    id = "Escalero-v0"
    title = "Escalero"
    rules_type = EscaleroRules  # type: ignore[assignment]
    usual_players = 2


class TripleYahtzee(DiceGame):
    id = "TripleYahtzee-v0"
    title = "Triple Yahtzee"
    rules_type = TripleYahtzeeRules
