"""What each GTP command does to the game in progress."""

import inspect
import math
import os
import sys
import time
from pathlib import Path

import jax
import numpy as np

import paxzero
from paxzero.analysis.searcher import SearchLimit
from paxzero.base.errors import UserError
from paxzero.boards import sgf
from paxzero.boards.hand_over import hand_over
from paxzero.boards.history import Move, moves_of
from paxzero.boards.notation import WrittenPosition, draw_board, format_move, read_action
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.gtp.clock import Clock
from paxzero.play.levels import Level
from paxzero.play.review import win_chance
from paxzero.storage.models import Model, with_game_args

_COLOURS = {"b": 0, "black": 0, "w": 1, "white": 1}
_MOVES_BEFORE_RESIGNING = 3
_MOST_MOVES = 2000


class GtpCommands:
    """Each `_do_` method is a command. It raises UserError to fail."""

    def __init__(self, game: GameInProgress, resign_below: float, has_fixed_limit: bool) -> None:
        """If it `has_fixed_limit`, a clock can only shorten the level's search."""
        self._game, self._resign_below, self._has_fixed_limit = game, resign_below, has_fixed_limit
        self._level, self._size, self._clock = game.level, game.model.env.shape[0], Clock()
        self._names = [name[4:] for name in vars(type(self)) if name.startswith("_do_")]
        self._fixed: list[Move] = []  # handicap and set-up stones, which undo leaves alone
        self._moves: list[Move] = []
        self._hopeless = [0, 0]
        self._compile()

    def obey(self, name: str, arguments: list[str]) -> str:
        """The answer."""
        if name not in self._names:
            raise UserError("unknown command")
        command = getattr(self, f"_do_{name}")
        try:
            inspect.signature(command).bind(*arguments)
        except TypeError:
            raise UserError("syntax error") from None
        return command(*arguments) or ""

    def _do_protocol_version(self) -> str:
        return "2"

    def _do_name(self) -> str:
        return "paxzero"

    def _do_version(self) -> str:
        return paxzero.__version__

    def _do_known_command(self, name: str) -> str:
        return str(name.lower() in self._names).lower()

    def _do_list_commands(self) -> str:
        return "\n".join(self._names)

    def _do_quit(self, *_: str) -> None:
        pass

    def _do_boardsize(self, size: str) -> None:
        if _number(size, whole=True) != self._size:
            raise UserError("unacceptable size")
        self._do_clear_board()

    def _do_clear_board(self) -> None:
        self._fixed, self._moves, self._hopeless = [], [], [0, 0]
        self._clock.restart()
        self._replay()

    def _do_komi(self, komi: str) -> None:
        self._replay(with_game_args(self._game.model, komi=_number(komi)))

    def _do_play(self, colour: str, vertex: str) -> None:
        player, action = _player(colour), read_action(self._game.board, vertex)
        if action is None or vertex.startswith("@"):
            is_vertex = vertex[:1].isalpha() and vertex[0] not in "iI" and vertex[1:].isdecimal()
            raise UserError("illegal move" if is_vertex else "syntax error")
        self._give_turn(player)
        if not self._game.board.legal[action]:
            self._replay()  # handing the turn over has made it forget a pass
            raise UserError("illegal move")
        self._play(Move(player, action))

    def _do_genmove(self, colour: str) -> str:
        began, game, player = time.monotonic(), self._game, _player(colour)
        self._give_turn(player)
        board = game.board
        seconds = self._clock.seconds_for_move(player, moves_ahead=board.legal.sum() * 0.6)
        follows_clock = seconds < math.inf and not self._has_fixed_limit
        game.level = Level(math.inf, seconds) if follows_clock else self._level
        action, report = game.choose(seconds)
        is_hopeless = win_chance(board, report.analysis.value) < self._resign_below
        self._hopeless[player] = (self._hopeless[player] + 1) * is_hopeless
        # Early on, a low value says more about the komi or the network than about the game.
        if (
            self._hopeless[player] >= _MOVES_BEFORE_RESIGNING
            and len(self._moves) > self._size**2 / 4
        ):
            return "resign"
        self._play(Move(player, action))
        self._clock.charge(player, time.monotonic() - began)
        return format_move(board, action)

    def _do_undo(self) -> None:
        if not self._moves:
            raise UserError("cannot undo")
        self._moves.pop()
        self._hopeless = [0, 0]
        self._replay()

    def _do_showboard(self) -> str:
        return "\n" + "\n".join(filter(str.strip, draw_board(self._game.board).splitlines()))

    def _do_final_score(self) -> str:
        return sgf.describe_score(self._game.board)

    def _do_loadsgf(self, name: str, move_number: str | None = None) -> None:
        before = _number(move_number, whole=True) if move_number else math.inf
        try:
            path = Path(os.path.expanduser(name))
            record = sgf.read(path, self._game.model.env, self._game.encoding)
        except UserError as error:
            raise _cannot_load(error) from None
        entries, starts = record.position.moves, record.position.move_starts
        end = starts[int(max(before, 1)) - 1] if before <= len(starts) else len(entries)
        first = min(starts[0] if starts else end, end)
        fixed, moves = (self._as_moves(entries, part) for part in (range(first), range(first, end)))
        old = self._fixed, self._moves, self._game.model
        try:
            self._fixed, self._moves = fixed, moves
            self._replay(with_game_args(self._game.model, **record.game_args))
        except UserError as error:
            self._fixed, self._moves, model = old
            self._replay(model)
            raise _cannot_load(error) from None
        self._hopeless = [0, 0]

    def _do_set_free_handicap(self, *vertices: str) -> None:
        if self._fixed or self._moves:
            raise UserError("board not empty")
        points = {read_action(self._game.board, vertex) for vertex in vertices}
        if not 2 <= len(vertices) == len(points) < self._size**2 or points - set(
            range(self._size**2)
        ):
            raise UserError("bad vertex list")
        self._fixed = [Move(0, point or 0) for point in points]
        self._replay()

    def _do_time_settings(self, main: str, period: str, stones: str) -> None:
        self._clock = Clock(_number(main), _number(period), int(_number(stones, whole=True)))

    def _do_time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clock.set_left(_player(colour), _number(seconds), int(_number(stones, whole=True)))

    def _as_moves(self, entries: list[str], part: range) -> list[Move]:
        """In a list with hand-overs, the colours simply alternate."""
        actions = ((i % 2, read_action(self._game.history[0], entries[i])) for i in part)
        return [Move(player, action) for player, action in actions if action is not None]

    def _play(self, move: Move) -> None:
        if len(self._moves) >= _MOST_MOVES:
            raise UserError(f"the game is longer than the limit of {_MOST_MOVES} moves")
        self._game.play(move.action)
        self._moves.append(move)

    def _replay(self, model: Model | None = None) -> None:
        """Bring the game in line with the lists of moves."""
        game, is_new = self._game, model is not None and model is not self._game.model
        game.set_up(WrittenPosition([], "the game"), model)
        if is_new:
            self._compile()
        for number, move in enumerate(self._fixed + self._moves, start=1):
            self._give_turn(move.player)
            if not game.board.legal[move.action]:
                raise UserError(f"move {number} is illegal")
            game.play(move.action)

    def _give_turn(self, player: int) -> None:
        """In GTP either colour may move at any time, and no game ever ends."""
        game = self._game
        if game.board.num_moves + 1 >= game.model.env.max_num_steps():
            self._forget_the_past()
        if game.board.player == player and game.is_over():
            game.hand_over()
        if game.board.player != player:
            game.hand_over()

    def _forget_the_past(self) -> None:
        """The rules allow only so many moves. Set up the stones anew, but replay a possible ko."""
        game = self._game
        before, last_move = moves_of(game.history)[-1]
        stones = np.asarray(jax.device_put(before.env).observation())[..., 0].reshape(-1)
        game.go_back(1)
        moves = [Move(int(stones[point] < 0), point) for point in np.flatnonzero(stones).tolist()]
        for move in (*moves, last_move):
            if game.board.player != move.player:
                game.hand_over()
            game.play(move.action)

    def _compile(self) -> None:
        """Now, and not on the clock."""
        searcher = self._game.searcher
        (board,) = searcher.referee.play([hand_over(searcher.referee.start)], [0])
        searcher.search(board, SearchLimit(1))


def _cannot_load(reason: UserError) -> UserError:
    print(reason, file=sys.stderr)  # the protocol fixes the answer's words
    return UserError("cannot load file")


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
