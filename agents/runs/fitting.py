"""Whether a network that was trained on one game can read another."""

from general_env.game import Game


def reader_for(trained_on: Game, game: Game) -> Game | None:
    """The game as that network sees it, or None if it cannot. One that trained alone sees the one-player game."""
    reader = type(game)(game.rules, 1) if trained_on.players == 1 and 1 in game.player_counts else game
    shapes = [(each.view_space.keys(), each.n_actions, each.numbering()) for each in (reader, trained_on)]
    return reader if shapes[0] == shapes[1] else None


def suits_rules(trained_on: Game, game: Game) -> bool:
    """Whether that network can play under the game's rules, with as many players as it is used to."""
    players = trained_on.players if trained_on.players in game.player_counts else game.players
    return reader_for(trained_on, type(game)(game.rules, players)) is not None
