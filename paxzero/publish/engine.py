"""Runs compiled JavaScript at export, in V8, which is the engine of Chrome."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from paxzero.base.errors import UserError

_MOST_SECONDS = 300
# JSON has no NaN or infinity, so they go as text.
_AS_JSON = """(result) => JSON.stringify(result, (_, value) =>
  ArrayBuffer.isView(value) ? [...value]
  : typeof value === "number" && !Number.isFinite(value) ? String(value) : value)"""


def run(modules: Mapping[str, tuple[str, bytes]], function: str, argument: Any) -> Any:
    """What the JavaScript `function` returns for the modules' functions by name, and `argument`.

    The `modules` are as `compile_functions` gives them. Arrays go in and come out as flat lists.
    """
    from py_mini_racer import JSTimeoutException, MiniRacer

    given = json.dumps(argument, default=lambda array: np.ravel(array).tolist())
    with MiniRacer() as engine:
        engine.eval("const modules = {};")
        for name, (source, packed) in modules.items():
            if data := zlib.decompress(packed):
                buffer: Any = engine.eval(f"globalThis.data = new ArrayBuffer({len(data)})")
                buffer[:] = data
            engine.eval(source.replace("export default", "globalThis.load =", 1))
            engine.eval(f"modules.{name} = load(globalThis.data ?? new ArrayBuffer(0))")
        try:
            call = f"({_AS_JSON})(({function})(modules, {given}))"
            return json.loads(str(engine.eval(call, timeout_sec=_MOST_SECONDS)))
        except JSTimeoutException:
            raise UserError(
                f"The page's JavaScript was still running after {_MOST_SECONDS} seconds of its "
                "check, so it is too slow to play or never ends."
            ) from None
