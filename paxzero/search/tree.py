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

from paxzero.base.functional import replicate, select_tree
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions, advance, legal_actions, predict
from paxzero.search import bounds
from paxzero.search.node import Edges, Summary, next_action, pick, priors, summarise

Memo = TypeVar("Memo")


class Origin(NamedTuple):
    """What is fixed when a node is made, all float32[B]."""

    network_value: jax.Array
    parent: jax.Array
    action: jax.Array
    reward: jax.Array
    sign: jax.Array


class Record(NamedTuple):
    """What the simulations through one move have found, all float32. Zeros until the first."""

    visits: jax.Array
    value: jax.Array
    lower: jax.Array
    upper: jax.Array
    next_node: jax.Array  # the next simulation through this move ends by leaving that node
    next_action: jax.Array  # by that untried move


class Root(NamedTuple):
    """Every simulation passes through the root, so it is kept apart, ready for use."""

    network_value: jax.Array  # float32[B]
    logits: jax.Array  # float32[A, B], masked
    priors: jax.Array  # float32[A, B]
    records: Record  # each [A, B]

    @property
    def edges(self) -> Edges:
        return _edges(self.priors, self.records)


class Tree(NamedTuple):
    """N nodes in each of B trees. Node 0 is the root, and simulation i makes node i + 1."""

    root: Root
    origins: jax.Array  # float32[N, B, 5], an Origin
    priors: jax.Array  # float32[N, B, A]
    records: jax.Array  # float32[N, B, A, 6], a Record for each move
    positions: Positions  # leaves [N, B, ...]


class _Leaf(NamedTuple):
    """Where a simulation has left each tree."""

    positions: Positions
    origin: Origin  # with no network value yet
    root_action: jax.Array  # int32[B]; -1 for a tree that is to be left as it is


class Growth(NamedTuple):
    """Trees between two simulations."""

    tree: Tree
    leaf: _Leaf  # which becomes the next node
    memo: Any


Choose = Callable[[Root, jax.Array, Memo], tuple[jax.Array, Memo]]
"""Given the simulation's number: the int32[B] root moves to go through, and what to remember."""


def node_bytes(env: Enviroment) -> int:
    """The memory that one node of one tree takes."""
    numbers = 1 + len(Origin._fields) + (1 + len(Record._fields)) * env.num_actions()
    return 4 * numbers + sum(leaf.nbytes for leaf in jax.tree.leaves(env))


def grow_trees(
    agent: pax.Module, positions: Positions, num_simulations: int, choose: Choose[Memo], memo: Memo
) -> tuple[Root, Memo]:
    """Evaluate the positions, and then one more for each simulation.

    A move whose value is already known exactly uses up its simulation for nothing.
    """
    growth = plant(positions, num_simulations + 1, memo)
    if not num_simulations:
        return _add_node(agent, growth.tree, jnp.int32(0), growth.leaf).root, memo
    tree, _, memo = add_nodes(agent, growth, 0, num_simulations + 1, choose)
    return tree.root, memo


def plant(positions: Positions, size: int, memo: object) -> Growth:
    """Trees with room for `size` nodes. The root is the first leaf, so one loop evaluates all."""
    batch = len(positions.num_moves)
    num_actions = jax.eval_shape(legal_actions, positions).shape[1]
    by_tree, by_move = jnp.zeros(batch), jnp.zeros((num_actions, batch))
    tree = Tree(
        root=Root(by_tree, by_move, by_move, Record(*[by_move] * len(Record._fields))),
        origins=jnp.zeros((size, batch, len(Origin._fields))),
        priors=jnp.zeros((size, batch, num_actions)),
        records=jnp.zeros((size, batch, num_actions, len(Record._fields))),
        positions=replicate(jax.tree.map(jnp.zeros_like, positions), size),
    )
    leaf = _Leaf(positions, Origin(*[by_tree] * len(Origin._fields)), jnp.full(batch, -1, "int32"))
    return Growth(tree, leaf, memo)


def add_nodes(
    agent: pax.Module, growth: Growth, first: Any, end: Any, choose: Choose[Any]
) -> Growth:
    """Those from `first` up to `end`, which may be traced."""

    def add(index: jax.Array, growth: Growth) -> Growth:
        tree = _add_node(agent, growth.tree, index, growth.leaf)
        root_action, memo = choose(tree.root, index, growth.memo)
        has_room = index + 1 < len(tree.priors)
        return Growth(tree, _next_leaf(tree, root_action), select_tree(has_room, memo, growth.memo))

    return jax.lax.fori_loop(first, end, add, growth)


def _next_leaf(tree: Tree, root_action: jax.Array) -> _Leaf:
    edges = tree.root.edges
    searching = pick(edges.upper, root_action) > pick(edges.lower, root_action)
    parent, action = _way_out(tree.root.records, 0, root_action)
    parent = jnp.where(searching, parent, 0)
    before = jax.tree.map(lambda leaf: _gather(leaf, parent), tree.positions)
    positions, reward, sign = advance(before, action.astype(jnp.int32))
    origin = Origin(jnp.zeros_like(reward), parent, action, reward, sign)
    return _Leaf(positions, origin, jnp.where(searching, root_action, -1))


