"""Plays games on from a position twice, with the same dice: with a kind of move, and without it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paxzero.arena.repeats import Line, line_of
from paxzero.experiments.choices import Choice, legal_moves
from paxzero.experiments.move_kinds import Kind
from paxzero.experiments.progress import Progress
from paxzero.experiments.varied_games import VariedPlayer
from paxzero.models.loading import Model
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import format_move

BATCH_SIZE = 256  # as in a match, whose compiled rules are then used again
_MOST_CANDIDATES = 4  # of the allowed moves, each of which gets a search of its own


class Replay(NamedTuple):
    """In the `choice`, some moves are of the `kind` and some are not."""

    choice: Choice
    kind: Kind
    is_forbidden_later: bool  # to the player who goes without it, wherever they have another move
    seed: tuple[int, ...]  # of the dice


class Endings(NamedTuple):
    """Of a replay's two games."""

    totals_with: tuple[float, ...]
    totals_without: tuple[float, ...]
    line: Line


class _Branch(NamedTuple):
    """One game that goes on from a choice."""

    history: list[Board]  # from after its first move
    player: int
    forbidden: Kind | None
    dice: np.random.Generator
    draws: np.random.Generator  # among moves that are nearly as good


class Replayer:
    """The agent plays every seat."""

    def __init__(self, model: Model, num_simulations: int, progress: Progress) -> None:
        self._referee, self._progress = Referee(model.env, BATCH_SIZE), progress
        self._player = VariedPlayer(model, num_simulations, {})

    def play(self, replays: Sequence[Replay]) -> list[Endings]:
        """Replays of one position share the games that they have in common."""
        self._player.opinions.clear()
        sides = [(replay, is_with) for replay in replays for is_with in (True, False)]
        boards = [replay.choice.board for replay, _ in sides]
        allowed = [_actions(replay.choice.moves, replay.kind, side) for replay, side in sides]
        actions = self._best_among(boards, allowed)
        shared: dict[object, _Branch] = {}
        branches = []
        afters = self._referee.play(boards, actions)
        for (replay, is_with), before, after in zip(sides, boards, afters, strict=True):
            forbidden = replay.kind if replay.is_forbidden_later and not is_with else None
            key = id(before), replay.seed, after.last_action, forbidden
            if key not in shared:
                generators = np.random.default_rng(replay.seed).spawn(2)
                shared[key] = _Branch([after], before.player, forbidden, *generators)
            branches.append(shared[key])
        self._play_to_the_end(list(shared.values()))
        return [
            _endings(replay.choice, taken.history, declined.history)
            for replay, taken, declined in zip(replays, branches[::2], branches[1::2], strict=True)
        ]

    def _play_to_the_end(self, branches: list[_Branch]) -> None:
        while branches := [branch for branch in branches if not branch.history[-1].is_over]:
            self._progress.advance()
            # Chance goes first, so that searches get the largest batches.
            moving = [branch for branch in branches if branch.history[-1].is_chance]
            actions = [branch.history[-1].draw_outcome(branch.dice) for branch in moving]
            if not moving:
                moving, actions = branches, self._choose(branches)
            afters = self._referee.play([branch.history[-1] for branch in moving], actions)
            for branch, after in zip(moving, afters, strict=True):
                branch.history.append(after)

    def _choose(self, branches: Sequence[_Branch]) -> list[int]:
        boards, actions, barred = [branch.history[-1] for branch in branches], [], {}
        for index, result in enumerate(self._player.look_at(boards)):
            history, player, forbidden, _, draws = branches[index]
            actions.append(self._player.pick(history, result, draws))
            board = boards[index]
            is_restricted = forbidden is not None and board.player == player
            if is_restricted and forbidden and forbidden.includes(format_move(board, actions[-1])):
                barred[index] = _actions(legal_moves(board), forbidden, False) or [actions[-1]]
        others = self._best_among([boards[index] for index in barred], list(barred.values()))
        for index, action in zip(barred, others, strict=True):
            actions[index] = action
        return actions

    def _best_among(self, boards: Sequence[Board], allowed: Sequence[list[int]]) -> list[int]:
        """The search's own move if that is allowed, and else the best by a search after each.

        A search says little about the moves that it does not like, and nothing once it has a proof.
        """
        distinct = {id(board): board for board in boards}
        results = dict(zip(distinct, self._player.look_at(list(distinct.values())), strict=True))
        candidates = []
        for board, actions in zip(boards, allowed, strict=True):
            result = results[id(board)]
            order = np.argsort(-(result.visits + result.policy)[actions], kind="stable")
            likeliest = [actions[index] for index in order[:_MOST_CANDIDATES]]
            candidates.append([int(result.action)] if int(result.action) in actions else likeliest)
        pairs = list(zip(map(id, boards), candidates, strict=True))
        moves = list(dict.fromkeys((key, a) for key, some in pairs if len(some) > 1 for a in some))
        afters = self._referee.play([distinct[key] for key, _ in moves], [a for _, a in moves])
        self._player.look_at(afters)
        values = {
            (key, action): self._player.opinions[id(after)].prospects[distinct[key].player]
            for (key, action), after in zip(moves, afters, strict=True)
        }
        return [max(some, key=lambda action: values.get((key, action), 0)) for key, some in pairs]


def _actions(moves: dict[str, int], kind: Kind, are_of_it: bool) -> list[int]:
    return [action for name, action in moves.items() if kind.includes(name) == are_of_it]


def _endings(choice: Choice, taken: History, declined: History) -> Endings:
    """Replays are repeats if they began in one position and went the same way."""
    lines = choice.line, *(line_of([choice.board, *game]) for game in (taken, declined))
    return Endings(taken[-1].totals, declined[-1].totals, Line(*zip(*lines, strict=True)))
