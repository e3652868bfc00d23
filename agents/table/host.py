"""Runs the games at the table, for the page and the terminal alike. A move is stored before it is answered."""

import contextlib
from collections.abc import Sequence

import numpy as np

from agents.games.kits import KITS
from agents.table import players, saved_games
from agents.table.board import Board, Coach, Data, Played, Refusal
from agents.table.database import Database
from agents.table.roster import STAND_IN, Roster
from agents.table.saved_games import SavedGame, board_for
from general_env.agent import Agent, ask_for_legal
from general_env.errors import UserError
from general_env.game import Game, View, row

EXPORT_FORMAT = 1
_MOVES_A_THOUGHT = 3


class Host:
    def __init__(self, database: Database, roster: Roster, rng: np.random.Generator | None = None) -> None:
        self.database, self.roster = database, roster
        self.rng = rng or np.random.default_rng()

    def new_game(self, game: Game, seats: Sequence[Data]) -> Data:
        """Each seat is {"person": name} or {"agent": key}."""
        board = board_for(game)
        agents = {seat["agent"]: self._agent_seat(seat["agent"], board) for seat in seats if "agent" in seat}
        with self.database.transaction(write=True) as db:
            seated = [
                agents[seat["agent"]] if "agent" in seat else players.seat_for(db, seat["person"]) for seat in seats
            ]
            people = [seat["player"] for seat in seated if "player" in seat]
            if len(set(people)) < len(people):
                raise Refusal("name", "each person at a table needs a name of their own")
            saved = saved_games.insert(db, game, seated, board.start(self.rng))
        return self.show(saved)

    def rematch(self, game_id: int) -> Data:
        """The same table, with the next seat starting."""
        old = self.load(game_id)
        with self.database.transaction(write=True) as db:
            saved = saved_games.insert(db, old.board.game, old.seats[1:] + old.seats[:1], old.board.start(self.rng))
        return self.show(saved)

    def warm_up(self, game_id: int) -> None:
        """Load and compile now what the game will need, so that no move has to wait for it."""
        with contextlib.suppress(UserError):  # The move that needs it will say what is wrong.
            saved = self.load(game_id)
            board, rng = saved.board, np.random.default_rng(0)
            position = board.start(rng)
            position = board.play(position, formality, rng)[0] if (formality := board.formality(position)) else position
            board.play(position, board.hint(position, rng)["moves"][0]["move"], rng)
            for key in {seat["agent"] for seat in saved.seats if "agent" in seat}:
                ask_for_legal(board.game, self.roster.agent(key, board), board.view(position), rng)

    def load(self, game_id: int) -> SavedGame:
        with self.database.transaction() as db:
            return saved_games.load(db, game_id)

    def move(self, game_id: int, version: int, move: Data) -> Data:
        """A person's move."""
        saved, seat = self._due(game_id, version)
        if "player" not in seat:
            raise Refusal("illegal", "it is an agent's turn")
        saved, earned = self._play(saved, move, None)
        return self.show(saved) | {"earned": earned}

    def advance(self, game_id: int, version: int, *, skip: bool = False) -> Data:
        """An agent's next move or, with `skip`, all of them until a person is to move."""
        saved, seat = self._due(game_id, version)
        if "agent" not in seat:
            raise Refusal("illegal", "it is a person's turn")
        while saved.mover is not None and "agent" in (seat := saved.seats[saved.mover]):
            saved, _ = self._play(saved, *self._agents_move(saved, seat["agent"]))
            if not (skip or saved.board.half_made(saved.position)):
                break
        return self.show(saved)

    def hint(self, game_id: int, version: int) -> Data:
        saved, seat = self._due(game_id, version)
        if "player" not in seat or saved.board.formality(saved.position):
            raise Refusal("illegal", "there is no choice to give a hint on yet")
        with self.database.transaction(write=True) as db:
            saved_games.mark_hinted(db, saved)
        return saved.board.hint(saved.position, self.rng)

    def chart(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        return coach_of(saved.board).chart(history)

    def review(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        if saved.mover is not None:
            raise Refusal("illegal", "the review comes after the game")
        board, coach = saved.board, coach_of(saved.board)
        return {
            "game": self.show(saved),
            "chart": coach.chart(history),
            "seats": [coach.review(history, seat) for seat in range(len(saved.seats))],
            "thoughts": [_told(board, played) for played in history if played.thought],
        }

    def export(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        with self.database.transaction() as db:
            hinted = saved_games.hinted_seats(db, game_id)
        scores, winners = saved.board.standing(saved.position)
        return {
            "format": EXPORT_FORMAT,
            "env": saved.board.game.id,
            "rules": saved.board.game.rules.model_dump(mode="json"),
            "started": saved.started,
            "finished": saved.finished,
            "seats": [
                {"name": seat["name"], "agent": "agent" in seat, "hinted": index in hinted, "score": scores[index]}
                for index, seat in enumerate(saved.seats)
            ],
            "winners": winners,
            "moves": [
                {"seat": played.seat, "position": saved.board.exported(played.position), "move": played.move}
                for played in history
            ],
        }

    def show(self, saved: SavedGame) -> Data:
        with self.database.transaction() as db:
            recent = saved_games.history(db, saved.id, last=saved.board.moves_logged)
        board = saved.board
        scores, winners = board.standing(saved.position)
        return {
            **describe(board),
            "id": saved.id,
            "version": saved.version,
            "seats": [
                seat | {"gone": "agent" in seat and self.roster.is_gone(seat["agent"], board)} for seat in saved.seats
            ],
            "mover": saved.mover,
            "formality": board.formality(saved.position),
            "scores": scores,
            "winners": winners,
            "position": board.show(saved.position, _viewer(saved)),
            "log": board.log(recent),
        }

    def _agent_seat(self, key: str, board: Board) -> Data:
        self.roster.look_for_runs()
        entry = self.roster.entries(board).get(key)
        try:
            # A shipped network is known to fit, and loading it would hold the game up.
            if (
                entry is None
                or entry.group != "trained"
                or (board.game.players == 1 and key in KITS[board.game.id].duelists)
            ):
                self.roster.agent(key, board)
        except UserError as error:
            raise Refusal("agent", str(error)) from None
        assert entry
        return {"name": entry.name, "agent": key}

    def _due(self, game_id: int, version: int) -> tuple[SavedGame, Data]:
        """The game, if it still stands at that version, and the seat that is to move."""
        saved = self.load(game_id)
        if saved.version != version:
            raise saved_games.stale()
        if saved.mover is None:
            raise Refusal("illegal", "the game is over")
        return saved, saved.seats[saved.mover]

    def _with_history(self, game_id: int) -> tuple[SavedGame, list[Played]]:
        with self.database.transaction() as db:
            return saved_games.load(db, game_id), saved_games.history(db, game_id)

    def _agents_move(self, saved: SavedGame, key: str) -> tuple[Data, Data | None]:
        board, position = saved.board, saved.position
        if formality := board.formality(position):
            return formality, None
        agent, view = (
            self.roster.agent(STAND_IN if self.roster.is_gone(key, board) else key, board),
            board.view(position),
        )
        try:
            action = int(ask_for_legal(board.game, agent, view, self.rng)[0])
        except UserError as error:
            raise Refusal("agent", str(error)) from None
        return board.move_for(position, action), _thought(agent, board, position, view) if board.coach else None

    def _play(self, saved: SavedGame, move: Data, thought: Data | None) -> tuple[SavedGame, list[Data]]:
        board, before, mover = saved.board, saved.position, saved.mover
        assert mover is not None
        after, move = board.play(before, move, self.rng)
        played = None if board.formality(before) else Played(saved.version, mover, before, move, thought)
        player = saved.seats[mover].get("player")
        with self.database.transaction(write=True) as db:
            saved = saved_games.move_on(db, saved, after, played)
            earned = (
                players.record_feats(db, player, board.feats(before, move, after), board.achievements) if player else []
            )
            if saved.mover is None:
                players.record_results(db, saved)
        return saved, earned


def describe(board: Board) -> Data:
    """What the page needs in order to draw a game's positions."""
    game = board.game
    rules = game.rules.model_dump(mode="json")
    offers = {"coached": board.coach is not None, "aided": board.aids is not None}
    return {"env": game.id, "title": title_of(game), "board": board.name, "rules": rules, **offers, **board.fixtures()}


def title_of(game: Game) -> str:
    return f"{game.title} ({game.variant})" if game.variant else game.title


def coach_of(board: Board) -> Coach:
    if board.coach is None:
        raise Refusal("missing", f"{board.game.title} is not solved, so it has no coach")
    return board.coach


def _viewer(saved: SavedGame) -> int | None:
    """Whose secrets the screen may show: a lone person's, or of several the one who is to move."""
    people = [index for index, seat in enumerate(saved.seats) if "player" in seat]
    return people[0] if len(people) == 1 else saved.mover if saved.mover in people else None


def _told(board: Board, played: Played) -> Data:
    return {"seat": played.seat, "position": board.show(played.position), "thought": played.thought}


def _thought(agent: Agent, board: Board, position: Data, view: View) -> Data | None:
    """A trained agent's favourite moves. They are kept with the game, since its run folder may go."""
    if (opinion := getattr(agent, "opinion", None)) is None:
        return None
    mask = board.game.mask(view)
    unit, values = opinion(view, mask)
    seen, worth, first_action = row(view, 0), dict[str, float](), dict[str, int]()
    for action in np.flatnonzero(mask[0]).tolist():
        name = board.game.action_name(seen, action)  # Actions of one name do the same, so their probabilities add up.
        worth[name] = float(values[0, action]) + (worth.get(name, 0) if unit == "probability" else 0)
        first_action.setdefault(name, action)
    favourites = sorted(worth, key=worth.__getitem__, reverse=True)[:_MOVES_A_THOUGHT]
    moves = [{"move": board.move_for(position, first_action[name]), "value": worth[name]} for name in favourites]
    return {"unit": unit, "moves": moves}
