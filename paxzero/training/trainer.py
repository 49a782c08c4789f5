"""The training state on the device, and the compiled programs that advance it."""

import math
from concurrent.futures import ThreadPoolExecutor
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


class Trainer:
    """Holds an agent and its training state. Every `key` is a random uint32[2]."""

    def __init__(self, settings: TrainSettings, env: Enviroment, agent: pax.Module) -> None:
        self.agent = agent
        self.positions_per_round = settings.num_games * settings.moves_per_round
        self.steps_per_round = math.ceil(
            settings.sample_reuse * self.positions_per_round / settings.batch_size
        )
        augment = make_augment(env)

        def start(agent: pax.Module) -> tuple[optax.OptState, Positions]:
            return learner.init_optimizer(settings, agent), start_positions(env, settings.num_games)

        def play(
            agent: pax.Module, games: Positions, buffer: replay.Replay, key: jax.Array
        ) -> tuple[Positions, replay.Replay, jax.Array]:
            games, moves, num_ended = self_play.play_round(settings, env, agent, games, key)
            return games, replay.store(buffer, moves, env.max_num_steps()), num_ended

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

        def match(*arguments: Any) -> jax.Array:
            return play_match(env, *arguments)

        buffer = replay.empty_replay(settings, env)
        optimizer, games = jax.eval_shape(start, agent)
        key, rate = np.zeros(2, np.uint32), np.float32(0)
        # XLA compiles one program while Python traces the next, the slowest first.
        pool = ThreadPoolExecutor(max_workers=4)
        self._play = pool.submit(jit(play, (2,)).lower(agent, games, buffer, key).compile)
        self._learn = pool.submit(jit(learn).lower(agent, optimizer, buffer, key, rate).compile)
        if settings.eval_interval:
            self._match = pool.submit(jit(match).lower(agent, agent, np.True_, key).compile)
        pool.shutdown(wait=False)
        optimizer, games = jit(start)(agent)
        self.state = State(optimizer, games, buffer)

    def wait_until_compiled(self) -> None:
        """So that the first round's time says how long a round takes."""
        self._play.result()
        self._learn.result()

    def play(self, key: np.ndarray) -> jax.Array:
        """Play a round and store it. Returns the number of games that ended."""
        _, games, buffer = self.state
        games, buffer, num_ended = self._play.result()(self.agent, games, buffer, key)
        self.state = self.state._replace(games=games, replay=buffer)
        return num_ended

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
