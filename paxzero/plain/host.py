"""Answers a compiled program's questions about positions, here or in worker processes."""

import copy
import functools
import itertools
import sys
import threading
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.plain_game import PlainGame
from paxzero.base.processes import usable_cores
from paxzero.plain.errors import explain
from paxzero.plain.pool import Pool
from paxzero.plain.positions import PositionCache
from paxzero.plain.rules import Rules
from paxzero.plain.trial import try_rules

START, UNWANTED = 0, -1  # origins: a new game, a row to skip. Higher ones come from `Host.adopt`.
_SMALLEST_BATCH_FOR_WORKERS = 16
_MOST_WORKERS, _MOST_POOLS = 32, 2
_MOST_ADOPTED = 16
_LONGEST_GAME = 100_000


class Host:
    """For one class with its arguments. A position is an *origin* and the actions from there."""

    _lock: ClassVar = threading.RLock()
    _pools: ClassVar[dict[Rules, Pool]] = {}  # for the games that were used last

    def __init__(self, game_class: type, arguments: Mapping[str, Any]) -> None:
        try:
            self.rules = rules = Rules(game_class, arguments)
            self.max_num_steps = rules.count(rules.new_game(), "max_num_steps")
        except UserError:
            raise
        except Exception as error:
            raise explain(error, game_class.__name__, ()) from None
        if self.max_num_steps > _LONGEST_GAME:
            raise UserError(
                f"{rules.name}.max_num_steps is over the limit of {_LONGEST_GAME:,}. Every "
                "position keeps room for that many moves, so give about the length of a long game."
            )
        self.costs = try_rules(rules, self.max_num_steps)
        self._caches = {START: PositionCache(rules, self.costs.way_to_copy, rules.new_game)}
        self._origins = itertools.count(START + 1)

    def describe(self, origins: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """[B] descriptions for int[B] `origins` and int[B, T] `lines`; zeros where UNWANTED."""
        lines = lines[:, : max((lines >= 0).any(0).sum(), 1)]
        with self._lock:
            is_large = len(lines) >= _SMALLEST_BATCH_FOR_WORKERS
            if is_large and origins.max() <= START and self._workers_can_import_it():
                return self._ask_workers(lines, origins == START)
            found = np.zeros(len(lines), self.rules.layout)
            for origin in set(origins.tolist()) - {UNWANTED}:
                descriptions = self._caches[origin].describe(lines[origins == origin])
                found[origins == origin] = np.frombuffer(descriptions, self.rules.layout)
            return found

    def game_at(self, origin: int, line: np.ndarray) -> PlainGame:
        """A game of the caller's own."""
        with self._lock:
            return self._caches[origin].game_after(line)

    def adopt(self, game: PlainGame) -> int:
        """Register `game` as a start position and return its number. Only the last 16 are kept."""
        start = functools.partial(copy.deepcopy, copy.deepcopy(game))
        with self._lock:
            origin = next(self._origins)
            self._caches[origin] = PositionCache(self.rules, self.costs.way_to_copy, start)
            if origin - _MOST_ADOPTED > START:
                del self._caches[origin - _MOST_ADOPTED]
        return origin

    def _workers_can_import_it(self) -> bool:
        game_class = self.rules.game_class
        module = sys.modules.get(game_class.__module__)
        is_in_a_file = hasattr(module, "__file__") and game_class.__module__ != "__main__"
        return is_in_a_file and getattr(module, game_class.__name__, None) is game_class

    def _ask_workers(self, lines: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        count = min(len(usable_cores()), _MOST_WORKERS)
        pool = self._pools.pop(self.rules, None) or Pool(self.rules, self.costs.way_to_copy, count)
        while len(self._pools) >= _MOST_POOLS:
            self._pools.pop(next(iter(self._pools))).close()
        try:
            found = pool.describe(lines, wanted)
        except BaseException:
            pool.close()
            raise
        self._pools[self.rules] = pool
        return found
