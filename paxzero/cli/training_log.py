"""Trains in this process, and shows the run's reports as a progress bar and a log."""

import math
import sys

from tqdm import tqdm

import paxzero
from paxzero.base.classes import is_built_in_or_local
from paxzero.base.settings import TrainSettings
from paxzero.cli.command_lines import command_line
from paxzero.cli.progress import ProgressDisplay
from paxzero.play.tables import number
from paxzero.runs.reports import Metrics, Note, Outcome, Progress, Report, ShouldStop, Started


def train_and_show(settings: TrainSettings, should_stop: ShouldStop) -> bool:
    """False if it stopped on request."""
    from paxzero.runs.run import train  # loads JAX, which a supervisor does without

    display = _Display()
    try:
        outcome = train(settings, display.show, should_stop, paxzero.IMPORTED_AT)
    finally:
        display.close()
    if not outcome.finished and outcome.settings.save_interval:
        print("Run the same command again to resume.")
    if outcome.model:
        print(f"The model is in {outcome.folder} (newest: {outcome.model.name}).")
    elif outcome.finished:
        print(f"No model was saved, as --save-interval is 0. The log is in {outcome.folder}.")
    if outcome.problem:
        print(f"Warning: this run has not learned to play. {outcome.problem}")
    elif outcome.model:
        print(f"Play against it: {_play_command(outcome)}")
    return outcome.finished


def _play_command(outcome: Outcome) -> str:
    settings = outcome.settings
    trusted = is_built_in_or_local(str(settings.agent))
    naming_agent = [] if trusted else ["--agent", settings.agent]
    return command_line("play", "--game", settings.game, *naming_agent, "--model", outcome.folder)


class _Display:
    def __init__(self) -> None:
        self._progress = ProgressDisplay()

    def show(self, report: Report) -> None:
        match report:
            case Note(text):
                tqdm.write(text)
            case Started(settings, folder, devices, num_weights):
                limits = [f"{settings.num_iterations} iterations"] * bool(settings.num_iterations)
                limits += [f"{settings.minutes:g} minutes"] if settings.minutes else []
                tqdm.write(
                    f"Training {settings.agent} ({num_weights:,} weights) on {settings.game}\n"
                    f"for {' or '.join(limits)} on {devices}, into {folder}. Compiling..."
                )
            case Progress():
                self._progress.advance(report)
            case Metrics():
                tqdm.write(_describe(report))
        sys.stdout.flush()  # for a log file that is being watched, or outlives a kill

    def close(self) -> None:
        self._progress.close()


def _describe(metrics: Metrics) -> str:
    line = (
        f"iteration {metrics.iteration:>3}  policy loss {metrics.policy_loss:.4f}  "
        f"value loss {metrics.value_loss:.4f}"
    )
    if metrics.mean_score is not None:
        line += f"  mean score {number(metrics.mean_score)} ± {number(metrics.score_margin or 0)}"
    if metrics.score_vs_random is not None:
        line += f"  scores {metrics.score_vs_random:.0%} vs random"
    if metrics.score_vs_earlier is not None:
        line += f", {metrics.score_vs_earlier:.0%} vs iteration {metrics.earlier_iteration}"
        if 0 < (score := metrics.score_vs_earlier) < 1:
            line += f" ({400 * math.log10(score / (1 - score)):+.0f} Elo)"
    if metrics.score_vs_best is not None:
        passed = metrics.best_iteration == metrics.iteration
        line += f"  {'passes' if passed else 'fails'} the gate with {metrics.score_vs_best:.0%}"
    return line
