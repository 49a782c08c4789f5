"""The routes, and who may use them."""

import ipaddress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import flask
from flask import request
from pydantic import Field
from werkzeug.exceptions import BadRequest, Conflict, Forbidden, Gone, HTTPException

from paxzero.base.errors import UserError
from paxzero.base.settings import Options
from paxzero.game.game_type import MOST_PLAYERS
from paxzero.notation.written_moves import parse_move
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.web import uploads
from paxzero.play.web.lobby import SERVED, Lobby
from paxzero.play.web.views import describe_analysis, describe_game, describe_model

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
    game: str | None = None  # what the page takes that model's game to be
    human: int = Field(default=0, ge=0, lt=MOST_PLAYERS)
    moves: list[str] = Field(default=[], max_length=_MOST_MOVES)


class _Move(Options):
    action: int = Field(strict=True, ge=0, lt=2**31)
    for_anyone: bool = False  # in a variation, the person moves for every side


class _Reply(Options):
    level: str | None = None


def create_app(lobby: Lobby, host: str, public_name: str | None = None) -> flask.Flask:
    """`host` is the address that the server listens at, and `public_name` that of its proxy."""
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _MAX_JSON_BYTES
    app.before_request(lambda: _refuse_strangers(host, public_name))
    app.after_request(_with_headers)
    app.register_error_handler(UserError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(
        HTTPException, lambda error: ({"error": error.description}, error.code)
    )

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> dict[str, Any]:
        return {
            "model": describe_model(SERVED, lobby.served.model.source.name, lobby.served),
            "levels": list(lobby.levels),
            "level": lobby.default_level,
            "uploads": {"endings": uploads.ENDINGS, "most_bytes": uploads.MAX_UPLOAD_BYTES},
        }

    @app.post("/api/games")
    def new_game() -> tuple[dict[str, Any], int]:
        body = _body(_NewGame)
        if body.game not in (None, lobby.searcher(body.model).model.blueprint.describe_game()):
            raise Gone("The server now has another game.")
        with lobby.game(key := lobby.new_game(body.model, body.human, body.moves)) as game:
            return {"id": key, **describe_game(game)}, 201

    @app.get("/api/games/<key>")
    def position(key: str) -> dict[str, Any]:
        with lobby.game(key) as game:
            return describe_game(game, _ply(game))

    @app.post("/api/games/<key>/move")
    def move(key: str) -> dict[str, Any]:
        body = _body(_Move)
        with lobby.game(key) as game:
            if not (game.is_human_s_turn() or (body.for_anyone and not game.board.is_chance)):
                raise Conflict("It is not your turn.")
            game.play(parse_move(game.board, f"@{body.action}"))
            return describe_game(game)

    @app.post("/api/games/<key>/reply")
    def reply(key: str) -> dict[str, Any]:
        with lobby.game(key) as game:
            if game.is_over() or game.is_human_s_turn():
                raise Conflict("It is not the agent's turn.")
            game.level = lobby.level(_body(_Reply).level or lobby.default_level)
            if game.board.is_chance:
                game.roll()
            else:
                game.play(game.choose().action)
            return describe_game(game)

    @app.post("/api/games/<key>/undo")
    def undo(key: str) -> dict[str, Any]:
        with lobby.game(key) as game:
            if not game.undo():
                raise Conflict("You have no move to take back.")
            return describe_game(game)

    @app.get("/api/games/<key>/analysis")
    def analysis(key: str) -> dict[str, Any]:
        with lobby.game(key) as game:
            return describe_analysis(game, _ply(game))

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


def _ply(game: GameInProgress) -> int:
    """The index of the board that the request asks for, by default the last."""
    ply = request.args.get("ply", len(game.history) - 1, type=int)
    if ply not in range(len(game.history)):
        raise BadRequest(f"The game has {len(game.history) - 1} moves.")
    return ply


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
