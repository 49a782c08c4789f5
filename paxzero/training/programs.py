"""Playing, storing and learning, each as one program over all the devices."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base import hashing
from paxzero.base.game import Enviroment, game_type
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.training import learner, replay
from paxzero.training.devices import BY_COLUMN, BY_GAME, COPIED, Devices, own_key
from paxzero.training.optimizer import OptimizerState
from paxzero.training.precision import at_its_precision, product_precision, suits_ynnpack
from paxzero.training.self_play import Games, Moves, Tally, play_round
from paxzero.training.state import LAYOUT
from paxzero.training.symmetry import make_augment


def playing(devices: Devices, settings: TrainSettings, env: Enviroment, like: pax.Module) -> Any:
    """(agent, opponent, games, key) to the games, their moves, and a tally [devices]."""

    def play(agent: pax.Module, opponent: pax.Module | None, games: Games, key: jax.Array) -> Any:
        agent, opponent = (at_its_precision(settings, network) for network in (agent, opponent))
        with product_precision(settings):
            games, moves, tally = play_round(settings, env, agent, games, own_key(key), opponent)
        return games, moves, jax.tree.map(lambda number: number[None], tally)

    outputs = (BY_GAME, BY_COLUMN, BY_GAME)
    on_each = devices.on_each(play, (COPIED, COPIED, BY_GAME, COPIED), outputs)
    return devices.jit(on_each, outputs, with_ynnpack=suits_ynnpack(settings, like))


def storing(devices: Devices, env: Enviroment) -> Any:
    """(replay, moves, tally) to the replay buffer, in place, and the tallies [fields, devices]."""
    add = devices.on_each(
        lambda buffer, moves: replay.store(buffer, moves, env.max_num_steps()),
        (LAYOUT.replay, BY_COLUMN),
        LAYOUT.replay,
    )

    def store(buffer: replay.Replay, moves: Moves, tally: Tally) -> tuple[replay.Replay, jax.Array]:
        return add(buffer, moves), jnp.stack(tally, dtype=np.float32)  # as one message

    return devices.jit(store, (LAYOUT.replay, COPIED), donate_argnums=0)


def learning(devices: Devices, settings: TrainSettings, env: Enviroment, like: pax.Module) -> Any:
    """(agent, optimizer, replay, key, rate) to the agent, the optimiser and the losses.

    Each device draws its share of the batch from its own games.
    """
    augment, game = make_augment(env, like), game_type(env)

    def learn(
        agent: pax.Module,
        optimizer: OptimizerState,
        buffer: replay.Replay,
        key: jax.Array,
        rate: jax.Array,
    ) -> tuple[pax.Module, OptimizerState, learner.Losses]:
        size = settings.batch_size // devices.count
        examples = replay.sample(buffer, optimizer.num_steps, size, settings.replay_candidates)
        examples = augment(examples, hashing.bits_from_key(own_key(key), size))
        examples = learner.with_legal_moves_shown(env, examples)
        with product_precision(settings):
            return learner.learn_step(
                settings, agent, optimizer, examples, rate, devices.average, game
            )

    on_each = devices.on_each(learn, (COPIED, COPIED, LAYOUT.replay, COPIED, COPIED), COPIED)
    return devices.jit(on_each, COPIED, with_ynnpack=suits_ynnpack(settings, like, learning=True))
