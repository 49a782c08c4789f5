"""Hex and Othello in SGF, where a cell is a letter and a number, and Little Golem's Hex."""

import functools
import re
import string
from collections.abc import Sequence

import numpy as np
import pysgf

from paxzero.base.errors import UserError
from paxzero.kit.board_text import write_board
from paxzero.notation.history import History
from paxzero.notation.result_text import states_nothing
from paxzero.notation.sgf_text import Line, game_info
from paxzero.notation.standard_rules import HEX, StandardRules
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.written_game import WrittenGame
from paxzero.notation.written_moves import WrittenPosition, write_moves

_COLOURS = "BW"
_SWAPS = ("swap", "swap-pieces", "swap-sides")
_CONCESSIONS = ("resign", "forfeit")
_TWO_LETTERS = re.compile("[a-z]{2}")


def looks_like_hex(line: Line) -> bool:
    """For a record that does not name its game, as Little Golem's do not."""
    nodes, moves = line.nodes, _moves(line)
    is_from_little_golem = _is_from_little_golem(nodes)
    event = re.match(r"([a-z]+)[0-9]*\.", game_info(nodes, "EV"))  # such as hex.ch.32.2.1
    if event and (event[1] == "hex" or is_from_little_golem):
        return event[1] == "hex"
    white_begins = bool(moves) and moves[0][0] == 1 and "AB" not in nodes[0].properties
    return (is_from_little_golem and white_begins) or any(
        text in _SWAPS or re.fullmatch("[a-z][0-9]+", text) for _, text in moves[:2]
    )


def follow(line: Line, rules: StandardRules, origin: str, results: ResultReader) -> WrittenGame:
    """One game's main line. Black is the first player."""
    nodes, moves = line.nodes, _moves(line)
    stones, result = _set_up_stones(nodes, rules), game_info(nodes, "RE")
    if moves and _TWO_LETTERS.fullmatch(moves[0][1]) and rules.name == HEX and stones is None:
        # Little Golem marks the first player's moves W, though PB and RE[B] are that player's.
        # Anywhere else, the result goes by the colours of the moves.
        if moves[0][0] and not _is_from_little_golem(nodes):
            result = _for_the_other_colour(result)
        moves = [(colour ^ moves[0][0], text) for colour, text in moves]
    if moves and moves[-1][1] in _CONCESSIONS:
        *moves, (loser, _) = moves
        result = f"{_COLOURS[1 - loser]}+" if states_nothing(result) else result
    stated = next((n.get_property("PL") for n in reversed(nodes) if "PL" in n.properties), "B")
    first = moves[0][0] if moves else int(stated.strip().upper() in ("W", "2"))
    if stones is None and first and rules.name == HEX:
        stones = np.zeros((rules.size or 0,) * 2, int)

    if rules.name == HEX:
        # Where the players change colours, the second goes on as Black, who began.
        have_changed = _have_changed_colours(moves)
        names = _hex_moves(moves, have_changed)
        result = _for_the_other_colour(result) if have_changed else result
    else:
        names = ["pass" if text in ("", "pa", "tt") else _cell(text) for _, text in moves]
    board = None if stones is None else write_board(stones, first)
    position = WrittenPosition(names, origin, None, range(len(names)), True, board)
    return WrittenGame(position, {}, StatedResult.of(result, (), results))


def _is_from_little_golem(nodes: Sequence[pysgf.GoNode]) -> bool:
    return "littlegolem" in game_info(nodes, "SO")


def _for_the_other_colour(result: str) -> str:
    return _COLOURS[result[0] == "B"] + result[1:] if re.match("[BW]", result) else result


def _moves(line: Line) -> list[tuple[int, str]]:
    """Each with its colour, 0 for Black."""
    return [(int(colour == "W"), text.lower()) for colour, text in line.moves]


@functools.lru_cache(4096)
def _cell(text: str) -> str:
    """Such as d3, also for two letters as Go has them."""
    is_two_letters = _TWO_LETTERS.fullmatch(text)
    return f"{text[0]}{string.ascii_lowercase.index(text[1]) + 1}" if is_two_letters else text


def _place(text: str) -> tuple[int, int]:
    """A cell's row and column, from 0."""
    if not (cell := re.fullmatch("([a-z]{1,2})([0-9]{1,2})", _cell(text.strip().lower()))):
        raise UserError(f"{text[:20]!r} is not a cell.")
    column = 0
    for letter in cell[1]:
        column = 26 * column + string.ascii_lowercase.index(letter) + 1
    return int(cell[2]) - 1, column - 1


def _set_up_stones(nodes: Sequence[pysgf.GoNode], rules: StandardRules) -> np.ndarray | None:
    """[size, size] with 1 for Black and -1 for White, if the record places any."""
    size, stones, has_moved = rules.size or 0, None, False
    for node in nodes:
        for name, stone in (("AB", 1), ("AW", -1), ("AE", 0)):
            for text in node.properties.get(name, ()):
                if has_moved:
                    raise UserError("it adds or removes stones in mid-game, which no move can do.")
                if not all(0 <= number < size for number in _place(text)):
                    raise UserError(f"{name}[{text:.20}] is off the board.")
                stones = np.zeros((size, size), int) if stones is None else stones
                stones[_place(text)] = stone
        has_moved |= not node.properties.keys().isdisjoint(_COLOURS)
    return stones


def _have_changed_colours(moves: Sequence[tuple[int, str]]) -> bool:
    """Some programs write swap-pieces for this too, but the same colour then moves again."""
    if len(moves) < 2 or moves[1][1] not in _SWAPS:
        return False
    return moves[2][0] == moves[1][0] if len(moves) > 2 else moves[1][1] == "swap-sides"


def _hex_moves(moves: Sequence[tuple[int, str]], have_changed_colours: bool) -> list[str]:
    """The game's swap mirrors the stone. After a change of colours, so must every later move."""
    names = []
    for index, (colour, text) in enumerate(moves):
        is_mirrored = have_changed_colours and index > 1
        if colour != (moves[0][0] + index + is_mirrored) % 2:
            raise UserError(f"move {index + 1} is a second one in a row by the same player.")
        if is_mirrored:
            row, column = _place(text)
            text = f"{string.ascii_lowercase[row]}{column + 1}"
        names.append("swap" if text in _SWAPS else _cell(text))
    return names


def nodes_of(history: History) -> list[dict[str, str]]:
    """The properties of each move's node."""
    names = ("swap-pieces" if name == "swap" else name for name in write_moves(history))
    return [{_COLOURS[board.player]: name} for board, name in zip(history, names, strict=False)]
