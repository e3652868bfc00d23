"""The web server: the page and its API."""

import asyncio
import mimetypes
import signal
import socket
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from agents.games.adapter import Refusal
from agents.games.texts import LANGUAGE_FILES
from agents.system.signals import deferred_signals
from agents.table.coach_routes import coach_routes
from agents.table.guard import Guard, refusal_response, refused
from agents.table.links import HOST
from agents.table.room import Room
from agents.table.routes import game_routes, lobby_routes, people_routes
from agents.table.sharing_routes import sharing_routes

_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".json": "application/json"}


def create_app(room: Room, preparing: Future[None] | None = None) -> FastAPI:
    """The page is served at once. The API answers when the table has been prepared."""

    async def prepared(request: Request) -> None:
        if preparing and not preparing.done() and request.scope["path"].startswith("/api/"):
            await asyncio.wait([asyncio.wrap_future(preparing)])

    for suffix, media_type in _MEDIA_TYPES.items():  # Some Windows machines would serve scripts as plain text.
        mimetypes.add_type(media_type, suffix)
    # FastAPI's own docs pages load from other hosts, and its telemetry would follow the environment's settings.
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        dependencies=[Depends(prepared), *([Depends(room.access.gate)] if room.access else [])],
    )
    for routes in (game_routes, lobby_routes, people_routes, coach_routes):
        app.include_router(routes(room))
    if room.access:
        app.include_router(sharing_routes(room, room.access))
    app.mount("/texts", StaticFiles(directory=LANGUAGE_FILES))
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))

    @app.exception_handler(Refusal)
    async def on_refusal(request: Request, refusal: Refusal) -> JSONResponse:
        if refusal.code == "agent" and room.visitor(request).role != HOST:  # Its reason may name the host's files.
            refusal = Refusal("agent", "ask the host why")
        return refused(refusal)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, errors: RequestValidationError) -> JSONResponse:
        error = errors.errors()[0]
        return refusal_response(422, "malformed", f"{'.'.join(map(str, error['loc']))[:200]}: {error['msg']}")

    return app


class _Server(uvicorn.Server):
    """Shuts down in good order on each signal that stops us, and then passes it on. uvicorn leaves SIGHUP out."""

    room: Room
    on_stop: Callable[[], None]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self.room.live.start()
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.on_stop()
        self.room.live.close()
        await super().shutdown(sockets)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        with deferred_signals() as self._stops:
            super().run(sockets)
        if self._stops:
            signal.raise_signal(self._stops[0])

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or bool(self._stops)


def make_server(
    room: Room,
    listener: socket.socket,
    preparing: Future[None] | None = None,
    on_stop: Callable[[], None] = lambda: None,
) -> uvicorn.Server:
    """Build the server. The caller starts it with `run([listener])`. `on_stop` is called as it begins to shut down."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else each answer waits 40 ms for an ACK.
    sys.setswitchinterval(0.0005)  # So that an agent's turn, in its thread, does not hold up people's moves.
    # FastAPI hides this warning about its own code, but in a way that another thread can undo.
    warnings.filterwarnings("ignore", "The 'alias' attribute with value", module="pydantic")
    app = Guard(create_app(room, preparing), listener.getsockname()[1], room.access)
    quiet = {"log_level": "warning", "access_log": False, "proxy_headers": False, "server_header": False}
    server = _Server(uvicorn.Config(app, ws="none", lifespan="off", timeout_graceful_shutdown=2, **quiet))  # type: ignore[arg-type]
    server.room, server.on_stop = room, on_stop
    return server
