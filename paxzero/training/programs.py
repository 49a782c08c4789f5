"""Playing, storing and learning, each as one program over all the devices."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend import hashing
from paxzero.backend.devices import BY_COLUMN, BY_GAME, COPIED, Devices, own_key
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.training import learner, replay
from paxzero.training.optimizer import OptimizerState
from paxzero.training.precision import at_its_precision, product_precision, suits_ynnpack
from paxzero.training.self_play import Games, play_round
from paxzero.training.state import LAYOUT
from paxzero.training.symmetry import make_augment
from paxzero.training.tally import Tally
from paxzero.training.targets import Moves

_STEPS_PER_CALL_ON_A_GPU = 64


def playing(devices: Devices, settings: TrainSettings, env: Enviroment, like: pax.Module) -> Any:
    """(agent, opponent, games, key, openings) to the games, their moves, and a tally [devices]."""

    def play(
        agent: pax.Module, opponent: pax.Module | None, games: Games, key: jax.Array, openings: Any
    ) -> Any:
        agent, opponent = (at_its_precision(settings, network) for network in (agent, opponent))
        with product_precision(settings):
            games, moves, tally = play_round(
                settings, env, agent, games, own_key(key), opponent, openings
            )
        return games, moves, jax.tree.map(lambda number: number[None], tally)

    outputs = (BY_GAME, BY_COLUMN, BY_GAME)
    on_each = devices.on_each(play, (COPIED, COPIED, BY_GAME, COPIED, BY_GAME), outputs)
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


class Steps(NamedTuple):
    """Room for the S learning steps that one call can take."""

    keys: Any  # uint32[S, 2]
    rates: Any  # float32[S]
    num_steps: Any  # int32; the keys and rates beyond that many are padding

    @classmethod
    def of(cls, keys: np.ndarray, rates: Sequence[float]) -> Self:
        """With as much room as `steps_per_call` gives."""
        room = steps_per_call()
        return cls(
            np.resize(keys, (room, 2)), np.resize(rates, room).astype("f"), np.int32(len(keys))
        )


def steps_per_call() -> int:
    """A GPU would wait for Python between steps. On a CPU, gradients are slower inside a loop."""
    return 1 if jax.default_backend() == "cpu" else _STEPS_PER_CALL_ON_A_GPU


def learning(devices: Devices, settings: TrainSettings, env: Enviroment, like: pax.Module) -> Any:
    """(agent, optimizer, replay, steps) to the agent, the optimiser and losses float32[S, 4].

    Each device draws its share of the batch from its own games.
    """
    augment, game = make_augment(env, like), game_type(env)

    def take_step(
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

    def learn(
        agent: pax.Module, optimizer: OptimizerState, buffer: replay.Replay, steps: Steps
    ) -> tuple[pax.Module, OptimizerState, jax.Array]:
        # The loop carries bare leaves, since JAX cannot compare the structures of all modules.
        leaves, structure = jax.tree.flatten((agent, optimizer))

        def advance(index: Any, before: tuple[Any, jax.Array]) -> tuple[Any, jax.Array]:
            agent, optimizer = jax.tree.unflatten(structure, before[0])
            key, rate = steps.keys[index], steps.rates[index]
            *after, losses = take_step(agent, optimizer, buffer, key, rate)
            return jax.tree.leaves(after), before[1].at[index].set(jnp.stack(losses))

        start = leaves, jnp.zeros((len(steps.rates), len(learner.Losses._fields)))
        if len(steps.rates) == 1:
            leaves, losses = advance(0, start)
        else:
            leaves, losses = _loop(advance, steps.num_steps, start)
        agent, optimizer = jax.tree.unflatten(structure, leaves)
        return agent, optimizer, losses

    on_each = devices.on_each(learn, (COPIED, COPIED, LAYOUT.replay, COPIED), COPIED)
    return devices.jit(on_each, COPIED, with_ynnpack=suits_ynnpack(settings, like, learning=True))


def _loop(advance: Callable[[Any, Any], Any], count: jax.Array, start: Any) -> Any:
    """A `fori_loop`. A user's `jnp.array(0)` may get another dtype or shape in its first step."""
    advance, zero = jax.jit(advance), jnp.int32(0)  # so that it is traced only once
    start = jax.tree.map(
        lambda leaf, after: jnp.broadcast_to(leaf, after.shape).astype(after.dtype),
        start,
        jax.eval_shape(advance, zero, start),
    )
    return jax.lax.fori_loop(zero, count, advance, start)
