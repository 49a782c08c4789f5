"""B search trees that grow in step, by one node a simulation.

The batch is written out by hand, since a vmapped loop would copy every tree at every step.
A node's choice of move changes only when a backup passes through it. So each backup notes on
the way where the next simulation would leave the tree, and no simulation has to descend.

Every array is read only after it has been written. XLA then updates the trees in place; with a
read before a write, it may copy them whole.

A node has K slots for its moves: one for each of the A actions, or fewer as `slots` describes.
Inside the tree, a move is known by its slot.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp

from paxzero.base.functional import replicate, select_tree
from paxzero.base.game import Enviroment
from paxzero.base.networks import StructuredNetwork
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import MASKED, Positions, advance, legal_actions, mask_logits, predict
from paxzero.search import bounds, slots
from paxzero.search.node import PLAIN, Edges, Style, Summary, next_action, pick, priors, summarise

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
    logits: jax.Array  # float32[K, B], masked
    priors: jax.Array  # float32[K, B]
    records: Record  # each [K, B]
    actions: jax.Array | None = None  # int32[K, B], if not every action has a slot
    style: Style = PLAIN

    @property
    def edges(self) -> Edges:
        return _edges(self.priors, self.records)


class Tree(NamedTuple):
    """N nodes in each of B trees. Node 0 is the root, and simulation i makes node i + 1."""

    root: Root
    origins: jax.Array  # float32[N, B, 5], an Origin
    priors: jax.Array  # float32[N, B, K]
    records: jax.Array  # float32[N, B, K, 6], a Record for each move
    positions: Positions  # leaves [N, B, ...]
    # If not every action has a slot:
    actions: jax.Array | None  # int32[N, B, K]
    root_logits: jax.Array | None  # float32[B, A], masked

    @property
    def whole_root(self) -> Root:
        """The root with a slot for every action."""
        if self.root_logits is None:
            return self.root
        logits, root = self.root_logits, self.root
        records = (slots.by_action(r, root.actions, logits.shape[1]) for r in root.records)
        prior = priors(logits, logits > MASKED, root.style.prior_power)
        return Root(root.network_value, logits.T, prior.T, Record(*records), style=root.style)

    @property
    def may_lack_slots(self) -> bool:
        """Could a search get to more of a node's moves than it has slots?"""
        return self.actions is not None and len(self.priors) > self.priors.shape[2] + 1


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


Rank = Callable[[jax.Array, jax.Array], jax.Array]
"""From the root's logits and priors [B, A]: scores, of which the highest get its slots."""


def by_logit(logits: jax.Array, _priors: jax.Array) -> jax.Array:
    """The rank of a search without noise."""
    return logits


def node_bytes(env: Enviroment, num_simulations: int) -> int:
    """The memory that one node of one tree takes."""
    count = slots.num_slots(env.num_actions(), num_simulations)
    per_slot = 1 + len(Record._fields) + (count < env.num_actions())
    numbers = 1 + len(Origin._fields) + per_slot * count
    return 4 * numbers + sum(leaf.nbytes for leaf in jax.tree.leaves(env))


def grow_trees(
    agent: pax.Module,
    positions: Positions,
    num_simulations: int,
    choose: Choose[Memo],
    memo: Memo,
    rank: Rank = by_logit,
    style: Style = PLAIN,
) -> tuple[Tree, Memo]:
    """Evaluate the positions, and then one more for each simulation.

    A move whose value is already known exactly uses up its simulation for nothing.
    """
    growth = plant(positions, num_simulations + 1, memo, style)
    if not num_simulations:
        return _add_node(agent, growth.tree, jnp.int32(0), growth.leaf, rank), memo
    tree, _, memo = add_nodes(agent, growth, 0, num_simulations + 1, choose, rank)
    return tree, memo


def plant(positions: Positions, size: int, memo: object, style: Style = PLAIN) -> Growth:
    """Trees with room for `size` nodes. The root is the first leaf, so one loop evaluates all."""
    batch, num_actions = jax.eval_shape(legal_actions, positions).shape
    count = slots.num_slots(num_actions, size - 1)
    by_tree, by_move = jnp.zeros(batch), jnp.zeros((count, batch))
    tree = Tree(
        root=Root(by_tree, by_move, by_move, Record(*[by_move] * len(Record._fields)), style=style),
        origins=jnp.zeros((size, batch, len(Origin._fields))),
        priors=jnp.zeros((size, batch, count)),
        records=jnp.zeros((size, batch, count, len(Record._fields))),
        positions=replicate(jax.tree.map(jnp.zeros_like, positions), size),
        actions=None,
        root_logits=None,
    )
    if count < num_actions:
        tree = tree._replace(
            root=tree.root._replace(actions=by_move.astype(jnp.int32)),
            actions=tree.priors.astype(jnp.int32),
            root_logits=jnp.zeros((batch, num_actions)),
        )
    leaf = _Leaf(positions, Origin(*[by_tree] * len(Origin._fields)), jnp.full(batch, -1, "int32"))
    return Growth(tree, leaf, memo)


