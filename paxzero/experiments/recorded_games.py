"""Games that people played, in the form of the agent's own."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from paxzero.arena.matches import Game
from paxzero.base.errors import UserError
from paxzero.base.plurals import counted
from paxzero.notation.history import History
from paxzero.notation.records import Recorded
from paxzero.notation.written_game import warn_of_skipping


class RecordedGames(NamedTuple):
    """At least one of them has a result."""

    finished: list[Game]
    unfinished: list[History]  # their positions can still be replayed


def sort_records(entries: Iterable[Recorded | UserError], origin: str) -> RecordedGames:
    """Each game that could not be read is a warning."""
    games = RecordedGames([], [])
    for entry in entries:
        if isinstance(entry, UserError):
            warn_of_skipping(f"Skipped {entry}")
            continue
        *boards, last = entry.game.boards[entry.num_set_up :]
        if entry.totals is None or not boards:
            games.unfinished.append([*boards, last])
        else:
            history = [*boards, last._replace(totals=tuple(entry.totals))]  # someone may resign
            games.finished.append(
                Game((0,), len(games.finished), history, np.random.default_rng(0))
            )
    if not games.finished:
        without = f", only {counted(len(games.unfinished), 'game')} without one"
        raise UserError(
            f"{origin:.200} has no game with a result{without * bool(games.unfinished)}."
        )
    return games
