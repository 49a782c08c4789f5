"""Finds the header of a table of games, and which of its columns hold what."""

import csv
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.notation.result_text import ORDINALS, normalized
from paxzero.notation.typed_moves import as_whole_number

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 200
# Column names, in lower case and without spaces or punctuation
_ALL_MOVES = re.compile(
    r"(game)?(moves|actions|transcript|sequence)|(move|action)s?(list|sequence|history|string)"
)
_ONE_MOVE = re.compile(r"(move|ply|turn|step|action|m)?([0-9]{1,6})")
_FIRST_BOARD = re.compile(r"fen|epd|obf|(start|starting|initial)(position|board|fen)")
_RESULTS = ("winner", "winnername", "result", "gameresult", "outcome", "scores", "returns")
_SIDES = {  # by the name of a column that says who played them
    **{f"{side}{word}": side for side in ("black", "white") for word in ("", "player", "name")},
    **{f"player{seat + 1}": ordinal for seat, ordinal in enumerate(ORDINALS)},
}
_LABELS = re.compile(r"(game)?(id|no|number)|game|index|row|unnamed0")


class Header(NamedTuple):
    """Columns are counted from 0."""

    line: int  # from 0
    separator: str
    width: int
    moves: list[int]  # one column with all of a game's moves, or one for each move in turn
    results: list[int]  # the first that is filled in counts
    players: dict[str, int]  # for each side
    game_args: dict[str, int]
    board: int | None  # with the board that the moves begin on


def split_cells(line: str, separator: str) -> list[str]:
    """Without the empty ones at its end."""
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell of over 128 KiB, which no header has
        return []
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def find_header(
    lines: Sequence[str],
    begins_with_a_move: Callable[[str], bool],
    arguments: Collection[str],
    num_players: int,
) -> Header | None:
    """None if the `lines` are just moves. `arguments` are the names of the game's.

    Raises UserError for a header that does not say where the moves are.
    """
    header, unclear = None, []
    for number, line in enumerate(lines[:_MOST_TITLE_ROWS]):
        separator, cells = _as_header(line)
        names = [_name(cell) for cell in cells]
        board = next((i for i, name in enumerate(names) if _FIRST_BOARD.fullmatch(name)), None)
        moves = _move_columns(names, cells, begins_with_a_move)
        if not moves and board is None:  # beside moves, these are more likely a rank or a table
            moves = [i for i, name in enumerate(names) if name in ("position", "board")][:1]
        if moves or board is not None:
            results = _RESULTS + ("score",) * (num_players == 1)
            header = Header(
                number,
                separator,
                len(cells),
                moves,
                [names.index(name) for name in results if name in names],
                {_SIDES[name]: i for i, name in enumerate(names) if name in _SIDES},
                _argument_columns(names, arguments),
                board,
            )
            if len(cells) > 1:
                return header
            continue  # a lone "Moves" may be a title above the header
        is_known = any(map(_is_known, cells))
        if any(begins_with_a_move(c) and not (is_known and c.isdigit()) for c in cells):
            break
        below = split_cells("".join(lines[number + 1 : number + 2]), separator)
        if len(cells) > 1 and (is_known or len(below) == len(cells)):
            unclear.append(cells)
    if unclear:
        widest = max(unclear, key=len)
        raise UserError(
            f"its header, {', '.join(widest):.100}, does not say where the moves are. Name their "
            "column `moves`, or give each move a column: `move1`, `move2` and so on."
        )
    return header


def _as_header(line: str) -> tuple[str, list[str]]:
    """Its separator and cells. Only known names may have spaces between them, or be a comment."""
    comment = re.match(r"\s*#+ ", line)
    text = line[comment.end() :] if comment else line
    separator = max(_SEPARATORS, key=text.count)
    words = text.casefold().split()
    if (
        separator not in text
        and all(map(_is_known, words))
        and {"id", "index", *_RESULTS} & set(words)
    ):
        separator = " "
    cells = split_cells(text, separator)
    is_prose = comment and (len(cells) < 2 or not all(map(_is_known, cells)))
    return separator, [] if is_prose else cells


def _name(cell: str) -> str:
    name = as_whole_number(normalized(cell))
    return re.sub(r"[\W_]", "", name) if re.search("[a-z]", name) else name


def _is_known(cell: str) -> bool:
    name = _name(cell)
    return name in (*_RESULTS, *_SIDES) or any(p.fullmatch(name) for p in (_ALL_MOVES, _LABELS))


def _argument_columns(names: Sequence[str], arguments: Collection[str]) -> dict[str, int]:
    columns: Mapping[str, int] = {name.removeprefix("board"): i for i, name in enumerate(names)}
    # A column of names is more likely the players' or the game's own than an argument.
    wanted = {argument: _name(argument).removeprefix("board") for argument in arguments}
    return {a: columns[name] for a, name in wanted.items() if name in columns.keys() - {"name"}}


def _move_columns(
    names: Sequence[str], cells: Sequence[str], begins_with_a_move: Callable[[str], bool]
) -> list[int]:
    whole = [i for i, name in enumerate(names) if _ALL_MOVES.fullmatch(name)]
    found = {i: match for i, name in enumerate(names) if (match := _ONE_MOVE.fullmatch(name))}
    numbered = sorted(found, key=lambda i: int(found[i][2]))
    numbers = [int(found[i][2]) for i in numbered]
    counts_up = any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))
    if counts_up and any(begins_with_a_move(cells[i]) for i in numbered):
        # Such names make a header only beside an index's empty name, or a known one. From 1, an
        # unknown name before them could be a damaged 0.
        before = cells[1 : min(numbered)][-1:] if numbers[0] else []
        counts_up = (not cells[0] or any(map(_is_known, cells))) and all(map(_is_known, before))
    numbered = numbered if counts_up else []
    if len(whole) + bool(numbered) > 1:
        first, second = (cells[i] for i in (whole + numbered)[:2])
        raise UserError(
            f"its columns {first!r} and {second!r} could each hold the moves. Rename one."
        )
    return whole or numbered
