"""A batch of games as the engine sees them, whatever kind of rules they have.

A position has a player to move, or chance does, and a move pays each of the P players a reward.
A game has A actions and O outcomes of chance. Here both are *moves*, and outcome n is move A + n.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeVar

import jax
import jax.numpy as jnp

from paxzero.backend.compiler import true_float32
from paxzero.backend.shifts import for_many_shifts
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.game.functional import env_step, replicate, reset_env, select_tree

MASKED = -1e30  # the logit of an action that is not allowed

_step = for_many_shifts(env_step)

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _in_true_float32(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For what calls a game's rules, which must give on a GPU what they give on a CPU."""

    @functools.wraps(function)
    def exact(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        with true_float32():
            return function(*arguments, **named)

    return exact


class Past(NamedTuple):
    """What the engine remembers of B games, since their rules need not."""

    turn: Any  # int8[B]: who is to move or, during chance, whose turn it is
    last_action: Any  # int32[B]: the last that a player chose, or -1
    totals: Any  # float32[B, P]: each player's rewards so far


class Positions(NamedTuple):
    """B games."""

    env: Enviroment  # leaves [B, ...]
    num_moves: jax.Array  # int32[B], played so far
    past: Past


class Transition(NamedTuple):
    """What one move in each of B games led to."""

    positions: Positions
    rewards: jax.Array  # float32[B, P], divided by the game's scale


def start_positions(env: Enviroment, count: int, in_self_play: bool = False) -> Positions:
    """`count` new games."""
    with true_float32():
        return positions_at(reset_env(env), count, in_self_play)


@_in_true_float32
def positions_at(env: Enviroment, count: int, in_self_play: bool = False) -> Positions:
    """`count` games that begin where `env` stands."""
    if in_self_play and has_hook(env, "for_self_play"):
        env = env.for_self_play()
    # A user's `jnp.array(0)` may turn into floats or another width on the first move.
    stepped = jax.eval_shape(lambda env: jax.tree.leaves(env_step(env, jnp.int32(0))[0]), env)
    leaves, structure = jax.tree.flatten(env)
    leaves = [jnp.asarray(leaf, after.dtype) for leaf, after in zip(leaves, stepped, strict=True)]
    env = jax.tree.unflatten(structure, leaves)
    no_rewards = jnp.zeros(game_type(env).num_players, jnp.float32)
    past = Past(_named_player(env, jnp.int8(0)), jnp.int32(-1), no_rewards)
    return replicate(Positions(env, jnp.zeros((), jnp.int32), past), count)


@_in_true_float32
def _named_player(env: Enviroment, otherwise: jax.Array) -> jax.Array:
    """During chance and after the end, `current_player` need not name anyone."""
    if not has_extra_turns(env):
        return otherwise
    named = jnp.asarray(env.current_player())
    is_a_player = (named >= 0) & (named < game_type(env).num_players)
    return jnp.where(is_a_player, named, otherwise).astype(jnp.int8)


def _chances(env: Enviroment) -> jax.Array:
    """float32[O] in one game."""
    return jnp.asarray(env.chance_probabilities() if game_type(env).has_chance else (), jnp.float32)


@_in_true_float32
def outcome_chances(positions: Positions) -> jax.Array:
    """float32[B, O]."""
    return jax.vmap(_chances, axis_size=len(positions.num_moves))(positions.env)


@_in_true_float32
@for_many_shifts
def allowed_moves(env: Enviroment) -> jax.Array:
    """bool[A + O] in one game, whether or not it is over."""
    outcomes = _chances(env) > 0
    return jnp.concatenate([jnp.logical_not(env.invalid_actions()) & ~outcomes.any(), outcomes])


def draw_outcomes(positions: Positions, gumbel: jax.Array, otherwise: jax.Array) -> jax.Array:
    """int32[B]: `otherwise`, but where chance moves, an outcome by Gumbel noise [B, ... + O]."""
    chances = outcome_chances(positions)
    if not (count := chances.shape[1]):
        return otherwise
    drawn = jnp.argmax(mask_logits(jnp.log(chances) + gumbel[:, -count:], chances > 0), -1)
    return jnp.where((chances > 0).any(-1), positions.env.num_actions() + drawn, otherwise)


@_in_true_float32
def legal_actions(positions: Positions) -> jax.Array:
    """bool[B, A + O]. A game is over exactly when its row is all false."""

    def legal(env: Enviroment, num_moves: jax.Array) -> jax.Array:
        over = jnp.logical_or(env.is_terminated(), num_moves >= env.max_num_steps())
        return allowed_moves(env) & ~over

    return jax.vmap(legal)(positions.env, positions.num_moves)


@_in_true_float32
def risky_actions(positions: Positions) -> jax.Array | None:
    """bool[B, A + O], if the game names any."""
    if not has_hook(positions.env, "risky_actions"):
        return None
    risky = jax.vmap(lambda env: env.risky_actions())(positions.env)
    return jnp.concatenate([risky, jnp.zeros_like(outcome_chances(positions), bool)], -1)


@_in_true_float32
def observe(positions: Positions) -> jax.Array:
    """The agent's input, [B, ...]."""
    return jax.vmap(lambda env: env.canonical_observation())(positions.env)


def has_extra_turns(env: Enviroment) -> bool:
    """Can a player move twice in a row?"""
    return has_hook(env, "current_player")


def seats(positions: Positions) -> jax.Array:
    """int8[B]: the player to move."""
    return positions.past.turn


@_in_true_float32
def own_cell_targets(env: Enviroment) -> jax.Array:
    """[B, C]: the `cell_targets` of B games."""
    return jax.vmap(lambda game: game.cell_targets().reshape(-1))(env)


@_in_true_float32
def own_features(positions: Positions) -> tuple[Any, Any, Any]:
    """The game's `cell_features`, `action_features` and `action_parts`, or None for any of them.

    They are float32[B, cells * features], float32[B, A, features] and int16[B, A, parts].
    """

    def features(hook: str, dtype: Any, *shape: int) -> jax.Array | None:
        if not has_hook(positions.env, hook):
            return None
        found = jax.vmap(lambda env: jnp.asarray(getattr(env, hook)(), dtype))(positions.env)
        return found.reshape(len(found), *shape, -1)

    count = positions.env.num_actions()
    return (
        features("cell_features", jnp.float32),
        features("action_features", jnp.float32, count),
        features("action_parts", jnp.int16, count),
    )


@_in_true_float32
def advance(positions: Positions, actions: jax.Array, wanted: Any = True) -> Transition:
    """Play int32[B] `actions`. The result means nothing where a game was already over.

    Rows where bool[B] `wanted` is false are meaningless too, because plain rules skip them.

    Stalling until the move cap must not pay. So players keep what they were paid before it, and
    the ending that never came counts as the worst possible. For two, one's loss would be the
    other's gain, so the cap pays nothing.
    """
    after, rewards = advance_without_cap(positions, actions, wanted)
    game, totals = game_type(after.env), after.past.totals + rewards
    if game.num_players != 2:
        has_ended = jax.vmap(lambda env: jnp.bool_(env.is_terminated()).reshape(()))(after.env)
        is_cut_off = (after.num_moves == after.env.max_num_steps()) & ~has_ended
        lowest = game.lowest / game.scale
        worst_ending = is_cut_off[:, None] * jnp.maximum(min(lowest, 0), lowest - totals)
        rewards, totals = rewards + worst_ending, totals + worst_ending
    return Transition(after._replace(past=after.past._replace(totals=totals)), rewards)


@_in_true_float32
def advance_without_cap(positions: Positions, actions: jax.Array, wanted: Any) -> Transition:
    """As `advance`, but with only the rewards that the rules themselves pay, and no totals."""
    if positions.env.RULES_RUN_ON_THE_HOST:
        actions = jnp.where(wanted, actions, -1)

    game, num_actions = game_type(positions.env), positions.env.num_actions()

    def move(before: Positions, action: jax.Array) -> Transition:
        env, past, is_outcome = before.env, before.past, game.has_chance and action >= num_actions
        after, reward = _step(env, action - is_outcome * num_actions)
        after = jax.tree.map(lambda new, old: new.astype(old.dtype), after, env)
        reward = jnp.asarray(reward, jnp.float32).reshape(game.value_shape) / game.scale
        last_action = jnp.where(is_outcome, past.last_action, action).astype(jnp.int32)
        later = Past(_next_turn(past.turn, after, last_action), last_action, past.totals)
        rewards = reward if game.value_shape else zero_sum(reward, past.turn, game.num_players)
        return Transition(Positions(after, before.num_moves + 1, later), rewards)

    # Without the barrier, XLA would make the move again for each use of its result.
    return jax.lax.optimization_barrier(jax.vmap(move)(positions, actions))


@_in_true_float32
def wins_at_once(env: Enviroment, action: jax.Array) -> jax.Array:
    """In one game for two: does the legal `action` end it with the mover's win?"""
    after, reward = _step(env, action)
    return jnp.logical_and(
        after.is_terminated(), jnp.reshape(reward, ()) >= game_type(env).scale
    ).reshape(())


def _next_turn(turn: jax.Array, after: Enviroment, last_action: jax.Array) -> jax.Array:
    """Unless the game names the player, a turn lasts until the chance after its action is over."""
    if has_extra_turns(after):
        return _named_player(after, turn)
    passes = (last_action >= 0) & ~(_chances(after) > 0).any()
    return (turn + passes.astype(turn.dtype)) % game_type(after).num_players


def zero_sum(own: jax.Array, player: jax.Array, num_players: int) -> jax.Array:
    """[..., P]: the int[...] `player` gets `own` [...], and the others share the loss."""
    is_own = player[..., None] == jnp.arange(num_players)
    return own[..., None] * jnp.where(is_own, 1.0, -1 / max(num_players - 1, 1))


def for_player(values: jax.Array, player: jax.Array) -> jax.Array:
    """[...]: the int[...] `player`'s own, out of `values` [..., P]."""
    own = values[..., 0]
    for seat in range(1, values.shape[-1]):  # XLA fuses this, unlike a gather
        own = jnp.where(player == seat, values[..., seat], own)
    return own


def counted_from(values: jax.Array, player: jax.Array) -> jax.Array:
    """`values` [B, P] turned so that the int[B] `player`'s comes first."""
    count = values.shape[1]
    return jnp.stack([for_player(values, (player + n) % count) for n in range(count)], -1)


def select_positions(pred: jax.Array, a: Positions, b: Positions) -> Positions:
    """Game by game, `a` where bool[B] `pred` holds, else `b`."""
    return jax.vmap(select_tree)(pred, a, b)


def mask_logits(logits: jax.Array, allowed: jax.Array) -> jax.Array:
    """Logits [..., A] that give the other actions no weight, and stay finite if none is allowed."""
    return jnp.where(allowed, logits.astype(jnp.float32), MASKED)
