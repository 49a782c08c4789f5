"""Trains the games in examples/ with no flag but --minutes, and plays them against a baseline.

The baseline is another checkout of paxzero, trained for as long. Where that has the game built in,
with its hand-made network, it trains that one. Runs that are in --save-path already are used again.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from paxzero.arena.matches import play_games
from paxzero.arena.players import SearchPlayer
from paxzero.backend.processes import usable_cores
from paxzero.base.settings import ModelOptions
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.storage.models import Model, open_model
from paxzero.storage.run_folder import RunFolder
from side_by_side import show
from training_run import THIS_CHECKOUT, start_training, train


class Row(NamedTuple):
    """One match."""

    game: str
    minutes: float
    built_in: str | None = None  # the same rules and actions, for the baseline to train


ROWS = {
    "connect_four": Row("examples.connect_four.ConnectFour", 10, "games.connect_four.Connect4Game"),
    "gomoku": Row("examples.gomoku.Gomoku", 10, "games.gomoku.GomokuGame"),
    "hex": Row("examples.hex.Hex", 10, "games.hex.HexGame"),
    "othello": Row("examples.othello.Othello", 10, "games.othello.OthelloGame"),
    "breakthrough": Row("examples.breakthrough.Breakthrough", 3),
    "ultimate_tic_tac_toe": Row("examples.ultimate_tic_tac_toe.UltimateTicTacToe", 3),
    "clobber": Row("examples.clobber.Clobber", 3),
    "dots_and_boxes": Row("examples.dots_and_boxes.DotsAndBoxes", 3),
    "pentago": Row("examples.pentago.Pentago", 3),
    "amazons": Row("examples.amazons.Amazons", 3),
}
BUILT_IN_ROWS = {
    **{name: Row(row.built_in, 10) for name, row in ROWS.items() if row.built_in},
    "kalah": Row("games.kalah.KalahGame", 10),
    "go": Row("games.go.Go7x7", 10),
}


class InItsOwnGame(SearchPlayer):
    """A model of another class of game with the same actions. It follows the moves in its own."""

    def __init__(self, model: Model, num_simulations: int) -> None:
        super().__init__(str(model.source), model.agent, num_simulations)
        self._referee = Referee(model.env, 64)
        self._boards: dict[tuple[Any, ...], Board] = {(): self._referee.start}

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        lines = [tuple(board.last_action for board in game[1:]) for game in games]
        for length in range(1, max(map(len, lines)) + 1):
            new = [line for line in {line[:length] for line in lines} if line not in self._boards]
            before = [self._boards[line[:-1]] for line in new]
            after = self._referee.play(before, [int(line[-1] or 0) for line in new])
            self._boards.update(zip(new, after, strict=True))
        boards = [self._boards[line] for line in lines]
        if not all(
            np.array_equal(a.legal, b[-1].legal) for a, b in zip(boards, games, strict=True)
        ):
            raise SystemExit(f"{self.name} plays by other rules.")
        return super().choose([[board] for board in boards], generator)


def points_in_a_match(
    ours: Model, theirs: Model, num_games: int, num_simulations: int
) -> np.ndarray:
    """Ours, [openings, 2], in the arena's games. Each opening is played from both sides."""
    players = [InItsOwnGame(model, num_simulations) for model in (ours, theirs)]
    games = play_games(ours.env, players, num_games + num_games % 2, seed=0)
    return np.reshape([g.points() for g in sorted(games, key=lambda game: game.number)], (-1, 2))


def match(ours: Model, theirs: Model, num_games: int, num_simulations: int) -> dict[str, Any]:
    """Our score, and its wins, draws and losses."""
    points = points_in_a_match(ours, theirs, num_games, num_simulations).ravel().tolist()
    counts = {name: points.count(n) for name, n in (("wins", 1), ("draws", 0.5), ("losses", 0))}
    return {"score": round(100 * float(np.mean(points)), 1), **counts}


def trained(game: str, minutes: float, parent: Path, baseline: Path | None = None) -> Model:
    """By this checkout or by the `baseline`, unless that run is in the folder `parent` already."""
    folder = _folder(game, minutes, parent, baseline)
    return trained_in(folder, game, "--minutes", minutes, checkout=baseline or THIS_CHECKOUT)


def trained_in(folder: Path, game: str, *flags: object, **how: Any) -> Model:
    """The run in `folder`. If there is none, `train` makes it with these arguments."""
    if not folder.exists():
        train(game, folder, *flags, **how)
    return open_model(folder, ModelOptions())


def train_at_once(games: tuple[str, str], minutes: float, parent: Path, baseline: Path) -> None:
    """Ours and the baseline's, on a core each. A noisy machine then slows both alike."""
    processes, cores = [], usable_cores()[:2]
    if len(cores) < 2:
        raise SystemExit("--at-once needs two cores.")
    for game, checkout, core in zip(games, (None, baseline), cores, strict=True):
        if not (folder := _folder(game, minutes, parent, checkout)).exists():
            code = checkout or THIS_CHECKOUT
            processes.append(start_training(game, folder, "--minutes", minutes, checkout=code))
            psutil.Process(processes[-1].pid).cpu_affinity([core])
    if any([process.wait() for process in processes]):
        raise SystemExit("Training failed.")


def _folder(game: str, minutes: float, parent: Path, baseline: Path | None) -> Path:
    return parent / f"{'baseline' if baseline else 'ours'}-{game}-{minutes:g}"


def positions_played(model: Model) -> int:
    """By the run that it comes from."""
    return RunFolder(model.source.parent).read_metrics()[-1]["positions"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("baseline", type=Path, help="a checkout, such as `git worktree add` makes")
    parser.add_argument("--games", nargs="+", choices=list(ROWS | BUILT_IN_ROWS))
    parser.add_argument("--built-in", action="store_true", help="both train the built-in games")
    parser.add_argument(
        "--at-once", action="store_true", help="both train together, on a core each"
    )
    parser.add_argument("--minutes", type=float, help="in place of each game's own 3 or 10")
    parser.add_argument("--num-games", type=int, default=200)
    parser.add_argument("--num-simulations", type=int, default=32)
    parser.add_argument("--save-path", type=Path, default=Path("runs/own_games"))
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    parent = options.save_path / "at_once" if options.at_once else options.save_path
    rows, results = BUILT_IN_ROWS if options.built_in else ROWS, []
    for name in set(options.games or ()) - set(rows):
        parser.error(f"{name} is not among {', '.join(rows)}. See --built-in.")
    for name in options.games or rows:
        game, minutes, built_in = rows[name]
        minutes, their_game = options.minutes or minutes, built_in or game
        if options.at_once:
            train_at_once((game, their_game), minutes, parent, options.baseline)
        ours = trained(game, minutes, parent)
        theirs = trained(their_game, minutes, parent, options.baseline)
        result = match(ours, theirs, options.num_games, options.num_simulations)
        counts = {
            "positions": positions_played(ours),
            "baseline_positions": positions_played(theirs),
        }
        results.append({"game": name, "minutes": minutes, **result, **counts})
    show(results, options.json)


if __name__ == "__main__":
    main()
