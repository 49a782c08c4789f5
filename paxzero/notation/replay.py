"""Plays written moves on the rules, many games at a time.

In most games a move's text means the same in every position. It is then read once and looked up
afterwards, so that a game's moves cost little more than the rules' own steps.
"""

import collections
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, NoReturn

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.notation.hand_over import can_hand_over, hand_over
from paxzero.notation.numbering import renumbered
from paxzero.notation.referee import NO_MOVE, Board, Boards, Referee
from paxzero.notation.typed_moves import moves_in_word
from paxzero.notation.written_boards import board_from_text, with_board_apart
from paxzero.notation.written_moves import (
    HAND_OVER,
    WrittenPosition,
    check_state,
    format_move,
    is_move,
    numbering_of,
    parse_move,
    read_action,
)

Detail = Literal["actions", "names", "boards", "arrays"]
"""What to keep of each step beside its action: its name, the board after it, or the one before.

A `Board` takes long to make, so "arrays" keeps a game's boards as one batch.
"""


class Replayed(NamedTuple):
    """One game, whose steps are its moves and hand-overs."""

    boards: list[Board]  # the first and the last and, if they were asked for, all between
    actions: list[int]  # for each step; NO_MOVE where the turn was handed over
    names: list[str]  # for each step in the game's notation, if they were asked for
    before: Boards | None = None  # each step's, as "arrays" keeps them: without legal moves


def set_up(referee: Referee, positions: Sequence[WrittenPosition]) -> list[Board]:
    """The board after each list of moves. Raises UserError for a move that cannot be played."""
    return [_or_raise(game).boards[-1] for game in Replayer(referee, "actions").play(positions)]


def history_of(referee: Referee, position: WrittenPosition) -> list[Board]:
    """The board at the start and after each move."""
    return _or_raise(next(Replayer(referee, "boards").play([position]))).boards


def _or_raise(game: Replayed | UserError) -> Replayed:
    if isinstance(game, UserError):
        raise game
    return game


class _Game:
    """One that is being played through."""

    def __init__(self, position: WrittenPosition, start: Board) -> None:
        self.position, self.so_far = position, Replayed([start], [], [])
        self.to_play: list[str] = []  # the next move comes last
        self.error: UserError | None = None


class Replayer:
    """Remembers what the texts of moves have meant, so one serves a whole collection."""

    def __init__(self, referee: Referee, detail: Detail) -> None:
        self._referee, self._detail = referee, detail
        # A player's moves and chance's may share a text, so each has a table.
        self._actions: tuple[dict[str, int], dict[str, int]] = ({}, {})
        self._names: dict[int, str] = {}
        self._tried: set[tuple[bool, str]] = set()
        self._board_from_text = functools.lru_cache(1024)(
            functools.partial(board_from_text, referee)
        )

    def play(self, positions: Sequence[WrittenPosition]) -> Iterator[Replayed | UserError]:
        """Each game in order, with the error in the place of one that cannot be played."""
        size = self._referee.batch_size
        for first in range(0, len(positions), size):
            games = [self._begin(position) for position in positions[first : first + size]]
            trail: list[tuple[list[int], Boards]] = []  # for each step: who took it, from where
            if any(game.to_play for game in games):
                boards = Boards.of([game.so_far.boards[0] for game in games], size)
                while rows := [row for row, game in enumerate(games) if game.to_play]:
                    before, (rows, boards) = boards, self._step(games, rows, boards)
                    if self._detail == "arrays":
                        trail.append((rows, before._replace(legal=before.legal[:, :0])))
            for row, before in _by_row(trail):
                games[row].so_far = games[row].so_far._replace(before=before)
            yield from map(_finish, games)

    def _begin(self, position: WrittenPosition) -> _Game:
        start = self._referee.start
        game = _Game(with_board_apart(position, start), start)
        try:
            if game.position.board is not None:
                game.so_far.boards[0] = self._board_from_text(game.position.board)
        except UserError as error:
            game.error = UserError(f"{position.origin}: {error}")
            return game
        try:
            game.to_play = _with_digits_apart(game.position, start)[::-1]
        except UserError as error:
            game.error = error
        return game

    def _step(
        self, games: Sequence[_Game], rows: list[int], boards: Boards
    ) -> tuple[list[int], Boards]:
        """One step in each of the `rows`. Gives those that could take it, and the batch after."""
        actions = np.full(len(boards.legal), NO_MOVE)
        outcomes = boards.legal[:, self._referee.start.env.num_actions() :]
        by_chance = np.asarray(outcomes.any(1)).tolist()
        actions[rows] = [
            self._actions[by_chance[row]].get(games[row].to_play[-1], NO_MOVE) for row in rows
        ]
        is_known = ((actions >= 0) & boards.legal[np.arange(len(actions)), actions]).tolist()
        for row, action in enumerate(actions.tolist()):
            if is_known[row]:
                games[row].to_play.pop()
                games[row].so_far.actions.append(action)
                if self._detail == "names":
                    games[row].so_far.names.append(self._names[action])

        unknown, handed_over = [row for row in rows if not is_known[row]], {}
        for row, board in zip(unknown, boards.unstack(unknown), strict=True):
            num_steps = len(games[row].so_far.actions)
            actions[row] = self._read_on_the_board(games[row], board)
            if actions[row] == NO_MOVE and len(games[row].so_far.actions) > num_steps:
                handed_over[row] = hand_over(board)
            elif actions[row] == NO_MOVE:
                rows.remove(row)
                games[row].so_far.boards.extend([board] * (self._detail != "boards"))

        boards = self._referee.step(boards, actions).with_rows(handed_over)
        kept = [row for row in rows if self._detail == "boards" or not games[row].to_play]
        for row, board in zip(kept, boards.unstack(kept), strict=True):
            games[row].so_far.boards.append(board)
        return rows, boards

    def _read_on_the_board(self, game: _Game, board: Board) -> int:
        """Notes the game's next step, and gives its action. At a fault, the game has no more."""
        to_play, position = game.to_play, game.position
        if to_play[-1] == HAND_OVER and can_hand_over(board.env):
            action, name = NO_MOVE, to_play.pop()
        elif position.is_typed and board.is_over and {m.lower() for m in to_play} == {"pass"}:
            to_play.clear()  # some programs close a finished game with passes
            return NO_MOVE
        else:
            try:
                action, text = _next_action(board, to_play, position.is_typed)
            except UserError as error:
                hint = "" if game.so_far.actions else position.why_it_is_no_board
                game.error = UserError(
                    f"{position.origin}, move {board.num_moves + 1}: {error}{hint}"
                )
                to_play.clear()
                return NO_MOVE
            name = format_move(board, action) if self._detail == "names" else ""
            if text is not None:
                self._remember(board, text, action, name)
        game.so_far.actions.append(action)
        if self._detail == "names":
            game.so_far.names.append(name)
        return action

    def _remember(self, board: Board, text: str, action: int, name: str) -> None:
        """If the game can read and write the move without a look at the position."""
        if (key := (board.is_chance, text)) in self._tried:
            return
        self._tried.add(key)
        blind = board._replace(env=jax.tree.map(_HiddenArray, board.env))
        if _answer_or_none(read_action, blind, text) == action and (
            self._detail != "names" or _answer_or_none(format_move, blind, action) == name
        ):
            self._actions[board.is_chance][text], self._names[action] = action, name


