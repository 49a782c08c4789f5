"""Plays many games quickly, and writes them down as people's collections have them."""

import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.evaluation import predict
from paxzero.game.move_lists import list_moves
from paxzero.game.networks import quickest_form
from paxzero.game.positions import (
    Positions,
    advance,
    legal_actions,
    select_positions,
    start_positions,
)
from paxzero.notation.standard_rules import is_go, standard_rules
from paxzero.search.gumbel import GumbelSettings, gumbel_search
from paxzero.training.precision import at_its_precision

_GAMES_AT_ONCE = 128
_TEMPERATURE = 0.25  # of a policy without search, which training leaves flat


class PlayedGame(NamedTuple):
    """For two players."""

    moves: list[str]
    result: int  # the first player's: 1, 0 or -1


def play(
    env: Enviroment, count: int, agent: pax.Module | None = None, num_simulations: int = 0
) -> list[PlayedGame]:
    """With moves drawn from the `agent`'s search, from its policy alone, or with none at random."""
    start = start_positions(env, _GAMES_AT_ONCE)
    player = agent and quickest_form(at_its_precision(TrainSettings(), agent))

    @functools.partial(jit, with_ynnpack=True)
    def move(player: pax.Module | None, positions: Positions, noise: jax.Array) -> Any:
        if player is None:
            action = jnp.where(legal_actions(positions), noise, -jnp.inf).argmax(-1)
        elif num_simulations:
            search = GumbelSettings(num_simulations, 4, value_scale=30, prior_weight=1)
            action = gumbel_search(player, positions, noise, search).action
        else:
            logits = predict(player, positions, list_moves(positions))[0]
            action = (logits + _TEMPERATURE * noise).argmax(-1)
        after = advance(positions, action).positions
        ended = ~legal_actions(after).any(-1)
        return select_positions(ended, start, after), action, ended, after.past.totals[:, 0]

    names = [env.format_action(action) for action in range(env.num_actions())]
    generator, positions, games = np.random.default_rng(0), start, list[PlayedGame]()
    lines: list[list[str]] = [[] for _ in range(_GAMES_AT_ONCE)]
    while len(games) < count:
        noise = generator.gumbel(size=(_GAMES_AT_ONCE, len(names))).astype(np.float32)
        positions, *step = move(player, positions, noise)
        for row, (action, ended, total) in enumerate(zip(*jax.device_get(step), strict=True)):
            lines[row].append(names[action])
            if ended:
                games.append(PlayedGame(lines[row], int(np.sign(total))))
                lines[row] = []
    return games[:count]


def write(path: Path, game: str, env: Enviroment, games: Sequence[PlayedGame]) -> None:
    """In the format that the ending says. JSON makes a folder, with a file for each game."""
    if path.suffix != ".json":
        header = "id,result,moves\n" * (path.suffix == ".csv")
        path.write_text(header + "".join(_texts(path.suffix, env, games)))
        return
    path.mkdir()
    for number, (moves, result) in enumerate(games):
        record = {"game": game, "result": _score(result), "moves": moves}
        (path / f"{number:09}.json").write_text(json.dumps(record))


def _texts(suffix: str, env: Enviroment, games: Sequence[PlayedGame]) -> Iterator[str]:
    rules = standard_rules(env)
    number_of_game = {"Go": 1, "Othello": 2, "Hex": 11}.get(rules.name)
    for number, (moves, result) in enumerate(games):
        if suffix == ".csv":
            yield f"{number},{_score(result)},{' '.join(moves)}\n"
        elif suffix == ".pgn":
            turns = (f"{i // 2 + 1}. {' '.join(moves[i : i + 2])}" for i in range(0, len(moves), 2))
            tags = f'[Event "{number}"]\n[Result "{_score(result)}"]'
            yield f"{tags}\n\n{' '.join(turns)} {_score(result)}\n\n"
        elif suffix == ".ggf":
            played = "".join(f"{'BW'[i % 2]}[{move[:2]}]" for i, move in enumerate(moves))
            yield f"(;GM[Othello]TY[8]RE[{result:+}]{played};)\n"
        else:
            points = [_point(move, rules.size or 0) for move in moves] if is_go(env) else moves
            played = "".join(f";{'BW'[i % 2]}[{point}]" for i, point in enumerate(points))
            winner = ("0", "B+", "W+")[result]
            yield f"(;FF[4]GM[{number_of_game}]SZ[{rules.size}]RE[{winner}]{played})\n"


def _score(result: int) -> str:
    return ("1/2-1/2", "1-0", "0-1")[result]


def _point(move: str, size: int) -> str:
    """SGF's two letters for a move of Go."""
    if move == "pass":
        return ""
    column, row = "ABCDEFGHJKLMNOPQRST".index(move[0]), size - int(move[1:])
    return chr(ord("a") + column) + chr(ord("a") + row)
