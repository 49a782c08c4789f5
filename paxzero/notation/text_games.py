"""Games in a text file: a line of moves or a board for each, or a row in a table with a header."""

import csv
import itertools
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from paxzero.base.errors import UserError
from paxzero.notation.numbering import renumbered
from paxzero.notation.referee import Board
from paxzero.notation.result_text import NUMBER_CONVENTIONS, Names, states_nothing
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.tables import Header, find_header, split_cells
from paxzero.notation.typed_moves import as_whole_number
from paxzero.notation.written_boards import board_position, reads_as_a_board, with_board_apart
from paxzero.notation.written_game import WrittenGame
from paxzero.notation.written_moves import (
    WrittenPosition,
    numbering_of,
    reads_as_moves,
    typed_position,
)
from paxzero.storage import files

SUFFIXES = (".txt", ".csv", ".tsv")
BOARD_SUFFIXES = (".obf", ".epd", ".fen")  # a board on each line
MAX_BYTES = 16 * 2**20
_MAX_LINE = 2**20
# Empty, a comment (a spreadsheet's #REF! is none), a code fence, or Excel's note of the separator
_NO_GAME = re.compile(r'[\s,;"|]*+($|#+(\s|$)|```|sep=)')
_PADDING = ("", "nan", "na", "n/a", "null")  # in the columns after a game's last move


class _Row(NamedTuple):
    moves: str
    result: str = ""
    players: Names = ()
    game_args: Mapping[str, Any] = {}
    board: str | None = None


def read_games(
    path: Path, start: Board, arguments: Collection[str]
) -> list[WrittenGame | UserError]:
    """Each game from `start`, or what is wrong with its line. `arguments` name the game's.

    Raises UserError if the file as a whole is unclear.
    """
    lines = _read_lines(path)
    try:
        found = dict(_rows(lines, start, arguments, path.suffix.lower() in BOARD_SUFFIXES))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    if not found:
        raise UserError(f"{path} holds no position. Write one a line, such as `start` or `3 3 4`.")

    games: dict[str, WrittenGame | UserError] = {}
    results = ResultReader.for_game(start, NUMBER_CONVENTIONS)
    results.note_texts(row.result for row in found.values() if isinstance(row, _Row))
    for number, row in found.items():
        origin = f"{path}, line {number}"
        try:
            if isinstance(row, UserError):
                raise UserError(f"{origin}: {row}")
            result = StatedResult.of(row.result, row.players, results)
            games[origin] = WrittenGame(_position(row, origin, start), row.game_args, result)
        except UserError as error:
            games[origin] = error
    return _with_one_numbering(games, start)


def _rows(
    lines: Sequence[str], start: Board, arguments: Collection[str], are_boards: bool
) -> Iterator[tuple[int, _Row | UserError]]:
    """By the number of their line."""
    if are_boards:
        return (
            (number, _Row("", board=line))
            for number, line in enumerate(lines, start=1)
            if not _NO_GAME.match(line) and not line.lstrip().startswith(("%", "#", ";", "//"))
        )

    def begins_a_game(cell: str) -> bool:
        return reads_as_moves(start, cell) or reads_as_a_board(start, cell)

    header = find_header(lines, begins_a_game, arguments, len(start.totals))
    return _table_rows(lines, header) if header else _bare_rows(lines, start)


def _position(row: _Row, origin: str, start: Board) -> WrittenPosition:
    typed = typed_position(row.moves, origin)
    if row.board is None:
        return with_board_apart(typed, start)
    given = board_position(row.board, origin)
    return given._replace(moves=given.moves + typed.moves)


def _read_lines(path: Path) -> list[str]:
    text = files.read_text(path, MAX_BYTES)
    if re.match(r"\s*+\[?\s*+\{", text):
        raise UserError(f"{path} is JSON. Give each game a file with a name that ends in .json.")
    lines = text.splitlines()
    for number, line in enumerate(lines, start=1):
        if len(line) > _MAX_LINE:
            raise UserError(f"{path}, line {number} is longer than the limit of 1 MiB.")
    return lines


def _table_rows(lines: Sequence[str], header: Header) -> Iterator[tuple[int, _Row | UserError]]:
    """By the number of their line."""
    below = (f"{line}\n" for line in lines[header.line + 1 :])
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            number = header.line + 1 + reader.line_num
            line = lines[number - 1]
            is_empty = len(cells) < 2 or not "".join(cells).strip() or line.startswith("#")
            if not (is_empty and _NO_GAME.match(line)) and line != lines[header.line]:
                yield number, _table_row([cell.strip() for cell in cells], header)
    except csv.Error as error:
        raise UserError(f"line {header.line + 1 + reader.line_num} is not CSV ({error}).") from None


