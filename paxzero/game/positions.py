"""A batch of games as the engine sees them: with the move cap, turns and fixed dtypes.

A game has A actions and O outcomes of chance. Here both are *moves*, and outcome n is move A + n.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeVar

import jax
import jax.numpy as jnp

from paxzero.backend.compiler import true_float32
from paxzero.backend.pax_bridge import pax
from paxzero.backend.shifts import for_many_shifts
from paxzero.game.compiled_game import Enviroment, game_type, has_hook
from paxzero.game.functional import env_step, replicate, reset_env, select_tree
from paxzero.game.networks import Context, StructuredNetwork, call_network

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
    """What the engine remembers in a game that has chance, or other than two players."""

    turn: Any  # int8[B]: who is to move or, during chance, whose turn it is
    last_action: Any  # int32[B]: the last that a player chose, or -1
    totals: Any  # the rewards so far, in the shape of `Transition.reward`; None for two players


class Positions(NamedTuple):
    """B games."""

    env: Enviroment  # leaves [B, ...]
    num_moves: jax.Array  # int32[B], played so far
    past: Past | None = None


class Transition(NamedTuple):
    """What one move in each of B games led to. Its value is `reward + sign * the next value`."""

    positions: Positions
    reward: jax.Array  # float32[B] for the mover, or [B, P] for each of three or more players
    sign: jax.Array  # float32[B]: -1 if the turn has passed between two players, else 1


@_in_true_float32
def start_positions(env: Enviroment, count: int, in_self_play: bool = False) -> Positions:
    """`count` new games."""
    env = reset_env(env)
    if in_self_play and has_hook(env, "for_self_play"):
        env = env.for_self_play()
    # A user's `jnp.array(0)` may turn into floats or another width on the first move.
    stepped = jax.eval_shape(lambda env: jax.tree.leaves(env_step(env, jnp.int32(0))[0]), env)
    leaves, structure = jax.tree.flatten(env)
    leaves = [jnp.asarray(leaf, after.dtype) for leaf, after in zip(leaves, stepped, strict=True)]
    env = jax.tree.unflatten(structure, leaves)
    game, past = game_type(env), None
    if game.has_chance or game.num_players != 2:
        totals = None if game.num_players == 2 else jnp.zeros(game.value_shape, jnp.float32)
        past = Past(_named_player(env, jnp.int8(0)), jnp.int32(-1), totals)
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
    return jnp.asarray(env.chance_probabilities(), jnp.float32)


@_in_true_float32
def outcome_chances(positions: Positions) -> jax.Array:
    """float32[B, O]."""
    if not game_type(positions.env).has_chance:
        return jnp.zeros((len(positions.num_moves), 0))
    return jax.vmap(_chances)(positions.env)


@_in_true_float32
@for_many_shifts
def allowed_moves(env: Enviroment) -> jax.Array:
    """bool[A + O] in one game, whether or not it is over."""
    actions = jnp.logical_not(env.invalid_actions())
    if not game_type(env).has_chance:
        return actions
    outcomes = _chances(env) > 0
    return jnp.concatenate([actions & ~outcomes.any(), outcomes])


def is_chance(positions: Positions, legal: jax.Array) -> jax.Array:
    """bool[B]: where chance moves next, by the bool[B, A + O] `legal` moves."""
    return legal[:, positions.env.num_actions() :].any(-1)


def draw_outcomes(positions: Positions, gumbel: jax.Array, otherwise: jax.Array) -> jax.Array:
    """int32[B]: `otherwise`, but where chance moves, an outcome by `gumbel` noise [B, A + O]."""
    if not game_type(positions.env).has_chance:
        return otherwise
    first, chances = positions.env.num_actions(), outcome_chances(positions)
    drawn = first + jnp.argmax(
        jnp.where(chances > 0, jnp.log(chances) + gumbel[:, first:], MASKED), -1
    )
    return jnp.where((chances > 0).any(-1), drawn, otherwise)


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


@_in_true_float32
def seats(positions: Positions) -> jax.Array:
    """int8[B]: the player to move."""
    if positions.past is not None:
        return positions.past.turn
    if not has_extra_turns(positions.env):
        return (positions.num_moves % 2).astype(jnp.int8)
    return jax.vmap(lambda env: env.current_player())(positions.env).astype(jnp.int8)


@_in_true_float32
def own_cell_targets(env: Enviroment) -> jax.Array:
    """[B, C]: the `cell_targets` of B games."""
    return jax.vmap(lambda game: game.cell_targets().reshape(-1))(env)


@_in_true_float32
def own_features(positions: Positions) -> tuple[jax.Array | None, jax.Array | None]:
    """The game's float32[B, cells * features] and float32[B, A, features], or None for either."""

    def features(hook: str, *shape: int) -> jax.Array | None:
        if not has_hook(positions.env, hook):
            return None
        found = jax.vmap(lambda env: jnp.asarray(getattr(env, hook)(), jnp.float32))(positions.env)
        return found.reshape(len(found), *shape, -1)

    return features("cell_features"), features("action_features", positions.env.num_actions())


