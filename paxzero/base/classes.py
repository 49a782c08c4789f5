"""Finds classes by their dotted paths, in the working directory and among the built-in ones."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from paxzero.base.errors import UserError, did_you_mean
from paxzero.base.reloading import import_as_it_is_now

_INSTALL_ROOT = Path(__file__).resolve().parents[2]
# The folders of each package. A retired network keeps the dotted path that stored models name.
_BUILT_IN_PACKAGES = {
    "games": [_INSTALL_ROOT / "games"],
    "agents": [_INSTALL_ROOT / "agents", _INSTALL_ROOT / "agents" / "retired"],
}


class BuiltInFinder:
    """Finds retired networks, and the modules that a user's own `games` or `agents` hides."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        folders = _BUILT_IN_PACKAGES.get(name.rpartition(".")[0], ())
        return PathFinder.find_spec(name, list(map(str, folders)))


def import_class(path: str) -> type:
    """The class at a dotted path such as `games.connect_two.Connect2Game`."""
    module_name, _, class_name = path.rpartition(".")
    found = getattr(import_module_of(path, "class"), class_name, None)
    if not isinstance(found, type):
        raise UserError(f"{module_name} has no class {class_name}.{_advice(path)}")
    return found


def import_module_of(path: str, kind: Literal["class", "function"]) -> ModuleType:
    """The module that a dotted path leads into."""
    module_name, advice = path.rpartition(".")[0], _advice if kind == "class" else _function_advice
    if not module_name or not all(part.isidentifier() for part in path.split(".")):
        raise UserError(f"{path!r} is not a {kind}'s dotted path.{advice(path)}")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        package = module_name.partition(".")[0]
        if package in _BUILT_IN_PACKAGES:
            # A user's games.py or agents.py is no package until it has a path.
            vars(importlib.import_module(package)).setdefault("__path__", [])
        return import_as_it_is_now(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise  # the module is there, and one of its own imports failed
        raise UserError(f"There is no module {module_name}.{advice(path)}") from None


def class_path(value: Any) -> Any:
    """The dotted path of a class. Anything else stays as it is."""
    if not isinstance(value, type):
        return value
    module, name = value.__module__, value.__name__
    if getattr(sys.modules.get(module), name, None) is not value:
        raise UserError(
            f"{value.__qualname__} cannot be found by its name. Define it at the top level of a "
            "file or of a notebook's cell, and not inside a function or a class."
        )
    return f"{module}.{name}"


def is_built_in(path: str) -> bool:
    """Does this class, which has been imported, come with paxzero?"""
    file = getattr(sys.modules[path.rpartition(".")[0]], "__file__", None)
    return any(Path(file or "").parent in folders for folders in _BUILT_IN_PACKAGES.values())


def is_built_in_or_local(path: str) -> bool:
    """Is the class's module ours or under the working directory? Imports nothing."""
    parts = path.split(".")[:-1]
    if not parts or not all(part.isidentifier() for part in parts):
        return False
    folders = [Path.cwd() / parts[0], *_BUILT_IN_PACKAGES.get(parts[0], ())]
    modules = [folder.joinpath(*parts[1:]) for folder in folders]
    return any(m.with_suffix(".py").is_file() or (m / "__init__.py").is_file() for m in modules)


def _function_advice(_path: str) -> str:
    return " Write the module and then the function, as in optax.adam."


def _advice(path: str) -> str:
    """The nearest class that the source files in the likely folders define."""
    first = re.split(r"\W", path)[0]
    folders = [(_INSTALL_ROOT, package) for package in _BUILT_IN_PACKAGES]
    folders += [(Path.cwd(), package) for package in ("", first, *_BUILT_IN_PACKAGES)]
    known = {
        ".".join([*file.relative_to(root).with_suffix("").parts, name])
        for root, package in folders
        for file in (root / package).glob("*.py")
        if file.is_file()
        for name in re.findall(r"^class ([A-Za-z]\w*)\(", file.read_text("latin-1"), re.MULTILINE)
    }
    namesakes = sorted(k for k in known if k.lower().endswith("." + path.split(".")[-1].lower()))
    return (
        did_you_mean(path, namesakes)
        or (f" Did you mean {namesakes[0]}?" if namesakes else "")
        or did_you_mean(path, sorted(known))
        or " Write the module and then the class, as in games.connect_two.Connect2Game, and"
        " run the command from the folder that holds your own files."
    )


def call_with_those_it_takes(function: Callable[..., Any], **arguments: Any) -> Any:
    """For a user's method, whose parameters are optional."""
    taken = inspect.signature(function).parameters
    return function(**{name: value for name, value in arguments.items() if name in taken})
