"""A model's opinion of positions, from the noise-free search."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from paxzero.base.lanes import Lanes
from paxzero.evaluation.notation import format_move
from paxzero.evaluation.referee import Board, Referee
from paxzero.search.bounds import moves_to_end
from paxzero.search.puct import puct_search
from paxzero.search.tree import node_bytes
from paxzero.storage.models import Model

_LARGEST_BATCH = 256
_TREE_BUDGET_BYTES = 256 * 2**20


class Analysis(NamedTuple):
    """One position, for its player to move. Lists have an entry for each action."""

    action: int | None  # None once the game is over
    move: str | None
    value: float  # the rewards still to come; once the game is over, its result
    policy: list[float]
    visits: list[int]
    ends_within: int | None  # moves of both players, if the search proved a win or a loss


class Analyst:
    """Searches batches of positions with one model, and compiles the search only once."""

    def __init__(self, model: Model, num_simulations: int, num_positions: int = 1) -> None:
        """`num_positions`, the most that will be analysed together, sizes the batch."""
        tree_bytes = node_bytes(model.env) * (num_simulations + 1)
        batch_size = max(min(num_positions, _LARGEST_BATCH, _TREE_BUDGET_BYTES // tree_bytes), 1)
        self.referee = Referee(model.env, batch_size)
        self._agent = model.agent
        self._search = Lanes(
            lambda agent, batch: puct_search(agent.eval(), batch, num_simulations), batch_size
        )

    def analyze(self, boards: Sequence[Board]) -> Iterator[Analysis]:
        """One analysis for each board, in order."""
        for first in range(0, len(boards), self.referee.batch_size):
            batch = boards[first : first + self.referee.batch_size]
            result = self._search(self._agent, self.referee.stack(batch))
            for i, board in enumerate(batch):
                visits = result.visits[i].tolist()
                if not board.legal.any():
                    outcome = board.reward * (-1) ** board.player + 0.0  # no negative zero
                    yield Analysis(None, None, outcome, [0.0] * len(visits), visits, None)
                    continue
                action = int(result.action[i])
                yield Analysis(
                    action=action,
                    move=format_move(board, action),
                    value=float(result.value[i]) + 0.0,
                    policy=np.asarray(result.policy[i]).tolist(),
                    visits=visits,
                    ends_within=moves_to_end(float(result.lower[i]), float(result.upper[i])),
                )
