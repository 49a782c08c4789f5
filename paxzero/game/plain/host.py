"""Answers a compiled program's questions about positions, here or in worker processes."""

import functools
import itertools
import threading
import warnings
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np

from paxzero.backend.processes import usable_cores
from paxzero.base.errors import Notice, UserError
from paxzero.game.module_state import ModuleState, Variable
from paxzero.game.natural.asking import is_natural
from paxzero.game.natural.encoding import Encoding
from paxzero.game.natural.survey import survey
from paxzero.game.plain import copying
from paxzero.game.plain.audit import Audit, actions_of, true_description
from paxzero.game.plain.cloning import clone
from paxzero.game.plain.errors import HaltedError, RulesError, explain
from paxzero.game.plain.other_processes import SET_ORDER_ADVICE, check_other_processes
from paxzero.game.plain.pool import OtherRulesError, Pool
from paxzero.game.plain.positions import PositionCache
from paxzero.game.plain.rules import Rules
from paxzero.game.plain.trial import try_rules, warm_up
from paxzero.game.plain.watchdog import Watched
from paxzero.game.plain_game import PlainGame

START, UNWANTED = 0, -1  # origins: a new game, a row to skip. Higher ones come from `Host.adopt`.
_SMALLEST_BATCH_FOR_WORKERS = 16
_MOST_WORKERS, _MOST_POOLS = 32, 2
_MOST_ADOPTED = 2**16
_FIRST_NAMED_ORIGIN = 2**30
_MOST_CACHES, _MOST_CACHED_POSITIONS = 1024, 2**16  # for all adopted origins together
_LONGEST_GAME = 100_000
_REPLAYS_TO_SHOW_CHANCE = 20