def _add_node(agent: pax.Module, tree: Tree, index: jax.Array, leaf: _Leaf) -> Tree:
    """Evaluate the leaf, store it as node `index`, and tell its ancestors."""
    legal = legal_actions(leaf.positions)
    logits, value = predict(agent, leaf.positions, legal)
    origin, prior = leaf.origin._replace(network_value=value), priors(logits, legal)
    slot = jnp.full_like(leaf.root_action, index)
    tree = tree._replace(
        origins=jax.lax.dynamic_update_index_in_dim(tree.origins, jnp.stack(origin, -1), index, 0),
        priors=jax.lax.dynamic_update_index_in_dim(tree.priors, prior, index, 0),
        # As a slice update this would be fused into the next gather, and so need a copy.
        positions=jax.tree.map(lambda a, b: _scatter(a, b, slot), tree.positions, leaf.positions),
    )

    unknown = legal.any(-1).astype(jnp.float32)
    way_out = (slot.astype(jnp.float32), jnp.argmax(prior, -1).astype(jnp.float32))
    news = _record(origin, Summary(value, -unknown, unknown), jnp.ones_like(value), way_out)
    records, news = _back_up(tree, origin.parent, origin.action, news)
    taken = jnp.arange(legal.shape[1])[:, None] == leaf.root_action
    evaluation = select_tree(index == 0, (value, logits.T, prior.T), tree.root[:3])
    root = Root(*evaluation, select_tree(taken, news, tree.root.records))
    return tree._replace(root=root, records=records)


def _back_up(
    tree: Tree, node: jax.Array, action: jax.Array, news: Record
) -> tuple[jax.Array, Record]:
    """Carry `news` of a move up from its `node`, a level at a time, until it is a root move's.

    A tree that has got there waits for the others, and writes to the unused row of node 0.
    """
    Climb = tuple[jax.Array, jax.Array, jax.Array, jax.Array]

    def step_up(climb: Climb) -> Climb:
        all_records, node, action, news = climb
        all_records = _scatter(all_records, news, node, action)
        records = Record(*_gather(all_records, node).T)
        edges = _edges(_gather(tree.priors, node).T, records)
        origin = Origin(*_gather(tree.origins, node).T)
        summary = summarise(edges, origin.network_value)
        way_out = _way_out(records, node, next_action(edges, summary))
        above = jnp.stack(_record(origin, summary, 1 + edges.visits.sum(0), way_out), -1)
        return all_records, origin.parent, origin.action, jnp.where(node[:, None] > 0, above, news)

    start = (tree.records, node, action, jnp.stack(news, -1))
    records, _, _, top = jax.lax.while_loop(lambda climb: climb[1].max() > 0, step_up, start)
    return records, Record(*top.T)


def _record(
    move: Origin, below: Summary, visits: jax.Array, way_out: tuple[jax.Array, jax.Array]
) -> Record:
    """The record of a move, from the node that it leads to. All [B]."""
    lower, upper = bounds.through_move(below.lower, below.upper, move.reward, move.sign)
    value = jnp.clip(move.reward + move.sign * below.value, lower, upper)
    return Record(visits, value, lower, upper, *way_out)


def _way_out(
    records: Record, node: jax.Array | int, action: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """The node and untried move, float32[B], with which a simulation from this move would end."""
    next_node = pick(records.next_node, action)
    tried = next_node > 0
    return (
        jnp.where(tried, next_node, node),
        jnp.where(tried, pick(records.next_action, action), action),
    )


def _edges(prior: jax.Array, records: Record) -> Edges:
    tried, legal = records.visits > 0, prior > 0
    return Edges(
        prior=prior,
        visits=records.visits,
        value=records.value,
        lower=jnp.where(tried, records.lower, jnp.where(legal, -1.0, bounds.ILLEGAL)),
        upper=jnp.where(tried, records.upper, jnp.where(legal, 1.0, bounds.ILLEGAL)),
    )


def _gather(nodes: jax.Array, node: jax.Array) -> jax.Array:
    """[B, ...]: each tree's own `node` [B] out of [N, B, ...]."""
    at = nodes.at[node.astype(jnp.int32), jnp.arange(len(node))]
    return at.get(mode="clip", wrap_negative_indices=False)


def _scatter(nodes: jax.Array, rows: jax.Array, node: jax.Array, *action: jax.Array) -> jax.Array:
    node, *actions = (index.astype(jnp.int32) for index in (node, *action))
    return nodes.at[(node, jnp.arange(len(node)), *actions)].set(
        rows, mode="drop", unique_indices=True, wrap_negative_indices=False
    )
