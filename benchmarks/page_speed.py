"""How long does a published page take to answer, in headless Chromium?"""

import argparse
import functools
import http.server
import os
import shutil
import tempfile
import threading
from pathlib import Path

from selenium import webdriver

import paxzero
from benchmarks import Rows
from games.connect_four import Connect4Game

# The agent plays itself, and the slowest reply counts. The first includes loading the search.
_SCRIPT = """
const [simulations, done] = arguments;
import("./game.js").then(async ({ start, play, search, drawOutcome }) => {
  const times = [];
  for (let board = start(); !board.isOver && times.length < 10; ) {
    const began = performance.now();
    const move = board.isChance ? drawOutcome(board) : (await search(board, simulations)).action;
    times.push(performance.now() - began);
    board = play(board, move);
  }
  done(Math.max(...times) / 1000);
});
"""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, nargs="?", default=Connect4Game().shipped_model())
    parser.add_argument("--simulations", type=int, default=200)


def measure(options: argparse.Namespace) -> Rows:
    flags = webdriver.ChromeOptions()
    flags.binary_location = shutil.which("chromium") or ""
    for flag in ["headless", *["no-sandbox"] * (os.geteuid() == 0)]:
        flags.add_argument(f"--{flag}")
    flags.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with tempfile.TemporaryDirectory() as scratch:
        site = paxzero.export(options.model, Path(scratch, "site"), format="web")
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        driver = webdriver.ChromeService(shutil.which("chromedriver"))
        with webdriver.Chrome(flags, driver) as browser:
            browser.set_script_timeout(600)
            browser.get(f"http://127.0.0.1:{server.server_port}/")
            seconds = browser.execute_async_script(_SCRIPT, options.simulations)
        megabytes = sum(path.stat().st_size for path in site.iterdir()) / 1e6
    yield {"slowest_reply": round(seconds, 2), "megabytes": round(megabytes, 1)}
