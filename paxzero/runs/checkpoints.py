"""Which iterations are saved, and which are kept."""

from pathlib import Path
from typing import NamedTuple

import jax

from paxzero.backend import cluster
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.runs.reports import Listener, Metrics, Saved
from paxzero.storage.run_folder import RunFolder, iteration_of
from paxzero.storage.state_file import Counters
from paxzero.training import state
from paxzero.training.trainer import Trainer


class _Snapshot(NamedTuple):
    agent: pax.Module
    arrays: state.Arrays
    counters: Counters


class Checkpoints:
    """All processes call it together, and the leader writes."""

    def __init__(self, settings: TrainSettings, folder: RunFolder, report: Listener) -> None:
        self._settings, self._folder, self._report = settings, folder, report
        self._unsaved: _Snapshot | None = None

    def add(
        self,
        trainer: Trainer,
        further: state.Arrays,
        counters: Counters,
        metrics: Metrics,
        is_last: bool,
    ) -> None:
        """Log a finished iteration, and save it if that is due, with some `further` arrays."""
        intervals = (self._settings.save_interval, self._settings.keep_every)
        is_due = is_last or any(n and counters.iteration % n == 0 for n in intervals)
        self._unsaved = None
        if self._settings.save_interval:
            arrays = {**state.to_arrays(trainer.state), **further}
            arrays = arrays if cluster.is_leader() else {}
            self._unsaved = _Snapshot(jax.device_get(trainer.agent), arrays, counters.model_copy())
        if is_due and self._unsaved:
            self.save_what_is_unsaved(metrics)
            return
        with cluster.failing_together():
            if cluster.is_leader():
                self._folder.log(metrics._asdict())
        self._report(metrics)

    def save_what_is_unsaved(self, unlogged: Metrics | None = None) -> None:
        """The last finished iteration, unless it is on the disk or saving is off."""
        snapshot, self._unsaved = self._unsaved, None
        if snapshot is None:
            return
        with cluster.failing_together():
            if cluster.is_leader():
                self._folder.save_iteration(*snapshot, unlogged._asdict() if unlogged else None)
                if (settings := self._settings).keep_newest:
                    # Keep the --resume-from checkpoint, so that the same command can be rerun.
                    named = iteration_of(Path(settings.resume_from or ""))
                    self._folder.prune(settings.keep_newest, settings.keep_every, named)
        if unlogged:
            self._report(unlogged)
        self._report(Saved(snapshot.counters.iteration))
