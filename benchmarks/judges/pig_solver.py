"""Pig by value iteration. Arrays are [own points, the other's points, points at stake]."""

import numpy as np

_PRECISION = 1e-6


def _after_a_roll(wins: np.ndarray, if_lost: np.ndarray) -> np.ndarray:
    goal = len(wins)
    padded = np.pad(wins, ((0, 0), (0, 0), (0, 6)), constant_values=1)
    return (if_lost[..., None] + sum(padded[..., face : face + goal] for face in range(2, 7))) / 6


def _options(wins: np.ndarray, other_s_wins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mover's chance after rolling and after holding, from both players' when they move."""
    goal, after_the_turn = len(wins), 1 - other_s_wins[..., 0].T
    held = np.minimum(np.arange(goal)[:, None] + np.arange(goal), goal - 1)
    return _after_a_roll(wins, after_the_turn), after_the_turn[held].swapaxes(1, 2)


def _is_won(goal: int) -> np.ndarray:
    return np.arange(goal)[:, None, None] + np.arange(goal) >= goal


def solve(goal: int) -> tuple[np.ndarray, np.ndarray]:
    """The mover's win chance with perfect play, and where that holds."""
    wins = np.full((goal,) * 3, 0.5, np.float32)
    before = np.zeros_like(wins)
    while np.abs(wins - before).max() > _PRECISION:
        rolling, holding = _options(wins, wins)
        holds = (holding > rolling) & (np.arange(goal) > 0)
        wins, before = np.where(_is_won(goal), 1, np.where(holds, holding, rolling)), wins
    return wins, holds


def first_player_s_chance(first_holds: np.ndarray, second_holds: np.ndarray) -> float:
    """If each holds where its array says."""
    goal = len(first_holds)
    wins, change = [np.full((goal,) * 3, 0.5, np.float32)] * 2, 1.0
    while change > _PRECISION:
        change = 0
        for seat, holds in enumerate((first_holds, second_holds)):
            rolling, holding = _options(wins[seat], wins[1 - seat])
            new = np.where(_is_won(goal), 1, np.where(holds, holding, rolling))
            change, wins[seat] = max(change, np.abs(new - wins[seat]).max()), new
    return float(wins[0][0, 0, 0])
