"""What a game pays when max_num_steps cuts it off, and what people are told."""

import re

import jax.numpy as jnp
import pytest

import paxzero
from games.env import Enviroment, PlainGame
from helpers import save_stand_in, stand_in
from paxzero.backend.pax_bridge import pax
from paxzero.models.building import checked_game
from paxzero.notation.referee import Referee
from paxzero.study.fingerprint import fingerprint_rules

CHORE, TOLL = f"{__name__}.Chore", f"{__name__}.TollRoad"


class Chore(PlainGame):
    """Wait, or end the game: you then get `best`, and the others a point less."""

    def __init__(self, players=3, lowest=-6, highest=0, best=-2):
        self.players, self.range, self.best = players, (lowest, highest), best
        self.turns, self.done_by = 0, None

    def num_players(self):
        return self.players

    def return_range(self):
        return self.range

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 4

    def legal_actions(self):
        return [0, 1]

    def play(self, action):
        self.done_by = self.current_player() if action else None
        self.turns += 1

    def current_player(self):
        return self.turns % self.players

    def result(self):
        if self.done_by is not None:
            return [self.best - (seat != self.done_by) for seat in range(self.players)]

    def observation(self):
        return [self.turns]


class TollRoad(Enviroment):
    """For one player. Waiting pays `toll`, and leaving ends the game for -1."""

    def __init__(self, toll=0):
        super().__init__()
        self.toll = toll
        self.reset()

    def reset(self):
        self.has_left = jnp.array(False)

    @pax.pure
    def step(self, action):
        self.has_left = action == 1
        return self, jnp.where(self.has_left, -1.0, self.toll)

    def num_players(self):
        return 1

    def return_range(self):
        return -5, 8

    def is_terminated(self):
        return self.has_left

    def observation(self):
        return self.has_left[None]

    canonical_observation = observation

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 4

    def invalid_actions(self):
        return jnp.zeros(2, bool)


def after(game, arguments, actions):
    referee = Referee(checked_game(game, arguments)[1], 1)
    board = referee.start
    for action in actions:
        (board,) = referee.play([board], [action])
    return board


@pytest.mark.parametrize(
    ("game", "arguments", "cut_off", "ended_on_the_last_move"),
    [
        (CHORE, {}, (-6, -6, -6), (-2, -3, -3)),
        (CHORE, {"lowest": 1, "highest": 4, "best": 3}, (1, 1, 1), (3, 2, 2)),
        (CHORE, {"players": 1}, (-6,), (-2,)),
        (TOLL, {"toll": 0}, (-5,), (-1,)),
        (TOLL, {"toll": -1}, (-5,), (-4,)),
        (TOLL, {"toll": 2}, (3,), (5,)),
    ],
)
def test_a_cut_off_is_worse_than_ending_the_game(game, arguments, cut_off, ended_on_the_last_move):
    stalled, ended = (after(game, arguments, [0, 0, 0, last]) for last in (0, 1))
    assert stalled.is_cut_off and stalled.totals == pytest.approx(cut_off, abs=1e-4)
    assert not ended.is_cut_off and ended.totals == pytest.approx(ended_on_the_last_move, abs=1e-4)


def test_the_search_does_not_stall():
    found = paxzero.analyze(stand_in(CHORE), "0 0 0", 16)
    assert found.action == 1 and found.values == pytest.approx([-2, -3, -3], abs=1e-3)


def test_people_are_told_that_the_cap_ended_the_game(cli):
    model = [save_stand_in("toll.pkl", TOLL), "--game", TOLL, "--num-simulations", 0]
    assert "limit of 4 moves" in cli("analyze", *model, "--moves", "0 0 0 0").success()
    assert "limit" not in cli("analyze", *model, "--moves", "0 0 0 1").success()
    assert "limit of 4 moves. You scored -5" in cli("play", *model, typed="0\n" * 4).success()
    match = cli("arena", "random", "--game", TOLL, "--num-games", 200, "--opening-moves", 0)
    assert 4 < int(re.search(r"limit of 4 moves cut off (\d+) ", match.err)[1]) < 25  # 1 in 16


@pytest.mark.parametrize(
    ("game", "arguments", "stored"),
    [
        (CHORE, {}, "32:e9ac27ebac7ddc04fcd66f41f8b5dfc3"),
        (CHORE, {"players": 1}, "32:2b2c6de5d644f53f255d4d089f3f7ce0"),
        (TOLL, {}, "128:314d6eb958996b4965703fda4a8b8a08"),
    ],
)
def test_games_that_reach_the_cap_keep_the_fingerprints_of_version_0_2(game, arguments, stored):
    assert fingerprint_rules(checked_game(game, arguments)[1]) == stored
