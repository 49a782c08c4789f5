"""pgx's games of perfect information. It needs the pgx extra."""

import functools
import importlib
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np

from games import _pgx_chess, _pgx_text
from games._chess_fen import Diagram
from games._chess_interface import ChessInterface
from games._chess_notation import Move
from games.game_2048 import TURNED, Game2048, new_tile_chances
from paxzero.kit import TurnGame, TwoPlayerGame, UserError, did_you_mean

# With the most moves that pgx lets each game have
_GAMES = {
    "2048": 100_000,
    "animal_shogi": 256,
    "backgammon": 4000,
    "chess": 512,
    "connect_four": 42,
    "gardner_chess": 256,
    "go_9x9": 162,
    "go_19x19": 722,
    "hex": 122,
    "othello": 128,
    "shogi": 512,
    "tic_tac_toe": 9,
}
_UNFIT = {
    "has chance whose outcomes it does not list": ("minatar",),
    "has hidden information and chance": (
        "bridge_bidding",
        "kuhn_poker",
        "leduc_holdem",
        "mahjong",
        "sparrow_mahjong",
    ),
}
_LARGE_OBSERVATION = 2000


@functools.cache
def _rules(name: str) -> tuple[Any, Any]:
    """pgx's environment and its first state."""
    for reason, names in _UNFIT.items():
        if name.startswith(names):
            raise UserError(
                f"pgx's {name} {reason}. The games that paxzero can take are {', '.join(_GAMES)}."
            )
    if name not in _GAMES:
        advice = did_you_mean(name, _GAMES) or f" The games are {', '.join(_GAMES)}."
        raise UserError(f"The pgx adapter has no game {name!r}.{advice}")
    try:
        pgx = importlib.import_module("pgx")
    except ModuleNotFoundError:
        raise UserError(f"Playing {name} needs pgx. Install it with: pip install pgx") from None
    rules = pgx.make(name)
    return rules, jax.device_get(jax.jit(rules.init)(jax.random.key(0)))


class PgxGame(TwoPlayerGame):
    """The pgx game of this `name`, with pgx's own rules, actions and observation."""

    # The leaves of pgx's state. The observation is left out, since it can dwarf the rest.
    leaves: list[jax.Array]

    def __new__(cls, name: str | int = "chess") -> "PgxGame":
        """Chance and chess take further methods, and so a class of their own."""
        special = _WITH_CHANCE | (_CHESS if cls is PgxGame else {})
        return object.__new__(special.get(str(name).lower(), cls))

    def __getnewargs__(self) -> tuple[str]:
        return (self.game_name,)

    def __init__(self, name: str | int = "chess") -> None:
        super().__init__()
        self.game_name = str(name).lower()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._keep(jax.device_put(jax.tree.map(np.array, _rules(self.game_name)[1])))

    def _keep(self, state: Any) -> None:
        self.leaves = jax.tree.leaves(state.replace(observation=None))

    def _state(self) -> Any:
        start = _rules(self.game_name)[1]
        structure = jax.tree.structure(start.replace(observation=None))
        return jax.tree.unflatten(structure, self.leaves).replace(observation=start.observation)

    def make_move(self, action: jax.Array) -> jax.Array:
        (rules, start), before = _rules(self.game_name), self._state()
        after = rules.step(before, action)
        self._keep(after)
        # pgx's current_player is a seat, drawn at random, and not a colour.
        self.player = (after.current_player != start.current_player).astype(jnp.int8)
        self.terminated = after.terminated | after.truncated
        return after.rewards[before.current_player]

    def observation(self) -> jax.Array:
        """pgx has only the view of the player to move."""
        return self.canonical_observation()

    def canonical_observation(self) -> jax.Array:
        return _rules(self.game_name)[0].observe(self._state())

    def num_actions(self) -> int:
        return len(_rules(self.game_name)[1].legal_action_mask)

    def max_num_steps(self) -> int:
        return _GAMES[self.game_name]

    def invalid_actions(self) -> jax.Array:
        return ~self._state().legal_action_mask

    def render(self, last_action: int | None = None) -> str:
        return _pgx_text.draw(self.game_name, self._state(), _look(self), int(self.player))

    def title(self) -> str:
        return self.game_name.replace("_", " ").capitalize()

    def default_settings(self) -> dict[str, Any]:
        if _rules(self.game_name)[1].observation.size < _LARGE_OBSERVATION:
            return {}
        return {"num_games": 32, "batch_size": 128, "num_simulations": 8}


