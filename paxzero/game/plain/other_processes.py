"""Finds rules that differ from one Python process to the next, as those that go by a set's order.

Python orders a set of text by a hash that it seeds anew in each process.
"""

import ast
import functools
import hashlib
import math
import os
import pickle
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import cloudpickle

from paxzero.backend.processes import python_command, usable_cores
from paxzero.base.classes import import_class, is_built_in
from paxzero.game.module_state import ModuleState
from paxzero.game.plain import watchdog
from paxzero.game.plain.errors import RulesError
from paxzero.game.plain.pool import worker_environment
from paxzero.game.plain.rules import Rules
from paxzero.game.plain.trial import Costs, random_line

SET_ORDER_ADVICE = (
    "The usual cause is to go by the order of a set, as list(a_set) and a_set.pop() do. Use "
    "sorted(a_set), or a list. Calling hash() or id(), or drawing at random as the file is "
    "imported, is another."
)
# In ten, a set of two has the same order one time in 500. Rules that are slow to import get fewer.
_FEWEST_PROCESSES, _MOST_PROCESSES, _CPU_SECONDS = 2, 10, 6
_SECONDS_EACH, _FEWEST_MOVES, _MOST_MOVES = 0.05, 60, 2000

_Game = tuple[list[int], list[bytes]]  # its actions, and a digest of each position


def check_other_processes(rules: Rules, state: ModuleState, costs: Costs) -> None:
    """Raises RulesError if the same random games go differently under other hash seeds."""
    if is_built_in(f"{rules.game_class.__module__}.{rules.name}"):
        return
    if not (state.uses_hashes or any(map(_may_depend_on_hashes, state.files()))):
        return
    try:  # a class from a script or a notebook cannot be imported, so its code is sent
        game = rules.class_path or cloudpickle.dumps(rules.game_class)
    except Exception:  # any object can refuse to be pickled
        return
    affordable = _SECONDS_EACH / max(sum(costs.seconds.values()), 1e-9)
    num_moves = int(min(max(affordable, _FEWEST_MOVES), _MOST_MOVES))
    request = pickle.dumps((sys.path, game, rules.arguments, rules.encoding, num_moves))
    with ThreadPoolExecutor(len(usable_cores())) as threads:
        ask = functools.partial(_ask, request)
        answers = list(threads.map(ask, range(_FEWEST_PROCESSES)))
        count = min(int(_CPU_SECONDS / max(seconds for _, seconds in answers)), _MOST_PROCESSES)
        answers += threads.map(ask, range(_FEWEST_PROCESSES, count))
    played = [games for games, _ in answers if games]
    for games in played[1:]:
        for (actions, ours), (_, theirs) in zip(played[0], games, strict=False):
            if ours != theirs:
                ply = next(n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
                detail = (
                    f"The same moves of {rules.name} lead to different positions or results in "
                    f"different Python processes. {SET_ORDER_ADVICE}"
                )
                raise RulesError(detail, actions[:ply])


def _may_depend_on_hashes(file: Path) -> bool:
    """Also in code that runs only as the file is imported, which no function leads to."""
    with suppress(OSError, SyntaxError):
        module = ast.parse(file.read_bytes())
        on_import = [n for n in module.body if isinstance(n, ast.Assign | ast.AnnAssign | ast.Expr)]
        draws = re.search("rand|shuffle|choice|sample|rng", " ".join(map(ast.unparse, on_import)))
        return bool(draws) or any(map(_makes_a_set_or_a_hash, ast.walk(module)))
    return False


def _makes_a_set_or_a_hash(node: ast.AST) -> bool:
    match node:
        case ast.Set() | ast.SetComp() | ast.Name("set" | "frozenset" | "hash"):
            return True
        case ast.Call(ast.Name("id")) | ast.BinOp(ast.Call(ast.Attribute(attr="keys" | "items"))):
            return True
    return False


def _ask(request: bytes, hash_seed: int) -> tuple[list[_Game] | None, float]:
    """A process's games, and its seconds of CPU time.

    The games are None if the rules fail there, or differ even within that process.
    """
    with suppress(subprocess.SubprocessError):
        finished = subprocess.run(
            python_command(main),
            input=request,
            env=worker_environment(hash_seed),
            capture_output=True,
            timeout=watchdog.PATIENCE_SECONDS,
            check=True,
        )
        return pickle.loads(finished.stdout)
    return None, math.inf


def main() -> None:
    """The child's side: it plays seeded random games."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the rules print is no answer
    sys.path[:], game, arguments, encoding, num_moves = pickle.load(sys.stdin.buffer)
    game_class = import_class(game) if isinstance(game, str) else pickle.loads(game)
    rules = Rules(game_class, arguments, encoding)
    games = _play(rules, num_moves)
    with answers:
        is_repeatable = games == _play(rules, num_moves)
        pickle.dump((games if is_repeatable else None, time.process_time()), answers)


def _play(rules: Rules, num_moves: int) -> list[_Game]:
    games = list[_Game]()
    while num_moves > 0:
        actions, descriptions = random_line(rules, len(games), num_moves)
        games.append((actions, [hashlib.sha256(each).digest() for each in descriptions]))
        num_moves -= len(descriptions)
    return games
