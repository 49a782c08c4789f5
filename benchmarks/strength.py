"""Trains Connect Four, then counts its mistakes on solved positions.

Flags that it does not know go to train_agent.py.
"""

import argparse
import json
import random
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from paxzero.analysis.analyst import Analyst
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.notation.written_moves import WrittenPosition, set_up, typed_position
from paxzero.storage.models import Model, open_model
from paxzero.storage.run_folder import RunFolder
from solved_positions import SolvedPosition, make_positions, read_positions, write_positions
from training_run import train

GAME = "games.connect_four.Connect4Game"
_POINTS_ON_A_CURVE = 6


def mistakes(
    model: Model, positions: Sequence[SolvedPosition], num_simulations: int
) -> dict[str, float]:
    """The percentage of mistakes in each set, and in `all`."""
    analyst = Analyst(model, num_simulations, len(positions))
    written = [typed_position(p.moves, f"position {p.moves}") for p in positions]
    wrong = defaultdict(list)
    answers = analyst.analyze(set_up(analyst.referee, written))
    for position, answer in zip(positions, answers, strict=True):
        for name in ("all", position.set):
            wrong[name].append(answer.action is None or position.is_mistake(answer.action))
    return {name: round(100 * statistics.mean(flags), 2) for name, flags in wrong.items()}


def wins_against_solver(model: Model, num_games: int) -> int:
    """Moving first at 600 simulations. The solver picks at random among its best-scored moves."""
    import bitbully

    solver, generator = bitbully.BitBully(), random.Random(0)
    analyst = Analyst(model, 600, num_games)
    games: list[list[int]] = [[] for _ in range(num_games)]
    wins = 0
    while games:
        written = [WrittenPosition([str(move) for move in game], "a game") for game in games]
        for game, answer in zip(
            games, analyst.analyze(set_up(analyst.referee, written)), strict=True
        ):
            assert answer.action is not None
            game.append(answer.action)
            board = bitbully.Board(game)
            wins += board.has_win()
            if not board.is_game_over():
                scores = solver.score_all_moves(board)
                best = max(scores.values())
                game.append(generator.choice([c for c in sorted(scores) if scores[c] == best]))
        games = [game for game in games if not bitbully.Board(game).is_game_over()]
    return wins


def learning_curve(folder: RunFolder, positions: Sequence[SolvedPosition]) -> list[dict[str, Any]]:
    """Mistakes at 0 and 64 simulations, at iterations that lie closer together early on."""
    log = [json.loads(line) for line in folder.metrics_path.read_text().splitlines()]
    steps = range(_POINTS_ON_A_CURVE)
    curve = []
    for index in sorted({round(len(log) ** (step / steps[-1])) - 1 for step in steps}):
        model = open_model(folder.weights_path(log[index]["iteration"]), ModelOptions())
        point = {str(count): mistakes(model, positions, count)["all"] for count in (0, 64)}
        curve.append({"minutes": round(log[index]["seconds"] / 60, 2), "mistakes": point})
    return curve


def plot(runs: Sequence[dict[str, Any]], path: Path) -> None:
    """One line a run for each number of simulations."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for run in runs:
        minutes = [point["minutes"] for point in run["curve"]]
        for count, colour, label in (("0", "C0", "network alone"), ("64", "C1", "64 simulations")):
            shares = [point["mistakes"][count] for point in run["curve"]]
            axes.plot(minutes, shares, f"{colour}.-", label=label if run is runs[0] else None)
    axes.set(xlabel="minutes of training", ylabel="mistakes, %", ylim=(0, None), xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def describe(run: dict[str, Any]) -> str:
    """One run's results as a table."""
    by_count = run["mistakes"]
    facts = [f"{name} {value}" for name, value in run.items() if name not in ("mistakes", "curve")]
    lines = ["  ".join(facts), f"{'simulations':<16}" + "".join(f"{n:>8}" for n in by_count)]
    for name in next(iter(by_count.values())):
        lines.append(f"{name:<16}" + "".join(f"{sets[name]:>7.2f}%" for sets in by_count.values()))
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("positions", type=Path, help="a file as solved_positions.py describes")
    parser.add_argument("--make", type=int, metavar="N", help="first make it, with 3 N positions")
    parser.add_argument("--game", default=GAME, help="a Connect Four whose actions are columns")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--simulations", type=int, nargs="+", default=[0, 64, 600])
    parser.add_argument("--save-path", type=Path, default=Path("runs/strength"))
    parser.add_argument("--runs", type=Path, nargs="+", help="measure these, and train nothing")
    parser.add_argument("--solver-games", type=int, default=0, metavar="N")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="mistakes against training time")
    parser.add_argument("--json", action="store_true")
    options, training_flags = parser.parse_known_args()
    if options.make:
        write_positions(options.positions, make_positions(options.make))
    positions = read_positions(options.positions)

    runs: list[dict[str, Any]] = [{"run": str(path)} for path in options.runs or ()]
    for seed in () if options.runs else options.seeds:
        path = options.save_path / f"seed-{seed}"
        cost = train(
            options.game, path, "--minutes", options.minutes, "--seed", seed, *training_flags
        )
        runs.append({"run": str(path), **cost._asdict()})
    for run in runs:
        model = open_model(run["run"], ModelOptions())
        run["mistakes"] = {str(n): mistakes(model, positions, n) for n in options.simulations}
        if options.solver_games:
            run["wins_against_solver"] = wins_against_solver(model, options.solver_games)
        if options.plot:
            run["curve"] = learning_curve(RunFolder(run["run"]), positions)
    if options.plot:
        plot(runs, options.plot)
    print(json.dumps(runs) if options.json else "\n\n".join(map(describe, runs)))


if __name__ == "__main__":
    try:
        main()
    except (UserError, FileExistsError) as error:
        raise SystemExit(f"Error: {error}") from None
