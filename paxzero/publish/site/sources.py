"""The Python files that a page needs: paxzero's, the game's, and the libraries that it imports."""

import ast
import functools
import importlib.util
import io
import re
import sys
import zipfile
from collections.abc import Iterator, Mapping
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from pathlib import Path, PurePosixPath
from types import ModuleType

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import paxzero
from paxzero.base.errors import UserError
from paxzero.base.reloading import is_the_user_s

_ENGINE = Path(paxzero.__file__).resolve().parent
_IN_EVERY_PAGE = ("paxzero", "numpy", "jax", "jaxlib", "pax", "pax3")  # or a stand-in is
_BUILT_IN = ("games", "agents", "utils")
_IMPORT = re.compile(r"^ *(?:from|import) (\w+)", re.MULTILINE)
_IMPORTING_FUNCTIONS = ("import_module", "import_extra", "__import__")


class StaysBehindError(UserError):
    """The game's Python cannot go into a page, or does not do there what it does here."""


class Sources:
    """At first, paxzero's alone. Files are listed by their paths in the page."""

    def __init__(self) -> None:
        self.own: dict[str, bytes] = {}  # the user's modules and data
        self.installed = {
            file.relative_to(_ENGINE.parent).as_posix(): file.read_bytes()
            for file in _ENGINE.rglob("*.py")
        }
        self.libraries: dict[str, str] = {}  # the version of each that goes along
        self.compiled: set[str] = set()  # those that the game imports, and that cannot go along
        # These may be imported even if the page lacks them.
        self.optional = set(_IMPORT.findall(b"\n".join(self.installed.values()).decode()))
        self._folders, self._seen = [Path.cwd()], set[str]()
        self._not_followed = set(_IN_EVERY_PAGE)  # packages that go whole, or not at all

    def add_game(self, module: str) -> None:
        """With all that its module imports."""
        if module == "__main__" or not getattr(sys.modules[module], "__file__", None):
            raise StaysBehindError(
                "The game's class is defined in a script or a notebook, and a page imports it from "
                "a file. Move it to a module of its own, and name that class as the game."
            )
        self._add(module)

    def add_data(self, name: str) -> bool:
        """Add a file that the rules have tried to open, by its relative path. False if none is."""
        found = next((f / name for f in self._folders if (f / name).is_file()), None)
        if found is None or name in self.own:
            return False
        self.own[name] = found.read_bytes()
        return True

    def modules(self) -> list[ModuleType]:
        """Those of these files that this process has imported."""
        paths = (*self.own, *self.installed)
        names = (re.sub(r"(/__init__)?\.py$", "", path).replace("/", ".") for path in paths)
        return [sys.modules[name] for name in names if name in sys.modules]

    def disclosure(self) -> str:
        """What the user must know before they publish these files."""
        libraries = ", ".join(f"{name} {version}" for name, version in self.libraries.items())
        # In a checkout, a user's file in games/ cannot be told from ours.
        games = {path for path in self.installed if path.startswith("games/")} - {"games/env.py"}
        rules = sorted({*self.own, *games})
        own = f"The folder publishes the source of your rules: {', '.join(rules)}."
        others = f"It holds a copy of {libraries}, whose licence applies to it."
        return " ".join([own] * bool(rules) + [others] * bool(libraries))

    def _add(self, name: str) -> None:
        """The module, the packages round it, and what these import."""
        package, top = name.rpartition(".")[0], name.partition(".")[0]
        if name in self._seen:
            return
        self._seen.add(name)
        if package:
            self._add(package)
        if top in self._not_followed or not (spec := _find(name)):
            return
        if spec.origin and (_is_own(spec) or _is_built_in(spec)):
            self._add_file(spec, Path(spec.origin))
        elif spec.origin and top not in _BUILT_IN:
            self._not_followed.add(top)
            self.optional.add(top)  # also from the standard library, as Pyodide has no tkinter
            if top not in sys.stdlib_module_names:
                self._add_library(top)

    def _add_file(self, spec: ModuleSpec, file: Path) -> None:
        path = spec.name.replace(".", "/") + ("/__init__.py" if spec.parent == spec.name else ".py")
        source = file.read_bytes()
        (self.own if _is_own(spec) else self.installed)[path] = source
        if _is_own(spec):
            self._folders.insert(0, file.parents[path.count("/")])
        for name in _imports(ast.parse(source), spec.parent or ""):
            self._add(name)

    def _add_library(self, top: str) -> None:
        needed = _with_requirements(_distributions().get(top, []))
        files = {str(PurePosixPath(f)): f for each in needed for f in each.files or ()}
        if not files or any(name.endswith(tuple(EXTENSION_SUFFIXES)) for name in files):
            self.compiled.add(top)
            return
        self.libraries |= {each.name: each.version for each in needed}
        self.installed |= {
            name: file.read_binary()
            for name, file in files.items()
            if not re.search(r"^\.\.|__pycache__|direct_url\.json$", name)
        }


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same files, whenever it is made."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _find(name: str) -> ModuleSpec | None:
    """None also for a name that is no module's, as in `from module import name`."""
    try:
        return importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None


def _is_own(spec: ModuleSpec) -> bool:
    is_source = str(spec.origin).endswith(".py")
    return is_source and is_the_user_s(importlib.util.module_from_spec(spec))


def _is_built_in(spec: ModuleSpec) -> bool:
    """Such as games/env.py."""
    top = _ENGINE.parent / spec.name.partition(".")[0]
    return top.name in _BUILT_IN and str(spec.origin).startswith(str(top))


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    """The dotted names that a module may import, also in its functions, unless it is a script."""
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])):
            return
        case ast.Import(names):
            yield from (each.name for each in names)
        case ast.ImportFrom(module, names, level) if package or not level:
            base = importlib.util.resolve_name("." * level + (module or ""), package)
            yield from (f"{base}.{each.name}" for each in names)
        case ast.Call(
            ast.Name(function) | ast.Attribute(_, function), [ast.Constant(str(name)), *_]
        ):
            yield from [name] * (function in _IMPORTING_FUNCTIONS and not name.startswith("."))
    for child in ast.iter_child_nodes(node):
        yield from _imports(child, package)


@functools.cache
def _distributions() -> Mapping[str, list[str]]:
    """By the top-level modules that they install."""
    return metadata.packages_distributions()


def _with_requirements(names: list[str]) -> list[metadata.Distribution]:
    """These installed distributions and all that they require, but for what every page has."""
    found: dict[str, metadata.Distribution] = {}
    waiting = list(names)
    while waiting:
        name = canonicalize_name(waiting.pop())
        installed = next(iter(metadata.distributions(name=name)), None)
        if installed and name not in found and name not in _IN_EVERY_PAGE:
            found[name], required = installed, map(Requirement, installed.requires or ())
            waiting += (r.name for r in required if not r.marker or r.marker.evaluate())
    return list(found.values())
