"""Dice moves in the terminal's words, which forgive slips and count the columns from 1."""

from collections.abc import Sequence

from agents.games.dice.table_positions import action_of
from agents.games.dice.wording import row_titles
from agents.games.texts import Texts
from agents.games.typed_moves import TypedMoves
from general_env.game import Position, batch_of_one
from general_env.games.dice.actions import FIRST_RECORD, N_DICE
from general_env.games.dice.game import DiceGame

_LEGEND = "Dice in square brackets were held. A number in round brackets is what that open box would score now."


class TypedDiceMoves(TypedMoves):
    game: DiceGame

    def rules_lines(self) -> Sequence[str]:
        return [*super().rules_lines(), _LEGEND]

    def name(self, position: Position, action: int) -> str:
        if action < FIRST_RECORD:
            return super().name(position, action)
        column, box = divmod(action - FIRST_RECORD, len(self.game.rules.boxes))
        title = row_titles(self.game, Texts("en"))[self.game.rules.boxes[box].name]
        return f"record {title}" + f" {column + 1}" * (self.game.columns > 1)

    def meant(self, position: Position, typed: str) -> int | None:
        if (exact := super().meant(position, typed)) is not None:
            return exact
        is_open = self.game.mask(batch_of_one(position))[0, FIRST_RECORD:]
        shown = {key: position[key].tolist() for key in ("dice", "locked")}
        shown["offers"] = [box for box, offered in zip(self.game.boxes, is_open, strict=True) if offered]
        move = self._terminal.read_move(typed, shown)
        return action_of(self.game, shown, move) if move and len(move.get("hold", ())) < N_DICE else None
