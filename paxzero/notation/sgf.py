"""The Smart Game Format, FF[4]: which game a record is of, and what all games' records share."""

from collections.abc import Iterator
from pathlib import Path

import jax
import pysgf

import paxzero
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.notation import sgf_cells, sgf_go
from paxzero.notation.history import Ending, History
from paxzero.notation.referee import Board
from paxzero.notation.sgf_text import Line, damaged, read_lines
from paxzero.notation.standard_rules import (
    GO,
    HEX,
    OTHELLO,
    StandardRules,
    check_board_size,
    rules_for_format,
    standard_rules,
)
from paxzero.notation.stated_results import ResultReader
from paxzero.notation.written_game import WrittenGame, first_game

SUFFIX = ".sgf"
_LITTLE_GOLEM_S_HEX = ".hsgf"
SUFFIXES = (SUFFIX, ".sgfs", _LITTLE_GOLEM_S_HEX)  # KataGo's .sgfs has a game on each line
GAME_NUMBERS = {GO: 1, OTHELLO: 2, HEX: 11}  # for the property GM
_USUAL_SIZES = {GO: 19, OTHELLO: 8, HEX: 11}
_COLOURS = "BW"


def read_games(
    path: Path, env: Enviroment, encoding: str | None = None
) -> Iterator[WrittenGame | UserError]:
    """Each game, or what is wrong with it."""
    rules = rules_for_format(path, env, "SGF", *GAME_NUMBERS)
    follow = sgf_go.follow if rules.name == GO else sgf_cells.follow
    results = ResultReader(2, ["sign"], lambda: ("Black", "White"))
    for origin, line in read_lines(path, encoding):
        if isinstance(line, UserError):
            yield line
            continue
        try:
            _check_game(line, rules, path)
            yield follow(line, rules, origin, results)
        except UserError as error:
            yield UserError(f"{origin}: {error}")
        except (ValueError, IndexError, TypeError) as error:
            yield damaged(origin, error)


def read(path: Path, env: Enviroment, encoding: str | None = None) -> WrittenGame:
    """The file's first game, with a warning if there are more."""
    return first_game(read_games(path, env, encoding), path)


def _check_game(line: Line, rules: StandardRules, path: Path) -> None:
    root = line.nodes[0]
    if not (number := root.get_property("GM", "").strip()):
        is_hex = path.suffix.lower() == _LITTLE_GOLEM_S_HEX or sgf_cells.looks_like_hex(line)
        number = str(GAME_NUMBERS[HEX if is_hex else GO])
    if number != str(GAME_NUMBERS[rules.name]):
        raise UserError(f"it is a record of another game than {rules.name}.")
    usual = _USUAL_SIZES[rules.name]
    columns, rows = root.board_size if "SZ" in root.properties else (usual, usual)
    check_board_size(columns, rows, rules)


def dump(history: History, ending: Ending) -> bytes:
    """The content of a file."""
    last, (players, loser, by_forfeit) = history[-1], ending
    if history[0].set_up_from is not None:
        raise UserError("This game began from a given board. Save it as .json or .pgn.")
    rules = standard_rules(last.env)
    header = {"FF": 4, "GM": GAME_NUMBERS[rules.name], "CA": "UTF-8"}
    header |= {"AP": f"paxzero:{paxzero.__version__}", "SZ": rules.size}
    if rules.name == GO:
        header |= {"KM": f"{rules.komi or 0:g}", "RU": "Chinese"}
    header |= dict(zip(("PB", "PW"), players or (), strict=False))
    if loser is not None:
        header["RE"] = f"{_COLOURS[1 - loser]}+{'F' if by_forfeit else 'R'}"
    elif last.is_over:
        header["RE"] = describe_score(last)
    node = root = pysgf.GoNode(properties=header)
    for properties in (sgf_go if rules.name == GO else sgf_cells).nodes_of(history):
        node = pysgf.GoNode(parent=node, properties=properties)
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
