"""The default network, for any game. It is built from what the study of that game found.

A tower with weights that all cells share learns local tactics, and an MLP judges the whole
position. Each gives part of an action's logit.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._action_rows import ActionRows, action_rows
from agents._action_scores import ActionScorer
from agents._layers import ColumnDense, leaky_square, with_rough_products
from agents._named_moves import MoveScorer
from agents._other_board import tower_for_board
from agents._structured_inputs import Inputs, guess_seat, network_inputs, reorder, sum_over_cells
from agents._tower import Tower
from paxzero.base.errors import UserError, check_range
from paxzero.game.networks import Context, StructuredNetwork
from paxzero.study.forms import tables_of, take_form
from paxzero.study.structure import Structure, parse_structure

Outputs = tuple[jax.Array, jax.Array, jax.Array]

_PLANES_FOR_THE_MLP = 3  # of the tower's outputs, which it sees cell by cell
_LEAD_SCALE = 16  # enlarges the forecast lead, which is small and one input among hundreds
_MOST_FORMS = 8  # that are averaged
_UNITS_OF_A_MOVE = {True: 16, False: 48}  # with and without a board, whose tower does most
_CELL_SCORES = 2  # that the MLP gives each cell, where moves are named
_SIZE_FOR_GATES = 2
_FEW_NUMBERS = 8  # in an observation


class GameNet(StructuredNetwork):
    """An MLP with `depth` layers of `width` units, and a tower with `num_blocks` of `channels`.

    With 0 channels there is no tower. With `cell_actions`, an action is scored on its cells.
    `gated` blocks are slower, and can learn more. With `tower_only`, the MLP sees only the tower's
    outputs, which suits a board with many planes.
    """

    def __init__(
        self,
        input_dims: Sequence[int],
        num_actions: int,
        structure: Structure,
        width: int = 128,
        depth: int = 2,
        channels: int = 16,
        num_blocks: int = 2,
        cell_actions: bool = True,
        gated: bool = False,
        tower_only: bool = False,
    ) -> None:
        super().__init__()
        check_range("width", width, 1, 4096)
        check_range("depth", depth, 0, 64)
        check_range("channels", channels, 0, 1024)
        check_range("num_blocks", num_blocks, 0, 64)
        self.structure_json, self.structure = _stored_forms(structure)
        self.averages_forms = True
        self.scores_cells = cell_actions and bool(structure.board.grid)

        structure = _rows(self.structure_json).structure
        like = jax.ShapeDtypeStruct((1, *input_dims), jnp.float32)
        inputs = jax.eval_shape(lambda x: network_inputs(structure, x, Context()), like)
        grid, num_cells = structure.board.grid, structure.board.num_cells
        named, others = structure.named_moves, 0 if inputs.others is None else len(inputs.others)
        outputs = (0 if named else _scorer(self.structure_json).num_planes) + 1
        outputs += _PLANES_FOR_THE_MLP
        has_tower = grid and channels
        self.tower = (
            Tower(grid, len(inputs.planes), outputs, channels, num_blocks, gated)
            if has_tower
            else None
        )
        is_direct = not (tower_only and has_tower)
        self.of_inputs = ColumnDense(len(inputs.flat), width, gain=1.5) if is_direct else None
        self.of_colours = ColumnDense(len(inputs.by_colour), width, gain=0.5) if is_direct else None
        seen = _PLANES_FOR_THE_MLP * num_cells + channels + bool(structure.forecast)
        self.of_tower = ColumnDense(seen, width) if has_tower else None
        self.of_others = ColumnDense(others, width, gain=1.5) if others else None
        self.for_cells = ColumnDense(others, channels) if others and has_tower else None
        self.layers = [ColumnDense(width, width, gain=(2 * depth) ** -0.5) for _ in range(depth)]
        # Where stones drop, the MLP scores cells too: for the mover, and for the first player.
        scores = 2 * num_cells if self._drops() else structure.num_actions
        units, of_a_cell = _UNITS_OF_A_MOVE[bool(grid)], _CELL_SCORES + channels * bool(has_tower)
        self.moves = MoveScorer(structure, of_a_cell, units) if named else None
        scores = 2 * units + _CELL_SCORES * num_cells if named else scores
        outputs = _num_value_outputs(structure) + len(structure.action_feature_scales) + scores
        self.head = ColumnDense(width, outputs, gain=0.05)

    @staticmethod
    def sizes_for(structure: Structure, size: float) -> dict[str, int]:
        """Each step of `size` about doubles the weights, and the time."""
        width, depth, channels, num_blocks = _smallest_sizes(structure)
        steps = size - 1
        return {
            "width": 16 * round(width / 16 * 2 ** (0.45 * steps)),
            "depth": depth + round(steps / 2),
            "channels": 4 * round(channels / 4 * 2 ** (0.4 * steps)),
            "num_blocks": num_blocks and max(num_blocks + round(steps), 1),
            "gated": size >= _SIZE_FOR_GATES and channels > 0,
        }

    def __call__(
        self, observation: jax.Array, batched: bool = False, **context: Any
    ) -> tuple[jax.Array, jax.Array]:
        """Logits [num_actions] and a value in [-1, 1], each with a leading axis if `batched`.

        `legal`, `seat`, `cell_features` and `action_features` may be given too, batched alike.
        """
        given = jax.tree.map(jnp.asarray, (observation, Context(**context)), is_leaf=_is_list)
        logits, values, _ = self.in_context(*(given if batched else jax.tree.map(_batch, given)))
        values = values[:, 0] if values.ndim > 1 else values  # the mover's, among three or more
        return (logits, values) if batched else (logits[0], values[0])

    def in_context(self, observations: jax.Array, context: Context) -> Outputs:
        """In evaluation mode, the mean over the position's symmetric forms."""
        tables, count = tables_of(parse_structure(self.structure_json)), len(observations)
        num_forms = min(len(tables.actions), _MOST_FORMS)
        if self.training or not self.averages_forms or num_forms < 2:
            return self._for_one_form(observations, context)
        observations, context = jax.tree.map(
            lambda rows: jnp.concatenate([rows] * num_forms), (observations, context)
        )
        form = tables.allowed(np.arange(num_forms).repeat(count), context.legal, context.actions)
        logits, values, cells = self._for_one_form(
            take_form(observations, tables.entries, form), tables.context_in_form(context, form)
        )
        if context.actions is None:
            logits = take_form(logits, np.argsort(tables.actions), form)
        cells = take_form(cells, np.argsort(tables.cells), form) if self.tower else cells
        return jax.tree.map(
            lambda rows: rows.reshape(num_forms, count, *rows.shape[1:]).mean(0),
            (logits, values, cells),
        )

    def _for_one_form(self, observations: jax.Array, context: Context) -> Outputs:
        structure, actions, rows = _rows(self.structure_json)
        is_by_row = context.actions is not None and not self.moves
        if is_by_row:
            listed = jnp.take(rows, context.actions, mode="clip")
            legal = None if context.legal is None else _by_row(context.legal, listed, len(actions))
            context = context._replace(
                legal=None if legal is None else legal & (actions < len(rows))
            )
        elif structure.met_actions and context.legal is not None:
            legal = jnp.take(context.legal, actions, 1, mode="clip") & (actions < len(rows))
            context = context._replace(legal=legal)
        inputs = network_inputs(structure, observations, context)
        x: Any = 0
        if self.of_inputs and self.of_colours:
            x = self.of_inputs(inputs.flat) + self.of_colours(inputs.by_colour)
        others: Any = inputs.others
        if self.of_others:
            x += self.of_others(others)
        scores, channels, cells = None, None, jnp.zeros((1, len(observations)))
        if self.tower and self.of_tower:
            shift = self.for_cells(others)[:, None] if self.for_cells else 0.0
            planes, channels = self.tower(inputs.planes, shift)
            scores, (cells, *seen) = jnp.split(planes, [len(planes) - 1 - _PLANES_FOR_THE_MLP])
            if structure.forecast:  # its mean is the lead, which all but decides the value
                seen.append(_LEAD_SCALE * sum_over_cells(jnp.tanh(cells)[None]) / len(cells))
            x += self.of_tower(jnp.concatenate([*seen, sum_over_cells(channels) / len(cells)]))
        x = jax.nn.relu(x)
        for layer in self.layers:
            x += leaky_square(layer(_normalised(x)))
        outputs, side = self.head(_normalised(x)), jnp.where(inputs.seat, -1.0, 1.0)

        scores = channels if self.moves else scores
        logits = self._logits(inputs, outputs[_num_value_outputs(structure) :], scores, side)
        if new := structure.relabelling:
            logits = reorder(logits, np.argsort(new.actions).tolist(), inputs.seat)
            if self.tower:
                cells = reorder(cells, np.argsort(new.cells).tolist(), inputs.seat)
        if is_by_row:
            logits = jnp.take_along_axis(logits, listed.T, 0, mode="clip")
        elif structure.met_actions:
            logits = jnp.take(logits, rows, 0, mode="clip")
        return jax.lax.optimization_barrier(logits).T, _values(structure, outputs, side), cells.T

    def _logits(
        self, inputs: Inputs, outputs: jax.Array, scores: jax.Array | None, side: jax.Array
    ) -> jax.Array:
        """[A, B] from the MLP's `outputs` and the tower's `scores` [planes, N, B].

        Where moves are named, those are its channels, and there is a logit for each entry.
        """
        features = () if inputs.action_features is None else inputs.action_features
        weights, logits = jnp.split(outputs, [len(features)])
        if self.moves and inputs.parts:
            position, by_cell = jnp.split(logits, [2 * len(self.moves.output.weight)])
            by_cell = by_cell.reshape(_CELL_SCORES, -1, len(side))
            by_cell = by_cell if scores is None else jnp.concatenate([by_cell, scores])
            logits = self.moves(inputs.parts, by_cell, position).T
        elif self._drops():
            for_mover, for_first = jnp.split(logits, 2)
            by_cell = for_mover + side * for_first + (0 if scores is None else scores)
            logits = _scorer(self.structure_json)(by_cell * jnp.asarray(inputs.landing))
        elif scores is not None and self.scores_cells:
            logits += _scorer(self.structure_json)(scores)
        logits += sum(weight * feature for weight, feature in zip(weights, features, strict=True))
        return jax.lax.optimization_barrier(logits)

    def _drops(self) -> bool:
        return self.scores_cells and parse_structure(self.structure_json).action_cells.drops

    def room_for_moves(self) -> int | None:
        most = parse_structure(self.structure_json).most_legal_actions
        return 2 * most if most and self.moves else None

    def guess_seat(self, observation: jax.Array) -> jax.Array:
        return guess_seat(parse_structure(self.structure_json), observation[None])[0]

    def with_structure(self, structure: Structure) -> Self:
        text, array = _stored_forms(structure)
        return self.replace(structure_json=text, structure=array)

    def without_averaging(self) -> Self:
        return self.replace(averages_forms=False)

    def for_many_calls(self) -> Self:
        network = self.replace(tower=self.tower.for_many_calls()) if self.tower else self
        return jax.tree.map(
            lambda part: part.for_many_calls() if isinstance(part, ColumnDense) else part,
            network,
            is_leaf=lambda part: isinstance(part, ColumnDense),
        )

    def _in_bfloat16(self) -> Self:
        """The MLP's products take bfloat16. The tower stays in float32."""
        return with_rough_products(self).replace(tower=self.tower)

    def _grown_from(self, smaller: Self) -> Self:
        """For the same game it computes the same. On another board, it keeps only the tower."""
        tower, kept_tower = self.tower, _tower_for(self, smaller)
        if tower and kept_tower:
            tower = tower.with_weights_of(kept_tower)
        elif tower:
            tower = tower.replace(head=tower.head.silent())
        if not _same_inputs(self, smaller) or (smaller.tower and not kept_tower):
            if not kept_tower:
                raise UserError(
                    "only the network's tower can move to another board, and it has none or the "
                    "game's observation or actions are of another kind"
                )
            return self.replace(tower=tower)
        # New units start all but silent. They lower the mean square that layers divide by, which
        # makes the old units this much too large.
        scale = (len(smaller.head.weight) / len(self.head.weight)) ** 0.5
        pairs = zip(self.layers, smaller.layers, strict=False)
        layers = [new.with_weights_of(old, scale, 1, 1e-7) for new, old in pairs]
        stems = {
            name: new.with_weights_of(old, 1, 0, 1e-7) if old else new.silent()
            for name in ("of_inputs", "of_colours", "of_tower", "of_others", "for_cells")
            for new, old in [(getattr(self, name), getattr(smaller, name))]
            if new
        }
        return self.replace(
            tower=tower,
            layers=layers + [layer.silent() for layer in self.layers[len(layers) :]],
            head=self.head.with_weights_of(smaller.head, scale, 1),
            moves=self.moves and smaller.moves and self.moves.with_weights_of(smaller.moves),
            **stems,
        )