class _PgxChess(ChessInterface, PgxGame):
    """Moves are written as in UCI. SAN and an action's number are read too."""

    def _diagram(self) -> Diagram:
        return _pgx_chess.diagram_of(self.game_name, self._state())

    def _legal_moves(self, diagram: Diagram) -> dict[int, Move]:
        legal = [] if self.terminated else np.flatnonzero(self._state().legal_action_mask).tolist()
        return {a: _pgx_chess.move_of(self.game_name, diagram, a) for a in reversed(legal)}

    def _last_move(self, last_action: int) -> tuple[int, int]:
        return _pgx_chess.squares_of(self.game_name, 1 - int(self.player), last_action)

    def format_action(self, action: int) -> str:
        is_legal = not self.terminated and self._state().legal_action_mask[action]
        return self.format_uci(action) if is_legal else str(action)

    def standard_rules(self) -> dict[str, Any]:
        return {"name": self.title().removesuffix(" chess")}


class _WithChance(PgxGame):
    """pgx draws inside its own step. Here the draws are moves, made with the parts of that step."""

    draws_due: jax.Array
    step = TurnGame.step
    _module: ClassVar[str]

    def _parts(self) -> Any:
        return importlib.import_module(f"pgx.{self._module}")

    def render(self, last_action: int | None = None) -> str:
        return str(np.asarray(self._state()._board).reshape(4, -1))


class _Pgx2048(_WithChance):
    _module = "play2048"

    def reset(self) -> None:
        super().reset()
        self._keep(self._state().replace(_board=jnp.zeros(16, jnp.int32)))
        self.draws_due = jnp.int32(2)

    def num_players(self) -> int:
        return 1

    def return_range(self) -> tuple[float, float]:
        return Game2048().return_range()

    def chance_probabilities(self) -> jax.Array:
        return new_tile_chances(self._state()._board, self.draws_due > 0)

    def make_move(self, action: jax.Array) -> jax.Array:
        parts, state, is_draw = self._parts(), self._state(), self.draws_due > 0
        order = jnp.asarray(TURNED)[action % 4]
        rows, points = jax.vmap(parts._slide_and_merge)(state._board[order].reshape(4, 4))
        slid, with_tile = (
            state._board.at[order].set(rows.reshape(-1)),
            state._board.at[action // 2].set(1 + action % 2),
        )
        board = jnp.where(is_draw, with_tile, slid)
        legal = parts._legal_action_mask(board.reshape(4, 4))
        self._keep(state.replace(_board=board, legal_action_mask=legal))
        self.draws_due = jnp.where(is_draw, self.draws_due - 1, 1)
        self.terminated = (self.draws_due == 0) & ~legal.any()
        return ~is_draw * points.sum()


class _PgxBackgammon(_WithChance):
    """Outcome 6 * a + b is the dice a + 1 and b + 1. A gammon pays 2, and a backgammon 3."""

    _module = "backgammon"

    def reset(self) -> None:
        super().reset()
        self._keep(self._state().replace(_playable_dice=jnp.full(4, -1, jnp.int32)))
        self.draws_due = jnp.int32(2)  # 2 for the first roll, which is never a double

    def return_range(self) -> tuple[float, float]:
        return -3, 3

    def chance_probabilities(self) -> jax.Array:
        first = (1 - np.eye(6).reshape(-1)) / 30
        return jnp.where(self.draws_due == 2, first, self.draws_due / 36)

    def make_move(self, action: jax.Array) -> jax.Array:
        parts, state, is_draw = self._parts(), self._state(), self.draws_due > 0
        dice = jnp.stack(divmod(action % 36, 6))
        rolled = state.replace(
            _dice=dice,
            _playable_dice=parts._set_playable_dice(dice),
            _played_dice_num=jnp.int32(0),
            legal_action_mask=parts._legal_action_mask(state._board, dice),
        )
        moved = parts._update_by_action(state, action)
        self.terminated = ~is_draw & parts._is_all_off(moved._board)
        passes = ~is_draw & (parts._is_turn_end(moved) | (action < 6))
        turned = moved.replace(
            _board=parts._flip_board(moved._board), _playable_dice=jnp.full(4, -1)
        )
        self._keep(
            jax.tree.map(
                lambda *three: jnp.select([is_draw, passes], list(three[:2]), three[2]),
                rolled,
                turned,
                moved,
            )
        )
        self.player, self.draws_due = (
            jnp.where(passes, 1 - self.player, self.player),
            jnp.int32(passes),
        )
        return self.terminated * parts._calc_win_score(moved._board)


_CHESS = {"chess": _PgxChess, "gardner_chess": _PgxChess}
_WITH_CHANCE = {"2048": _Pgx2048, "backgammon": _PgxBackgammon}


@jax.jit
def _look(env: PgxGame) -> jax.Array:
    return env.observation()