def _table_row(cells: list[str], header: Header) -> _Row | UserError:
    columns, cells = header.moves, cells + [""] * (header.width - len(cells))
    if header.width - 1 in columns:  # moves may run on past the header
        columns = columns + list(range(header.width, len(cells)))
    elif any(cells[header.width :]):
        return UserError("it has more cells than the header. Put its moves in quotes.")
    written = [cells[i] for i in columns]
    while written and written[-1].lower() in _PADDING:
        written.pop()
    moves = ",".join(written)
    if re.fullmatch(r"\[.*\]", moves):  # a list, as Python or JSON writes it
        moves = moves[1:-1].replace("'", "")
    board = cells[header.board] if header.board is not None else ""
    if not moves and not board:
        return UserError("its cell for the moves is empty.")
    return _Row(
        moves,
        next((cells[i] for i in header.results if not states_nothing(cells[i])), ""),
        tuple((side, cells[i]) for side, i in header.players.items()),
        {name: _value(cells[i]) for name, i in header.game_args.items() if cells[i]},
        board or None,
    )


def _value(cell: str) -> Any:
    try:
        return json.loads(cell.lower().replace(",", "."))
    except (ValueError, RecursionError):
        return cell


def _bare_rows(lines: Sequence[str], start: Board) -> Iterator[tuple[int, _Row | UserError]]:
    """Of a file with no header, by the number of their line."""
    rows = {n: line for n, line in enumerate(lines, start=1) if not _NO_GAME.match(line)}
    empty = min((len(line) - len(line.lstrip(",;\t")) for line in rows.values()), default=0)
    rows = {number: line[empty:] for number, line in rows.items()}
    # A title or a total is no part of the pattern that an index or a header of numbers makes.
    numeric = {number: line for number, line in rows.items() if re.match(r'[ "]*\d', line)}
    if _begins_with_column_numbers(list(numeric.values())):
        number = next(iter(numeric))
        problem = "it could be a game, or the numbers of the columns. Delete it, or use spaces."
        yield number, UserError(problem)
        del rows[number], numeric[number]
    rows |= _without_index(numeric, start)
    yield from ((number, _Row(line)) for number, line in rows.items())


def _begins_with_column_numbers(rows: Sequence[str]) -> bool:
    """As pandas writes them where it leaves out the index."""
    if len(rows) < 2:
        return False
    separator = max(",;\t", key=rows[0].count)
    cells = [_whole(cell) for cell in split_cells(rows[0], separator)]
    is_as_wide = all(row.count(separator) == rows[0].count(separator) for row in rows)
    return len(cells) > 2 and is_as_wide and _counts_up(cells) and cells[0] in (0, 1)


def _without_index(rows: Mapping[int, str], start: Board) -> dict[int, str]:
    """The `rows` without their first column if that numbers them, and else none."""
    parts = [re.split(r"\s*[,;\t]\s*| +", row.strip(), maxsplit=1) for row in rows.values()]
    index = [number for part in parts if len(part) > 1 and (number := _whole(part[0])) is not None]
    if len(index) < max(len(rows), 2) or any(a >= b for a, b in itertools.pairwise(index)):
        return {}
    # One number that is no move proves an index. With gaps it could be a slip, so most must be.
    proof = index[-1] if _counts_up(index) else index[(len(index) - 1) // 2]
    if not any(reads_as_moves(start, str(number)) for number in (proof, proof - 1)):
        return {number: part[1] for number, part in zip(rows, parts, strict=True)}
    widths = {len(re.findall(r"[^\s,;\"]+", row)) for row in rows.values()}
    has_cells = all(re.match(r'\W*[\d.]+"?\s*[,;\t]', row) for row in rows.values())
    is_regular = len(rows) > 2 or len(widths) == 1
    if has_cells and index[0] <= 1 and _counts_up(index) and is_regular and max(widths) > 2:
        raise UserError(
            "its first column counts up, so it could number the rows or hold their first moves. "
            "Delete that column, or write the moves with spaces between them."
        )
    return {}


def _whole(cell: str) -> int | None:
    number = as_whole_number(cell.strip('"'))
    return int(number) if re.fullmatch("[0-9]{1,18}", number) else None


def _counts_up(numbers: Sequence[int | None]) -> bool:
    return all(a is not None and a + 1 == b for a, b in itertools.pairwise(numbers))


def _with_one_numbering(
    games: Mapping[str, WrittenGame | UserError], start: Board
) -> list[WrittenGame | UserError]:
    own = numbering_of(start)
    lines = {o: game.position.moves for o, game in games.items() if isinstance(game, WrittenGame)}
    lines, shift = renumbered(lines, own)
    note = f" (counted from {own.numbers.start - shift})" if shift else ""
    return [
        game._replace(position=game.position._replace(moves=lines[origin], origin=origin + note))
        if isinstance(game, WrittenGame)
        else game
        for origin, game in games.items()
    ]
