"""Gives each training example a random one of its symmetric forms, inside the learning step."""

import functools
from collections.abc import Callable

import jax
import numpy as np

from paxzero.backend.callbacks import call_back
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.game.networks import StructuredNetwork
from paxzero.study.declared_symmetries import list_forms, permutation_tables
from paxzero.study.forms import FormTables, tables_of, take_form
from paxzero.study.structure import parse_structure
from paxzero.training.replay import Examples

Augment = Callable[[Examples, jax.Array], Examples]
"""Gives each of S examples one of its equivalent forms, chosen by random uint32[S]."""


def make_augment(env: Enviroment, agent: pax.Module | None = None) -> Augment:
    """Table lookups if the symmetries only move entries about; else calls to the game itself.

    A network that is built on a study brings its symmetries along, declared or found.
    """
    if isinstance(agent, StructuredNetwork):
        tables = tables_of(parse_structure(agent.structure_json))
        # The game's own method knows nothing of features, so it could not move them along.
        if len(tables.actions) or has_hook(env, "cell_features"):
            return lambda examples, bits: _augment(tables, examples, bits)
    elif declared := permutation_tables(env):
        return lambda examples, bits: _augment(FormTables(*declared), examples, bits)
    on_the_host = functools.partial(_augment_on_host, env)
    return lambda examples, bits: call_back(on_the_host, examples, examples, bits)


def _augment(tables: FormTables, examples: Examples, bits: jax.Array) -> Examples:
    if len(tables.actions) < 2:
        return examples
    form = tables.allowed(bits % len(tables.actions), examples.legal, examples.context.actions)
    cells = examples.cells
    if cells is not None:
        orders = tables.cells if tables.cells.size else tables.actions[:, : cells.shape[1]]
        cells = take_form(cells, orders, form)
    legal, policy = examples.legal, examples.policy
    if examples.context.actions is None:  # else the entries stay, and get other actions
        legal, policy = (take_form(rows, tables.actions, form) for rows in (legal, policy))
    observation = take_form(examples.observation, tables.entries, form)
    context = tables.context_in_form(examples.context, form)
    return Examples(observation, legal, policy, examples.value, cells, context)


def _augment_on_host(env: Enviroment, examples: Examples, bits: jax.Array) -> Examples:
    examples = jax.tree.map(np.array, examples)
    observation, legal, policy, _, cells, context = examples
    numbers = np.arange(env.num_actions(), dtype=np.float32)
    by_action = [cells, context.action_features, *[legal, policy] * (context.actions is None)]
    for index, choice in enumerate(np.asarray(bits)):
        forms = list_forms(env, observation[index], numbers)
        observation[index], moved = forms[choice % len(forms)]
        for rows in jax.tree.leaves(by_action):
            rows[index] = rows[index, moved[: rows.shape[1]].astype(int)]
        if context.actions is not None:
            context.actions[index] = np.argsort(moved)[context.actions[index]]
    return examples
