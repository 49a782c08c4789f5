"""How near does a run come to the speed of its plain rules alone, on every core?

The bare rules make one move for each simulation and one for the move itself. Each is a copy by
the engine's way, `play`, `result`, `legal_actions`, `current_player` and `observation`.
"""

import argparse
import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks import Rows
from paxzero.backend.processes import usable_cores
from paxzero.base.classes import import_class
from paxzero.game.plain.host import Host
from paxzero.storage.run_folder import RunFolder


def bare_moves_a_second(game: str, arguments: dict[str, Any], seconds: float) -> float:
    """In random games, on one core."""
    host, dice = Host(import_class(game), arguments), random.Random(0)
    rules = host.rules
    copier, count, began = host.copier(rules.new_game), 0, time.perf_counter()
    while time.perf_counter() < began + seconds:
        position, actions = rules.new_game(), list[int]()
        while position.result() is None:
            action = dice.choice(list(position.legal_actions()))
            position = copier.copy(position, actions)
            position.play(action)
            position.current_player(), position.observation()
            actions.append(action)
        count += len(actions)
    return count / (time.perf_counter() - began)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, help="the folder of a run with plain rules")
    parser.add_argument("--seconds", type=float, default=5)


def measure(options: argparse.Namespace) -> Rows:
    folder, cores = RunFolder(options.run), len(usable_cores())
    record, last = folder.read_record(), folder.read_metrics()[-1]
    assert record is not None
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        arguments = record.game, record.game_args, options.seconds
        jobs = [pool.submit(bare_moves_a_second, *arguments) for _ in range(cores)]
        moves = sum(job.result() for job in jobs)
    bare = moves / (int(str(record.settings["num_simulations"])) + 1)
    ours = last["positions"] / last["seconds"]  # with start-up, evaluation and saving
    row = {"positions_a_second": round(ours), "bare_rules": round(bare)}
    yield row | {"percent": round(100 * ours / bare)}
