"""What has happened in a game, in sentences for the people who play it."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from paxzero.base.plurals import counted
from paxzero.notation import explanations
from paxzero.notation.history import History
from paxzero.notation.pictures import cell_names, view_of
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import format_move
from paxzero.play.game_in_progress import EVERYONE
from paxzero.play.review import has_winner
from paxzero.play.tables import number
from paxzero.play.text import ordinal, with_the_totals

_MOST_EVENTS = 60
_MOVES_OF_NOTICE, _GAMES_TO_THE_LIMIT = 20, 4
_FACES = re.compile(r"\(?\d+([-+:, ]+\d+)*\)?")


class Cast(NamedTuple):
    """Who plays. `human` is the person's seat, or EVERYONE."""

    sides: Sequence[str]
    human: int

    @classmethod
    def of(cls, start: Board, human: int) -> Self:
        """The sides have the names that the game's picture gives them, or else their places."""
        own_names = list(map(str, view_of([start], has_targets=False).get("sides", ())))
        places = [f"the {ordinal(seat)} player" for seat in range(len(start.totals))]
        return cls(own_names if len(own_names) == len(places) else places, human)

    def side(self, seat: int) -> str:
        """As the subject of a sentence."""
        return self.sides[seat][:1].upper() + self.sides[seat][1:]

    def name(self, seat: int) -> str:
        """The same, but "You" and "The agent" where those are clear."""
        if seat == self.human:
            return "You"
        return "The agent" if len(self.sides) == 2 and self.human != EVERYONE else self.side(seat)


def latest_moves(history: History, cast: Cast) -> range:
    """The indexes of the boards that others, or chance, have moved on since the reader last did.

    At a screen that all share, the reader is whoever is to move.
    """
    last = len(history) - 1
    reader = history[last].player if cast.human == EVERYONE else cast.human
    earlier = range(last - 1, max(last - 1 - _MOST_EVENTS, -1), -1)
    others = itertools.takewhile(
        lambda i: history[i].is_chance or history[i].player != reader, earlier
    )
    return range(min(others, default=last), last)


def describe_news(history: History, cast: Cast) -> str:
    """The latest moves. The reader's own is among them if the game says what it did."""
    first = latest_moves(history, cast).start
    if first and _effect(history[first - 1], history[first]):
        first -= 1
    return describe_moves(history[first:], cast)


def describe_moves(history: History, cast: Cast) -> str:
    """Such as "Black rolls 6-1. Black plays 13/7, then 8/7.", for the moves between the boards."""
    steps = [(a, b) for a, b in itertools.pairwise(history) if b.last_action is not None]
    runs = itertools.groupby(steps, lambda step: (step[0].is_chance, step[0].player))
    return " ".join(_describe_run(list(run), cast) for _, run in runs)


def _describe_run(steps: Sequence[tuple[Board, Board]], cast: Cast) -> str:
    """Of several moves in a row by one player, or by chance."""
    board, names = steps[0][0], [format_move(a, b.last_action or 0) for a, b in steps]
    if board.is_chance:
        are_faces = all(map(_FACES.fullmatch, names))
        subject = f"{cast.side(board.player)} rolls" if are_faces else "Chance gives"
        subject = "You roll" if are_faces and len(cast.sides) == 1 else subject
        return f"{subject} {', '.join(names)}."
    is_own = board.player == cast.human
    # A side that rolls under its own name moves under it too.
    who = cast.side(board.player) if len(board.chances) and not is_own else cast.name(board.player)
    if [name.lower() for name in names] == ["pass"]:
        return f"{who} {'pass' if is_own else 'passes'}."
    places = (cell_names(before).get(after.last_action or 0) for before, after in steps)
    names = [f"{name} ({at})" if at else name for name, at in zip(names, places, strict=True)]
    effects = itertools.starmap(_effect, steps)
    moves = (", ".join(filter(None, parts)) for parts in zip(names, effects, strict=True))
    return f"{who} {'play' if is_own else 'plays'} {', then '.join(moves)}."


def _effect(before: Board, after: Board) -> str:
    action = None if before.is_chance else after.last_action
    return "" if action is None else explanations.effect(before, action)


def describe_turn(history: History, cast: Cast) -> str:
    """For the person who is to move on the last board: what is unusual about this turn."""
    board, (only, *others) = history[-1], np.flatnonzero(history[-1].legal).tolist()
    who, is_own = cast.name(board.player), board.player == cast.human
    if not others and format_move(board, only).lower() == "pass":
        return f"{who} {'have' if is_own else 'has'} no move, and must pass."
    is_again = len(history) > 1 and history[-2].player == board.player and len(board.totals) > 1
    is_again = is_again and not len(board.chances)  # with dice, a turn often has several moves
    return f"{who} {'move' if is_own else 'moves'} again." if is_again else ""


def describe_limit(referee: Referee, board: Board) -> str:
    """A warning as the move cap comes near, if random play shows that it can end this game."""
    left, generator = board.env.max_num_steps() - board.num_moves, np.random.default_rng(0)
    for _ in range(_GAMES_TO_THE_LIMIT if left <= _MOVES_OF_NOTICE and not board.is_over else 0):
        end = board
        while not end.is_over:
            (end,) = referee.play([end], [int(generator.choice(np.flatnonzero(end.legal)))])
        if end.is_cut_off:
            return f"Unless it ends first, the game is cut off in {counted(left, 'move')}."
    return ""


def describe_result(board: Board, cast: Cast) -> str:
    """Of a finished game."""
    limit = f"The game was cut off at its limit of {board.num_moves:,} moves. " * board.is_cut_off
    if len(board.totals) == 1:
        return f"{limit or 'The game is over. '}You scored {number(board.totals[0])}."
    best = [seat for seat, total in enumerate(board.totals) if total == max(board.totals)]
    if best == [cast.human]:
        verdict = "You win!"
    elif len(best) == 1:
        verdict = f"{cast.name(best[0])} wins."
    elif len(best) == len(board.totals):
        verdict = "It is a draw."
    else:
        *others, last = (cast.sides[seat] for seat in best)
        verdict = f"The win is shared by {', '.join(others)} and {last}."
    return limit + verdict + f" It ends {with_the_totals(board)}." * (not has_winner(board))
