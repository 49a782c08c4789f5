"""Trains as a user would, in a process of its own."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import paxzero
from paxzero.base.errors import UserError
from paxzero.models.loading import Model
from paxzero.storage.run_folder import RunFolder

# A benchmark and its training process share a GPU, so neither may claim it whole.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

THIS_CHECKOUT = Path(__file__).resolve().parents[2]
CONNECT_FOUR = "games.connect_four.Connect4Game"


class Cost(NamedTuple):
    """What one command took, from start to exit."""

    seconds: float
    peak_megabytes: float


def accept_training_flags(parser: argparse.ArgumentParser) -> None:
    """Flags that the parser does not know then become `options.training_flags`."""
    parser.set_defaults(training_flags=[])
    parser.epilog = "Other flags go to `paxzero train`."


def add_training_options(parser: argparse.ArgumentParser, minutes: float | None) -> None:
    """The flags of a benchmark that calls `trained`. With no `minutes`, each game has its own."""
    accept_training_flags(parser)
    parser.add_argument("--minutes", type=float, default=minutes, help="of training")
    parser.add_argument(
        "--save-path",
        type=Path,
        default=Path("runs/benchmarks"),
        help="the folder for the runs; one that is there already is not trained again",
    )


def start_training(
    game: str, folder: Path, *flags: object, checkout: Path = THIS_CHECKOUT
) -> subprocess.Popen[bytes]:
    """Its log goes to standard error."""
    script = checkout.resolve() / "train_agent.py"
    command = [sys.executable, script, "--game", game, "--save-path", folder.resolve(), *flags]
    words = [str(word) for word in command]
    if checkout == THIS_CHECKOUT:
        return subprocess.Popen(words, stdout=sys.__stderr__)
    # The other checkout's own games and networks come first, and then this one's examples.
    variables = os.environ | {"PYTHONPATH": f"{checkout.resolve()}{os.pathsep}{THIS_CHECKOUT}"}
    return subprocess.Popen(words, stdout=sys.__stderr__, cwd=checkout, env=variables)


def _train(game: str, folder: Path, *flags: object, checkout: Path = THIS_CHECKOUT) -> Cost:
    began = time.monotonic()
    _, status, usage = os.wait4(start_training(game, folder, *flags, checkout=checkout).pid, 0)
    if status:
        raise UserError("Training failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(round(time.monotonic() - began, 1), round(peak_bytes / 1e6))


@contextmanager
def temporary_run(game: str, *flags: object) -> Iterator[tuple[RunFolder, Cost]]:
    """A new run, which is deleted afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        run = RunFolder(Path(scratch, "run"))
        yield run, _train(game, run.path, *flags)


def trained(
    game: str,
    minutes: float,
    options: argparse.Namespace,
    *flags: object,
    checkout: Path = THIS_CHECKOUT,
) -> Model:
    """The model of a run in `options.save_path`, whose name says how it was trained."""
    flags = ("--minutes", f"{minutes:g}", *flags, *options.training_flags)
    trainer = [] if checkout == THIS_CHECKOUT else [checkout.resolve().name]
    name = re.sub(r"[^\w.=]+", "-", " ".join(map(str, [*trainer, game, *flags])))
    folder, unfinished = options.save_path / name, options.save_path / f"{name}.unfinished"
    if folder.exists():
        print(f"Using the run in {folder}. Delete it to train again.", file=sys.stderr)
    else:
        shutil.rmtree(unfinished, ignore_errors=True)  # a resumed run would be no fair measure
        _train(game, unfinished, *flags, checkout=checkout)
        unfinished.rename(folder)
    return paxzero.open_model(folder)


def positions_played(model: Model) -> int:
    """By the run that a `trained` model comes from."""
    return RunFolder(model.source.parent).read_metrics()[-1]["positions"]
