"""What keeps the table moving: agents that take their turns unasked, and news for those who wait for it."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor

from agents.games.adapter import Refusal
from agents.system.console import notice_once
from agents.table import options, saved_games
from agents.table.host import Host
from general_env.errors import UserError

_SECONDS_TO_WAIT = 20  # Then a request is answered without news, before a proxy or a phone gives it up.
_SECONDS_TO_RETRY = 2
_PAUSES = {"slow": 2.0, "normal": 1.0, "instant": 0.0}


class Live:
    """It lives in the server's event loop. Only `changed` may be called from other threads."""

    def __init__(self, host: Host) -> None:
        self._host, self._closing = host, False
        self._news: dict[int, asyncio.Event] = defaultdict(asyncio.Event)
        self._turns: dict[int, asyncio.Task[None]] = {}
        self._hurried: dict[int, asyncio.Event] = defaultdict(asyncio.Event)
        self._skipped: set[int] = set()
        # A dice game's agents answer at once, and must not queue behind a search.
        self._quick, self._slow = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._host.listeners.append(self.changed)
        with self._host.database.transaction() as db:
            unfinished = saved_games.unfinished(db)[0]
        for listed in unfinished:
            self._on_change(listed.id, any("agent" in seat for seat in listed.seats))

    def close(self) -> None:
        self._closing = True
        for game_id in list(self._news):
            self._on_change(game_id, False)
        for turns in self._turns.values():
            turns.cancel()
        for lane in (self._quick, self._slow):
            lane.shutdown(wait=False, cancel_futures=True)

    def wait_for_agents(self) -> None:
        """Once it is closed: wait for the moves that were under way."""
        for lane in (self._quick, self._slow):
            lane.shutdown()

    def changed(self, game_id: int, is_agents_turn: bool) -> None:
        with contextlib.suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._on_change, game_id, is_agents_turn)

    async def hurry(self, game_id: int, *, skip: bool) -> None:
        """End an agent's pause, and wait for its move or, with `skip`, for all moves until a person's turn."""
        if (turns := self._driven(game_id)) is None:
            return
        if skip:
            self._skipped.add(game_id)
        self._hurried[game_id].set()
        if skip:
            await asyncio.wait([turns], timeout=_SECONDS_TO_WAIT)
        else:
            await self.news_of(game_id)

    def news_of(self, game_id: int) -> Coroutine[None, None, None]:
        """Ends when the game next changes after this call, however late it is awaited, or else after a while."""
        news = self._news[game_id]

        async def wait() -> None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _SECONDS_TO_WAIT)

        return wait()

    def _on_change(self, game_id: int, is_agents_turn: bool) -> None:
        if news := self._news.pop(game_id, None):
            news.set()
        if is_agents_turn:
            self._driven(game_id)

    def _driven(self, game_id: int) -> asyncio.Task[None] | None:
        """The task that moves the game's agents until a person's turn. It is started if need be."""
        if game_id not in self._turns and not self._closing:
            self._turns[game_id] = self._loop.create_task(self._take_turns(game_id))
        return self._turns.get(game_id)

    async def _take_turns(self, game_id: int) -> None:
        try:
            while not self._closing and (saved := self._host.load(game_id)).is_agents_turn:
                with self._host.database.transaction() as db:
                    pause = _PAUSES["instant" if saved.adapter.is_routine(saved.position) else options.load(db).pace]
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._hurried[game_id].wait(), 0 if game_id in self._skipped else pause)
                self._hurried[game_id].clear()
                quick = saved.adapter.coach is not None
                lane, skip = self._quick if quick else self._slow, quick and (not pause or game_id in self._skipped)
                try:
                    if not self._closing:
                        await self._loop.run_in_executor(lane, self._host.move_agents, self._host.load(game_id), skip)
                except UserError as error:
                    if (code := getattr(error, "code", "agent")) == "agent":
                        notice_once(f"In game {game_id}, the club player takes over: {error}")
                        self._host.replace_agent(game_id)
                    elif code != "stale":
                        await asyncio.sleep(_SECONDS_TO_RETRY)
        except Refusal as refusal:
            if refusal.code != "missing":
                notice_once(f"Game {game_id} cannot go on: {refusal}")
        finally:
            del self._turns[game_id]
            self._hurried.pop(game_id, None)
            self._skipped.discard(game_id)
