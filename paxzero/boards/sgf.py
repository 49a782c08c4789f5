"""Go games in the Smart Game Format, FF[4]."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import pysgf

import paxzero
from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.boards.hand_over import can_hand_over
from paxzero.boards.history import History, moves_of
from paxzero.boards.notation import HAND_OVER, WrittenPosition, format_move
from paxzero.boards.referee import Board
from paxzero.storage import files

SUFFIX = ".sgf"
_MAX_BYTES = 256 * 2**10  # the parser's time grows with the square of this
_MAX_MOVES = 2000
_COLOURS = "BW"


class SgfGame(NamedTuple):
    """The main line of a file's first game."""

    position: WrittenPosition
    game_args: dict[str, float]  # the komi, if the file has one


def is_go(env: Enviroment) -> bool:
    """Does it have what SGF and GTP need? Its `shape` and notation are then a Go board's too."""
    return can_hand_over(env) and hasattr(env, "komi") and hasattr(env, "score")


def read(path: Path, env: Enviroment) -> SgfGame:
    """Stones that are set up before the first move become moves, each with its turn handed over."""
    if not is_go(env):
        raise UserError(f"{path} is a Go record, but the model plays {type(env).__name__}.")
    # Latin-1 is the format's default, where pysgf would guess.
    encoding = None if b"CA[" in files.read_bytes(path, _MAX_BYTES) else "latin-1"
    try:
        nodes = [pysgf.GoGame.from_file(str(path), encoding).root]
        while nodes[-1].children:
            nodes.append(nodes[-1].children[0])
        return _follow(nodes, env, path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except (pysgf.ParseError, ValueError, IndexError, TypeError, RecursionError) as error:
        detail = " ".join(ascii(str(error))[1:-1].removeprefix("Parse Error:").split())
        raise UserError(f"{path} is damaged, or is not SGF ({detail:.100}).") from None


def _follow(nodes: Sequence[pysgf.GoNode], env: Enviroment, path: Path) -> SgfGame:
    root = nodes[0]
    if root.get_property("GM", "1").strip() != "1":
        raise UserError("it is a record of another game than Go.")
    if root.board_size != env.shape:
        sizes = ("x".join(map(str, shape)) for shape in (root.board_size, env.shape))
        raise UserError("its board is {}, but the model's is {}.".format(*sizes))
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
        placements = sorted(set(node.placements), key=repr)
        for index, move in enumerate(placements + node.moves):
            if move.coords and not all(0 <= number < env.shape[0] for number in move.coords):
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
    komi = str(root.get_property("KM", "")).strip().replace(",", ".")
    position = WrittenPosition(moves, str(path), move_starts=starts)
    return SgfGame(position, {"komi": float(komi)} if komi else {})


def dump(history: History, players: tuple[str, str] | None, loser: int | None) -> bytes:
    """The content of a file. `loser` is whoever resigned or forfeited."""
    last = history[-1]
    header = {"FF": 4, "GM": 1, "CA": "UTF-8", "AP": f"paxzero:{paxzero.__version__}"}
    header |= {"SZ": last.env.shape[0], "KM": f"{last.env.komi:g}", "RU": "Chinese"}
    header |= dict(zip(("PB", "PW"), players or (), strict=False))
    if loser is not None:
        header["RE"] = f"{_COLOURS[1 - loser]}+R"
    elif not last.legal.any():
        header["RE"] = describe_score(last)
    node = root = pysgf.GoNode(properties=header)
    for board, (player, action) in moves_of(history):
        node = node.play(pysgf.Move.from_gtp(format_move(board, action), _COLOURS[player]))
    if len(history) > 1 and last.last_action is None:  # the turn was handed over
        pysgf.GoNode(parent=node, properties={"PL": _COLOURS[last.player]})
    return f"{root.sgf()}\n".encode(errors="replace")


def describe_score(board: Board) -> str:
    """Such as W+2.5, as SGF and GTP write it."""
    lead = float(_score(board.env))
    return f"{_COLOURS[lead < 0]}+{abs(lead):g}" if lead else "0"


@jax.jit
def _score(env: Enviroment) -> jax.Array:
    return env.score()
