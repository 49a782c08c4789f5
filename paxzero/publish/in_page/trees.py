"""JAX's pytrees and pax's modules, with their leaves in the order that JAX gives them."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

Split = tuple[Sequence[Any], Callable[[list[Any]], Any]]
"""A node's children, and the function that makes such a node from other children."""

_splitters: dict[type, Callable[[Any], Split]] = {}  # for registered classes


@dataclasses.dataclass(frozen=True)
class Shaped:
    """Stands for an array, as `jax.ShapeDtypeStruct` does."""

    shape: tuple[int, ...]
    dtype: np.dtype


class Module:
    """A `pax.Module` that was pickled with the names of its attributes that hold arrays."""

    _pytree_attributes: tuple[str, ...] = ()
    _mixed_pytree_attributes: tuple[str, ...] | None = None  # these hold other things too

    def __init__(self, name: str | None = None) -> None:
        pass

    def copy(self) -> Self:
        """Which shares only its arrays."""
        return map_leaves(lambda leaf: leaf, self)

    def replace(self, **attributes: Any) -> Self:
        """A copy with these attributes."""
        vars(new := self.copy()).update(attributes)
        return new


def pure(function: Callable[..., Any]) -> Callable[..., Any]:
    """`pax.pure`: the function changes only copies of its arguments."""

    @functools.wraps(function)
    def on_copies(*arguments: Any, **named: Any) -> Any:
        return function(*map_leaves(lambda leaf: leaf, arguments), **named)

    return on_copies


class Structure(NamedTuple):
    """A tree without its leaves. Structures of the same classes and sizes are equal."""

    outline: Hashable
    build: Callable[[Iterator[Any]], Any]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and self.outline == other.outline

    def __hash__(self) -> int:
        return hash(self.outline)

    def unflatten(self, leaves: Iterable[Any]) -> Any:
        """The tree with these leaves."""
        return self.build(iter(leaves))


_LEAF = Structure("leaf", next)


def flatten(tree: Any) -> tuple[list[Any], Structure]:
    """`jax.tree.flatten`."""
    found: list[Any] = []

    def visit(node: Any, only_arrays: bool) -> Structure:
        if (split := _split(node)) is None:
            if only_arrays and not isinstance(node, np.ndarray | np.generic | Shaped):
                return Structure("constant", lambda _: node)
            found.append(node)
            return _LEAF
        children, join = split
        first_mixed = len(node._pytree_attributes) if isinstance(node, Module) else None
        parts = [
            visit(child, only_arrays if first_mixed is None else number >= first_mixed)
            for number, child in enumerate(children)
        ]
        outline = (type(node), *(part.outline for part in parts))
        return Structure(outline, lambda leaves: join([part.build(leaves) for part in parts]))

    return found, visit(tree, False)


def leaves(tree: Any) -> list[Any]:
    """`jax.tree.leaves`."""
    return flatten(tree)[0]


def map_leaves(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """`jax.tree.map`."""
    own, structure = flatten(tree)
    return structure.unflatten(map(function, own, *map(leaves, others)))


def _split(node: Any) -> Split | None:
    """None for a leaf."""
    kind = type(node)
    if node is None:
        return (), lambda _: None
    if kind in _splitters:
        return _splitters[kind](node)
    if kind in (tuple, list):
        return node, kind
    if kind is dict:
        keys = sorted(node)
        return [node[key] for key in keys], lambda values: dict(zip(keys, values, strict=True))
    if isinstance(node, tuple) and hasattr(node, "_make"):
        return node, node._make
    if isinstance(node, Module):
        return _by_attributes(node, node._pytree_attributes + (node._mixed_pytree_attributes or ()))
    return None


def _by_attributes(node: Any, names: Sequence[str]) -> Split:
    def join(values: list[Any]) -> Any:
        new = copy.copy(node)
        for name, value in zip(names, values, strict=True):
            object.__setattr__(new, name, value)
        return new

    return [getattr(node, name) for name in names], join


def register_node(kind: type, take_apart: Callable[..., Any], join: Callable[..., Any]) -> type:
    """`jax.tree_util.register_pytree_node`."""

    def split(node: Any) -> Split:
        children, constants = take_apart(node)
        return children, functools.partial(join, constants)

    _splitters[kind] = split
    return kind


def register_node_class(kind: Any) -> type:
    """`jax.tree_util.register_pytree_node_class`."""
    return register_node(kind, kind.tree_flatten, kind.tree_unflatten)


def register_static(kind: type) -> type:
    """`jax.tree_util.register_static`."""
    return register_node(kind, lambda node: ((), node), lambda node, _: node)


def register_dataclass(
    kind: Any, data_fields: Sequence[str] | None = None, meta_fields: Sequence[str] = ()
) -> type:
    """`jax.tree_util.register_dataclass`."""
    if data_fields is None:
        fields = dataclasses.fields(kind)
        data_fields = [field.name for field in fields if not field.metadata.get("static")]
    _splitters[kind] = functools.partial(_by_attributes, names=data_fields)
    return kind
