"""`paxzero new-game`."""

import importlib.util
import keyword
import re
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.cli.options import NewGameOptions
from paxzero.storage import files

_GAME = '''\
"""Take turns to claim a cell, and get three in a row. Or gamble, and maybe steal a cell."""

from games.env import PlainGame

SIZE = 4
CELLS = [(row, column) for row in range(SIZE) for column in range(SIZE)]


class {name}(PlainGame):
    def __init__(self):
        self.board = [["."] * SIZE for _ in range(SIZE)]
        self.turn = "X"

    def legal_moves(self):
        """Any values will do: tuples, text, enums, frozen dataclasses."""
        return [
            ("claim" if self.board[row][column] == "." else "steal", row, column)
            for row, column in CELLS
            if self.board[row][column] != self.turn
        ]

    def play(self, move):
        kind, row, column = move
        if kind == "claim" or self.chance([1, 2, 3, 4, 5, 6]) >= 5:
            self.board[row][column] = self.turn
        self.turn = "O" if self.turn == "X" else "X"

    def current_player(self):
        return 0 if self.turn == "X" else 1

    def result(self):
        """None while the game goes on. Then a number for each player."""
        for mark, results in (("X", (1, -1)), ("O", (-1, 1))):
            own = {{(row, column) for row, column in CELLS if self.board[row][column] == mark}}
            for row, column in own:
                for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                    if {{(row - down, column - right), (row + down, column + right)}} <= own:
                        return results
        return None if any("." in row for row in self.board) else (0, 0)
'''
_TEST = """\
import random

from {module} import {name}


def test_three_in_a_row_win():
    game = {name}()
    for cell in [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)]:
        assert game.result() is None
        game.play(("claim", *cell))
    assert game.result() == (1, -1)


def test_random_games_end():
    for _ in range(100):
        game = {name}()
        while game.result() is None:
            game.play(random.choice(game.legal_moves()))
        assert sum(game.result()) == 0
"""


def main(options: NewGameOptions) -> None:
    """Write the two files into the working directory, and say what to do next."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", options.name.removesuffix(".py"))
    words = re.split(r"[\s_-]+", spaced.replace("'", "").strip())
    module, name = "_".join(words).lower(), "".join(word.capitalize() for word in words)
    if not (module.isidentifier() and name.isidentifier()) or any(
        map(keyword.iskeyword, (module, name))
    ):
        raise UserError(f"{options.name!r} cannot name a Python file. Give a name such as my_game.")
    texts = {Path(f"{module}.py"): _GAME, Path(f"test_{module}.py"): _TEST}
    for path in texts:
        if path.exists():
            raise UserError(f"{path} already exists. Give another name.")
    if importlib.util.find_spec(module):
        raise UserError(f"{module}.py would hide the module {module}. Give another name.")
    for path, text in texts.items():
        with files.new_file(path, force=False) as file:
            file.write(text.format(module=module, name=name).encode())
    game = f"{module}.{name}"
    print(
        f"Wrote {module}.py and test_{module}.py. Change the rules to yours, and then:\n"
        f"  python -m pytest test_{module}.py\n  paxzero check-game {game}\n"
        f"  paxzero train --game {game} --minutes 1\n  paxzero play --game {game}"
    )
