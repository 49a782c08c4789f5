"""Holds the training state on the devices, and advances it: play, store, learn."""

import functools
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import jax
import numpy as np

from paxzero.backend.cluster import is_unanimous
from paxzero.backend.devices import BY_COLUMN, BY_GAME, Devices
from paxzero.backend.jax_internals import broadcast_one_to_all
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import PAST, TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.positions import Positions
from paxzero.storage.trees import named_leaves
from paxzero.storage.weights import fingerprint
from paxzero.study.structure import Structure
from paxzero.training import learner
from paxzero.training.compiling import CompiledPrograms
from paxzero.training.programs import Steps, steps_per_call
from paxzero.training.replay import Replay
from paxzero.training.self_play import Games
from paxzero.training.soap import needs_new_bases
from paxzero.training.state import LAYOUT, State, from_arrays, new_state, to_arrays
from paxzero.training.tally import Tally
from paxzero.training.targets import Moves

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
        openings: Positions | None = None,
    ) -> None:
        """`opponent` plays one side in a share of the games, and most begin in `openings`."""
        self._openings = openings
        self.env, self.devices, self._settings = env, Devices(), settings
        self.positions_per_round = settings.num_games * settings.moves_per_round
        self.steps_per_round = math.ceil(
            settings.sample_reuse * self.positions_per_round / settings.batch_size
        )
        self._player_thread = ThreadPoolExecutor(max_workers=1)
        self._second_buffer: Replay | None = None
        self._set_up(agent, state, opponent)

    def _set_up(self, agent: pax.Module, state: State, opponent: pax.Module | None) -> None:
        self.agent, self.state = self.devices.place(agent), self.devices.place(state, LAYOUT)
        self.face(opponent)
        self.programs = CompiledPrograms(
            self.devices,
            self._settings,
            self.env,
            self.agent,
            self.state,
            self._opponent,
            self._draw_openings(np.zeros(2, np.uint32)),
        )

    def change_structure(self, structure: Structure) -> None:
        """Go on with the same weights, but other symmetries. This compiles the programs anew."""
        agent, best, opponent = jax.device_get((self.agent, self.state.best, self._opponent))
        agent, best = agent.with_structure(structure), best and best.with_structure(structure)
        saved = to_arrays(self.state._replace(best=None))
        state, _ = from_arrays(new_state(self._settings, self.env, agent), saved)
        opponent = agent if self._settings.opponent == PAST else opponent
        self._set_up(agent, state._replace(best=best), opponent)

    def has_positions(self) -> bool:
        """Is there anything to learn from yet?"""
        return bool(np.asarray(self.state.replay.num_written))

    def face(self, opponent: pax.Module | None) -> None:
        """Change the opponent for one of the same shape."""
        self._opponent = self.devices.place(opponent)

    def promote(self) -> None:
        """Make the present weights the best so far, with which a gated run plays."""
        self.state = self.state._replace(best=self.agent)

    def realign(self) -> bool:
        """Each process updates its own copy of the weights. True if they had to be made equal."""
        if jax.process_count() == 1 or is_unanimous(fingerprint(named_leaves(self.agent))):
            return False
        leaders = broadcast_one_to_all(jax.device_get((self.agent, self.state.optimizer)))
        self.agent, optimizer = self.devices.place(leaders)
        self.state = self.state._replace(optimizer=optimizer)
        return True

    def start_playing(self, key: np.ndarray) -> Future[Round]:
        """Play a round in a thread of its own.

        XLA spreads small operations over cores badly, so learning meanwhile is nearly free.
        Self-play exchanges nothing between devices, so the two cannot block each other.
        """
        player = self.agent if self.state.best is None else self.state.best
        play: Callable[[], Round] = functools.partial(
            self.programs.play.result(),
            player,
            self._opponent,
            self.state.games,
            key,
            self._draw_openings(key),
        )
        return self._player_thread.submit(lambda: jax.block_until_ready(play()))

    def _draw_openings(self, key: np.ndarray) -> Positions | None:
        """One for each game in progress."""
        if self._openings is None:
            return None
        count = len(self._openings.num_moves)
        rows = np.random.default_rng(key).integers(count, size=self._settings.num_games)
        return self.devices.place(jax.tree.map(lambda leaf: leaf[rows], self._openings), BY_GAME)

    def store(self, playing: Future[Round]) -> Tally:
        """Wait for a round and add it to the replay buffer."""
        games, moves, tally = playing.result()
        buffer, tallies = self.programs.store.result()(self.state.replay, moves, tally)
        self.state = self.state._replace(games=games, replay=buffer)
        *counts, largest_rewards = np.asarray(tallies, float)
        return Tally._make([*np.sum(counts, axis=1), largest_rewards.max()])

    def buffer_of(self, moves: Moves) -> Replay:
        """A second buffer, with only this round in it, until the next call reuses its memory.

        Every process has the round whole.
        """
        like = self.state.replay, self.programs.shapes_of_a_round[1]
        blank, no_tally = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), like)
        buffer = self._second_buffer or self.devices.place(blank, LAYOUT.replay)
        emptied = buffer._replace(num_written=self.devices.place(blank.num_written))
        placed = self.devices.place(moves, BY_COLUMN), self.devices.place(no_tally, BY_GAME)
        self._second_buffer = self.programs.store.result()(emptied, *placed)[0]
        return self._second_buffer

    def learn(
        self,
        generator: np.random.Generator,
        rates: Sequence[float],
        steps_before: int,
        buffer: Replay | None = None,
    ) -> list[learner.Losses]:
        """Take a step at each of the `rates`, after the run's `steps_before`, on self-play's moves
        or those in another `buffer`.

        A call to the devices ends where SOAP's bases are due to be renewed.
        """
        keys = generator.integers(2**32, size=(len(rates), 2), dtype=np.uint32)
        first, calls = 0, []
        for end in range(1, len(rates) + 1):
            renews = not self._settings.optimizer and needs_new_bases(steps_before + end)
            if renews or end == len(rates) or end - first == steps_per_call():
                steps = Steps.of(keys[first:end], rates[first:end])
                self.agent, optimizer, losses = self.programs.learn.result()(
                    self.agent, self.state.optimizer, buffer or self.state.replay, steps
                )
                optimizer = self.programs.renew_bases(optimizer) if renews else optimizer
                self.state = self.state._replace(optimizer=optimizer)
                calls.append((losses, end - first))
                first = end
        return [
            learner.Losses(*row) for rows, count in jax.device_get(calls) for row in rows[:count]
        ]
