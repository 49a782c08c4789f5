"""Flax NNX and Equinox modules as agents, so that the rest of the engine knows only pax.

A wrapper holds the module's arrays by name, and puts the module together again for each call.
Neither library is imported here until the user's code has imported it.
"""

import inspect
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import jax
import jax.numpy as jnp

from paxzero.backend.keys import with_keys, without_keys
from paxzero.backend.pax_bridge import pax

Arrays = dict[str, jax.Array]


@dataclass(frozen=True)
class _Layout:
    """What it takes to make a pytree of its arrays again."""

    structure: Any
    shapes: dict[str, jax.ShapeDtypeStruct]  # in the order of the leaves

    def filled(self, arrays: Arrays) -> Any:
        arrays = with_keys(arrays, self.shapes)
        return jax.tree.unflatten(self.structure, [arrays[name] for name in self.shapes])


def _by_name(tree: Any) -> tuple[Arrays, _Layout]:
    leaves, structure = jax.tree.flatten_with_path(tree)
    arrays = {
        jax.tree_util.keystr(path, simple=True, separator="/").removesuffix("/value"): leaf
        for path, leaf in leaves
    }
    shapes = {name: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for name, leaf in arrays.items()}
    return without_keys(arrays), _Layout(structure, shapes)


@dataclass(frozen=True)
class _Static:
    """All of a module but its arrays. It is no pytree, so pax does not look inside."""

    module_class: type
    skeleton: Any
    weights: _Layout
    state: _Layout


class WrappedNetwork(pax.Module):
    """`weights` are trained. `state` is all else that changes, such as batch statistics."""

    LIBRARY: ClassVar[str]
    SEED_ARGUMENT: ClassVar[str]  # by which the library's constructors get their randomness
    parameters = pax.parameters_method("weights")

    def __init__(self, module: Any) -> None:
        super().__init__()
        skeleton, weights, state = self._taken_apart(module)
        (self.weights, of_weights), (self.state, of_state) = _by_name(weights), _by_name(state)
        self._static = _Static(type(module), skeleton, of_weights, of_state)

    def unwrap(self) -> Any:
        """The user's own object, with these weights and in this mode."""
        static = self._static
        weights, state = static.weights.filled(self.weights), static.state.filled(self.state)
        return self._put_together(static.skeleton, weights, state)

    def __call__(self, observation: jax.Array, batched: bool = False) -> Any:
        if batched:
            return self._run("__call__", observation)
        batch = jnp.asarray(observation)[None]
        return jax.tree.map(lambda rows: rows[0], self._run("__call__", batch))

    def _run(self, method: str, observations: jax.Array) -> Any:
        outputs, state = self._call(getattr(self.unwrap(), method), observations)
        if self.training and self.state:
            self.state = _by_name(state)[0]
        return outputs

    def __getattr__(self, name: str) -> Any:
        """The wrapper has `with_cells` only if its module does."""
        if name == "with_cells" and hasattr(self._static.module_class, name):
            return lambda observations: self._run(name, observations)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}. Try unwrap().")

    @staticmethod
    def randomness(seed: int) -> Any:
        """For the constructor's `SEED_ARGUMENT`."""
        raise NotImplementedError

    def _taken_apart(self, module: Any) -> tuple[Any, Any, Any]:
        """Its skeleton, and two pytrees of arrays: the weights and the state."""
        raise NotImplementedError

    def _put_together(self, skeleton: Any, weights: Any, state: Any) -> Any:
        raise NotImplementedError

    def _call(self, method: Any, observations: jax.Array) -> tuple[Any, Any]:
        """The outputs of the module's bound `method` for a batch, and the state afterwards."""
        raise NotImplementedError


