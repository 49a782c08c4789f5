"""Obeys the commands of the Universal Chess Interface."""

import math
import re
import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

import paxzero
from paxzero.analysis.analyst import TREE_BUDGET_BYTES
from paxzero.analysis.searcher import Branch, Searcher, SearchLimit, SearchReport
from paxzero.base.errors import UserError
from paxzero.base.settings import MAX_SIMULATIONS
from paxzero.notation.referee import Board
from paxzero.notation.uci import ORTHODOX, uci_variant
from paxzero.notation.written_moves import format_move, parse_move
from paxzero.play.uci.inbox import END_OF_INPUT, Command, Inbox
from paxzero.play.uci.info import best_branches, best_move, info_lines
from paxzero.play.uci.limits import Limits, read_limits
from paxzero.play.uci.table import Table
from paxzero.search.layout import node_bytes

_NO_MOVE = "bestmove 0000"
_SECONDS_BETWEEN_INFOS = 0.5
_MEGABYTE = 2**20


class _Spin(NamedTuple):
    default: int
    least: int
    most: int


_SPINS = {
    "Hash": _Spin(TREE_BUDGET_BYTES // _MEGABYTE, 1, 2**16),
    "MultiPV": _Spin(1, 1, 256),
    "Move Overhead": _Spin(50, 0, 10_000),
}


class UciCommands:
    """`say` writes a line to the GUI. A move never gets more than `most_simulations`."""

    def __init__(
        self,
        searcher: Searcher,
        most_simulations: int | None,
        inbox: Inbox,
        say: Callable[[str], None],
    ) -> None:
        self._searcher, self._inbox, self._say = searcher, inbox, say
        self._most_simulations = math.inf if most_simulations is None else most_simulations
        self._table, self._variant = Table(searcher.referee), uci_variant(searcher.model.env)
        self._settings = {name: spin.default for name, spin in _SPINS.items()}
        self._is_compiled = False

    def run(self) -> None:
        """Until `quit` or the end of the input."""
        while (command := self._inbox.next()).name not in ("quit", END_OF_INPUT):
            try:
                self._obey(command)
            except UserError as error:
                self._say(f"info string Error: {' '.join(str(error).split())}")
                if command.name == "go":  # the GUI waits for an answer
                    self._say(_NO_MOVE)

    def _obey(self, command: Command) -> None:
        match command.name:
            case "uci":
                self._compile_the_rules()
                self._introduce()
            case "isready":
                self._compile_the_search()
                self._say("readyok")
            case "setoption":
                self._set_option(command.words)
            case "position":
                self._table.set_up(command.words)
            case "go":
                self._go(command)

    def _introduce(self) -> None:
        self._say(f"id name paxzero {paxzero.__version__}\nid author the paxzero authors")
        for name, (default, least, most) in _SPINS.items():
            self._say(f"option name {name} type spin default {default} min {least} max {most}")
        self._say("option name Ponder type check default false")
        if (variant := self._variant) != ORTHODOX:
            self._say(f"option name UCI_Variant type combo default {variant} var {variant}")
        self._say("uciok")

    def _compile_the_rules(self) -> None:
        """Apart from the search, so that a GUI's patience with one command is enough for each."""
        referee = self._searcher.referee
        board = referee.board_of(referee.start.env)
        first = int(np.argmax(board.legal))
        referee.play([board], [parse_move(board, format_move(board, first))])

    def _compile_the_search(self) -> None:
        """The one that runs under a clock."""
        if not self._is_compiled:
            self._is_compiled, start = True, self._searcher.referee.start
            self._searcher.search(start, SearchLimit(self._most_simulations, 0))

    def _set_option(self, words: Sequence[str]) -> None:
        name, _, value = " ".join(words[1:]).lower().partition(" value ")
        if known := next((known for known in _SPINS if known.lower() == name), None):
            _, least, most = _SPINS[known]
            if not (re.fullmatch("[0-9]{1,9}", value) and least <= int(value) <= most):
                raise UserError(f"{known} takes a whole number from {least} to {most}.")
            if known == "Hash" and int(value) != self._settings[known]:
                self._make_room(int(value) * _MEGABYTE)
            self._settings[known] = int(value)
        elif name not in ("ponder", "uci_variant"):
            raise UserError(f"There is no option {name[:40]!r}.")
        elif name == "uci_variant" and value != self._variant:
            raise UserError(f"This model plays only {self._variant}.")

    def _make_room(self, tree_bytes: int) -> None:
        """A searcher's tree is never smaller than usual."""
        model = self._searcher.model
        nodes = min(tree_bytes // node_bytes(model.env, MAX_SIMULATIONS), MAX_SIMULATIONS)
        nodes = nodes if self._most_simulations == math.inf else int(self._most_simulations)
        self._searcher, self._is_compiled = Searcher(model, nodes), False

    def _searcher_for(self, num_simulations: int) -> Searcher:
        """The usual one if its tree holds so many, or if memory holds no larger."""
        try:
            if num_simulations > self._searcher.capacity:
                return Searcher(self._searcher.model, num_simulations)
        except UserError as error:
            self._say(f"info string {error}")
        return self._searcher

    def _go(self, command: Command) -> None:
        if (board := self._table.board) is None:
            raise UserError("There is no position, since the last one was refused.")
        if board.is_over:
            kind = "mate" if self._table.is_mated(board) else "cp"
            self._say(f"info depth 0 score {kind} 0\n{_NO_MOVE}")
            return
        limits = read_limits(command.words, board.player, self._settings["Move Overhead"] / 1000)
        allowed = {parse_move(board, move) for move in limits.moves}
        best = self._search(board, limits, allowed or np.flatnonzero(board.legal).tolist(), command)
        self._say(best_move(self._searcher.referee, board, best))

    def _search(
        self, board: Board, limits: Limits, allowed: Collection[int], go: Command
    ) -> Branch:
        """Reports as it goes, and listens for `stop` between the slices of the search."""
        began, watch = time.monotonic(), _Watch(limits, go.arrival, self._inbox, self._say)

        def tell(report: Callable[..., SearchReport]) -> Branch:
            count = self._settings["MultiPV"]
            found = report(width=int(board.legal.sum()) if limits.moves else count)
            branches, nodes = best_branches(found, allowed, count), sum(found.analysis.visits)
            seconds = time.monotonic() - began
            self._say(
                "\n".join(info_lines(self._searcher.referee, board, branches, nodes, seconds))
            )
            return branches[0]

        most = min(limits.num_simulations, self._most_simulations)
        seconds = math.inf if limits.is_pondering else watch.seconds_left()
        due = began + _SECONDS_BETWEEN_INFOS
        searcher = self._searcher_for(int(min(limits.room, most, MAX_SIMULATIONS)))
        for report in searcher.in_slices(board, SearchLimit(most, seconds)):
            watch.listen(wait=False)
            if watch.is_stopped or watch.seconds_left() <= 0:
                break
            if time.monotonic() >= due:
                tell(report)
                due = time.monotonic() + _SECONDS_BETWEEN_INFOS
        best = tell(report)
        watch.listen(wait=True)
        return best


class _Watch:
    """Follows the clock and the GUI's commands during one search."""

    def __init__(
        self, limits: Limits, began: float, inbox: Inbox, say: Callable[[str], None]
    ) -> None:
        self._limits, self._began, self._inbox, self._say = limits, began, inbox, say
        self.is_stopped = False

    def seconds_left(self) -> float:
        if self._is_open_ended():
            return math.inf
        return max(self._began + self._limits.seconds - time.monotonic(), 0)

    def listen(self, wait: bool) -> None:
        """With `wait`, until the move may be sent."""
        while not self.is_stopped:
            command = self._inbox.next_for_a_search(wait and self._is_open_ended())
            if command is None:
                self.is_stopped = self._is_open_ended() and self._inbox.has_moved_on()
                return
            if command.name == "isready":
                self._say("readyok")
            elif command.name == "ponderhit":
                self._limits, self._began = (
                    self._limits._replace(is_pondering=False),
                    command.arrival,
                )
            else:
                self.is_stopped = True

    def _is_open_ended(self) -> bool:
        return self._limits.is_infinite or self._limits.is_pondering
