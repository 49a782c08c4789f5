"""The training state on the device, and the compiled programs that advance it."""

import functools
import math
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import jax
import numpy as np
import optax

from paxzero.base.compiler import jit
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions, start_positions
from paxzero.base.settings import TrainSettings
from paxzero.evaluation.match import play_match
from paxzero.training import learner, replay, self_play
from paxzero.training.state import State
from paxzero.training.symmetry import make_augment

Round = tuple[Positions, self_play.Moves, self_play.Tally]


class Trainer:
    """Holds an agent and its training state. Every `key` is a random uint32[2]."""

    def __init__(self, settings: TrainSettings, env: Enviroment, agent: pax.Module) -> None:
        self.agent = agent
        self.positions_per_round = settings.num_games * settings.moves_per_round
        self.steps_per_round = math.ceil(
            settings.sample_reuse * self.positions_per_round / settings.batch_size
        )
        augment = make_augment(env)

        def learn(
            agent: pax.Module,
            optimizer: optax.OptState,
            buffer: replay.Replay,
            key: jax.Array,
            rate: jax.Array,
        ) -> tuple[pax.Module, optax.OptState, learner.Losses]:
            bits = jax.random.bits(key, (3, settings.batch_size), np.uint32)
            examples = augment(replay.sample(buffer, bits[:2]), bits[2])
            return learner.learn_step(settings, agent, optimizer, examples, rate)

        # XLA compiles each program in a thread while Python traces the next, the slowest first.
        self._threads = ThreadPoolExecutor(max_workers=4)

        def compile_soon(program: Any, *arguments: Any) -> Future[Any]:
            # `program` then finds the result in JAX's cache. Calling the compiled object
            # itself would fail on modules that keep arrays and plain values in one container.
            lowered = program.lower(*arguments)
            return self._threads.submit(lambda: lowered.compile() and program)

        buffer = replay.empty_replay(settings, env)
        games = jit(lambda: start_positions(env, settings.num_games))()
        init_optimizer = jit(functools.partial(learner.init_optimizer, settings))
        optimizer = init_optimizer.eval_shape(agent)
        key, rate = np.zeros(2, np.uint32), np.float32(0)
        play = jit(functools.partial(self_play.play_round, settings, env))
        store = jit(functools.partial(replay.store, max_game_length=env.max_num_steps()), (0,))
        self._play = compile_soon(play, agent, games, key)
        self._learn = compile_soon(jit(learn), agent, optimizer, buffer, key, rate)
        self._store = compile_soon(store, buffer, play.eval_shape(agent, games, key)[1])
        if settings.eval_interval:
            match = jit(functools.partial(play_match, env))
            self._match = compile_soon(match, agent, agent, np.True_, key)
        self.state = State(init_optimizer(agent), games, buffer)

    def wait_until_compiled(self) -> None:
        """So that the first round's time says how long a round takes."""
        for program in (self._play, self._learn, self._store):
            program.result()

    def has_positions(self) -> bool:
        """Is there anything to learn from yet?"""
        return bool(np.asarray(self.state.replay.num_written))

    def start_playing(self, key: np.ndarray) -> Future[Round]:
        """Play a round with the present weights, in a thread of its own.

        XLA spreads small operations over cores badly, so learning meanwhile is nearly free.
        """
        play = functools.partial(self._play.result(), self.agent, self.state.games, key)
        return self._threads.submit(lambda: jax.block_until_ready(play()))

    def store(self, playing: Future[Round]) -> self_play.Tally:
        """Wait for a round and add it to the replay buffer."""
        games, moves, tally = playing.result()
        buffer = self._store.result()(self.state.replay, moves)
        self.state = self.state._replace(games=games, replay=buffer)
        return jax.device_get(tally)

    def learn(self, key: np.ndarray, rate: float) -> learner.Losses:
        """Take one step on a batch from the replay buffer."""
        optimizer, _, buffer = self.state
        self.agent, optimizer, losses = self._learn.result()(
            self.agent, optimizer, buffer, key, np.float32(rate)
        )
        self.state = self.state._replace(optimizer=optimizer)
        return losses

    def score(self, opponent: pax.Module | None, key: np.ndarray) -> float:
        """The agent's share of the points against `opponent`, or against random moves."""
        is_random = np.bool_(opponent is None)
        opponent = self.agent if opponent is None else opponent
        return float(np.asarray(self._match.result()(self.agent, opponent, is_random, key)).mean())
