"""Runs the games at the table, for the page and the terminal alike. A move is stored before it is answered."""

import contextlib
from collections.abc import Sequence

import numpy as np

from agents.games.adapter import Adapter, Coach, Data, Played, Refusal
from agents.games.catalogue import KITS
from agents.table import answers, people, saved_games
from agents.table.database import Database
from agents.table.roster import Roster
from agents.table.saved_games import SavedGame, adapter_for
from general_env.agent import Agent, ask_for_legal
from general_env.errors import UserError
from general_env.game import Game, View, row

_MOVES_A_THOUGHT = 3


class Host:
    def __init__(self, database: Database, roster: Roster, rng: np.random.Generator | None = None) -> None:
        self.database, self.roster = database, roster
        self.rng = rng or np.random.default_rng()

    def new_game(self, game: Game, seats: Sequence[Data]) -> Data:
        """Start a game. Each of `seats` is {"person": name} or {"agent": key}."""
        adapter = adapter_for(game)
        agents = {seat["agent"]: self._agent_seat(seat["agent"], adapter) for seat in seats if "agent" in seat}
        with self.database.transaction(write=True) as db:
            seated = [
                agents[seat["agent"]] if "agent" in seat else people.seat_for(db, seat["person"]) for seat in seats
            ]
            ids = [seat["player"] for seat in seated if "player" in seat]
            if len(set(ids)) < len(ids):
                raise Refusal("name", "each person at a table needs a name of their own")
            saved = saved_games.insert(db, game, seated, adapter.start(self.rng))
        return self.show(saved)

    def rematch(self, game_id: int) -> Data:
        """Start a new game with the same rules and players, in which the next seat begins."""
        old = self.load(game_id)
        with self.database.transaction(write=True) as db:
            saved = saved_games.insert(db, old.adapter.game, old.seats[1:] + old.seats[:1], old.adapter.start(self.rng))
        return self.show(saved)

    def warm_up(self, game_id: int) -> None:
        """Load and compile now what the game will need, so that no move has to wait for it."""
        with contextlib.suppress(UserError):  # The move that needs it will say what is wrong.
            saved = self.load(game_id)
            adapter, rng = saved.adapter, np.random.default_rng(0)
            position = adapter.start(rng)
            if forced_move := adapter.forced_move(position):
                position = adapter.play(position, forced_move, rng)[0]
            adapter.play(position, adapter.hint(position, rng)["moves"][0]["move"], rng)
            for key in {seat["agent"] for seat in saved.seats if "agent" in seat}:
                ask_for_legal(adapter.game, self.roster.agent(key, adapter), adapter.view(position), rng)

    def load(self, game_id: int) -> SavedGame:
        with self.database.transaction() as db:
            return saved_games.load(db, game_id)

    def open(self, game_id: int) -> Data:
        """The game as it stands. All of it is read, so that damage is named now and not at its last move."""
        return self.show(self._with_history(game_id)[0])

    def move(self, game_id: int, version: int, move: Data) -> Data:
        """Make a person's move, and return the game as it then stands."""
        saved, seat = self._due(game_id, version)
        if "player" not in seat:
            raise Refusal("illegal", "it is an agent's turn")
        saved, earned = self._play(saved, move, None)
        return self.show(saved) | {"earned": earned}

    def advance(self, game_id: int, version: int, *, skip: bool = False) -> Data:
        """Make an agent's next move or, with `skip`, all agents' moves until a person is to move."""
        saved, seat = self._due(game_id, version)
        if "agent" not in seat:
            raise Refusal("illegal", "it is a person's turn")
        while saved.mover is not None and "agent" in (seat := saved.seats[saved.mover]):
            saved, _ = self._play(saved, *self._agents_move(saved, seat["agent"]))
            if not (skip or saved.adapter.half_made(saved.position)):
                break
        return self.show(saved)

    def hint(self, game_id: int, version: int) -> Data:
        saved, seat = self._due(game_id, version)
        if "player" not in seat or saved.adapter.forced_move(saved.position):
            raise Refusal("illegal", "there is no choice to give a hint on yet")
        with self.database.transaction(write=True) as db:
            saved_games.mark_hinted(db, saved)
        return saved.adapter.hint(saved.position, self.rng)

    def chart(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        return coach_of(saved.adapter).chart(history)

    def review(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        if saved.mover is not None:
            raise Refusal("illegal", "the review comes after the game")
        adapter, coach = saved.adapter, coach_of(saved.adapter)
        return {
            "game": self.show(saved),
            "chart": coach.chart(history),
            "seats": [coach.review(history, seat) for seat in range(len(saved.seats))],
            "thoughts": answers.thoughts(adapter, history),
        }

    def export(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        with self.database.transaction() as db:
            hinted = saved_games.hinted_seats(db, game_id)
        return answers.exported(saved, history, hinted)

    def show(self, saved: SavedGame) -> Data:
        with self.database.transaction() as db:
            recent = saved_games.history(db, saved.id, last=saved.adapter.moves_logged)
        why_gone = [seat.get("agent") and self.roster.why_gone(seat["agent"], saved.adapter) for seat in saved.seats]
        return answers.shown(saved, recent, why_gone)

    def _agent_seat(self, key: str, adapter: Adapter) -> Data:
        self.roster.look_for_runs()
        entry = self.roster.entries(adapter).get(key)
        try:
            # A shipped network is not loaded here: it is known to fit, and loading would delay the game.
            if (
                entry is None
                or entry.group != "trained"
                or (adapter.game.players == 1 and key in KITS[adapter.game.id].duelists)
            ):
                self.roster.agent(key, adapter)
        except UserError as error:
            raise Refusal("agent", str(error)) from None
        assert entry
        return {"name": entry.name, "agent": key}

    def _due(self, game_id: int, version: int) -> tuple[SavedGame, Data]:
        """The game and the seat that is to move. Refuses a game that is over, or has moved on from `version`."""
        saved = self.load(game_id)
        if saved.version != version:
            raise saved_games.stale()
        if saved.mover is None:
            raise Refusal("illegal", "the game is over")
        return saved, saved.seats[saved.mover]

    def _with_history(self, game_id: int) -> tuple[SavedGame, list[Played]]:
        with self.database.transaction() as db:
            return saved_games.load_whole(db, game_id)

    def _agents_move(self, saved: SavedGame, key: str) -> tuple[Data, Data | None]:
        adapter, position = saved.adapter, saved.position
        if forced_move := adapter.forced_move(position):
            return forced_move, None
        agent = self.roster.agent(KITS[adapter.game.id].rival if self.roster.why_gone(key, adapter) else key, adapter)
        view = adapter.view(position)
        try:
            action = int(ask_for_legal(adapter.game, agent, view, self.rng)[0])
        except UserError as error:
            raise Refusal("agent", str(error)) from None
        return adapter.move_for(position, action), _thought(agent, adapter, position, view) if adapter.coach else None

    def _play(self, saved: SavedGame, move: Data, thought: Data | None) -> tuple[SavedGame, list[Data]]:
        adapter, before, mover = saved.adapter, saved.position, saved.mover
        assert mover is not None
        after, move = adapter.play(before, move, self.rng)
        played = None if adapter.forced_move(before) else Played(saved.version, mover, before, move, thought)
        player, feats = saved.seats[mover].get("player"), adapter.feats(before, move, after)
        with self.database.transaction(write=True) as db:
            saved = saved_games.move_on(db, saved, after, played)
            earned = people.record_feats(db, player, feats, adapter.achievements) if player else []
            if saved.mover is None:
                people.record_results(db, saved)
        return saved, earned


def coach_of(adapter: Adapter) -> Coach:
    if adapter.coach is None:
        raise Refusal("missing", f"{adapter.game.title} is not solved, so it has no coach")
    return adapter.coach


def _thought(agent: Agent, adapter: Adapter, position: Data, view: View) -> Data | None:
    """A trained agent's favourite moves. They are stored with the game, since the run folder may be deleted."""
    if (opinion := getattr(agent, "opinion", None)) is None:
        return None
    mask = adapter.game.mask(view)
    unit, values = opinion(view, mask)
    seen, worth, first_action = row(view, 0), dict[str, float](), dict[str, int]()
    for action in np.flatnonzero(mask[0]).tolist():
        name = adapter.game.action_name(seen, action)  # Actions of one name do the same, so their probabilities add up.
        worth[name] = float(values[0, action]) + (worth.get(name, 0) if unit == "probability" else 0)
        first_action.setdefault(name, action)
    favourites = sorted(worth, key=worth.__getitem__, reverse=True)[:_MOVES_A_THOUGHT]
    moves = [{"move": adapter.move_for(position, first_action[name]), "value": worth[name]} for name in favourites]
    return {"unit": unit, "moves": moves}
