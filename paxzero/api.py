"""The functions that `import paxzero` offers. They print nothing unless asked to."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from tqdm.auto import tqdm

from paxzero.analysis.analyst import Analysis, Analyst, search_boards
from paxzero.backend.compiler import jit
from paxzero.base.classes import class_path
from paxzero.base.errors import UserError, check_range
from paxzero.base.settings import MAX_SIMULATIONS, ModelOptions, TrainSettings
from paxzero.game.compiled_game import Enviroment, even_result
from paxzero.game.kinds import game_class
from paxzero.game.plain.hosted_game import HostedGame
from paxzero.game.positions import has_extra_turns, legal_actions
from paxzero.notation import position_files
from paxzero.notation.history import Ending
from paxzero.notation.records import read_records
from paxzero.notation.referee import Referee, stack
from paxzero.notation.replay import history_of, set_up
from paxzero.notation.seat_reader import seat_reader
from paxzero.notation.written_game import warn_of_skipping
from paxzero.notation.written_moves import WrittenPosition, typed_position, write_moves
from paxzero.runs import run
from paxzero.runs.reports import Metrics, Note, Progress, Report
from paxzero.storage import models
from paxzero.storage.blueprint import checked_game
from paxzero.storage.model_files import ModelPath
from paxzero.storage.models import Model
from paxzero.storage.orbax_trees import load as load
from paxzero.storage.orbax_trees import save as save

Moves = str | Sequence[str | int]
"""Text such as "3 3 4" or a FEN, or a list of moves in the game's notation and of actions."""


GameClass = str | type
"""A class, or its dotted path."""


class Position(NamedTuple):
    """What `load_position` gives."""

    env: Enviroment
    moves: list[str]


class RecordedGame(NamedTuple):
    """What `read_games` gives."""

    moves: list[str]  # in the game's notation
    result: tuple[float, ...] | None  # for each player, by seat
    position: str | None = None  # the board that the moves begin on, unless that is the start


def train(
    game: GameClass | None = None,
    *,
    callback: Callable[[dict[str, Any]], object] | None = None,
    progress: bool = False,
    **settings: Any,
) -> Path:
    """Start or resume a run with the settings of `paxzero train`, and return its folder.

    `callback` gets each iteration's metrics, and stops the run by returning True. With `progress`
    it shows a bar, and the run's notes and warnings.
    """
    values = {"game": game, **settings}
    values = {
        k: os.fspath(v) if isinstance(v, os.PathLike) else class_path(v) for k, v in values.items()
    }
    given, stops = TrainSettings.parse(values, as_flags=False), list[bool]()
    with tqdm(
        total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=not progress
    ) as bar:

        def watch(report: Report) -> None:
            if isinstance(report, Progress):
                bar.update(min(report.fraction, 0.9999) - bar.n)
            elif isinstance(report, Note) and progress:
                tqdm.write(report.text)
            elif isinstance(report, Metrics) and callback:
                stops.append(callback(report._asdict()) is True)

        outcome = run.train(given, watch, lambda: any(stops), time.monotonic())
        if outcome.problem:
            watch(Note(outcome.problem))
    return outcome.folder


def open_model(model: ModelPath | Model, **named: Any) -> Model:
    """A MODEL's `env`, `agent` (in evaluation mode) and `iteration`.

    `named` may hold `game`, `agent`, `game_args` and `agent_args`, as the flags do.
    """
    if not isinstance(model, Model):
        named = {name: class_path(value) for name, value in named.items()}
        model = models.open_model(model, ModelOptions.parse(named, as_flags=False))
        model = model._replace(agent=model.agent.eval())
    return model


def analyze(model: ModelPath | Model, moves: Moves = "", num_simulations: int = 800) -> Analysis:
    """The model's opinion of the position after `moves`, with the fields of `analyze --json`."""
    check_range("num_simulations", num_simulations, 0, MAX_SIMULATIONS)
    analyst = Analyst(open_model(model), num_simulations)
    return next(analyst.analyze(set_up(analyst.referee, [written_moves(moves)])))


