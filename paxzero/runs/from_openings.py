"""A run with --openings: most of its self-play games begin in the positions of a file."""

from pathlib import Path

import numpy as np

from paxzero.base.plurals import counted
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.plain.host import START
from paxzero.game.positions import Positions
from paxzero.notation.records import read_starts
from paxzero.notation.referee import stack
from paxzero.runs.reports import Listener, Note
from paxzero.storage.blueprint import GameBlueprint
from paxzero.training.state import Arrays

_MOST_OPENINGS = 10_000


def read_openings(settings: TrainSettings, env: Enviroment, report: Listener) -> Positions | None:
    """On the host, and the same ones in every process and after resuming."""
    if not settings.openings:
        return None
    game = GameBlueprint(game=str(settings.game), game_args=settings.game_args)
    path, generator = Path(settings.openings).expanduser(), np.random.default_rng(settings.seed)
    found = read_starts(path, game, env, "actions", _MOST_OPENINGS, generator)
    report(Note(f"Self-play begins from {counted(len(found), 'position')} of {path}."))
    return stack([replayed.boards[-1] for replayed in found], len(found))


def without_lost_games(saved: Arrays, env: Enviroment, openings: Positions | None) -> Arrays:
    """A plain game in progress only refers to its first board, which a file may no longer have."""
    if not env.RULES_RUN_ON_THE_HOST:
        return saved
    known = np.append(openings.env.origin if openings else [], START)
    origins = (array for name, array in saved.items() if name.endswith("/env/origin"))
    if all(np.isin(each, known).all() for each in origins):
        return saved
    return {name: a for name, a in saved.items() if not name.startswith(("games/", "replay/"))}
