"""Go by Tromp and Taylor's area scoring, with suicide and positional superko forbidden."""

import functools
from pathlib import Path
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from games._go_commentary import count
from games._go_inputs import DIRECTIONS, as_observation, chain_planes, eyes, move_planes
from paxzero.kit import Forms, GridGame, View, check_range, grid_symmetries
from paxzero.kit.bitboards import Cells, Shape, choose, difference, no_cells, stack, union, unstack

# The network is the whole cost, so few simulations a move buy many games.
_ON_A_LARGE_BOARD = {
    "agent": "agents.resnet.ResNet",
    "num_games": 64,
    "moves_per_round": 8,
    "rounds_per_iteration": 128,
    "num_simulations": 4,
    "num_considered_actions": 4,
    "shallow_search": False,  # few moves are left at the end, and two passes take two moves to see
    "value_scale": 20,
    "prior_weight": 0.9,
    "opening_moves": 6,
    "exploration": 0.04,
    "td_lambda": 0.9,
    "batch_size": 128,
    "sample_reuse": 1.25,
    "learning_rate": 0.004,
    "weight_decay": 0.04,
    "replay_size": 32768,
    "opening_exploration": 0.7,
    "exploration_sharpness": 0.3,
    "branching": 0,
    "sparring": False,
}
# Up to 9x9, a gated tower learns more in a CPU's minute than the ResNet does.
_GATED_TOWER = {"channels": 32, "gated": True, "tower_only": True, "width": 32, "depth": 1}
_UP_TO_7X7 = _ON_A_LARGE_BOARD | {
    "agent": "agents.game_net.GameNet",
    "agent_args": _GATED_TOWER | {"num_blocks": 4},
    "learning_rate": 0.012,
}
_UP_TO_9X9 = _UP_TO_7X7 | {
    "agent_args": _GATED_TOWER | {"num_blocks": 6},
    # Runs here last millions of positions. Four simulations say little about a position, so the
    # policy keeps more of what earlier searches found, and ownership counts for more.
    "learning_rate": 0.004,
    "prior_weight": 0.97,
    "td_lambda": 0.92,
    "cell_weight": 8,
}
# A GPU computes a far larger ResNet in little more time than the tower. With 56 channels, a
# convolution's 504 inputs are still few enough for the optimiser to rotate.
_UP_TO_9X9_ON_A_GPU = _UP_TO_9X9 | {
    "agent": "agents.resnet.ResNet",
    "agent_args": {"channels": 56, "num_blocks": 8},
    "value_loss": "cross_entropy",
}
# Good play soon settles who wins on a small board, and would then meet nothing new.
_UP_TO_5X5 = {
    "agent": "agents.mlp.ResidualMLP",
    "num_simulations": 8,
    "num_considered_actions": 8,
    "value_scale": 12,
    "prior_weight": 0.7,
    "replay_size": 65536,
    "opening_moves": 6,
    "exploration": 0.3,
    "exploration_sharpness": 0.1,
    "branching": 0,
    "sparring": False,
    "td_lambda": 0.9,
}


