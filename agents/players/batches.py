"""The one loop that plays any agents against each other, at any game."""

import contextlib
import copy
import random
import sys
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from general_env.agent import Agent, ask_for_legal, for_agents
from general_env.game import Game, State, View

_CHUNK = 4096  # The games that are played at a time, so that any number of them takes the same memory.

# Takes a seat and its view, and returns the actions. An action of -1 takes its game out of play, unfinished.
Choose = Callable[[int, View], np.ndarray]


def generators(seed: int) -> tuple[np.random.Generator, np.random.Generator]:
    """Generators for the game's chance and for the agents' choices. Both differ from an env's with the same seed."""
    chance, choices = np.random.default_rng([seed, 1]).spawn(2)
    return chance, for_agents(choices)


def seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed % 2**64)


@contextlib.contextmanager
def global_generators(seed: int | None = None) -> Iterator[None]:
    """Seed the global generators, which a user's code may use, and restore them afterwards. Torch's count if loaded."""
    python, numpy, torch = random.getstate(), np.random.get_state(), sys.modules.get("torch")
    with torch.random.fork_rng(devices=[]) if torch else contextlib.nullcontext():
        if seed is not None:
            seed_global_generators(seed)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


def deals(games: int, seatings: int, chance: np.random.Generator) -> Iterator[tuple[int, list[np.random.Generator]]]:
    """Split the games into batches, each to be played once in every seating of the agents, with the same luck.

    Yields a batch's size, and the generator for each seating. If the games do not divide evenly, one last deal is
    played in the first few seatings alone.
    """
    whole, left_over = divmod(games, seatings)
    batches = [(min(_CHUNK, whole - done), seatings) for done in range(0, whole, _CHUNK)]
    for size, times in [*batches, (1, left_over)] if left_over else batches:
        if seatings == 1:
            yield size, [chance]
        else:
            (luck,) = chance.spawn(1)
            yield size, [copy.deepcopy(luck) for _ in range(times)]


def play_out(
    game: Game,
    state: State,
    choose: Choose,
    chance: np.random.Generator,
    moved: Callable[[int, int], None] | None = None,
    seen: Callable[[int, np.ndarray, View, np.ndarray], None] | None = None,
) -> None:
    """Play the games to their ends, in place.

    For each batch, `seen` gets the seat, its games' rows, its view and its actions. `moved` gets how many moves were
    made, and how many games ended.
    """

    def move(seat: int, rows: np.ndarray, games: State) -> np.ndarray:
        actions = choose(seat, view := game.view(games, np.full(len(rows), seat)))
        if seen:
            seen(seat, rows, view, actions)
        game.step(games, actions, chance)
        return actions >= 0

    move_all(game, state, move, moved)


def move_all(
    game: Game,
    state: State,
    move: Callable[[int, np.ndarray, State], np.ndarray],
    moved: Callable[[int, int], None] | None = None,
) -> None:
    """`move` gets a seat, the rows of some of its games, and those. It steps them, and returns which stay in play."""
    running = ~game.over(state)
    while running.any():
        # Each pass moves the seat with the most games waiting, so that agents get large batches.
        seats = game.seat(state)
        seat = int(np.bincount(seats[running]).argmax())
        rows = np.flatnonzero(running & (seats == seat))
        games = state.take(rows)
        while len(rows):
            running[rows] = move(seat, rows, games) & ~game.over(games)
            state.put(rows, games)
            if moved:
                moved(len(rows), len(rows) - int(running[rows].sum()))
            again = np.flatnonzero(running[rows] & (game.seat(games) == seat))
            rows, games = rows[again], games.take(again)


def lineup(game: Game, agents: Sequence[Agent], rng: np.random.Generator) -> Choose:
    """A `Choose` that asks each seat's agent. An illegal move is an error under that agent's name."""
    return lambda seat, view: ask_for_legal(game, agents[seat], view, rng)
