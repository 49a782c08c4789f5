import jax
import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.connect_four import Connect4Game
from games.connect_two import Connect2Game
from games.env import Enviroment, Environment
from games.tic_tac_toe import TicTacToeGame
from helpers import assert_same_arrays, play_out
from utils import env_step, reset_env

GAMES = [Connect2Game(), TicTacToeGame(), Connect4Game(), Connect4Game(num_rows=3, num_cols=5)]


@jax.jit
def look(env):
    return env.invalid_actions(), env.is_terminated(), env.current_player()


@pytest.mark.parametrize(
    ("env", "oracle"),
    [
        (Connect2Game(), "mnk(m=4,n=1,k=2)"),
        (TicTacToeGame(), "tic_tac_toe"),
        (Connect4Game(), "connect_four"),
        (Connect4Game(num_rows=3, num_cols=5), "connect_four(rows=3,columns=5)"),
        (Connect4Game(num_rows=9, num_cols=4), "connect_four(rows=9,columns=4)"),
    ],
)
def test_random_games_agree_with_open_spiel(env, oracle):
    generator = np.random.default_rng(0)
    rules, results = pyspiel.load_game(oracle), set()
    for _ in range(150):
        ours, theirs = env, rules.new_initial_state()
        while not theirs.is_terminal():
            invalid, over, player = jax.device_get(look(ours))
            assert not over and player == theirs.current_player()
            assert np.flatnonzero(~invalid).tolist() == theirs.legal_actions()
            action = int(generator.choice(theirs.legal_actions()))
            ours, reward = env_step(ours, action)
            theirs.apply_action(action)
            assert float(reward) == theirs.returns()[int(player)]
        assert ours.is_terminated()
        results.add(theirs.returns()[0])
    assert len(results) > 1


@pytest.mark.parametrize("line", ["012", "345", "678", "036", "147", "258", "048", "246"])
def test_each_tic_tac_toe_line_wins(line):
    a, b, c = map(int, line)
    x, y = [cell for cell in range(9) if str(cell) not in line][:2]
    env, rewards = play_out(TicTacToeGame(), [a, x, b, y, c])
    assert rewards == [0, 0, 0, 0, 1] and env.is_terminated()


def test_a_full_board_is_a_draw():
    env, rewards = play_out(TicTacToeGame(), [0, 1, 2, 4, 3, 5, 7, 6, 8])
    assert rewards == [0] * 9 and env.is_terminated()


@given(st.sampled_from(GAMES), st.lists(st.integers(-2, 10), max_size=45))
def test_illegal_moves_lose_and_finished_games_stand_still(start, actions):
    env = start
    for action in actions:
        invalid, over, _ = jax.device_get(look(env))
        after, reward = env_step(env, action)
        if over:
            assert reward == 0
            assert_same_arrays(after, env)
        elif not 0 <= action < len(invalid) or invalid[action]:
            assert reward == -1 and after.is_terminated()
            np.testing.assert_array_equal(after.observation(), env.observation())
        else:
            assert reward in (0, 1)
        env = after
    assert_same_arrays(reset_env(env), start)


@given(st.sampled_from(GAMES), st.randoms(use_true_random=False))
def test_symmetries_carry_whole_games(start, random):
    numbers = np.arange(start.num_actions())
    forms = start.symmetries(np.asarray(start.observation()), numbers)
    form = random.randrange(len(forms))
    image_of = np.argsort(forms[form][1])
    env = image = start
    while not env.is_terminated():
        action = random.choice(np.flatnonzero(~np.asarray(env.invalid_actions())).tolist())
        env, reward = env_step(env, action)
        image, image_reward = env_step(image, int(image_of[action]))
        state, invalid = env.symmetries(
            np.asarray(env.canonical_observation()), np.asarray(env.invalid_actions())
        )[form]
        assert reward == image_reward
        np.testing.assert_array_equal(state, image.canonical_observation())
        np.testing.assert_array_equal(invalid, image.invalid_actions())


def test_tic_tac_toe_has_eight_different_symmetries():
    forms = TicTacToeGame().symmetries(np.arange(9).reshape(3, 3), np.arange(9))
    assert len({state.tobytes() for state, _ in forms}) == 8


def test_a_mirrored_stone_stays_at_the_bottom():
    env, _ = play_out(Connect4Game(), [0])
    _, (state, weights) = env.symmetries(np.asarray(env.observation()), np.eye(7)[0])
    assert np.argwhere(state).tolist() == [[5, 6]] and weights.argmax() == 6


def test_each_cell_of_a_wide_board_round_trips():
    start = Connect4Game(num_rows=3, num_cols=5)
    for column in range(5):
        action = start.parse_action(start.format_action(column))
        for height in range(1, 4):
            env, _ = play_out(start, [action] * height)
            cells = np.argwhere(np.asarray(env.observation())).tolist()
            assert cells == [[row, column] for row in range(3 - height, 3)]
            assert env.render(action).splitlines()[3 - height][3 * column] == "["


def test_the_player_to_move_sees_their_own_stones_as_positive():
    env, _ = play_out(Connect2Game(), [1])
    assert env.observation().tolist() == [0, 1, 0, 0]
    assert env.canonical_observation().tolist() == [0, -1, 0, 0]


def test_boards_show_coordinates_and_the_last_move():
    env, _ = play_out(TicTacToeGame(), [4, 2])
    assert env.render(2).splitlines() == [" 0  1 [O]", " 3  X  5", " 6  7  8"]
    env, _ = play_out(Connect4Game(num_rows=2, num_cols=3), [1, 1, 0])
    assert env.render(0).splitlines() == [" .  O  .", "[X] X  .", " 0  1  2"]


def test_both_spellings_name_the_base_class():
    assert Environment is Enviroment and isinstance(Connect2Game(), Environment)
