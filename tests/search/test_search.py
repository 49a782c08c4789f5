import functools
import re

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.judges.brute_force import SMALL_GAMES, solve
from games.tic_tac_toe import TicTacToeGame
from helpers import TIC_TAC_TOE
from paxzero.backend import lanes
from paxzero.backend.compiler import jit
from paxzero.game.positions import Positions, start_positions
from paxzero.notation.referee import Referee, stack
from paxzero.notation.replay import set_up
from paxzero.notation.written_moves import WrittenPosition
from paxzero.search import instant_wins
from paxzero.search.bounds import moves_to_end
from paxzero.search.gumbel import GumbelSettings, gumbel_search, halving_schedule
from paxzero.search.puct import puct_search
from toys import END, FixedAgent, TableAgent, TableGame, best_outcome, minimax, random_table

SIMULATIONS = 130  # more than a TableGame has states


@functools.cache
def compiled(kind, simulations):
    def search(agent, env, noise):
        positions = start_positions(env, len(noise))
        if kind == "puct":
            return puct_search(agent, positions, simulations)
        settings = GumbelSettings(simulations, 4, value_scale=5, prior_weight=0.5)
        if kind == "shallow":
            settings = settings._replace(num_considered_actions=simulations, shallow_search=True)
        return gumbel_search(agent, positions, noise, settings)

    return jit(search)


def search(kind, table, agent=None, simulations=SIMULATIONS, noise=(0, 0, 0), env=None):
    noise = np.array([noise], np.float32)
    result = compiled(kind, simulations)(agent or TableAgent(), env or TableGame(table), noise)
    return jax.tree.map(lambda leaf: leaf[0], jax.device_get(result))


def random_agent(seed):
    generator = np.random.default_rng(seed)
    return TableAgent(generator.normal(0, 5, (128, 3)), generator.uniform(-1, 1, 128))


both = pytest.mark.parametrize("kind", ["puct", "gumbel"])


@both
@given(seed=st.integers(0, 10**6), mid_game_rewards=st.booleans())
def test_agrees_with_minimax_whatever_the_network_thinks(kind, seed, mid_game_rewards):
    table = random_table(seed, mid_game_rewards)
    outcomes = minimax(table)
    value, length = best_outcome(outcomes)
    result = search(kind, table, random_agent(seed))
    assert result.value == pytest.approx(value, abs=1e-3)
    for action in {int(result.action), *np.flatnonzero(result.policy).tolist()}:
        assert outcomes[action][0] == value
        if abs(value) == 1:
            assert outcomes[action][1] == length
    assert moves_to_end(result.lower, result.upper) == (length if abs(value) == 1 else None)


@pytest.mark.parametrize("kind", ["puct", "gumbel", "shallow"])
@given(seed=st.integers(0, 10**6), mid_game_rewards=st.booleans())
def test_a_short_search_proves_nothing_false(kind, seed, mid_game_rewards):
    table = random_table(seed, mid_game_rewards)
    outcomes = minimax(table)
    result = search(kind, table, random_agent(seed), simulations=6)
    assert result.lower - 1e-3 <= best_outcome(outcomes)[0] <= result.upper + 1e-3
    assert int(result.action) in outcomes
    assert set(np.flatnonzero(result.visits + result.policy)) <= set(outcomes)
    assert result.policy.sum() == pytest.approx(1)
    spent = len(outcomes) if kind == "shallow" else 6
    assert result.visits.sum() == spent or (kind == "gumbel" and result.lower > result.upper - 1e-3)


@both
def test_an_extra_turn_keeps_the_value_s_sign(kind):
    # Move 0 leads to A, A, B, A and A wins. Move 1 is as long, but B moves last and wins.
    table = {
        0: (0, {0: (1, 0), 1: (4, 0)}),
        1: (0, {0: (2, 0)}),
        2: (1, {0: (3, 0)}),
        3: (0, {0: (END, 1)}),
        4: (0, {0: (5, 0)}),
        5: (0, {0: (6, 0)}),
        6: (1, {0: (END, 1)}),
    }
    result = search(kind, table)
    assert result.action == 0 and result.value == pytest.approx(1, abs=1e-3)


@both
def test_estimates_follow_extra_turns_and_rewards_too(kind):
    # Nothing ends within reach, so only the network's values can tell the moves apart.
    table = {
        0: (0, {0: (1, 0), 1: (2, 0.1), 2: (3, 0)}),
        1: (1, {0: (1, 0)}),
        2: (0, {0: (2, 0)}),
        3: (0, {0: (3, 0)}),
    }
    result = search(kind, table, TableAgent(values=0.5), simulations=6)
    # The moves are worth -0.5, 0.6 and 0.5.
    assert result.action == 1 and 0.3 < result.value < 0.6


