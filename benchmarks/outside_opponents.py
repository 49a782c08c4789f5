"""Trains a game with its defaults, then plays an engine that paxzero has no part in.

Go meets GNU Go, and the others OpenSpiel's rollout MCTS. Other flags go to train_agent.py.
"""

import argparse
import contextlib
import itertools
import multiprocessing
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from open_spiel_bot import choose_move
from paxzero.arena.engine_player import EnginePlayer
from paxzero.arena.gtp_engine import GtpEngine
from paxzero.arena.matches import play_games
from paxzero.arena.players import Concession, Player, SearchPlayer
from paxzero.arena.standings import sum_up
from paxzero.base.game import Enviroment
from paxzero.base.settings import ModelOptions
from paxzero.boards.history import History
from paxzero.cli.arena import with_progress
from paxzero.storage.models import open_model
from side_by_side import show
from training_run import train


class Row(NamedTuple):
    game: str
    minutes: float
    num_simulations: int
    open_spiel_name: str | None
    flags: tuple[str, ...] = ()


ROWS = {
    "go": Row("games.go.Go9x9", 60, 800, None),
    "othello": Row("games.othello.OthelloGame", 10, 64, "othello"),
    "hex": Row("games.hex.HexGame", 10, 64, "hex(board_size=7)"),
    "gomoku": Row("games.gomoku.GomokuGame", 10, 64, "gomoku(size=9)"),
    "kalah": Row("games.kalah.KalahGame", 10, 64, "mancala"),
    "breakthrough": Row(
        "games.open_spiel_adapter.OpenSpielGame",
        10,
        64,
        "breakthrough(rows=6,columns=6)",
        ("--game-args", "name=breakthrough,rows=6,columns=6"),
    ),
}
_GNU_GO_FLAGS = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class OpenSpielPlayer(Player):
    """Its MCTS, on every core."""

    def __init__(self, game: str, num_simulations: int, pool: ProcessPoolExecutor) -> None:
        self.name = f"OpenSpiel MCTS {num_simulations}"
        self._game, self._num_simulations, self._pool = game, num_simulations, pool

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        moves = [[int(board.last_action or 0) for board in game[1:]] for game in games]
        seeds = generator.integers(2**31, size=len(games)).tolist()
        fixed = map(itertools.repeat, (self._game, self._num_simulations))
        return list(self._pool.map(choose_move, *fixed, moves, seeds))


class GnuGoPlayer(Player):
    """One engine for each core. Which of them gets a position is chance, so matches differ."""

    name = "GNU Go level 10"

    def __init__(self, engines: Sequence[EnginePlayer]) -> None:
        self._engines = engines

    def choose(
        self, games: Sequence[History], generator: np.random.Generator
    ) -> list[int | Concession]:
        waiting, choices = enumerate(games), dict[int, int | Concession]()

        def work(engine: EnginePlayer) -> None:
            for index, game in waiting:
                (choices[index],) = engine.choose([game], generator)

        with ThreadPoolExecutor(len(self._engines)) as threads:
            list(threads.map(work, self._engines))
        return [choices[index] for index in range(len(games))]


@contextlib.contextmanager
def opponent_for(row: Row, env: Enviroment, rollouts: int, seed: int) -> Iterator[Player]:
    """Its processes run until the block ends."""
    with contextlib.ExitStack() as running:
        if row.open_spiel_name:
            pool = ProcessPoolExecutor(_CORES, multiprocessing.get_context("spawn"))
            yield OpenSpielPlayer(row.open_spiel_name, rollouts, running.enter_context(pool))
            return
        command = f"{_find_gnu_go()} {_GNU_GO_FLAGS} --seed {seed + 1}"
        engines = [
            running.enter_context(contextlib.closing(GtpEngine(command, timeout=300)))
            for _ in range(_CORES)
        ]
        yield GnuGoPlayer([EnginePlayer(command, engine, env) for engine in engines])


def _find_gnu_go() -> str:
    program = shutil.which("gnugo") or shutil.which("/usr/games/gnugo")
    if not program:
        raise SystemExit("This needs GNU Go: on Debian, apt-get install gnugo.")
    return program


def measure(row: Row, path: Path, options: argparse.Namespace) -> dict[str, Any]:
    """Each opening is a few random moves, and is played once with each colour."""
    model = open_model(path, ModelOptions(game=row.game))
    simulations = row.num_simulations if options.simulations is None else options.simulations
    with opponent_for(row, model.env, options.rollouts, options.match_seed) as opponent:
        players = [SearchPlayer(str(path), model.agent, simulations), opponent]
        playing = play_games(model.env, players, options.games, options.match_seed)
        games = list(with_progress(playing, options.games))
    (pair,) = sum_up(players, games).pairs
    won = [game for game in games if game.points() == 1]
    conceded = [game.concession for game in won if game.concession is not None]
    return {
        "game": row.game,
        "simulations": simulations,
        "opponent": opponent.name,
        **{name: getattr(pair, name) for name in ("wins", "draws", "losses", "distinct_games")},
        "wins_moving_first": sum(game.number % 2 == 0 for game in won),
        "wins_by_resignation": conceded.count(Concession()),
        "wins_by_illegal_moves": len(conceded) - conceded.count(Concession()),
        # GNU Go does not know that the board is then scored as it stands.
        "wins_at_the_move_cap": sum(len(game.history) > model.env.max_num_steps() for game in won),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("row", choices=ROWS)
    parser.add_argument("--minutes", type=float, help="of training; by default the row's")
    parser.add_argument("--save-path", type=Path, help="a new folder; by default runs/outside/ROW")
    parser.add_argument("--models", type=Path, nargs="+", help="measure these, and train nothing")
    parser.add_argument("--simulations", type=int, help="ours; by default the row's")
    parser.add_argument("--rollouts", type=int, default=10_000, help="OpenSpiel's simulations")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--match-seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options, training_flags = parser.parse_known_args()
    row = ROWS[options.row]
    if not row.open_spiel_name:
        _find_gnu_go()  # now, and not after the hour
    if options.models:
        if training_flags:
            parser.error(f"unrecognized arguments: {' '.join(training_flags)}")
        results = [{"model": str(path), **measure(row, path, options)} for path in options.models]
    else:
        folder = options.save_path or Path("runs/outside") / options.row
        flags = ["--minutes", options.minutes or row.minutes, *row.flags, *training_flags]
        cost = train(row.game, folder, *flags)
        results = [measure(row, folder, options) | cost._asdict()]
    show(results, options.json)


if __name__ == "__main__":
    main()
