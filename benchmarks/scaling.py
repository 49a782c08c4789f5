"""How much faster are two processes on two cores, over loopback, than one on one?

It needs Linux, and uses the CPU also where there is a GPU.
"""

import argparse
import os
import socket
import statistics
import tempfile
from pathlib import Path
from typing import Any

import psutil

from benchmarks import Rows
from benchmarks.shared.training import CONNECT_FOUR, accept_training_flags, start_training
from paxzero.base.errors import UserError
from paxzero.storage.run_folder import RunFolder


def time_run(game: str, num_processes: int, iterations: int, flags: list[str]) -> dict[str, Any]:
    """One run, timed from the end of its first iteration to the end of its last."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    cores, bytes_before = sorted(os.sched_getaffinity(0)), _bytes_sent()
    with tempfile.TemporaryDirectory() as scratch:
        run, processes = RunFolder(Path(scratch) / "run"), []
        for number in range(num_processes):
            own = ["--num-iterations", iterations, "--eval-interval", 0, *flags]
            if num_processes > 1:
                own += ["--coordinator", address, "--num-processes", num_processes]
                own += ["--process-id", number]
            os.sched_setaffinity(0, [cores[number]])  # which the child inherits
            processes.append(start_training(game, run.path, *own))
        os.sched_setaffinity(0, cores)
        if any([process.wait() for process in processes]):
            raise UserError("Training failed.")
        first, *_, last = run.read_metrics()
        speed = (last["positions"] - first["positions"]) / (last["seconds"] - first["seconds"])
        return {
            "positions_per_second": round(speed),
            "megabytes_sent_an_iteration": (_bytes_sent() - bytes_before) / iterations / 1e6,
            "weights_megabytes": run.weights_path(iterations).stat().st_size / 1e6,
            "state_megabytes": run.state_path(iterations).stat().st_size / 1e6,
        }


def _bytes_sent() -> int:
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--game", default=CONNECT_FOUR)
    parser.add_argument("--iterations", type=int, choices=range(2, 1000), metavar="N", default=4)
    parser.add_argument("--repeats", type=int, default=1, help="the two take turns")
    accept_training_flags(parser)


def measure(options: argparse.Namespace) -> Rows:
    if len(os.sched_getaffinity(0)) < 2:
        raise UserError("This needs two cores.")
    os.environ["JAX_PLATFORMS"] = "cpu"
    turns = [
        [
            time_run(options.game, count, options.iterations, options.training_flags)
            for count in (1, 2)
        ]
        for _ in range(options.repeats)
    ]
    one, two = (
        {name: round(statistics.median(run[name] for run in runs), 2) for name in runs[0]}
        for runs in zip(*turns, strict=True)
    )
    ratio = round(two["positions_per_second"] / one["positions_per_second"], 2)
    yield {"processes": 1, **one}
    yield {"processes": 2, **two, "ratio": ratio}
