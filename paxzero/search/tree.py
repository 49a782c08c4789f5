"""B search trees that grow in step, by one node a simulation.

The batch is written out by hand, since a vmapped loop would copy every tree at every step.
A node's choice of move changes only when a backup passes through it. So each backup notes on
the way where the next simulation would leave the tree, and no simulation has to descend.

Every array is read only after it has been written. XLA then updates the trees in place; with a
read before a write, it may copy them whole.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import game_type
from paxzero.game.functional import replicate, select_tree
from paxzero.game.move_lists import MoveList, list_moves
from paxzero.game.networks import for_many_calls
from paxzero.game.positions import Positions, legal_actions, mask_logits, seats
from paxzero.search import slots
from paxzero.search.backup import backup_for
from paxzero.search.instant_wins import with_wins_first
from paxzero.search.layout import (
    Origin,
    Record,
    Root,
    Tree,
    blank_origin,
    blank_record,
    edges_of,
    pack,
    slots_for,
    unpack,
)
from paxzero.search.moves import Expansion, evaluate, first_record, make_move, record_of
from paxzero.search.node import (
    PLAIN,
    Edges,
    Evaluation,
    Step,
    Style,
    Summary,
    next_action,
    pick,
    priors,
)

Memo = TypeVar("Memo")


class _Leaf(NamedTuple):
    """Where a simulation has left each tree."""

    positions: Positions
    parent: jax.Array  # float32[B]
    slot: jax.Array  # float32[B]
    step: Step
    root_action: jax.Array  # int32[B]; -1 for a tree that is to be left as it is


class Growth(NamedTuple):
    """Trees between two simulations."""

    tree: Tree
    leaf: _Leaf  # which becomes the next node
    memo: Any


Choose = Callable[[Root, jax.Array, Memo], tuple[jax.Array, Memo]]
"""Given the simulation's number: the int32[B] root moves to go through, and what to remember."""


Rank = Callable[[jax.Array, jax.Array], jax.Array]
"""From the root's logits and priors [B, M]: scores, of which the highest get its slots."""


def by_logit(logits: jax.Array, _priors: jax.Array) -> jax.Array:
    """The rank of a search without noise."""
    return logits


def grow_trees(
    agent: pax.Module,
    positions: Positions,
    num_simulations: int,
    choose: Choose[Memo],
    memo: Memo,
    rank: Rank = by_logit,
    style: Style = PLAIN,
    list_length: int | None = None,
) -> tuple[Tree, Memo]:
    """Evaluate the positions, and then one more for each simulation.

    A move whose value is already known exactly uses up its simulation for nothing.
    """
    growth = plant(positions, num_simulations + 1, memo, style, list_length)
    if not num_simulations:
        return _add_node(agent, growth.tree, jnp.int32(0), growth.leaf, rank, False), memo
    tree, _, memo = add_nodes(agent, growth, 0, num_simulations + 1, choose, rank)
    return tree, memo


def plant(
    positions: Positions,
    size: int,
    memo: object,
    style: Style = PLAIN,
    list_length: int | None = None,
) -> Growth:
    """Trees with room for `size` nodes. The root is the first leaf, so one loop evaluates all.

    Without a `list_length`, a node's list has an entry for each of the game's moves.
    """
    game = game_type(positions.env)
    batch, num_moves = jax.eval_shape(legal_actions, positions).shape
    list_length = list_length or num_moves
    count, notes_moves = slots_for(game, num_moves, list_length, size - 1)
    by_slot, blank = jnp.zeros((count, batch)), jnp.zeros(batch)
    origin, records = blank_origin(game, blank), blank_record(game, by_slot)
    root = Root(origin.evaluation, by_slot, by_slot, records, seats(positions), backup_for(game))
    tree = Tree(
        root=root._replace(style=style),
        origins=jnp.zeros((size, *pack(origin).shape)),
        priors=jnp.zeros((size, batch, count)),
        records=jnp.zeros((size, batch, count, len(jax.tree.leaves(records)))),
        positions=replicate(jax.tree.map(jnp.zeros_like, positions), size),
        actions=None,
        root_logits=None,
    )
    if notes_moves:
        tree = tree._replace(
            root=tree.root._replace(entries=by_slot.astype(jnp.int32)),
            actions=tree.priors.astype(jnp.int32),
            root_logits=jnp.zeros((batch, list_length)),
        )
    leaf = _Leaf(positions, blank, blank, origin.step, jnp.full(batch, -1, "int32"))
    return Growth(tree, leaf, memo)


