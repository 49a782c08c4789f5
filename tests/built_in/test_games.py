import string

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.connect_four import Connect4Game
from games.connect_two import Connect2Game
from games.env import Enviroment, Environment
from games.go import Go5x5, Go19x19
from games.gomoku import GomokuGame
from games.hex import HexGame
from games.kalah import KalahGame
from games.othello import OthelloGame
from games.tic_tac_toe import TicTacToeGame
from helpers import assert_same_arrays, play_out
from rules_agreement import PAIRINGS, DisagreementError, compare
from utils import env_step, replicate, reset_env

SMALL = [Connect2Game(), TicTacToeGame(), Connect4Game(), Connect4Game(num_rows=3, num_cols=5)]
LETTERED = [Go5x5(), OthelloGame(), HexGame(size=3), GomokuGame(num_rows=3, num_cols=5)]
GAMES = [*SMALL, *LETTERED, KalahGame()]
# How many games the suite plays of those whose oracle is slow
FEWER = {"go_5x5": 40, "go_7x7": 8, "go_9x9": 3, "go_5x5_reference": 30, "hex_11": 40}


@jax.jit
def look(env):
    return env.invalid_actions(), env.is_terminated(), env.current_player()


@pytest.mark.parametrize("name", sorted(set(PAIRINGS) - {"go_13x13", "go_19x19"}))
def test_random_games_agree_with_independent_rules(name):
    count = FEWER.get(name, 100)
    tally = compare(PAIRINGS[name], count)
    assert tally["wins"] + tally["draws"] + tally["losses"] == count
    assert count < 30 or max(tally["wins"], tally["draws"], tally["losses"]) < count


def test_the_comparison_notices_other_rules():
    with pytest.raises(DisagreementError, match="end"):
        compare(PAIRINGS["connect_two"]._replace(ours=lambda: GomokuGame(1, 4)), 5)


@pytest.mark.parametrize("line", ["012", "345", "678", "036", "147", "258", "048", "246"])
def test_each_tic_tac_toe_line_wins(line):
    a, b, c = map(int, line)
    x, y = [cell for cell in range(9) if str(cell) not in line][:2]
    env, rewards = play_out(TicTacToeGame(), [a, x, b, y, c])
    assert rewards == [0, 0, 0, 0, 1] and env.is_terminated()


def test_a_full_board_is_a_draw():
    env, rewards = play_out(TicTacToeGame(), [0, 1, 2, 4, 3, 5, 7, 6, 8])
    assert rewards == [0] * 9 and env.is_terminated()


@pytest.mark.parametrize("start", GAMES, ids=lambda env: type(env).__name__)
@settings(max_examples=10)
@given(choices=st.lists(st.integers(0, 999), max_size=12), stray=st.integers(-2, 70))
def test_illegal_moves_lose_and_finished_games_stand_still(start, choices, stray):
    env = start
    for choice in [*choices, None, 0]:
        invalid, over, _ = jax.device_get(look(env))
        legal = np.flatnonzero(~invalid)
        action = stray if choice is None or over else int(legal[choice % len(legal)])
        after, reward = env_step(env, action)
        if over:
            assert reward == 0
            assert_same_arrays(after, env)
        elif action not in legal:
            assert reward == -1 and after.is_terminated()
            assert_same_arrays(after.replace(terminated=env.terminated), env)
        else:
            assert reward == 0 or after.is_terminated()
        env = after
    assert_same_arrays(reset_env(env), start)


def test_othello_perft():
    step = jax.jit(lambda games, actions: jax.vmap(env_step)(games, actions)[0])
    games, counts = replicate(OthelloGame(), 1), []
    for _ in range(8):
        parents, actions = np.nonzero(~np.asarray(jax.jit(jax.vmap(look))(games)[0]))
        counts.append(len(actions))
        if len(counts) < 8:
            # One batch size means one compilation.
            padded = (np.resize(indices, 55092) for indices in (parents, actions))
            games = step(take(games, next(padded)), next(padded))
            games = take(games, np.arange(len(actions)))
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092, 390216]


def take(games, indices):
    return jax.tree.map(lambda leaf: np.asarray(leaf)[indices], games)


def play_text(env, moves):
    return play_out(env, [env.parse_action(move) for move in moves.split()])


def test_othello_s_shortest_game_ends_without_a_pass():
    env, rewards = play_text(OthelloGame(), "e6 f4 e3 f6 g5 d6 e7 f5 c5")
    assert rewards == [0] * 8 + [1] and env.is_terminated() and "X 13, O 0." in env.render()


