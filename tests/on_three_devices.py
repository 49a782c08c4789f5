"""Checks that need several devices, which a process can only be given when it starts."""

import sys

import jax
import numpy as np

from agents.mlp import ResidualMLP
from games.connect_two import Connect2Game
from helpers import assert_same_arrays
from paxzero.backend.compiler import jit
from paxzero.backend.devices import Devices
from paxzero.base.settings import TrainSettings
from paxzero.cli import main
from paxzero.training import learner, programs, replay
from paxzero.training.state import LAYOUT, new_state
from toys import BatchNormAgent

KEY, RATE = np.array([1, 2], np.uint32), np.float32(0.01)


class Asymmetric(Connect2Game):
    def symmetries(self, state, action_weights):
        return []


def update_both_ways(agent):
    """On three devices and on one. Each device holds one position, and so draws only that."""
    settings = TrainSettings(
        num_games=3, replay_size=3, moves_per_round=1, batch_size=6, precision="float32"
    )
    env, devices = Asymmetric(), Devices()
    optimizer, _, buffer, _ = new_state(settings, env, agent)
    # A new optimiser takes a full step even where the gradient is mere rounding error.
    moments = [m._replace(mean_square=m.mean_square + 1e-6) for m in optimizer.moments]
    optimizer = optimizer._replace(moments=moments)
    generator = np.random.default_rng(0)
    buffer = jax.tree.map(lambda a: (generator.random(a.shape) * 2).astype(a.dtype), buffer)
    buffer = buffer._replace(num_written=np.int32(1))

    learn = programs.learning(devices, settings, env, agent)
    steps = programs.Steps.of(KEY[None], [RATE])
    sharded = learn(agent, optimizer, devices.place(buffer, LAYOUT.replay), steps)
    for leaf in jax.tree.leaves(sharded):
        assert_same_arrays(*(leaf.addressable_data(device) for device in (0, 2)))
    batch = replay.sample(buffer, 0, 6, 1)
    *alone, losses = jit(lambda: learner.learn_step(settings, agent, optimizer, batch, RATE))()
    return sharded, (*alone, np.array([losses]))


def assert_close(a, b):
    for ours, theirs in zip(jax.tree.leaves(a), jax.tree.leaves(b), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-5)


if __name__ == "__main__":
    assert_close(*update_both_ways(ResidualMLP((4,), 4, width=8, depth=1)))
    assert_close(*(agent.norm.ema_mean for agent, *_ in update_both_ways(BatchNormAgent((4,), 4))))
    sys.exit(main(sys.argv[1:]))