def add_nodes(
    agent: pax.Module,
    growth: Growth,
    first: Any,
    end: Any,
    choose: Choose[Any],
    rank: Rank = by_logit,
) -> Growth:
    """Those from `first` up to `end`, which may be traced.

    With an `end` of 1 there is no search, and the root has the network's own opinion.
    """
    agent = for_many_calls(agent)

    def add(index: jax.Array, growth: Growth) -> Growth:
        tree = _add_node(agent, growth.tree, index, growth.leaf, rank, end > 1)
        root_action, memo = choose(tree.root, index, growth.memo)
        root_action = tree.root.backup.or_outcome(
            root_action, tree.root.edges, tree.root.evaluation
        )
        has_room = index + 1 < len(tree.priors)
        leaf = _next_leaf(tree, root_action, has_room)
        return Growth(tree, leaf, select_tree(has_room, memo, growth.memo))

    return jax.lax.fori_loop(first, end, add, growth)


def _next_leaf(tree: Tree, root_action: jax.Array, has_room: jax.Array) -> _Leaf:
    edges = tree.root.edges
    searching = pick(edges.upper, root_action) > pick(edges.lower, root_action)
    parent, slot = _next_expansion(tree.root.records, 0, root_action)
    if tree.may_lack_slots:
        searching &= (parent == 0) | (slot < len(edges.prior) - 1)
    parent = jnp.where(searching, parent, 0)
    before = jax.tree.map(lambda leaf: _gather(leaf, parent), tree.positions)
    action = slot if tree.actions is None else _gather(tree.actions, parent, slot)
    after, step = make_move(
        tree.root.backup, before, action.astype(jnp.int32), searching & has_room
    )
    return _Leaf(after, parent, slot, step, jnp.where(searching, root_action, -1))


def _add_node(
    agent: pax.Module, tree: Tree, index: jax.Array, leaf: _Leaf, rank: Rank, is_searching: Any
) -> Tree:
    """Evaluate the leaf, store it as node `index`, and tell its ancestors."""
    moves, backup = list_moves(leaf.positions, tree.list_length), tree.root.backup
    logits, evaluation = evaluate(backup, agent, leaf.positions, moves)
    if tree.root.style.spots_wins:
        logits, evaluation = with_wins_first(
            leaf.positions, moves, logits, evaluation, is_searching
        )
    node = jnp.full_like(leaf.root_action, index)
    origin = Origin(evaluation, leaf.parent, leaf.slot, leaf.step)
    prior = priors(logits, moves.is_legal, tree.root.style.prior_power)
    first = jnp.argmax(prior, -1)
    if tree.actions is not None:
        tree, logits, prior = _fill_slots(tree, index, evaluation, moves, logits, prior, rank)
        first = jnp.zeros_like(first)  # these slots are in the order in which to try them
    tree = tree._replace(
        origins=jax.lax.dynamic_update_index_in_dim(tree.origins, pack(origin), index, 0),
        priors=jax.lax.dynamic_update_index_in_dim(tree.priors, prior, index, 0),
        # As a slice update this would be fused into the next gather, and so need a copy.
        positions=jax.tree.map(lambda a, b: _scatter(a, b, node), tree.positions, leaf.positions),
    )

    expansion = (node.astype(jnp.float32), first.astype(jnp.float32))
    update = first_record(backup, leaf.step, evaluation, moves, expansion)
    records, update = _back_up(tree, leaf.parent, leaf.slot, update)

    root, taken = tree.root, jnp.arange(prior.shape[1])[:, None] == leaf.root_action
    new = root._replace(evaluation=evaluation, logits=logits.T, priors=prior.T)
    root = select_tree(index == 0, new, root)
    root = root._replace(records=select_tree(taken, update, root.records))
    return tree._replace(root=root, records=records)