class GoGame(GridGame):
    """Black begins. Two passes in a row, or twice as many moves as points, end the game.

    The observation is float16[size, size, 16]. Its first plane has the stones, with a sign for
    each side. docs/games.md lists the others.
    """

    LETTERS = "ABCDEFGHJKLMNOPQRST"  # GTP has no I
    FIRST_ROW_ON_TOP = False
    CAN_PASS = True

    stones: jax.Array  # uint32[2, words]: those of the player to move, then the other's
    history: jax.Array  # uint32[2, words, moves]: the same before each move so far, then zeros
    chains: jax.Array  # uint32[1, words, points]: the chain that each point's stone is part of
    liberties: jax.Array  # int8[points]: those of that chain, counted up to 3
    forbidden: jax.Array  # bool[points], to the player to move
    last_action: jax.Array  # -1 if there is none
    num_moves: jax.Array

    def __init__(self, size: int = 9, komi: float = 7.5) -> None:
        super().__init__()
        check_range("size", size, 2, len(self.LETTERS))
        check_range("komi", komi, -1000, 1000)
        self.shape, self.komi = (size, size), float(komi)
        self.in_self_play = False
        self.reset()

    def reset(self) -> None:
        super().reset()
        points = self.num_actions() - 1
        self.stones = no_cells(self.shape, 2)
        self.history = no_cells(self.shape, 2, self.max_num_steps())
        self.chains = no_cells(self.shape, 1, points)
        self.liberties, self.forbidden, self.last_action, self.num_moves = jax.device_put(
            (np.zeros(points, np.int8), np.zeros(points, bool), np.int32(-1), np.int32(0))
        )

    @property
    def passed(self) -> jax.Array:
        """Was the last move a pass?"""
        return self.last_action == self.num_actions() - 1

    def make_move(self, action: jax.Array) -> jax.Array:
        is_pass = action == self.num_actions() - 1
        now = np.arange(self.max_num_steps()) == self.num_moves
        self.history = jnp.where(now, self.stones[..., None], self.history)[::-1]
        mine, theirs = self._place(action, is_pass)
        self.stones, self.player = stack(theirs, mine), 1 - self.player
        self.num_moves += 1
        self.terminated = (is_pass & self.passed) | (self.num_moves >= self.max_num_steps())
        self.last_action = action
        self.forbidden = self._forbidden(theirs, mine)
        # Flooding nothing takes no time, so only a finished game pays for its score.
        lead = _area_lead(mine.when(self.terminated), theirs.when(self.terminated))
        return self.terminated * jnp.sign(lead + self.mover_sign() * self.komi)

    def _place(self, action: jax.Array, is_pass: jax.Array) -> tuple[Cells, Cells]:
        """Bring the chains and liberties up to date, and give both sides' stones after the move."""
        (mine, theirs), (chains,) = (unstack(self.shape, a) for a in (self.stones, self.chains))
        stone = Cells.each(self.shape).pick(action).when(~is_pass)
        points = list(jnp.asarray(_neighbours(self.shape)).at[action].get(mode="clip"))
        touched = [chains.pick(point).when(~is_pass) for point in points]
        merged = stone | (union(touched) & mine)
        in_atari = (c.when(self.liberties[p] == 1) for c, p in zip(touched, points, strict=True))
        captured = union(in_atari) & theirs
        mine, theirs = mine | stone, theirs - captured
        # On the stored form, since XLA does not vectorise the stacking of long words
        survivors = self.chains & ~stack(captured)[..., None]
        self.chains = jnp.where(merged.to_mask(), stack(merged)[..., None], survivors)
        (chains,) = unstack(self.shape, self.chains)
        liberties = (chains.neighbours(DIRECTIONS) - (mine | theirs)).count()
        self.liberties = jnp.minimum(liberties, 3).astype(jnp.int8)
        return mine, theirs

    def _has_air(self, mine: Cells, theirs: Cells) -> jax.Array:
        """bool[points]: the empty ones where a stone of mine would end up with a liberty."""
        empty = ~(mine | theirs).to_mask()
        # Next to an empty point, a chain of mine with liberties to spare, or a capture
        helps = empty | (mine.to_mask() == (self.liberties > 1))
        adjacent = np.eye(len(empty), dtype=np.float32)[_neighbours(self.shape)].max(1)
        np.fill_diagonal(adjacent, 0)
        return empty & (helps @ adjacent > 0)

    def _repeats(self, mine: Cells, theirs: Cells) -> jax.Array:
        """bool[points]: where a stone of mine would bring back an earlier board.

        That board has my stones and one more, and lacks only stones of theirs that are enclosed
        by mine on it. This is exact, where comparing hashes would not be.
        """
        my_old, their_old = unstack(self.shape, self.history)
        added, removed = my_old - mine, theirs - their_old
        escapes = removed.neighbours(DIRECTIONS) - (removed | my_old)
        mismatch = (mine - my_old) | (their_old - theirs) | escapes
        nowhere = len(self.forbidden)
        points = jnp.where((added.count() == 1) & ~mismatch.any(), added.only_cell(), nowhere)
        return (
            jnp.zeros(nowhere, bool).at[points].set(True, mode="drop", wrap_negative_indices=False)
        )

    def with_turn_handed_over(self) -> Self:
        """The same board with the other player to move, and no pass behind it."""
        mine, theirs = unstack(self.shape, self.stones)
        other = self.replace(
            stones=stack(theirs, mine),
            history=self.history[::-1],
            player=1 - self.player,
            last_action=jnp.int32(-1),
            terminated=self.num_moves >= self.max_num_steps(),
        )
        return other.replace(forbidden=other._forbidden(theirs, mine))

    def _forbidden(self, mine: Cells, theirs: Cells) -> jax.Array:
        return ~self._has_air(mine, theirs) | self._repeats(mine, theirs)

    def adjustable_arguments(self) -> tuple[str, ...]:
        return ("komi",)

    def standard_rules(self) -> dict[str, Any]:
        return {"name": "Go", "size": self.shape[0], "komi": float(self.komi)}

    def score(self) -> jax.Array:
        """Black's lead, after komi, if the game ended now. No stone counts as dead."""
        return self.mover_sign() * _area_lead(*unstack(self.shape, self.stones)) - self.komi

    def score_lead(self) -> jax.Array:
        return self.score()

    def cell_targets(self) -> jax.Array:
        """int8[size, size]: once the game is over, 1 on the mover's points, -1 on the other's."""
        sides = (side.when(self.terminated) for side in unstack(self.shape, self.stones))
        return difference(*_reach(*sides))

    def for_self_play(self) -> Self:
        """Nobody fills an eye of their own or passes early."""
        return self.replace(in_self_play=True)

    def risky_actions(self) -> jax.Array:
        """A pass while behind on the board, where dead stones count, with other moves to make."""
        pointless = self.forbidden | eyes(*unstack(self.shape, self.stones)).to_mask()
        is_behind = self.mover_sign() * self.score() < 0
        return jnp.append(jnp.zeros_like(pointless), is_behind & ~pointless.all())

    def observation(self) -> jax.Array:
        mine, theirs = unstack(self.shape, self.stones)
        is_black = self.player == 0
        return self._planes(choose(is_black, mine, theirs), choose(is_black, theirs, mine), 1)

    def canonical_observation(self) -> jax.Array:
        mine, theirs = unstack(self.shape, self.stones)
        return self._planes(mine, theirs, self.mover_sign())

    def _planes(self, plus: Cells, minus: Cells, black: jax.Array | int) -> jax.Array:
        """`black` is 1 if Black's stones are `plus`, else -1."""
        (chains,) = unstack(self.shape, self.chains)
        planes = [
            *chain_planes(plus, minus, chains),
            black,
            -black * self.komi / 8,
            *move_planes(plus, minus, chains, self.liberties == 1),
            self.forbidden & ~(plus | minus).to_mask(),
            np.arange(len(self.forbidden)) == self.last_action,
            self.passed,
            self.num_moves / self.max_num_steps(),
        ]
        return as_observation(planes, self.shape)

    def max_num_steps(self) -> int:
        return 2 * self.shape[0] * self.shape[1]

    def invalid_actions(self) -> jax.Array:
        if not self.in_self_play:
            return jnp.append(self.forbidden, False)
        pointless = self.forbidden | eyes(*unstack(self.shape, self.stones)).to_mask()
        is_early = (2 * self.num_moves < len(pointless)) & ~self.passed & ~pointless.all()
        return jnp.append(pointless, is_early)

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return grid_symmetries(state, action_weights)

    def captions(self) -> list[str]:
        state = "The last move was a pass." if self.passed else ""
        if self.terminated:
            lead = float(self.score())
            state = (
                f"{'X' if lead > 0 else 'O'} leads by {abs(lead):g}." if lead else "It is level."
            )
        return [f"X is Black, and O gets {self.komi:g} komi. {state}"]

    def board_view(self, last_action: int | None) -> View:
        view = super().board_view(last_action)
        territory = count(self.stone_grid(), self.komi).territory.flat if self.terminated else ()
        for cell, side in zip(view["cells"], territory, strict=False):
            cell["territory"] = int(side < 0) if side else None
        return view

    def title(self) -> str:
        return "Go {}x{}".format(*self.shape)

    def aim(self) -> str:
        return f"End with more stones and territory. White gets {self.komi:g} points of komi."

    def commentary(self, last_action: int | None) -> str:
        if self.terminated:
            return count(self.stone_grid(), self.komi).describe()
        return "Another pass would end the game." if self.passed else ""

    def remarks(self) -> dict[int, str]:
        stones = self.stone_grid()
        has_air = np.asarray(_has_air(self))
        remarks = {
            point: "Ko: a stone there would repeat an earlier board. Play elsewhere first."
            if has_air[point]
            else "A stone there would have no liberty, and would capture nothing."
            for point in np.flatnonzero(self.forbidden & (stones.reshape(-1) == 0)).tolist()
        }
        warning = count(stones, self.komi).warning_before_a_pass(
            int(self.mover_sign()), bool(self.passed)
        )
        return remarks | ({stones.size: warning} if warning else {})

    def default_settings(self) -> dict[str, Any]:
        up_to_9x9 = _UP_TO_9X9 if jax.default_backend() == "cpu" else _UP_TO_9X9_ON_A_GPU
        by_size = {5: _UP_TO_5X5, 7: _UP_TO_7X7, 9: up_to_9x9}
        return next((s for size, s in by_size.items() if self.shape[0] <= size), _ON_A_LARGE_BOARD)


