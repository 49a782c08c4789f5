"""What a report shows of each run."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paxzero.arena.ratings import Rating
from paxzero.base.errors import UserError
from paxzero.base.settings import PER_COMMAND, TrainSettings
from paxzero.experiments.ranking import Matches, rate_models
from paxzero.models.loading import Model, build_models, trust_if_named
from paxzero.runs.diagnosis import why_it_has_not_learned
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.model_files import read_model
from paxzero.storage.run_folder import RunFolder

_MOST_RUNS = 64
_RATED_ITERATIONS = (4, 8)  # of each run: the fewest among many runs, and the most among few
_RATED_IN_ALL = 24


class RunSummary(NamedTuple):
    """`ratings` are by iteration."""

    name: str
    folder: RunFolder
    settings: dict[str, Any]
    metrics: list[dict[str, Any]]
    ratings: dict[int, Rating]

    @property
    def game(self) -> str:
        """With its arguments."""
        return GameBlueprint(**self.settings).describe_game()

    @property
    def rating_unit(self) -> str:
        has_scores = any(row.get("mean_score") is not None for row in self.metrics)
        return "mean score" if has_scores else "Elo"


def read_runs(paths: Sequence[Path]) -> list[RunSummary]:
    """As yet without ratings. A folder of run folders stands for them all."""
    folders = list(dict.fromkeys(folder for path in paths for folder in _runs_at(path)))
    if len(folders) > _MOST_RUNS:
        raise UserError(f"A report shows at most {_MOST_RUNS} runs, and these are {len(folders)}.")
    whole = [Path(os.path.abspath(folder)) for folder in folders]
    common = os.path.commonpath([path.parent for path in whole])
    return [
        _read(str(w.relative_to(common)), RunFolder(f)) for w, f in zip(whole, folders, strict=True)
    ]


def _runs_at(path: Path) -> list[Path]:
    candidates = [path] if RunFolder(path).record_path.exists() else sorted(path.glob("*"))
    found = [folder for folder in candidates if os.path.exists(RunFolder(folder).record_path)]
    if not found:
        raise UserError(f"{path} is not a run folder, and holds none: a run has a run.json.")
    return found


def _read(name: str, folder: RunFolder) -> RunSummary:
    record = folder.read_record()
    assert record is not None
    settings = record.model_dump(include={"game", "game_args", "agent", "agent_args"})
    settings |= {key: value for key, value in record.settings.items() if key not in PER_COMMAND}
    settings |= {f"{package} version": version for package, version in record.versions.items()}
    settings["git commit"] = record.git_commit and record.git_commit[:12]
    metrics = [
        row for row in folder.read_metrics() if None not in map(row.get, ("iteration", "seconds"))
    ]
    return RunSummary(name, folder, settings, metrics, {})


def learning_problems(runs: Sequence[RunSummary]) -> list[str]:
    """For each run that has not learned, what `train` says of it."""
    problems = []
    for run in runs:
        game = {name: run.settings[name] for name in ("game", "game_args")}
        if why := why_it_has_not_learned(TrainSettings.model_construct(**game), run.metrics):
            problems.append(f"{run.name}: this run has not learned to play. {why}")
    return problems


def add_ratings(
    runs: Sequence[RunSummary], game: str | None, agent: str | None, matches: Matches
) -> list[str]:
    """Rate some iterations of each run, all in one fit. Returns why any run was left out."""
    count = int(np.clip(_RATED_IN_ALL // len(runs), *_RATED_ITERATIONS))
    entries: list[tuple[float, RunSummary, Model]] = []
    problems = []
    for run in runs:
        try:
            entries += [
                (seconds, run, model) for seconds, model in _sample(run, count, game, agent)
            ]
        except UserError as error:
            problems.append(f"{run.name} is not rated: {error}")
    # Neighbours meet, and those that have trained about as long tell the most about each other.
    entries.sort(key=lambda entry: entry[0])
    ratings = rate_models([model for _, _, model in entries], matches)
    for (_, run, model), rating in zip(entries, ratings, strict=True):
        run.ratings[model.iteration or 0] = rating
    return problems


def _sample(
    run: RunSummary, count: int, game: str | None, agent: str | None
) -> list[tuple[float, Model]]:
    """Closer together early on, when strength changes fastest."""
    seconds = {row["iteration"]: row["seconds"] for row in run.metrics}
    saved = [iteration for iteration in run.folder.iterations() if iteration in seconds]
    if not saved:
        raise UserError("it has no saved iteration.")
    places = (
        np.linspace(0, 1, count) ** 1.5 * (len(saved) - 1)
        if len(saved) > count
        else range(len(saved))
    )
    chosen = sorted({saved[round(place)] for place in places})
    stored = [read_model(run.folder.weights_path(iteration)) for iteration in chosen]
    built = build_models(stored, trust_if_named(game, agent, stored[0].record))
    return [(seconds[model.iteration], model) for _, model in built]
