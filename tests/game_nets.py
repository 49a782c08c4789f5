"""Small default networks and their inputs, for tests."""

import functools

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.game.compiled_game import num_outcomes
from paxzero.game.evaluation import context_for
from paxzero.game.move_lists import list_moves
from paxzero.game.networks import call_network
from paxzero.game.positions import advance, legal_actions, observe, start_positions
from paxzero.models.building import build
from paxzero.study.structure import Structure
from paxzero.training.replay import Examples

ROW, HEX = "variants.Row", "examples.hex.Hex"
BREAKTHROUGH = "examples.breakthrough.Breakthrough"
TINY = {"width": 8, "depth": 1, "channels": 4, "num_blocks": 1}


@functools.cache
def opinionated(game, **agent_args):
    """A small network whose every weight matters."""
    blueprint, env, agent = build(game, {}, None, TINY | agent_args)
    generator = np.random.default_rng(0)
    noisy = jax.tree.map(
        lambda w: np.array(w) + generator.normal(0, 0.2, w.shape).astype("f"), agent.parameters()
    )
    return blueprint, env, agent.update_parameters(noisy).eval()


step = jit(lambda p, luck: advance(p, (legal_actions(p) * luck).argmax(1)).positions)
answer_alone = jit(lambda agent, observation: agent(observation))


def some_positions(env, num_moves):
    positions, generator = start_positions(env, 8), np.random.default_rng(0)
    for _ in range(num_moves):
        positions = step(positions, generator.random((8, env.num_actions() + num_outcomes(env))))
    return positions


@jit
def examples_of(agent, positions):
    context = context_for(agent, positions, list_moves(positions))
    return Examples(observe(positions), legal_actions(positions), None, None, None, context)


answer = jit(lambda agent, given: call_network(agent, given.observation, given.context)[1][:2])


def with_board(board):
    """Enough of a structure for what reads only the board."""
    return Structure.model_construct(board=board, named_moves=None)
