"""Where training begins, and how a new run gets there."""

import functools
from pathlib import Path
from typing import NamedTuple

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.move_values import encoding_of
from paxzero.game.natural.summary import summarise_encoding
from paxzero.models.building import build
from paxzero.runs.defaults import resolve_settings, size_of_the_network
from paxzero.runs.preflight import explained_by_the_checker
from paxzero.runs.warm_start import warm_start
from paxzero.storage.model_files import read_model
from paxzero.storage.state_file import Counters, SavedState
from paxzero.study.structure import Structure
from paxzero.study.study import study_game
from paxzero.study.summary import summarise

NO_GAME = "Name the game to train, as in --game games.connect_two.Connect2Game."


class Start(NamedTuple):
    """Where training begins. Working it out changes nothing on the disk."""

    settings: TrainSettings
    env: Enviroment
    agent: pax.Module
    counters: Counters
    source: Path | None = None  # the model that is continued
    state: SavedState | None = None
    resumed_from_sha256: str | None = None
    damaged: tuple[int, ...] = ()  # later iterations in the folder, to set aside
    notes: tuple[str, ...] = ()


def new_run(given: TrainSettings) -> Start:
    """From untrained weights, or those of --init-from."""
    notes: list[str] = []

    def structure_of(env: Enviroment) -> Structure:
        with explained_by_the_checker(given, env):
            study = study_game(env)
        notes.append(summarise(study))
        return study.structure

    if given.init_from:
        (blueprint, env, agent), lines = warm_start(
            given, read_model(given.init_from), structure_of
        )
        notes += lines
    elif given.game:
        blueprint, env, agent = build(
            *(given.game, given.game_args, given.agent, given.agent_args, given.seed),
            structure_of=structure_of,
            size_of=functools.partial(size_of_the_network, given),
        )
    else:
        raise UserError(NO_GAME)
    if encoding := encoding_of(env):
        notes.insert(0, summarise_encoding(encoding))
    settings = resolve_settings(given, {}, blueprint, env, agent)
    return Start(settings, env, agent, Counters(), notes=tuple(notes))
