"""`paxzero train`: shows training's reports as a progress bar and a log."""

import sys
import time
from typing import Any

from tqdm import tqdm

import paxzero
from paxzero.base.classes import is_built_in_or_local
from paxzero.base.settings import TrainSettings
from paxzero.frontends.command_lines import command_line
from paxzero.frontends.signals import Stopped, stop_requests
from paxzero.training.reports import Metrics, Note, Outcome, Progress, Report, Started
from paxzero.training.run import train


def main(settings: TrainSettings) -> None:
    """Train, and end by saying where the model is."""
    display = _Display()
    with stop_requests() as requests:
        try:
            outcome = train(settings, display.show, requests.received, paxzero.IMPORTED_AT)
        finally:
            display.close()
    if not outcome.finished:
        print("Run the same command again to resume.")
    if outcome.model:
        print(f"The model is in {outcome.folder} (newest: {outcome.model.name}).")
        print(f"Play against it: {_play_command(outcome)}")
    if not outcome.finished:
        raise Stopped(requests.signal_number)


def _play_command(outcome: Outcome) -> str:
    settings = outcome.settings
    trusted = is_built_in_or_local(str(settings.agent))
    naming_agent = [] if trusted else ["--agent", settings.agent]
    return command_line("play", "--game", settings.game, *naming_agent, "--model", outcome.folder)


class _Display:
    def __init__(self) -> None:
        self._bar: Any = None
        self._first = (0.0, 0)  # the time and the positions when the bar appeared

    def show(self, report: Report) -> None:
        match report:
            case Note(text):
                tqdm.write(text)
            case Started(settings, folder, device, num_weights):
                limits = [f"{settings.num_iterations} iterations"] * bool(settings.num_iterations)
                limits += [f"{settings.minutes:g} minutes"] if settings.minutes else []
                tqdm.write(
                    f"Training {settings.agent} ({num_weights:,} weights) on {settings.game}\n"
                    f"for {' or '.join(limits)} on {device}, into {folder}. Compiling..."
                )
            case Progress():
                self._advance(report)
            case Metrics():
                tqdm.write(_describe(report))
        sys.stdout.flush()  # for a log file that is being watched, or outlives a kill

    def _advance(self, progress: Progress) -> None:
        if self._bar is None:
            self._first = (time.monotonic(), progress.num_positions)
            self._bar = tqdm(
                total=1,
                initial=progress.fraction,
                bar_format="{percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left{postfix}",
                mininterval=0.2 if sys.stderr.isatty() else 10,
                miniters=0,
                smoothing=0,
                dynamic_ncols=True,
            )
            return
        began, positions_before = self._first
        speed = (progress.num_positions - positions_before) / (time.monotonic() - began)
        self._bar.set_postfix_str(f"{speed:,.0f} positions/s", refresh=False)
        self._bar.n = progress.fraction  # adding up differences could overshoot the total
        self._bar.update(0)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _describe(metrics: Metrics) -> str:
    line = (
        f"iteration {metrics.iteration:>3}  policy loss {metrics.policy_loss:.4f}  "
        f"value loss {metrics.value_loss:.4f}"
    )
    if metrics.score_vs_random is not None:
        line += f"  scores {metrics.score_vs_random:.0%} vs random"
    if metrics.score_vs_earlier is not None:
        line += f", {metrics.score_vs_earlier:.0%} vs iteration {metrics.earlier_iteration}"
    return line
