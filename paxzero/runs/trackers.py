"""TensorBoard and Weights & Biases, fed with the same records as metrics.jsonl."""

import queue
import re
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from paxzero.base.extras import import_extra
from paxzero.base.settings import TrainSettings
from paxzero.runs.reports import Listener, Metrics, Note, Report, Saved
from paxzero.storage.run_folder import STAGING_NAME, RunFolder

_PATIENCE_SECONDS = 120  # for what is still unsent when training ends

Events = Iterator[Metrics | Saved]
Tracker = Callable[[TrainSettings, RunFolder, Events], None]


class _TrainingFailedError(Exception):
    """Raised inside a tracker, so that it marks its run as failed."""


@contextmanager
def tracked(settings: TrainSettings, folder: RunFolder, report: Listener) -> Iterator[Listener]:
    """`report`, and the trackers too. Each has a thread, so that none can hold up training."""
    wanted: list[tuple[str, Tracker]] = [("TensorBoard", _tensorboard)] * settings.tensorboard
    wanted += [("Weights & Biases", _wandb)] * bool(settings.wandb)
    with ExitStack() as running:
        inboxes = [
            running.enter_context(_in_a_thread(name, tracker, settings, folder, report))
            for name, tracker in wanted
        ]

        def report_to_all(event: Report) -> None:
            report(event)
            for inbox in inboxes if isinstance(event, Metrics | Saved) else ():
                inbox.put(event)

        yield report_to_all


@contextmanager
def _in_a_thread(
    name: str, tracker: Tracker, settings: TrainSettings, folder: RunFolder, report: Listener
) -> Iterator[queue.SimpleQueue[Any]]:
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def work() -> None:
        try:
            tracker(settings, folder, _events(inbox))
        except _TrainingFailedError:
            pass
        except Exception as error:
            report(Note(f"Warning: training goes on without {name}, which failed: {error!s:.300}"))

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    last_word: Exception | None = _TrainingFailedError()
    try:
        yield inbox
        last_word = None
    finally:
        inbox.put(last_word)
        thread.join(_PATIENCE_SECONDS)
        if thread.is_alive():
            report(Note(f"Warning: {name} does not answer, and lacks the last records."))


def _events(inbox: queue.SimpleQueue[Any]) -> Events:
    while (event := inbox.get()) is not None:
        if isinstance(event, Exception):
            raise event
        yield event


def _numbers(metrics: Metrics) -> dict[str, Any]:
    return {name: value for name, value in metrics._asdict().items() if value is not None}


def _tensorboard(_: TrainSettings, folder: RunFolder, events: Events) -> None:
    library = import_extra("tensorboardX", "--tensorboard")
    with library.SummaryWriter(str(folder.path.resolve() / "tensorboard")) as writer:
        for event in events:
            if isinstance(event, Metrics):
                for name, value in _numbers(event).items():
                    writer.add_scalar(name, value, event.iteration)
                writer.flush()


def _wandb(settings: TrainSettings, folder: RunFolder, events: Events) -> None:
    wandb = import_extra("wandb", "--wandb")
    entity, _, project = str(settings.wandb).rpartition("/")
    # The id lives in the folder, so that a resumed run goes on in the same place.
    home = folder.path.resolve()
    id_path = home / "wandb_id.txt"
    if not id_path.exists():
        id_path.write_text(secrets.token_hex(6))
    run_id = id_path.read_text().strip()
    name = f"{re.sub(r'[^A-Za-z0-9_.-]', '-', home.name)[:80]}-{run_id}"
    run = wandb.init(
        entity=entity or None,
        project=project,
        id=run_id,
        name=home.name,
        resume="allow",
        reinit="create_new",  # beside any run that the caller has
        config=settings.model_dump(),
        settings=wandb.Settings(console="off", login_timeout=30),
    )
    exit_code, staging = 1, home / STAGING_NAME
    try:
        run.define_metric("*", step_metric="iteration")
        for event in events:
            if isinstance(event, Metrics):
                run.log(_numbers(event))
            elif settings.wandb_artifacts != "none":
                paths = [folder.record_path, folder.weights_path(event.iteration)]
                if settings.wandb_artifacts == "whole":
                    paths.append(folder.state_path(event.iteration))
                artifact = wandb.Artifact(name, type="model")
                _log_checkpoint(run, artifact, paths, staging / str(event.iteration))
                _prune(staging, folder)
        exit_code = 0
    finally:
        run.finish(exit_code)


def _log_checkpoint(run: Any, artifact: Any, paths: list[Path], staged: Path) -> None:
    """From our own copy. W&B's copies would pile up outside the run folder."""
    staged.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with suppress(FileNotFoundError):  # training has moved on and deleted it
            shutil.copy(path, staged)
    if RunFolder(staged).iterations():
        artifact.add_dir(str(staged), skip_cache=True, policy="immutable")
        logged = run.log_artifact(artifact, aliases=["latest", f"iteration-{staged.name}"])
        if run.offline:
            return  # `wandb sync` needs the files
        logged.wait()
    shutil.rmtree(staged)


def _prune(staging: Path, folder: RunFolder) -> None:
    """An offline run's copies go when the run's own files do."""
    for staged in list(staging.iterdir()):
        if not all((folder.path / file.name).exists() for file in staged.iterdir()):
            shutil.rmtree(staged)
