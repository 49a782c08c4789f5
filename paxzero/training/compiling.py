"""Compiles a run's programs in the background, so that self-play can begin early."""

import functools
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import jax
import numpy as np
from threadpoolctl import ThreadpoolController

from paxzero.arena import quick_match
from paxzero.backend.compiler import jit
from paxzero.backend.devices import COPIED, Devices, local_copy
from paxzero.backend.pax_bridge import pax
from paxzero.backend.processes import usable_cores
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.positions import Positions
from paxzero.training import programs
from paxzero.training.soap import OptimizerState, with_new_bases
from paxzero.training.state import State

_CORES_TO_COMPILE_AT_ONCE = 8


class CompiledPrograms:
    """`play`, `store`, `learn` and `match` are futures, each of a function that is ready to call.

    XLA compiles one program while Python traces the next. With few cores, self-play has XLA to
    itself at first.
    """

    def __init__(
        self,
        devices: Devices,
        settings: TrainSettings,
        env: Enviroment,
        agent: pax.Module,
        state: State,
        opponent: pax.Module | None,
        openings: Positions | None,
    ) -> None:
        self._threads = ThreadPoolExecutor(max_workers=5)
        self._first: list[Future[Any]] = []
        self._is_abandoned = False
        key = np.zeros(2, np.uint32)

        play = programs.playing(devices, settings, env, agent)
        self.play = self._compile(play, agent, opponent, state.games, key, openings)
        self._first = [self.play]
        learn = programs.learning(devices, settings, env, agent)
        steps = programs.Steps.of(key[None], [0])
        self.learn = self._compile(learn, agent, state.optimizer, state.replay, steps)
        self._new_bases = self.learn  # nothing more to wait for, unless the optimiser is SOAP
        if not settings.optimizer:
            self._new_bases = self._compile(devices.jit(with_new_bases, COPIED), state.optimizer)
        self._libraries = ThreadpoolController()  # LAPACK is loaded by now
        _, moves, tally = play.eval_shape(agent, opponent, state.games, key, openings)
        self.shapes_of_a_round = moves, tally
        self.store = self._compile(programs.storing(devices, env), state.replay, moves, tally)
        if settings.eval_interval or settings.gate:
            match, alone = jit(functools.partial(quick_match.play_match, env)), local_copy(agent)
            plan = quick_match.against_random_moves(key, quick_match.pairs_for(settings.num_games))
            self.match = self._threads.submit(self._prepare_last, match, alone, alone, plan)

    def wait_until_it_can_play(self) -> None:
        """Wait for self-play's program alone."""
        self.play.result()

    def wait_until_it_can_learn(self) -> None:
        """Wait for the rest of what a round needs."""
        wait([self.learn, self._new_bases, self.store])

    def abandon(self) -> None:
        """Compile no more than has begun, so that a refused run can exit."""
        self._is_abandoned = True

    def renew_bases(self, optimizer: OptimizerState) -> OptimizerState:
        """On one thread. LAPACK's others would keep spinning on the cores that self-play needs."""
        with self._libraries.limit(limits=1, user_api="blas"):
            return jax.block_until_ready(self._new_bases.result()(optimizer))

    def _compile(self, program: Any, *arguments: Any) -> Future[Any]:
        # `program` then finds the result in JAX's cache. Calling the compiled object itself
        # would fail on modules that keep arrays and plain values in one container.
        lowered = program.lower(*arguments)
        first = self._first if len(usable_cores()) < _CORES_TO_COMPILE_AT_ONCE else []

        def compile_in_turn() -> Any:
            wait(first)
            return None if self._is_abandoned else lowered.compile() and program

        return self._threads.submit(compile_in_turn)

    def _prepare_last(self, program: Any, *arguments: Any) -> Any:
        """Even tracing it would hold up the programs that are needed first."""
        wait(self._first)
        return None if self._is_abandoned else program.lower(*arguments).compile() and program
