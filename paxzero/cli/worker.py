"""The child's side of `paxzero.runs.workers`."""

import os
import signal
import sys
import threading
import traceback
from typing import NoReturn

from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.cli.training_log import train_and_show
from paxzero.runs import workers


def main(settings: str, native_log: str) -> NoReturn:
    """Train with the settings in this JSON, and exit."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # the parent gets them too, and passes them on
    stop = threading.Event()
    # On Windows, importing NumPy hangs while another thread waits on file 0 (numpy#24290).
    from_parent = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_obey_the_parent, args=[from_parent, stop], daemon=True).start()
    if native_log:
        sys.stdout, sys.stderr = (os.fdopen(os.dup(stream), "w", 1) for stream in (1, 2))
        log = os.open(native_log, os.O_WRONLY | os.O_CREAT)
        for stream in (1, 2):
            os.dup2(log, stream)
    status = 1
    try:
        finished = train_and_show(TrainSettings.model_validate_json(settings), stop.is_set)
        status = 0 if finished else workers.STOPPED
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
    except Exception as error:
        if workers.tells_of_lost_contact(str(error)):
            print(f"JAX reports: {error!s:.1000}", file=sys.stderr)
            status = workers.LOST_CONTACT
        else:
            traceback.print_exc()
    sys.stdout.flush()
    os._exit(status)  # JAX's own clean-up would wait for processes that may be gone


def _obey_the_parent(pipe: int, stop: threading.Event) -> None:
    while os.read(pipe, 1):
        stop.set()
    os._exit(1)
