"""Runs a page's JavaScript at export, in V8, which is the engine of Chrome."""

import json
import zlib
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from paxzero.base.errors import UserError

_MOST_SECONDS = 300
# JSON has no NaN or infinity, so they go as text.
_AS_JSON = """(result) => JSON.stringify(result ?? null, (_, value) =>
  ArrayBuffer.isView(value) ? [...value]
  : typeof value === "number" && !Number.isFinite(value) ? String(value) : value)"""

Module = tuple[str, bytes]
"""As `compile_functions` gives it."""


class Engine:
    """For a `with` block. Its scripts find what was added in the objects `files` and `modules`."""

    def __enter__(self) -> Self:
        from py_mini_racer import MiniRacer

        self._v8 = MiniRacer()
        self._v8.eval("const files = {}, modules = {};")
        return self

    def __exit__(self, *_: object) -> None:
        self._v8.close()

    def add_file(self, name: str, data: bytes) -> None:
        """As an ArrayBuffer."""
        buffer: Any = self._v8.eval(f"files[{json.dumps(name)}] = new ArrayBuffer({len(data)})")
        if data:
            buffer[:] = data

    def add_script(self, source: str, default_export: str = "") -> None:
        """Run it. A module's default export becomes a global of the given name."""
        self._v8.eval(source.replace("export default", f"globalThis.{default_export} =", 1) + ";0")

    def add_program(self, name: str, module: Module, call_back: str = "null") -> None:
        """Its functions become `modules[name]`."""
        self.add_file(f"{name}.bin", zlib.decompress(module[1]))
        self.add_script(module[0], "makeProgram")
        self._v8.eval(f"modules.{name} = makeProgram(files['{name}.bin'], {call_back})")

    def call(self, function: str, argument: Any = None) -> Any:
        """What a JavaScript function gives, or promises. Arrays go in and out as flat lists."""
        given = json.dumps(argument, default=lambda array: np.ravel(array).tolist())
        from py_mini_racer import JSTimeoutException

        try:
            call = f"Promise.resolve(({function})({given})).then({_AS_JSON})"
            promise: Any = self._v8.eval(call, timeout_sec=_MOST_SECONDS)
            return json.loads(promise.get(timeout=_MOST_SECONDS))
        except (JSTimeoutException, TimeoutError):
            raise UserError(
                f"The page was still running after {_MOST_SECONDS} seconds of its check, so it is "
                "too slow to play or never ends."
            ) from None


def run(modules: Mapping[str, Module], function: str, argument: Any) -> Any:
    """What the JavaScript `function` returns for the modules' functions by name, and `argument`."""
    with Engine() as engine:
        for name, module in modules.items():
            engine.add_program(name, module)
        return engine.call(f"(given) => ({function})(modules, given)", argument)
