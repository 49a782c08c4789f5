import contextlib
import functools
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import jax
import numpy as np

from paxzero.models.building import build
from paxzero.models.loading import Model
from paxzero.storage import pickles
from paxzero.storage.records import ExportRecord
from utils import env_step

ROOT = Path(__file__).resolve().parents[1]
CONNECT_TWO = "games.connect_two.Connect2Game"
TIC_TAC_TOE = "games.tic_tac_toe.TicTacToeGame"
CONNECT_FOUR = "games.connect_four.Connect4Game"
MLP = "agents.mlp.ResidualMLP"
NIM = re.search(r"```python\n(.*?)```", (ROOT / "docs/compiled-rules.md").read_text(), re.S)[1]

SMALL = [
    *("--num-games", "8", "--moves-per-round", "4", "--rounds-per-iteration", "2"),
    *("--replay-size", "96", "--batch-size", "32", "--num-simulations", "4"),
]
QUICK = ["--game", CONNECT_TWO, "--agent-args", "width=16,depth=1", "--skip-check", *SMALL]


def stand_in(game, **game_args):
    """A small untrained model."""
    return Model(*build(game, game_args, MLP, {"width": 8, "depth": 0}), Path("untrained"), None)


def save_stand_in(path, game, **game_args):
    model = stand_in(game, **game_args)
    record = ExportRecord(**model.blueprint.model_dump(), iteration=None)
    Path(path).write_bytes(pickles.dump(model.agent, record))
    return path


def find_gnugo():
    return shutil.which("gnugo", path=f"{os.environ['PATH']}{os.pathsep}/usr/games")


def play_out(env, moves):
    """The game after `moves`, and each move's reward."""
    rewards = []
    for move in moves:
        env, reward = env_step(env, move)
        rewards.append(float(reward))
    return env, rewards


def assert_same_arrays(a, b):
    leaves_a, leaves_b = jax.tree.leaves(a), jax.tree.leaves(b)
    assert len(leaves_a) == len(leaves_b) > 0
    for x, y in zip(leaves_a, leaves_b, strict=True):
        np.testing.assert_array_equal(x, y, strict=True)


def read_metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def start_python(*arguments, cwd, **variables):
    """A child process that finds this checkout as it would an installed paxzero."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "", **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run_python(*arguments, cwd, **variables):
    process = start_python(*arguments, cwd=cwd, **variables)
    output, _ = process.communicate(timeout=300)
    return process.returncode, output


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def static_host(folder):
    """Serves the folder on loopback, and gives its address."""
    handler = functools.partial(_QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def in_the_page(browser, body, *arguments):
    """What an async JavaScript function with this body returns. It can read `given`."""
    answer = browser.execute_async_script(
        f"const given = [...arguments], done = given.pop(); (async () => {{ {body} }})()"
        ".then((result) => done({ result }), (error) => done({ error: error.stack }));",
        *arguments,
    )
    assert "error" not in answer, answer["error"]
    return answer["result"]
