"""Plays through the recorded games in files and folders, and says which cannot be used."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment
from paxzero.notation import position_files
from paxzero.notation.referee import NO_MOVE, Board, Referee
from paxzero.notation.replay import Detail, Replayed, Replayer
from paxzero.notation.result_text import Scores
from paxzero.notation.standard_rules import is_go
from paxzero.notation.written_game import WrittenGame, warn_of_skipping
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.files import explaining_os_errors

_GAMES_AT_ONCE = 256
_MOST_PROBLEMS_SHOWN = 10


class Recorded(NamedTuple):
    """One game."""

    game: Replayed
    totals: Scores | None  # at its end; None if neither the record nor the board gives them
    num_set_up: int = 0  # of its first steps, which place a handicap or a problem's stones

    @property
    def has_moves(self) -> bool:
        """Any that a player or chance made."""
        return any(action != NO_MOVE for action in self.game.actions[self.num_set_up :])


def read_records(
    path: Path, game: GameBlueprint, env: Enviroment, detail: Detail = "actions"
) -> Iterator[Recorded | UserError]:
    """Each game, or why it was skipped. Raises UserError if `path` is a file that is refused."""
    referee = Referee(env, _GAMES_AT_ONCE)
    replayer = Replayer(referee, detail)
    board_counts = not is_go(env)  # people leave dead stones on a Go board
    entries = _entries(path, game, referee.start)
    while batch := list(itertools.islice(entries, _GAMES_AT_ONCE)):
        yield from (entry for entry in batch if isinstance(entry, UserError))
        written = [entry for entry in batch if isinstance(entry, WrittenGame)]
        # The moves decide, since the state's arrays change with any edit of the class.
        games = list(replayer.play([one.position._replace(state=None) for one in written]))
        yield from (replayed for replayed in games if isinstance(replayed, UserError))
        played = [
            (one, replayed, _totals_on_the_board(replayed, one, game) if board_counts else None)
            for one, replayed in zip(written, games, strict=True)
            if not isinstance(replayed, UserError)
        ]
        for one, _, totals in played:
            if one.result and totals:
                one.result.reader.note_finished_game(one.result.text, one.result.names, totals)
        yield from itertools.starmap(_recorded, played)


def read_starts(
    path: Path,
    game: GameBlueprint,
    env: Enviroment,
    detail: Detail,
    most: int,
    generator: np.random.Generator,
) -> list[Replayed]:
    """Up to `most` different positions to begin games from, drawn from a file or a folder.

    They are where its games end. Any that are skipped give a warning, and UserError if all are.
    """
    referee = Referee(env, _GAMES_AT_ONCE)
    entries = list(_entries(path, game, referee.start))
    problems, starts = [entry for entry in entries if isinstance(entry, UserError)], []
    written = (entry.position for entry in entries if isinstance(entry, WrittenGame))
    distinct = list({(p.board, *p.moves): p._replace(state=None) for p in written}.values())
    shuffled = [distinct[i] for i in generator.permutation(len(distinct))]
    for position, played in zip(shuffled, Replayer(referee, detail).play(shuffled), strict=True):
        if isinstance(played, UserError):
            problems.append(played)
        elif played.boards[-1].is_over:
            problems.append(UserError(f"{position.origin}: the game is over there."))
        else:
            starts.append(played)
        if len(starts) == most:
            break
    if not starts:
        raise UserError(f"{path} holds no position to begin from. {describe_skipped(problems)}")
    if problems:
        warn_of_skipping(describe_skipped(problems))
    return starts


def describe_skipped(problems: Sequence[UserError]) -> str:
    """How many, and the first few on a line each. Empty if there are none."""
    shown = "".join(f"\n  {problem}" for problem in problems[:_MOST_PROBLEMS_SHOWN])
    return f"Skipped {len(problems):,}:{shown}" if problems else ""


def _entries(path: Path, game: GameBlueprint, start: Board) -> Iterator[WrittenGame | UserError]:
    return (_read_folder if path.is_dir() else position_files.read_games)(path, game, start)


def _totals_on_the_board(
    replayed: Replayed, written: WrittenGame, game: GameBlueprint
) -> Scores | None:
    last, has_our_rules = replayed.boards[-1], not position_files.changed_arguments(written, game)
    return last.totals if last.is_over and has_our_rules else None


def _recorded(
    written: WrittenGame, replayed: Replayed, totals: Scores | None
) -> Recorded | UserError:
    try:
        if written.result:
            totals = written.result.totals(replayed.boards[-1].env, totals)
    except UserError as error:
        return UserError(f"{written.position.origin}: {error}")
    return Recorded(replayed, totals, written.num_set_up)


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
