"""B search trees that grow in step, by one node a simulation.

The batch is written out by hand, since a vmapped loop would copy every tree at every step.
A node's choice of move changes only when a backup passes through it, so it is stored then,
and the descent only follows pointers.

A loop reads the rows that it needs next only after its writes, and carries them along. XLA
then updates the trees in place; with a read before a write, it may copy them whole.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.functional import replicate
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions, advance, legal_actions, predict
from paxzero.search import bounds
from paxzero.search.node import Edges, Summary, new_edges, next_action, pick, summarise


class Origin(NamedTuple):
    """What is fixed when a node is made, all float32[B]."""

    network_value: jax.Array
    parent: jax.Array  # N for the root
    action: jax.Array
    reward: jax.Array
    sign: jax.Array


class Nodes(NamedTuple):
    """N nodes in each of B trees. Node 0 is the root, and simulation i makes node i + 1."""

    origins: jax.Array  # float32[N, B, 5], an Origin
    edges: jax.Array  # float32[N, B, 6, A], Edges, side by side so that one gather reads them
    choices: jax.Array  # int32[N, B, 2]: the move to take next, and its child or 0


class Tree(NamedTuple):
    """The nodes, and what one simulation hands to the next."""

    nodes: Nodes
    positions: Positions  # leaves [N, B, ...]
    newest: Positions  # of the last node made; the next simulation adds it to `positions`
    root: Edges
    root_choice: jax.Array  # int32[B]: the move that PUCT would try next


def node_bytes(env: Enviroment) -> int:
    """The memory that one node of one tree takes."""
    numbers = 1 + len(Origin._fields) + len(Edges._fields) * env.num_actions() + 2
    return 4 * numbers + sum(leaf.nbytes for leaf in jax.tree.leaves(env))


def new_tree(
    positions: Positions, legal: jax.Array, logits: jax.Array, value: jax.Array, size: int
) -> Tree:
    """Trees with room for `size` nodes, from the roots' legal moves and masked logits [B, A]."""
    zeros = jnp.zeros_like(value)
    root = _new_node(Origin(value, zeros + size, zeros, zeros, zeros), logits, legal)
    # Filling every slot with the root saves a write; the others are replaced before use.
    nodes, all_positions = replicate((root, positions), size)
    return Tree(nodes, all_positions, positions, _unpack(root.edges), root.choices[:, 0])


def simulate(agent: pax.Module, tree: Tree, index: jax.Array, root_action: jax.Array) -> Tree:
    """Run simulation `index`, starting with int32[B] `root_action`: one network call in all.

    A tree whose root move is already known exactly is left as it is.
    """
    nodes, root = tree.nodes, tree.root
    searching = pick(root.upper, root_action) > pick(root.lower, root_action)
    first_child = jnp.where(searching, pick(root.child, root_action), 0).astype(jnp.int32)
    parent, action = _descend(nodes.choices, root_action, first_child)

    # As a slice update this would be fused into the gather, and so need a copy.
    slot = jnp.full_like(parent, index)
    all_positions = jax.tree.map(lambda a, b: _scatter(a, slot, b), tree.positions, tree.newest)
    before = jax.tree.map(lambda leaf: _gather(leaf, parent), all_positions)
    positions, reward, sign = advance(before, action)
    legal = legal_actions(positions)
    logits, value = predict(agent, positions, legal)
    parent = jnp.where(searching, parent, len(nodes.edges))
    origin = Origin(value, parent.astype(jnp.float32), action.astype(jnp.float32), reward, sign)
    nodes = jax.tree.map(
        lambda old, node: jax.lax.dynamic_update_index_in_dim(old, node, index + 1, 0),
        nodes,
        _new_node(origin, logits, legal),
    )
    unknown = legal.any(-1).astype(jnp.float32)
    nodes = _back_up(nodes, index + 1, origin, Summary(value, -unknown, unknown))
    return Tree(nodes, all_positions, positions, _unpack(nodes.edges[0]), nodes.choices[0, :, 0])


