"""How playing to win departs from playing for points, by the lead. Draws docs/images/duel.png.

The positions are those of games between two `optimal-duel` agents.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from agents.games.dice.duel import solved_duel
from agents.games.dice.solver import optimal_values
from agents.games.kit import costs_of
from agents.players.batches import generators, play_out
from agents.registry import load_agent
from agents.system.console import show_table
from general_env.game import View
from general_env.games.dice.actions import OPEN
from general_env.games.dice.card import summaries_of
from general_env.games.dice.game import DiceGame

_GAMES = 40_000
_LEADS = np.arange(-90, 91, 15)
_ROUNDS = {"rounds 1 to 4": (1, 4), "rounds 5 to 7": (5, 7), "rounds 8 to 10": (8, 10)}
_FEWEST_DECISIONS = 500


def decisions() -> np.ndarray:
    """A column for each decision: its round, the expected final lead, the points given up and the chances gained."""
    winner, scorer = load_agent("optimal-duel"), load_agent("optimal", players=2)
    game, (chance, choices), columns = winner.game, generators(0), []
    assert isinstance(game, DiceGame)
    duel, solo = solved_duel(game), optimal_values(game)

    def choose(seat: int, view: View) -> np.ndarray:
        mask, points, theirs = game.mask(view), solo.action_values(view), view["opponents"][:, 0]
        to_win, to_score = winner.act(view, mask, choices), scorer.act(view, mask, choices)
        expected = view["scorecard"].clip(0).sum(axis=1) + points.max(axis=1)
        lead = (
            expected - theirs.clip(0).sum(axis=1) - solo.to_come(summaries_of(game.cards, np.ascontiguousarray(theirs)))
        )
        costs = costs_of(points, to_win)[1], costs_of(duel.action_values(view), to_score)[1]
        columns.append(np.stack([1 + (view["scorecard"] != OPEN).sum(axis=1), lead, *costs]))
        return to_win

    play_out(game, game.start(_GAMES, chance), choose, chance)
    return np.concatenate(columns, axis=1)


def main() -> None:
    rounds, leads, points_given_up, chances_won = decisions()
    nearest = np.round(leads / 15) * 15
    measures = {
        "Moves that give up points (%)": 100 * (points_given_up > 0),
        "Points given up, a move": points_given_up,
        "Winning chances gained, a move (%)": 100 * chances_won,
    }
    figure, panels = plt.subplots(1, len(measures), figsize=(12, 3.6), layout="constrained")
    for panel, (title, values) in zip(panels, measures.items(), strict=True):
        for label, (first, last) in _ROUNDS.items():
            groups = [values[(nearest == lead) & (rounds >= first) & (rounds <= last)] for lead in _LEADS]
            means = [group.mean() if len(group) >= _FEWEST_DECISIONS else np.nan for group in groups]
            panel.plot(_LEADS, means, marker="o", markersize=4, label=label)
        panel.set(title=title, xlabel="expected final lead, in points", ylim=(0, None))
        panel.axvline(0, color="0.8", zorder=0)
        panel.spines[["top", "right"]].set_visible(False)
    panels[1].legend(frameon=False)
    figure.savefig(Path(__file__).parent.parent / "docs/images/duel.png", dpi=110)
    rows = ([lead, *(f"{values[nearest == lead].mean():.3f}" for values in measures.values())] for lead in _LEADS)
    show_table(["lead", *measures], rows)


if __name__ == "__main__":
    main()
