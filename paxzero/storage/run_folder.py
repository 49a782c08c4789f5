"""A run's folder: which files it holds, and the order of writes that makes a kill harmless."""

import hashlib
import json
import os
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from pydantic import TypeAdapter, ValidationError

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.storage import files, pickles
from paxzero.storage.records import RunRecord
from paxzero.storage.state_file import Counters, SavedState, read_state, write_state

DEFAULT_PARENT = Path("runs")
STAGING_NAME = "wandb_staging"  # a folder of copies that wait to be uploaded
_STATES_KEPT = 2  # so that a damaged newest checkpoint costs one iteration and no more
_WEIGHTS_ENDINGS = (".pkl", ".pbz2", ".pkl.bz2")
_MAX_METRICS_BYTES = 256 * 2**20
_METRICS = TypeAdapter(dict[str, int | float | None])


def default_run_path(game: str) -> Path:
    """Where a game's run goes when no folder is named."""
    return DEFAULT_PARENT / game.rpartition(".")[2]


def iteration_of(path: Path) -> int | None:
    """N, for a file named model_iteration_N.pkl, compressed or not."""
    match = re.fullmatch(r"model_iteration_(0|[1-9][0-9]*)(\..*)", path.name)
    return int(match[1]) if match and match[2] in _WEIGHTS_ENDINGS else None


class RunFolder:
    """Reads and writes one run. An iteration exists once its pickle does."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        files.check_local(self.path)
        self.record_path = self.path / "run.json"
        self.metrics_path = self.path / "metrics.jsonl"

    def pickle_path(self, iteration: int) -> Path:
        """Where an iteration is written."""
        return self.path / f"model_iteration_{iteration}.pkl"

    def weights_path(self, iteration: int) -> Path:
        """The same, unless the user has compressed it since."""
        plain = self.pickle_path(iteration)
        return next(filter(os.path.exists, map(plain.with_suffix, _WEIGHTS_ENDINGS)), plain)

    def state_path(self, iteration: int) -> Path:
        return self.path / f"training_state_{iteration}.npz"

    def iterations(self) -> list[int]:
        """Those that have a pickle, oldest first."""
        numbers = map(iteration_of, self.path.glob("model_iteration_*"))
        return sorted({number for number in numbers if number is not None})

    def newest_weights(self) -> Path | None:
        """None if the folder has no iteration."""
        iterations = self.iterations()
        return self.weights_path(iterations[-1]) if iterations else None

    def read_record(self) -> RunRecord | None:
        """None if the folder has no run.json."""
        return files.read_record(self.record_path, RunRecord) if self.record_path.exists() else None

    def read_state(self, iteration: int) -> SavedState:
        """An iteration's training state, if it belongs to the pickle that is there."""
        state, weights = read_state(self.state_path(iteration)), self.weights_path(iteration)
        if state.weights_sha256 != hashlib.sha256(pickles.read_content(weights)).hexdigest():
            raise UserError(f"{weights} is damaged, or was replaced after training wrote it.")
        return state

    def read_metrics(self) -> list[dict[str, Any]]:
        """One object an iteration. A last line that is still being written is left out."""
        if not self.metrics_path.exists():
            return []
        lines, rows = files.read_text(self.metrics_path, _MAX_METRICS_BYTES).split("\n"), []
        for number, line in enumerate(lines, start=1):
            try:
                rows += [_METRICS.validate_json(line)] if line.strip() else []
            except ValidationError:
                if number < len(lines):
                    raise UserError(f"{self.metrics_path} is damaged in line {number}.") from None
        return rows

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder and keep other trainers out. If it stays unused, remove it again."""
        lock_path = self.path / ".lock"
        lock = filelock.FileLock(lock_path, blocking=False)
        with files.explaining_os_errors("use the run folder", self.path):
            made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except filelock.Timeout:
                raise UserError(
                    f"Another trainer is using {self.path}. Stop it, or choose another --save-path."
                ) from None
        try:
            yield
        finally:
            lock.release()
            if not self.record_path.exists():
                with suppress(OSError):
                    lock_path.unlink(missing_ok=True)
                    for folder in made:
                        folder.rmdir()

    def save_iteration(
        self,
        agent: pax.Module,
        arrays: Mapping[str, np.ndarray],
        counters: Counters,
        metrics: Mapping[str, Any] | None,
    ) -> None:
        """Write the state, the metrics unless they have been logged, and last of all the pickle."""
        iteration, content = counters.iteration, pickles.dump(agent)
        try:
            digest = hashlib.sha256(content).hexdigest()
            write_state(self.state_path(iteration), SavedState(digest, counters, arrays))
            if metrics:
                self.log(metrics)
            with files.atomic_write(self.pickle_path(iteration)) as file:
                file.write(content)
        except UserError:
            self.discard_unfinished(iteration - 1)
            raise
        self._keep_states(self.iterations()[-_STATES_KEPT:])

    def log(self, metrics: Mapping[str, Any]) -> None:
        """Add a line to the metrics."""
        with (
            files.explaining_os_errors("write", self.metrics_path),
            self.metrics_path.open("a", encoding="utf-8") as log,
        ):
            log.write(json.dumps(metrics) + "\n")
            log.flush()
            os.fsync(log.fileno())

    def prune(self, keep_newest: int, keep_every: int, spared: int | None) -> None:
        """Delete all iterations but the newest few, at least one, the milestones and `spared`."""
        with files.explaining_os_errors("delete files in", self.path):
            for iteration in self.iterations()[: -max(keep_newest, 1)]:
                if iteration != spared and (not keep_every or iteration % keep_every):
                    self.weights_path(iteration).unlink()
                    self.state_path(iteration).unlink(missing_ok=True)

    def discard_unfinished(self, newest: int) -> None:
        """Remove what a failed or killed save left of the iterations after `newest`."""
        with files.explaining_os_errors("tidy", self.path):
            for partial in self.path.glob(f".*{files.PARTIAL_SUFFIX}"):
                partial.unlink()
            self._keep_states(range(newest + 1))
            if self.metrics_path.is_file():
                with self.metrics_path.open("r+b") as log:
                    length = 0
                    for line in log:
                        match = re.search(rb'"iteration": *(\d+)', line)
                        if not line.endswith(b"\n") or (match and int(match[1]) > newest):
                            break
                        length += len(line)
                    log.truncate(length)

    def set_aside(self, iteration: int) -> Path:
        """Rename a damaged iteration's files, to train it again. Returns the pickle's path."""
        weights, copy = self.weights_path(iteration), 1
        while Path(f"{weights}.damaged{copy}").exists():
            copy += 1
        # The pickle goes first: left without its state, it could pass for a good one.
        with files.explaining_os_errors("rename files in", self.path):
            for path in (weights, self.state_path(iteration)):
                if path.exists():
                    path.rename(f"{path}.damaged{copy}")
        return Path(f"{weights}.damaged{copy}")

    def _keep_states(self, iterations: Container[int]) -> None:
        for path in self.path.glob("training_state_*.npz"):
            number = path.stem.removeprefix("training_state_")
            if number.isdecimal() and int(number) not in iterations:
                path.unlink()