def _fill_slots(
    tree: Tree,
    index: jax.Array,
    node: Evaluation,
    moves: MoveList,
    logits: jax.Array,
    prior: jax.Array,
    rank: Rank,
) -> tuple[Tree, jax.Array, jax.Array]:
    """Note which moves the new node keeps. Their logits and priors go from [B, M] to [B, K]."""
    assert tree.actions is not None and tree.root_logits is not None
    assert tree.root.entries is not None
    scores = jnp.where(index == 0, mask_logits(rank(logits, prior), prior > 0), logits)
    entries, *kept = slots.fill(tree.priors.shape[2], node, index, logits, prior, scores)
    tree = tree._replace(
        root=tree.root._replace(entries=jnp.where(index == 0, entries.T, tree.root.entries)),
        actions=_scatter(tree.actions, moves.move(entries), jnp.full(len(entries), index)),
        root_logits=jnp.where(index == 0, logits, tree.root_logits),
    )
    return tree, kept[0], kept[1]


def _back_up(
    tree: Tree, node: jax.Array, action: jax.Array, update: Record
) -> tuple[jax.Array, Record]:
    """Carry the `update` of a move up from its `node`, a level at a time, to a move of the root.

    A tree that has got there waits for the others, and writes to the unused row of node 0.
    """
    Climb = tuple[jax.Array, jax.Array, jax.Array, jax.Array]
    backup = tree.root.backup

    def step_up(climb: Climb) -> Climb:
        all_records, node, action, packed = climb
        all_records = _scatter(all_records, packed, node, action)
        records = unpack(update, _gather(all_records, node))
        origin = unpack(blank_origin(backup.game, 0), _gather(tree.origins, node))
        edges = edges_of(_gather(tree.priors, node).T, records)
        summary, next_move = _look_at(tree, edges, origin.evaluation)
        expansion = _next_expansion(records, node, next_move)
        above = pack(record_of(backup, origin.step, summary, 1 + edges.visits.sum(0), expansion))
        return (
            all_records,
            origin.parent,
            origin.action,
            jnp.where(node[:, None] > 0, above, packed),
        )

    start = (tree.records, node, action, pack(update))
    records, _, _, top = jax.lax.while_loop(lambda climb: climb[1].max() > 0, step_up, start)
    return records, unpack(update, top)


def _look_at(tree: Tree, edges: Edges, node: Evaluation) -> tuple[Summary, jax.Array]:
    """A node's summary, and the int32[B] move that the next simulation through it takes."""
    backup = tree.root.backup
    summary = backup.summarise(edges, node, tree.root.style.greed)
    choices, seen = backup.rescaled(edges, node, summary)
    if tree.may_lack_slots:
        choices = slots.with_last_slot_shunned(choices)
    return summary, backup.or_outcome(next_action(choices, seen), edges, node)


def _next_expansion(records: Record, node: jax.Array | int, action: jax.Array) -> Expansion:
    """Of the next simulation that goes through `action`."""
    next_node = pick(records.next_node, action)
    tried = next_node > 0
    return (
        jnp.where(tried, next_node, node),
        jnp.where(tried, pick(records.next_action, action), action),
    )


def _gather(nodes: jax.Array, node: jax.Array, *action: jax.Array) -> jax.Array:
    """[B, ...]: each tree's own `node` [B] out of [N, B, ...], or one move of that."""
    node, *actions = (index.astype(jnp.int32) for index in (node, *action))
    at = nodes.at[(node, jnp.arange(len(node)), *actions)]
    return at.get(mode="clip", wrap_negative_indices=False)


def _scatter(nodes: jax.Array, rows: jax.Array, node: jax.Array, *action: jax.Array) -> jax.Array:
    node, *actions = (index.astype(jnp.int32) for index in (node, *action))
    return nodes.at[(node, jnp.arange(len(node)), *actions)].set(
        rows, mode="drop", unique_indices=True, wrap_negative_indices=False
    )