def _new_node(origin: Origin, logits: jax.Array, legal: jax.Array) -> Nodes:
    """One slice [B, ...] of the nodes, from logits and legal moves [B, A]."""
    action = jnp.argmax(logits.T, axis=0)
    return Nodes(
        jnp.stack(origin, axis=-1),
        jnp.stack(new_edges(logits, legal), axis=1),
        jnp.stack([action, jnp.zeros_like(action)], axis=-1),
    )


def _descend(
    choices: jax.Array, action: jax.Array, child: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """Follow stored choices from a root move to an unvisited one: its node and action, [B]."""
    Step = tuple[jax.Array, jax.Array, jax.Array]

    def step_down(step: Step) -> Step:
        node, action, child = step
        deeper_action, grandchild = _gather(choices, child).T
        going = child > 0
        return (
            jnp.where(going, child, node),
            jnp.where(going, deeper_action, action),
            jnp.where(going, grandchild, 0),
        )

    start = (jnp.zeros_like(child), action, child)
    node, action, _ = jax.lax.while_loop(lambda step: step[2].max() > 0, step_down, start)
    return node, action


class _Climb(NamedTuple):
    edges: jax.Array
    choices: jax.Array
    node: jax.Array  # int32[B], to be written next
    row: jax.Array  # float32[B, 6, A]: its edges, with the news from below


def _back_up(nodes: Nodes, leaf: jax.Array, origin: Origin, summary: Summary) -> Nodes:
    """Update every ancestor of node `leaf`, a level at a time.

    A tree that has passed its root points beyond its last node, where writes are dropped.
    """
    size = len(nodes.edges)

    def step_up(climb: _Climb) -> _Climb:
        edges, origin = _unpack(climb.row), Origin(*_gather(nodes.origins, climb.node).T)
        summary = summarise(edges, origin.network_value)
        action = next_action(edges, summary)
        choice = jnp.stack([action, pick(edges.child, action).astype(jnp.int32)], axis=-1)
        all_edges = _scatter(climb.edges, climb.node, climb.row)
        parent = jnp.where(climb.node < size, origin.parent.astype(jnp.int32), size)
        row = _with_visit(_gather(all_edges, parent), climb.node, origin, summary)
        return _Climb(all_edges, _scatter(climb.choices, climb.node, choice), parent, row)

    parent = origin.parent.astype(jnp.int32)
    row = _with_visit(_gather(nodes.edges, parent), leaf, origin, summary)
    start = _Climb(nodes.edges, nodes.choices, parent, row)
    top = jax.lax.while_loop(lambda climb: climb.node.min() < size, step_up, start)
    return nodes._replace(edges=top.edges, choices=top.choices)


def _with_visit(row: jax.Array, child: jax.Array, move: Origin, below: Summary) -> jax.Array:
    """A parent's edges [B, 6, A] after one more visit to `child`, which `below` sums up."""
    lower, upper = bounds.through_move(below.lower, below.upper, move.reward, move.sign)
    value = jnp.clip(move.reward + move.sign * below.value, lower, upper)
    one = jnp.ones_like(value)
    news = Edges(
        prior=0 * one, visits=one, value=value, lower=lower, upper=upper, child=child * one
    )
    adds_up = np.array([name in ("prior", "visits") for name in Edges._fields])
    updated = jnp.where(adds_up[:, None], row, 0) + jnp.stack(news, axis=-1)[..., None]
    return jnp.where(np.arange(row.shape[-1]) == move.action[:, None, None], updated, row)


def _gather(nodes: jax.Array, node: jax.Array) -> jax.Array:
    """[B, ...]: each tree's own `node` [B] out of [N, B, ...]."""
    return nodes.at[node, jnp.arange(len(node))].get(mode="clip", wrap_negative_indices=False)


def _scatter(nodes: jax.Array, node: jax.Array, rows: jax.Array) -> jax.Array:
    return nodes.at[node, jnp.arange(len(node))].set(
        rows, mode="drop", unique_indices=True, wrap_negative_indices=False
    )


def _unpack(rows: jax.Array) -> Edges:
    return Edges(*rows.transpose(1, 2, 0))