def add_nodes(
    agent: pax.Module,
    growth: Growth,
    first: Any,
    end: Any,
    choose: Choose[Any],
    rank: Rank = by_logit,
) -> Growth:
    """Those from `first` up to `end`, which may be traced."""
    if isinstance(agent, StructuredNetwork):
        agent = agent.for_many_calls()

    def add(index: jax.Array, growth: Growth) -> Growth:
        tree = _add_node(agent, growth.tree, index, growth.leaf, rank)
        root_action, memo = choose(tree.root, index, growth.memo)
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
    positions, reward, sign = advance(before, action.astype(jnp.int32), searching & has_room)
    origin = Origin(jnp.zeros_like(reward), parent, slot, reward, sign)
    return _Leaf(positions, origin, jnp.where(searching, root_action, -1))


def _add_node(agent: pax.Module, tree: Tree, index: jax.Array, leaf: _Leaf, rank: Rank) -> Tree:
    """Evaluate the leaf, store it as node `index`, and tell its ancestors."""
    legal = legal_actions(leaf.positions)
    logits, value = predict(agent, leaf.positions, legal)
    node, root = jnp.full_like(leaf.root_action, index), tree.root
    origin = leaf.origin._replace(network_value=value)
    prior = priors(logits, legal, root.style.prior_power)
    if tree.actions is not None and tree.root_logits is not None and root.actions is not None:
        scores = jnp.where(index == 0, mask_logits(rank(logits, prior), legal), logits)
        actions = jax.lax.top_k(scores, len(root.priors))[1]
        tree = tree._replace(
            actions=_scatter(tree.actions, actions, node),
            root_logits=jnp.where(index == 0, logits, tree.root_logits),
        )
        root = root._replace(actions=jnp.where(index == 0, actions.T, root.actions))
        logits, prior = (jnp.take_along_axis(a, actions, 1, mode="clip") for a in (logits, prior))
    tree = tree._replace(
        origins=jax.lax.dynamic_update_index_in_dim(tree.origins, jnp.stack(origin, -1), index, 0),
        priors=jax.lax.dynamic_update_index_in_dim(tree.priors, prior, index, 0),
        # As a slice update this would be fused into the next gather, and so need a copy.
        positions=jax.tree.map(lambda a, b: _scatter(a, b, node), tree.positions, leaf.positions),
    )

    unknown = legal.any(-1).astype(jnp.float32)
    expansion = (node.astype(jnp.float32), jnp.argmax(prior, -1).astype(jnp.float32))
    update = _record(origin, Summary(value, -unknown, unknown), jnp.ones_like(value), expansion)
    records, update = _back_up(tree, origin.parent, origin.action, update)
    taken = jnp.arange(prior.shape[1])[:, None] == leaf.root_action
    evaluation = select_tree(index == 0, (value, logits.T, prior.T), root[:3])
    root = Root(*evaluation, select_tree(taken, update, root.records), root.actions, root.style)
    return tree._replace(root=root, records=records)


def _back_up(
    tree: Tree, node: jax.Array, action: jax.Array, update: Record
) -> tuple[jax.Array, Record]:
    """Carry the `update` of a move up from its `node`, a level at a time, to a move of the root.

    A tree that has got there waits for the others, and writes to the unused row of node 0.
    """
    Climb = tuple[jax.Array, jax.Array, jax.Array, jax.Array]

    def step_up(climb: Climb) -> Climb:
        all_records, node, action, update = climb
        all_records = _scatter(all_records, update, node, action)
        records = Record(*_gather(all_records, node).T)
        edges = _edges(_gather(tree.priors, node).T, records)
        origin = Origin(*_gather(tree.origins, node).T)
        summary = summarise(edges, origin.network_value, tree.root.style.greed)
        choices = slots.with_last_slot_shunned(edges) if tree.may_lack_slots else edges
        expansion = _next_expansion(records, node, next_action(choices, summary))
        above = jnp.stack(_record(origin, summary, 1 + edges.visits.sum(0), expansion), -1)
        return (
            all_records,
            origin.parent,
            origin.action,
            jnp.where(node[:, None] > 0, above, update),
        )

    start = (tree.records, node, action, jnp.stack(update, -1))
    records, _, _, top = jax.lax.while_loop(lambda climb: climb[1].max() > 0, step_up, start)
    return records, Record(*top.T)


def _record(
    move: Origin, below: Summary, visits: jax.Array, expansion: tuple[jax.Array, jax.Array]
) -> Record:
    """The record of a move, from the node that it leads to. All [B]."""
    lower, upper = bounds.through_move(below.lower, below.upper, move.reward, move.sign)
    value = jnp.clip(move.reward + move.sign * below.value, lower, upper)
    return Record(visits, value, lower, upper, *expansion)


def _next_expansion(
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
