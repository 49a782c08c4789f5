"""Networks as the users of Flax and Equinox write them."""

import equinox as eqx
import jax
import jax.numpy as jnp
from flax import nnx


class FlaxNet(nnx.Module):
    def __init__(self, input_dims, num_actions, *, rngs, width=4):
        self.conv = nnx.Conv(1, width, (3, 3), rngs=rngs)
        self.norm = nnx.BatchNorm(width, rngs=rngs)
        self.dropout = nnx.Dropout(0.2, rngs=rngs)
        self.head = nnx.Linear(input_dims[0] * input_dims[1] * width, num_actions + 1, rngs=rngs)

    def __call__(self, boards):
        x = self.dropout(nnx.relu(self.norm(self.conv(boards[..., None].astype(jnp.float32)))))
        outputs = self.head(x.reshape(len(x), -1))
        return outputs[:, :-1], jnp.tanh(outputs[:, -1])


class EquinoxNet(eqx.Module):
    conv: eqx.nn.Conv2d
    norm: eqx.nn.BatchNorm
    dropout: eqx.nn.Dropout
    head: eqx.nn.MLP

    def __init__(self, input_dims, num_actions, key, width=4):
        first, second = jax.random.split(key)
        self.conv = eqx.nn.Conv2d(1, width, 3, padding=1, key=first)
        self.norm = eqx.nn.BatchNorm(width, axis_name="batch", mode="batch")
        self.dropout = eqx.nn.Dropout(0.2)
        inputs = input_dims[0] * input_dims[1] * width
        self.head = eqx.nn.MLP(inputs, num_actions + 1, 8, 1, key=second)

    def __call__(self, board, state, key=None):
        x, state = self.norm(self.conv(board[None].astype(jnp.float32)), state)
        outputs = self.head(self.dropout(jax.nn.relu(x), key=key).reshape(-1))
        return (outputs[:-1], jnp.tanh(outputs[-1])), state
