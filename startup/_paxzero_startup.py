"""Lets a program import `pax`, or a built-in game, before anything of paxzero's.

Both need one of paxzero's import finders. `paxzero.pth` has Python import this module whenever it
starts, so it imports nothing, and paxzero is loaded only when such an import comes.
"""

import sys


class _LazyFinder:
    """Stands in for one of paxzero's finders, for the modules of some top-level packages."""

    def __init__(self, module: str, finder: str, packages: tuple[str, ...]) -> None:
        self._module, self._finder, self._packages = module, finder, packages

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name.partition(".")[0] not in self._packages:
            return None
        try:
            __import__(self._module)
        except ImportError:  # as when an editable install's checkout has been moved
            return None
        return getattr(sys.modules[self._module], self._finder).find_spec(name, path, target)


sys.meta_path.insert(0, _LazyFinder("paxzero.backend.pax_finder", "PaxFinder", ("pax",)))
sys.meta_path.append(_LazyFinder("paxzero.base.classes", "BuiltInFinder", ("games", "agents")))
