"""A model's opinion of positions, from the noise-free search."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.backend.lanes import NARROWEST_LANE, Lanes
from paxzero.backend.memory_limit import BASE_BYTES, memory_limit
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, even_result, game_type
from paxzero.models.loading import Model
from paxzero.notation.referee import Board, Referee, stack
from paxzero.notation.written_moves import format_move
from paxzero.search.bounds import moves_to_end
from paxzero.search.layout import node_bytes
from paxzero.search.puct import puct_search
from paxzero.search.result import SearchResult

_LARGEST_BATCH = 256
_LONG_SEARCH = 256  # simulations, with which padding costs more than compiling a second program
_SMALL_BATCH, _NARROW_LANE = 16, 4  # for a long search
TREE_BUDGET_BYTES = 256 * 2**20


class Analysis(NamedTuple):
    """One position, for its player to move. Lists have an entry for each action."""

    # None once the game is over, and where chance moves next. For natural rules, the Python
    # functions give the move itself.
    action: Any
    move: str | None
    value: float  # the rewards to come, in the game's units; once the game is over, its result
    policy: list[float]
    visits: list[int]
    ends_within: int | None  # moves of both players, if the search proved a win or a loss
    values: list[float]  # as `value`, for each player


def to_analysis(board: Board, result: SearchResult) -> Analysis:
    """From the search of that one board."""
    env, count = board.env, board.env.num_actions()
    game, is_a_choice = game_type(env), not (board.is_over or board.is_chance)
    # Of two players, a board counts the one who began as 0, whichever seat that is.
    values = (game.scale * np.roll(result.values, board.player - board.past.turn)).tolist()
    if game.num_players != 2:  # a network that has hardly learned may expect the impossible
        values = [
            min(max(value, game.lowest - total), game.highest - total)
            for value, total in zip(values, board.totals, strict=True)
        ]
    values = [value + even_result(env) for value in (board.totals if board.is_over else values)]
    has_proofs = game.is_classic and is_a_choice
    return Analysis(
        action=int(result.action) if is_a_choice else None,
        move=format_move(board, int(result.action)) if is_a_choice else None,
        value=values[board.player],
        policy=result.policy[:count].tolist() if is_a_choice else [0.0] * count,
        visits=result.visits[:count].tolist(),
        ends_within=moves_to_end(float(result.lower), float(result.upper)) if has_proofs else None,
        values=values,
    )


def check_tree_fits(env: Enviroment, num_simulations: int) -> None:
    """Refuse a search whose one tree would take over half of the memory that is left."""
    each = node_bytes(env, num_simulations)
    room = max((memory_limit() - BASE_BYTES) // 2, TREE_BUDGET_BYTES)
    if each * num_simulations > room:
        raise UserError(
            f"A search of {num_simulations:,} simulations needs {each * num_simulations / 1e9:.1f} "
            f"GB in this game. There is memory for {room // each:,}."
        )


def batch_size_for(env: Enviroment, num_simulations: int, num_positions: int) -> int:
    """As many of the positions as are worth searching together, and fit in memory."""
    check_tree_fits(env, num_simulations)
    tree_bytes = node_bytes(env, num_simulations) * (num_simulations + 1)
    return max(min(num_positions, _LARGEST_BATCH, TREE_BUDGET_BYTES // tree_bytes), 1)


def search_boards(
    agent: pax.Module, boards: Sequence[Board], num_simulations: int, batch_size: int
) -> Iterator[SearchResult]:
    """One result for each board, in order, as NumPy arrays with no batch axis.

    A batch is padded to its size. In a long search on a CPU, boards that would leave half of one
    empty go in small batches.
    """
    first, padding_is_dear = 0, num_simulations >= _LONG_SEARCH and jax.default_backend() == "cpu"
    while left := len(boards) - first:
        are_few = max(left, _SMALL_BATCH) <= batch_size / 2
        size = _SMALL_BATCH if are_few and padding_is_dear else batch_size
        batch = boards[first : first + size]
        rows: Any = zip(*_search(num_simulations, size)(agent, stack(batch, size)), strict=True)
        yield from map(SearchResult._make, itertools.islice(rows, len(batch)))
        first += len(batch)


@functools.lru_cache(maxsize=16)
def _search(num_simulations: int, batch_size: int) -> Lanes:
    """Networks of one shape share a compiled program."""
    return Lanes(
        lambda agent, batch: puct_search(agent.eval(), batch, num_simulations),
        batch_size,
        _NARROW_LANE if num_simulations >= _LONG_SEARCH else NARROWEST_LANE,
    )


class Analyst:
    """Searches batches of positions with one model."""

    def __init__(self, model: Model, num_simulations: int, num_positions: int = 1) -> None:
        """`num_positions`, the most that will be analysed together, sizes the batch."""
        self.referee = Referee(model.env, batch_size_for(model.env, num_simulations, num_positions))
        self._agent, self._num_simulations = model.agent, num_simulations

    def analyze(self, boards: Sequence[Board]) -> Iterator[Analysis]:
        """One analysis for each board, in order."""
        results = search_boards(self._agent, boards, self._num_simulations, self.referee.batch_size)
        return map(to_analysis, boards, results)
