"""Go in SGF: its points, set-up stones, handicap and komi."""

import functools
import itertools
import math
import re
from collections.abc import Sequence
from fractions import Fraction

import pysgf

from paxzero.base.errors import UserError
from paxzero.notation.history import History, moves_of
from paxzero.notation.result_text import normalized
from paxzero.notation.sgf_text import Line, game_info
from paxzero.notation.standard_rules import StandardRules, standard_rules
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.written_game import WrittenGame
from paxzero.notation.written_moves import HAND_OVER, WrittenPosition, format_move

_MAX_MOVES = 2000
_COLOURS = "BW"
_LARGEST_KOMI = 150  # in points. Fox writes hundredths, and so do the files made from its own.
# A number, perhaps a fraction, and a unit. 半 and 반 add a half, and 子 counts stones.
_KOMI = re.compile(
    r"(?P<number>[-+]? ?(\d+\.?\d*|\.\d+))([ 又](?P<fraction>[13]/[24]))? ?(?P<unit>\D*)"
)
_KOMI_UNIT = re.compile(r"([目집点點子]|points?|pts?\.?|moku|komi|stones?)?[半반]?")


def follow(line: Line, rules: StandardRules, origin: str, results: ResultReader) -> WrittenGame:
    """One game. Stones that are set up become moves, each with its turn handed over."""
    nodes, size = line.nodes, rules.size or 0
    placed = _set_up_stones(nodes, size)
    _check_handicap(nodes[0].handicap, [*placed, *line.moves])
    moves: list[str] = []
    starts: list[int] = []

    def give_turn(colour: str) -> None:
        if _COLOURS[len(moves) % 2] != colour:
            moves.append(HAND_OVER)
        elif moves[-2:] == ["pass"] * 2:  # play went on after two passes
            moves.extend([HAND_OVER] * 2)

    for colour, point in placed:
        give_turn(colour)
        moves.append(point)
    for colour, text in line.moves:
        give_turn(colour)
        starts.append(len(moves))
        try:
            moves.append(_point(text, size))
        except UserError as error:
            raise UserError(f"move {len(starts)}{error}") from None
    if len(moves) > _MAX_MOVES:
        raise UserError(f"it has more than the limit of {_MAX_MOVES:,} moves.")
    if to_move := nodes[-1].get_property("PL", "").strip().upper():
        give_turn("W" if to_move in ("W", "2") else "B")
    elif moves and not starts:
        give_turn(nodes[0].initial_player)
    names = {"black": game_info(nodes, "PB"), "white": game_info(nodes, "PW")}.items()
    # RE[B] is Black's win, even against a player called B.
    result = StatedResult.of(game_info(nodes, "RE"), (n for n in names if len(n[1]) > 1), results)
    position = WrittenPosition(moves, origin, move_starts=starts)
    return WrittenGame(position, _komi(nodes), result, starts[0] if starts else len(moves))


@functools.lru_cache(4096)
def _point(text: str, size: int) -> str:
    """In GTP's form. The message of a UserError is to follow the move's number."""
    if len(text) > 2:  # the parser would read its first two letters
        raise UserError(f", {text[:20]!r}, is not a point.")
    move = pysgf.Move.from_sgf(text, (size, size))
    if not _is_on_the_board(move, size):
        raise UserError(" is off the board.")
    return move.gtp()


def _is_on_the_board(move: pysgf.Move, size: int) -> bool:
    return all(0 <= number < size for number in move.coords or ())


def _set_up_stones(nodes: Sequence[pysgf.GoNode], size: int) -> list[tuple[str, str]]:
    """Each with its colour."""
    stones, has_moved = list[pysgf.Move](), False
    for node in nodes:
        if node.clear_placements or (has_moved and node.placements):
            raise UserError("it adds or removes stones in mid-game, which no move can do.")
        stones += sorted(set(node.placements), key=repr)
        has_moved |= not node.properties.keys().isdisjoint(_COLOURS)
    if not all(_is_on_the_board(stone, size) for stone in stones):
        raise UserError("a stone that it sets up is off the board.")
    return [(stone.player, stone.gtp()) for stone in stones]


def _check_handicap(count: int, stones: Sequence[tuple[str, str]]) -> None:
    """HA only counts the stones. Servers differ in where they put them."""
    placed = len(list(itertools.takewhile(lambda stone: stone[0] == "B", stones)))
    if count > 1 and placed < 2:
        raise UserError(
            f"it has a handicap of {count}, but does not say where those stones are. Add them "
            f"after HA[{count}], as in AB[cg][gc]."
        )


def _komi(nodes: Sequence[pysgf.GoNode]) -> dict[str, float]:
    if not (text := game_info(nodes, "KM")):
        return {}
    unclear = UserError(f"its komi, KM[{text:.20}], is unclear. Write it in points, as KM[7.5].")
    parts = _KOMI.fullmatch(normalized(text[:40]).replace(",", "."))
    # After a whole number, a unit that is unknown or garbled could be the half.
    if not parts or not ("." in parts["number"] or _KOMI_UNIT.fullmatch(parts["unit"])):
        raise unclear
    komi, unit = float(parts["number"].replace(" ", "")), parts["unit"]
    extra = float(Fraction(parts["fraction"] or 0)) + 0.5 * unit.endswith(("半", "반"))
    komi += math.copysign(extra, komi)
    program = " ".join(nodes[0].get_list_property("AP", []))
    if program.startswith("paxzero"):
        return {"komi": komi}
    if abs(komi) > _LARGEST_KOMI or ("foxwq" in program and abs(komi) >= 50):
        if komi % 25 or abs(komi) >= 1000 or komi == 350:  # 3.5 points, or as many stones?
            raise unclear
        komi /= 100
    # Chinese records count the komi in stones, each worth two points.
    is_in_stones = komi % 0.5 == 0.25 or unit.startswith(("子", "stone"))
    return {"komi": 2 * komi if is_in_stones else komi}


def nodes_of(history: History) -> list[dict[str, str]]:
    """The properties of each move's node."""
    last, shape = history[-1], (standard_rules(history[-1].env).size,) * 2
    nodes = [
        {_COLOURS[player]: pysgf.Move.from_gtp(format_move(board, action).upper()).sgf(shape)}
        for board, (player, action) in moves_of(history)
    ]
    was_handed_over = len(history) > 1 and last.last_action is None
    return nodes + [{"PL": _COLOURS[last.player]}] * was_handed_over
