"""Turns a game's NumPy `symmetries` into augmentation that runs inside the learning step."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.training.replay import Examples

Augment = Callable[[Examples, jax.Array], Examples]
"""Gives each of S examples one of its equivalent forms, chosen by random uint32[S]."""


def make_augment(env: Enviroment) -> Augment:
    """Table lookups if the symmetries only move entries about; else calls to the game itself."""
    tables = _permutations(env)
    if tables is None:
        return lambda examples, bits: jax.pure_callback(
            lambda *arguments: _augment_on_host(env, *arguments), examples, examples, bits
        )
    cells, actions = tables

    def augment(examples: Examples, bits: jax.Array) -> Examples:
        form = bits % len(cells)

        def permute(rows: jax.Array, table: np.ndarray) -> jax.Array:
            flat = rows.reshape(len(rows), -1)
            order = jnp.asarray(table)[form]
            return jnp.take_along_axis(flat, order, axis=1, mode="clip").reshape(rows.shape)

        def permute_cells(rows: jax.Array) -> jax.Array:
            return permute(rows, actions[:, : rows.shape[1]])

        return examples._replace(
            cells=jax.tree.map(permute_cells, examples.cells),
            observation=permute(examples.observation, cells),
            legal=permute(examples.legal, actions),
            policy=permute(examples.policy, actions),
        )

    return augment


def _forms(
    env: Enviroment, state: np.ndarray, weights: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The game's symmetries, with the position itself whether or not the game lists it."""
    forms = [
        (np.asarray(s), np.asarray(w)) for s, w in env.symmetries(state.copy(), weights.copy())
    ]
    for other_state, other_weights in forms:
        if (other_state.shape, other_weights.shape) != (state.shape, weights.shape):
            raise UserError(
                f"{type(env).__name__}.symmetries must keep the shapes {state.shape} and "
                f"{weights.shape}, but gave {other_state.shape} and {other_weights.shape}."
            )
    listed = any(np.array_equal(s, state) and np.array_equal(w, weights) for s, w in forms)
    return forms if listed else [(state, weights), *forms]


def _permutations(env: Enviroment) -> tuple[np.ndarray, np.ndarray] | None:
    """Where each form takes its entries from, [forms, cells] and [forms, A]; None if it varies."""
    like = jax.eval_shape(lambda env: env.canonical_observation(), env)
    num_actions = env.num_actions()
    try:
        numbered = _forms(env, np.arange(like.size).reshape(like.shape), np.arange(num_actions))
    except UserError:
        raise
    except (IndexError, KeyError, TypeError, ValueError):
        return None  # the game reads the entries, and these are not a position
    cells = np.array([state.reshape(-1) for state, _ in numbered])
    actions = np.array([weights for _, weights in numbered])
    if not all((np.sort(table) == np.arange(table.shape[1])).all() for table in (cells, actions)):
        return None
    cells, actions = cells.astype(np.int32), actions.astype(np.int32)

    generator = np.random.default_rng(0)
    for _ in range(8):
        state = generator.integers(0, 2, like.shape).astype(like.dtype)
        weights = generator.random(num_actions, np.float32)
        forms = _forms(env, state, weights)
        if not (
            np.array_equal([s.reshape(-1) for s, _ in forms], state.reshape(-1)[cells])
            and np.array_equal([w for _, w in forms], weights[actions])
        ):
            return None
    return cells, actions


def _augment_on_host(env: Enviroment, examples: Examples, bits: jax.Array) -> Examples:
    examples = jax.tree.map(np.array, examples)
    observation, legal, policy, _, cells = examples
    numbers = np.arange(legal.shape[1], dtype=np.float32)
    for index, choice in enumerate(np.asarray(bits)):
        forms = _forms(env, observation[index], numbers)
        observation[index], moved = forms[choice % len(forms)]
        for rows in jax.tree.leaves((legal, policy, cells)):
            rows[index] = rows[index, moved[: rows.shape[1]].astype(int)]
    return examples
