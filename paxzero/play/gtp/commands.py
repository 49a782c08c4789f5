"""What each GTP command does to the game in progress."""

import functools
import inspect
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import scipy.ndimage

import paxzero
from paxzero.analysis.searcher import SearchLimit
from paxzero.base.errors import UserError
from paxzero.notation import sgf
from paxzero.notation.hand_over import hand_over
from paxzero.notation.history import Move
from paxzero.notation.pictures import draw_board
from paxzero.notation.standard_rules import standard_rules
from paxzero.notation.written_moves import format_move, read_action
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.gtp.clock import Clock
from paxzero.play.gtp.dead_stones import dead_chains, without_pointless_moves
from paxzero.play.gtp.handicap import fixed_points, most_fixed_stones
from paxzero.play.gtp.lz_analysis import info_lines
from paxzero.play.gtp.table import Table, stones_of
from paxzero.play.levels import Level
from paxzero.play.review import win_chance

_COLOURS = {"b": 0, "black": 0, "w": 1, "white": 1}
_MOVES_BEFORE_RESIGNING = 3

Stream = Callable[[Callable[[], bool]], Iterator[str]]
"""An answer that goes on, a line at a time, until the function that it is given says to stop."""


class GtpCommands:
    """Each `_do_` method is a command. It raises UserError to fail."""

    def __init__(self, game: GameInProgress, resign_below: float, has_fixed_limit: bool) -> None:
        """If it `has_fixed_limit`, a clock can only shorten the level's search."""
        self._game, self._resign_below, self._has_fixed_limit = game, resign_below, has_fixed_limit
        self._level, self._clock = game.level, Clock()
        self._size = standard_rules(game.model.env).size or 0
        self._table = Table(game)
        self._commands = {
            re.sub("^(kgs|lz)_", r"\1-", name.removeprefix("_do_")): getattr(self, name)
            for name in vars(type(self))
            if name.startswith("_do_")
        }
        self._hopeless = [0, 0]  # for each player, the moves in a row with hardly a chance
        # Compile now, and not on the clock.
        searcher = game.searcher
        (board,) = searcher.referee.play([hand_over(game.board)], [0])
        for count in (game.level.num_simulations, *[math.inf] * (not has_fixed_limit)):
            searcher.search(board, SearchLimit(count, seconds=0))

    def obey(self, name: str, arguments: list[str]) -> str | Stream:
        """The answer."""
        if name not in self._commands:
            raise UserError("unknown command")
        try:
            inspect.signature(self._commands[name]).bind(*arguments)
        except TypeError:
            raise UserError("syntax error") from None
        return self._commands[name](*arguments) or ""

    def _do_protocol_version(self) -> str:
        return "2"

    def _do_name(self) -> str:
        return "paxzero"

    def _do_version(self) -> str:
        """Lizzie takes the first word for Leela Zero's version, and objects to one below 0.15."""
        return f"0.17 (Leela Zero's dialect of GTP), paxzero {paxzero.__version__}"

    def _do_known_command(self, name: str) -> str:
        return str(name.lower() in self._commands).lower()

    def _do_list_commands(self) -> str:
        return "\n".join(self._commands)

    def _do_quit(self, *_: str) -> None:
        pass

    def _do_boardsize(self, size: str) -> None:
        if _number(size, whole=True) != self._size:
            raise UserError("unacceptable size")
        self._do_clear_board()

    def _do_clear_board(self) -> None:
        self._set_up([], [])
        self._clock.restart()

    def _do_komi(self, komi: str) -> None:
        self._table.set_up(self._table.fixed, self._table.moves, _number(komi))

    def _do_play(self, colour: str, vertex: str) -> None:
        player, action = _player(colour), read_action(self._game.board, vertex)
        if action is None or vertex.startswith("@"):
            is_vertex = vertex[:1].isalpha() and vertex[0] not in "iI" and vertex[1:].isdecimal()
            raise UserError("illegal move" if is_vertex else "syntax error")
        self._table.play(Move(player, action))

    def _do_genmove(self, colour: str) -> str:
        return self._move(_player(colour), cleans_up=False)

    def _do_kgs_genmove_cleanup(self, colour: str) -> str:
        return self._move(_player(colour), cleans_up=True)

    def _do_reg_genmove(self, colour: str) -> str:
        board, self._game.level = self._table.with_turn(_player(colour)), self._level
        action = self._game.choose().action
        self._table.replay()
        return format_move(board, action)

    def _do_lz_analyze(self, *words: str) -> Stream:
        """[colour] [interval] centiseconds. Leela Zero's further options are ignored."""
        has_colour = bool(words) and words[0].lower() in _COLOURS
        player = _player(words[0]) if has_colour else self._game.board.player
        rest = [word for word in words[has_colour:] if word.lower() != "interval"]
        seconds = max(int(rest[0]) / 100, 0.05) if rest and rest[0].isdecimal() else 1
        board = self._table.with_turn(player)
        self._table.replay()
        return functools.partial(info_lines, self._game.searcher, board, seconds)

    def _do_undo(self) -> None:
        if not self._table.moves:
            raise UserError("cannot undo")
        self._set_up(self._table.fixed, self._table.moves[:-1])

    def _do_showboard(self) -> str:
        return "\n" + "\n".join(filter(str.strip, draw_board(self._game.board).splitlines()))

    def _do_final_score(self) -> str:
        return sgf.describe_score(self._game.board)

    def _do_final_status_list(self, status: str) -> str:
        """A stone in seki counts as alive."""
        if (status := status.lower()) not in ("alive", "dead", "seki"):
            raise UserError("syntax error")
        board, dead = self._game.board, self._dead_chains()
        alive = set(np.flatnonzero(stones_of(board)).tolist()).difference(*dead)
        groups = {"dead": dead, "alive": [sorted(alive)], "seki": []}[status]
        return "\n".join(self._vertices(points) for points in groups)

    def _do_loadsgf(self, name: str, move_number: str | None = None) -> None:
        before = _number(move_number, whole=True) if move_number else math.inf
        try:
            path = Path(os.path.expanduser(name))
            record = sgf.read(path, self._game.model.env, self._game.encoding)
            entries, starts = record.position.moves, record.position.move_starts
            end = starts[int(max(before, 1)) - 1] if before <= len(starts) else len(entries)
            first = min(starts[0] if starts else end, end)
            fixed, moves = (self._as_moves(entries, r) for r in (range(first), range(first, end)))
            self._set_up(fixed, moves, record.game_args.get("komi"))
        except UserError as error:
            print(error, file=sys.stderr)  # the protocol fixes the answer's words
            raise UserError("cannot load file") from None

    def _do_set_free_handicap(self, *vertices: str) -> None:
        points = {read_action(self._game.board, vertex) for vertex in vertices}
        self._check_empty()
        on_the_board = set(range(self._size**2))
        if not (2 <= len(vertices) == len(points) and points < on_the_board):
            raise UserError("bad vertex list")
        self._set_up([Move(0, point or 0) for point in points], [])

    def _do_fixed_handicap(self, count: str) -> str:
        return self._place_handicap(int(_number(count, whole=True)), most_fixed_stones(self._size))

    def _do_place_free_handicap(self, count: str) -> str:
        return self._place_handicap(int(_number(count, whole=True)), self._size**2 - 1)

    def _do_kgs_time_settings(self, system: str, *numbers: str) -> None:
        match system.lower(), [_number(text) for text in numbers]:
            case "none", []:
                self._clock = Clock()
            case "absolute", [main]:
                self._clock = Clock(main, 0, 0)
            case "canadian", [main, period, stones]:
                self._clock = Clock(main, period, int(stones))
            case "byoyomi", [main, period, _]:
                self._clock = Clock(main, period, 1, counts_periods=True)
            case _:
                raise UserError("syntax error")

    def _do_time_settings(self, main: str, period: str, stones: str) -> None:
        self._clock = Clock(_number(main), _number(period), int(_number(stones, whole=True)))

    def _do_time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clock.set_left(_player(colour), _number(seconds), int(_number(stones, whole=True)))

    def _as_moves(self, entries: list[str], part: range) -> list[Move]:
        """In a list with hand-overs, the colours simply alternate."""
        actions = ((i % 2, read_action(self._game.history[0], entries[i])) for i in part)
        return [Move(player, action) for player, action in actions if action is not None]

    def _set_up(self, fixed: list[Move], moves: list[Move], komi: float | None = None) -> None:
        self._table.set_up(fixed, moves, komi)
        self._hopeless = [0, 0]

    def _move(self, player: int, cleans_up: bool) -> str:
        """One that `cleans_up` does not pass while dead stones of the other colour stand."""
        began, game, board = time.monotonic(), self._game, self._table.with_turn(player)
        seconds = self._clock.seconds_for_move(player, moves_ahead=board.legal.sum() * 0.6)
        follows_clock = seconds < math.inf and not self._has_fixed_limit
        game.level = Level(math.inf, seconds) if follows_clock else self._level
        action, report = game.choose(seconds)
        is_hopeless = win_chance(board, report.analysis.value) < self._resign_below
        self._hopeless[player] = (self._hopeless[player] + 1) * is_hopeless
        # Early on, a low value says more about the komi or the network than about the game.
        is_late = len(self._table.moves) > self._size**2 / 4
        if self._hopeless[player] >= _MOVES_BEFORE_RESIGNING and is_late:
            return "resign"
        if cleans_up and action == self._size**2:
            theirs = stones_of(board) == (1 if player else -1)
            if dead := [p for chain in self._dead_chains() for p in chain if theirs[p]]:
                action = self._likeliest_stone(player, beside=dead)
        self._table.play(Move(player, action))
        self._clock.charge(player, time.monotonic() - began)
        return format_move(board, action)

    def _likeliest_stone(self, player: int, beside: Sequence[int] = ()) -> int:
        """The network's choice of a point that fills no eye, next to those `beside` if it can."""
        board = self._table.with_turn(player)
        policy = np.array(self._game.searcher.search(board, SearchLimit(0)).analysis.policy)
        worthwhile = without_pointless_moves(board).legal[:-1]
        points = np.arange(self._size**2).reshape(self._size, -1)
        is_near = scipy.ndimage.binary_dilation(np.isin(points, beside)).reshape(-1)
        return int(np.argmax(np.append(worthwhile * (1 + is_near + policy[:-1]), 0.5)))

    def _dead_chains(self) -> list[list[int]]:
        if not stones_of(self._game.board).any():
            return []
        self._table.forget_the_past()  # so that the random games have moves enough
        dead = dead_chains(self._game.board)
        self._table.replay()
        return dead

    def _place_handicap(self, count: int, most: int) -> str:
        """On the fixed points, and then where the network likes."""
        self._check_empty()
        if not 2 <= count <= most:
            raise UserError("invalid number of stones")
        points = fixed_points(self._size, min(count, most_fixed_stones(self._size)))
        self._set_up([Move(0, point) for point in points], [])
        while len(points) < count and (point := self._likeliest_stone(0)) < self._size**2:
            self._table.play(Move(0, point))
            points.append(point)
        self._set_up([Move(0, point) for point in points], [])
        return self._vertices(points)

    def _check_empty(self) -> None:
        if self._table.fixed or self._table.moves:
            raise UserError("board not empty")

    def _vertices(self, points: list[int]) -> str:
        return " ".join(format_move(self._game.board, point) for point in points)


def _player(colour: str) -> int:
    if colour.lower() not in _COLOURS:
        raise UserError("syntax error")
    return _COLOURS[colour.lower()]


def _number(text: str, whole: bool = False) -> float:
    try:
        number = float(text)
    except ValueError:
        raise UserError("syntax error") from None
    if not math.isfinite(number) or (whole and not text.isdecimal()):
        raise UserError("syntax error")
    return number
