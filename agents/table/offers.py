"""The games on offer: the bundled ones, and those under a card or on a map that the host has brought."""

import contextlib
import functools
from collections.abc import Sequence

from agents.games.adapter import Adapter, Data
from agents.lookup.names import built_in_names
from agents.table import saved_games
from agents.table.answers import described
from agents.table.host import Host
from agents.table.saved_games import adapter_for
from agents.table.titles import Titles, basis_of
from general_env.errors import UserError
from general_env.registry import GAMES, make_game, named_games

_OWN_GAMES = 8
_bundled_cards = functools.cache(named_games)


class Offers:
    def __init__(self, host: Host) -> None:
        self._host = host

    @functools.cached_property
    def games(self) -> list[Adapter]:
        kinds = ((kind.id, rules) for kind in GAMES.values() for rules in kind.bundled_rules())
        return [adapter_for(make_game(env_id, rules=rules)) for env_id, rules in kinds]

    @functools.cached_property
    def cards(self) -> list[Adapter]:
        return list(map(adapter_for, _bundled_cards()))

    def own(self) -> list[Adapter]:
        """The newest maps and cards that have been played here, and are not bundled."""
        known, found = {basis_of(*_stored(adapter)) for adapter in self.games + self.cards}, dict[str, Adapter]()
        with self._host.database.transaction() as db:
            recent = saved_games.recent_rules(db)
        for env_id, rules in recent:
            with contextlib.suppress(UserError, ValueError, LookupError):
                if (basis := basis_of(env_id, rules)) not in known:
                    found.setdefault(basis, saved_games.stored_adapter(env_id, rules))
        return list(found.values())[:_OWN_GAMES]

    def includes(self, env_id: object, rules: object) -> bool:
        def among(adapters: Sequence[Adapter]) -> bool:
            games = (adapter.game for adapter in adapters if adapter.game.id == env_id)
            return any(rules in ({}, game.rules.model_dump(mode="json")) for game in games)

        return among(self.games + self.cards) or among(self.own())

    def agents_for_guests(self, env_id: str) -> set[str]:
        """Those that come with the game, and those that the host named when starting the table."""
        levels = (level for adapter in self.games if adapter.game.id == env_id for level in adapter.levels)
        return {*levels, *built_in_names(env_id), *self._host.roster.typed}

    def listed(self, *, for_a_guest: bool) -> dict[str, list[Data]]:
        titles, lists = Titles(), {"games": self.games, "cards": self.cards, "own": self.own()}
        return {
            key: [
                self.described(one, for_a_guest=for_a_guest) | {"title": titles.of(*_stored(one))} for one in adapters
            ]
            for key, adapters in lists.items()
        }

    def described(self, adapter: Adapter, *, for_a_guest: bool = False) -> Data:
        counts, agents = adapter.game.player_counts, self._host.roster.listing(adapter)
        if for_a_guest:
            agents = [agent for agent in agents if agent["key"] in self.agents_for_guests(adapter.game.id)]
        return described(adapter) | {"seats": [counts[0], counts[-1]], "agents": agents}


def _stored(adapter: Adapter) -> tuple[str, str]:
    return adapter.game.id, adapter.game.rules.model_dump_json()
