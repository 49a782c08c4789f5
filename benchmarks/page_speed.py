"""How long does a published page take to load and to answer, in headless Chromium?"""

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

# The slowest of ten replies at the default level counts. Each move is made just as the page begins
# its analysis, so the reply waits for all of that.
_SCRIPT = """
const [done] = arguments, now = () => performance.now() / 1000;
import("./static/server.js").then(async ({ request }) => {
  await request("GET", "setup");
  const loading = now(), times = [];
  let id, game = { is_over: true };
  while (times.length < 10) {
    if (game.is_over) ({ id } = game = await request("POST", "games", {}));
    let began = now();
    if (game.player === 0 && !game.is_chance) {
      request("GET", `games/${id}/analysis`);
      const { action } = game.legal[times.length % game.legal.length];
      game = await request("POST", `games/${id}/move`, { action });
    }
    if (game.is_over || (game.player === 0 && !game.is_chance)) continue;
    game = await request("POST", `games/${id}/reply`, {});
    times.push(now() - began);
  }
  done([loading, Math.max(...times)]);
});
"""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, nargs="?", default=Connect4Game().shipped_model())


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
            loading, reply = browser.execute_async_script(_SCRIPT)
        megabytes = sum(path.stat().st_size for path in site.rglob("*")) / 1e6
    yield {"loading": round(loading, 1), "slowest_reply": round(reply, 2), "MB": round(megabytes)}
