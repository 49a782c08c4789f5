"""A game for OpenSpiel in Python, which declares too short a length and too narrow a range."""

import numpy as np
import pyspiel

_KIND = pyspiel.GameType
TYPE = _KIND(
    *("climb", "Climb", _KIND.Dynamics.SEQUENTIAL, _KIND.ChanceMode.DETERMINISTIC),
    *(_KIND.Information.PERFECT_INFORMATION, _KIND.Utility.ZERO_SUM, _KIND.RewardModel.TERMINAL),
    *(2, 2, False, False, False, True, {"top": 6}),
)


class Climb(pyspiel.Game):
    """Go up one or two steps. Whoever reaches the top wins as many points as their last steps."""

    def __init__(self, params=None):
        super().__init__(TYPE, pyspiel.GameInfo(2, 0, 2, -1.0, 1.0, 0.0, 2), params or {})
        self.top = self.get_parameters()["top"]

    def new_initial_state(self):
        return State(self)

    def make_py_observer(self, iig_obs_type=None, params=None):
        return Observer()


class State(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.left, self.turn, self.last = game.top, 0, 0

    def current_player(self):
        return pyspiel.PlayerId.TERMINAL if self.is_terminal() else self.turn

    def _legal_actions(self, player):
        return [0, 1]

    def _apply_action(self, action):
        self.left, self.turn, self.last = self.left - action - 1, 1 - self.turn, action + 1

    def _action_to_string(self, player, action):
        return f"up{action + 1}"

    def is_terminal(self):
        return self.left <= 0

    def returns(self):
        first = self.is_terminal() * self.last * (2 * self.turn - 1)
        return [first, -first]

    def __str__(self):
        return f"{self.left} to go"


class Observer:
    def __init__(self):
        self.tensor = np.zeros(1, np.float32)
        self.dict = {"left": self.tensor}

    def set_from(self, state, player):
        self.tensor[0] = state.left

    def string_from(self, state, player):
        return str(state)


pyspiel.register_game(TYPE, Climb)
