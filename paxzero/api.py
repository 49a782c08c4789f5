"""The functions that `import paxzero` offers. They print nothing unless asked to."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import jax
import numpy as np
from tqdm.auto import tqdm

from paxzero import data_set
from paxzero.analysis.analyst import Analysis, Analyst, search_boards
from paxzero.analysis.live_objects import ObjectReader, model_of
from paxzero.base.classes import class_path
from paxzero.base.errors import UserError, check_range
from paxzero.base.settings import MAX_SIMULATIONS, ModelOptions, TrainSettings
from paxzero.game.compiled_game import Enviroment, even_result
from paxzero.game.move_values import is_natural, move_value
from paxzero.game.natural.values import tidy_name
from paxzero.game.plain.hosted_game import HostedGame
from paxzero.models import loading
from paxzero.models.building import checked_game
from paxzero.models.loading import Model
from paxzero.notation import position_files
from paxzero.notation.history import Ending
from paxzero.notation.records import read_records
from paxzero.notation.referee import Referee
from paxzero.notation.replay import history_of, set_up
from paxzero.notation.written_game import warn_of_skipping
from paxzero.notation.written_moves import WrittenPosition, typed_position, write_moves
from paxzero.runs import run
from paxzero.runs.reports import Metrics, Note, Progress, Report
from paxzero.storage.data_files import write_data_set
from paxzero.storage.model_files import ModelPath
from paxzero.storage.orbax_trees import load as load
from paxzero.storage.orbax_trees import save as save

Moves = str | Sequence[Any]
"""Text such as "3 3 4" or a FEN, or a list of moves as they are written or as `play` takes them."""


GameClass = str | type
"""A class, or its dotted path."""


AnyModel = ModelPath | Model | Any
"""A MODEL, what `open_model` gives, or a live pax, Flax NNX or Equinox network."""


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


def open_model(model: AnyModel, **named: Any) -> Model:
    """A MODEL's `env`, `agent` (in evaluation mode) and `iteration`.

    `named` may hold `game`, `agent`, `game_args` and `agent_args`, as the flags do. A live network
    needs its `game`, which may then be an object too.
    """
    if isinstance(model, Model):
        return model
    if _is_live(model):
        return model_of(model, named.pop("game", None), model_options(named))
    opened = loading.open_model(model, model_options(named))
    return opened._replace(agent=opened.agent.eval())


def model_options(named: Mapping[str, Any]) -> ModelOptions:
    """From what the functions here take as `named`."""
    return ModelOptions.parse({name: class_path(v) for name, v in named.items()}, as_flags=False)


def _is_live(model: AnyModel) -> bool:
    return not isinstance(model, str | os.PathLike | Model)


def analyze(
    model: AnyModel, moves: Moves | Any = "", num_simulations: int = 800, **named: Any
) -> Analysis:
    """The model's opinion of a position, with the fields of `analyze --json`.

    The position is that after `moves`, or an object of the game's class in their place.
    """
    return analyze_many(model, [moves], num_simulations, **named)[0]


def analyze_many(
    model: AnyModel, positions: Iterable[Moves | Any], num_simulations: int = 800, **named: Any
) -> list[Analysis]:
    """What `analyze` gives for each position. They are searched in batches."""
    check_range("num_simulations", num_simulations, 0, MAX_SIMULATIONS)
    if isinstance(positions, str) or not isinstance(positions, Iterable):
        raise UserError("analyze_many takes a list of positions. For one, use analyze.")
    given = list(positions)
    objects = {n: each for n, each in enumerate(given) if not _is_a_line(each)}
    if _is_live(model) and objects:
        named.setdefault("game", next(iter(objects.values())))
    opened = open_model(model, **named)
    # Lists of similar lengths share a compiled program.
    analyst = Analyst(opened, num_simulations, 1 << max(len(given) - 1, 0).bit_length())
    lines = {
        n: written_moves(each, opened.env, f"positions[{n}]" if len(given) > 1 else "moves")
        for n, each in enumerate(given)
        if n not in objects
    }
    boards = dict(zip(lines, set_up(analyst.referee, list(lines.values())), strict=True))
    if objects:
        reader = ObjectReader(opened)
        boards |= {n: reader.board(each) for n, each in objects.items()}
        if not isinstance(opened.env, HostedGame) and any(boards[n].is_over for n in objects):
            raise UserError("A finished Enviroment does not say who won. Give the game's moves.")
    answers = enumerate(analyst.analyze([boards[n] for n in range(len(given))]))
    return [
        each
        if each.action is None
        else each._replace(action=move_value(boards[n].env, each.action, objects.get(n)))
        for n, each in answers
    ]


def _is_a_line(position: Any) -> bool:
    return isinstance(position, Sequence | np.ndarray | jax.Array) and not hasattr(position, "play")


def load_policy(
    model: AnyModel, num_simulations: int = 0, **named: Any
) -> Callable[[Any, Any, Any], Any]:
    """A function `(observation, env, rng)` that gives the model's move, which is always legal.

    It reads the position from `env`, and draws nothing from `rng`. For plain rules,
    `env` may be an object of the user's own class.
    """
    check_range("num_simulations", num_simulations, 0, MAX_SIMULATIONS)
    known: list[tuple[Model, ObjectReader]] = []

    def open_once(**inferred: Any) -> tuple[Model, ObjectReader]:
        if not known:
            opened = open_model(model, **inferred | named)
            known.append((opened, ObjectReader(opened)))
        return known[0]

    if "game" in named or not _is_live(model):  # else the first position will say which game
        open_once()

    def policy(observation: Any, env: Any, rng: Any = None) -> Any:
        opened, reader = open_once(game=env)
        board = reader.board(env)
        if board.is_over or board.is_chance:
            why = "The game is over" if board.is_over else "Chance moves next"
            raise UserError(f"{why}, so there is no move to choose.")
        action = int(next(search_boards(opened.agent, [board], num_simulations, 1)).action)
        return move_value(board.env, action, env)

    return policy


def write_self_play(
    model: AnyModel,
    out: ModelPath,
    num_games: int = 1000,
    num_simulations: int = 32,
    *,
    seed: int = 0,
    format: Literal["parquet", "npz"] = "parquet",
    force: bool = False,
    **named: Any,
) -> Path:
    """Write the model's games against itself as a data set, and return its folder."""
    check_range("num_games", num_games, 1, 2**40)
    check_range("num_simulations", num_simulations, 1, MAX_SIMULATIONS)
    opened, folder = open_model(model, **named), Path(out).expanduser()
    about = opened.blueprint.model_dump(exclude={"encoding"}) | {"iteration": opened.iteration}
    about |= {"num_games": num_games, "num_simulations": num_simulations, "seed": seed}
    games = data_set.play_games(opened.env, opened.agent, num_games, num_simulations, seed)
    write_data_set(folder, games, about, format, force)
    return folder


def save_position(
    path: ModelPath,
    game: GameClass,
    moves: Moves,
    game_args: Mapping[str, Any] | None = None,
    force: bool = False,
) -> None:
    """Write the position after `moves` as .json, or a Go game as .sgf."""
    blueprint, env = checked_game(class_path(game), game_args or {})
    history, ending = history_of(Referee(env, 1), written_moves(moves, env)), Ending()
    position_files.write_game(Path(path).expanduser(), blueprint, history, ending, force)


def load_position(path: ModelPath, game: GameClass | None = None) -> Position:
    """Read and check a JSON position. Name its `game` unless that is built in or your own."""
    source = Path(path).expanduser()
    record = position_files.read_record(source)
    _, env = checked_game(
        loading.agreed_class("game", record.game, class_path(game), source), record.game_args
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


def written_moves(moves: Moves, env: Enviroment, origin: str = "moves") -> WrittenPosition:
    """As the functions here take them."""
    if isinstance(moves, str):
        return typed_position(moves, origin)
    if is_natural(env):
        return WrittenPosition(list(map(tidy_name, moves)), origin)
    return WrittenPosition([m if isinstance(m, str) else f"@{int(m)}" for m in moves], origin)
