"""One move of a search in each of B trees: making it, judging where it leads, and its record."""

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import game_type
from paxzero.game.game_type import GameType
from paxzero.game.positions import Positions, advance, for_player, is_chance, predict, seats
from paxzero.search import bounds
from paxzero.search.expectation import Evaluation
from paxzero.search.layout import Origin, Record, blank_origin
from paxzero.search.node import Summary


def make_move(before: Positions, action: jax.Array, wanted: jax.Array) -> tuple[Positions, Origin]:
    """The positions after the int32[B] `action`, and an origin with only the rewards and sign."""
    positions, reward, sign = advance(before, action, wanted)
    origin = blank_origin(game_type(before.env), jnp.zeros_like(sign))
    origin = origin._replace(reward=reward, sign=sign)
    if origin.rewards:
        mover = seats(before).astype(jnp.float32)
        origin = origin._replace(
            reward=for_player(reward, mover), mover=mover, rewards=(*reward.T,)
        )
    return positions, origin


def evaluate(
    agent: pax.Module, positions: Positions, legal: jax.Array
) -> tuple[jax.Array, Evaluation]:
    """The agent's masked logits [B, M] and its values."""
    game, (logits, values) = game_type(positions.env), predict(agent, positions, legal)
    return logits, Evaluation(
        for_player(values, seats(positions)),
        is_chance(positions, legal).astype(jnp.float32) if game.has_chance else None,
        (*values.T,) if game.value_shape else (),
    )


def first_record(
    game: GameType, move: Origin, legal: jax.Array, expansion: tuple[jax.Array, jax.Array]
) -> Record:
    """After one visit, which led to a position with the bool[B, M] `legal` moves."""
    unknown = legal.any(-1).astype(jnp.float32)
    below = Summary(move.evaluation.value, -unknown, unknown, move.evaluation.by_player)
    return record_of(game, move, below, jnp.ones_like(unknown), expansion)


def record_of(
    game: GameType,
    move: Origin,
    below: Summary,
    visits: jax.Array,
    expansion: tuple[jax.Array, jax.Array],
) -> Record:
    """The record of a move, from the node that it leads to. All [B]."""
    if game.is_classic:
        lower, upper = bounds.through_move(below.lower, below.upper, move.reward, move.sign)
        value = jnp.clip(move.reward + move.sign * below.value, lower, upper)
        return Record(visits, value, lower, upper, *expansion)

    def through_move(reward: jax.Array, value: jax.Array) -> jax.Array:
        return jnp.clip(
            reward + move.sign * (value if game.is_scored else bounds.discounted(value)), -1, 1
        )

    by_player = tuple(map(through_move, move.rewards, below.by_player))
    value = through_move(move.reward, below.value)
    if move.mover is not None:
        value = for_player(jnp.stack(by_player, -1), move.mover)
    lower, upper = (jnp.where(below.lower == below.upper, value, bound) for bound in (-1.0, 1.0))
    return Record(visits, value, lower, upper, *expansion, by_player)
