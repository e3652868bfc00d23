"""The web server: the page and its API, on this machine alone."""

import errno
import mimetypes
import signal
import socket
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from agents.games.adapter import Refusal
from agents.games.texts import LANGUAGE_FILES
from agents.system.signals import deferred_signals
from agents.table.guard import Guard, refusal_response
from agents.table.host import Host
from agents.table.routes import coach_routes, game_routes, lobby_routes
from general_env.errors import UserError

ADDRESS = "127.0.0.1"
_STATUSES = {"missing": 404, "stale": 409, "damaged": 410, "storage": 503}
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".json": "application/json"}


def listen(port: int) -> socket.socket:
    """Open the server's socket on the loopback address. Port 0 takes any free port."""
    try:
        return socket.create_server((ADDRESS, port))
    except OSError as error:
        cause = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise UserError(f"port {port} {cause}. Choose another with --port") from None


def create_app(host: Host, port: int) -> ASGIApp:
    for suffix, media_type in _MEDIA_TYPES.items():  # Some Windows machines would serve scripts as plain text.
        mimetypes.add_type(media_type, suffix)
    # FastAPI's own docs pages load from other hosts, and its telemetry would follow the environment's settings.
    app = FastAPI(
        openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
    )
    for routes in (game_routes, lobby_routes, coach_routes):
        app.include_router(routes(host))
    app.mount("/texts", StaticFiles(directory=LANGUAGE_FILES))
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))

    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> JSONResponse:
        return refusal_response(_STATUSES.get(refusal.code, 422), refusal.code, str(refusal))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, errors: RequestValidationError) -> JSONResponse:
        error = errors.errors()[0]
        return refusal_response(422, "malformed", f"{'.'.join(map(str, error['loc']))[:200]}: {error['msg']}")

    return Guard(app, port)


class _Server(uvicorn.Server):
    """Shuts down in good order on each signal that stops us, and then passes it on. uvicorn leaves SIGHUP out."""

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        with deferred_signals() as self._stops:
            super().run(sockets)
        if self._stops:
            signal.raise_signal(self._stops[0])

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or bool(self._stops)


def make_server(host: Host, listener: socket.socket) -> uvicorn.Server:
    """Build the server. The caller starts it with `run([listener])`."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else each answer waits 40 ms for an ACK.
    sys.setswitchinterval(0.0005)  # So that an agent's turn, in its thread, does not hold up people's moves.
    app = create_app(host, listener.getsockname()[1])
    quiet = {"log_level": "warning", "access_log": False, "proxy_headers": False, "server_header": False}
    return _Server(uvicorn.Config(app, ws="none", lifespan="off", timeout_graceful_shutdown=2, **quiet))  # type: ignore[arg-type]