def _smallest_sizes(structure: Structure) -> tuple[int, int, int, int]:
    """Width, depth, channels and blocks. The more the inputs say of tactics, the less tower."""
    board = structure.board
    if structure.has_chance and math.prod(board.observation_shape) <= _FEW_NUMBERS:
        return 64, 3, 0, 0  # the odds vary smoothly
    if not board.grid or structure.action_cells.drops:
        return 160, 4, 0, 0
    if len(board.grid) == 1:
        return 128, 3, 0, 0
    return (128, 3, 16, 1) if structure.lines or structure.connection else (128, 2, 16, 2)


def _by_row(legal: jax.Array, rows: jax.Array, num_rows: int) -> jax.Array:
    """bool[B, num_rows] from a list's bool[B, K] `legal`, whose entries have these `rows`."""
    marked = jnp.zeros((len(legal), num_rows), bool)
    games = np.arange(len(legal))[:, None]
    return marked.at[games, jnp.where(legal, rows, num_rows)].set(True, mode="drop")


def _stored_forms(structure: Structure) -> tuple[str, jax.Array]:
    """As JSON, and as its bytes in an array, which is saved with the weights in every format."""
    text = structure.to_json()
    return text, jax.device_put(np.frombuffer(text.encode(), np.uint8))


def _num_value_outputs(structure: Structure) -> int:
    return max(structure.num_players, 2)


