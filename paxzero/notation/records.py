"""Plays through the recorded games in files and folders, and says which cannot be used."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment
from paxzero.notation import position_files
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.notation.result_text import Scores
from paxzero.notation.standard_rules import is_go
from paxzero.notation.written_game import WrittenGame
from paxzero.notation.written_moves import histories_of
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.files import explaining_os_errors

_GAMES_AT_ONCE = 256


class Recorded(NamedTuple):
    """One game."""

    history: History
    totals: Scores | None  # at its end; None if neither the record nor the board gives them
    num_set_up: int = 0  # of its first steps, which place a handicap or a problem's stones


def read_records(
    path: Path, game: GameBlueprint, env: Enviroment
) -> Iterator[Recorded | UserError]:
    """Each game, or why it was skipped. Raises UserError if `path` is a file that is refused."""
    referee = Referee(env, _GAMES_AT_ONCE)
    read = _read_folder if path.is_dir() else position_files.read_games
    entries = iter(read(path, game, referee.start))
    while batch := list(itertools.islice(entries, _GAMES_AT_ONCE)):
        yield from (entry for entry in batch if isinstance(entry, UserError))
        written = [entry for entry in batch if isinstance(entry, WrittenGame)]
        # The moves decide, since the state's arrays change with any edit of the class.
        histories = histories_of(referee, [w.position._replace(state=None) for w in written])
        yield from (history for history in histories if isinstance(history, UserError))
        played = [
            (one, history, _totals_on_the_board(history[-1], one, game))
            for one, history in zip(written, histories, strict=True)
            if not isinstance(history, UserError)
        ]
        for one, _, totals in played:
            if one.result and totals:
                one.result.reader.note_finished_game(one.result.text, one.result.names, totals)
        yield from itertools.starmap(_recorded, played)


def _totals_on_the_board(last: Board, written: WrittenGame, game: GameBlueprint) -> Scores | None:
    """People leave dead stones on a Go board, so its count is not their result."""
    has_our_rules = not position_files.changed_arguments(written, game)
    return last.totals if last.is_over and has_our_rules and not is_go(last.env) else None


def _recorded(
    written: WrittenGame, history: History, totals: Scores | None
) -> Recorded | UserError:
    position = written.position
    try:
        totals = written.result.totals(history[-1].env, totals) if written.result else totals
    except UserError as error:
        return UserError(f"{position.origin}: {error}")
    return Recorded(history, totals, written.num_set_up)


def _read_folder(
    folder: Path, game: GameBlueprint, start: Board
) -> Iterator[WrittenGame | UserError]:
    unread: dict[str, list[Path]] = {}
    for path in _files_in(folder, set()):
        if path.suffix.lower() not in position_files.SUFFIXES:
            unread.setdefault(path.suffix.lower(), []).append(path)
            continue
        try:
            yield from position_files.read_games(path, game, start)
        except UserError as error:
            yield error
    for first, *others in unread.values():
        yield position_files.unread_format(first, len(others))


def _files_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """At any depth and through links, but for hidden ones."""
    seen.add(folder.resolve())
    with explaining_os_errors("read", folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    for path in paths:
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _files_in(path, seen)
