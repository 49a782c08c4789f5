"""What the page can ask about its game. It needs no web framework, so a browser can run it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from paxzero.notation.written_moves import parse_move
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.web.lobby import SERVED, Lobby, RequestError
from paxzero.play.web.views import describe_analysis, describe_game, describe_model

Answer = dict[str, Any]


def _setup(lobby: Lobby) -> Answer:
    return {
        "model": describe_model(SERVED, lobby.served.model.source.name, lobby.served),
        "levels": list(lobby.levels),
        "level": lobby.default_level,
        "uploads": lobby.upload_limits,
    }


def _new_game(
    lobby: Lobby,
    model: str = SERVED,
    game: str | None = None,
    human: int = 0,
    moves: Sequence[str] = (),
) -> Answer:
    """`game` is what the page takes that model's game to be."""
    if game not in (None, lobby.searcher(model).model.blueprint.describe_game()):
        raise RequestError(410, "The server now has another game.")
    with lobby.game(key := lobby.new_game(model, human, list(moves))) as begun:
        return {"id": key, **describe_game(begun)}


def _position(lobby: Lobby, key: str, ply: str | None = None) -> Answer:
    with lobby.game(key) as game:
        return describe_game(game, _board_index(game, ply))


def _move(lobby: Lobby, key: str, action: int, for_anyone: bool = False) -> Answer:
    """In a variation, the person moves `for_anyone`."""
    with lobby.game(key) as game:
        if not (game.is_human_s_turn() or (for_anyone and not game.board.is_chance)):
            raise RequestError(409, "It is not your turn.")
        game.play(parse_move(game.board, f"@{action}"))
        return describe_game(game)


def _reply(lobby: Lobby, key: str, level: str | None = None) -> Answer:
    """One move of the agent's, or all of chance's up to the next choice."""
    with lobby.game(key) as game:
        if game.is_over() or game.is_human_s_turn():
            raise RequestError(409, "It is not the agent's turn.")
        game.level = lobby.level(level or lobby.default_level)
        if game.board.is_chance:
            game.roll()
        else:
            game.play(game.choose().action)
        return describe_game(game)


def _undo(lobby: Lobby, key: str) -> Answer:
    with lobby.game(key) as game:
        if not game.undo():
            raise RequestError(409, "You have no move to take back.")
        return describe_game(game)


def _analysis(lobby: Lobby, key: str, ply: str | None = None) -> Answer:
    """Of a copy, so that the next move need not wait for it."""
    with lobby.game(key) as game:
        copy = game.copy()
    return describe_analysis(copy, _board_index(copy, ply))


def _board_index(game: GameInProgress, ply: str | None) -> int:
    """By default the last."""
    indexes = {str(index): index for index in range(len(game.history))}
    if ply is not None and str(ply) not in indexes:
        raise RequestError(400, f"The game has {len(game.history) - 1} moves.")
    return indexes.get(str(ply), len(game.history) - 1)


ROUTES: dict[tuple[str, str], Callable[..., Answer]] = {
    ("GET", "setup"): _setup,
    ("POST", "games"): _new_game,
    ("GET", "games/<key>"): _position,
    ("POST", "games/<key>/move"): _move,
    ("POST", "games/<key>/reply"): _reply,
    ("POST", "games/<key>/undo"): _undo,
    ("GET", "games/<key>/analysis"): _analysis,
}


def answer(lobby: Lobby, method: str, path: str, values: Mapping[str, Any]) -> Answer:
    """For the `path` after api/, and the `values` of the query or the body.

    Raises UserError. A RequestError has its HTTP status as `code`, and any other stands for 400.
    """
    for (its_method, pattern), route in ROUTES.items():
        found = re.fullmatch(pattern.replace("<key>", "([^/]+)"), path)
        if found and method == its_method:
            return route(lobby, *found.groups(), **values)
    raise RequestError(404, f"There is nothing at {path[:100]}.")