def load_policy(
    model: ModelPath | Model, num_simulations: int = 0, **named: Any
) -> Callable[[Any, Any, Any], int]:
    """A function `(observation, env, rng)` that gives the model's move, which is always legal.

    It reads the position from `env`, and draws nothing from `rng`. For plain rules,
    `env` may be an object of the user's own class.
    """
    check_range("num_simulations", num_simulations, 0, MAX_SIMULATIONS)
    opened = open_model(model, **named)
    referee, legal_in = Referee(opened.env, 1), jit(legal_actions)
    start, seat_of = referee.start, seat_reader(referee, opened.agent)
    templates, structure = jax.tree.flatten(start.env)

    if len(start.totals) > 2 and not has_extra_turns(start.env):
        raise UserError("For three or more players, load_policy needs the game's current_player.")
    own_class = game_class(opened.blueprint.game)

    def policy(observation: Any, env: Any, rng: Any = None) -> int:
        is_this_game = isinstance(env, own_class | type(start.env))
        if is_this_game and isinstance(start.env, HostedGame) and not isinstance(env, HostedGame):
            env = type(start.env)(env)
        leaves = jax.tree.leaves(env)
        if not is_this_game or list(map(np.shape, leaves)) != list(map(np.shape, templates)):
            raise UserError(f"The env is not one game of {opened.blueprint.describe_game()}.")
        arrays = (
            np.asarray(leaf, like.dtype) for leaf, like in zip(leaves, templates, strict=True)
        )
        env = jax.tree.unflatten(structure, arrays)
        board = start._replace(env=env, num_moves=seat_of(env))
        turn = env.current_player() if has_extra_turns(env) else board.num_moves
        board = board._replace(past=start.past._replace(turn=np.int8(turn)))
        board = board._replace(legal=np.asarray(legal_in(stack([board], 1)))[0])
        if board.is_over or board.is_chance:
            why = "The game is over" if board.is_over else "Chance moves next"
            raise UserError(f"{why}, so there is no move to choose.")
        return int(next(search_boards(opened.agent, [board], num_simulations, 1)).action)

    return policy


def save_position(
    path: ModelPath,
    game: GameClass,
    moves: Moves,
    game_args: Mapping[str, Any] | None = None,
    force: bool = False,
) -> None:
    """Write the position after `moves` as .json, or a Go game as .sgf."""
    blueprint, env = checked_game(class_path(game), game_args or {})
    history, ending = history_of(Referee(env, 1), written_moves(moves)), Ending()
    position_files.write_game(Path(path).expanduser(), blueprint, history, ending, force)


def load_position(path: ModelPath, game: GameClass | None = None) -> Position:
    """Read and check a JSON position. Name its `game` unless that is built in or your own."""
    source = Path(path).expanduser()
    record = position_files.read_record(source)
    _, env = checked_game(
        models.agreed_class("game", record.game, class_path(game), source), record.game_args
    )
    history = history_of(Referee(env, 1), record.position(source))
    return Position(jax.device_put(history[-1].env), write_moves(history))


def read_games(
    path: ModelPath, game: GameClass, game_args: Mapping[str, Any] | None = None
) -> list[RecordedGame]:
    """The games in a file or a folder, as `--records` reads them. Each one skipped is a warning."""
    blueprint, env = checked_game(class_path(game), game_args or {})
    games = []
    for entry in read_records(Path(path).expanduser(), blueprint, env, "names"):
        if isinstance(entry, UserError):
            warn_of_skipping(f"Skipped {entry}")
        else:
            result = entry.totals and tuple(total + even_result(env) for total in entry.totals)
            games.append(RecordedGame(entry.game.names, result, entry.game.boards[0].set_up_from))
    return games


def written_moves(moves: Moves) -> WrittenPosition:
    """As the functions here take them."""
    if isinstance(moves, str):
        return typed_position(moves, "moves")
    return WrittenPosition([m if isinstance(m, str) else f"@{int(m)}" for m in moves], "moves")
