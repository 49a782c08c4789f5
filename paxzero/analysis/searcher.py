"""The search of one position, for a count of simulations or for a time, with its tree to read."""

import collections
import functools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.analysis.analyst import TREE_BUDGET_BYTES, Analysis, check_tree_fits, to_analysis
from paxzero.analysis.effort import affordable_simulations
from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import even_result
from paxzero.game.networks import StructuredNetwork
from paxzero.game.positions import risky_actions
from paxzero.models.loading import Model
from paxzero.notation.referee import Board, Referee, stack
from paxzero.search.bounds import may_exceed, moves_to_end
from paxzero.search.layout import Tree, blank_origin, node_bytes, unpack
from paxzero.search.node import FOR_PLAY
from paxzero.search.puct import choose_by_puct, conclude
from paxzero.search.result import SearchResult
from paxzero.search.tree import Growth, add_nodes, plant

_USUAL_NODES = 2**18
_FEW_NODES = 2**14  # clearing a tree of the usual size takes longer than a short search
_TOO_MANY_FOR_A_CLOCK = 10_000  # simulations
_SECONDS_A_SLICE = 0.03  # between looks at the clock
_WIDTHS = (5, 3, 2, *[1] * 9)  # how many moves are read off at each depth


class SearchLimit(NamedTuple):
    """The search ends at whichever limit comes first, or when its tree is full."""

    num_simulations: float = math.inf
    seconds: float = math.inf

    def is_a_race(self) -> bool:
        """Will time end the search, so that a quicker network gets more simulations?"""
        has_a_clock = self.seconds < math.inf or self.num_simulations == math.inf
        return has_a_clock and self.num_simulations >= _TOO_MANY_FOR_A_CLOCK


class Branch(NamedTuple):
    """A searched move, for the player who makes it."""

    action: int
    visits: int
    value: float  # in the game's own units
    ends_within: int | None  # moves of both players, this one included, if won or lost for sure
    replies: list["Branch"]  # the best first

    def line(self) -> list[int]:
        """The actions that the search expects from here on."""
        return [self.action, *(self.replies[0].line() if self.replies else ())]


class SearchReport(NamedTuple):
    """What a search found."""

    analysis: Analysis
    branches: list[Branch]  # the chosen move first; none without simulations
    is_proven: bool = False  # is the value exact, if only as a draw?


