"""Runs the games at the table, for the page and the terminal alike. A move is stored before it is answered."""

import contextlib
from collections.abc import Callable, Sequence
from sqlite3 import Connection

import numpy as np

from agents.games.adapter import Adapter, Data, Played, Refusal
from agents.games.catalogue import KITS
from agents.games.kit import GUIDED
from agents.table import answers, options, people, results, saved_games, seating
from agents.table.adapters import adapter_for
from agents.table.database import Database
from agents.table.estimates import Estimator, can_review
from agents.table.roster import Roster
from agents.table.saved_games import SavedGame
from general_env.agent import Agent, ask_for_legal, for_agents
from general_env.errors import UserError
from general_env.game import Game, View, row

_MOVES_A_THOUGHT = 3


class Host:
    def __init__(
        self,
        database: Database,
        roster: Roster,
        rng: np.random.Generator | None = None,
        estimator: Estimator | None = None,
    ) -> None:
        self.database, self.roster, self.estimator = database, roster, estimator or Estimator()
        self.rng = rng or np.random.default_rng()
        self._agents_rng = for_agents(self.rng.spawn(1)[0])  # From the dice's own, an agent could read the next throw.
        # Each hears of every change: the game's id, and whether an agent is now to move.
        self.listeners: list[Callable[[int, bool], None]] = []

    def new_game(
        self, game: Game, seats: Sequence[Data], founder: int | None = None, *, hints_agreed: bool = False
    ) -> SavedGame:
        """Start a game. Each of `seats` is {"person": name}, {"agent": key} or {"open": True}."""
        adapter = adapter_for(game)
        agents = {seat["agent"]: self.agent_seat(seat["agent"], adapter) for seat in seats if "agent" in seat}
        position = adapter.start(self.rng)
        with self.database.transaction(write=True) as db:
            seated = [
                people.seat_for(db, seat["person"]) if "person" in seat else agents.get(seat.get("agent"), seating.OPEN)
                for seat in seats
            ]
            ids = [seat["player"] for seat in seated if "player" in seat]
            if len(set(ids)) < len(ids):
                raise Refusal("name", "each person at a table needs a name of their own")
            saved = saved_games.insert(db, adapter, seated, position, founder, hints_agreed)
        return self._announced(saved)

    def rematch(self, game_id: int, founder: int | None = None, *, shared: bool = False) -> SavedGame:
        """Start a game with the same rules and players. At a shared table, all who ask for it meet in the same one."""
        position = self.load(game_id).adapter.start(self.rng)
        with self.database.transaction(write=True) as db:
            old = saved_games.load(db, game_id)
            with contextlib.suppress(Refusal):  # There is none yet, or it was discarded.
                if shared and (earlier := saved_games.load(db, old.rematch or 0)).mover is not None:
                    return earlier
            if shared and old.mover is not None:
                raise Refusal("illegal", "a rematch comes after the game")
            seats = seating.for_a_rematch(old, seating.OPEN if shared else seating.STAND_INS_SEAT)
            saved = saved_games.insert(db, old.adapter, seats, position, founder, old.hints_agreed)
            if old.mover is None:
                saved_games.put_rematch(db, game_id, saved.id)
        self._announced(old)
        return self._announced(saved)

    def take_seat(self, game_id: int, seat: int, name: str) -> SavedGame:
        return self._reseated(game_id, lambda db, saved: seating.take(db, saved, seat, people.seat_for(db, name)))

    def hand_over(self, game_id: int, seat: int, key: str) -> SavedGame:
        agent = self.agent_seat(key, self.load(game_id).adapter)
        return self._reseated(game_id, lambda db, saved: seating.hand_over(db, saved, seat, agent))

    def resign(self, game_id: int, seat: int) -> SavedGame:
        return self._reseated(game_id, lambda db, saved: seating.resign(db, saved, seat))

    def replace_agent(self, game_id: int) -> SavedGame:
        return self._reseated(game_id, seating.replace_agent)

    def discard(self, game_id: int) -> None:
        with self.database.transaction(write=True) as db:
            saved_games.discard(db, game_id)
        for listener in self.listeners:
            listener(game_id, False)

    def warm_up(self, game_id: int) -> None:
        """Load and compile now what the game will need, so that no move has to wait for it."""
        with contextlib.suppress(UserError):  # The move that needs it will say what is wrong.
            saved = self.load(game_id)
            adapter, rng = saved.adapter, np.random.default_rng(0)
            adapter.game.returns(adapter.game.start(1, rng))  # Only a game's last move asks for them.
            position = adapter.start(rng)
            if forced_move := adapter.forced_move(position):
                position = adapter.play(position, forced_move, rng)[0]
            view = adapter.view(position)
            adapter.play(position, adapter.move_for(position, int(adapter.game.mask(view).argmax())), rng)
            for key in {seat["agent"] for seat in saved.seats if "agent" in seat}:
                ask_for_legal(adapter.game, self.roster.agent(key, adapter), view, rng)
            with self.database.transaction() as db:
                is_coached = options.load(db).coach
            if is_coached and not (adapter.coach and adapter.coach.must_learn_first):
                self.estimator.hint(adapter, position, rng)

    def load(self, game_id: int) -> SavedGame:
        with self.database.transaction() as db:
            return saved_games.load(db, game_id)

    def open(self, game_id: int) -> SavedGame:
        """All of the game is read, so that damage is named now and not at its last move."""
        return self._with_history(game_id)[0]

    def move(self, game_id: int, version: int, move: Data) -> tuple[SavedGame, list[Data]]:
        """Make a person's move. Returns the game as it then stands, and the achievements that the move has earned."""
        saved, seat = self._due(game_id, version)
        if "player" not in seat:
            raise Refusal("illegal", "it is an agent's turn")
        saved, earned = self._play(saved, move, None)
        return self._announced(saved), [goal | {"by": seat["name"]} for goal in earned]

    def advance(self, game_id: int, version: int) -> SavedGame:
        """Make an agent's move. That is for the terminal, since a server moves its agents by itself."""
        saved, seat = self._due(game_id, version)
        if "agent" not in seat:
            raise Refusal("illegal", "it is a person's turn")
        return self.move_agents(saved, skip=False)

    def move_agents(self, saved: SavedGame, skip: bool) -> SavedGame:
        """Make an agent's next move or, with `skip`, all agents' moves until a person is to move."""
        try:
            while saved.is_agents_turn:
                saved, _ = self._play(saved, *self._agents_move(saved))
                if not (skip or saved.adapter.half_made(saved.position)):
                    break
        finally:
            self._announced(saved)
        return saved

    def hint(self, game_id: int, version: int) -> Data:
        saved, seat = self._due(game_id, version)
        if "player" not in seat or saved.adapter.forced_move(saved.position):
            raise Refusal("illegal", "there is no choice to give a hint on yet")
        hint = self.estimator.hint(saved.adapter, saved.position, self.rng)
        with self.database.transaction(write=True) as db:
            saved_games.mark_hinted(db, saved.id, [saved.mover])
        return hint

    def check(self, game_id: int, version: int, move: Data) -> Data:
        """The coach's word on a move that a person means to make. It counts as a hint."""
        saved, seat = self._due(game_id, version)
        if "player" not in seat or saved.adapter.forced_move(saved.position):
            raise Refusal("illegal", "there is no choice to check yet")
        meant = saved.adapter.play(saved.position, move, np.random.default_rng(0))[1]
        verdict = saved.coach.judge(saved.position, meant)
        with self.database.transaction(write=True) as db:
            saved_games.mark_hinted(db, saved.id, [saved.mover])
        return verdict | {"move": meant}

    def chart(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        return saved.coach.chart(history)

    def review(self, game_id: int) -> Data:
        saved, history = self._with_history(game_id)
        if saved.mover is not None:
            raise Refusal("illegal", "the review comes after the game")
        if saved.adapter.coach is None:
            return self.estimator.review(saved.adapter, history, saved.position)
        if saved.was_given_up:
            raise Refusal("illegal", "the coach reviews only a game that was played to its end")
        return {
            "chart": saved.coach.chart(history),
            "seats": [saved.coach.review(history, seat) for seat in range(len(saved.seats))],
            "thoughts": answers.thoughts(saved.adapter, history),
        }

    def export(self, game_id: int, *, settled_only: bool = False) -> Data:
        """`settled_only` leaves out what was or can be taken back, which may name a card that is still secret."""
        saved, history = self._with_history(game_id)
        with self.database.transaction() as db:
            hinted = saved_games.hinted_seats(db, game_id)
        return answers.exported(
            saved, saved.adapter.settled(history, saved.position) if settled_only else history, hinted
        )

    def show(self, saved: SavedGame, own: Sequence[int] | None = None) -> Data:
        """The game as it stands, for whoever holds the `own` seats. By default, those are all people's."""
        own = [index for index, seat in enumerate(saved.seats) if "player" in seat] if own is None else own
        with self.database.transaction() as db:
            recent = saved_games.history(db, saved.id, last=saved.adapter.moves_logged)
        recent = [played for played in recent if played.number < saved.version]  # It may have moved on meanwhile.
        why_gone = [seat.get("agent") and self.roster.why_gone(seat["agent"], saved.adapter) for seat in saved.seats]
        reviewed = not saved.was_given_up if saved.adapter.coach else can_review(saved.adapter)
        return answers.shown(saved, recent, why_gone, own) | {"reviewed": reviewed}

    def _reseated(self, game_id: int, change: Callable[[Connection, SavedGame], SavedGame]) -> SavedGame:
        with self.database.transaction(write=True) as db:
            saved = change(db, saved_games.load(db, game_id))
        return self._announced(saved)

    def _announced(self, saved: SavedGame) -> SavedGame:
        for listener in self.listeners:
            listener(saved.id, saved.is_agents_turn)
        return saved

    def agent_seat(self, key: str, adapter: Adapter) -> Data:
        self.roster.look_for_runs()
        entry = self.roster.entries(adapter).get(key)
        try:
            # A shipped network is not loaded here: it is known to fit, and loading would delay the game.
            if (
                entry is None
                or (entry.group != "trained" and entry.source != GUIDED)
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
        if saved.has_open_seats:
            raise Refusal("illegal", "the game begins when every seat is taken")
        return saved, saved.seats[saved.mover]

    def _with_history(self, game_id: int) -> tuple[SavedGame, list[Played]]:
        with self.database.transaction() as db:
            return saved_games.load_whole(db, game_id)

    def _agents_move(self, saved: SavedGame) -> tuple[Data, Data | None]:
        adapter, position, seat = saved.adapter, saved.position, saved.seats[saved.mover or 0]
        if forced_move := adapter.forced_move(position):
            return forced_move, None
        gone = self.roster.why_gone(seat["agent"], adapter)
        if (gone or self.roster.has_a_stand_in(seat["agent"], adapter)) and "stand_in" not in seat:
            with self.database.transaction(write=True) as db:  # So that the result does not count for the missing one.
                seats = saved_games.load(db, saved.id).seats
                seats[saved.mover or 0]["stand_in"] = True
                saved_games.put_seats(db, saved.id, seats)
        agent = self.roster.agent(KITS[adapter.game.id].rival if gone else seat["agent"], adapter)
        view = adapter.view(position)
        try:
            action = int(ask_for_legal(adapter.game, agent, view, self._agents_rng)[0])
        except UserError as error:
            raise Refusal("agent", str(error)) from None
        return adapter.move_for(position, action), _thought(agent, adapter, position, view) if adapter.coach else None

    def _play(self, saved: SavedGame, move: Data, thought: Data | None) -> tuple[SavedGame, list[Data]]:
        adapter, before, mover = saved.adapter, saved.position, saved.mover
        assert mover is not None
        after, move = adapter.play(before, move, self.rng)
        played = None if adapter.forced_move(before) else Played(saved.version, mover, before, move, thought)
        player, feats = saved.seats[mover].get("player"), adapter.feats(before, move, after)
        verdict = None
        # That takes a while, so it locks nobody out.
        if adapter.coach and played and adapter.mover(after) is None and not adapter.coach.must_learn_first:
            with self.database.transaction() as db:
                history = saved_games.history(db, saved.id)
            verdict = results.judged(adapter.coach, saved.seats, [*history, played])
        with self.database.transaction(write=True) as db:
            saved = saved_games.move_on(db, saved, after, played)
            earned = people.record_feats(db, player, feats, adapter.achievements) if player else []
            if saved.mover is None:
                results.record(db, saved, verdict)
        return saved, earned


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
