"""Openings, random or from a file, without which two networks would repeat one game."""

import math
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.base.errors import Notice
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.game_type import GameType
from paxzero.notation.history import History
from paxzero.notation.records import read_starts
from paxzero.storage.blueprint import GameBlueprint
from paxzero.study.playouts import Facts, GameRunner, random_moves


def needs_openings(game: GameType) -> bool:
    """Chance makes games differ by itself, and a random start would spoil one player's score."""
    return game.num_players > 1 and not game.has_chance


class Openings(NamedTuple):
    """Lines of moves that end no game."""

    lines: np.ndarray  # int[count, moves]
    is_choice: np.ndarray  # bool[count, moves]: was another move legal too?


def random_openings(
    runner: GameRunner, count: int, length: int | None, generator: np.random.Generator
) -> Openings:
    """Of `length` random moves, or else of just enough for `count` different positions.

    A move that is forced in every line is played, and not counted.
    """
    length = 0 if length is None and not needs_openings(runner.game) else length
    cap, size = runner.max_num_steps, runner.num_games
    least, most = (min(1 + cap // 24, 2), max(cap // 3, 1)) if length is None else (length, length)
    num_lines = size * math.ceil((2 * count + 8) / size)
    games = _rows(runner.start(), np.zeros(num_lines, int))
    openings, distinct = (
        Openings(np.zeros((num_lines, 0), int), np.zeros((num_lines, 0), bool)),
        [0],
    )
    for _ in range(cap - 1):
        so_far = openings.is_choice.any(0).sum()
        if so_far >= most or (so_far >= least and len(distinct) >= count):
            break
        positions, facts = games
        actions = random_moves(facts, generator)
        longer = Openings(
            np.column_stack([openings.lines, actions]),
            np.column_stack([openings.is_choice, facts.legal.sum(-1) > 1]),
        )
        batches = [
            runner.step(_rows(positions, rows), actions[rows], np.ones(size, bool))
            for rows in np.arange(num_lines).reshape(-1, size)
        ]
        positions, facts = jax.tree.map(lambda *parts: np.concatenate(parts), *batches)
        going_on = np.flatnonzero(~facts.terminated & facts.legal.any(-1))
        if not len(going_on):
            break
        kept = np.resize(going_on, num_lines)  # copies take the place of the games that ended
        games, openings = _rows(((positions, facts), longer), kept)
        distinct = _one_of_each_position(games[1])
    return _rows(openings, np.resize(distinct, count))


def openings_in(
    path: Path, game: GameBlueprint, env: Enviroment, num_games: int, seed: int
) -> list[History]:
    """Enough for `num_games`, in an order that the `seed` decides. All seats play each."""
    kind = game_type(env)
    count = math.ceil(num_games / kind.num_players)
    found = read_starts(path, game, env, "boards", count, np.random.default_rng(seed))
    if len(found) < count and not kind.has_chance:
        warnings.warn(
            f"{path} has positions for only {len(found) * kind.num_players:,} games, so some begin "
            "alike and may be repeats.",
            Notice,
            stacklevel=1,
        )
    return [found[i % len(found)].boards for i in range(count)]


def _one_of_each_position(facts: Facts) -> list[int]:
    """Two orders of the same moves would lead to the same game, so the positions are compared."""
    seen = zip(facts.canonical, facts.legal, facts.seat, strict=True)
    return list({b"".join(a.tobytes() for a in parts): i for i, parts in enumerate(seen)}.values())


def _rows(tree: Any, rows: np.ndarray) -> Any:
    return jax.tree.map(lambda leaf: np.asarray(leaf)[rows], tree)
