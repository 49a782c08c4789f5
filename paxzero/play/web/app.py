"""The web server: it checks who asks and what they send, and takes uploads."""

import ipaddress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import flask
from flask import request
from pydantic import Field
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException

from paxzero.base.errors import UserError
from paxzero.base.settings import Options
from paxzero.game.game_type import MOST_PLAYERS
from paxzero.play.game_in_progress import EVERYONE
from paxzero.play.web import uploads
from paxzero.play.web.lobby import SERVED, Lobby, RequestError
from paxzero.play.web.routes import ROUTES, answer
from paxzero.play.web.views import describe_model

_MAX_JSON_BYTES = 2**18
_MOST_MOVES = 20_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Body = TypeVar("Body", bound=Options)


class _NewGame(Options):
    model: str = SERVED
    game: str | None = None
    human: int = Field(default=0, ge=EVERYONE, lt=MOST_PLAYERS)
    moves: list[str] = Field(default=[], max_length=_MOST_MOVES)


class _Move(Options):
    action: int = Field(strict=True, ge=0, lt=2**31)
    for_anyone: bool = False


class _Reply(Options):
    level: str | None = None


_BODIES: dict[str, type[Options]] = {
    "games": _NewGame,
    "games/<key>/move": _Move,
    "games/<key>/reply": _Reply,
}


def create_app(lobby: Lobby, host: str, public_name: str | None = None) -> flask.Flask:
    """`host` is the address that the server listens at, and `public_name` that of its proxy."""
    app = flask.Flask(__name__)
    lobby.upload_limits = {"endings": uploads.ENDINGS, "most_bytes": uploads.MAX_UPLOAD_BYTES}
    app.config["MAX_CONTENT_LENGTH"] = _MAX_JSON_BYTES
    app.before_request(lambda: _refuse_strangers(host, public_name))
    app.after_request(_with_headers)
    app.register_error_handler(UserError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(RequestError, lambda error: ({"error": str(error)}, error.code))
    app.register_error_handler(
        HTTPException, lambda error: ({"error": error.description}, error.code)
    )

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    def forward(**_: str) -> tuple[dict[str, Any], int]:
        kind = _BODIES.get(str(request.endpoint))
        values = dict(_body(kind)) if kind else {}
        if str(request.endpoint).startswith("games/") and request.method == "GET":
            values["ply"] = request.args.get("ply")
        method, path = request.method.replace("HEAD", "GET"), request.path.removeprefix("/api/")
        return answer(lobby, method, path, values), 201 if kind is _NewGame else 200

    for method, pattern in ROUTES:
        app.add_url_rule(f"/api/{pattern}", pattern, forward, methods=[method])

    @app.post("/api/models")
    def upload() -> tuple[dict[str, Any], int]:
        return uploads.receive_model(lobby)

    @app.get("/api/models/<key>")
    def model(key: str) -> dict[str, Any]:
        return describe_model(key, key, lobby.searcher(key))

    @app.post("/api/models/<key>/score")
    def score(key: str) -> dict[str, Any]:
        return lobby.score(key)

    return app


def _body(kind: type[Body]) -> Body:
    try:
        values = request.get_json(force=True, silent=True) if request.get_data() else {}
    except RecursionError:
        values = None
    if not isinstance(values, dict):
        raise BadRequest("The body must be a JSON object.")
    return kind.parse(values, as_flags=False)


def _refuse_strangers(host: str, public_name: str | None) -> None:
    """Any page that the user visits can send requests here, also under a name that it controls."""
    try:
        name = urlsplit(f"//{request.headers.get('Host', '')}").hostname or ""
    except ValueError:
        name = ""
    own_names = {host.lower(), "localhost", "127.0.0.1", "::1", public_name}
    if name not in own_names and not (host in ("0.0.0.0", "::") and _is_an_address(name)):
        raise Forbidden(
            "This server does not answer to that host name. Behind a proxy, give `paxzero serve` "
            "the page's address as --public-url."
        )
    # The browser sets this header, and knows the page's own origin even where a proxy hides it.
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    own_origins = {f"{scheme}://{request.headers['Host']}" for scheme in ("http", "https")}
    is_own = site == "same-origin" or origin in (None, *own_origins)
    if not is_own or (site in ("cross-site", "same-site") and request.path != "/"):
        raise Forbidden("Requests from another origin are refused.")


def _is_an_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _with_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_HEADERS)
    return response
