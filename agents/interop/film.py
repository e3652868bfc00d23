"""A game as an animated GIF."""

import io
from pathlib import Path

from PIL import Image

from agents.interop.episodes import Episode
from general_env.game import Game, row
from general_env.games.drawing import Canvas

_CAPTION, _CAPTION_COLOUR = 36, "#23282b"
_SIGNATURE = b"A film by general-rl"
_MOST_SECONDS, _SLOWEST, _FASTEST, _AT_THE_END = 60, 900, 100, 4000  # The last three in milliseconds a frame.


def as_gif(game: Game, episode: Episode, player: str) -> bytes:
    """A frame for each of the agent's decisions, with the move that it makes there, and one for the end."""
    captions = []
    for step, action in enumerate(episode.actions.tolist()):
        cost = 0 if episode.costs is None else episode.costs[step]
        remark = f"  (gives away {cost:.2f} points)" if cost >= 0.005 else ""
        captions.append(f"{player}: {game.action_name(row(episode.observations, step), action)}{remark}")
    ending = _ending(game, episode.rewards.sum())
    frames = [_frame(game, episode, *shown) for shown in enumerate([*captions, f"{player} {ending}"])]
    pace = min(max(1000 * _MOST_SECONDS // len(frames), _FASTEST), _SLOWEST)
    durations = [*[pace] * len(captions), _AT_THE_END]
    first, *rest = frames
    first.save(
        data := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0, comment=_SIGNATURE
    )
    return data.getvalue()


def is_film(path: Path) -> bool:
    """Whether the file is a GIF with our comment."""
    try:
        with Image.open(path, formats=["GIF"]) as film:
            return film.info.get("comment") == _SIGNATURE
    except OSError:
        return False


def _ending(game: Game, reward: float) -> str:
    if game.most_game_points:
        return f"nets {round(reward * game.most_game_points * (game.players - 1)):+} game points"
    if game.players == 1 or game.stakes:
        return f"scores {reward:g}"
    return "wins" if reward > 0 else "loses" if reward else "ties"


def _frame(game: Game, episode: Episode, step: int, caption: str) -> Image.Image:
    picture = game.picture(row(episode.observations, step))
    canvas = Canvas(picture.width, picture.height + _CAPTION, _CAPTION_COLOUR)
    canvas.write(16, picture.height + _CAPTION / 2, caption, 16, "#fbf7ec")
    (frame := canvas.image()).paste(picture)
    return frame.quantize(64, dither=Image.Dither.NONE)
