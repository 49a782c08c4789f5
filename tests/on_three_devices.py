"""Checks that need several devices, which a process can only be given when it starts."""

import sys

import jax
import numpy as np

from games.connect_two import Connect2Game
from helpers import assert_same_arrays
from paxzero.base.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.cli import main
from paxzero.training import learner, programs, replay
from paxzero.training.devices import Devices
from paxzero.training.state import LAYOUT, new_state
from toys import BatchNormAgent

KEY, RATE = np.array([1, 2], np.uint32), np.float32(0.01)


def a_sharded_update_equals_the_one_device_update():
    settings = TrainSettings(num_games=6, replay_size=96, batch_size=48)
    env, agent, devices = Connect2Game(), BatchNormAgent((4,), 4), Devices()
    optimizer, _, buffer, _ = new_state(settings, env, agent)
    # A new optimiser takes a full step even where the gradient is mere rounding error.
    moments = [m._replace(mean_square=m.mean_square + 1e-6) for m in optimizer.moments]
    optimizer = optimizer._replace(moments=moments)
    generator = np.random.default_rng(0)
    buffer = jax.tree.map(lambda a: (generator.random(a.shape) * 2).astype(a.dtype), buffer)
    buffer = devices.place(buffer._replace(num_written=np.int32(16)), LAYOUT.replay)

    batch = jit(programs.drawing(devices, settings, env))(buffer, KEY)
    assert len(batch.value.sharding.device_set) == 3
    sharded = programs.learning(devices, settings, env, agent)(agent, optimizer, buffer, KEY, RATE)
    step = jit(lambda batch: learner.learn_step(settings, agent, optimizer, batch, RATE))
    alone = step(replay.Examples(*jax.device_get(batch)))
    for ours, theirs in zip(jax.tree.leaves(sharded), jax.tree.leaves(alone), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-5)
        assert_same_arrays(*(ours.addressable_data(device) for device in (0, 2)))


if __name__ == "__main__":
    a_sharded_update_equals_the_one_device_update()
    sys.exit(main(sys.argv[1:]))
