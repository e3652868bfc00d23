"""Set positions, and whole games, for the games on a map."""

import numpy as np
import pytest
from support import ROOT

from general_env import make_game
from general_env.agent import RandomAgent
from general_env.game import row

MAPS = [("Conquest-v0", "isles"), ("Conquest-v0", "world"), ("Orders-v0", "alpine"), ("Orders-v0", "island")]
MAPS += [("Conquest-v1", "isles"), ("Conquest-v1", "generated-20-1")]
on_each_map = pytest.mark.parametrize(("env_id", "name"), MAPS)


class Match:
    """One game, whose moves go by their names."""

    def __init__(self, env_id, seed=0, players=None, **rules):
        self.game, self.rng = make_game(env_id, rules=rules, players=players), np.random.default_rng(seed)
        self.state = self.game.start(1, self.rng)

    def __getitem__(self, field):
        return self.state[0][field]

    def __setitem__(self, field, value):
        self.state[0][field] = value

    @property
    def phase(self):
        return self.game.phases[self["phase"]]

    def at(self, name):
        return self.game.names.index(name)

    def hold(self, seat, armies):
        for name, count in armies.items():
            self["owner"][self.at(name)], self["armies"][self.at(name)] = seat, count

    def give(self, seat, *cards):
        for card in cards:
            self["hand"][seat, self.game.cards.index(card)] += 1
            self["hand_sizes"][seat] += 1

    def reasons(self):
        view = self.game.view(self.state, self.game.seat(self.state))
        codes, position = self.game.legal(view)[0], row(view, 0)
        return {self.game.action_name(position, action): (action, code) for action, code in enumerate(codes)}

    def legal(self, start=""):
        return {name for name, (_, code) in self.reasons().items() if not code and name.startswith(start)}

    def why_not(self, name):
        return self.game.reasons[self.reasons()[name][1]]

    def play(self, *names, until=lambda events: True):
        """Returns the last move's events. That move is made again on other dice until they suit."""
        for name in names:
            action, code = self.reasons()[name]
            assert not code, f"{name}: {self.why_not(name)}"
            before = self.state.copy()
            for _ in range(2000):
                self.state = before.copy()
                (events,) = self.game.narrated_steps(self.state, np.array([action]), self.rng)
                if name is not names[-1] or until(events):
                    break
            else:
                raise AssertionError("no throw suited")
        return events


def table(*holdings, phase="trade", **rules):
    """On `isles`, where Kelp, Oyster and Puffin lie in a row. The last seat holds all that the others do not."""
    match = Match("Conquest-v1", players=len(holdings) + 1, map="isles", setup="random", **rules)
    match.hold(len(holdings), dict.fromkeys(match.game.names, 1))
    for seat, armies in enumerate(holdings):
        match.hold(seat, armies)
    match["phase"] = match.game.phases.index(phase)
    match["reserve"][0] *= phase == "trade"
    return match


def event(events, kind):
    return next(found for found in events if found["event"] == kind)


def conquers(events):
    return any(found["event"] == "conquered" for found in events)


def armies_by_seat(game, state):
    """(games, players, territories)"""
    return game.view(state, np.zeros(len(state), int))["armies"]


def random_play(game, games):
    """The unfinished games after each step of seeded random play."""
    rng, agent = np.random.default_rng(0), RandomAgent(game)
    state = game.start(games, rng)
    while len(state):
        view = game.view(state, game.seat(state))
        mask = game.mask(view)
        assert mask.any(axis=1).all()
        game.step(state, agent.act(view, mask, rng), rng)
        yield state
        state = state.compress(~game.over(state)) if game.over(state).any() else state


def playthrough(env_id, map_name):
    """A seeded random game as text: each move with its legal alternatives' count and its events, and the end."""
    short = {"Conquest-v0": {"max_turns": 10}, "Conquest-v1": {"max_turns": 24, "players": 4}}.get(env_id, {})
    match = Match(env_id, seed=1, map=map_name, **short)
    game, lines = match.game, []
    while match.phase != "over":
        seat, legal = game.side(match["mover"]), sorted(match.legal())
        name = legal[match.rng.integers(len(legal))]
        action = match.reasons()[name][0]
        told = "; ".join(" ".join(map(str, found.values())) for found in match.play(name))
        lines.append(f"{seat}: {name} (action {action}, of {len(legal)} legal) {told}".rstrip())
        if len(lines) % 60 == 0:
            view = game.view(match.state, game.seat(match.state))
            lines += [f"  {key}: {values[0].tolist()}" for key, values in view.items()]
            lines += [
                f"  {form.__name__}: {' '.join(f'{x:.3g}' for x in form(view)[0])}"
                for form in (game.flat, game.features)
            ]
    return "\n".join([*lines, f"returns: {game.returns(match.state)[0].tolist()}", ""])


def recording(env_id, map_name):
    return ROOT / f"tests/fixtures/playthroughs/{env_id}-{map_name}.txt"


def road(armies, owners, reserve=0, **rules):
    """Conquest on the territories A, B, C and so on, in a row. The first two are a continent. Seat 0 begins a turn."""
    names = "ABCDEFGHIJ"[: len(armies)]
    territories = {name: {"at": [x, 0], "borders": names[x - 1] if x else "B"} for x, name in enumerate(names)}
    for name in "AB":
        territories[name]["continent"] = "West"
    rules |= {"map": {"continents": {"West": 5}, "territories": territories}, "setup": "random", "alliances": False}
    match = Match("Conquest-v1", players=max(owners) + 1, **rules)
    match["armies"][: len(armies)], match["owner"][: len(armies)], match["reserve"][0] = armies, owners, reserve
    return match