@both
def test_never_tries_an_illegal_move_at_any_depth(kind):
    table = {state: (state % 2, {1: (state + 1, 0)}) for state in range(4)}
    table[4] = (0, {1: (END, -1)})
    result = search(kind, table, TableAgent(logits=[100, 0, 100]))
    # In a TableGame an illegal move wins at once, which would show in the result.
    assert moves_to_end(result.lower, result.upper) == 5 and result.value < -0.99
    assert result.visits[0] == result.visits[2] == 0


@both
def test_extreme_logits_and_finished_games_stay_finite(kind):
    table = {0: (0, {0: (1, 0), 1: (1, 0)}), 1: (1, {0: (1, 0)})}
    result = search(kind, table, TableAgent(logits=[-1000, -1000, 0]), simulations=6)
    assert result.policy[2] == 0 and result.policy.sum() == pytest.approx(1)
    finished = search(kind, {0: (0, {})}, simulations=6)
    assert finished.value == 0 and finished.visits.sum() == 0
    assert all(np.isfinite(leaf).all() for leaf in (*result, *finished))


@both
def test_an_endless_game_is_a_draw_at_the_cap(kind):
    result = search(kind, {0: (0, {0: (1, 0)}), 1: (1, {0: (0, 0)})}, TableAgent(values=0.9))
    assert result.lower == result.upper == result.value == 0


@pytest.mark.parametrize(("opinion", "action"), [(0.8, 0), (-0.8, 1)])
def test_takes_a_proven_draw_only_when_nothing_looks_better(opinion, action):
    table = {0: (0, {0: (END, 0), 1: (1, 0)}), 1: (1, {0: (1, 0)})}
    assert search("puct", table, TableAgent(values=opinion), simulations=6).action == action


def test_a_proven_draw_is_not_given_up_for_an_untried_move():
    table = {0: (0, {0: (1, 0), 1: (END, -1)})}
    table |= {state: (0, {0: (state + 1 if state < 5 else END, 0)}) for state in range(1, 6)}
    result = search("puct", table, TableAgent([20, 0, 0], values=0.05), simulations=6)
    assert result.visits.tolist() == [6, 0, 0] and result.lower == 0 and result.action == 0


def test_dirichlet_noise_sends_visits_to_a_move_that_the_network_dislikes():
    env = TableGame({0: (0, {0: (0, 0), 1: (0, 0)})}, cap=99)
    noise = np.array([[1, 0, 9], [0, 1, 9]], np.float32)
    run = jit(lambda agent: puct_search(agent, start_positions(env, 2), 12, noise))
    without, with_noise = run(TableAgent([20, 0, 0])).visits.tolist()
    assert without == [12, 0, 0] and with_noise[1] > 0 == with_noise[2]


def test_play_takes_the_move_that_proved_better_over_the_most_visited():
    # The mover keeps the turn for ever. The network prefers move 0, and values move 1 higher.
    table = {0: (0, {0: (1, 0), 1: (2, 0)}), 1: (0, {0: (1, 0)}), 2: (0, {0: (2, 0)})}
    agent = TableAgent([4, 0, 0], np.pad([0, 0, 0.6], (0, 125)))
    results = [search("puct", None, agent, n, env=TableGame(table, cap=99)) for n in (2, 12)]
    assert [result.action for result in results] == [0, 1]
    assert results[1].visits.argmax() == 0 and results[1].policy.argmax() == 1


def test_play_takes_a_win_at_once_however_the_network_dislikes_it():
    table = {0: (0, {0: (1, 0), 2: (END, 1)}), 1: (1, {0: (1, 0)})}
    result = search("puct", table, TableAgent([40, 0, 0], values=-0.9), simulations=2)
    assert result.action == 2 and moves_to_end(result.lower, result.upper) == 1


def test_play_avoids_a_move_that_allows_such_a_win():
    # By the network, move 0 leaves the other player lost, and that player would never play move 2.
    table = {0: (0, {0: (1, 0), 1: (2, 0)}), 1: (1, {0: (1, 0), 2: (END, 1)}), 2: (1, {0: (2, 0)})}
    logits = np.pad([[1, 0, 0], [40, 0, 0]], ((0, 126), (0, 0)))
    agent = TableAgent(logits, np.pad([0, -0.9], (0, 126)))
    assert search("puct", table, agent, simulations=6).action == 1


@pytest.mark.parametrize(("reward", "ends"), [(1, False), (0.5, True), (-1, True)])
def test_only_a_whole_win_that_ends_the_game_comes_first(reward, ends):
    table = {0: (0, {0: (1, 0), 2: (END if ends else 1, reward)}), 1: (1, {0: (1, 0)})}
    result = search("puct", table, TableAgent([40, 0, 0], values=0.1), simulations=2)
    assert result.visits.tolist() == [2, 0, 0] and result.network_values[0] == pytest.approx(0.1)


