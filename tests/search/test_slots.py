"""Trees whose nodes have fewer slots than the game has actions."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from agents.mlp import ResidualMLP
from games.env import Enviroment
from games.gomoku import GomokuGame
from games.pgx_adapter import PgxGame
from helpers import stand_in
from paxzero.analysis.searcher import Searcher, SearchLimit
from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.game.positions import advance, legal_actions, start_positions
from paxzero.search import slots
from paxzero.search.gumbel import GumbelSettings, gumbel_search
from paxzero.search.layout import node_bytes
from paxzero.search.puct import puct_search
from paxzero.search.tree import plant
from toys import FixedAgent


def in_mid_game(env, count):
    positions, generator = start_positions(env, count), np.random.default_rng(0)
    step = jit(lambda p, luck: advance(p, jnp.argmax(legal_actions(p) * luck, 1)).positions)
    for _ in range(16):
        positions = step(positions, generator.random((count, env.num_actions())))
    return positions


@pytest.mark.parametrize("kind", ["puct", "noisy puct", "gumbel"])
def test_the_search_is_the_same_as_with_a_slot_for_every_action(monkeypatch, kind):
    env, generator = GomokuGame(6, 7), np.random.default_rng(0)
    agent = jax.tree.map(lambda w: 2 * w, ResidualMLP((6, 7), 42, width=16, depth=1))
    positions, noise = in_mid_game(env, 16), generator.gumbel(size=(16, 42)).astype("f")

    def search(agent):
        if kind == "gumbel":
            return gumbel_search(agent, positions, noise, GumbelSettings(12, 4, 6, 0.7))
        return puct_search(agent, positions, 12, np.exp(noise) if "noisy" in kind else None)

    assert slots.num_slots(42, 12) == 12
    few = jit(lambda agent: search(agent))(agent)
    monkeypatch.setattr(slots, "_WORTH_SORTING", 99)
    for ours, theirs in zip(few, jit(lambda agent: search(agent))(agent), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_a_shallow_search_is_the_same_as_a_tree_that_never_runs_out_of_moves():
    env, settings = GomokuGame(6, 7), GumbelSettings(6, 6, 16, 0.9)
    agent = jax.tree.map(lambda w: 2 * w, ResidualMLP((6, 7), 42, width=16, depth=1))
    noise = np.random.default_rng(0).gumbel(size=(16, 42)).astype("f")
    search = jit(gumbel_search, static_argnums=3)
    tree, shallow = (
        search(agent, in_mid_game(env, 16), noise, settings._replace(shallow_search=is_shallow))
        for is_shallow in (False, True)
    )
    is_open = np.asarray(tree.lower < 0.9)  # a tree stops at the first move that wins
    assert is_open.sum() > 8
    for ours, theirs in zip(shallow, tree, strict=True):
        np.testing.assert_allclose(ours[is_open], theirs[is_open], atol=1e-5)


class OneWayOut(Enviroment):
    """After a forced move, every reply loses but the last, which wins."""

    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.ply = jnp.int32(0)

    @pax.pure
    def step(self, action):
        self.ply += 1
        return self, (self.ply == 2) * jnp.where(action == 19, 1.0, -1.0)

    def is_terminated(self):
        return self.ply >= 2

    def observation(self):
        return self.ply

    canonical_observation = observation

    def num_actions(self):
        return 20

    def max_num_steps(self):
        return 9

    def invalid_actions(self):
        return (self.ply == 0) & (jnp.arange(20) > 0)


def test_moves_without_a_slot_are_never_taken_to_lose(monkeypatch):
    def search():
        run = jit(lambda agent: puct_search(agent, start_positions(OneWayOut(), 1), 40))
        return run(FixedAgent(-0.01 * np.arange(20)))

    assert search().upper < -0.99
    monkeypatch.setattr(slots, "MOST_SLOTS", 4)
    assert search().lower < -0.99


def test_a_long_search_of_many_actions_names_its_moves_rightly(monkeypatch):
    monkeypatch.setattr(slots, "MOST_SLOTS", 16)
    searcher = Searcher(stand_in("games.gomoku.GomokuGame", num_rows=5, num_cols=7))
    board = searcher.referee.start
    for action in range(0, 35, 2):
        (board,) = searcher.referee.play([board], [action]) if action % 7 < 4 else (board,)
    analysis, branches, _ = searcher.search(board, SearchLimit(200))
    assert branches[0].action == analysis.action
    for branch in branches:
        assert branch.visits <= analysis.visits[branch.action]
        after = board
        for action in branch.line():
            assert after.legal[action]
            (after,) = searcher.referee.play([after], [action])


@pytest.mark.parametrize(("simulations", "most_bytes"), [(16, 600), (800, 8300)])
def test_a_node_of_chess_is_small(simulations, most_bytes):
    env = PgxGame("chess")
    state = sum(leaf.nbytes for leaf in jax.tree.leaves(env))
    tree = jax.eval_shape(lambda: plant(start_positions(env, 1), simulations + 1, None).tree)
    nodes = jax.tree.leaves(tree._replace(root=None, root_logits=None))
    real = sum(leaf.size * leaf.dtype.itemsize for leaf in nodes) / (simulations + 1)
    assert real == node_bytes(env, simulations) and real - state < most_bytes
