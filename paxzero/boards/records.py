"""Reads recorded games from files and folders, and skips those that cannot be played."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.boards import position_files, sgf
from paxzero.boards.history import History
from paxzero.boards.notation import WrittenPosition, histories_of, typed_position
from paxzero.boards.referee import Referee

_SUFFIXES = (".txt", ".csv", ".tsv", ".json", sgf.SUFFIX)  # of the files to take from a folder
_GAMES_AT_ONCE = 256
_WINNERS = {"1-0": 0, "0-1": 1}


class Recorded(NamedTuple):
    """One game."""

    history: History
    totals: tuple[float, ...] | None  # at its end; None if it breaks off, and names no winner


class _Written(NamedTuple):
    position: WrittenPosition
    winner: int | None = None


def read_records(path: Path, env: Enviroment) -> Iterator[Recorded | UserError]:
    """Each game, or why it was skipped."""
    paths = [path]
    if path.is_dir():
        paths = sorted(
            p for p in path.rglob("[!.]*") if p.suffix.lower() in _SUFFIXES and p.is_file()
        )
    referee, entries = Referee(env, _GAMES_AT_ONCE), (e for p in paths for e in _read_file(p, env))
    while batch := list(itertools.islice(entries, _GAMES_AT_ONCE)):
        yield from (entry for entry in batch if isinstance(entry, UserError))
        games = [entry for entry in batch if isinstance(entry, _Written)]
        for game, history in zip(
            games, histories_of(referee, [g.position for g in games]), strict=True
        ):
            if isinstance(history, UserError):
                yield history
                continue
            totals = history[-1].totals if history[-1].is_over else None
            # The stated winner counts. People leave dead stones on the board, and play other komis.
            if game.winner is not None and not (totals and totals[game.winner] == max(totals)):
                totals = ((1.0, -1.0), (-1.0, 1.0))[game.winner]
            yield Recorded(history, totals)


def _read_file(path: Path, env: Enviroment) -> Iterator[_Written | UserError]:
    try:
        if path.suffix.lower() == sgf.SUFFIX:
            game = sgf.read(path, env)
            yield _Written(game.position, game.winner)
        elif path.suffix.lower() == ".json":
            # Its moves decide. It may come from another class for the same game.
            record = position_files.read_record(path)
            yield _Written(
                record.position(path)._replace(state=None), _WINNERS.get(record.result or "")
            )
        else:
            for origin, line in position_files.lines_of_moves(path).items():
                try:
                    yield _Written(typed_position(line, origin))
                except UserError as error:
                    yield error
    except UserError as error:
        yield error
