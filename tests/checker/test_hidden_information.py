"""Games with secrets are refused, and the same games with everything shown are not."""

import numpy as np
import pytest

from games.env import PlainGame
from paxzero.checker.hidden_information import check_hidden_information
from paxzero.models.building import checked_game
from paxzero.study.playouts import GameRunner


class HighCard(PlainGame):
    """Each is dealt one of three cards, and then folds or stays. The best that stays wins."""

    def __init__(self, shown="own"):
        self.shown, self.cards, self.stays = shown, [], []

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 4

    def chance_probabilities(self):
        is_left = np.isin(range(3), self.cards, invert=True)
        return is_left / is_left.sum() * (len(self.cards) < 2)

    def legal_actions(self):
        return [0, 1]

    def play(self, action):
        (self.cards if len(self.cards) < 2 else self.stays).append(action)

    def current_player(self):
        return len(self.stays) % 2

    def result(self):
        if len(self.stays) == 2:
            first, second = np.add(self.cards, 1) * self.stays
            return np.sign([first - second, second - first])

    def observation(self):
        own, other = np.roll([*self.cards, -1, -1][:2], self.current_player())
        cards = [own * (self.shown != "none"), other * (self.shown == "both")]
        return [*cards, [*self.stays, -1][0]]


class Pennies(PlainGame):
    """The second player wins by matching the first one's choice."""

    def __init__(self, shown=False):
        self.shown, self.coins = shown, []

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 2

    def legal_actions(self):
        return [0, 1]

    def play(self, action):
        self.coins.append(action)

    def current_player(self):
        return len(self.coins) % 2

    def result(self):
        if len(self.coins) == 2:
            return (-1, 1) if self.coins[0] == self.coins[1] else (1, -1)

    def observation(self):
        return [len(self.coins), self.shown and sum(self.coins)]


class LatePennies(Pennies):
    """After 150 moves that change nothing but the observation."""

    def __init__(self):
        super().__init__()
        self.chatter = []

    def max_num_steps(self):
        return 152

    def play(self, action):
        (self.chatter if len(self.chatter) < 150 else self.coins).append(action)

    def observation(self):
        return [len(self.coins), len(self.chatter), sum(self.chatter)]


class IdleChoice(Pennies):
    """The first choice is not shown, but neither does it matter."""

    def play(self, action):
        super().play(action * len(self.coins))


@pytest.mark.parametrize(
    ("game", "arguments", "secret"),
    [
        (f"{__name__}.HighCard", {"shown": "none"}, "outcome of chance"),
        (f"{__name__}.HighCard", {"shown": "own"}, "outcome of chance"),
        (f"{__name__}.HighCard", {"shown": "both"}, None),
        (f"{__name__}.Pennies", {}, "move"),
        (f"{__name__}.Pennies", {"shown": True}, None),
        (f"{__name__}.LatePennies", {}, "move"),
        (f"{__name__}.IdleChoice", {}, None),
        ("games.pig.PigGame", {"goal": 20}, None),
        ("plain_games.Relay", {}, None),
    ],
)
def test_only_a_secret_that_matters_is_found(game, arguments, secret):
    runner = GameRunner(checked_game(game, arguments)[1])
    for seed in range(3):
        generator = np.random.default_rng(seed)
        found = list(check_hidden_information(runner, runner.play_randomly(generator), generator))
        assert bool(found) == bool(secret)
        assert all(f"nothing of that {secret}." in finding.detail for finding in found)


def test_training_refuses_it_by_name(cli):
    refusal = cli("train", "--game", f"{__name__}.HighCard").refusal()
    assert "has hidden information" in refusal and "Moves: @" in refusal and "And: @" in refusal
