"""Plays seeded random games beside independent rules, and stops at the first difference.

At every ply it compares the legal moves, the player to move, the end and the result.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
import pyspiel

from games.connect_four import Connect4Game
from games.connect_two import Connect2Game
from games.env import Enviroment
from games.go import Go5x5, Go7x7, Go9x9, Go13x13, Go19x19, GoGame
from games.gomoku import GomokuGame
from games.hex import HexGame
from games.kalah import KalahGame
from games.othello import OthelloGame
from games.tic_tac_toe import TicTacToeGame
from go_reference import ReferenceGo
from paxzero.backend.compiler import jit
from utils import env_step, replicate


class OpenSpielGo:
    """OpenSpiel numbers its rows from the bottom, but a board upside down is the same game.

    It forbids only simple ko, and calls any other repeated board a draw. Here such moves are
    tried on a copy, and left out.
    """

    def __init__(self, size: int) -> None:
        self._state = pyspiel.load_game(f"go(board_size={size},komi=7.5)").new_initial_state()
        self._size = size
        self._seen = {self._board(self._state)}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._state, name)

    @staticmethod
    def _board(state: Any) -> str:
        return "".join(c for c in str(state).split("\n", 1)[1] if c in "XO+")

    def legal_actions(self) -> list[int]:
        *points, passing = self._state.legal_actions()
        boards = (self._board(self._state.child(point)) for point in points)
        return [*(p for p, b in zip(points, boards, strict=True) if b not in self._seen), passing]

    def apply_action(self, action: int) -> None:
        self._state.apply_action(action)
        self._seen.add(self._board(self._state))


class OpenSpielKalah:
    """OpenSpiel numbers the holes of the whole board, where ours are the mover's own."""

    def __init__(self) -> None:
        self._state = pyspiel.load_game("mancala").new_initial_state()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._state, name)

    def legal_actions(self) -> list[int]:
        return sorted((hole - 1) % 7 for hole in self._state.legal_actions())

    def apply_action(self, action: int) -> None:
        self._state.apply_action(action + 1 + 7 * self._state.current_player())


def _open_spiel(name: str) -> Callable[[], Any]:
    return lambda: pyspiel.load_game(name).new_initial_state()


class Pairing(NamedTuple):
    ours: Callable[[], Enviroment]
    oracle: Callable[[], Any]


partial = functools.partial
PAIRINGS = {
    "connect_two": Pairing(Connect2Game, _open_spiel("mnk(m=4,n=1,k=2)")),
    "tic_tac_toe": Pairing(TicTacToeGame, _open_spiel("tic_tac_toe")),
    "connect_four": Pairing(Connect4Game, _open_spiel("connect_four")),
    "connect_four_3x5": Pairing(
        partial(Connect4Game, 3, 5), _open_spiel("connect_four(rows=3,columns=5)")
    ),
    "connect_four_9x4": Pairing(
        partial(Connect4Game, 9, 4), _open_spiel("connect_four(rows=9,columns=4)")
    ),
    "gomoku": Pairing(GomokuGame, _open_spiel("gomoku(size=9)")),
    "gomoku_6x11": Pairing(partial(GomokuGame, 6, 11), _open_spiel("mnk(m=11,n=6,k=5)")),
    "hex": Pairing(HexGame, _open_spiel("hex(board_size=7)")),
    "hex_11": Pairing(partial(HexGame, 11), _open_spiel("hex(board_size=11)")),
    "othello": Pairing(OthelloGame, _open_spiel("othello")),
    "kalah": Pairing(KalahGame, OpenSpielKalah),
    "go_5x5": Pairing(Go5x5, partial(OpenSpielGo, 5)),
    "go_7x7": Pairing(Go7x7, partial(OpenSpielGo, 7)),
    "go_9x9": Pairing(Go9x9, partial(OpenSpielGo, 9)),
    "go_13x13": Pairing(Go13x13, partial(OpenSpielGo, 13)),
    "go_19x19": Pairing(Go19x19, partial(OpenSpielGo, 19)),
    "go_3x3_reference": Pairing(partial(GoGame, 3, 0), partial(ReferenceGo, 3, 0)),
    "go_5x5_reference": Pairing(partial(Go5x5, 2), partial(ReferenceGo, 5, 2)),
}


class DisagreementError(Exception):
    """Says what differs, and after which actions."""


def _step(env: Any, action: jax.Array) -> tuple[Any, ...]:
    env, reward = env_step(env, action)
    return env, (~env.invalid_actions(), env.is_terminated(), env.current_player(), reward)


def compare(pairing: Pairing, num_games: int, seed: int = 0) -> dict[str, Any]:
    """The number of moves compared, and the first player's wins, draws and losses."""
    start: Any = pairing.ours()
    games, step = replicate(start, num_games), jit(jax.vmap(_step))
    generator = np.random.default_rng(seed)
    oracles = {index: pairing.oracle() for index in range(num_games)}
    moves: list[list[int]] = [[] for _ in oracles]
    legal = np.tile(~np.asarray(jax.jit(type(start).invalid_actions)(start)), (num_games, 1))
    player, results = np.zeros(num_games, int), []

    def expect(index: int, what: str, ours: Any, theirs: Any) -> None:
        if ours != theirs:
            raise DisagreementError(f"{what}: {ours} and not {theirs}, after {moves[index]}")

    while oracles:
        actions = np.zeros(num_games, np.int32)
        for i, oracle in oracles.items():
            choices = oracle.legal_actions()
            expect(i, "legal moves", np.flatnonzero(legal[i]).tolist(), choices)
            expect(i, "player to move", player[i], oracle.current_player())
            actions[i] = choices[generator.integers(len(choices))]
            moves[i].append(int(actions[i]))
            oracle.apply_action(moves[i][-1])
        games, facts = step(games, actions)
        mover, (legal, over, player, reward) = player, jax.device_get(facts)
        for i, oracle in list(oracles.items()):
            expect(i, "end", over[i], oracle.is_terminal())
            expect(i, "reward", reward[i], oracle.returns()[mover[i]])
            if over[i]:
                results.append(oracles.pop(i).returns()[0])
    tally = {name: results.count(n) for name, n in (("wins", 1), ("draws", 0), ("losses", -1))}
    return {"games": num_games, "moves": sum(map(len, moves)), **tally}
