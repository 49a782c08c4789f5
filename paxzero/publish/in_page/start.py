"""The way in for the page's JavaScript. paxzero is imported only once the stand-ins are there."""

import contextlib
import functools
import importlib
import json
import os
import re
import sys
import traceback
from pathlib import Path
from typing import Any

from paxzero.publish.in_page import absent, programs, stand_ins
from paxzero.publish.in_page.programs import call_back

__all__ = ["call_back", "for_scripts", "prepare", "respond", "take_tour"]

GAME_FOLDER = "/game"  # where python.js unpacks the user's files
OPTIONAL_IMPORTS = Path(__file__).with_name("optional_imports.json")
SNAPSHOT = Path(__file__).with_name("snapshot.pickle")
REPLACED = {
    "paxzero.backend.compiler.jit": programs.jit,
    # A page has no threads or signals to watch the rules with.
    "paxzero.game.plain.watchdog.Watched": lambda *_: contextlib.nullcontext(),
    # Each slice of a search copies its tree to JavaScript and back.
    "paxzero.analysis.searcher._SECONDS_A_SLICE": 0.2,
    # With one thread, the next move waits for the analysis.
    "paxzero.play.web.views._SECONDS_TO_CATCH_UP": 0.1,
}


def prepare(run_in_javascript: Any) -> None:
    """It takes a program's name and a list of flat arrays, and gives such a list."""
    os.chdir(GAME_FOLDER)
    sys.path.insert(0, GAME_FOLDER)
    stand_ins.install()
    absent.allow_imports_of(json.loads(OPTIONAL_IMPORTS.read_text()))
    programs.Program.run_in_javascript = run_in_javascript
    for path, value in REPLACED.items():
        module, _, name = path.rpartition(".")
        setattr(importlib.import_module(module), name, value)


@functools.cache
def _server() -> Any:
    from paxzero.publish.in_page.server import Server

    return Server.load(SNAPSHOT.read_bytes())


def for_scripts() -> Any:
    """For game.js."""
    from paxzero.publish.in_page.scripting import Scripting

    return Scripting(_server().searcher)


def respond(method: str, address: str, body: str) -> str:
    """To a request of the page: its HTTP status and its answer, as a list in JSON."""
    return json.dumps(_server().respond(method, address, json.loads(body)))


def take_tour(games: str) -> str:
    """For the export's check, in JSON: what was `found` or an `error`, and the `missing` files."""
    missing: list[str] = []

    def note_missing_files(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | Path) and "r" in (arguments[1] or ""):
            path = Path(os.path.abspath(arguments[0]))
            if path.is_relative_to(GAME_FOLDER) and path.suffix != ".pyc" and not path.exists():
                missing.append(str(path.relative_to(GAME_FOLDER)))

    sys.addaudithook(note_missing_files)
    try:
        return json.dumps({"found": _server().tour(json.loads(games)), "missing": missing})
    except Exception as error:
        return json.dumps({"error": _explained(error), "missing": missing})


def _explained(error: Exception) -> str:
    """With the user's own line that led to it, or else the last one outside the stand-ins."""
    frames = traceback.extract_tb(error.__traceback__)
    frames[1:] = (frame for frame in frames[1:] if Path(frame.filename).parent != SNAPSHOT.parent)
    own = [frame for frame in frames if frame.filename.startswith(GAME_FOLDER)] or frames
    text = "".join(traceback.format_list(own[-1:]) + traceback.format_exception_only(error))
    return re.sub(rf"\B{GAME_FOLDER}/", "", text).strip()
