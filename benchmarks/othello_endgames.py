"""Where an Othello model goes wrong: a match, with its last moves checked by an exact solver."""

import argparse
import contextlib
import itertools
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engines import OpenSpielPlayer, Setup
from greedy_othello import GreedyPlayer, discs
from othello_solver import outcome
from paxzero.arena.matches import Game, play_games
from paxzero.arena.players import Player, SearchPlayer
from paxzero.base.settings import ModelOptions
from paxzero.notation.referee import Board
from paxzero.search.bounds import may_exceed
from paxzero.storage.models import open_model
from side_by_side import show

_GAME = "games.othello.OthelloGame"


class Choice(NamedTuple):
    """One of the model's last moves. Outcomes are 1, 0 or -1 for the model."""

    board: Board
    before: int
    after: int


def empty_cells(board: Board) -> int:
    return 64 - sum(discs(board)).bit_count()


def last_choices(game: Game, most_empty: int) -> list[Choice]:
    """Those of player 0."""
    return [
        Choice(board, outcome(*discs(board)), -outcome(*discs(after)))
        for board, after in itertools.pairwise(game.history)
        if game.seats[board.player] == 0 and empty_cells(board) <= most_empty
    ]


def verdict(game: Game, choices: list[Choice]) -> str:
    """Why player 0 did not win, if it did not."""
    if game.points() == 1:
        return "won"
    if not all(discs(game.history[-1])):
        return "wiped_out"
    return "thrown_away" if any(c.after < c.before for c in choices) else "behind_earlier"


def by_empty_cells(player: SearchPlayer, choices: list[Choice]) -> list[dict[str, Any]]:
    """For the positions that are not lost: how many the search proves, and its mistakes."""
    choices = [choice for choice in choices if choice.before >= 0]
    if not choices:
        return []
    results = player.search([[choice.board] for choice in choices], np.random.default_rng(0))
    counts: dict[int, Counter[str]] = {}
    for choice, result in zip(choices, results, strict=True):
        proven, wrong = not may_exceed(result.upper, result.lower), choice.after < choice.before
        counts.setdefault(empty_cells(choice.board), Counter()).update(
            positions=1, proven=proven, mistakes=wrong, proven_and_wrong=proven and wrong
        )
    return [{"empty": n, **{k: int(v) for k, v in counts[n].items()}} for n in sorted(counts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model", type=Path)
    parser.add_argument("--simulations", type=int, default=64)
    other = parser.add_mutually_exclusive_group()
    other.add_argument("--rollouts", type=int, help="play OpenSpiel's MCTS, and not itself")
    other.add_argument("--greedy", action="store_true", help="play one who grabs discs")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--empty", type=int, default=12, help="cells, from which on it is checked")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    model = open_model(options.model, ModelOptions(game=_GAME))
    player = SearchPlayer("model", model.agent, options.simulations)
    with contextlib.ExitStack() as running:
        opponent: Player = GreedyPlayer() if options.greedy else player
        if options.rollouts:
            opponent = OpenSpielPlayer("othello", Setup(model.env, options.rollouts, running))
        games = list(play_games(model.env, [player, opponent], options.games, seed=0))
    choices = [last_choices(game, options.empty) for game in games]
    endings = Counter(map(verdict, games, choices))
    show([endings, *by_empty_cells(player, list(itertools.chain(*choices)))], options.json)


if __name__ == "__main__":
    main()