def _by_row(trail: Sequence[tuple[list[int], Boards]]) -> Iterator[tuple[int, Boards]]:
    """From a batch for each step, with its rows that count, to a batch of steps for each row."""
    if not trail:
        return
    lengths = collections.Counter(row for rows, _ in trail for row in rows)
    leaves, structure = jax.tree.flatten(
        jax.tree.map(lambda *steps: np.stack(steps, 1), *(boards for _, boards in trail))
    )
    for row, length in lengths.items():
        yield row, jax.tree.unflatten(structure, [leaf[row, :length].copy() for leaf in leaves])


def _finish(game: _Game) -> Replayed | UserError:
    position = game.position
    if game.error is None and position.state is not None:
        try:
            check_state(game.so_far.boards[-1], position.state, position.origin)
        except UserError as error:
            return error
    return game.error or game.so_far


def _with_digits_apart(position: WrittenPosition, start: Board) -> list[str]:
    """Its moves. Among moves with spaces between them, a number of two digits stays one."""
    moves, origin = position.moves, position.origin
    if position.is_typed and len(moves) == 1 and re.match("[0-9]{2}", moves[0]):
        return renumbered({origin: moves}, numbering_of(start))[0][origin]
    return moves


def _next_action(board: Board, to_play: list[str], is_typed: bool) -> tuple[int, str | None]:
    """With its text, which is taken off the end of `to_play`. None for a pass that was left out."""
    if is_typed and not board.is_over and not board.is_chance:
        if len(to_play[-1]) > 1:
            to_play += reversed(moves_in_word(to_play.pop(), functools.partial(is_move, board)))
        (only, *others) = np.flatnonzero(board.legal).tolist()
        is_left_out = not others and read_action(board, to_play[-1]) != only
        if is_left_out and format_move(board, only).lower() == "pass":
            return only, None
    text = to_play.pop()
    return parse_move(board, text), text


class _HiddenArray:
    """Stands in for an array of a game's state. It has a shape, and any other use of it fails."""

    def __init__(self, array: np.ndarray) -> None:
        self.shape, self.size, self.ndim = np.shape(array), np.size(array), np.ndim(array)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError("The game has looked at its position.")

    # Arithmetic, indexing and the like fail by themselves.
    __array__ = __bool__ = __eq__ = __ne__ = __repr__ = _refuse


def _answer_or_none(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception:  # whatever the game's own code makes of a hidden array
        return None