class FlaxNetwork(WrappedNetwork):
    """A Flax module takes a batch, and changes its own state."""

    LIBRARY, SEED_ARGUMENT = "flax.nnx", "rngs"

    @staticmethod
    def randomness(seed: int) -> Any:
        return sys.modules["flax.nnx"].Rngs(jax.random.key(seed))

    def _taken_apart(self, module: Any) -> tuple[Any, Any, Any]:
        from flax import nnx

        parts: Any = nnx.split(module, nnx.Param, ...)
        return parts

    def _put_together(self, skeleton: Any, weights: Any, state: Any) -> Any:
        from flax import nnx

        module = nnx.merge(skeleton, weights, state)
        (module.train if self.training else module.eval)()
        return module

    def _call(self, method: Any, observations: jax.Array) -> tuple[Any, Any]:
        outputs = method(observations, **_accepted(method, {"batched": True}))
        return outputs, self._taken_apart(method.__self__)[2]


class EquinoxNetwork(WrappedNetwork):
    """An Equinox module takes one observation and, if it asks for them, a `key` and a `state`."""

    LIBRARY, SEED_ARGUMENT = "equinox", "key"

    @staticmethod
    def randomness(seed: int) -> Any:
        return jax.random.key(seed)

    def statistics(self) -> Any:
        """The `eqx.nn.State` that goes with the module, or None if it takes none."""
        return self._static.state.filled(self.state).get("state")

    def _taken_apart(self, module: Any) -> tuple[Any, Any, Any]:
        import equinox as eqx

        module, statistics = eqx.nn.make_with_state(lambda: module)()
        weights, others = eqx.partition(_with_kernels_reversed(module), eqx.is_inexact_array)
        constants, skeleton = eqx.partition(others, eqx.is_array)
        given = _accepted(module.__call__, {"state": statistics, "key": jax.random.key(0)})
        return skeleton, weights, {"constants": constants, **given}

    def _put_together(self, skeleton: Any, weights: Any, state: Any) -> Any:
        import equinox as eqx

        module = _with_kernels_reversed(eqx.combine(skeleton, weights, state["constants"]))
        return eqx.nn.inference_mode(module, not self.training)

    def _call(self, method: Any, observations: jax.Array) -> tuple[Any, Any]:
        state, keys = self._static.state.filled(self.state), None
        if "key" in state:
            keys = jax.random.split(state["key"], len(observations) + 1)
            state["key"], keys = keys[0], keys[1:]
        if _accepted(method, {"batched": True}):
            return method(observations, batched=True), state

        def for_one(observation: jax.Array, key: Any) -> tuple[Any, Any]:
            given = _accepted(method, {"state": state.get("state"), "key": key})
            result = method(observation, **given)
            return result if "state" in given else (result, state.get("state"))

        for_all = jax.vmap(for_one, out_axes=(0, None), axis_name="batch")
        outputs, statistics = for_all(observations, keys)
        return outputs, state | ({"state": statistics} if "state" in state else {})


def _with_kernels_reversed(module: Any) -> Any:
    """The optimiser expects a convolution's outputs on the last axis, not on the first."""
    import equinox as eqx

    def is_convolution(part: Any) -> bool:
        return isinstance(part, eqx.nn.Conv)

    def reversed_if_so(part: Any) -> Any:
        return (
            eqx.tree_at(lambda c: c.weight, part, part.weight.T) if is_convolution(part) else part
        )

    return jax.tree.map(reversed_if_so, module, is_leaf=is_convolution)


def _accepted(function: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    names = inspect.signature(function).parameters
    return {name: value for name, value in arguments.items() if name in names}


def wrapper_for(network_class: type) -> type[WrappedNetwork] | None:
    """None unless it is a Flax NNX or an Equinox module."""
    for wrapper in (FlaxNetwork, EquinoxNetwork):
        library = sys.modules.get(wrapper.LIBRARY)
        if library and issubclass(network_class, library.Module):
            return wrapper
    return None


def as_agent(network: Any) -> Any:
    """A Flax or an Equinox module in its wrapper. Anything else stays as it is."""
    wrapper = wrapper_for(type(network))
    return wrapper(network) if wrapper else network


def as_the_user_s(agent: pax.Module) -> Any:
    """The reverse."""
    return agent.unwrap() if isinstance(agent, WrappedNetwork) else agent


def class_of(agent: pax.Module) -> type:
    """The one that the user wrote."""
    return agent._static.module_class if isinstance(agent, WrappedNetwork) else type(agent)
