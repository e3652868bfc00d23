"""The games on offer: the bundled ones, and those under a card, a map or house rules that the host has brought."""

import contextlib
import functools
from collections.abc import Sequence

from agents.games.adapter import Adapter, Data
from agents.lookup.names import built_in_names
from agents.table import rulebooks, saved_games
from agents.table.adapters import adapter_for
from agents.table.answers import described
from agents.table.host import Host
from agents.table.rulebooks import Rulebook
from general_env.errors import UserError
from general_env.registry import GAMES, make_game, named_games

_OWN_GAMES = 8
_RECENT_GAMES = 40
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

    def own(self) -> list[tuple[Adapter, Rulebook]]:
        """The newest maps, cards and house rules that the host has played."""
        bundled, found = {book.id for book in self._bundled_books.values()}, []
        with self._host.database.transaction() as db:
            for rulebook_id in (one for one in rulebooks.lately_played(db, _RECENT_GAMES) if one not in bundled):
                with contextlib.suppress(UserError, ValueError):  # It may be damaged.
                    if book := rulebooks.load(db, rulebook_id):
                        found.append((saved_games.readable_adapter(0, book.env, rulebooks.rules_of(db, book.id)), book))
                if len(found) == _OWN_GAMES:
                    break
        return found

    @functools.cached_property
    def _bundled_books(self) -> dict[Adapter, Rulebook]:
        return {adapter: rulebooks.bundled(adapter) for adapter in self.games + self.cards}

    def includes(self, env_id: object, rules: object) -> bool:
        def among(adapters: Sequence[Adapter]) -> bool:
            games = (adapter.game for adapter in adapters if adapter.game.id == env_id)
            return any(rules in ({}, game.rules.model_dump(mode="json")) for game in games)

        return among(self.games + self.cards) or among([adapter for adapter, _ in self.own()])

    def agents_for_guests(self, env_id: str) -> set[str]:
        """Those that come with the game, and those that the host named when starting the table."""
        levels = (level for adapter in self.games if adapter.game.id == env_id for level in adapter.levels)
        return {*levels, *built_in_names(env_id), *self._host.roster.typed}

    def listed(self, *, for_a_guest: bool) -> dict[str, list[Data]]:
        games, cards = ([(one, self._bundled_books[one]) for one in adapters] for adapters in (self.games, self.cards))
        lists = {"games": games, "cards": cards, "own": self.own()}
        return {key: [self.described(*one, for_a_guest=for_a_guest) for one in own] for key, own in lists.items()}

    def described(self, adapter: Adapter, rulebook: Rulebook, *, for_a_guest: bool = False) -> Data:
        counts, agents = adapter.game.player_counts, self._host.roster.listing(adapter)
        if for_a_guest:
            agents = [agent for agent in agents if agent["key"] in self.agents_for_guests(adapter.game.id)]
        return described(adapter, rulebook) | {"seats": [counts[0], counts[-1]], "agents": agents}
