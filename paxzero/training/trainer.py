"""The training state on the devices, and the compiled programs that advance it."""

import functools
import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import jax
import numpy as np
from jax.experimental.multihost_utils import broadcast_one_to_all
from threadpoolctl import ThreadpoolController

from paxzero.arena.quick_match import play_match
from paxzero.base.compiler import jit
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.storage.trees import named_leaves
from paxzero.storage.weights import fingerprint
from paxzero.training import learner, programs
from paxzero.training.cluster import is_unanimous
from paxzero.training.devices import COPIED, Devices, local_copy
from paxzero.training.optimizer import needs_new_bases, with_new_bases
from paxzero.training.self_play import Games, Moves, Tally
from paxzero.training.state import LAYOUT, State

Round = tuple[Games, Moves, Tally]


class Trainer:
    """Holds an agent and its training state. Every `key` is a random uint32[2]."""

    def __init__(
        self,
        settings: TrainSettings,
        env: Enviroment,
        agent: pax.Module,
        state: State,
        opponent: pax.Module | None = None,
    ) -> None:
        """`opponent` plays one side in a share of the games."""
        self._devices = devices = Devices()
        self.agent, self.state = devices.place(agent), devices.place(state, LAYOUT)
        self.face(opponent)
        self.positions_per_round = settings.num_games * settings.moves_per_round
        self.steps_per_round = math.ceil(
            settings.sample_reuse * self.positions_per_round / settings.batch_size
        )
        # XLA compiles while Python traces the next program. Self-play has XLA to itself at first.
        self._threads = ThreadPoolExecutor(max_workers=6)
        first: list[Future[Any]] = []

        def compile_soon(program: Any, *arguments: Any) -> Future[Any]:
            # `program` then finds the result in JAX's cache. Calling the compiled object
            # itself would fail on modules that keep arrays and plain values in one container.
            lowered, earlier = program.lower(*arguments), first.copy()
            return self._threads.submit(lambda: wait(earlier) and lowered.compile() and program)

        agent, (optimizer, games, buffer, _) = self.agent, self.state
        key, rate = np.zeros(2, np.uint32), np.float32(0)
        play = programs.playing(devices, settings, env, agent)
        self._play = compile_soon(play, agent, self._opponent, games, key)
        first.append(self._play)
        learn = programs.learning(devices, settings, env, agent)
        self._learn = compile_soon(learn, agent, optimizer, buffer, key, rate)
        self._renew_bases = compile_soon(devices.jit(with_new_bases, COPIED), optimizer)
        self._libraries = ThreadpoolController()  # LAPACK is loaded by now
        _, moves, tally = play.eval_shape(agent, self._opponent, games, key)
        self._store = compile_soon(programs.storing(devices, env), buffer, moves, tally)
        if settings.eval_interval or settings.gate:
            match, alone = jit(functools.partial(play_match, env)), local_copy(agent)
            self._match = compile_soon(match, alone, alone, np.True_, key)

    def wait_until_it_can_play(self) -> None:
        """Wait for self-play's program alone."""
        self._play.result()

    def wait_until_it_can_learn(self) -> None:
        """Wait for the rest of what a round needs."""
        wait([self._learn, self._renew_bases, self._store])

    def has_positions(self) -> bool:
        """Is there anything to learn from yet?"""
        return bool(np.asarray(self.state.replay.num_written))

    def face(self, opponent: pax.Module | None) -> None:
        """Change the opponent for one of the same shape."""
        self._opponent = self._devices.place(opponent)

    def promote(self) -> None:
        """Make the present weights the best so far, with which a gated run plays."""
        self.state = self.state._replace(best=self.agent)

    def realign(self) -> bool:
        """Each process updates its own copy of the weights. True if they had to be made equal."""
        if jax.process_count() == 1 or is_unanimous(fingerprint(named_leaves(self.agent))):
            return False
        leaders = broadcast_one_to_all(jax.device_get((self.agent, self.state.optimizer)))
        self.agent, optimizer = self._devices.place(leaders)
        self.state = self.state._replace(optimizer=optimizer)
        return True

    def start_playing(self, key: np.ndarray) -> Future[Round]:
        """Play a round in a thread of its own.

        XLA spreads small operations over cores badly, so learning meanwhile is nearly free.
        Self-play exchanges nothing between devices, so the two cannot block each other.
        """
        player = self.agent if self.state.best is None else self.state.best
        play: Callable[[], Round] = functools.partial(
            self._play.result(), player, self._opponent, self.state.games, key
        )
        return self._threads.submit(lambda: jax.block_until_ready(play()))

    def store(self, playing: Future[Round]) -> Tally:
        """Wait for a round and add it to the replay buffer."""
        games, moves, tally = playing.result()
        buffer, tallies = self._store.result()(self.state.replay, moves, tally)
        self.state = self.state._replace(games=games, replay=buffer)
        *counts, largest_rewards = np.asarray(tallies, float)
        return Tally._make([*np.sum(counts, axis=1), largest_rewards.max()])

    def learn(self, key: np.ndarray, rate: float, step: int) -> learner.Losses:
        """Take the run's `step`th step, counted from 1, on a batch from the replay buffer."""
        self.agent, optimizer, losses = self._learn.result()(
            self.agent, self.state.optimizer, self.state.replay, key, np.float32(rate)
        )
        if needs_new_bases(step):
            # LAPACK's threads would go on spinning afterwards, on the cores that self-play needs.
            with self._libraries.limit(limits=1, user_api="blas"):
                optimizer = jax.block_until_ready(self._renew_bases.result()(optimizer))
        self.state = self.state._replace(optimizer=optimizer)
        return losses

    def score(self, opponent: pax.Module | None, key: np.ndarray) -> float:
        """The agent's share of the points against `opponent`, or against random moves."""
        other = self.agent if opponent is None else self._devices.place(opponent)
        pair, is_random = local_copy((self.agent, other)), np.bool_(opponent is None)
        return float(np.asarray(self._match.result()(*pair, is_random, key)).mean())
