"""OpenSpiel's turn-taking games of perfect information. It needs the open-spiel extra."""

import importlib
import re
from typing import Any, Self

import numpy as np

from games._chess_fen import Diagram, read_fen
from games._chess_interface import ChessInterface
from games._chess_notation import Move, move_between
from games._open_spiel_limits import first_version_s_limits, true_limits
from games._open_spiel_loading import load, refusal
from games._open_spiel_tensors import declared_view, true_view
from games.env import PlainGame


class OpenSpielGame(PlainGame):
    """The game of this `name`, with OpenSpiel's own `parameters` and actions.

    Models that were trained with `adapter_version` 1 need the observation and the limits as
    OpenSpiel declares them.
    """

    def __new__(
        cls, name: str | int = "tic_tac_toe", adapter_version: int = 2, **parameters: Any
    ) -> "OpenSpielGame":
        """Chess has a board and a notation, and so a class of its own."""
        is_chess = cls is OpenSpielGame and name == "chess" and not parameters
        return object.__new__(_OpenSpielChess if is_chess else cls)

    def __init__(
        self, name: str | int = "tic_tac_toe", adapter_version: int = 2, **parameters: Any
    ) -> None:
        if adapter_version not in (1, 2):
            raise refusal(f"adapter_version must be 1 or 2, not {adapter_version}.")
        self.arguments = {"name": name, "adapter_version": adapter_version, **parameters}
        self.game, self.warning = load(str(name), parameters)
        if adapter_version == 1:
            self.view = declared_view(self.game)
            self.limits = first_version_s_limits(self.game)
        else:
            self.game, self.view = true_view(self.game)
            self.limits = true_limits(self.game)
        self.state = self.game.new_initial_state()
        self.player = max(self.state.current_player(), 0)

    def __getstate__(self) -> tuple[dict[str, Any], list[int]]:
        """OpenSpiel's own pickles repeat its warnings, and lose a Python game's attributes."""
        ours = {name: value for name, value in vars(self).items() if name not in ("game", "state")}
        return ours, self.state.history()

    def __setstate__(self, saved: tuple[dict[str, Any], list[int]]) -> None:
        ours, history = saved
        OpenSpielGame.__init__(self, **ours["arguments"])
        for action in history:
            self.state.apply_action(action)
        vars(self).update(ours)

    def num_players(self) -> int:
        return self.game.num_players()

    def return_range(self) -> tuple[float, float]:
        return self.limits.return_range

    def chance_probabilities(self) -> list[float]:
        chances = [0.0] * self.limits.num_outcomes
        is_chance = chances and self.state.is_chance_node()
        for outcome, chance in self.state.chance_outcomes() if is_chance else ():
            chances[outcome] = chance
        return chances

    def num_actions(self) -> int:
        return self.game.num_distinct_actions()

    def max_num_steps(self) -> int:
        return self.limits.max_num_steps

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
        return self.view.observe(self.state, self.player)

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

    def has_perfect_information(self) -> bool:
        """Other games are refused on loading, though some of these have incomplete tensors."""
        return True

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


class _OpenSpielChess(ChessInterface, OpenSpielGame):
    """Moves keep OpenSpiel's names, which are SAN. Other spellings and UCI's are read too."""

    def _diagram(self) -> Diagram:
        return read_fen(str(self.state))

    def _legal_moves(self, diagram: Diagram) -> dict[int, Move]:
        to_move, board = importlib.import_module("pyspiel").chess.action_to_move, self.state.board()
        names = {action: to_move(action, board).to_lan() for action in self.legal_actions()}
        return {
            action: move_between(diagram, diagram.square(n[:2]), diagram.square(n[2:4]), n[4:])
            for action, n in sorted(names.items(), key=lambda entry: entry[1][4:] != "q")
        }

    def _last_move(self, last_action: int) -> tuple[int, int]:
        name, diagram = self.state.moves_history()[-1].to_lan(), self._diagram()
        return diagram.square(name[:2]), diagram.square(name[2:4])

    def standard_rules(self) -> dict[str, Any]:
        return {"name": "Chess"}
