"""The .wtb files of WTHOR, the French Othello federation's database of tournament games."""

import struct
from collections.abc import Iterator
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.notation.referee import Board
from paxzero.notation.standard_rules import OTHELLO, rules_for_format
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.written_game import MAX_COLLECTION_BYTES, WrittenGame
from paxzero.notation.written_moves import WrittenPosition
from paxzero.storage import files

SUFFIX = ".wtb"
_HEADER = struct.Struct("<4x I 4x B 3x")  # the number of games, and the board's size or 0 for 8
_GAME = struct.Struct("<6x B x 60s")  # Black's discs at the end, and the moves without the passes
_CELLS = {10 * row + i + 1: f"{c}{row}" for row in range(1, 9) for i, c in enumerate("abcdefgh")}


def read_games(path: Path, start: Board) -> Iterator[WrittenGame | UserError]:
    """Each game, with the result that was played and not the theoretical one."""
    rules = rules_for_format(path, start.env, "WTHOR", OTHELLO)
    content = files.read_bytes(path, MAX_COLLECTION_BYTES)
    count, size = _HEADER.unpack_from(content.ljust(_HEADER.size))
    if size == 10 or rules.size != 8:
        raise UserError(f"{path}: paxzero reads WTHOR only for a board of 8x8.")
    if not count or len(content) != _HEADER.size + count * _GAME.size:
        raise UserError(f"{path} is damaged, or is not WTHOR: its length does not fit its header.")
    results = ResultReader(2, ["sign"], tuple)
    for number, (discs, codes) in enumerate(_GAME.iter_unpack(content[_HEADER.size :]), start=1):
        moves = [_CELLS.get(code) or f"<{code}>" for code in codes.rstrip(b"\0")]
        position = WrittenPosition(moves, f"{path}, game {number}", None, range(len(moves)), True)
        yield WrittenGame(position, {}, StatedResult.of(f"{discs}-{64 - discs}", (), results))
