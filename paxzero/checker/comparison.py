"""Plays the same random games by two sets of rules, such as a game and its port to JAX."""

import time
from dataclasses import replace
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from paxzero.checker.findings import Finding, Rule
from paxzero.game.compiled_game import Enviroment, game_type, num_outcomes
from paxzero.study.playouts import Facts, GameRunner, random_moves

_MOST_GAMES = 4096
_SECONDS = 5


class Comparison(NamedTuple):
    """`seconds_per_move` are the first game's and the second's."""

    finding: Finding | None
    num_games: int
    seconds_per_move: tuple[float, float]


def compare_rules(first: Enviroment, second: Enviroment, seed: int) -> Comparison:
    """Play the same random games in both. Report the first difference, `first`'s value first."""
    size = min(GameRunner(env).num_games for env in (first, second))
    ours, theirs = (GameRunner(env, num_games=size) for env in (first, second))
    speeds = ours.seconds_per_move(), theirs.seconds_per_move()
    for what, ask in (
        ("actions", methodcaller("num_actions")),
        ("outcomes", num_outcomes),
        ("type", lambda env: replace(game_type(env), is_win_or_lose=False)),
    ):
        if ask(first) != ask(second):
            detail = f"They differ in their {what}: {ask(first)} and {ask(second)}."
            return Comparison(Finding(Rule.AGREES, detail), 0, speeds)
    generator, count, deadline = np.random.default_rng(seed), 0, time.monotonic() + _SECONDS
    while count < _MOST_GAMES and (not count or time.monotonic() < deadline):
        count += size
        if difference := _first_difference(ours, theirs, generator):
            return Comparison(difference, count, speeds)
    for what, (a, b) in {
        "observations, which were not compared, have the shapes": (
            runner.start()[1].canonical.shape[1:] for runner in (ours, theirs)
        ),
        "max_num_steps are": (first.max_num_steps(), second.max_num_steps()),
    }.items():
        if a != b:
            finding = Finding(
                Rule.AGREES, f"Their moves do, but their {what} {a} and {b}.", severity="warning"
            )
            return Comparison(finding, count, speeds)
    return Comparison(None, count, speeds)


def _first_difference(
    ours: GameRunner, theirs: GameRunner, generator: np.random.Generator
) -> Finding | None:
    (a, of_a), (b, of_b) = ours.start(), theirs.start()
    going, lines = np.ones(ours.num_games, bool), list[np.ndarray]()
    while going.any():
        for what, (x, y) in _comparable(of_a, of_b, has_moved=bool(lines)).items():
            differs = going & ~np.isclose(x, y, atol=1e-5).reshape(len(x), -1).all(1)
            if differs.any():
                game = int(differs.argmax())
                detail = f"They differ in {what}: {_show(x[game], y[game])}."
                return Finding(Rule.AGREES, detail, tuple(int(line[game]) for line in lines))
        going &= ~of_a.terminated & of_a.legal.any(1)
        going &= len(lines) < min(ours.most_moves, theirs.most_moves)
        lines.append(random_moves(of_a, generator))
        (a, of_a), (b, of_b) = ours.step(a, lines[-1], going), theirs.step(b, lines[-1], going)
    return None


def _comparable(a: Facts, b: Facts, has_moved: bool) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Of a finished game, only the result counts."""

    def while_open(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (x.T * ~a.terminated).T, (y.T * ~a.terminated).T

    pairs = {
        "whether the game is over": (a.terminated, b.terminated),
        "the last move's reward": (a.reward, b.reward),
        "the last move's rewards": (a.rewards, b.rewards),
        "the chance of an outcome": while_open(a.chances, b.chances),
        "whether the mover moves again": while_open(*(has_moved & (f.sign > 0) for f in (a, b))),
        "whether an action is legal": while_open(a.legal, b.legal),
    }
    if a.canonical.shape == b.canonical.shape:
        pairs["the observation"] = while_open(a.canonical, b.canonical)
    return pairs


def _show(x: np.ndarray, y: np.ndarray) -> str:
    place = tuple(np.argwhere(~np.isclose(x, y, atol=1e-5))[0].tolist()) if x.ndim else ()
    return f"{x[place]} and {y[place]}" + f" at {list(place)}" * bool(place)