def _values(structure: Structure, outputs: jax.Array, side: jax.Array) -> jax.Array:
    """[B], or [B, P] for three or more players, from the MLP's first `outputs`."""
    count = structure.num_players
    raw = outputs[:count].T if count > 2 else outputs[0] + side * outputs[1]
    if structure.usual_values is None:
        return jnp.tanh(raw + math.atanh(structure.mean_value) if count > 2 else raw)
    # Fine steps near the scores of random play, and wider ones for the far higher scores to come
    mean, deviation = structure.usual_values
    return mean + deviation * raw * (1 + jnp.abs(raw))


def _tower_for(new: GameNet, old: GameNet) -> Tower | None:
    """The `old` network's tower, made to read the `new` one's inputs, if they are of one kind."""
    now, before = (parse_structure(net.structure_json) for net in (new, old))
    if not (new.tower and old.tower and len(now.board.planes) == len(before.board.planes)):
        return None
    tower = tower_for_board(old.tower, before, now)
    sizes = {(len(each.stem.weight), each.head.weight.shape[1]) for each in (tower, new.tower)}
    return tower if len(sizes) == 1 else None


def _same_inputs(a: GameNet, b: GameNet) -> bool:
    """As for the same game with another komi."""
    first, second = (
        (
            *(structure.board.grid, structure.forecast, structure.met_actions),
            *(structure.board.others, structure.named_moves),
            *(layer and len(layer.weight) for layer in (net.of_inputs, net.of_colours)),
            net.head.weight.shape[1],
        )
        for net in (a, b)
        for structure in [parse_structure(net.structure_json)]
    )
    return first == second


@functools.lru_cache(maxsize=16)
def _scorer(structure_json: str) -> ActionScorer:
    return ActionScorer(_rows(structure_json).structure)


@functools.lru_cache(maxsize=16)
def _rows(structure_json: str) -> ActionRows:
    return action_rows(parse_structure(structure_json))


def _normalised(x: jax.Array) -> jax.Array:
    """[units, B] with a mean square of 1. On a CPU, XLA takes a mean far faster as a product."""
    return x * jax.lax.rsqrt(np.full((1, len(x)), 1 / len(x), np.float32) @ x**2 + 1e-6)


def _is_list(node: object) -> bool:
    return isinstance(node, list)


def _batch(array: jax.Array) -> jax.Array:
    return array[None]
