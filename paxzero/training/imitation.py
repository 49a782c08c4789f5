"""Turns recorded games into rounds of moves, as self-play would give them.

The policy target is the move that was played. A game's result alone would be a noisy value target,
so that is a λ-return too. With d moves left, the result has the weight λ^(d-1). The rest goes to
the network's opinion of one later position, which is n moves on with a chance in proportion to λ^n.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.evaluation import predict
from paxzero.game.move_lists import list_moves
from paxzero.game.networks import quickest_form
from paxzero.game.positions import Positions, seats
from paxzero.notation.records import Recorded
from paxzero.notation.referee import NO_MOVE, stack
from paxzero.training import cell_targets
from paxzero.training.precision import at_its_precision
from paxzero.training.self_play import list_length
from paxzero.training.targets import Moves, known_position

_SHARE_OF_THE_MOVE = 0.9  # of the policy target. The rest leaves the search other moves to try.
GAMES_AT_ONCE = 256


class Lessons(NamedTuple):
    """N positions in the order of their games, on the host. NaN is what a record does not say.

    Rewards are by seat and on the engine's scale.
    """

    positions: Positions
    action: np.ndarray  # int32[N], the one that was played
    moves_left: np.ndarray  # int32[N], with that one
    paid: np.ndarray  # float32[N, P]: the rewards so far
    result: np.ndarray  # float32[N, P]: those of the whole game
    cells: np.ndarray  # float16[N, C]: seat 0's cell targets. C is 0 if there are none to learn.

    def take(self, rows: np.ndarray) -> "Lessons":
        """Those with these indexes."""
        return jax.tree.map(lambda leaf: leaf[rows], self)


def lessons_from(games: Sequence[Recorded], agent: pax.Module, num_cells: int) -> Lessons:
    """Of up to `GAMES_AT_ONCE` games that were read as "arrays", and that each have a move."""
    steps = jax.tree.map(lambda *each: np.concatenate(each), *(g.game.before for g in games))
    actions = np.concatenate([recorded.game.actions for recorded in games], dtype=np.int32)
    lengths = [len(recorded.game.actions) for recorded in games]
    is_played = [np.arange(n) >= g.num_set_up for n, g in zip(lengths, games, strict=True)]
    rows = np.flatnonzero(np.concatenate(is_played) & (actions != NO_MOVE))
    game = np.repeat(np.arange(len(games)), lengths)[rows]
    ends = np.searchsorted(game, np.arange(len(games)), side="right")
    steps = jax.tree.map(lambda leaf: leaf[rows], steps)

    first = games[0].game.boards[0]
    results = np.array([recorded.totals or (np.nan,) * len(first.totals) for recorded in games])
    paid, results = (
        np.roll(totals / game_type(first.env).scale, first.past.turn - first.player, axis=1)
        for totals in (steps.totals, results[game])
    )
    last = jax.tree.map(lambda leaf: leaf[ends - 1], steps.positions)
    cells = _final_cells(games, last, agent) if num_cells else np.zeros((len(games), 0))
    return Lessons(
        steps.positions,
        actions[rows],
        (ends[game] - np.arange(len(rows))).astype(np.int32),
        paid.astype(np.float32),
        results.astype(np.float32),
        cells.astype(np.float16)[game],
    )


def _final_cells(games: Sequence[Recorded], before: Positions, agent: pax.Module) -> np.ndarray:
    """[G, C]: seat 0's cell targets, from the positions `before` each game's last move and after.

    They are known where a game ended on the board, and the board has the record's winner.
    """
    boards = [recorded.game.boards[-1] for recorded in games]
    padded = np.arange(GAMES_AT_ONCE) % len(games)
    both = jax.tree.map(lambda leaf: leaf[padded], (before, stack(boards, len(games))))
    cells = np.asarray(_cells_program()(agent, *both))[: len(games)]
    is_known = [
        board.is_over and (not totals or np.sign(totals[0]) == np.sign(board.totals[0]))
        for board, (_, totals, _) in zip(boards, games, strict=True)
    ]
    return np.where(np.array(is_known)[:, None], cells, np.nan)


@functools.cache
def _cells_program() -> Any:
    def final_cells(agent: pax.Module, before: Positions, after: Positions) -> jax.Array:
        one_game = jax.tree.map(lambda leaf: leaf[0], before.env)
        ended = jnp.ones(len(before.num_moves), bool)
        of_the_mover = cell_targets.after_move(one_game, agent, before, after, ended)
        assert of_the_mover is not None
        return of_the_mover.offset * _mover_sign(before)

    return jit(final_cells)


def _mover_sign(positions: Positions) -> jax.Array:
    """[B, 1], which turns the mover's cell targets into seat 0's and back."""
    return jnp.where(seats(positions) == 0, 1, -1)[:, None]


class Teacher:
    """Draws rounds of moves from the `lessons`."""

    def __init__(self, settings: TrainSettings, env: Enviroment, lessons: Lessons) -> None:
        self._lessons, self._td_lambda = lessons, settings.td_lambda
        self._shape = settings.moves_per_round, settings.num_games
        self._describe = jit(functools.partial(_describe, settings, env), with_ynnpack=True)

    def draw_round(self, agent: pax.Module, generator: np.random.Generator) -> Moves:
        """With leaves [T, B, ...], and final targets."""
        rows = generator.integers(len(self._lessons.action), size=np.prod(self._shape))
        chosen = self._lessons.take(rows)
        ahead = _draw_look_ahead(chosen.moves_left, self._td_lambda, generator)
        moves = jax.device_get(self._describe(agent, chosen, self._lessons.take(rows + ahead)))
        return jax.tree.map(lambda leaf: leaf.reshape(*self._shape, *leaf.shape[1:]), moves)


def _draw_look_ahead(left: np.ndarray, td_lambda: float, generator: np.random.Generator) -> Any:
    """int[N], each from 1 to `left` - 1. It is 0 for a game's last position."""
    # A geometric distribution stays one if it is wrapped round.
    ahead = generator.geometric(max(1 - td_lambda, 1e-9), len(left)) - 1
    return np.where(left > 1, 1 + ahead % np.maximum(left - 1, 1), 0)


