"""The loss, the optimiser and its schedule."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax

from paxzero.base.functional import batched_policy
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import mask_logits
from paxzero.base.settings import TrainSettings
from paxzero.training.replay import Examples

_WARM_UP_STEPS = 10
_FINAL_RATE = 0.02


class Losses(NamedTuple):
    """Means over a batch."""

    policy: jax.Array  # KL divergence of the network's policy from the search's
    value: jax.Array  # squared error


def learning_rate(settings: TrainSettings, num_steps: int, progress: float) -> float:
    """A short warm-up, then a straight fall as `progress` goes from 0 to 1."""
    warm_up = min((num_steps + 1) / _WARM_UP_STEPS, 1)
    return settings.learning_rate * warm_up * max(1 - progress, _FINAL_RATE)


def init_optimizer(settings: TrainSettings, agent: pax.Module) -> optax.OptState:
    """The optimiser's state before any step."""
    return _optimizer(settings).init(jax.tree.leaves(agent.parameters()))


def learn_step(
    settings: TrainSettings,
    agent: pax.Module,
    optimizer_state: optax.OptState,
    examples: Examples,
    rate: jax.Array,
) -> tuple[pax.Module, optax.OptState, Losses]:
    """One update. Call it from Python: on a CPU, a convolution's gradient crawls inside a loop."""
    weights, structure = jax.tree.flatten(agent.parameters())

    def with_weights(module: pax.Module, weights: optax.Params) -> pax.Module:
        return module.update_parameters(jax.tree.unflatten(structure, weights))

    def total_loss(weights: optax.Params) -> tuple[jax.Array, tuple[pax.Module, Losses]]:
        updated, losses = measure_losses(with_weights(agent, weights), examples)
        return losses.policy + losses.value, (updated, losses)

    gradients, (agent, losses) = jax.grad(total_loss, has_aux=True)(weights)
    updates, optimizer_state = _optimizer(settings).update(gradients, optimizer_state, weights)
    weights = optax.apply_updates(weights, optax.tree.scale(rate, updates))
    return with_weights(agent, weights), optimizer_state, losses


def measure_losses(agent: pax.Module, examples: Examples) -> tuple[pax.Module, Losses]:
    """The agent after seeing the examples, as batch normalisation needs, and its losses."""
    agent, (logits, values) = batched_policy(agent, examples.observation)
    log_policy = jax.nn.log_softmax(mask_logits(logits, examples.legal))
    target = examples.policy
    divergence = target * (jnp.log(jnp.maximum(target, 1e-30)) - log_policy)
    error = values.reshape(-1) - jnp.clip(examples.value, -1, 1)
    return agent, Losses(divergence.sum(-1).mean(), jnp.square(error).mean())


def _optimizer(settings: TrainSettings) -> optax.GradientTransformation:
    """Muon for the hidden layers and Adam for the rest, at a rate of 1 that each step scales."""

    def muon_axes(weight: jax.Array) -> optax.contrib.MuonDimensionNumbers | None:
        if weight.ndim < 2 or min(math.prod(weight.shape[:-1]), weight.shape[-1]) < 16:
            return None
        return optax.contrib.MuonDimensionNumbers(tuple(range(weight.ndim - 1)), weight.ndim - 1)

    return optax.contrib.muon(
        1.0,
        beta=0.9,
        adam_learning_rate=0.3,
        weight_decay=settings.weight_decay,
        muon_weight_dimension_numbers=lambda weights: jax.tree.map(muon_axes, weights),
    )
