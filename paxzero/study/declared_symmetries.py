"""Reads a game's own `symmetries` method."""

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment
from paxzero.kit.grids import Forms


def declared_forms(env: Enviroment, state: np.ndarray, weights: np.ndarray) -> Forms:
    """What the game's `symmetries` gives, as arrays of the right shapes."""
    forms = [
        (np.asarray(s), np.asarray(w)) for s, w in env.symmetries(np.array(state), weights.copy())
    ]
    for index, (image, image_weights) in enumerate(forms):
        if (image.shape, image_weights.shape) != (state.shape, weights.shape):
            raise UserError(
                f"{type(env).__name__}.symmetries()[{index}] must keep the shapes {state.shape} "
                f"and {weights.shape}, but has {image.shape} and {image_weights.shape}."
            )
    return forms


def list_forms(env: Enviroment, state: np.ndarray, weights: np.ndarray) -> Forms:
    """The same, with the position itself whether or not the game lists it."""
    forms = declared_forms(env, state, weights)
    listed = any(np.array_equal(s, state) and np.array_equal(w, weights) for s, w in forms)
    return forms if listed else [(state, weights), *forms]


def permutation_tables(env: Enviroment) -> tuple[np.ndarray, np.ndarray] | None:
    """Where each form takes its entries from, [forms, cells] and [forms, A]; None if it varies."""
    like = jax.eval_shape(lambda env: env.canonical_observation(), env)
    num_actions = env.num_actions()
    try:
        numbered = list_forms(env, np.arange(like.size).reshape(like.shape), np.arange(num_actions))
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
        forms = list_forms(env, state, weights)
        if not (
            np.array_equal([s.reshape(-1) for s, _ in forms], state.reshape(-1)[cells])
            and np.array_equal([w for _, w in forms], weights[actions])
        ):
            return None
    return cells, actions
