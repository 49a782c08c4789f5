"""The terms that a user adds to the loss."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.functions import load_function
from paxzero.game.wrapped_networks import as_the_user_s


class Batch(NamedTuple):
    """What such a loss gets, for S positions whose lists have K actions."""

    network: Any  # in training mode, with the weights whose gradient is being taken
    observation: jax.Array  # [S, ...]
    actions: jax.Array  # int[S, K]: the action that each column stands for
    legal: jax.Array  # bool[S, K]
    logits: jax.Array  # float32[S, K], far below 0 where the action is not legal
    value: jax.Array  # float32[S], the network's, for the player to move
    policy_target: jax.Array  # float32[S, K]
    value_target: jax.Array  # float32[S]


def sum_of_losses(names: list[str], agent: pax.Module, **fields: jax.Array) -> jax.Array:
    """Of one or more functions, for the `Batch` with these `fields`."""

    def one(name: str, agent: pax.Module) -> jax.Array:
        function = load_function(name)
        loss = function(Batch(as_the_user_s(agent), **fields)) if callable(function) else None
        if loss is None or jnp.shape(loss) != ():
            raise UserError(
                f"--extra-losses: {getattr(function, '__name__', name)} must be a function that "
                "takes a batch and gives one number, such as a mean."
            )
        return loss

    # A loss may call the network. It gets a copy, so batch statistics do not change twice.
    return pax.pure(lambda agent: sum(one(name, agent) for name in names))(agent)
