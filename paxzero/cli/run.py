"""`paxzero run`."""

import contextlib
import itertools
import json
import os
import re
import sys
from pathlib import Path

from paxzero.arena.players import RandomPlayer
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.cli import worker
from paxzero.cli.game_progress import GameProgress
from paxzero.cli.options import RunOptions
from paxzero.cli.signals import Stopped, stop_requests
from paxzero.experiments import sweeps
from paxzero.experiments.ranking import NOBODY, Matches, TrialResult, rank_trials
from paxzero.experiments.specs import read_spec
from paxzero.models.loading import open_model
from paxzero.play.tables import draw_table, number
from paxzero.storage.run_folder import DEFAULT_PARENT


def main(options: RunOptions) -> None:
    """Train what is left to train, and print the ranking. Progress goes to standard error."""
    spec = read_spec(Path(options.spec_file).expanduser(), options.name)
    default = spec.trials[0].runs[0].save_path or DEFAULT_PARENT / re.sub(r"[^\w-]", "_", spec.name)
    parent = Path(options.save_path or default).expanduser()
    runs = sweeps.plan_runs(spec, parent, options.mode)
    gpus = re.findall(r"[^\s,]+", options.gpus or "")
    if gpus:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpus[0]  # for the rating games
    with contextlib.redirect_stdout(sys.stderr):
        failed = [] if options.mode == "eval" else _train(runs, gpus, options)
        good = [run for run in runs if run.folder.path not in failed]
        results = [] if options.mode == "test" else _rank(good, failed, options)
    if options.as_json:
        trials = [result._asdict() for result in results]
        print(json.dumps({"trials": trials, "failed": [str(path) for path in failed]}))
    elif results:
        print(_as_text(results, spec.name))
        print(f"\nThe runs are in {runs[0].folder.path.parent}.")
    elif not failed:
        print(f"The spec trains. The run is in {runs[0].folder.path}.")
    if failed:
        raise UserError(
            f"{len(failed)} of {len(runs)} runs have no result: "
            f"{', '.join(path.name for path in failed)}. The reasons are above."
        )


def _train(runs: list[sweeps.Run], gpus: list[str], options: RunOptions) -> list[Path]:
    """The folders of the runs that failed."""
    if options.mode != "train":
        sweeps.clear(runs)
    numbers, failed = {run.folder.path: n for n, run in enumerate(runs, start=1)}, []
    with stop_requests() as requests:
        jobs = options.jobs or len(gpus) or 1
        events = sweeps.train_runs(runs, jobs, gpus, requests.received, worker.main)
        for run, text, has_failed in events:
            print(
                f"[{numbers[run.folder.path]}/{len(runs)}] {run.folder.path.name} {text}",
                flush=True,
            )
            failed += [run.folder.path] * has_failed
    if requests.received():
        print("Run the same command again to resume.")
        raise Stopped(requests.signal_number)
    return failed


def _rank(runs: list[sweeps.Run], failed: list[Path], options: RunOptions) -> list[TrialResult]:
    """Adds the runs that have no model to `failed`."""
    entries = []
    for trial, settings, folder in runs:
        try:
            sweeps.check_unchanged(sweeps.Run(trial, settings, folder))
            named = ModelOptions(game=settings.game, agent=settings.agent)
            entries.append((trial, settings.seed, open_model(folder.path, named)))
        except UserError as error:
            print(f"{folder.path.name} cannot be rated: {error}")
            failed.append(folder.path)
    with contextlib.closing(GameProgress()) as progress:
        matches = Matches(options.num_games, options.num_simulations, options.seed, progress)
        return rank_trials(entries, matches)


def _as_text(results: list[TrialResult], spec_name: str) -> str:
    tables = []
    for game, of_game in itertools.groupby(results, key=lambda result: result.game):
        group = list(of_game)
        unit, write = (
            ("mean score", number) if group[0].against == NOBODY else ("Elo", "{:+z.0f}".format)
        )
        rows = [
            (
                result.trial or spec_name,
                write(result.elo),
                f"{write(result.elo_low)} to {write(result.elo_high)}",
                "" if result.deviation is None else write(result.deviation).removeprefix("+"),
                " ".join(map(write, result.by_seed.values())),
            )
            for result in group
        ]
        if group[0].against == RandomPlayer.name:  # the ratings of a match add up to 0
            rows.append(("(random moves)", f"{-group[0].elo:+z.0f}", "", "", ""))
        header = ("trial", unit, "95% interval", "sd over seeds", "by seed")
        tables.append(f"{game}\n{draw_table(header, rows, '<>>><')}")
    if len(tables) > 1:
        tables.append("Each game has a scale of its own, so these figures do not rank the games.")
    return "\n\n".join(tables)