def _describe(
    settings: TrainSettings, env: Enviroment, agent: pax.Module, now: Lessons, later: Lessons
) -> Moves:
    judge, length = quickest_form(at_its_precision(settings, agent)), list_length(settings, env)
    weight = (settings.td_lambda ** (now.moves_left - 1.0))[:, None]

    def blended(ending: Any, opinion: jax.Array) -> jax.Array:
        return jnp.where(jnp.isnan(ending), opinion, weight * ending + (1 - weight) * opinion)

    if now.cells.size:
        values, forecast = cell_targets.forecast(judge, later.positions)
        final = blended(now.cells, forecast * _mover_sign(later.positions))
        final = (final * _mover_sign(now.positions)).astype(np.float16)
        cells = cell_targets.CellMoves(final, jnp.zeros_like(weight))
    else:
        values, cells = (
            predict(judge, later.positions, list_moves(later.positions, length))[1],
            None,
        )
    values = blended(now.result, later.paid + values) - now.paid

    moves = list_moves(now.positions, length)
    numbers = moves.move(jnp.broadcast_to(jnp.arange(length), moves.is_legal.shape))
    was_played = moves.is_legal & (numbers == now.action[:, None])
    rest = 1 - _SHARE_OF_THE_MOVE * was_played.any(1, keepdims=True)
    others = rest * moves.is_legal / jnp.maximum(moves.is_legal.sum(1, keepdims=True), 1)
    policy = others + _SHARE_OF_THE_MOVE * was_played
    return known_position(agent, now.positions, moves, policy, values)._replace(cells=cells)
