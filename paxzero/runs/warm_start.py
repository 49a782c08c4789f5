"""A new run's first weights, from a trained model."""

import functools
from contextlib import suppress

import jax
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment
from paxzero.game.networks import StructuredNetwork
from paxzero.models.building import StructureSource, build
from paxzero.models.loading import Model, build_model, rules_have_changed, trust_if_named
from paxzero.models.stored_networks import read_structure
from paxzero.storage.blueprint import Blueprint
from paxzero.storage.model_files import StoredModel
from paxzero.storage.trees import Leaves, named_leaves, with_leaves
from paxzero.storage.weights import describe_weight
from paxzero.study.structure import WEIGHT_NAME, parse_structure

_MOST_NAMES_LISTED = 8


def warm_start(
    given: TrainSettings, stored: StoredModel, structure_of: StructureSource | None = None
) -> tuple[tuple[Blueprint, Enviroment, pax.Module], tuple[str, ...]]:
    """The model's game and network, changed as `given` says, and a report on the weights."""
    model = _trained_model(given, stored)
    before = model.blueprint
    game = given.game or before.game
    game_args = {**(before.game_args if game == before.game else {}), **given.game_args}
    try:
        if given.agent not in (None, before.agent):
            raise UserError(f"its network is {before.agent}, not {given.agent}")
        agent_args = {**before.agent_args, **_sizes(given, model.agent), **given.agent_args}
        is_same_game = (game, game_args) == (before.game, before.game_args)
        if is_same_game and not rules_have_changed(stored, model.env):
            structure_of = functools.partial(read_structure, stored.weights, stored.source)
        blueprint, env, fresh = build(
            game,
            game_args,
            before.agent,
            agent_args,
            given.seed,
            structure_of,
            encoding=before.encoding if is_same_game else None,
        )
        agent = _grow(fresh, model.agent)
        # Its weights would fit a board of 4x9 as well as one of 6x6, and mean nothing there.
        old, new = (jax.eval_shape(each.canonical_observation).shape for each in (model.env, env))
        if old != new and getattr(agent, "_TIED_TO_ITS_BOARD", False):
            raise UserError(f"its network learned on observations of shape {old}, not {new}")
    except UserError as error:
        reason = str(error).removesuffix(".")
        raise UserError(f"This run cannot begin from {model.source}: {reason}.") from None
    lines = _describe(*map(_weights, (model.agent, fresh, agent)))
    return (blueprint, env, agent), (f"Beginning from the weights of {model.source}.", *lines)


def _sizes(given: TrainSettings, trained: pax.Module) -> dict[str, int]:
    """The arguments that --size stands for, but for switches, which a trained network keeps."""
    if not (given.size and isinstance(trained, StructuredNetwork)):
        return {}
    sizes = trained.sizes_for(parse_structure(trained.structure_json), given.size)
    return {name: value for name, value in sizes.items() if not isinstance(value, bool)}


def _trained_model(given: TrainSettings, stored: StoredModel) -> Model:
    """A bare pickle fits the network that is `given`, or else the one with default arguments."""
    if stored.record:
        return build_model(stored, trust_if_named(given.game, given.agent, stored.record))
    with suppress(UserError):
        return build_model(stored, given)
    return build_model(stored, given.model_copy(update={"agent_args": {}}))


def _grow(fresh: pax.Module, trained: pax.Module) -> pax.Module:
    """A built-in network knows how to grow. Any other keeps the weights that have not changed."""
    old, new = named_leaves(trained), named_leaves(fresh)
    for name in old:
        if name not in new:
            raise UserError(f"the new network has no {name}. It can be deeper, but not shallower")
    if hasattr(fresh, "_grown_from"):
        return fresh._grown_from(trained)
    for name, weight in old.items():
        if weight.shape != new[name].shape:
            raise UserError(
                f"{name} changes from {describe_weight(weight)} to {describe_weight(new[name])}, "
                "and only the built-in networks can be widened"
            )
    return with_leaves(fresh, new | old)


def _weights(agent: pax.Module) -> Leaves:
    return {name: leaf for name, leaf in named_leaves(agent).items() if name != WEIGHT_NAME}


def _describe(old: Leaves, fresh: Leaves, grown: Leaves) -> list[str]:
    kinds: dict[str, list[str]] = {"Copied": [], "Copied and adapted": [], "New": []}
    for name, weight in grown.items():
        if name in old and np.array_equal(weight, old[name]):
            kinds["Copied"].append(name)
        elif name in old and not np.array_equal(weight, fresh[name]):
            kinds["Copied and adapted"].append(name)
        else:
            kinds["New"].append(name)
    return [
        f"  {kind}: {len(names)} arrays, {sum(grown[name].size for name in names):,} weights "
        f"({', '.join(names[:_MOST_NAMES_LISTED])}{', ...' * (len(names) > _MOST_NAMES_LISTED)})"
        if names
        else f"  {kind}: none"
        for kind, names in kinds.items()
    ]
