"""The arrays that hold B search trees. `tree` makes them grow.

A node has K slots for its moves: one for each of the M entries of its list of moves, or fewer as
`slots` describes. Inside the tree, a move is known by its slot.
"""

from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp

from paxzero.game.compiled_game import Enviroment, game_type, num_outcomes
from paxzero.game.game_type import GameType
from paxzero.game.positions import MASKED, Positions
from paxzero.search import bounds, slots
from paxzero.search.backup import Backup, backup_for
from paxzero.search.node import PLAIN, Edges, Evaluation, Step, Style, Summary, priors

Fields = TypeVar("Fields")


class Origin(NamedTuple):
    """What is fixed when a node is made, all float32[B]."""

    evaluation: Evaluation
    parent: jax.Array
    action: jax.Array  # its slot in the parent
    step: Step


class Record(NamedTuple):
    """What the simulations through one move have found, all float32. Zeros until the first."""

    visits: jax.Array
    value: jax.Array
    lower: jax.Array
    upper: jax.Array
    next_node: jax.Array  # the next simulation through this move ends by leaving that node
    next_action: jax.Array  # by that untried move
    by_player: tuple[jax.Array, ...] = ()


class Root(NamedTuple):
    """Every simulation passes through the root, so it is kept apart, ready for use."""

    evaluation: Evaluation
    logits: jax.Array  # float32[K, B], masked
    priors: jax.Array  # float32[K, B]
    records: Record  # each [K, B]
    mover: jax.Array  # int8[B]
    backup: Backup
    entries: jax.Array | None = None  # int32[K, B]: in the list of moves, unless slot i is entry i
    style: Style = PLAIN

    @property
    def game(self) -> GameType:
        return self.backup.game

    @property
    def edges(self) -> Edges:
        """As the choice of a move sees them."""
        return self._rescaled()[0]

    @property
    def network_value(self) -> jax.Array:
        """float32[B], on the scale of `edges`."""
        return self._rescaled()[1].value

    def with_every_move(self, logits: jax.Array | None) -> "Root":
        """With a slot for each of the masked `logits` [B, M], unless it has them already."""
        if logits is None:
            return self
        return self._replace(
            logits=logits.T,
            priors=priors(logits, logits > MASKED, self.style.prior_power).T,
            records=jax.tree.map(
                lambda field: slots.by_entry(field, self.entries, logits.shape[1]), self.records
            ),
            entries=None,
        )

    def _rescaled(self) -> tuple[Edges, Summary]:
        edges, value = edges_of(self.priors, self.records), self.evaluation.value
        return self.backup.rescaled(edges, self.evaluation, Summary(value, value, value))


class Tree(NamedTuple):
    """N nodes in each of B trees. Node 0 is the root, and simulation i makes node i + 1."""

    root: Root
    origins: jax.Array  # float32[N, B, fields], an Origin
    priors: jax.Array  # float32[N, B, K]
    records: jax.Array  # float32[N, B, K, fields], a Record for each move
    positions: Positions  # leaves [N, B, ...]
    # Unless slot i is move i:
    actions: jax.Array | None  # int32[N, B, K]: the move in each slot
    root_logits: jax.Array | None  # float32[B, M], masked

    @property
    def whole_root(self) -> Root:
        """The root with a slot for every move."""
        return self.root.with_every_move(self.root_logits)

    @property
    def list_length(self) -> int:
        """M."""
        return (self.priors if self.root_logits is None else self.root_logits).shape[-1]

    @property
    def may_lack_slots(self) -> bool:
        """Could a search get to more of a node's moves than it has slots?"""
        size, _, count = self.priors.shape
        return count < min(self.list_length, size - 1)


def blank_origin(game: GameType, blank: Any) -> Origin:
    """With `blank` in each field that the game needs."""
    backup, one = backup_for(game), jax.ShapeDtypeStruct((1,), jnp.float32)
    by_seat = jax.ShapeDtypeStruct((1, game.num_players), jnp.float32)
    evaluation, step = (
        jax.eval_shape(f, by_seat, one, one) for f in (backup.evaluation, backup.step)
    )
    evaluation, step = jax.tree.map(lambda _: blank, (evaluation, step))
    return Origin(evaluation, blank, blank, step)


def blank_record(game: GameType, blank: Any) -> Record:
    """Likewise."""
    by_player = blank_origin(game, blank).evaluation.by_player
    return Record(blank, blank, blank, blank, blank, blank, by_player)


def pack(fields: Origin | Record) -> jax.Array:
    """float32[..., fields]."""
    return jnp.stack(jax.tree.leaves(fields), -1)


def unpack(like: Fields, packed: Any) -> Fields:
    """The reverse. The other axes come in reverse order too."""
    return jax.tree.unflatten(jax.tree.structure(like), list(packed.T))


def edges_of(prior: jax.Array, records: Record) -> Edges:
    """A node's moves, the untried and the illegal ones included."""
    tried, legal = records.visits > 0, prior > 0
    return Edges(
        prior=prior,
        visits=records.visits,
        value=records.value,
        lower=jnp.where(tried, records.lower, jnp.where(legal, -1.0, bounds.ILLEGAL)),
        upper=jnp.where(tried, records.upper, jnp.where(legal, 1.0, bounds.ILLEGAL)),
        by_player=records.by_player,
    )


def slots_for(
    game: GameType, num_moves: int, list_length: int, num_simulations: int
) -> tuple[int, bool]:
    """The number of slots per node, and whether a table from slot to move is needed."""
    count = slots.num_slots(list_length, max(num_simulations, 2 * game.has_chance))
    return count, count < num_moves or game.has_chance


def node_bytes(env: Enviroment, num_simulations: int, list_length: int | None = None) -> int:
    """The memory that one node of one tree takes."""
    game, num_moves = game_type(env), env.num_actions() + num_outcomes(env)
    count, notes_moves = slots_for(game, num_moves, list_length or num_moves, num_simulations)
    of_origin, of_record = (len(jax.tree.leaves(f(game, 0))) for f in (blank_origin, blank_record))
    numbers = 2 + game.num_players + of_origin + count * (1 + of_record + notes_moves)
    return 4 * numbers + 1 + sum(leaf.nbytes for leaf in jax.tree.leaves(env))
