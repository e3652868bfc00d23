"""People's finished games as episodes, which hold no name."""

from collections.abc import Iterator, Sequence

import numpy as np

from agents.games.adapter import Played
from agents.games.catalogue import KITS
from agents.interop.episodes import Episode
from agents.system.console import notice
from agents.table import saved_games
from agents.table.adapters import adapter_for
from agents.table.database import Database
from agents.table.saved_games import Damaged, SavedGame
from general_env.game import Game


def peoples_episodes(database: Database, game: Game) -> Iterator[Episode]:
    """One for each person without hints, in each game with just these rules and seats that was played to its end."""
    with database.transaction() as db:
        numbers = saved_games.finished(db, game.id)
    wanted = adapter_for(game).identity()
    for number in numbers:
        try:
            with database.transaction() as db:
                (saved, history), hinted = saved_games.load_whole(db, number), saved_games.hinted_seats(db, number)
        except Damaged as damage:
            notice(f"Left out: {damage}")
            continue
        if (saved.adapter.identity(), len(saved.seats)) == (wanted, game.players) and not saved.was_given_up:
            kept = saved.adapter.settled(history, saved.position)
            for seat in (index for index, seat in enumerate(saved.seats) if "player" in seat and index not in hinted):
                if moves := [played for played in kept if played.seat == seat]:
                    yield _episode(saved, moves, seat)


def _episode(saved: SavedGame, moves: Sequence[Played], seat: int) -> Episode:
    adapter, game, rng = saved.adapter, saved.adapter.game, np.random.default_rng(0)
    views, actions, scores = [], [], []
    for played in moves:
        view = adapter.view(played.position)
        for number, action in enumerate(steps := adapter.actions_of(played.position, played.move), start=1):
            views.append(view)
            actions.append(action)
            scores.append(adapter.standing(played.position)[0][seat])
            if number < len(steps):  # The steps within one move of the table's involve no chance.
                game.step(state := game.state_from(view, rng), np.array([action]), rng)
                view = game.view(state, np.array([seat]))
    views.append(adapter.view(saved.position, seat))
    seen = {key: np.concatenate([view[key] for view in views]) for key in views[0]}
    (totals, winners), rewards, taken = saved.standing, np.zeros(len(actions)), np.array(actions)
    if game.players == 1:
        rewards[:] = np.diff([*scores, totals[seat]])
    elif game.stakes:
        rewards[-1] = (adapter.stakes(saved.position) or totals)[seat]
    else:
        rewards[-1] = float(len(winners) == 1) if seat in winners else -1
    judge = (make := KITS[game.id].judge) and make(game, False)
    costs = judge.see_moves({key: values[:-1] for key, values in seen.items()}, taken) if judge else None
    return Episode(seen, game.mask(seen), taken, rewards, costs)
