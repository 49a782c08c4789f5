"""The one loader for a MODEL: builds its game and agent, as far as they are trusted."""

import functools
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.classes import import_class, is_built_in, is_built_in_or_local
from paxzero.base.errors import RulesChangedWarning, UserError
from paxzero.base.settings import ModelOptions
from paxzero.game.compiled_game import Enviroment
from paxzero.models.building import build, checked_game
from paxzero.models.stored_networks import agent_of_bare_weights, read_structure
from paxzero.storage import files, pickles
from paxzero.storage.blueprint import Blueprint
from paxzero.storage.model_files import ModelPath, StoredModel, read_model
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.weights import load_weights
from paxzero.study.fingerprint import fingerprint_rules
from paxzero.study.structure import WEIGHT_NAME


class Model(NamedTuple):
    """A trained agent with its game."""

    blueprint: Blueprint
    env: Enviroment
    agent: pax.Module
    source: Path  # the pickle or export that the weights came from
    iteration: int | None


def open_model(path: ModelPath, named: ModelOptions) -> Model:
    """Load a MODEL. `named` holds what the user said of its game and agent, if anything."""
    return build_model(read_model(path), named)


def build_model(stored: StoredModel, named: ModelOptions, to_resume: bool = False) -> Model:
    """The game and the trained agent, with a warning if the rules have been edited since.

    Another class with the same rules may be `named` as the game. A run `to_resume` needs its own
    class, and gets no warning.
    """
    return next(build_models([stored], named, to_resume))[1]


def build_models(
    iterations: Iterable[StoredModel], named: ModelOptions, to_resume: bool = False
) -> Iterator[tuple[StoredModel, Model]]:
    """The same for the iterations of one run, whose classes are built only once."""
    built = None
    structure: Any = None
    for stored in iterations:
        # A run's structure changes if it drops a symmetry.
        if built is None or not np.array_equal(structure, stored.weights.get(WEIGHT_NAME, ())):
            structure = stored.weights.get(WEIGHT_NAME, ())
            first = stored if to_resume else _under_the_named_class(stored, named)
            built = _build_untrained(first, named)
            may_be_edited = not to_resume and not is_built_in(built[0].game)
            if may_be_edited and rules_have_changed(first, built[1]):
                warnings.warn(
                    f"The rules of {built[0].game} have changed since {stored.source} was trained, "
                    "so it may play badly.",
                    RulesChangedWarning,
                    stacklevel=2,
                )
        blueprint, env, agent = built
        agent = load_weights(agent, stored.weights, stored.source)
        yield stored, Model(blueprint, env, agent, stored.source, stored.iteration)


def rules_have_changed(stored: StoredModel, env: Enviroment) -> bool:
    """Does `env` behave otherwise than the game that the model was trained on? False if unknown."""
    before = stored.record.rules_fingerprint if stored.record else None
    return before is not None and fingerprint_rules(env, like=before) != before


def with_game_args(model: Model, **changes: Any) -> Model:
    """The same weights for a game with other arguments, such as another komi."""
    arguments = model.blueprint.game_args | changes
    if arguments == model.blueprint.game_args:
        return model
    game, env = checked_game(model.blueprint.game, arguments, model.blueprint.encoding)
    return model._replace(blueprint=model.blueprint.model_copy(update=game.model_dump()), env=env)


def open_other_model(path: ModelPath, known: Blueprint) -> Model:
    """A second model in a command. The first one's classes have been named or trusted already."""
    stored = read_model(path)
    return build_model(stored, trust_if_named(known.game, known.agent, stored.record))


def trust_if_named(game: str | None, agent: str | None, record: Blueprint | None) -> ModelOptions:
    """Options that trust the record's classes if the user named them. A mismatch is no error."""
    if record is None:
        return ModelOptions(game=game, agent=agent)
    return ModelOptions(
        game=game if game == record.game else None, agent=agent if agent == record.agent else None
    )