class Host:
    """For one class with its arguments. A position is an *origin* and the actions from there.

    If an audit finds a wrong answer, it goes over to a safer way of copying, and answers again.
    """

    _lock: ClassVar = threading.RLock()
    _pools: ClassVar[dict[Rules, Pool]] = {}  # for the games that were used last

    def __init__(
        self, game_class: type, arguments: Mapping[str, Any], encoding: Encoding | None = None
    ) -> None:
        """Natural rules get a new `encoding`, unless a model's is given."""
        before_play = ModuleState(game_class)
        if encoding is None and is_natural(game_class):
            encoding = survey(game_class, arguments)
        try:
            with Watched(game_class.__name__):
                self.rules = rules = Rules(game_class, arguments, encoding)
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
        self.module_state = ModuleState(game_class)  # with the tables that are made on first use
        self.module_state.note_caches(before_play)
        self._may_use_workers = rules.class_path is not None
        check_other_processes(rules, self.module_state, self.costs)
        self._begin()

    def _begin(self) -> None:
        self._starts: dict[int, copying.Maker] = {START: self.rules.new_game}
        self._names: dict[int, str] = {}  # of the origins that have one
        self._caches: dict[int, PositionCache] = {}  # the one that was used last comes last
        self._origins, self._audit = itertools.count(START + 1), Audit(self.rules)

    def __getstate__(self) -> tuple[Any, ...]:
        """For a published page: what the trial found, and no positions or workers."""
        rules = self.rules
        return rules.game_class, rules.arguments, rules.encoding, self.max_num_steps, self.costs

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *rules, self.max_num_steps, self.costs = state
        self.rules = Rules(*rules)
        self.module_state, self._may_use_workers = warm_up(self.rules), False
        self._begin()

    def changed_variables(self) -> list[Variable]:
        """Those that somebody has changed since this was made, so that the rules may differ."""
        return ModuleState(self.rules.game_class).changes(self.module_state.digests)

    def describe(self, origins: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """[B] descriptions for int[B] `origins` and int[B, T] `lines`; zeros where UNWANTED."""
        lines = lines[:, : max((lines >= 0).any(0).sum(), 1)]
        found = np.zeros(len(lines), self.rules.layout)
        with self._lock:
            self._drop_unused_caches()
            for origin in set(origins.tolist()) - {UNWANTED}:
                rows = np.flatnonzero(origins == origin)
                is_for_workers = origin == START and len(lines) >= _SMALLEST_BATCH_FOR_WORKERS
                try:
                    found[rows] = self._audited(
                        origin, lines[rows], rows if is_for_workers else None
                    )
                except RulesError as error:
                    if not isinstance(error, HaltedError):
                        error.move_names = self.rules.move_names(
                            error.actions, self._starts[origin]
                        )
                    raise
        return found

    def game_at(self, origin: int, line: np.ndarray) -> PlainGame:
        """A game of the caller's own."""
        with self._lock, Watched(self.rules.name, lambda: actions_of(line)):
            return self._cache(origin).game_after(actions_of(line))

    def adopt(self, game: PlainGame, name: str | None = None) -> int:
        """Register `game` as a start position and return its number.

        One with a `name` is kept for good, and gets the same number in every process, so that a
        saved state can refer to it. Of the others, the last 65,536 are kept.
        """
        shared = self.module_state.objects
        kept = self.rules.adopted(clone(game, shared))
        with self._lock:
            if name is None:
                origin = next(self._origins)
                if origin - _MOST_ADOPTED > START:
                    del self._starts[origin - _MOST_ADOPTED]
            else:
                origin = _FIRST_NAMED_ORIGIN + zlib.crc32(name.encode(errors="replace")) % 2**29
                while self._names.setdefault(origin, name) != name:
                    origin += 1
            self._starts[origin] = functools.partial(clone, kept, shared)
        return origin

    def copier(self, start: copying.Maker) -> copying.Copier:
        """The way of copying that is in use, for games that begin at `start`."""
        return copying.Copier(self.costs.way_to_copy, start, self.module_state.objects)

    def _new_cache(self, start: copying.Maker) -> PositionCache:
        return PositionCache(self.rules, self.copier(start))

    def _cache(self, origin: int) -> PositionCache:
        cache = self._caches.pop(origin, None)
        self._caches[origin] = self._new_cache(self._starts[origin]) if cache is None else cache
        return self._caches[origin]

    def _drop_unused_caches(self) -> None:
        sizes = {origin: len(cache) for origin, cache in self._caches.items() if origin != START}
        total = sum(sizes.values())
        for count, (origin, size) in enumerate(list(sizes.items())[:-1]):
            if total <= _MOST_CACHED_POSITIONS and len(sizes) - count <= _MOST_CACHES:
                break
            total -= size
            del self._caches[origin]

    def _audited(self, origin: int, lines: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
        """[B] descriptions. Workers may give them, if the lines' `rows` in a batch are given."""
        start = self._starts[origin]
        suspect: int | None = None
        while True:
            try:
                found = self._ask(origin, lines, rows)
            except HaltedError:
                raise
            except RulesError as error:
                actions = error.actions
                true_description(self.rules, start, actions)  # raises, unless a copy was at fault
            else:
                if suspect is None or self._audit.is_true(start, lines[suspect], found[suspect]):
                    suspect = self._audit.find_untrue(
                        start, lines, found, every_ending=rows is None
                    )
                if suspect is None:
                    return found
                actions = actions_of(lines[suspect])
            self._copy_more_safely(start, actions)

    def _copy_more_safely(self, start: copying.Maker, actions: Sequence[int]) -> None:
        """After a wrong answer for `actions`. Raises RulesError if copying is not the cause."""
        rules, way = self.rules, self.costs.way_to_copy
        truths = {true_description(rules, start, actions) for _ in range(_REPLAYS_TO_SHOW_CHANCE)}
        if len(truths) > 1:
            raise RulesError(
                f"The same moves of {rules.name} lead to different positions. The rules must not "
                "call random, share state between games, or go by the order of a set of objects.",
                actions,
            )
        copies_are_true = False
        with suppress(RulesError):
            copies_are_true = self._new_cache(start).description_after(actions) in truths
        changed = self.changed_variables()
        if changed and copies_are_true:
            raise RulesError(
                f"The rules of {rules.name} have changed while they were in use, with "
                f"{', '.join(map(str, changed[:3]))}. Choose a variant before training or opening "
                "a model, and keep all that a move changes in the game's own object.",
                actions,
            )
        if way == copying.REPLAY:
            raise RulesError(
                f"The same moves of {rules.name} lead to another position or result in a worker "
                f"process than in this one. {SET_ORDER_ADVICE} If a script has changed a setting "
                "inside a library's object, make that setting an argument of the class.",
                actions,
            )
        self.costs = self.costs._replace(way_to_copy=copying.WAYS[copying.WAYS.index(way) + 1])
        self._caches = {}
        if pool := self._pools.pop(rules, None):
            pool.close()

    def _ask(self, origin: int, lines: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
        if rows is not None and self._may_use_workers:
            try:
                return self._ask_workers(lines, rows)
            except OtherRulesError as error:
                self._may_use_workers = False
                warnings.warn(
                    f"{self.rules.name} runs on one core, since {error}", Notice, stacklevel=1
                )
        row = [0]
        with Watched(self.rules.name, lambda: actions_of(lines[row[0]])):
            found = self._cache(origin).describe(lines, functools.partial(row.__setitem__, 0))
        return np.frombuffer(found, self.rules.layout)

    def _ask_workers(self, lines: np.ndarray, rows: np.ndarray) -> np.ndarray:
        count = min(len(usable_cores()), _MOST_WORKERS)
        pool = self._pools.pop(self.rules, None) or Pool(self.rules, self.costs.way_to_copy, count)
        while len(self._pools) >= _MOST_POOLS:
            self._pools.pop(next(iter(self._pools))).close()
        try:
            found = pool.describe(lines, rows)
        except BaseException:
            pool.close()
            raise
        self._pools[self.rules] = pool
        return found