class Searcher:
    """Searches one position at a time. Searches with similar limits share a compiled program."""

    def __init__(self, model: Model, most_simulations: int = 0) -> None:
        check_tree_fits(model.env, most_simulations)
        self.model, self.referee = model, Referee(model.env, 1)
        self.most_simulations, each = most_simulations, node_bytes(model.env, _USUAL_NODES)
        self._size = max(most_simulations + 1, min(_USUAL_NODES, TREE_BUDGET_BYTES // each))
        self._compiled: set[tuple[int, bool]] = set()

    @property
    def capacity(self) -> int:
        """The simulations that fill its tree."""
        return self._size - 1

    @functools.cached_property
    def simulations_for_advice(self) -> int:
        """For a hint or a review. Finding the count traces the network, so games share it."""
        return affordable_simulations(self.model)

    def search(self, board: Board, limit: SearchLimit) -> SearchReport:
        """Search the board. Compiling does not count towards the limit's seconds."""
        return collections.deque(self.in_slices(board, limit), maxlen=1)[0]()

    def in_slices(self, board: Board, limit: SearchLimit) -> Iterator[Callable[..., SearchReport]]:
        """The same search. Between its slices, it offers a function that reports on it so far.

        That takes a `width`, for more of the root's moves than the usual five.
        """
        end, agent = int(min(limit.num_simulations + 1, self._size)), self.model.agent
        size = self._size if end > _FEW_NODES else min(self._size, _FEW_NODES)
        if limit.is_a_race() and isinstance(agent, StructuredNetwork):
            agent = agent.without_averaging()  # more simulations are worth more
        if (program := (size, agent is self.model.agent)) not in self._compiled:
            self._compiled.add(program)
            next(_slices(agent, board, size, end, 0))
        yield from _slices(agent, board, size, end, limit.seconds)


def _slices(
    agent: pax.Module, board: Board, size: int, end: int, most_seconds: float
) -> Iterator[Callable[..., SearchReport]]:
    """Grow a tree with room for `size` nodes up to `end` of them."""
    deadline, done, count = time.monotonic() + most_seconds, 0, 2
    new_tree, grow = _programs()
    growth = new_tree(stack([board], 1), size, None, FOR_PLAY)
    while done < end:
        began, upto = time.monotonic(), min(done + count, end)
        growth, result, is_solved = grow(agent, growth, done, upto)
        result, is_solved = jax.device_get((result, is_solved))
        seconds, left = time.monotonic() - began, deadline - time.monotonic()
        yield functools.partial(_report, board, result, growth.tree, upto)
        if is_solved or left < 0:
            break
        affordable = (upto - done) * min(_SECONDS_A_SLICE, left) / seconds
        done, count = upto, max(round(affordable), 1)


def _report(
    board: Board, result: SearchResult, tree: Tree, size: int, width: int = _WIDTHS[0]
) -> SearchReport:
    analysis = to_analysis(board, SearchResult._make(leaf[0] for leaf in result))
    branches = _TreeReader(tree, size, even_result(board.env)).branches(
        analysis.action, (width, *_WIDTHS[1:])
    )
    is_proven = tree.root.game.is_classic and not may_exceed(result.upper[0], result.lower[0])
    return SearchReport(analysis, branches, is_proven)


@functools.cache
def _programs() -> tuple[Any, Any]:
    """The compiled programs that make a tree and grow it. All searchers share them."""

    def grow(
        agent: pax.Module, growth: Growth, first: Any, end: Any
    ) -> tuple[Growth, SearchResult, jax.Array]:
        growth = add_nodes(agent.eval(), growth, first, end, choose_by_puct)
        risky = risky_actions(jax.tree.map(lambda nodes: nodes[0], growth.tree.positions))
        result = conclude(growth.tree, end - 1, risky)
        return growth, result, growth.leaf.root_action[0] < 0

    return jit(plant, static_argnums=1), jit(grow, donate_argnums=1)


class _TreeReader:
    """The first `size` nodes of a batch's only tree."""

    def __init__(self, tree: Tree, size: int, even: float) -> None:
        self._game, self._even = tree.root.game, even
        self._root = jax.tree.map(lambda field: np.asarray(field)[:, 0], tree.root.records)
        self._records = np.asarray(tree.records)[:size, 0]
        self._origins = unpack(blank_origin(self._game, 0), np.asarray(tree.origins)[:size, 0])
        self._actions = None if tree.actions is None else np.asarray(tree.actions)[:size, 0]

    def branches(self, chosen: int | None, widths: Sequence[int], node: int = 0) -> list[Branch]:
        records = unpack(self._root, self._records[node]) if node else self._root
        certain = np.where(
            records.upper < -0.99, records.upper, (records.lower > 0.99) * records.lower
        )
        tried = np.flatnonzero(records.visits).tolist()
        actions = range(len(certain)) if self._actions is None else self._actions[node].tolist()
        tried.sort(
            key=lambda s: (actions[s] == chosen, certain[s], records.visits[s], records.value[s])
        )
        width, *deeper = widths or (0,)
        return [
            Branch(
                action=actions[slot],
                visits=int(records.visits[slot]),
                value=float(records.value[slot]) * self._game.scale + self._even,
                ends_within=moves_to_end(float(records.lower[slot]), float(records.upper[slot]))
                if self._game.is_classic
                else None,
                replies=self.branches(None, deeper, self._child(node, slot)),
            )
            for slot in tried[::-1][:width]
        ]

    def _child(self, node: int, slot: int) -> int:
        origins = self._origins
        return 1 + int(np.argmax(((origins.parent == node) & (origins.action == slot))[1:]))
