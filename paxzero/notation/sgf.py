"""Go games in the Smart Game Format, FF[4]."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import jax
import pysgf

import paxzero
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.notation.history import Ending, History, moves_of
from paxzero.notation.referee import Board
from paxzero.notation.result_text import normalized
from paxzero.notation.sgf_text import damaged, read_lines
from paxzero.notation.standard_rules import (
    GO,
    StandardRules,
    check_board_size,
    rules_for_format,
    standard_rules,
)
from paxzero.notation.stated_results import ResultReader, StatedResult
from paxzero.notation.written_game import WrittenGame, warn_of_skipping
from paxzero.notation.written_moves import HAND_OVER, WrittenPosition, format_move

SUFFIX = ".sgf"
SUFFIXES = (SUFFIX, ".sgfs")  # KataGo writes the second, with a game on each line
_MAX_MOVES = 2000
_COLOURS = "BW"
_LARGEST_KOMI = 150  # in points. Fox writes hundredths, and so do the files made from its own.
# A number, perhaps a fraction, and a unit. 半 and 반 add a half, and 子 counts stones.
_KOMI = re.compile(
    r"(?P<number>[-+]? ?(\d+\.?\d*|\.\d+))([ 又](?P<fraction>[13]/[24]))? ?(?P<unit>\D*)"
)
_KOMI_UNIT = re.compile(r"([目집点點子]|points?|pts?\.?|moku|komi|stones?)?[半반]?")


def read_games(
    path: Path, env: Enviroment, encoding: str | None = None
) -> Iterator[WrittenGame | UserError]:
    """Each game, or what is wrong with it.

    Stones that are set up before the first move become moves, each with its turn handed over.
    """
    try:
        rules = rules_for_format(env, "SGF", GO)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    results = ResultReader(2, ["sign"], lambda: ("Black", "White"))
    for origin, nodes in read_lines(path, encoding):
        try:
            yield nodes if isinstance(nodes, UserError) else _follow(nodes, rules, origin, results)
        except UserError as error:
            yield UserError(f"{origin}: {error}")
        except (ValueError, IndexError, TypeError) as error:
            yield damaged(origin, error)


def read(path: Path, env: Enviroment, encoding: str | None = None) -> WrittenGame:
    """The file's first game, with a warning if there are more."""
    games = read_games(path, env, encoding)
    if isinstance(first := next(games), UserError):
        raise first
    if next(games, None):
        warn_of_skipping(f"{path} holds several games, and this is the first.")
    return first


def _follow(
    nodes: Sequence[pysgf.GoNode], rules: StandardRules, origin: str, results: ResultReader
) -> WrittenGame:
    root = nodes[0]
    if root.get_property("GM", "1").strip() != "1":
        raise UserError("it is a record of another game than Go.")
    check_board_size(*root.board_size, rules)
    _check_handicap(nodes)
    moves: list[str] = []
    starts: list[int] = []

    def give_turn(colour: str) -> None:
        if _COLOURS[len(moves) % 2] != colour:
            moves.append(HAND_OVER)
        elif moves[-2:] == ["pass"] * 2:  # play went on after two passes
            moves.extend([HAND_OVER] * 2)

    for node in nodes:
        if node.clear_placements or (starts and node.placements):
            raise UserError("it adds or removes stones in mid-game, which no move can do.")
        for point in (*node.get_list_property("B", []), *node.get_list_property("W", [])):
            if len(point.strip()) > 2:  # the parser would read its first two letters
                raise UserError(f"move {len(starts) + 1}, {point[:20]!r}, is not a point.")
        placements = sorted(set(node.placements), key=repr)
        for index, move in enumerate(placements + node.moves):
            if move.coords and not all(0 <= number < root.board_size[0] for number in move.coords):
                raise UserError(f"move {len(starts) + 1} is off the board.")
            give_turn(move.player)
            starts += [len(moves)] * (index >= len(placements))
            moves.append(move.gtp())
        if len(moves) > _MAX_MOVES:
            raise UserError(f"it has more than the limit of {_MAX_MOVES:,} moves.")
    if to_move := nodes[-1].get_property("PL", "").strip().upper():
        give_turn("W" if to_move in ("W", "2") else "B")
    elif moves and not starts:
        give_turn(root.initial_player)
    names = {"black": _info(nodes, "PB"), "white": _info(nodes, "PW")}.items()
    # RE[B] is Black's win, even against a player called B.
    result = StatedResult.of(_info(nodes, "RE"), (n for n in names if len(n[1]) > 1), results)
    position = WrittenPosition(moves, origin, move_starts=starts)
    return WrittenGame(position, _komi(nodes), result, starts[0] if starts else len(moves))


def _info(nodes: Sequence[pysgf.GoNode], name: str) -> str:
    """A property of the whole game, which may stand in any of its nodes."""
    return next((node.get_property(name).strip() for node in nodes if name in node.properties), "")


def _check_handicap(nodes: Sequence[pysgf.GoNode]) -> None:
    """HA only counts the stones. Servers differ in where they put them."""
    count = nodes[0].handicap
    stones = (stone for node in nodes for stone in node.move_with_placements)
    placed = len(list(itertools.takewhile(lambda stone: stone.player == "B", stones)))
    if count > 1 and placed < 2:
        raise UserError(
            f"it has a handicap of {count}, but does not say where those stones are. Add them "
            f"after HA[{count}], as in AB[cg][gc]."
        )


def _komi(nodes: Sequence[pysgf.GoNode]) -> dict[str, float]:
    if not (text := _info(nodes, "KM")):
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


def dump(history: History, ending: Ending) -> bytes:
    """The content of a file."""
    last, (players, loser, by_forfeit) = history[-1], ending
    header = {"FF": 4, "GM": 1, "CA": "UTF-8", "AP": f"paxzero:{paxzero.__version__}"}
    rules = standard_rules(last.env)
    header |= {"SZ": rules.size, "KM": f"{rules.komi or 0:g}", "RU": "Chinese"}
    header |= dict(zip(("PB", "PW"), players or (), strict=False))
    if loser is not None:
        header["RE"] = f"{_COLOURS[1 - loser]}+{'F' if by_forfeit else 'R'}"
    elif not last.legal.any():
        header["RE"] = describe_score(last)
    node = root = pysgf.GoNode(properties=header)
    for board, (player, action) in moves_of(history):
        node = node.play(pysgf.Move.from_gtp(format_move(board, action), _COLOURS[player]))
    if len(history) > 1 and last.last_action is None:  # the turn was handed over
        pysgf.GoNode(parent=node, properties={"PL": _COLOURS[last.player]})
    return f"{root.sgf()}\n".encode(errors="replace")


def describe_score(board: Board) -> str:
    """Such as W+2.5, as SGF and GTP write it. Without the game's `score_lead`, only who has won."""
    if not has_hook(board.env, "score_lead"):
        return f"{_COLOURS[board.totals[0] < 0]}+" if board.totals[0] else "0"
    lead = float(_score_lead(board.env))
    return f"{_COLOURS[lead < 0]}+{abs(lead):g}" if lead else "0"


@jax.jit
def _score_lead(env: Enviroment) -> jax.Array:
    return env.score_lead()
