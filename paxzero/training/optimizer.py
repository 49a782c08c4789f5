"""From gradients to new weights: by SOAP, or by any optimiser of optax's kind."""

import inspect
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from paxzero.backend.compiler import jit
from paxzero.backend.keys import with_keys, without_keys
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.functions import load_function
from paxzero.base.settings import TrainSettings
from paxzero.storage.trees import named_leaves
from paxzero.training.precision import optimizer_dtype
from paxzero.training.soap import OptimizerState as OptimizerState
from paxzero.training.soap import scale_by_soap

Weights = list[jax.Array]
"""The leaves of an agent's parameters."""


def init_optimizer(settings: TrainSettings, agent: pax.Module) -> OptimizerState:
    """The state before any step. A user's optimiser keeps its own in the place of the moments."""
    weights = jax.tree.leaves(agent.parameters())
    if not settings.optimizer:
        return scale_by_soap().init(weights)

    def init(weights: Weights) -> OptimizerState:
        own = _user_s(settings, jnp.float32(0)).init(_by_name(agent, weights))
        return OptimizerState(jnp.zeros((), jnp.int32), without_keys(own))

    return jit(init)(weights)


def update_weights(
    settings: TrainSettings,
    agent: pax.Module,
    state: OptimizerState,
    gradients: Weights,
    rate: jax.Array,
    loss: jax.Array,
) -> tuple[Weights, OptimizerState]:
    """The agent's weights and the state after one step."""
    weights = jax.tree.leaves(agent.parameters())
    if not settings.optimizer:
        directions, state = scale_by_soap(optimizer_dtype(settings)).update(gradients, state)
        steps = optax.tree.add(directions, [settings.weight_decay * w for w in _matrices(weights)])
        return optax.apply_updates(weights, optax.tree.scale(-rate, steps)), state
    optimizer, named = _user_s(settings, rate), _by_name(agent, weights)
    own = with_keys(state.moments, jax.eval_shape(optimizer.init, named))
    steps, own = optimizer.update(_by_name(agent, gradients), own, named, value=loss)
    weights = optax.apply_updates(weights, [steps[name] for name in named])
    return weights, OptimizerState(state.num_steps + 1, without_keys(own))


def _user_s(settings: TrainSettings, rate: jax.Array) -> optax.GradientTransformationExtraArgs:
    """A whole optimiser as it is. A function that makes one gets the run's rate and decay."""
    found = load_function(settings.optimizer or "")
    if isinstance(found, optax.GradientTransformation):
        if settings.optimizer_args:
            raise UserError("--optimizer-args are for a function, and not for a whole optimiser.")
        return optax.with_extra_args_support(found)
    try:
        call = inspect.signature(found).bind(learning_rate=rate, **settings.optimizer_args)
        made = found(*call.args, **call.kwargs)
        if not isinstance(made, optax.GradientTransformation):
            raise TypeError(f"it gives a {type(made).__name__}")
    except TypeError as error:
        raise UserError(
            f"--optimizer {settings.optimizer} must be an optax optimiser, or a function that "
            f"makes one from learning_rate and --optimizer-args, like optax.adam ({error!s:.200})."
        ) from None
    if "weight_decay" in settings.optimizer_args:
        return optax.with_extra_args_support(made)
    decay = optax.stateless(
        lambda steps, weights: optax.tree.add_scale(
            steps, -rate * settings.weight_decay, _matrices(weights)
        )
    )
    return optax.chain(made, decay)


def _matrices(weights: Any) -> Any:
    """With zeros for the vectors, which do not decay. Those may have further axes of length 1."""
    return jax.tree.map(lambda weight: (weight.squeeze().ndim > 1) * weight, weights)


def _by_name(agent: pax.Module, leaves: Weights) -> dict[str, jax.Array]:
    """In their order, under the names that a model's file has, so that a mask can pick them."""
    structure = jax.tree.structure(agent.parameters())
    places = named_leaves(jax.tree.unflatten(structure, map(np.array, range(len(leaves)))))
    return dict(zip(sorted(places, key=places.__getitem__), leaves, strict=True))
