"""Any pytree as an orbax checkpoint. orbax is slow to import, so it is imported when used.

orbax refuses some leaves and keys. They are stored in another form, under keys that begin with a
percent sign, and everything else restores with plain orbax as it is.
"""

import functools
import logging
import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.storage import files
from paxzero.storage.trees import Leaves, find_misfit, named_leaves, with_leaves, without_modules

MARKER = "_CHECKPOINT_METADATA"  # orbax writes one for each checkpoint


def save(path: str | os.PathLike[str], tree: Any, force: bool = False) -> None:
    """Write a pytree to the new folder `path`, atomically. `force` replaces a checkpoint there."""
    named_leaves(tree)  # refuses names that could not be told apart
    with staged_checkpoint(Path(path).expanduser(), force) as folder:
        write_tree(folder, tree)


def load(path: str | os.PathLike[str], template: Any) -> Any:
    """The pytree at `path`. Its leaves must have the names, shapes and types of `template`'s."""
    folder, wanted = Path(path).expanduser(), named_leaves(template)
    if not os.path.isdir(folder):
        raise UserError(f"There is no orbax checkpoint at {folder}.")
    found = read_leaves(folder)
    if misfit := find_misfit(wanted, found, _describe):
        raise UserError(f"{folder} does not fit the template: {misfit}.")
    return with_leaves(template, {name: _like(wanted[name], found[name]) for name in wanted})


@functools.cache
def import_orbax() -> ModuleType:
    """orbax.checkpoint, without its warnings about restoring with no target: we check after."""
    import orbax.checkpoint as ocp

    logging.getLogger("absl").setLevel(logging.CRITICAL)
    # When one array is damaged, the reads of the others end after orbax has stopped listening.
    logging.getLogger("asyncio").addFilter(lambda entry: "tensorstore" not in entry.getMessage())
    report = sys.unraisablehook
    sys.unraisablehook = lambda late: str(late.exc_value) == "Event loop is closed" or report(late)
    return ocp


@contextmanager
def staged_checkpoint(out: Path, force: bool) -> Iterator[Path]:
    """Where to write what then becomes `out`. No other kind of folder is ever replaced."""
    is_orbax = (out / MARKER).exists() or (out / "metadata/_ROOT_METADATA").exists()
    if force and out.is_dir() and not is_orbax and any(out.iterdir()):
        raise UserError(f"{out} is not an orbax checkpoint, so it is not replaced even by force.")
    with files.staged(out, force) as path:
        try:
            yield path
        except UserError:
            raise
        except ValueError as error:  # how orbax's storage reports a full disk, too
            raise UserError(f"orbax could not write {out}: {error!s:.300}") from None


def write_tree(folder: Path, tree: Any) -> None:
    """Make a checkpoint at the absolute path `folder`."""
    with _checkpointer() as checkpointer:
        checkpointer.save(folder, encode(tree))


def read_leaves(folder: Path, max_bytes: float = math.inf) -> Leaves:
    """The leaves of a checkpoint, as NumPy arrays and text."""
    ocp = import_orbax()
    try:
        with _checkpointer() as checkpointer:
            # A few bytes of metadata can claim arrays of any size.
            claimed = checkpointer.metadata(folder.resolve()).item_metadata.tree
            arrays = jax.tree.leaves(claimed)
            if sum(math.prod(a.shape) * a.dtype.itemsize for a in arrays) > max_bytes:
                raise ValueError(f"it claims more than {max_bytes / 2**30:g} GiB of arrays")
            on_host = jax.tree.map(
                lambda a: np.broadcast_to(np.zeros((), a.dtype), a.shape), claimed
            )
            restored = checkpointer.restore(folder.resolve(), ocp.args.StandardRestore(on_host))
        return named_leaves(_decode(restored))
    except Exception as error:  # orbax has no error type of its own for damage
        detail = " ".join(str(error).split())
        raise UserError(f"{folder} is damaged, or is not orbax's ({detail:.200}).") from None


def _checkpointer() -> Any:
    ocp = import_orbax()
    return ocp.Checkpointer(ocp.StandardCheckpointHandler())


def encode(tree: Any) -> Any:
    """Dicts and lists of NumPy arrays, which orbax accepts and which are tied to no device."""
    plain = _encode(without_modules(tree))
    is_accepted = isinstance(plain, dict | list | tuple) and jax.tree.leaves(plain)
    return plain if is_accepted else {"%root": plain, "%filler": np.zeros(1, np.uint8)}


def _encode(node: Any) -> Any:
    if node is None:
        return None
    if type(node) in (list, tuple):
        return type(node)(map(_encode, node))
    if not jax.tree_util.all_leaves([node]):
        children = jax.tree.leaves_with_path(node, is_leaf=lambda child: child is not node)
        return {_escape(jax.tree_util.keystr(k, simple=True)): _encode(c) for k, c in children}
    if isinstance(node, str):
        return {"%text": np.frombuffer(node.encode() + b"\0", np.uint8)}
    array = np.asarray(jax.random.key_data(node) if _is_key(node) else node)
    if not jax.dtypes.issubdtype(array.dtype, np.number) and array.dtype != bool:
        raise UserError(f"A leaf must be an array, a number or text, not {type(node).__name__}.")
    if array.size == 0:
        return {"%shape": np.array(array.shape), "%like": np.zeros(1, array.dtype)}
    return array


def _escape(key: str) -> str:
    # orbax joins keys with dots, into names of files.
    return re.sub(r"[%./\0]", lambda match: f"%{ord(match[0]):02X}", key) or "%"


def _decode(node: Any) -> Any:
    match node:
        case {"%root": root}:
            return _decode(root)
        case {"%text": text}:
            return text.tobytes()[:-1].decode()
        case {"%shape": shape, "%like": like}:
            return like[:0].reshape(shape)
        case dict():
            return {"" if k == "%" else unquote(k): _decode(v) for k, v in node.items()}
        case list() | tuple():
            return [_decode(item) for item in node]
    return node if node is None else np.asarray(node)


def _is_key(leaf: Any) -> bool:
    return hasattr(leaf, "dtype") and jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def _describe(leaf: Any) -> str:
    if isinstance(leaf, str):
        return "text"
    leaf = jax.eval_shape(jax.random.key_data, leaf) if _is_key(leaf) else leaf
    leaf = leaf if hasattr(leaf, "dtype") else np.asarray(leaf)
    return f"{leaf.dtype.name}{list(leaf.shape)}"


def _like(template: Any, leaf: Any) -> Any:
    if _is_key(template):
        return jax.random.wrap_key_data(leaf, impl=jax.random.key_impl(template))
    if isinstance(template, jax.Array | jax.ShapeDtypeStruct):
        return jax.device_put(leaf, template.sharding)
    if isinstance(template, np.generic):
        return leaf[()]
    return leaf.item() if isinstance(template, int | float | complex) else leaf
