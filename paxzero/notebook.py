"""The other commands as Python functions, and results that draw themselves in a notebook."""

import html
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from paxzero.api import AnyModel, GameClass, Moves, model_options, open_model, written_moves
from paxzero.arena.matches import play_games
from paxzero.arena.roster import open_roster
from paxzero.arena.standings import sum_up
from paxzero.base.classes import class_path
from paxzero.base.errors import check_range
from paxzero.base.settings import MAX_SIMULATIONS, ModelOptions
from paxzero.checker.checker import check_rules
from paxzero.experiments.insights import gather_insights
from paxzero.experiments.ranking import Matches
from paxzero.experiments.report_page import render_page
from paxzero.experiments.run_summary import add_ratings, read_runs
from paxzero.game.compiled_game import game_type
from paxzero.models.building import checked_game, new_game
from paxzero.notation.referee import Referee
from paxzero.notation.replay import history_of
from paxzero.play.findings.page import insights_page
from paxzero.play.web.standalone import game_page
from paxzero.publish import formats
from paxzero.storage import pickles
from paxzero.storage.model_files import ModelPath
from paxzero.storage.records import ExportRecord

_MOST_GAMES = 100_000
_ENGINE_TIMEOUT = 60


class Page(dict[str, Any]):
    """Figures by name, if there are any, with `html`: a whole page, which a notebook shows."""

    def __init__(self, page: str, figures: Mapping[str, Any] | None = None) -> None:
        super().__init__(figures or {})
        self.html = page

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 640px; border: 0"
        page = html.escape(self.html)
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def check_game(
    game: GameClass, game_args: Mapping[str, Any] | None = None, seed: int = 0
) -> list[dict[str, str]]:
    """What `paxzero check-game` finds, each with its `severity` and `text`."""
    found = check_rules(new_game(class_path(game), game_args or {})[1], seed=seed)
    return [
        {"severity": f.severity, "text": text}
        for f, text in zip(found.findings, found.texts, strict=True)
    ]


def run_arena(
    *players: AnyModel,
    num_games: int = 100,
    num_simulations: int = 64,
    seed: int = 0,
    **named: Any,
) -> dict[str, Any]:
    """What `paxzero arena --json` prints."""
    matches = _matches(num_games, num_simulations, seed)
    words = [
        os.fspath(p) if isinstance(p, str | os.PathLike) else open_model(p, **named)
        for p in players
    ]
    with open_roster(
        words, model_options(named), num_simulations, False, _ENGINE_TIMEOUT
    ) as roster:
        games = play_games(roster.env, roster.players, matches.num_games, seed)
        standings = sum_up(roster.players, games)
    return standings.as_dict([p.name for p in roster.players], game_type(roster.env).num_players)


def insights(
    model: AnyModel,
    num_games: int = 128,
    num_simulations: int = 64,
    seed: int = 0,
    **named: Any,
) -> Page:
    """What `paxzero insights --json` prints, with its page."""
    found = gather_insights(open_model(model, **named), _matches(num_games, num_simulations, seed))
    return Page(insights_page([found]), found.as_dict())


def export(
    model: AnyModel,
    out: ModelPath,
    *,
    format: str | None = None,
    all_iterations: bool = False,
    with_state: bool = False,
    force: bool = False,
    hide_source: bool = False,
    pyodide: ModelPath | None = None,
    **named: Any,
) -> Path:
    """As `paxzero export` does. Returns `out`."""
    path = Path(out).expanduser()
    with _as_a_file(model, named) as stored:
        formats.export(
            *stored,
            path,
            form=format,
            all_iterations=all_iterations,
            with_state=with_state,
            force=force,
            hide_source=hide_source,
            pyodide=pyodide,
        )
    return path


def read_metrics(run: ModelPath) -> list[dict[str, Any]]:
    """The rows of a run's metrics.jsonl."""
    return [row for summary in read_runs([Path(run).expanduser()]) for row in summary.metrics]


def report(*runs: ModelPath, num_games: int = 40, num_simulations: int = 16, seed: int = 0) -> Page:
    """The page of `paxzero report`. With no games, it has no ratings."""
    summaries, notes = read_runs([Path(run).expanduser() for run in runs]), list[str]()
    if num_games:
        notes = add_ratings(summaries, None, None, _matches(num_games, num_simulations, seed))
    return Page(render_page(summaries, num_games, num_simulations, notes))


def show_game(
    game: GameClass, moves: Moves = "", game_args: Mapping[str, Any] | None = None
) -> Page:
    """The board after `moves`, with a slider that goes back through them."""
    referee = Referee(checked_game(class_path(game), game_args or {})[1], 1)
    return Page(game_page(history_of(referee, written_moves(moves, referee.start.env))))


@contextmanager
def _as_a_file(model: AnyModel, named: Mapping[str, Any]) -> Iterator[tuple[Any, ModelOptions]]:
    """An export must load again, so a live network is built anew from its class and arguments."""
    if isinstance(model, str | os.PathLike):
        yield model, model_options(named)
        return
    opened = open_model(model, **named)
    with tempfile.TemporaryDirectory(prefix="paxzero-") as scratch:
        path = Path(scratch) / "network.pkl"
        record = ExportRecord(**opened.blueprint.model_dump(), iteration=opened.iteration)
        path.write_bytes(pickles.dump(opened.agent, record))
        yield path, ModelOptions(game=record.game, agent=record.agent)


def _matches(num_games: int, num_simulations: int, seed: int) -> Matches:
    check_range("num_games", num_games, 1, _MOST_GAMES)
    check_range("num_simulations", num_simulations, 0, MAX_SIMULATIONS)
    return Matches(num_games, num_simulations, seed)
