"""A game on a map in plain English. A position does not show the borders, so the rules list them."""

from collections.abc import Sequence

from agents.games.typed_moves import TypedMoves
from general_env.games.maps.game import MapGame


class TypedMapMoves(TypedMoves):
    game: MapGame

    def rules_lines(self) -> Sequence[str]:
        names, lines = self.game.names, list(super().rules_lines())
        for region, places in self.game.regions.items():
            lines.append(f"{region} is made of {', '.join(names[place] for place in places)}.")
        for name, others in zip(names, self.game.borders, strict=True):
            lines.append(f"{name} borders {', '.join(names[other] for other in others)}.")
        return lines
