"""Othello in the Generic Game Format, which the GGS server, NBoard and Edax write.

It looks like SGF, but has all of a game's properties and moves in one node.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.notation.referee import Board
from paxzero.notation.standard_rules import (
    OTHELLO,
    StandardRules,
    check_board_size,
    rules_for_format,
)
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.typed_moves import check_length
from paxzero.notation.written_boards import text_of_board
from paxzero.notation.written_game import WrittenGame, read_collection
from paxzero.notation.written_moves import WrittenPosition

SUFFIX = ".ggf"
_BEGINNING = re.compile(r"\(;\s*(?=[A-Z]+\[)")
_VALUE = r"\[((?:[^\]\\]++|\\.)*+)\]"
_PROPERTY = re.compile(rf"([A-Z]++){_VALUE}")
_WHOLE_GAME = re.compile(rf"(?:[A-Z]++{_VALUE}\s*+)*+;\s*\)")
_BLACK_S_LEAD = re.compile(r"([-+]?[0-9]{1,4}(?:\.[0-9]*)?)(?::[a-z])?")  # :r resigned, :t on time


def read_games(path: Path, start: Board) -> Iterator[WrittenGame | UserError]:
    """Each game, or what is wrong with it."""
    rules = rules_for_format(path, start.env, "GGF", OTHELLO)
    results, usual_board = ResultReader(2, ["sign"], tuple), text_of_board(start)
    games = _BEGINNING.split(read_collection(path))[1:]
    if not games:
        raise UserError(f"{path} holds no game in GGF, which begins with (;GM[Othello].")
    for number, text in enumerate(games, start=1):
        origin = f"{path}, game {number}"
        try:
            moves, board, result = _read(text, rules)
            check_length(len(moves), "it")
        except UserError as error:
            yield UserError(f"{origin}: {error}")
            continue
        board = None if board == usual_board else board
        position = WrittenPosition(moves, origin, None, range(len(moves)), True, board)
        yield WrittenGame(position, {}, StatedResult.of(result, (), results))


def _read(text: str, rules: StandardRules) -> tuple[list[str], str | None, str]:
    """The moves, the board that they begin on, and the result."""
    if not (whole := _WHOLE_GAME.match(text)):
        raise UserError("it is damaged, or breaks off before its closing ;).")
    found = _PROPERTY.findall(whole[0])
    info = {name: value.strip() for name, value in found if len(name) > 1}
    if info.get("GM", "othello").lower() not in ("othello", "reversi"):
        raise UserError(f"it is a record of {info['GM'][:40]!r}, not of Othello.")
    # The type has the board's size, and letters: a for anti, k for komi, r for a random start.
    kind = info.get("TY", "").lower()
    if "a" in kind:
        raise UserError(f"it is a game of anti-Othello, TY[{kind:.20}], which fewer discs win.")
    size = re.search("[0-9]{1,3}", info.get("BO") or kind)
    if size:
        check_board_size(int(size[0]), int(size[0]), rules)
    cells = re.sub(r"[\s0-9]", "", info.get("BO", "")).replace("*", "X")
    # A move may have an evaluation and a time after it, as in B[d3/1.50/0.2].
    moves = [value.partition("/")[0].strip() for name, value in found if name in ("B", "W")]
    result = info.get("RE", "")
    if lead := _BLACK_S_LEAD.fullmatch(result):
        result = "" if "k" in kind else lead[1]  # with komi, it is not the result of our rules
    return (
        ["pass" if move.lower() == "pa" else move for move in moves],
        f"{cells[:-1]} {cells[-1]}" if cells else None,
        result,
    )
