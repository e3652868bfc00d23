"""Refuses requests that come from other sites, that name another host (as in DNS rebinding), or that are too large.

A shared table also stops whoever has no link, before even a file is served. Any other refuses what a proxy forwards.
"""

import html
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agents.games.adapter import Refusal
from agents.games.texts import LANGUAGES, Texts
from agents.table.access import ENTRANCE, OPEN_TO_ALL, Access

MAX_BODY_BYTES = 16 * 1024
MAX_BYTES_WITH_A_MAP = 512 * 1024
_MAY_HOLD_A_MAP = ("/api/rules", "/api/games")
_SET_BY_PROXIES = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_STATUSES = {
    "uninvited": 401,
    "forbidden": 403,
    "missing": 404,
    "stale": 409,
    "damaged": 410,
    "limit": 429,
    "games": 429,
    "storage": 503,
}

_RESPONSE_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache, private",
    "referrer-policy": "same-origin",
}


def refusal_response(status: int, code: str, reason: str) -> JSONResponse:
    # A reason may quote input that is not valid Unicode.
    return JSONResponse({"code": code, "reason": reason.encode(errors="replace").decode()}, status)


def refused(refusal: Refusal) -> JSONResponse:
    return refusal_response(_STATUSES.get(refusal.code, 422), refusal.code, str(refusal))


def _is_forwarded(scope: Scope, headers: Headers) -> bool:
    """Left to its defaults, nginx adds no header, but speaks HTTP/1.0, which no browser does."""
    return scope["http_version"] == "1.0" or any(name.startswith(_SET_BY_PROXIES) for name in headers)


def _dead_link_page(root: str) -> str:
    """It has every language, since it can load no script."""
    lines = "".join(f'<p lang="{code}">{html.escape(Texts(code)("error.uninvited"))}</p>' for code in LANGUAGES)
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>General</title>'
    style = f'<link rel="stylesheet" href="{html.escape(root)}/notice.css">'
    return f'<!doctype html>{head}{style}<div class="notice">{lines}</div>'


class Guard:
    def __init__(self, app: ASGIApp, port: int, access: Access | None) -> None:
        self._app, self._access = app, access
        self._origins = {"{}://{}".format(*urlsplit(access.address))} if access else set()
        self._dead_link = _dead_link_page(urlsplit(access.address).path if access else "")
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        if scope["type"] != "http":
            return
        await (self._objection(scope) or self._app)(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if self._access:  # Another site's name for this machine gets no cookie of ours, so any name will do.
            try:
                if scope["path"] not in OPEN_TO_ALL:
                    self._access.visitor(Request(scope))
            except Refusal as refusal:
                is_for_a_person = "text/html" in headers.get("accept", "")
                return HTMLResponse(self._dead_link, _STATUSES[refusal.code]) if is_for_a_person else refused(refusal)
        elif host not in self._hosts:
            return refusal_response(403, "foreign", "the Host header does not name this table")
        elif _is_forwarded(scope, headers):  # It would be taken for the host's own.
            return refusal_response(403, "foreign", "a table behind a proxy must be started with --share")
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        is_a_way_in = scope["path"] == "/" or scope["path"].startswith(ENTRANCE)
        if (from_elsewhere and not is_a_way_in) or headers.get("origin") not in (
            None,
            f"http://{host}",
            *self._origins,
        ):
            return refusal_response(403, "foreign", "requests from another Origin are refused")
        # The server reads no more than the stated length, so only a body without one could get past the size limit.
        if "transfer-encoding" in headers:
            return refusal_response(411, "malformed", "a request must state its Content-Length")
        most = MAX_BYTES_WITH_A_MAP if scope["path"] in _MAY_HOLD_A_MAP else MAX_BODY_BYTES
        if int(headers.get("content-length", 0)) > most:
            return refusal_response(413, "malformed", f"this request may hold at most {most} bytes")
        return None
