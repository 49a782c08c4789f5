"""The search as a library: pure functions over a batch of games, for a training loop of your own.

Arrays are for B games with A actions and P players. Rewards and values lie within ±1: in a game
with a wider `return_range`, they are divided by its scale.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp

from paxzero.backend import hashing
from paxzero.backend.compiler import is_being_traced
from paxzero.backend.compiler import jit as jit
from paxzero.backend.keys import without_keys
from paxzero.backend.lanes import Lanes
from paxzero.backend.pax_bridge import pax
from paxzero.base.classes import class_path
from paxzero.base.errors import UserError, check_range
from paxzero.base.settings import MAX_SIMULATIONS
from paxzero.game import positions as batch
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.positions import Positions as Positions
from paxzero.game.shapes import check_agent
from paxzero.game.wrapped_networks import as_agent
from paxzero.models.building import checked_game
from paxzero.search.gumbel import GumbelSettings, gumbel_search
from paxzero.search.puct import puct_search

Evaluator = Callable[[jax.Array], tuple[jax.Array, jax.Array]] | Any
"""A network, or a function from observations [B, ...] to logits [B, A] and values [B]."""


class View(NamedTuple):
    """What `look` gives."""

    observation: jax.Array  # [B, ...], as the player to move sees the position
    legal: jax.Array  # bool[B, A]; all false where chance moves, and once the game is over
    player: jax.Array  # int32[B]: who is to move or, during chance, whose turn it is
    is_chance: jax.Array  # bool[B]
    is_over: jax.Array  # bool[B]


class Searched(NamedTuple):
    """What `search` gives. A game that is over has a policy and values of 0."""

    move: jax.Array  # int32[B], for `step`. Where chance moves, it is A + an outcome.
    policy: jax.Array  # float32[B, A]; all 0 where chance moves
    value: jax.Array  # float32[B]: the rewards to come, for `View.player`
    values: jax.Array  # float32[B, P], for each player
    visits: jax.Array  # int32[B, A]
    lower: jax.Array  # float32[B]: the bounds on `value` that the search has proven
    upper: jax.Array


def start(
    game: str | type | Enviroment, num_games: int, game_args: Mapping[str, Any] | None = None
) -> Positions:
    """New games of a class or its dotted path. Given an `Enviroment`, copies of its position."""
    check_range("num_games", num_games, 1, 2**24)
    env = (
        game if isinstance(game, Enviroment) else checked_game(class_path(game), game_args or {})[1]
    )
    return _compiled(batch.positions_at, env, static=(num_games,))


def look(positions: Positions) -> View:
    """What a player needs to know of the positions."""
    return _compiled(_look, positions)


def step(positions: Positions, moves: jax.Array) -> tuple[Positions, jax.Array]:
    """The games after int[B] legal `moves`, and rewards [B, P]. One that is over stays as it is."""
    return _compiled(_step, positions, moves)


def restart(positions: Positions) -> Positions:
    """With a new game in the place of each that is over."""
    return _compiled(_restart, positions)


def search(
    evaluator: Evaluator,
    positions: Positions,
    key: jax.Array | None = None,
    num_simulations: int = 32,
    *,
    num_considered_actions: int = 16,
    value_scale: float = 6.0,
    prior_weight: float = 1.0,
) -> Searched:
    """Search each position in the game that it belongs to.

    With a random `key` this is self-play's Gumbel search, whose policy is a training target. With
    none it is play's PUCT search, which has no noise and takes chance's likeliest outcome. The
    options are the training settings of the same names, and apply to the first.

    Called outside a jitted function, it compiles itself, uses every core and gives NumPy arrays.
    """
    check_range("num_simulations", num_simulations, key is not None, MAX_SIMULATIONS)
    check_range("num_considered_actions", num_considered_actions, 2, 1024)
    settings = GumbelSettings(num_simulations, num_considered_actions, value_scale, prior_weight)
    agent, count = _as_network(evaluator), len(positions.num_moves)
    # With a seed for each game, the result does not depend on how the batch is shared out.
    seeds = None if key is None else _compiled(_seeds, key, static=(count,))
    if is_being_traced(agent, positions, seeds):
        return _search(settings, agent, (positions, seeds))
    return _on_every_core(settings, count)(agent, (positions, seeds))


def _compiled(function: Callable[..., Any], *arguments: Any, static: tuple[Any, ...] = ()) -> Any:
    """Call it as a part of the caller's program, or else as a program of its own."""
    if is_being_traced(*arguments):
        return function(*arguments, *static)
    return _program(function, static)(*arguments)


