"""Kalah, with six pits a side and four seeds in each."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import TwoPlayerGame, View

_PITS = 6
_STORE = _PITS
_LAP = 2 * _PITS + 1  # sowing skips the other player's store
_HOLES = np.arange(_LAP + 1)
_OWN_PITS = _HOLES < _STORE
_OTHER_PITS = (_HOLES > _STORE) & (_HOLES < _LAP)
# A cheap network, and many shallow searches that look at every pit
_SETTINGS = {
    "agent": "agents.mlp.ResidualMLP",
    "num_considered_actions": 8,
    "opening_moves": 6,
    "opening_exploration": 0.7,
    "exploration_sharpness": 0.3,
    "branching": 0,
    "td_lambda": 0.95,
    "moves_per_round": 16,
    "rounds_per_iteration": 16,
    "replay_size": 65536,
    "batch_size": 512,
    "sample_reuse": 1.5,
    "learning_rate": 0.01,
    "weight_decay": 0.1,
}


class KalahGame(TwoPlayerGame):
    """Actions are the mover's own pits 0 to 5, in sowing order. More seeds win.

    A last seed in the mover's store gives another turn. One in an empty pit of their own takes
    itself and the seeds opposite, if there are any. The game ends when either side's pits are
    empty, and each keeps what is left in theirs.

    The observation is float32[2, 7, 14]: for each side's pits and then its store, the seeds / 8,
    and a 1 in the place of the seeds modulo 13, which says where the last of them would land.
    """

    seeds: jax.Array  # int8[14]: the pits and store of the player to move, then the other's

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.seeds = jax.device_put(np.int8(4) * (_OWN_PITS | _OTHER_PITS))

    def make_move(self, action: jax.Array) -> jax.Array:
        in_hand = self.seeds[action].astype(jnp.int32)
        steps_before = (_HOLES - action - 1) % _LAP
        sown = jnp.where(_HOLES < _LAP, (in_hand - steps_before + _LAP - 1) // _LAP, 0)
        seeds = jnp.where(action == _HOLES, 0, self.seeds) + sown

        last = (action + in_hand) % _LAP
        opposite = _LAP - 1 - last
        captures = (last < _STORE) & (seeds[last] == 1) & (seeds[opposite] > 0)
        taken = captures & ((last == _HOLES) | (opposite == _HOLES))
        seeds = jnp.where(taken, 0, seeds) + (_HOLES == _STORE) * captures * (1 + seeds[opposite])

        own, other = seeds @ _OWN_PITS, seeds @ _OTHER_PITS
        self.terminated = (own == 0) | (other == 0)
        totals = (own + seeds[_STORE], other + seeds[_LAP])
        swept = (_HOLES == _STORE) * totals[0] + (_HOLES == _LAP) * totals[1]
        seeds = jnp.where(self.terminated, swept, seeds).astype(jnp.int8)
        self.seeds = jnp.where(last == _STORE, seeds, _swap_sides(seeds))
        self.player = jnp.where(last == _STORE, self.player, 1 - self.player)
        return self.terminated * jnp.sign(totals[0] - totals[1])

    def observation(self) -> jax.Array:
        return _describe(self._first_player_s_view())

    def canonical_observation(self) -> jax.Array:
        return _describe(self.seeds)

    def num_actions(self) -> int:
        return _PITS

    def max_num_steps(self) -> int:
        return 1000  # far beyond any game that is played to win

    def invalid_actions(self) -> jax.Array:
        return self.seeds[:_PITS] == 0

    def render(self, last_action: int | None = None) -> str:
        """X began. Seeds go anticlockwise, and each side's pit numbers are in parentheses."""
        x, o = np.asarray(self._first_player_s_view()).reshape(2, -1).tolist()

        def row(texts: list[object]) -> str:
            return "".join(f"{text:^5}" for text in texts)

        numbers: list[object] = [f"({pit})" for pit in range(_PITS)]
        lines = [
            f"     {row(numbers[::-1])}",
            f"  O  {row(o[:_PITS][::-1])}",
            row([o[_STORE], *[""] * _PITS, x[_STORE]]),
            f"     {row(x[:_PITS])}  X",
            f"     {row(numbers)}",
            *([] if self.terminated else [f"{'XO'[int(self.player)]} is to move."]),
        ]
        return "\n".join(map(str.rstrip, lines))

    def board_view(self, last_action: int | None) -> View:
        """The player who began has the lower row."""
        lower = [(1 + pit, 1.3) for pit in range(_PITS)] + [(_PITS + 1, 0.65)]
        places = [*lower, *((_PITS + 1 - x, 1.3 - y) for x, y in lower)]
        seeds = np.asarray(self._first_player_s_view()).tolist()
        holes = [
            {"x": x, "y": y, "seeds": count, "is_store": hole in (_STORE, _LAP)}
            | {"territory": int(hole > _STORE)}
            for hole, ((x, y), count) in enumerate(zip(places, seeds, strict=True))
        ]
        movers = places[(_PITS + 1) * int(self.player) :][:_PITS]
        return {
            "style": "pits",
            "sides": ("South", "North"),
            "seat_on_top": 1,
            "box": [-0.7, -1.1, _PITS + 2.4, 3.5],
            "cells": holes,
            "targets": [
                {"action": pit, "x": x, "y": y, "width": 1, "height": 1}
                for pit, (x, y) in enumerate(movers)
            ],
            "lines": [],
            "labels": [
                {"x": x, "y": 2.05 if y else -0.75, "text": str(hole % (_PITS + 1))}
                for hole, (x, y) in enumerate(places)
                if hole not in (_STORE, _LAP)
            ]
            + [
                {"x": places[store][0], "y": 2.05 if store == _STORE else -0.75, "text": name}
                for store, name in ((_STORE, "South"), (_LAP, "North"))
            ],
        }

    def aim(self) -> str:
        return "Sow a pit anticlockwise, and end with more seeds in your store, after your pit 5."

    def effect_of(self, action: int) -> str:
        seeds = np.asarray(self.seeds).tolist()
        in_hand, seeds[action] = seeds[action], 0
        for step in range(1, in_hand + 1):
            seeds[(action + step) % _LAP] += 1
        last = (action + in_hand) % _LAP
        taken = seeds[_LAP - 1 - last] if last < _STORE and seeds[last] == 1 else 0
        return f"capturing {taken} seed{'s' * (taken > 1)}" if taken else ""

    def commentary(self, last_action: int | None) -> str:
        south, north = np.asarray(self._first_player_s_view())[[_STORE, _LAP]]
        return f"South has stored {south}, and North {north}."

    def default_settings(self) -> dict[str, Any]:
        return _SETTINGS

    def _first_player_s_view(self) -> jax.Array:
        return jnp.where(self.player == 0, self.seeds, _swap_sides(self.seeds))


def _swap_sides(seeds: jax.Array) -> jax.Array:
    return jnp.roll(seeds, _PITS + 1)


def _describe(seeds: jax.Array) -> jax.Array:
    counts = seeds.reshape(2, -1, 1)
    return jnp.concatenate([counts / 8, counts % _LAP == np.arange(_LAP)], -1, jnp.float32)
