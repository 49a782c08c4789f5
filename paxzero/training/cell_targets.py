"""Learns what each cell will come to, such as who will own it, where the game or its study says so.

A finished game supplies the truth. For one that goes on, the network's forecast at the end of
each round stands in, and a game whose cells all seem certain is not played to its end.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.game.evaluation import by_seat, context_for
from paxzero.game.move_lists import list_moves
from paxzero.game.networks import StructuredNetwork, call_network
from paxzero.game.positions import Positions, observe, own_cell_targets, own_features, seats
from paxzero.study.board import all_planes
from paxzero.study.structure import Structure, parse_structure

_TRUST_IN_LATER_ROUNDS = 0.7  # weight of later play in a target; the network's forecast gets 0.3
_ONE_GAME_IN = 4  # is always played out, or a wrong certainty would never be corrected


class CellMoves(NamedTuple):
    """T moves in B games. A move's target [C] is `offset + carry * (the next move's target)`."""

    offset: jax.Array  # float16[T, B, C]
    carry: jax.Array  # float32[T, B, 1]


def num_cells(env: Enviroment, agent: pax.Module) -> int:
    """How many targets there are to learn: 0 unless the game and the agent both take part."""
    forecasts = isinstance(agent, StructuredNetwork) or hasattr(agent, "with_cells")
    counted = _structure_if_counted(agent)
    if not (forecasts and (counted or has_hook(env, "cell_targets")) and game_type(env).is_classic):
        return 0
    observation = jax.eval_shape(lambda env: env.canonical_observation()[None], env)
    logits = jax.eval_shape(
        lambda *both: call_network(*both, None, with_cells=True)[1][2][0], agent, observation
    )
    if counted:
        return int(logits.size) if logits.size > 1 else 0  # without a tower, the size is 1
    wanted = jax.eval_shape(lambda env: env.cell_targets(), env)
    if logits.size == 1 < wanted.size:
        return 0  # the network has no grid
    if wanted.size != logits.size or wanted.size > env.num_actions():
        raise UserError(
            f"{type(env).__name__}.cell_targets gives {wanted.size} numbers. It must give one for "
            f"each of the network's {logits.size} cells, and those must be the first actions."
        )
    return int(wanted.size)


def blank(env: Enviroment, agent: pax.Module, count: int) -> CellMoves | None:
    """For `count` positions whose targets are all 0. None if there are no targets to learn."""
    size = num_cells(env, agent)
    return CellMoves(jnp.zeros((count, size), np.float16), jnp.zeros((count, 1))) if size else None


def after_move(
    env: Enviroment, agent: pax.Module, before: Positions, after: Positions, ended: jax.Array
) -> CellMoves | None:
    """For one move in each game, so without the axis T."""
    if not num_cells(env, agent):
        return None
    ended, sign = ended[:, None], jnp.where(seats(after) == seats(before), 1.0, -1.0)[:, None]
    if structure := _structure_if_counted(agent):
        final = _stones_after(structure, before, after)
    else:
        final = sign * own_cell_targets(after.env)
    return CellMoves(jnp.where(ended, final, 0).astype(np.float16), ~ended * sign)


def _structure_if_counted(agent: pax.Module) -> Structure | None:
    if not isinstance(agent, StructuredNetwork):
        return None
    structure = parse_structure(agent.structure_json)
    return structure if structure.forecast == "stones" else None


def _stones_after(structure: Structure, before: Positions, after: Positions) -> jax.Array:
    """float32[B, C]: 1 on the stones of the player who has moved, and -1 on the other's."""
    assert structure.stones
    board, new, (own, other) = structure.board, structure.relabelling, structure.stones

    def stones(positions: Positions) -> jax.Array:
        planes = all_planes(board, observe(positions), own_features(positions)[0], jnp)
        marks = board.to_marks(planes)
        return marks[own].astype(jnp.float32) - marks[other]

    earlier, later = stones(before), stones(after)
    if new and new.marks[own] != own:  # the observation goes by colour
        return jnp.where(seats(before)[:, None] == 1, -later, later)
    # A game may pass the turn on with its last move, or not. Most stones stay as they are.
    return jnp.sign((earlier * later).sum(-1, keepdims=True)) * later


def forecast(agent: pax.Module, positions: Positions) -> tuple[jax.Array, jax.Array]:
    """The network's values [B, P], and what it expects each cell to come to, [B, C]."""
    context = context_for(agent, positions, list_moves(positions))
    _, (_, values, logits) = call_network(agent, observe(positions), context, with_cells=True)
    return by_seat(values, positions), jnp.tanh(logits)


def are_settled(settings: TrainSettings, forecast: jax.Array) -> jax.Array:
    """bool[B]: the games to give up, by their `forecast` [B, C]."""
    certainty = settings.settled_at if settings.cell_weight else 1  # else it means nothing
    may_stop = np.arange(len(forecast)) % _ONE_GAME_IN > 0
    return (jnp.abs(forecast).mean(-1) > certainty) & may_stop


def close_round(moves: CellMoves, forecast: jax.Array, settled: jax.Array) -> CellMoves:
    """Let the round's last moves lean on the `forecast` [B, C] for the positions after them."""
    sign, trust = moves.carry[-1], jnp.where(settled, 0, _TRUST_IN_LATER_ROUNDS)[:, None]
    leaning = ((1 - trust) * sign * forecast).astype(np.float16)
    return CellMoves(moves.offset.at[-1].add(leaning), moves.carry.at[-1].multiply(trust))


def targets(moves: CellMoves) -> jax.Array:
    """float16[T, B, C]. The last moves, of a closed round, go by the forecast until games go on."""
    offset = moves.offset.astype(np.float32)
    offset = offset.at[-1].divide(1 - jnp.abs(moves.carry[-1]))

    def step_back(later: jax.Array, move: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
        target = move[0] + move[1] * later
        return target, target.astype(np.float16)

    return jax.lax.scan(step_back, jnp.zeros_like(offset[0]), (offset, moves.carry), reverse=True)[
        1
    ]


def cell_loss(logits: jax.Array, targets: jax.Array) -> jax.Array:
    """The mean cross-entropy of tanh(logits) as a forecast of targets in [-1, 1]."""
    return optax.sigmoid_binary_cross_entropy(2 * logits, (1 + targets) / 2).mean()
