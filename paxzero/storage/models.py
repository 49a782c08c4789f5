"""The one loader for a MODEL: a run folder, a pickle or an export."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from paxzero.base.blueprint import Blueprint, build
from paxzero.base.classes import import_class, is_built_in_or_local
from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import ModelOptions
from paxzero.storage import files, orbax_export, pickles
from paxzero.storage.run_folder import RunFolder, iteration_of
from paxzero.storage.weights import load_weights


class Model(NamedTuple):
    """A trained agent with its game."""

    blueprint: Blueprint
    env: Enviroment
    agent: pax.Module
    source: Path  # the pickle or export that the weights came from
    iteration: int | None


def open_model(path: str | os.PathLike[str], named: ModelOptions) -> Model:
    """Load a MODEL. `named` holds what the user said of its game and agent, if anything."""
    source = Path(path).expanduser()
    if not os.path.exists(source):
        raise UserError(f"There is no model at {source}. Give a run folder, a pickle or an export.")
    recorded: Blueprint | None
    if (source / orbax_export.RECORD_NAME).is_file():
        recorded = files.read_record(source / orbax_export.RECORD_NAME, orbax_export.ExportRecord)
        iteration, stored = recorded.iteration, orbax_export.read_weights(source)
    else:
        if source.is_dir():
            source = _newest_pickle(RunFolder(source))
        iteration, stored = iteration_of(source), pickles.read_weights(source)
        recorded = RunFolder(source.parent).read_record()
    blueprint, env, agent = build_as_recorded(recorded, named, source)
    return Model(blueprint, env, load_weights(agent, stored, source), source, iteration)


def build_as_recorded(
    recorded: Blueprint | None, named: ModelOptions, source: Path, seed: int = 0
) -> tuple[Blueprint, Enviroment, pax.Module]:
    """The game and untrained agent of the model at `source`. What is `named` must agree."""
    if recorded is None:
        if named.game is None:
            raise UserError(
                f"{source} has no run.json beside it to say which game it plays. Name it with "
                "--game, and its network with --agent unless that is the game's default."
            )
        return build(named.game, named.game_args, named.agent, named.agent_args, seed)
    return build(
        _agreed_class("game", recorded.game, named.game, source),
        _agreed_arguments("game", recorded.game_args, named.game_args, source),
        _agreed_class("agent", recorded.agent, named.agent, source),
        _agreed_arguments("agent", recorded.agent_args, named.agent_args, source),
        seed,
    )


class MismatchError(UserError):
    """The user named another game or agent than the model's."""


def _agreed_class(role: str, recorded: str, named: str | None, source: Path) -> str:
    if named is None and not is_built_in_or_local(recorded):
        raise UserError(
            f"{source} names the {role} {recorded!r}, which is neither built in nor under the "
            "working directory, and importing a class runs its code. Run the command from the "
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


def _newest_pickle(folder: RunFolder) -> Path:
    newest = folder.newest_weights()
    if newest is None:
        raise UserError(
            f"{folder.path} holds no model: it has no model_iteration_N.pkl, and no "
            f"{orbax_export.RECORD_NAME} as an export has."
        )
    return newest


def save_model(agent: pax.Module, save_path: str | os.PathLike[str], iteration: int) -> None:
    """Write the agent's weights to `save_path`/model_iteration_{iteration}.pkl, atomically."""
    folder = RunFolder(save_path)
    folder.path.mkdir(parents=True, exist_ok=True)
    with files.atomic_write(folder.weights_path(iteration)) as file:
        file.write(pickles.dump_weights(agent))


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
