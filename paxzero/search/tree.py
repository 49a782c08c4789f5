"""B search trees that grow in step, by one node a simulation.

The batch is written out by hand, since a vmapped loop would copy every tree at every step.
A node's choice of move changes only when a backup passes through it, so it is stored then,
and the descent only follows pointers.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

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


class Tree(NamedTuple):
    """N nodes in each of B trees. Node 0 is the root, and simulation i makes node i + 1."""

    positions: Positions  # leaves [N, B, ...]
    origins: jax.Array  # float32[N, B, 5], an Origin
    edges: jax.Array  # float32[N, B, 6, A], Edges, side by side so that one gather reads them
    choices: jax.Array  # int32[N, B, 2]: the move to take next, and its child or 0


def node_bytes(env: Enviroment) -> int:
    """The memory that one node of one tree takes."""
    numbers = 1 + len(Origin._fields) + len(Edges._fields) * env.num_actions() + 2
    return 4 * numbers + sum(leaf.nbytes for leaf in jax.tree.leaves(env))


def new_tree(
    agent: pax.Module, positions: Positions, num_simulations: int
) -> tuple[Tree, jax.Array]:
    """Trees that hold only their roots, and the roots' masked logits [A, B]."""
    legal = legal_actions(positions)
    logits, value = predict(agent, positions, legal)
    num_nodes = num_simulations + 1
    zeros = jnp.zeros_like(value)
    origin = Origin(value, zeros + num_nodes, zeros, zeros, zeros)
    root = _new_node(positions, origin, logits, legal)
    # Filling every slot with the root saves a write; the others are replaced before use.
    tree = jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, (num_nodes, *leaf.shape)), root)
    return tree, logits.T


def read_root(tree: Tree) -> tuple[Edges, Summary]:
    """The root's moves and its value."""
    edges = _unpack(tree.edges[0])
    return edges, summarise(edges, root_network_value(tree))


def with_root_prior(tree: Tree, prior: jax.Array) -> Tree:
    """A tree that has not been searched yet, with another prior [A, B] at its root."""
    edges = _unpack(tree.edges[0])._replace(prior=prior)
    choices = tree.choices.at[0, :, 0].set(jnp.argmax(prior, axis=0))
    return tree._replace(edges=tree.edges.at[0].set(_pack(edges)), choices=choices)


def root_network_value(tree: Tree) -> jax.Array:
    """float32[B]."""
    return Origin(*tree.origins[0].T).network_value


def root_choice(tree: Tree) -> jax.Array:
    """int32[B]: the move that PUCT would try next at the root."""
    return tree.choices[0, :, 0]


def simulate(agent: pax.Module, tree: Tree, index: jax.Array, root_action: jax.Array) -> Tree:
    """Run simulation `index`, starting with int32[B] `root_action`: one network call in all.

    A tree whose root move is already known exactly is left as it is.
    """
    root = _unpack(tree.edges[0])
    searching = pick(root.upper, root_action) > pick(root.lower, root_action)
    first_child = jnp.where(searching, pick(root.child, root_action), 0).astype(jnp.int32)
    parent, action = _descend(tree.choices, root_action, first_child)

    before = jax.tree.map(lambda leaf: _gather(leaf, parent), tree.positions)
    positions, reward, sign = advance(before, action)
    legal = legal_actions(positions)
    logits, value = predict(agent, positions, legal)
    parent = jnp.where(searching, parent, len(tree.edges))
    origin = Origin(value, parent.astype(jnp.float32), action.astype(jnp.float32), reward, sign)
    tree = jax.tree.map(
        lambda nodes, node: jax.lax.dynamic_update_index_in_dim(nodes, node, index + 1, 0),
        tree,
        _new_node(positions, origin, logits, legal),
    )
    unknown = legal.any(-1).astype(jnp.float32)
    return _back_up(tree, index + 1, origin, Summary(value, -unknown, unknown))


def _new_node(positions: Positions, origin: Origin, logits: jax.Array, legal: jax.Array) -> Tree:
    """One slice [B, ...] of a tree, from logits and legal moves [B, A]."""
    action = jnp.argmax(logits.T, axis=0)
    return Tree(
        positions,
        jnp.stack(origin, axis=-1),
        _pack(new_edges(logits.T, legal.T)),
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
    node: jax.Array  # int32[B], just updated
    origin: Origin
    summary: Summary


def _back_up(tree: Tree, leaf: jax.Array, origin: Origin, summary: Summary) -> Tree:
    """Update every ancestor of node `leaf`, a level at a time.

    A tree that has reached its root points past its last node, where writes are dropped.
    """
    num_nodes, batch, _, num_actions = tree.edges.shape

    def step_up(climb: _Climb) -> _Climb:
        below, move = climb.summary, climb.origin
        node = move.parent.astype(jnp.int32)
        lower, upper = bounds.through_move(below.lower, below.upper, move.reward, move.sign)
        value = jnp.clip(move.reward + move.sign * below.value, lower, upper)

        old = _unpack(_gather(climb.edges, node))
        taken = jnp.arange(num_actions)[:, None] == move.action
        edges = Edges(
            prior=old.prior,
            visits=old.visits + taken,
            value=jnp.where(taken, value, old.value),
            lower=jnp.where(taken, lower, old.lower),
            upper=jnp.where(taken, upper, old.upper),
            child=jnp.where(taken, climb.node, old.child),
        )
        origin = Origin(*_gather(tree.origins, node).T)
        origin = origin._replace(parent=jnp.where(node < num_nodes, origin.parent, num_nodes))
        summary = summarise(edges, origin.network_value)
        action = next_action(edges, summary)
        choice = jnp.stack([action, pick(edges.child, action).astype(jnp.int32)], axis=-1)
        return _Climb(
            _scatter(climb.edges, node, _pack(edges)),
            _scatter(climb.choices, node, choice),
            node,
            origin,
            summary,
        )

    start = _Climb(tree.edges, tree.choices, jnp.full(batch, leaf, jnp.int32), origin, summary)
    top = jax.lax.while_loop(lambda climb: climb.origin.parent.min() < num_nodes, step_up, start)
    return tree._replace(edges=top.edges, choices=top.choices)


def _gather(nodes: jax.Array, node: jax.Array) -> jax.Array:
    """[B, ...]: each tree's own `node` [B] out of [N, B, ...]."""
    return nodes.at[node, jnp.arange(len(node))].get(mode="clip", wrap_negative_indices=False)


def _scatter(nodes: jax.Array, node: jax.Array, rows: jax.Array) -> jax.Array:
    return nodes.at[node, jnp.arange(len(node))].set(
        rows, mode="drop", unique_indices=True, wrap_negative_indices=False
    )


def _pack(edges: Edges) -> jax.Array:
    return jnp.stack(edges).transpose(2, 0, 1)


def _unpack(rows: jax.Array) -> Edges:
    return Edges(*rows.transpose(1, 2, 0))
