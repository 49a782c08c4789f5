"""An agent's opinion of a batch of positions: a logit for each move, a value for each player."""

from typing import Any

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.game.move_lists import MoveList, list_moves
from paxzero.game.networks import Context, StructuredNetwork, call_network
from paxzero.game.positions import (
    Positions,
    counted_from,
    mask_logits,
    observe,
    own_features,
    seats,
    zero_sum,
)


class Judge(pax.Module):
    """Takes a network's place in a search, and looks at the games and not at observations."""

    def judge(self, positions: Positions, moves: MoveList) -> tuple[jax.Array, jax.Array]:
        """Logits [B, K] for the list's actions, and values [B, P]."""
        raise NotImplementedError


def predict(
    agent: pax.Module, positions: Positions, moves: MoveList
) -> tuple[jax.Array, jax.Array]:
    """Masked logits [B, K + O], and values [B, P] by seat, which are 0 where the game is over.

    An outcome's logit is the logarithm of its probability.
    """
    if isinstance(agent, Judge):
        logits, values = agent.judge(positions, moves)
    else:
        scored = _shortened(agent, positions, moves)
        context = context_for(agent, positions, scored)
        _, (logits, values, _) = call_network(agent, observe(positions), context)
        logits = logits if scored is moves else _by_action(logits, scored, moves.num_actions)
        values = by_seat(values, positions)
    logits = jnp.hstack([logits, jnp.log(moves.chances + 1e-30)])
    return mask_logits(logits, moves.is_legal), jnp.where(
        moves.is_legal.any(-1)[:, None], values, 0
    )


def _shortened(agent: pax.Module, positions: Positions, moves: MoveList) -> MoveList:
    """Of a list with every action, only the legal ones, if that saves the network much time."""
    room = agent.room_for_moves() if isinstance(agent, StructuredNetwork) else None
    if not room or moves.numbers is not None or 2 * room > moves.num_actions:
        return moves
    return list_moves(positions, room + moves.chances.shape[1])


def _by_action(logits: jax.Array, moves: MoveList, num_actions: int) -> jax.Array:
    """[B, A] from the list's [B, K]. A legal action that had no room counts as the least likely."""
    assert moves.numbers is not None
    lowest = jnp.where(moves.shown, logits, logits[:, :1]).min(1, keepdims=True)
    actions = jnp.where(moves.shown, moves.numbers[:, : moves.num_actions], num_actions)
    whole = jnp.broadcast_to(lowest, (len(logits), num_actions))
    return whole.at[jnp.arange(len(logits))[:, None], actions].set(logits, mode="drop")


def by_seat(values: jax.Array, positions: Positions) -> jax.Array:
    """[B, P] from a network's values: the mover's [B], or [B, P] with the mover's first."""
    if values.ndim == 2:
        return counted_from(values, -seats(positions))
    return zero_sum(values, seats(positions), game_type(positions.env).num_players)


def context_for(agent: pax.Module, positions: Positions, moves: MoveList) -> Context:
    """What goes with the observations. Features are only for a network that reads them."""
    features: tuple[Any, Any, Any] = (
        own_features(positions) if isinstance(agent, StructuredNetwork) else (None, None, None)
    )
    return Context(
        moves.shown if may_show_legal_moves(positions.env) else None,
        seats(positions),
        *features,
        is_chance=moves.is_chance,
        actions=None if moves.numbers is None else moves.numbers[:, : moves.num_actions],
    )


def may_show_legal_moves(env: Enviroment) -> bool:
    """Where self-play allows fewer than real play, a network must not come to rely on them."""
    return not has_hook(env, "for_self_play")
