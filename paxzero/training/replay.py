"""The replay buffer: a ring of the newest self-play moves, kept on the device."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.networks import Context
from paxzero.game.positions import context_for, counted_from, like_values, observe, start_positions
from paxzero.training import policies
from paxzero.training.cell_targets import CellMoves, newest_targets, num_cells
from paxzero.training.sampling import choose_positions
from paxzero.training.self_play import Moves


class Replay(NamedTuple):
    """R rows, each one move in every one of B games."""

    moves: Moves  # leaves [R, B, ...]
    value_target: jax.Array  # float32[R, B], or [R, B, P]
    num_written: jax.Array  # int32: rows so far; the next goes to num_written % R
    cell_target: jax.Array | None = None  # float16[R, B, C]


class Examples(NamedTuple):
    """S positions to learn from."""

    observation: jax.Array  # [S, ...]
    legal: jax.Array  # bool[S, A]
    policy: Any  # float32[S, A]
    value: jax.Array  # float32[S], or [S, P] with the mover's first
    cells: jax.Array | None = None  # float16[S, C]
    context: Context | None = None  # leaves [S, ...]


def replay_shapes(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> Replay:
    """Shapes and dtypes with room for about `replay_size` positions, and at least one round."""
    num_rows = max(settings.replay_size // settings.num_games, settings.moves_per_round)

    def column(dtype: Any, *shape: int) -> Any:
        return jax.ShapeDtypeStruct((num_rows, settings.num_games, *shape), dtype)

    def one_position() -> Any:
        start, policy = start_positions(env, 1), jnp.zeros((1, env.num_actions()))
        return observe(start), policies.pack(policy), context_for(agent, start, legal=None)

    observation, policy, context = jax.tree.map(
        lambda like: column(like.dtype, *like.shape[1:]), jax.eval_shape(one_position)
    )
    number, count = column(np.float32), num_cells(env, agent)
    cells, game = column(np.float16, count) if count else None, game_type(env)
    value = column(np.float32, *game.value_shape)
    moves = Moves(
        observation=observation,
        legal=column(np.bool_, env.num_actions()),
        policy=policy,
        search_value=value,
        offset=value,
        carry=number,
        surprise=number,
        cells=CellMoves(cells, column(np.float32, 1)) if cells else None,
        context=context,
        is_chance=column(np.bool_) if game.has_chance else None,
        seat=column(np.int8) if game.value_shape else None,
        foreseen=value if game.has_chance else None,
        by_novice=column(np.bool_) if settings.sparring else None,
    )
    return Replay(moves, value, jax.eval_shape(lambda: jnp.int32(0)), cells)


def position_bytes(env: Enviroment, agent: pax.Module) -> int:
    """The memory that one stored position takes."""
    one = replay_shapes(TrainSettings(replay_size=1, num_games=1, moves_per_round=1), env, agent)
    return sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(one) if leaf.ndim)


def empty_replay(settings: TrainSettings, env: Enviroment, agent: pax.Module) -> Replay:
    """A buffer that holds nothing yet, on the host."""
    shapes = replay_shapes(settings, env, agent)
    return jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)


def store(replay: Replay, moves: Moves, max_game_length: int) -> Replay:
    """Add a round, and update the value targets of the earlier moves of its games."""
    num_rows, num_new = len(replay.value_target), len(moves.search_value)
    num_written = replay.num_written + num_new

    def newest(count: int) -> jax.Array:
        return (num_written - count + jnp.arange(count)) % num_rows

    stored = jax.tree.map(lambda ring, new: ring.at[newest(num_new)].set(new), replay.moves, moves)
    rows = newest(min(num_new + max_game_length, num_rows))
    offset = stored.offset[rows]
    carry = like_values(stored.carry[rows], offset)
    if stored.is_chance is not None and stored.foreseen is not None:
        # The search has averaged the network's values over the outcomes. So only how far the next
        # target is from the network's value is news, and the luck of the draw cancels.
        foreseen = stored.foreseen[(rows + 1) % num_rows]
        offset -= like_values(stored.is_chance[rows], offset) * carry * foreseen
    least = None
    if stored.by_novice is not None:
        # A novice's blunder says nothing of its position. Its success shows what the search missed.
        least = jnp.where(stored.by_novice[rows], stored.search_value[rows], -jnp.inf)
    targets = value_targets(offset, carry, moves.search_value[-1], least)
    cells = replay.cell_target
    if cells is not None and moves.cells is not None:
        offset, carry = (leaf[rows].astype(np.float32) for leaf in stored.cells)
        chained = value_targets(offset, carry, newest_targets(moves.cells))
        cells = cells.at[rows].set(chained.astype(cells.dtype))
    return Replay(stored, replay.value_target.at[rows].set(targets), num_written, cells)


def value_targets(
    offset: jax.Array, carry: jax.Array, last_value: jax.Array, least: jax.Array | None = None
) -> jax.Array:
    """float32[T, B, ...]. A game that goes on takes `last_value` for its newest move, for now.

    No target is below `least`, which has the same shape.
    """

    def step_back(later: jax.Array, move: tuple[Any, ...]) -> tuple[jax.Array, jax.Array]:
        target = move[0] + move[1] * later
        target = target if least is None else jnp.maximum(target, move[2])
        return target, target

    last = jnp.where(carry[-1] == 0, offset[-1], last_value)
    last = last if least is None else jnp.maximum(last, least[-1])
    earlier_moves = jax.tree.map(lambda rows: rows[:-1], (offset, carry, least))
    _, earlier = jax.lax.scan(step_back, last, earlier_moves, reverse=True)
    return jnp.concatenate([earlier, last[None]])


def sample(replay: Replay, step: jax.Array, size: int, num_candidates: int) -> Examples:
    """The `size` positions that learning step number `step` learns from."""
    moves, surprise = replay.moves, replay.moves.surprise
    if moves.by_novice is not None:  # a novice's success is a surprise that the search missed
        surprise += moves.by_novice * (replay.value_target - moves.search_value)
    row, game = choose_positions(surprise, replay.num_written, step, size, num_candidates)
    targets = (moves.policy, replay.value_target, replay.cell_target)
    everything = Examples(moves.observation, moves.legal, *targets, moves.context)
    examples = jax.tree.map(lambda leaf: leaf[row, game], everything)
    if moves.seat is not None:
        examples = examples._replace(value=counted_from(examples.value, moves.seat[row, game]))
    return examples._replace(policy=policies.unpack(examples.policy, examples.legal))
