"""The loss, a learning step and the schedule of its size."""

from collections.abc import Callable
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import optax

from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.evaluation import may_show_legal_moves
from paxzero.game.game_type import GameType
from paxzero.game.networks import call_network
from paxzero.game.positions import mask_logits
from paxzero.storage.trees import named_leaves
from paxzero.study.structure import WEIGHT_NAME
from paxzero.training.cell_targets import cell_loss
from paxzero.training.extra_losses import sum_of_losses
from paxzero.training.optimizer import OptimizerState, update_weights
from paxzero.training.precision import InBfloat16, at_its_precision
from paxzero.training.replay import Examples

_FOR_TWO = GameType()
_PLAIN = TrainSettings(precision="float32")
_WARM_UP_STEPS = 10
_FINAL_RATE = 0.02
_LEAST_SLOPE = 0.02  # of a value's tanh, so that no gradient grows more than fiftyfold
_PART_SIZE = 256  # examples whose activations fit in a CPU's cache
_ONE_EXAMPLE_IN = 32  # does not show the network its legal moves


class Losses(NamedTuple):
    """Means over a batch."""

    policy: jax.Array  # KL divergence of the network's policy from the search's
    value: jax.Array  # squared error
    cells: jax.Array  # cross-entropy, or 0 without cell targets
    extra: jax.Array  # the sum of the user's own

    def total(self, settings: TrainSettings) -> jax.Array:
        """What learning lowers."""
        return self.policy + self.value + settings.cell_weight * self.cells + self.extra


def learning_rate(settings: TrainSettings, num_steps: int, progress: float) -> float:
    """A short warm-up, then a straight fall as `progress` goes from 0 to 1."""
    warm_up = min((num_steps + 1) / _WARM_UP_STEPS, 1)
    return settings.learning_rate * warm_up * max(1 - progress, _FINAL_RATE)


def learn_step(
    settings: TrainSettings,
    agent: pax.Module,
    optimizer_state: OptimizerState,
    examples: Examples,
    rate: jax.Array,
    average: Callable[[Any], Any] = lambda tree: tree,
    game: GameType = _FOR_TWO,
) -> tuple[pax.Module, OptimizerState, Losses]:
    """One update.

    `average` combines what this device has found with what the others have.
    """
    weights, structure = jax.tree.flatten(agent.parameters())

    def with_weights(module: pax.Module, weights: list[jax.Array]) -> pax.Module:
        return module.update_parameters(jax.tree.unflatten(structure, weights))

    def total_loss(weights: list[jax.Array], examples: Examples) -> tuple[jax.Array, Any]:
        updated, losses = measure_losses(with_weights(agent, weights), examples, game, settings)
        return losses.total(settings), (updated, losses)

    def of_a_part(part: Examples) -> tuple[list[jax.Array], Losses]:
        gradients, (_, losses) = jax.grad(total_loss, has_aux=True)(weights, part)
        return gradients, losses

    if _pays_to_split(agent, game, len(examples.legal)) and not settings.extra_losses:
        updated, (gradients, losses) = agent, _mean_over_parts(of_a_part, examples)
    else:
        gradients, (updated, losses) = jax.grad(total_loss, has_aux=True)(weights, examples)
    # Put the gradients in the agent's weights, so one call averages them and its batch statistics.
    updated, losses = average((with_weights(updated, gradients), losses))
    gradients, loss = jax.tree.leaves(updated.parameters()), losses.total(settings)
    weights, state = update_weights(settings, agent, optimizer_state, gradients, rate, loss)
    return with_weights(updated, weights), state, losses


def _pays_to_split(agent: pax.Module, game: GameType, size: int) -> bool:
    """Whether to find a batch's gradient part by part, which is faster on a CPU.

    With scores, or a network that has a state such as batch statistics, an example's loss depends
    on the others, so parts would change the gradient. With convolutions they are much slower.
    """
    weights = jax.tree.leaves(agent.parameters())
    has_state = len(named_leaves(agent).keys() - {WEIGHT_NAME}) > len(weights)
    is_allowed = not (game.is_scored or has_state or any(w.ndim > 2 for w in weights))
    has_whole_parts = size > _PART_SIZE and size % _PART_SIZE == 0
    return is_allowed and has_whole_parts and jax.default_backend() == "cpu"