@functools.lru_cache(maxsize=64)
def _program(function: Callable[..., Any], static: tuple[Any, ...]) -> Any:
    return jit(lambda *arguments: function(*arguments, *static))


@functools.lru_cache(maxsize=16)
def _on_every_core(settings: GumbelSettings, count: int) -> Lanes:
    return Lanes(functools.partial(_search, settings), count)


def _look(positions: Positions) -> View:
    actions, outcomes = jnp.split(batch.legal_actions(positions), [positions.env.num_actions()], 1)
    player, is_chance = batch.seats(positions).astype(jnp.int32), outcomes.any(1)
    return View(batch.observe(positions), actions, player, is_chance, ~is_chance & ~actions.any(1))


def _step(positions: Positions, moves: jax.Array) -> tuple[Positions, jax.Array]:
    goes_on = batch.legal_actions(positions).any(1)
    after, rewards = batch.advance(positions, jnp.asarray(moves, jnp.int32), goes_on)
    return batch.select_positions(goes_on, after, positions), jnp.where(
        goes_on[:, None], rewards, 0
    )


def _restart(positions: Positions) -> Positions:
    new = batch.start_positions(_one_game(positions), len(positions.num_moves))
    return batch.select_positions(batch.legal_actions(positions).any(1), positions, new)


def _one_game(positions: Positions) -> Enviroment:
    return jax.tree.map(lambda leaf: leaf[0], positions.env)


def _seeds(key: jax.Array, count: int) -> jax.Array:
    return hashing.bits_from_key(without_keys(key), count)


def _search(
    settings: GumbelSettings, agent: pax.Module, games: tuple[Positions, jax.Array | None]
) -> Searched:
    (positions, seeds), agent = games, agent.eval()
    check_agent(agent, jax.eval_shape(lambda: batch.observe(positions)[0]), _one_game(positions))
    legal, count = batch.legal_actions(positions), positions.env.num_actions()
    if seeds is None:
        noise = jnp.zeros(legal.shape)
        found = puct_search(agent, positions, settings.num_simulations)
    else:
        noise = hashing.gumbel(hashing.bits_for_each(seeds, legal.shape[1]))
        scale = settings.value_scale * game_type(positions.env).stretch
        found = gumbel_search(agent, positions, noise, settings._replace(value_scale=scale))
    move = batch.draw_outcomes(positions, noise, found.action)
    policy, visits = (jnp.where(legal, each, 0)[:, :count] for each in (found.policy, found.visits))
    return Searched(move, policy, found.value, found.values, visits, found.lower, found.upper)


def _as_network(evaluator: Evaluator) -> pax.Module:
    agent = as_agent(evaluator)
    if isinstance(agent, pax.Module):
        return agent
    if not callable(evaluator):
        raise UserError(f"The evaluator must be a network or a function, not {evaluator!r:.80}.")
    is_a_pytree = not jax.tree_util.all_leaves([evaluator])
    return _Evaluator(evaluator if is_a_pytree else jax.tree_util.Partial(evaluator))


class _Evaluator(NamedTuple):
    """Called as a network is. It is a pytree, so its arrays can change without a new program."""

    function: Any

    def eval(self) -> Self:
        return self

    def __call__(self, observations: jax.Array, batched: bool) -> Any:
        return self.function(observations)
