"""Runs a page's Python in Pyodide at export, and compares its answers with those found here."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paxzero.notation.referee import Referee
from paxzero.notation.written_moves import write_moves
from paxzero.publish.engine import Engine
from paxzero.publish.in_page.server import Finding
from paxzero.publish.site.sources import Sources, StaysBehindError, zipped

_SHELL = Path(__file__).with_name("shell.js")
_MOST_GAMES, _MOST_MOVES, _MOST_MOVES_SHOWN = 8, 400, 60
_SLACK, _NETWORK_S_SLACK = 1e-3, 1e-2
_TOUR = """async (games) => {
  const page = await startPython({
    options: { createPyodideModule, indexURL: "./pyodide/", stdout: print, stderr: print },
    read: async (name) => files[name],
    makePrograms,
  });
  return page.take_tour(JSON.stringify(games));
}"""


def random_games(referee: Referee) -> list[list[str]]:
    """Their moves. All but the last are whole games, since endings are told in their own way."""
    games, left, generator = list[list[str]](), _MOST_MOVES, np.random.default_rng(0)
    while left and len(games) < _MOST_GAMES:
        history = [referee.start]
        while left and not history[-1].is_over:
            move = int(generator.choice(np.flatnonzero(history[-1].legal)))
            history, left = history + referee.play(history[-1:], [move]), left - 1
        games.append(write_moves(history))
    return games


def compare(
    static: Mapping[str, bytes],
    sources: Sources,
    games: Sequence[Sequence[str]],
    expected: Sequence[Finding],
) -> None:
    """Raises for a failure or a difference. Data files that the rules open join the `sources`."""
    has_new_files = True
    while has_new_files:
        tour = _take_tour({**static, "rules.zip": zipped(sources.own)}, games)
        has_new_files = any(list(map(sources.add_data, tour["missing"])))
    if "error" in tour:
        raise StaysBehindError(
            f"The game's Python fails in a page:\n{tour['error']}{_causes(sources)}"
        )
    for (game, ply, topic, wanted), (*_, found) in zip(expected, tour["found"], strict=True):
        slack = _NETWORK_S_SLACK if "network" in topic else _SLACK
        if difference := _difference(found, json.loads(json.dumps(wanted)), slack):
            raise StaysBehindError(
                f"The page would get {topic} wrong {_after(games[game][:ply])}: {difference}. "
                "There, floats round a little differently, NumPy's default integers have 32 bits, "
                "sets have another order, and a module lacks the changes that a script made to it."
                + _causes(sources)
            )


def _take_tour(static: Mapping[str, bytes], games: Sequence[Sequence[str]]) -> dict[str, Any]:
    with Engine() as engine:
        engine.add_script(_SHELL.read_text("utf-8"))
        for name, data in static.items():
            engine.add_file(name, data)
        emscripten = static["pyodide/pyodide.asm.js"].decode().replace("import.meta.url", '""')
        engine.add_script(emscripten, "createPyodideModule")
        engine.add_script(static["pyodide/pyodide.js"].decode())
        engine.add_script(static["python.js"].decode(), "startPython")
        engine.add_script(static["search.js"].decode(), "makePrograms")
        return json.loads(engine.call(_TOUR, games))


def _after(moves: Sequence[str]) -> str:
    shown = [*moves[:_MOST_MOVES_SHOWN], *["..."] * (len(moves) > _MOST_MOVES_SHOWN)]
    return f"after the moves {' '.join(shown)}" if moves else "at the start"


def _causes(sources: Sources) -> str:
    names = " and ".join(sorted(sources.compiled))
    return (
        f"\nThe game imports {names}, which cannot go into a page: of the libraries with compiled "
        "code only NumPy does, and others must have been installed from a wheel or from source."
    ) * bool(names)


def _difference(found: Any, wanted: Any, slack: float, place: str = "") -> str | None:
    """The first between two values from JSON."""
    if isinstance(found, dict) and isinstance(wanted, dict) and found.keys() == wanted.keys():
        inner = (_difference(found[k], wanted[k], slack, f"{place}.{k}") for k in wanted)
    elif isinstance(found, list) and isinstance(wanted, list) and len(found) == len(wanted):
        pairs = enumerate(zip(found, wanted, strict=True))
        inner = (_difference(a, b, slack, f"{place}[{i}]") for i, (a, b) in pairs)
    elif found == wanted or _is_close(found, wanted, slack):
        return None
    else:
        where = f" for {place.lstrip('.')}" * bool(place)
        return f"{found!r:.200}{where}, where this machine gives {wanted!r:.200}"
    return next(filter(None, inner), None)


def _is_close(found: Any, wanted: Any, slack: float) -> bool:
    if not (isinstance(found, float) and isinstance(wanted, float)):
        return False
    are_nan = math.isnan(found) and math.isnan(wanted)
    return are_nan or math.isclose(found, wanted, rel_tol=slack, abs_tol=slack)
