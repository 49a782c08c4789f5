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
        ("plain_games.PaidHeap", {}, False),
        ("plain_games.PaidHeap", {"win": 100}, False),
        ("plain_games.PaidHeap", {"loss": 1, "win": 2}, False),
        ("plain_games.PaidHeap", {"narrow": 0.75}, True),
        ("plain_games.PaidHeap", {"win": 100, "narrow": 60}, True),
        ("plain_games.PaidRelay", {}, False),
        ("plain_games.PaidRelay", {"points": [1, 2, 3], "highest": 3}, False),
        ("plain_games.PaidRelay", {"points": [1, 2, 3]}, True),
        (f"{__name__}.TenPoints", {}, False),
    ],
)
def test_wins_are_told_from_scores(game, arguments, is_scored):
    assert game_type(checked_game(game, arguments)[1]).is_scored == is_scored


def test_a_win_is_proven_and_shown_in_the_game_s_own_units():
    model = stand_in("plain_games.PaidHeap", win=100)
    found = paxzero.analyze(model, "||| |", num_simulations=200)
    assert (found.move, found.ends_within, found.values) == ("|", 3, [100, 0])


def test_results_of_1_and_0_get_the_settings_and_the_network_of_1_and_minus_1():
    games = ("plain_games.Heap", "plain_games.PaidHeap")
    usual, paid = (new_run(TrainSettings(game=game)) for game in games)
    others = {"game", "game_args"}
    assert paid.settings.model_dump(exclude=others) == usual.settings.model_dump(exclude=others)
    assert paid.agent.structure_json == usual.agent.structure_json
