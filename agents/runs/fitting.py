"""Whether a network that was trained on one game can read another."""

import contextlib

from agents.config.schema import Config
from general_env.errors import UserError
from general_env.game import Game
from general_env.registry import game_from
from general_env.settings.document import Document


def reader_for(trained: Config, game: Game) -> Game | None:
    """The game as that network sees it, or None if it cannot.

    One that trained alone sees the one-player game. A graph network sees the version that it trained on,
    and a lookahead any number of seats.
    """
    trained_on = trained.env.game()
    if trained.settings.reads_scorecards:
        return game if (game.n_actions, game.numbering()) == (trained_on.n_actions, trained_on.numbering()) else None
    if trained.fits_any_map:
        if trained_on.id == game.more_seats_in:
            rules = game.rules.model_dump() | game.rules.settled(game.players)  # type: ignore[attr-defined]
            with contextlib.suppress(UserError):  # The later version needs a larger map.
                return game_from(trained_on.id, Document(rules), game.players)
        return game if game.id == trained_on.id else None
    return reader_like(trained_on, game)


def reader_like(trained_on: Game, game: Game) -> Game | None:
    """As `reader_for`, for a network whose inputs and outputs are those of one game."""
    reader = type(game)(game.rules, 1) if trained_on.players == 1 and 1 in game.player_counts else game
    shapes = [(each.view_space.keys(), each.n_actions, each.numbering()) for each in (reader, trained_on)]
    return reader.rewarding(stakes=trained_on.stakes) if shapes[0] == shapes[1] else None


def suits_rules(trained: Config, game: Game) -> bool:
    """Whether that network can play under the game's rules, with as many players as it is used to."""
    as_used_to = trained.env.players in game.player_counts and not trained.fits_any_map
    return reader_for(trained, type(game)(game.rules, trained.env.players) if as_used_to else game) is not None
