"""What the games on a map share in the line protocol. A whole move is tried out, step by step, on a copy."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from agents.games.adapter import Data
from agents.games.wire import BadMove, Step, Wire
from general_env.errors import UserError, quoted, unknown
from general_env.game import State, View
from general_env.games.maps.game import MapGame, Words


class Trial:
    """A copy of one game, as far as its mover knows it. A whole move meets chance only in its last step."""

    def __init__(self, game: MapGame, view: View) -> None:
        self._game, self._rng = game, np.random.default_rng(0)
        self.view, self.state = view, game.state_from(view, self._rng)
        self.now = self.state[0]  # Its fields follow the steps.

    @property
    def phase(self) -> str:
        return self._game.phases[self.now["phase"]]

    def take(self, action: int) -> None:
        self._game.step(self.state, np.array([action]), self._rng)
        self.view = self._game.view(self.state, self._game.seat(self.state))

    def branches(self) -> Iterator[tuple[int, np.void, list[int]]]:
        """For each legal action: the game after it, and the actions that are legal then."""
        game = self._game
        actions = np.flatnonzero(game.mask(self.view)[0])
        game.step(after := self.state.repeat(len(actions)), actions, self._rng)
        allowed = game.legal_in(after, {"seat": after["mover"][:, np.newaxis]}) == 0
        return zip(actions.tolist(), after, (np.flatnonzero(row).tolist() for row in allowed), strict=True)


class MapWire(Wire):
    quiet: ClassVar[tuple[str, ...]] = ()  # The steps that the game's own events already tell of.

    game: MapGame

    def __init__(self, game: MapGame) -> None:
        super().__init__(game)
        self._words: dict[tuple[int, int], list[Words]] = {}
        # The keys of a state that hold an index into a list, or -1.
        self._named: dict[str, Sequence[object]] = {"phase": game.phases, "winner": range(game.players)}
        self._named |= dict.fromkeys(("source", "target"), game.names)

    @abstractmethod
    def steps_in_words(self, trial: Trial, move: Data) -> Iterator[Words]:
        """A whole move's steps. Each is taken in the trial before the next is asked for."""

    @abstractmethod
    def joined(self, trial: Trial, take: Callable[[], Words]) -> Data:
        """The whole move whose steps `take` chooses, and takes in the trial."""

    def rules(self) -> Data:
        return super().rules() | self.game.rules.settled(self.game.players)

    def fixtures(self) -> Data:
        names = self.game.names
        borders = ([names[other] for other in own] for own in self.game.borders)
        return {
            "places": names,
            "borders": dict(zip(names, borders, strict=True)),
            "regions": {name: [names[place] for place in places] for name, places in self.game.regions.items()},
            "map": self.game.map.model_dump(mode="json"),
        }

    def state(self, view: View, seat: int) -> Data:
        data = self.game.layout.as_data(self.game.layout.known(view))
        del data["seat"]
        data["hand"], data["discards"] = (
            dict(zip(self.game.cards, counts, strict=True)) for counts in (data["hand"][seat], data["discards"])
        )
        return data | {key: _by_name(data[key], names) for key, names in self._named.items() if key in data}

    def view(self, state: Data, seat: int) -> dict[str, Any]:
        game = self.game
        if missing := [key for key in game.view_space if key not in (*state, "seat")]:
            raise UserError(f"the state lacks '{missing[0]}'")
        hand, discards = ([state[key].get(card, 0) for card in game.cards] for key in ("hand", "discards"))
        data = state | {key: _by_index(key, state[key], names) for key, names in self._named.items() if key in state}
        data |= {"seat": range(game.players), "hand": [hand] * game.players, "discards": discards}
        return game.view(game.layout.from_data(data), np.array([seat]))

    def steps(self, view: View, move: Data) -> list[Step]:
        trial, steps = Trial(self.game, view), []
        for words in self.steps_in_words(trial, move):
            meant = [action for action, own in enumerate(self.words_in(trial.now)) if own == words]
            if not meant:
                raise BadMove(f"{quoted(words)} is no move in this position")
            reasons = self.game.legal(trial.view)[0]
            steps.append(self.require_legal(trial.view, min(meant, key=reasons.__getitem__)))
            trial.take(steps[-1][1])
        return steps

    def whole_move(self, view: View, act: Callable[[View], int]) -> Data:
        trial = Trial(self.game, view)

        def take() -> Words:
            words = self.words_in(trial.now)[action := act(trial.view)]
            trial.take(action)
            return dict(words)

        return self.joined(trial, take)

    def step(self, state: State, actions: np.ndarray, rng: np.random.Generator) -> list[list[Data]]:
        chosen = [
            [{"event": "chose", "seat": int(game["mover"])} | words]
            if action >= 0 and (words := self.words_in(game)[action])["action"] not in self.quiet
            else []
            for game, action in zip(state, actions.tolist(), strict=True)
        ]
        return [own + events for own, events in zip(chosen, self.game.narrated_steps(state, actions, rng), strict=True)]

    def words_in(self, game: np.void) -> list[Words]:
        """What each action would be in that game."""
        if (key := (int(game["phase"]), int(game["mover"]))) not in self._words:
            position = {"phase": np.array(key[:1]), "mover": np.array(key[1:])}
            self._words[key] = [self.game.move(position, action) for action in range(self.game.n_actions)]
        return self._words[key]


def without(move: Mapping[str, Any], *keys: str) -> Data:
    return {key: value for key, value in move.items() if key not in keys}


def _by_name(index: int | list[int], names: Sequence[object]) -> object:
    if isinstance(index, list):
        return [_by_name(one, names) for one in index]
    return None if index < 0 else names[index]


def _by_index(key: str, name: object, names: Sequence[object]) -> object:
    if isinstance(name, list):
        return [_by_index(key, one, names) for one in name]
    if name is not None and name not in names:
        raise UserError(unknown(key, name, map(str, names)))
    return -1 if name is None else names.index(name)
