"""The default network in games whose moves name cells and words."""

import jax.numpy as jnp
import numpy as np
import pytest

from agents._named_moves import parts_of, reach
from examples.breakthrough import Breakthrough
from game_nets import answer, examples_of, opinionated, some_positions
from paxzero.backend.compiler import jit
from paxzero.base.errors import UserError
from paxzero.game.evaluation import predict
from paxzero.game.move_lists import list_moves
from paxzero.game.networks import Context
from paxzero.study.structure import parse_structure
from paxzero.study.study import study_game


class Shuffled(Breakthrough):
    """The numbers of its moves turn with each move, and a count stands beside the board."""

    def shift(self):
        return 7 * (self.board != 0).sum() + self.board.sum()

    def step(self, action):
        return super().step((action + self.shift()) % 108)

    def invalid_actions(self):
        unshuffled = Breakthrough().replace(board=self.board, turn=self.turn)
        return jnp.roll(unshuffled.invalid_actions(), -self.shift())

    def action_parts(self):
        cell, way = jnp.divmod((jnp.arange(108) + self.shift()) % 108, 3)
        return jnp.stack([cell, cell, -jnp.ones_like(cell), way], -1)

    def num_words(self):
        return 3

    def board_shape(self):
        return 6, 6, 1

    def canonical_observation(self):
        return jnp.append(super().canonical_observation(), (self.board != 0).sum())


@pytest.mark.slow
def test_reach_counts_the_moves_from_each_cell_and_to_it_by_kind_of_piece():
    _, env, agent = opinionated("games.chess.GardnerChess")
    structure, given = (
        parse_structure(agent.structure_json),
        examples_of(agent, some_positions(env, 6)),
    )
    marks = structure.board.to_marks(structure.board.to_planes(np.array(given.observation)))
    parts = parts_of(structure, given.context, jnp.zeros(8, bool))
    planes, _ = reach(structure, parts, given.legal, jnp.array(marks.swapaxes(1, 2)))
    wanted = np.zeros((7, 25, 8))
    for game, action in np.argwhere(given.legal):
        origin, target = env.action_cells()[action]
        wanted[0, origin, game] += 1
        wanted[1 + marks[:6, game, origin].argmax(), target, game] += 1
    np.testing.assert_allclose(planes, 2 * wanted / (1 + wanted), rtol=1e-5)


def test_scoring_only_the_legal_moves_changes_none_of_their_logits():
    _, env, agent = opinionated("games.chess.GardnerChess")
    assert 2 * agent.room_for_moves() <= env.num_actions()
    positions = some_positions(env, 3)
    given = examples_of(agent, positions)
    logits, _ = jit(lambda agent, now: predict(agent, now, list_moves(now)))(agent, positions)
    wanted = answer(agent, given)[0]
    np.testing.assert_allclose(logits[given.legal], wanted[given.legal], atol=1e-4)


def test_a_move_is_judged_by_its_parts_whatever_its_number():
    _, env, agent = opinionated(f"{__name__}.Shuffled")
    structure = parse_structure(agent.structure_json)
    assert len(structure.board.others) == 1 and len(structure.symmetries) == 1
    given = examples_of(agent, some_positions(env, 5))
    order = np.random.default_rng(0).permutation(108)
    legal, parts = (rows[:, order] for rows in (given.legal, given.context.action_parts))
    context = Context(legal, given.context.seat, action_parts=parts)
    (logits, value), (moved, same) = (
        answer(agent, given._replace(context=each)) for each in (given.context, context)
    )
    assert np.ptp(logits, 1).min() > 0.1
    np.testing.assert_allclose(moved, logits[:, order], atol=1e-4)
    np.testing.assert_allclose(same, value, atol=1e-5)
    fewer = given._replace(observation=given.observation.at[:, -1].add(-3))
    assert not np.allclose(answer(agent, fewer)[1], value)


@pytest.mark.parametrize("cells", [np.zeros((5, 2), int), np.full((108, 2), 36), np.zeros(108)])
def test_cells_that_do_not_fit_the_game_are_refused(cells):
    game = type("Declared", (Breakthrough,), {"action_cells": lambda _: cells})
    with pytest.raises(UserError, match="a row for each of the 108 actions"):
        study_game(game())
