"""What training tells whoever is watching. It prints nothing itself."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from paxzero.base.settings import TrainSettings


class Note(NamedTuple):
    """Something the user should know, such as what was resumed."""

    text: str


class Started(NamedTuple):
    """The checks have passed, and compilation begins."""

    settings: TrainSettings
    folder: Path
    devices: str
    num_weights: int


class Progress(NamedTuple):
    """Sent before the first round and after each."""

    fraction: float
    num_positions: int


class Metrics(NamedTuple):
    """One iteration, as in metrics.jsonl. None stands for not measured."""

    iteration: int
    seconds: float
    positions: int
    games: int
    positions_per_second: float
    learning_rate: float
    policy_loss: float
    value_loss: float
    first_player_wins: float | None
    draws: float | None
    second_player_wins: float | None
    game_length: float | None
    score_vs_random: float | None = None
    score_vs_earlier: float | None = None
    earlier_iteration: int | None = None
    score_vs_best: float | None = None
    cell_loss: float | None = None
    best_iteration: int | None = None
    mean_score: float | None = None
    score_margin: float | None = None
    extra_loss: float | None = None


class Saved(NamedTuple):
    """An iteration's checkpoint is on the disk."""

    iteration: int


class Outcome(NamedTuple):
    """How the command ended."""

    settings: TrainSettings
    folder: Path
    model: Path | None  # the newest pickle, if there is one
    finished: bool  # False if it was asked to stop first
    problem: str | None = None  # why the agent is not worth playing, if it has not learned


Report = Note | Started | Progress | Metrics | Saved
Listener = Callable[[Report], None]
ShouldStop = Callable[[], bool]
