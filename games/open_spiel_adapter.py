"""OpenSpiel's turn-taking games of perfect information. It needs the open-spiel extra."""

import functools
import importlib
import re
from typing import Any, Self

import numpy as np

from games.env import PlainGame

_LONGEST_GAME = 1024  # OpenSpiel's own bounds allow for games that nobody plays


class OpenSpielGame(PlainGame):
    """The game of this `name`, with OpenSpiel's own `parameters`, actions and observation."""

    def __init__(self, name: str = "tic_tac_toe", **parameters: Any) -> None:
        self.game = _load(name.lower().replace(" ", ""), tuple(sorted(parameters.items())))
        self.state = self.game.new_initial_state()
        self.player = max(self.state.current_player(), 0)
        self.shape = self.game.observation_tensor_shape()
        self.num_outcomes = self.game.max_chance_outcomes()

    def num_players(self) -> int:
        return self.game.num_players()

    def return_range(self) -> tuple[float, float]:
        return self.game.min_utility(), self.game.max_utility()

    def chance_probabilities(self) -> list[float]:
        chances = [0.0] * self.num_outcomes
        is_chance = self.num_outcomes and self.state.is_chance_node()
        for outcome, chance in self.state.chance_outcomes() if is_chance else ():
            chances[outcome] = chance
        return chances

    def num_actions(self) -> int:
        return self.game.num_distinct_actions()

    def max_num_steps(self) -> int:
        """OpenSpiel's own count leaves chance out."""
        return min(self.game.max_game_length(), _LONGEST_GAME) * (4 if self.num_outcomes else 1)

    def legal_actions(self) -> list[int]:
        return self.state.legal_actions()

    def play(self, action: int) -> None:
        self.state.apply_action(action)
        if self.state.is_terminal():
            self.player = (self.player + 1) % self.num_players()
        elif not self.state.is_chance_node():
            self.player = self.state.current_player()

    def current_player(self) -> int:
        return self.player

    def result(self) -> list[float] | None:
        return self.state.returns() if self.state.is_terminal() else None

    def observation(self) -> np.ndarray:
        return np.array(self.state.observation_tensor(self.player), np.float32).reshape(self.shape)

    def copy(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), state=self.state.clone())
        return other

    def format_action(self, action: int) -> str:
        """OpenSpiel's name for it, without what would split a line of moves."""
        name = self.state.action_to_string(self.state.current_player(), action)
        return re.sub(r'[\s,;"]+', "_", name.strip())

    def format_outcome(self, outcome: int) -> str:
        return self.format_action(outcome)

    def title(self) -> str:
        return self.game.get_type().long_name

    def parse_action(self, text: str) -> int:
        """A legal move's name or, unless the names are numbers, an action's number."""
        actions = {self.format_action(action): action for action in self.legal_actions()}
        actions = {name.lower(): action for name, action in actions.items()} | actions
        if text in actions or text.lower() in actions or any(map(str.isdecimal, actions)):
            return actions[text if text in actions else text.lower()]
        return int(text)

    def render(self) -> str:
        return str(self.state)


@functools.cache
def _load(name: str, parameters: tuple[tuple[str, Any], ...]) -> Any:
    try:
        pyspiel = importlib.import_module("pyspiel")
    except ModuleNotFoundError:
        raise _refusal(
            "OpenSpiel is not installed. Install it with: pip install open-spiel"
        ) from None
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    short_name = name.partition("(")[0]
    if short_name not in kinds:
        raise _refusal(f"OpenSpiel has no game {short_name!r}.", short_name, *kinds)
    known = kinds[short_name].parameter_specification
    for key, _ in parameters:
        if key not in known:
            listed = ", ".join(known) or "none"
            raise _refusal(f"OpenSpiel's {short_name} has no parameter {key}. It has {listed}.")
    try:
        values = pyspiel.game_parameters_from_string(name) | dict(parameters)
        game = pyspiel.load_game(values.pop("name"), values)
    except pyspiel.SpielError as error:
        raise _refusal(f"OpenSpiel cannot make {name}: {error!s:.300}") from None
    if reason := _why_it_is_unfit(game):
        raise _refusal(f"OpenSpiel's {short_name} {reason}.")
    return game


def _why_it_is_unfit(game: Any) -> str | None:
    kind, count = game.get_type(), game.num_players()
    reasons = {
        "has its players move at the same time, and paxzero needs them to take turns": (
            kind.dynamics.name != "SEQUENTIAL"
        ),
        "has hidden information, which paxzero's search would see": (
            kind.information.name != "PERFECT_INFORMATION"
        ),
        "rolls its own dice, and paxzero needs each outcome's probability": (
            kind.chance_mode.name == "SAMPLED_STOCHASTIC"
        ),
        "is not zero-sum, and of two players paxzero needs one to lose what the other wins": (
            count == 2 and kind.utility.name not in ("ZERO_SUM", "CONSTANT_SUM")
        ),
        "has no observation tensor for a network to see": not kind.provides_observation_tensor,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _refusal(message: str, misspelt: str = "", *choices: str) -> Exception:
    from paxzero.kit import UserError, did_you_mean  # it loads JAX, which the rules do without

    return UserError(message + did_you_mean(misspelt, choices))
