"""The training state on the device, and the compiled programs that advance it."""

import functools
import math
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import jax
import numpy as np
from threadpoolctl import ThreadpoolController

from paxzero.base.compiler import jit
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions, start_positions
from paxzero.base.settings import TrainSettings
from paxzero.evaluation.match import play_match
from paxzero.training import learner, replay, self_play
from paxzero.training.optimizer import OptimizerState, needs_new_bases, with_new_bases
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
            optimizer: OptimizerState,
            buffer: replay.Replay,
            key: jax.Array,
            rate: jax.Array,
        ) -> tuple[pax.Module, OptimizerState, learner.Losses]:
            bits = jax.random.bits(key, (3, settings.batch_size), np.uint32)
            examples = augment(replay.sample(buffer, bits[:2]), bits[2])
            return learner.learn_step(settings, agent, optimizer, examples, rate)

        # XLA compiles while Python traces the next program. Self-play has XLA to itself at first.
        self._threads = ThreadPoolExecutor(max_workers=6)
        first: list[Future[Any]] = []

        def compile_soon(program: Any, *arguments: Any) -> Future[Any]:
            # `program` then finds the result in JAX's cache. Calling the compiled object
            # itself would fail on modules that keep arrays and plain values in one container.
            lowered, earlier = program.lower(*arguments), first.copy()
            return self._threads.submit(lambda: wait(earlier) and lowered.compile() and program)

        buffer = replay.empty_replay(settings, env)
        games = jit(lambda: start_positions(env, settings.num_games))()
        optimizer = learner.init_optimizer(agent)
        key, rate = np.zeros(2, np.uint32), np.float32(0)
        play = jit(functools.partial(self_play.play_round, settings, env))
        store = jit(functools.partial(replay.store, max_game_length=env.max_num_steps()), (0,))
        self._play = compile_soon(play, agent, games, key)
        first.append(self._play)
        self._learn = compile_soon(jit(learn), agent, optimizer, buffer, key, rate)
        self._renew_bases = compile_soon(jit(with_new_bases), optimizer)
        self._libraries = ThreadpoolController()  # LAPACK is loaded by now
        self._store = compile_soon(store, buffer, play.eval_shape(agent, games, key)[1])
        if settings.eval_interval:
            match = jit(functools.partial(play_match, env))
            self._match = compile_soon(match, agent, agent, np.True_, key)
        self.state = State(optimizer, games, buffer)

    def wait_until_it_can_play(self) -> None:
        """Wait for self-play's program alone."""
        self._play.result()

    def wait_until_it_can_learn(self) -> None:
        """Wait for the rest of what a round needs."""
        wait([self._learn, self._renew_bases, self._store])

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

    def learn(self, key: np.ndarray, rate: float, step: int) -> learner.Losses:
        """Take the run's `step`th step, counted from 1, on a batch from the replay buffer."""
        optimizer, _, buffer = self.state
        self.agent, optimizer, losses = self._learn.result()(
            self.agent, optimizer, buffer, key, np.float32(rate)
        )
        if needs_new_bases(step):
            # LAPACK's threads would go on spinning afterwards, on the cores that self-play needs.
            with self._libraries.limit(limits=1, user_api="blas"):
                optimizer = jax.block_until_ready(self._renew_bases.result()(optimizer))
        self.state = self.state._replace(optimizer=optimizer)
        return losses

    def score(self, opponent: pax.Module | None, key: np.ndarray) -> float:
        """The agent's share of the points against `opponent`, or against random moves."""
        is_random = np.bool_(opponent is None)
        opponent = self.agent if opponent is None else opponent
        return float(np.asarray(self._match.result()(self.agent, opponent, is_random, key)).mean())