@jax.jit
def _has_air(game: GoGame) -> jax.Array:
    return game._has_air(*unstack(game.shape, game.stones))


def _reach(mine: Cells, theirs: Cells) -> tuple[Cells, Cells]:
    """Each side's stones, and the empty points that reach them."""
    empty = ~(mine | theirs)
    return mine.flood(empty, DIRECTIONS), theirs.flood(empty, DIRECTIONS)


def _area_lead(mine: Cells, theirs: Cells) -> jax.Array:
    """My stones and the empty points that reach only them, less the same for theirs."""
    mine, theirs = _reach(mine, theirs)
    return mine.count() - theirs.count()


@functools.cache
def _neighbours(shape: Shape) -> np.ndarray:
    """int32[points, 4]. A point on the edge stands in for its own missing neighbours."""
    points = np.pad(np.arange(shape[0] * shape[1], dtype=np.int32).reshape(shape), 1, "edge")
    sides = (points[:-2, 1:-1], points[2:, 1:-1], points[1:-1, :-2], points[1:-1, 2:])
    return np.stack(sides, axis=-1).reshape(-1, 4)


class Go5x5(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(5, komi)


class Go7x7(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(7, komi)


class Go9x9(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(9, komi)

    def shipped_model(self) -> Path | None:
        return Path(__file__).with_name("_go_9x9.safetensors") if type(self) is Go9x9 else None


class Go13x13(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(13, komi)


class Go19x19(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(19, komi)