def actions_to_show(positions: Positions, legal: jax.Array) -> jax.Array:
    """bool[B, A]: the `legal` actions or, during chance, the action that led to it."""
    if positions.past is None:
        return legal
    count = positions.env.num_actions()
    last = positions.past.last_action[:, None] == jnp.arange(count)
    return jnp.where(is_chance(positions, legal)[:, None], last, legal[:, :count])


def context_for(agent: pax.Module, positions: Positions, legal: jax.Array | None) -> Context | None:
    """What the agent is told beside the observation, if it takes more."""
    if not isinstance(agent, StructuredNetwork):
        return None
    # Where self-play allows fewer moves than real play, a network must not come to rely on them.
    is_restricted = has_hook(positions.env, "for_self_play")
    told = None if legal is None or is_restricted else actions_to_show(positions, legal)
    context = Context(told, seats(positions), *own_features(positions))
    if not game_type(positions.env).has_chance:
        return context
    return context._replace(is_chance=(outcome_chances(positions) > 0).any(-1))


def beginner_to_move(env: Enviroment, positions: Positions) -> jax.Array:
    """bool[B]: is it the turn of the player who begins the new game `env`?"""
    return seats(positions) == _named_player(env, jnp.int8(0))


@_in_true_float32
def advance(positions: Positions, actions: jax.Array, wanted: Any = True) -> Transition:
    """Play int32[B] `actions`. The result means nothing where a game was already over.

    Rows where bool[B] `wanted` is false are meaningless too, because plain rules skip them.

    Stalling until the move cap must not pay. So players keep what they were paid before it, and
    the ending that never came counts as the worst possible. For two, one's loss would be the
    other's gain, so the cap pays nothing.
    """
    after, reward, sign = advance_without_cap(positions, actions, wanted)
    if after.past is None or after.past.totals is None:
        return Transition(after, reward, sign)
    game, totals = game_type(after.env), after.past.totals + reward
    has_ended = jax.vmap(lambda env: jnp.bool_(env.is_terminated()).reshape(()))(after.env)
    is_cut_off = (after.num_moves == after.env.max_num_steps()) & ~has_ended
    lowest = game.lowest / game.scale
    worst_ending = like_values(is_cut_off, totals) * jnp.maximum(min(lowest, 0), lowest - totals)
    after = after._replace(past=after.past._replace(totals=totals + worst_ending))
    return Transition(after, reward + worst_ending, sign)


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
        if past is None:
            again = has_extra_turns(env) and after.current_player() == env.current_player()
        else:
            past = _remember(past, after, jnp.where(is_outcome, past.last_action, action))
            again = (past.turn == seats(before)) | (game.num_players != 2)
        sign = jnp.where(again, 1, -1).astype(jnp.float32)
        reward = jnp.asarray(reward, jnp.float32).reshape(game.value_shape) / game.scale
        return Transition(Positions(after, before.num_moves + 1, past), reward, sign)

    # Without the barrier, XLA would make the move again for each use of its result.
    return jax.lax.optimization_barrier(jax.vmap(move)(positions, actions))