def _mean_over_parts(function: Callable[[Examples], Any], examples: Examples) -> Any:
    function = jax.jit(function)  # so it is traced only once
    count = len(examples.legal) // _PART_SIZE
    parts = jax.tree.map(lambda leaf: leaf.reshape(count, _PART_SIZE, *leaf.shape[1:]), examples)
    shapes = jax.eval_shape(function, jax.tree.map(lambda leaf: leaf[0], parts))

    def add(total: Any, part: Examples) -> tuple[Any, None]:
        return optax.tree.add_scale(total, 1 / count, function(part)), None

    return jax.lax.scan(add, optax.tree.zeros_like(shapes), parts)[0]


def with_legal_moves_shown(env: Enviroment, examples: Examples) -> Examples:
    """Pass the legal moves to the network, but hide them in a few so it also works without."""
    if not may_show_legal_moves(env):
        return examples
    hidden = jnp.arange(len(examples.legal)) % _ONE_EXAMPLE_IN == 0
    return examples._replace(context=examples.context._replace(legal=examples.legal, hidden=hidden))


def measure_losses(
    agent: pax.Module,
    examples: Examples,
    game: GameType = _FOR_TWO,
    settings: TrainSettings = _PLAIN,
) -> tuple[pax.Module, Losses]:
    """The agent after seeing the examples, as batch normalisation needs, and its losses.

    In a game with scores, the value's error is measured against the spread of the targets.
    """
    network, context = at_its_precision(settings, agent), examples.context
    network, (logits, values, cells) = call_network(
        network, examples.observation, context, with_cells=examples.cells is not None
    )
    chex.assert_equal_shape([logits, examples.policy, examples.legal])
    of_cells = extra = jnp.zeros(())
    if examples.cells is not None:
        of_cells = cell_loss(cells, examples.cells.astype(jnp.float32))
    logits, target = mask_logits(logits, examples.legal), examples.policy
    divergence = target * (jnp.log(jnp.maximum(target, 1e-30)) - jax.nn.log_softmax(logits))
    values = values.reshape(len(values), -1)  # the mover's, or each player's
    wanted = jnp.clip(examples.value[:, : values.shape[1]], -1, 1)
    error = game.stretch * (values - wanted)
    if game.is_scored:
        # The other two terms keep it from growing without bound where the targets are all alike.
        spread = wanted.var() + jnp.square(wanted).mean() / 100 + jnp.square(error).mean()
        error /= jax.lax.stop_gradient(jnp.sqrt(spread + 1e-20))
    if settings.value_loss == "cross_entropy" and not game.is_scored:
        error = _with_cross_entropy_s_gradient(error, values)
    if settings.extra_losses:
        actions = jnp.arange(logits.shape[1]) if context.actions is None else context.actions
        extra = sum_of_losses(
            settings.extra_losses,
            agent,
            observation=examples.observation,
            actions=jnp.broadcast_to(actions, logits.shape),
            legal=examples.legal,
            logits=logits,
            value=values[:, 0],
            policy_target=target,
            value_target=wanted[:, 0],
        )
    losses = Losses(divergence.sum(-1).mean(), jnp.square(error).mean(), of_cells, extra)
    return network.network if isinstance(network, InBfloat16) else network, losses


def _with_cross_entropy_s_gradient(error: jax.Array, values: jax.Array) -> jax.Array:
    """The same `error`. Its gradient makes up for the flat ends of the tanh behind the `values`."""
    fixed, slope = jax.lax.stop_gradient((error, jnp.maximum(1 - values**2, 0)))
    return fixed + (error - fixed) / (slope + _LEAST_SLOPE)
