"""GNU Backgammon at 0-ply, cubeless, as a player of games.backgammon."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from benchmarks.judges.engines import find_program
from paxzero.arena.players import Player
from paxzero.notation.history import History

# It runs inside gnubg. A match to one point has no cube, and counts a gammon as a plain win.
_SCRIPT = """
import json, sys
cube = gnubg.cubeinfo(1, -1, 1, 1, (0, 0), 0, 0)
context = {"cubeful": 0, "plies": 0, "deterministic": 1, "prune": 0, "noise": 0.0}
for line in sys.stdin:
    board, dice = json.loads(line)
    print("MOVE", json.dumps(gnubg.findbestmove(board, cube, context, tuple(dice))), flush=True)
"""
_PASS = 150


class GnubgPlayer(Player):
    """It chooses a whole turn at once, and is then asked for its steps one by one."""

    name = "gnubg 0-ply"

    def __enter__(self) -> Self:
        program = find_program("gnubg")
        self._turns: dict[str, list[int]] = {}
        self._folder = tempfile.TemporaryDirectory()
        (script := Path(self._folder.name, "moves.py")).write_text(_SCRIPT)
        command = [program, "--tty", "--quiet", "--no-rc", "--python", str(script)]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()
        self._folder.cleanup()

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        return [self._next_step(game) for game in games]

    def _next_step(self, game: History) -> int:
        legal = game[-1].legal
        if legal[_PASS]:
            return _PASS
        rolled = next(i for i in range(len(game) - 1, 0, -1) if game[i - 1].is_chance)
        start, done = game[rolled].env, len(game) - 1 - rolled
        point, target = self._best_turn(start.board, start.dice)[done]
        # It names no die, and bears off with the smallest that will do.
        dice = [point - target] if target > 0 else range(point, 7)
        return next(a for a in (6 * (point - 1) + die - 1 for die in dice) if legal[a])

    def _best_turn(self, board: np.ndarray, dice: np.ndarray) -> list[tuple[int, int]]:
        assert self._process.stdin and self._process.stdout
        sides = [side.clip(0)[1:].tolist() for side in (-board[::-1], board)]
        roll = np.repeat(np.arange(1, 7), dice)[[-1, 0]].tolist()
        if (question := json.dumps([sides, roll])) not in self._turns:
            print(question, file=self._process.stdin, flush=True)
            answer = next(line for line in self._process.stdout if line.startswith("MOVE"))
            self._turns[question] = json.loads(answer.removeprefix("MOVE"))
        numbers = self._turns[question]
        return list(zip(numbers[::2], numbers[1::2], strict=True))