@_in_true_float32
def wins_at_once(env: Enviroment, action: jax.Array) -> jax.Array:
    """In one game for two: does the legal `action` end it with the mover's win?"""
    after, reward = _step(env, action)
    return jnp.logical_and(
        after.is_terminated(), jnp.reshape(reward, ()) >= game_type(env).scale
    ).reshape(())


def _remember(past: Past, after: Enviroment, last_action: jax.Array) -> Past:
    """Unless the game names the player, a turn lasts until the chance after its action is over."""
    game, turn = game_type(after), past.turn
    if not has_extra_turns(after):
        passes = (last_action >= 0) & ~jnp.bool_(game.has_chance and (_chances(after) > 0).any())
        turn = (turn + passes.astype(turn.dtype)) % game.num_players
    return past._replace(turn=_named_player(after, turn), last_action=last_action.astype(jnp.int32))


def for_player(values: jax.Array, player: jax.Array) -> jax.Array:
    """[B]: the int[B] `player`'s own, out of `values` [B, P]. `values` [B] stay as they are."""
    if values.ndim == player.ndim:
        return values
    return jnp.take_along_axis(values, player[..., None].astype(jnp.int32), -1, mode="clip")[..., 0]


def like_values(numbers: jax.Array, values: jax.Array) -> jax.Array:
    """`numbers` [...], with a last axis for the players if `values` have one."""
    return numbers.reshape(*numbers.shape, *[1] * (values.ndim - numbers.ndim))


def counted_from(values: jax.Array, player: jax.Array) -> jax.Array:
    """`values` [B, P] turned so that the int[B] `player`'s comes first."""
    order = (jnp.arange(values.shape[1]) + player[:, None].astype(jnp.int32)) % values.shape[1]
    return jnp.take_along_axis(values, order, 1, mode="clip")


def select_positions(pred: jax.Array, a: Positions, b: Positions) -> Positions:
    """Game by game, `a` where bool[B] `pred` holds, else `b`."""
    return jax.vmap(select_tree)(pred, a, b)


def mask_logits(logits: jax.Array, allowed: jax.Array) -> jax.Array:
    """Logits [..., A] that give the other actions no weight, and stay finite if none is allowed."""
    return jnp.where(allowed, logits.astype(jnp.float32), MASKED)


class Judge(pax.Module):
    """Takes a network's place in a search, and looks at the games and not at observations."""

    def judge(self, positions: Positions, legal: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Logits [B, A], and values as `predict` gives them."""
        raise NotImplementedError


def predict(
    agent: pax.Module, positions: Positions, legal: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """Masked logits [B, A + O], and values [B] or [B, P], which are 0 where the game is over.

    An outcome's logit is the logarithm of its probability.
    """
    game = game_type(positions.env)
    if isinstance(agent, Judge):
        logits, values = agent.judge(positions, legal)
    else:
        context = context_for(agent, positions, legal)
        _, (logits, values, _) = call_network(agent, observe(positions), context)
        if game.value_shape:
            values = counted_from(_for_each_player(values, game.num_players), -seats(positions))
    if game.has_chance:
        logits = jnp.concatenate([logits, jnp.log(outcome_chances(positions) + 1e-30)], -1)
    return mask_logits(logits, legal), jnp.where(like_values(legal.any(-1), values), values, 0.0)


def _for_each_player(values: jax.Array, num_players: int) -> jax.Array:
    """[B, P], the mover's first. Where a network gives only that, the others share its loss."""
    if values.ndim == 2:
        return values
    return values[:, None] * jnp.array([1] + [-1 / (num_players - 1)] * (num_players - 1))
