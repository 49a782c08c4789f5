"""`paxzero train`: in this process or, in a run of several, in a child that it watches."""

import signal
import sys
import tempfile
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.cli.signals import Stopped, StopRequests, stop_requests
from paxzero.cli.training_log import train_and_show
from paxzero.cli.worker import main as entry_point
from paxzero.runs import workers


def main(settings: TrainSettings) -> None:
    """Train, and end by saying where the model is."""
    with stop_requests() as requests:
        if settings.coordinator or settings.cluster:
            finished = _supervise(settings, requests)
        else:
            finished = train_and_show(settings, requests.received)
    if not finished:
        raise Stopped(requests.signal_number or signal.SIGTERM)  # perhaps another process's


def _supervise(settings: TrainSettings, requests: StopRequests) -> bool:
    """JAX aborts a process that loses its peers, so a parent stays behind to explain."""
    with tempfile.TemporaryDirectory(prefix="paxzero-") as scratch:
        log = Path(scratch) / "native.log"
        worker = workers.Worker(entry_point, settings, native_log=str(log))
        while (status := worker.status(wait_seconds=0.2)) is None:
            if requests.received():
                worker.ask_to_stop()
        lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    if status in (0, workers.STOPPED):
        return status == 0
    if status == 1:
        raise SystemExit(status)  # it has said why
    if sys.stderr.isatty():
        print(file=sys.stderr)  # it has left its progress bar's line open
    if status == workers.LOST_CONTACT or any(map(workers.tells_of_lost_contact, lines)):
        raise UserError(
            "Another process of this run has died, never joined, or cannot be reached. Run the "
            "same commands again to resume from the last checkpoint."
        )
    raise UserError("\n".join([f"Training crashed, with status {status}.", *lines[-30:]]))
