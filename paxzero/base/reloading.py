"""Imports a user's module anew if they have edited it, or a file of theirs that it imports."""

import importlib
import importlib.util
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

_INSTALL_ROOT = Path(__file__).resolve().parents[2]
_NEVER_RELOADED = [
    *(_INSTALL_ROOT / name for name in ("paxzero", "games", "agents", "utils.py")),
    *(Path(prefix) / "lib" for prefix in (sys.prefix, sys.base_prefix)),
]
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}

# For each module that was asked for: the user's modules that came with it, and their sources
_sources: dict[str, dict[ModuleType, bytes | None]] = {}


def import_as_it_is_now(name: str) -> ModuleType:
    """Python itself would keep the first version for as long as the process lives."""
    known = _sources.get(name, {})
    if any(_source(module) not in (source, None) for module, source in known.items()):
        for module in _sources.pop(name):
            sys.modules.pop(module.__name__, None)
            # Its cached bytecode would pass for new after an edit of the same size and second.
            with suppress(OSError):
                Path(importlib.util.cache_from_source(str(module.__file__))).unlink()
    before = set(sys.modules)
    module = importlib.import_module(name)
    if module not in _sources.get(name, ()):
        came_along = (sys.modules[other] for other in set(sys.modules) - before)
        _sources[name] = {m: _source(m) for m in (module, *came_along) if is_the_user_s(m)}
    return module


def is_the_user_s(module: ModuleType) -> bool:
    """And not a library's or paxzero's."""
    file = Path(getattr(module, "__file__", None) or "")
    is_installed = bool(_LIBRARY_FOLDERS & set(file.parts)) or any(
        map(file.is_relative_to, _NEVER_RELOADED)
    )
    return file.suffix == ".py" and module.__name__ != "__main__" and not is_installed


def _source(module: ModuleType) -> bytes | None:
    with suppress(OSError):
        return Path(str(module.__file__)).read_bytes()
    return None
