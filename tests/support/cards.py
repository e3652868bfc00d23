"""Positions on any card, by the boxes' names, and a recorded game for each id that has a card of its own."""

import functools
import itertools
from collections import Counter

import gymnasium
import numpy as np
from support import ROOT

from general_env import make_game

CARD_GAMES = ["Yahtzee-v0", "Yatzy-v0", "Generala-v0"]

TOO_LARGE = {"boxes": ["sixes", *({"name": f"free_{n}", "needs": "chance"} for n in range(21))]} | {
    "upper_bonus": {"at": 18, "points": 10}
}


def scorecard(game, **filled):
    return [filled.get(box, -1) for box in game.boxes]


class Turn:
    """One player's turn, with these dice and these boxes filled."""

    def __init__(self, dice, env_id="Yahtzee-v0", rules=None, roll=3, **filled):
        self.env = gymnasium.make(env_id, rules=rules, players=1, strict=True)
        self.game = self.env.unwrapped.game
        self._options = {"position": {"dice": dice, "roll": roll, "scorecard": scorecard(self.game, **filled)}}

    def record(self, box):
        """What the box then holds, the reward, and the observation."""
        self.env.reset(seed=0, options=self._options)
        observation, reward, *_ = self.env.step(self.game.record_action(box))
        return observation["scorecard"][self.game.boxes.index(box)], reward, observation

    def offers(self):
        mask = self.env.reset(seed=0, options=self._options)[1]["action_mask"][32:]
        return {box: self.record(box)[0] for box, legal in zip(self.game.boxes, mask, strict=True) if legal}


def playthrough(env_id):
    """A seeded duel as text. Both collect their commonest face, so that bonuses and jokers come up."""
    game, rng, lines = make_game(env_id, rules={"rolls": 6}, players=2), np.random.default_rng(0), []
    state = game.start(1, rng)
    while not game.over(state)[0]:
        view = game.view(state, game.seat(state))
        position, mask = {key: values[0] for key, values in view.items()}, game.mask(view)[0]
        hold = int((position["dice"] == np.bincount(position["dice"]).argmax()) @ (1 << np.arange(5)))
        action = hold if mask[hold] else 32 + int(np.where(mask[32:], game.box_scores(position), -1).argmax())
        lines.append(f"{game.seat(state)[0]}: {position['dice'].tolist()} action {action}, of {mask.sum()} legal")
        if len(lines) % 25 == 0:
            lines += [f"  {key}: {values.tolist()}" for key, values in position.items()]
            for form in (game.flat, game.features):
                lines.append(f"  {form.__name__}: {' '.join(f'{x:.3g}' for x in form(view)[0])}")
        game.step(state, np.array([action]), rng)
    return "\n".join(
        [*lines, f"scores: {game.scores(state)[0].tolist()}", f"returns: {game.returns(state)[0].tolist()}", ""]
    )


def recording(env_id):
    return ROOT / f"tests/fixtures/playthroughs/{env_id}.txt"


@functools.cache
def plain_odds():
    """All hands, each hold's chance of each hand, and which holds each hand allows. It shares no code with ours."""
    hands = list(itertools.combinations_with_replacement(range(1, 7), 5))
    holds = [hold for size in range(6) for hold in itertools.combinations_with_replacement(range(1, 7), size)]
    chances = np.zeros((len(holds), len(hands)))
    for index, hold in enumerate(holds):
        for thrown in itertools.product(range(1, 7), repeat=5 - len(hold)):
            chances[index, hands.index(tuple(sorted(hold + thrown)))] += 6.0 ** -len(thrown)
    return hands, chances, np.array([[Counter(hold) <= Counter(hand) for hold in holds] for hand in hands])