def _build_untrained(
    stored: StoredModel, named: ModelOptions
) -> tuple[Blueprint, Enviroment, pax.Module]:
    """The model's game, and an agent of its shape. What is `named` must agree with its record."""
    recorded, source = stored.record, stored.source
    structure_of = functools.partial(read_structure, stored.weights, source)
    if recorded is None:
        if named.game is None:
            raise UserError(
                f"{source} has no run.json beside it to say which game it plays. Name it with "
                "--game, and its network with --agent unless that is the game's default."
            )
        agent, agent_args = agent_of_bare_weights(stored.weights, named)
        return build(named.game, named.game_args, agent, agent_args, structure_of=structure_of)
    return build(
        agreed_class("game", recorded.game, named.game, source),
        _agreed_arguments("game", recorded.game_args, named.game_args, source),
        agreed_class("agent", recorded.agent, named.agent, source),
        _agreed_arguments("agent", recorded.agent_args, named.agent_args, source),
        structure_of=structure_of,
        is_recorded=True,
        encoding=recorded.encoding,
    )


def _under_the_named_class(stored: StoredModel, named: ModelOptions) -> StoredModel:
    """With the `named` game in its record, if that is another class with the same rules."""
    record = stored.record
    if not (named.game and record and record.rules_fingerprint) or named.game == record.game:
        return stored
    try:
        _, env = checked_game(named.game, named.game_args, record.encoding)
    except UserError:
        return stored
    if rules_have_changed(stored, env):
        return stored
    # Without the fingerprint, the rules are not compared a second time.
    changes = {"game": named.game, "game_args": named.game_args, "rules_fingerprint": None}
    return stored._replace(record=record.model_copy(update=changes))


class MismatchError(UserError):
    """The user named another game or agent than the model's."""


def agreed_class(role: str, recorded: str, named: str | None, source: Path) -> str:
    """The game or agent class that a file names, if it may be imported."""
    module, _, name = recorded.rpartition(".")
    if module == "__main__":  # which runs already, so nothing is imported
        if named is None and not isinstance(getattr(sys.modules[module], name, None), type):
            raise UserError(
                f"The {role} of {source}, {name:.80}, was defined in a notebook or a script. "
                "To open it, run that definition again first. Or move the class into a file, and "
                f"name it with --{role}."
            )
        if named is None or named.endswith(f".{name}"):
            return named or recorded
    if named is None and not is_built_in_or_local(recorded):
        raise UserError(
            f"{source} names the {role} {recorded[:200]!r}, which is neither built in nor under "
            "the working directory, and importing a class runs its code. Run the command from the "
            f"folder that holds it or, if it is installed and you trust it, name it with --{role}."
        )
    if named not in (None, recorded):
        import_class(named)  # a misspelling deserves its own message
        raise MismatchError(f"{source} was trained with the {role} {recorded}, not {named}.")
    return recorded


def _agreed_arguments(
    role: str, recorded: Mapping[str, Any], named: Mapping[str, Any], source: Path
) -> Mapping[str, Any]:
    for name, value in named.items():
        if name not in recorded or recorded[name] != value:
            had = ",".join(f"{key}={item!r}" for key, item in recorded.items()) or "none"
            raise MismatchError(
                f"{source} was trained with other {role} arguments ({had}) than {name}={value!r}."
            )
    return recorded


def save_model(agent: pax.Module, save_path: str | os.PathLike[str], iteration: int) -> None:
    """Write the agent's weights to `save_path`/model_iteration_{iteration}.pkl, atomically."""
    folder = RunFolder(save_path)
    folder.path.mkdir(parents=True, exist_ok=True)
    with files.atomic_write(folder.pickle_path(iteration)) as file:
        file.write(pickles.dump(agent))


def load_model(
    game_class: str, agent_class: str, load_path: str | os.PathLike[str], iteration: int
) -> pax.Module:
    """The agent of one iteration, built with the run's recorded arguments if there are any."""
    named = ModelOptions(game=game_class, agent=agent_class)
    return open_model(RunFolder(load_path).weights_path(iteration), named).agent


def make_directories(base_path: str | os.PathLike[str], variant: str) -> str:
    """Make the folder `base_path`/`variant` if need be, and return its path."""
    path = os.path.join(os.path.expanduser(base_path), variant)
    os.makedirs(path, exist_ok=True)
    return path