@pytest.mark.parametrize(("affordable", "action"), [(0, 0), (1, 0), (2, 2)])
def test_costly_rules_are_asked_only_about_the_likeliest_moves(monkeypatch, affordable, action):
    monkeypatch.setattr(instant_wins, "_MOST_MOVES", affordable)
    env = TableGame({0: (0, {0: (1, 0), 1: (1, 0), 2: (END, 1)}), 1: (1, {0: (1, 0)})})
    run = jit(lambda agent: puct_search(agent, start_positions(env, 1), 2))
    assert run(TableAgent([40, 0, 1])).action[0] == action


def test_no_simulations_is_the_network_s_own_choice():
    table = {0: (0, {0: (END, 1), 1: (END, -1)})}
    result = search("puct", table, TableAgent([0, 1, 9], values=0.25), simulations=0)
    assert result.action == 1 and result.value == 0.25 and result.visits.sum() == 0
    np.testing.assert_allclose(result.policy, np.array([1, np.e, 0]) / (1 + np.e), rtol=1e-6)


def test_gumbel_policy_follows_its_formula_whichever_move_is_sampled():
    table = {0: (0, {a: (a + 1, 0) for a in range(3)})}
    table |= {state: (0, {0: (state, 0)}) for state in (1, 2, 3)}
    logits, values = np.array([0.5, 0, -0.5]), np.array([0.1, -0.2, 0.4])
    agent = TableAgent(logits, np.concatenate([[0], values, np.zeros(124)]))
    wanted = jax.nn.softmax(0.5 * logits + 5.0 * (1 + 3 / 50) * values)
    for action, noise in enumerate(np.eye(3) * 20):
        result = search("gumbel", table, agent, simulations=6, noise=noise)
        assert result.action == action and sorted(result.visits) == [1, 2, 3]
        np.testing.assert_allclose(result.policy, wanted, rtol=1e-4)


@both
@pytest.mark.parametrize("batch", [1, 4])
def test_no_simulation_copies_the_tree(kind, batch):
    # A copy would make the time grow with the square of the simulations.
    arguments = FixedAgent(np.zeros(9)), TicTacToeGame(), np.zeros((batch, 9), np.float32)
    program = compiled(kind, 776).lower(*arguments).compile().as_text()
    # Two arrays of zeros may begin as one, before the loop.
    operations = re.findall(r"= \w+\[777,\S* ([\w-]+)\((?!%[\w.]*broadcast)", program)
    assert "fusion" in operations and "copy" not in operations


def test_halving_gives_the_survivors_more_turns():
    assert halving_schedule(4, 8).tolist() == [0, 0, 0, 0, 1, 1, 2, 2]
    assert halving_schedule(4, 16).tolist() == [0] * 4 + [1] * 4 + [2, 2, 3, 3, 4, 4, 5, 5]
    assert halving_schedule(1, 3).tolist() == [0, 1, 2]


def test_tic_tac_toe_is_won_quickly_and_lost_slowly_without_a_network():
    solved = [p for p in solve(SMALL_GAMES[TIC_TAC_TOE]) if len(p.moves) >= 4][::12]
    lost = WrittenPosition(["0", "1", "4"], "")
    written = [*(WrittenPosition(list(map(str, p.moves)), "") for p in solved), lost]
    referee = Referee(TicTacToeGame(), len(written))
    positions = stack(set_up(referee, written), len(written))
    run = jit(lambda agent, positions: puct_search(agent, positions, 400))
    result = jax.device_get(run(FixedAgent(np.zeros(9)), positions))
    for position, action, value in zip(solved, result.action, result.value, strict=False):
        best = max(position.scores.values())
        assert position.scores[action] == best and value == np.sign(best), position
    assert result.action[-1] == 8 and result.value[-1] == -1

    # Trees of different depths in one batch leave each other alone.
    backwards = Positions(*jax.tree.map(lambda leaf: leaf[::-1], positions))
    np.testing.assert_array_equal(
        run(FixedAgent(np.zeros(9)), backwards).visits[::-1], result.visits
    )


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="a GPU gets the batch whole")
@pytest.mark.parametrize(("cores", "batch", "count"), [(4, 128, 4), (4, 99, 3), (4, 40, 1)])
def test_lanes_give_what_the_whole_batch_would(monkeypatch, cores, batch, count):
    monkeypatch.setattr(lanes, "usable_cores", lambda: range(cores))
    spread = lanes.Lanes(lambda scale, rows: {"sum": scale * (rows[0].sum(1) + rows[1])}, batch)
    rows = np.arange(3 * batch).reshape(batch, 3), np.arange(batch)
    assert spread.count == count
    np.testing.assert_array_equal(spread(2, rows)["sum"], 2 * (rows[0].sum(1) + rows[1]))
