"""A grid of two players' stones as one line of text, for `with_position` and `position_text`."""

import re

import numpy as np

_STONES = dict.fromkeys("XB*", 1) | dict.fromkeys("OW", -1) | dict.fromkeys("-._", 0)


def read_board(text: str, shape: tuple[int, int]) -> tuple[np.ndarray, int | None]:
    """The stones, int8[rows, columns] with 1 and -1, and the player to move if the text says.

    The cells come row by row from the top left: X for the first player, O for the second, and a
    dash or a dot. Then comes X or O for the player to move. Spaces and slashes do not count, nor
    does what follows a semicolon. Raises ValueError for any other text.
    """
    letters, count = re.sub(r"[\s/|,]", "", re.split("[;%]", text)[0]).upper(), shape[0] * shape[1]
    if odd := next((letter for letter in letters if letter not in _STONES), ""):
        raise ValueError(f"It has {odd!r}, and a cell must be X, O or -.")
    values = [_STONES[letter] for letter in letters]
    if len(values) not in (count, count + 1) or values[count:] == [0]:
        raise ValueError(
            f"It has {len(values)} signs, and must have one for each of the {count} cells, and "
            "then X or O for the player to move."
        )
    rows = [row for row in re.split(r"[\s/|]+", re.split("[;%]", text)[0].strip()) if len(row) > 1]
    if len(rows) == shape[1] != shape[0] and {len(row) for row in rows} == {shape[0]}:
        raise ValueError(f"It has {shape[1]} rows of {shape[0]}, not {shape[0]} of {shape[1]}.")
    player = int(values[-1] < 0) if len(values) > count else None
    return np.array(values[:count], np.int8).reshape(shape), player


def player_by_count(stones: np.ndarray) -> int:
    """Who is to move, in a game where each move adds one stone. Raises ValueError if nobody is."""
    if (lead := int(stones.sum(dtype=int))) not in (0, 1):
        raise ValueError("Its numbers of stones do not say who is to move. Add X or O at its end.")
    return lead


def write_board(stones: np.ndarray, player: int, between_rows: str = "/") -> str:
    """Such as `X--/-O-/--- X`, for stones [rows, columns]."""
    rows = ("".join("-XO"[stone] for stone in row) for row in np.asarray(stones, int).tolist())
    return f"{between_rows.join(rows)} {'XO'[player]}"
