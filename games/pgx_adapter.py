"""pgx's two-player games of perfect information and no chance. It needs the pgx extra."""

import functools
import importlib
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from games import _pgx_text
from paxzero.kit import TwoPlayerGame, UserError, did_you_mean

# With the most moves that pgx lets each game have
_GAMES = {
    "animal_shogi": 256,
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
    "has only one player": ("2048", "minatar"),
    "has dice": ("backgammon",),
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
                f"pgx's {name} {reason}. paxzero needs two players, perfect information and no "
                f"chance: {', '.join(_GAMES)}."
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

    def __init__(self, name: str = "chess") -> None:
        super().__init__()
        self.game_name = name.lower()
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

    def parse_action(self, text: str) -> int:
        if self.game_name == "chess":
            return _pgx_text.parse_chess_move(self._state(), text)
        return int(text)

    def format_action(self, action: int) -> str:
        if self.game_name == "chess":
            return _pgx_text.format_chess_move(self._state(), action)
        return str(action)

    def render(self, last_action: int | None = None) -> str:
        return _pgx_text.draw(self.game_name, self._state(), _look(self), int(self.player))

    def default_settings(self) -> dict[str, Any]:
        if _rules(self.game_name)[1].observation.size < _LARGE_OBSERVATION:
            return {}
        return {"num_games": 32, "batch_size": 128, "num_simulations": 8}


@jax.jit
def _look(env: PgxGame) -> jax.Array:
    return env.observation()
