"""Trains a game with its defaults, then plays a ladder of an outside engine's levels.

Other flags go to train_agent.py.
"""

import argparse
import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import engines
from engines import OpenSpielPlayer, Setup
from paxzero.analysis.analyst import Analyst
from paxzero.arena.matches import play_games
from paxzero.arena.openings import random_openings
from paxzero.arena.players import Concession, Player, SearchPlayer
from paxzero.arena.standings import sum_up
from paxzero.base.settings import ModelOptions
from paxzero.cli.arena import with_progress
from paxzero.storage.models import Model, open_model
from paxzero.study.playouts import GameRunner
from side_by_side import show
from training_run import train


class Row(NamedTuple):
    game: str
    minutes: float
    num_simulations: int
    opponent: Callable[[Setup], Player]
    levels: tuple[int, ...] = (10_000,)
    program: str | None = None
    flags: tuple[str, ...] = ()


_GO, _OTHELLO = "games.go.Go9x9", "games.othello.OthelloGame"
ROWS = {
    "go": Row(_GO, 60, 800, engines.gnu_go, (10,), "gnugo"),
    "katago": Row(_GO, 60, 800, engines.katago, (1, 10, 100), "katago"),
    "grhino": Row(_OTHELLO, 10, 800, engines.grhino, (1, 2, 3, 4, 5), "gtp-rhino"),
    "stockfish": Row(
        "examples.breakthrough.Breakthrough",
        3,
        800,
        engines.fairy_stockfish,
        (1000, 10_000, 100_000),
        "fairy-stockfish",
    ),
    "othello": Row(_OTHELLO, 10, 64, partial(OpenSpielPlayer, "othello")),
    "hex": Row("games.hex.HexGame", 10, 64, partial(OpenSpielPlayer, "hex(board_size=7)")),
    "gomoku": Row("games.gomoku.GomokuGame", 10, 64, partial(OpenSpielPlayer, "gomoku(size=9)")),
    "kalah": Row("games.kalah.KalahGame", 10, 64, partial(OpenSpielPlayer, "mancala")),
    "breakthrough": Row(
        "games.open_spiel_adapter.OpenSpielGame",
        10,
        64,
        partial(OpenSpielPlayer, "breakthrough(rows=6,columns=6)"),
        flags=("--game-args", "name=breakthrough,rows=6,columns=6"),
    ),
}
_DRAWN_FOR_EACH_OPENING, _SIMULATIONS_TO_JUDGE = 4, 32


def balanced_openings(model: Model, count: int, seed: int) -> np.ndarray:
    """int[count, moves]: of many random openings, those that the model finds nearest to even."""
    wanted = _DRAWN_FOR_EACH_OPENING * count
    lines, _ = random_openings(GameRunner(model.env), wanted, None, np.random.default_rng(seed))
    analyst = Analyst(model, _SIMULATIONS_TO_JUDGE, wanted)
    boards = [analyst.referee.start] * wanted
    for actions in lines.T.tolist():
        boards = analyst.referee.play(boards, actions)
    return lines[np.argsort([abs(found.value) for found in analyst.analyze(boards)])[:count]]


def measure(row: Row, path: Path, options: argparse.Namespace) -> list[dict[str, Any]]:
    """A match at each level. Each opening is played once with each colour."""
    model = open_model(path, ModelOptions(game=row.game))
    simulations = row.num_simulations if options.simulations is None else options.simulations
    lines = balanced_openings(model, -(-options.games // 2), options.match_seed)

    def match(level: int) -> dict[str, Any]:
        with contextlib.ExitStack() as running:
            opponent = row.opponent(Setup(model.env, level, running, options.katago_network))
            players = [SearchPlayer(str(path), model.agent, simulations), opponent]
            playing = play_games(model.env, players, options.games, options.match_seed, lines=lines)
            games = list(with_progress(playing, options.games))
        (pair,) = sum_up(players, games).pairs
        won = [game for game in games if game.points() == 1]
        conceded = [game.concession for game in won if game.concession is not None]
        return {
            "model": str(path),
            "simulations": simulations,
            "opponent": opponent.name,
            **{name: getattr(pair, name) for name in ("wins", "draws", "losses", "distinct_games")},
            "wins_moving_first": sum(game.number % 2 == 0 for game in won),
            "wins_by_resignation": conceded.count(Concession()),
            "wins_by_illegal_moves": len(conceded) - conceded.count(Concession()),
            # An engine does not know that the board is then scored as it stands.
            "wins_at_the_move_cap": sum(len(g.history) > model.env.max_num_steps() for g in won),
        }

    return list(map(match, options.levels or row.levels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("row", choices=ROWS)
    parser.add_argument("--minutes", type=float, help="of training; by default the row's")
    parser.add_argument("--save-path", type=Path, help="a new folder; by default runs/outside/ROW")
    parser.add_argument("--models", type=Path, nargs="+", help="measure these, and train nothing")
    parser.add_argument("--simulations", type=int, help="ours; by default the row's")
    parser.add_argument("--levels", "--rollouts", type=int, nargs="+", help="by default the row's")
    parser.add_argument("--katago-network", type=Path, help="such as g170's b6c96")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--match-seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options, training_flags = parser.parse_known_args()
    row = ROWS[options.row]
    if row.program:
        engines.find_program(row.program)  # now, and not after the hour
    if options.row == "katago" and not options.katago_network:
        parser.error("KataGo needs --katago-network.")
    if options.models and training_flags:
        parser.error(f"unrecognized arguments: {' '.join(training_flags)}")
    folder = options.save_path or Path("runs/outside") / options.row
    if not options.models:
        train(
            row.game,
            folder,
            "--minutes",
            options.minutes or row.minutes,
            *row.flags,
            *training_flags,
        )
    paths = options.models or [folder]
    show([result for path in paths for result in measure(row, path, options)], options.json)


if __name__ == "__main__":
    main()
