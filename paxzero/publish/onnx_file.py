"""A network as an ONNX file, which is checked against JAX before anyone gets it."""

import json
import logging
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.inlining import trace
from paxzero.backend.onnx_types import rewritten
from paxzero.base.errors import UserError
from paxzero.base.extras import import_extra
from paxzero.game.compiled_game import game_type, has_hook
from paxzero.game.networks import Context, StructuredNetwork, call_network
from paxzero.models.loading import Model
from paxzero.study.playouts import GameRunner

FORMAT_VERSION = 1
_OPSET, _IR_VERSION = 21, 10
_TOLERANCE = 1e-4
_NUM_CHECKED = 64
_MEANINGS = {
    "observation": "the position as the player to move sees it",
    "legal": "1 for each legal action, else 0",
    "seat": "the player to move, from 0",
    "cell_features": "the game's cell_features(), flattened",
    "action_features": "the game's action_features()",
    "action_parts": "the game's action_parts()",
}

Inputs = dict[str, np.ndarray]


def dump(model: Model) -> bytes:
    """The file's content."""
    import_extra("onnxruntime", "An ONNX export", extra="onnx")
    agent, inputs = model.agent.eval(), _real_positions(model)

    def network(*arrays: jax.Array) -> tuple[jax.Array, jax.Array]:
        named: dict[str, Any] = dict(zip(inputs, arrays, strict=True))
        observation = named.pop("observation").astype(observed_type)
        if "legal" in named:
            named["legal"] = named["legal"] > 0
        if "seat" in named:
            named["seat"] = named["seat"].astype(jnp.int32)
        _, (logits, values, _) = call_network(agent, observation, Context(**named))
        return logits.astype(jnp.float32), values

    observed_type = jax.eval_shape(lambda env: env.canonical_observation(), model.env).dtype
    if isinstance(agent, StructuredNetwork):
        agent = agent.for_many_calls()
    with jax.default_matmul_precision("highest"):
        expected = jax.jit(network)(*inputs.values())
    try:
        content = _with_any_batch(_convert(network, inputs), _metadata(model, inputs))
        _check(content, inputs, expected)
    except UserError:
        raise
    except Exception as error:  # the converter and the runtime have no common class of errors
        raise UserError(
            f"{model.blueprint.agent} does something that jax2onnx cannot turn into ONNX, so "
            f"nothing was written. The cause: {error!s:.400}"
        ) from None
    return content


def _real_positions(model: Model) -> Inputs:
    """The inputs that this network takes, float32[64, ...], from all stages of random games."""
    generator = np.random.default_rng(0)
    games = GameRunner(model.env).play_randomly(generator)
    rows = generator.choice(np.argwhere(games.chosen), _NUM_CHECKED)
    facts = type(games.facts)(*(fact[tuple(rows.T)] for fact in games.facts))
    inputs = {"observation": facts.canonical}
    if isinstance(model.agent, StructuredNetwork):
        if not has_hook(model.env, "for_self_play"):
            inputs["legal"] = facts.legal[:, : model.env.num_actions()]
        inputs["seat"] = facts.seat
        inputs |= {n: getattr(facts, n) for n in _MEANINGS if n.startswith(("cell_", "action_"))}
    return {name: array.astype(np.float32) for name, array in inputs.items() if array.size}


def _convert(network: Callable[..., Any], inputs: Inputs) -> Any:
    """An ONNX model for one position, with no batch axis."""
    rows = [jax.ShapeDtypeStruct(array.shape[1:], array.dtype) for array in inputs.values()]
    program, _ = trace(lambda *row: [x[0] for x in network(*(x[None] for x in row))], *rows)
    for noisy in ("onnx_ir", "jax2onnx"):
        logging.getLogger(noisy).setLevel(logging.ERROR)
    # jax2onnx replaces some of JAX's functions for good, such as jnp.cumsum with a stricter one.
    originals = {module: dict(vars(module)) for module in (jax, jnp, jax.lax, jax.nn)}
    try:
        converter = import_extra("jax2onnx", "An ONNX export", extra="onnx")
        one = converter.to_onnx(
            lambda *row: tuple(rewritten(program, *row)), rows, model_name="one", opset=_OPSET
        )
    finally:
        for module, names in originals.items():
            vars(module).update(names)
    return _without_unused_constants(one)


def _without_unused_constants(model: Any) -> Any:
    """The converter may leave some, of which the runtime would warn at every start."""
    from onnx_ir import from_proto, to_proto
    from onnx_ir.passes.common import RemoveUnusedNodesPass

    return to_proto(RemoveUnusedNodesPass()(from_proto(model)).model)


def _with_any_batch(one: Any, metadata: dict[str, str]) -> bytes:
    """Runs the model on each row in turn, since JAX code may need to know its batch size."""
    from onnx import TensorProto, helper

    def batched(names: Sequence[str], values: Sequence[Any]) -> list[Any]:
        shapes = ([d.dim_value for d in value.type.tensor_type.shape.dim] for value in values)
        return [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
            for name, shape in zip(names, shapes, strict=True)
        ]

    names, body = list(json.loads(metadata["inputs"])), one.graph
    del body.value_info[:]  # The runtime works these shapes out, and the converter gets some wrong.
    outputs = ["logits", "value"]
    scan = helper.make_node("Scan", names, outputs, body=body, num_scan_inputs=len(names))
    graph = helper.make_graph(
        [scan], "paxzero", batched(names, body.input), batched(outputs, body.output)
    )
    whole = helper.make_model(
        graph, opset_imports=one.opset_import, functions=one.functions, ir_version=_IR_VERSION
    )
    whole.producer_name = "paxzero"
    helper.set_model_props(whole, metadata)
    return whole.SerializeToString()


def _metadata(model: Model, inputs: Inputs) -> dict[str, str]:
    described = {
        "format_version": FORMAT_VERSION,
        "game_args": model.blueprint.game_args,
        "iteration": model.iteration,
        "inputs": {name: _MEANINGS[name] for name in inputs},
        "value_scale": game_type(model.env).scale,
    }
    return {"game": model.blueprint.game} | {k: json.dumps(v) for k, v in described.items()}


def _check(content: bytes, inputs: Inputs, expected: Sequence[Any]) -> None:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    for count in (1, _NUM_CHECKED):
        found = session.run(None, {name: array[:count] for name, array in inputs.items()})
        for name, got, wanted in zip(("logits", "value"), found, expected, strict=True):
            wanted = np.asarray(wanted)[:count]
            differs = got != wanted  # so that -inf on both sides is no error
            error = np.abs(got[differs] - wanted[differs]).max(initial=0)
            if not error <= _TOLERANCE:
                raise UserError(
                    f"The ONNX network's {name} differ from JAX's by up to {error:.2g}, where "
                    f"{_TOLERANCE:g} is allowed, so nothing was written."
                )
