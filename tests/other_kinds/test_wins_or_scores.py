"""Results that only say who won train as wins, in whatever units they are given."""

import jax.numpy as jnp
import pytest

import paxzero
from games.tic_tac_toe import TicTacToeGame
from helpers import stand_in
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import game_type
from paxzero.models.building import checked_game
from paxzero.runs.start import new_run
from plain_games import Heap, Relay


class PaidHeap(Heap):
    """With `narrow`, the first player gets only that much for a win."""

    def __init__(self, loss=0, win=1, narrow=None):
        super().__init__()
        self.loss, self.win, self.narrow = loss, win, narrow

    def return_range(self):
        return self.loss, self.win

    def result(self):
        if (signs := super().result()) is None:
            return None
        win = self.narrow if self.narrow and signs[0] > 0 else self.win
        return [win if sign > 0 else self.loss + self.win - win for sign in signs]


class PaidRelay(Relay):
    def __init__(self, points=(0, 0, 100), highest=100):
        super().__init__()
        self.points, self.highest = points, highest

    def return_range(self):
        return 0, self.highest

    def result(self):
        return (places := super().result()) and [self.points[place + 1] for place in places]


class TenPoints(TicTacToeGame):
    def return_range(self):
        return -10, 10

    @pax.pure
    def step(self, action):
        game, reward = super().step(action)
        return game, jnp.float32(10 * reward)


@pytest.mark.parametrize(
    ("game", "arguments", "is_scored"),
    [
        ("PaidHeap", {}, False),
        ("PaidHeap", {"win": 100}, False),
        ("PaidHeap", {"loss": 1, "win": 2}, False),
        ("PaidHeap", {"narrow": 0.75}, True),
        ("PaidHeap", {"win": 100, "narrow": 60}, True),
        ("PaidRelay", {}, False),
        ("PaidRelay", {"points": [1, 2, 3], "highest": 3}, False),
        ("PaidRelay", {"points": [1, 2, 3]}, True),
        ("TenPoints", {}, False),
    ],
)
def test_wins_are_told_from_scores(game, arguments, is_scored):
    assert game_type(checked_game(f"{__name__}.{game}", arguments)[1]).is_scored == is_scored


def test_a_win_is_proven_and_shown_in_the_game_s_own_units():
    model = stand_in(f"{__name__}.PaidHeap", win=100)
    found = paxzero.analyze(model, "||| |", num_simulations=200)
    assert (found.move, found.ends_within, found.values) == ("|", 3, [100, 0])


def test_results_of_1_and_0_get_the_settings_and_the_network_of_1_and_minus_1():
    games = ("plain_games.Heap", f"{__name__}.PaidHeap")
    usual, paid = (new_run(TrainSettings(game=game)) for game in games)
    others = {"game", "game_args"}
    assert paid.settings.model_dump(exclude=others) == usual.settings.model_dump(exclude=others)
    assert paid.agent.structure_json == usual.agent.structure_json
