"""How the engine compiles its programs."""

import functools
import platform
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import jax

from paxzero.backend.assumptions import relying_on
from paxzero.backend.callbacks import CheckedProgram
from paxzero.backend.jax_internals import Tracer

# LLVM's higher levels double the time to compile a search and make it no faster.
_ANY_CPU: dict[str, Any] = {"xla_backend_optimization_level": 1}
_X86 = {
    # The first hands half of a small operation to another core, which costs more than it saves.
    # The second, in JAX 0.10, removes `optimization_barrier` before it can stop any fusion.
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner,cse_barrier_expander",
    "xla_cpu_prefer_vector_width": 512,
    # For matrices as small as ours, oneDNN's products are faster than YNNPACK's.
    "xla_cpu_experimental_ynn_fusion_type": "",
}
# But only YNNPACK's use the instructions for bfloat16, and they suit a convolutional network.
_X86_WITH_YNNPACK = {
    "xla_cpu_experimental_ynn_fusion_type": (
        "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT,LIBRARY_FUSION_TYPE_INDIVIDUAL_CONVOLUTION"
    )
}
# With JAX's own switch for quick compiling, which the tests set. Programs take a third of the time
# to compile, and up to three times as long to run.
_QUICK_TO_COMPILE: dict[str, Any] = {
    "xla_cpu_use_fusion_emitters": False,
    "xla_cpu_parallel_codegen_split_count": 1,
}
_GPU: dict[str, Any] = {
    # XLA would compile and time dozens of Triton kernels for each product. cuBLAS's are as fast.
    "xla_gpu_enable_triton_gemm": False,
    # In JAX 0.11 this pass makes kernels that fail to compile, as for Othello without a search.
    "xla_disable_hlo_passes": "triton-softmax-rewriter",
}


def jit(function: Callable[..., Any], with_ynnpack: bool = False, **options: Any) -> Any:
    """`jax.jit`, for a whole program and not for a part of one.

    Without its fusion pass XLA would compile sooner, but compute wrong results for some rules.
    """
    compiler_options = _options(_is_for_a_cpu(), with_ynnpack)
    return CheckedProgram(jax.jit(function, compiler_options=compiler_options, **options))


def is_being_traced(*arguments: Any) -> bool:
    """Is the caller inside `jax.jit` or the like, where `jit` must not be used?"""
    leaves = [jax.lax.iota("int32", 1), *jax.tree.leaves(arguments)]  # the first is, under jit
    return any(isinstance(leaf, Tracer) for leaf in leaves)


def on_the_cpu() -> AbstractContextManager[Any]:
    """Programs are made and run on the CPU inside this, unless JAX_PLATFORMS leaves it out."""
    if jax.default_backend() == "cpu":
        return nullcontext()
    try:
        return jax.default_device(jax.local_devices(backend="cpu")[0])
    except RuntimeError:
        return nullcontext()


def true_float32() -> AbstractContextManager[Any]:
    """For tracing. Left alone, a GPU rounds the float32 factors of a product to 10 bits."""
    return nullcontext() if _is_for_a_cpu() else jax.default_matmul_precision("float32")


def _is_for_a_cpu() -> bool:
    with relying_on("jax.default_device.value"):
        chosen = jax.default_device.value
    chosen = chosen or jax.default_backend()
    return getattr(chosen, "platform", chosen) == "cpu"


@functools.cache
def bfloat16_is_faster() -> bool:
    """On this machine's devices. Where a processor lacks the instructions, it is slower."""
    if jax.default_backend() != "cpu":
        # NVIDIA's cards have them from compute capability 8.0, and AMD names its own "gfx...".
        major = str(getattr(jax.local_devices()[0], "compute_capability", "")).partition(".")[0]
        return not major.isdecimal() or int(major) >= 8
    features = Path("/proc/cpuinfo")
    return features.exists() and "avx512_bf16" in features.read_text()


@functools.cache
def _options(is_for_a_cpu: bool, with_ynnpack: bool) -> dict[str, Any]:
    with relying_on("the option jax_disable_most_optimizations"):
        is_quick = jax.config.read("jax_disable_most_optimizations")
    of_a_cpu = _QUICK_TO_COMPILE if is_quick else _ANY_CPU
    options = of_a_cpu if is_for_a_cpu else _GPU
    if is_for_a_cpu and platform.machine().lower() in ("x86_64", "amd64"):
        options = options | _X86 | (_X86_WITH_YNNPACK if with_ynnpack else {})
    if _are_known(options):
        return options
    # A later XLA may drop an experimental option.
    return {name: value for name, value in options.items() if _are_known({name: value})}


def _are_known(options: dict[str, Any]) -> bool:
    try:
        jax.jit(lambda: (), compiler_options=options).lower().compile()
    except jax.errors.JaxRuntimeError:
        return False
    return True
