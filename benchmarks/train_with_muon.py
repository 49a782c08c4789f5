"""train_agent.py with optax's Muon in place of SOAP, for parts.py. Only this can resume its runs.

Muon's steps are scaled to the size of Adam's, so the same learning rate and weight decay apply.
"""

import sys
from unittest import mock

import jax
import jax.numpy as jnp
import optax

from paxzero.cli import main
from paxzero.training import compiling, learner
from paxzero.training.optimizer import OptimizerState


def _as_matrices(weights: list[jax.Array]) -> list[jax.Array]:
    """As SOAP sees them. A single row or column becomes a vector, which gets Adam."""
    return [weight.reshape(-1, weight.shape[-1]).squeeze() for weight in weights]


def scale_by_muon(_dtype: object = None) -> optax.GradientTransformation:
    """For a list of weights, like `scale_by_soap`. It always computes in float32."""
    muon = optax.contrib.muon(-1, consistent_rms=0.2)  # the learner applies the rate and its sign

    def init(weights: list[jax.Array]) -> OptimizerState:
        return OptimizerState(jnp.int32(0), muon.init(_as_matrices(weights)))

    def update(
        gradients: list[jax.Array], state: OptimizerState, _weights: object = None
    ) -> tuple[list[jax.Array], OptimizerState]:
        matrices = _as_matrices(gradients)
        directions, moments = muon.update(matrices, state.moments, matrices)
        shaped = [new.reshape(old.shape) for new, old in zip(directions, gradients, strict=True)]
        return shaped, OptimizerState(state.num_steps + 1, moments)

    return optax.GradientTransformation(init, update)


if __name__ == "__main__":
    with (
        mock.patch.object(learner, "scale_by_soap", scale_by_muon),
        mock.patch.object(compiling, "with_new_bases", lambda state: state),
    ):
        sys.exit(main(["train", *sys.argv[1:]]))