def test_othello_s_symmetries_keep_its_rules_also_where_they_move_the_start():
    env, _ = play_text(OthelloGame(), "f5 d6 c3 d3 c4")
    forms = env.symmetries(np.asarray(env.canonical_observation()), np.arange(65))
    assert len({state.tobytes() for state, _ in forms}) == 8
    for state, source in forms:
        assert source[64] == 64
        np.testing.assert_array_equal(
            state[..., 1].reshape(-1), ~env.invalid_actions()[source[:64]]
        )


@settings(max_examples=10)
@given(st.permutations(range(9)))
def test_hex_s_reflections_are_the_same_game_with_the_second_player_first(cells):
    start = HexGame(size=3)
    for form in (2, 3):
        image_of = np.argsort(start.symmetries(np.zeros((3, 3, 4)), np.arange(9))[form][1])
        env, image = start, start.replace(player=start.player + 1)
        for cell in cells:
            (env, reward), (image, image_reward) = (
                env_step(env, cell),
                env_step(image, int(image_of[cell])),
            )
            state, _ = env.symmetries(np.asarray(canonical(env)), np.zeros(9))[form]
            np.testing.assert_array_equal(state, canonical(image))
            assert reward == image_reward
        assert env.is_terminated()


@jax.jit
def canonical(env):
    return env.canonical_observation()


@pytest.mark.parametrize(
    ("moves", "winner"),
    [("b1 a1 b2 a2 a3", 1), ("a1 a2 b1 b2 a3 c1", 1), ("a1 c1 b2 c2 c3", 0)],
)
def test_hex_is_won_along_its_own_six_directions(moves, winner):
    assert play_text(HexGame(size=3), moves)[1][-1] == winner


def test_six_in_a_row_win_at_gomoku():
    _, rewards = play_text(GomokuGame(), "a1 a9 b1 c9 c1 e9 e1 g9 f1 i9 d1")
    assert rewards == [0] * 10 + [1]


def test_kalah_gives_an_extra_turn_and_captures():
    env, _ = play_out(KalahGame(), [2])
    assert env.current_player() == 0 and env.seeds.tolist()[:7] == [4, 4, 0, 5, 5, 5, 1]
    env, _ = play_out(KalahGame(), [4, 0, 0])  # the last seed of pit 0 lands in the empty pit 4
    assert env.current_player() == 1
    assert env.render().splitlines() == [
        "      (5)  (4)  (3)  (2)  (1)  (0)",
        "  O    5    5    5    5    0    0",
        "  0                                  8",
        "       0    5    5    5    0    5    X",
        "      (0)  (1)  (2)  (3)  (4)  (5)",
        "O is to move.",
    ]


@pytest.mark.parametrize(
    ("start", "names"),
    [
        (GomokuGame(num_rows=3, num_cols=5), {0: "a3", 4: "e3", 10: "a1"}),
        (GomokuGame(num_rows=2, num_cols=28), {27: "ab2"}),
        (HexGame(size=3), {0: "a1", 5: "c2"}),
        (Go5x5(), {0: "A5", 24: "E1", 25: "pass"}),
    ],
)
def test_each_cell_round_trips_through_notation_observation_and_picture(start, names):
    assert {action: start.format_action(action) for action in names} == names
    for action in range(start.shape[0] * start.shape[1]):
        name = start.format_action(action)
        assert start.parse_action(name.swapcase()) == start.parse_action(f" {name} ") == action
        env, _ = env_step(start, action)
        row, column = divmod(action, start.shape[1])
        assert np.argwhere(np.atleast_3d(canonical(env))[..., 0] == -1).tolist() == [[row, column]]
        line = env.render(action).splitlines()[1 + row]
        assert line.split()[0] == name.lstrip(string.ascii_letters) and "[X]" in line
        assert line[: line.index("[")].count(".") == column


def test_go_s_columns_skip_the_letter_i():
    assert [Go19x19().format_action(action) for action in (7, 8, 360)] == ["H19", "J19", "T1"]


@pytest.mark.parametrize("start", LETTERED, ids=lambda env: type(env).__name__)
@pytest.mark.parametrize("text", ["", "3", "a0", "a9", "z1", "1a", "a1a", "a 1", "i1"])
def test_text_that_names_no_cell_is_refused(start, text):
    with pytest.raises(ValueError, match="not a cell"):
        start.parse_action(text)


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
