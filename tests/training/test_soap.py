import jax
import numpy as np
import optax

from paxzero.training.soap import needs_new_bases, scale_by_soap, with_new_bases

SHAPES = [(), (5,), (6, 1), (4, 3), (3, 3, 2, 4), (600, 2)]


def test_before_any_new_bases_it_is_adam():
    generator = np.random.default_rng(0)
    soap, adam = scale_by_soap(), optax.scale_by_adam(b1=0.9, b2=0.99, eps=1e-10)
    weights = [np.zeros(shape, np.float32) for shape in SHAPES]
    states = soap.init(weights), adam.init(weights)
    both = jax.jit(lambda g, a, b: list(zip(soap.update(g, a), adam.update(g, b), strict=True)))
    for _ in range(3):
        gradients = [generator.normal(size=shape).astype(np.float32) for shape in SHAPES]
        directions, states = both(gradients, *states)
        for ours, theirs in zip(*directions, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-4, strict=True)


def test_a_steady_gradient_gives_its_nearest_orthogonal_matrix():
    gradient = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    left, _, right = np.linalg.svd(gradient, full_matrices=False)
    soap = scale_by_soap()
    state, update, renew = soap.init([gradient]), jax.jit(soap.update), jax.jit(with_new_bases)
    for count in range(1, 501):
        (direction,), state = update([gradient], state)
        state = renew(state) if needs_new_bases(count) else state
    np.testing.assert_allclose(direction, left @ right, atol=0.01)


def test_in_bfloat16_it_goes_nearly_the_same_way_and_keeps_a_float32_state():
    generator, exact, rough = np.random.default_rng(0), scale_by_soap(), scale_by_soap("bfloat16")
    state, update = exact.init([np.zeros(shape, "f") for shape in SHAPES]), jax.jit(exact.update)
    for _ in range(8):
        gradients = [generator.normal(size=shape).astype("f") for shape in SHAPES]
        _, state = update(gradients, state)
    state = jax.jit(with_new_bases)(state)
    ours, theirs = (jax.tree.leaves(f(gradients, state)) for f in (jax.jit(rough.update), update))
    assert any((a != b).any() for a, b in zip(ours, theirs, strict=True))
    for a, b in zip(ours, theirs, strict=True):
        assert a.dtype == b.dtype and np.linalg.norm(a - b) <= 0.01 * np.linalg.norm(b)


def test_only_a_gpu_finds_the_bases_of_one_size_together(monkeypatch):
    generator, soap = np.random.default_rng(0), scale_by_soap()
    gradients = [generator.normal(size=(n, n)).astype(np.float32) for n in (3, 4, 3)]
    _, state = jax.jit(soap.update)(gradients, soap.init(gradients))

    eigh, shapes = jax.numpy.linalg.eigh, []
    monkeypatch.setattr(
        jax.numpy.linalg, "eigh", lambda x, **options: shapes.append(x.shape) or eigh(x, **options)
    )

    def renewed_as_on(backend):
        monkeypatch.setattr(jax, "default_backend", lambda: backend)
        return jax.tree.leaves(jax.jit(lambda: with_new_bases(state))())

    singly, together = renewed_as_on("cpu"), renewed_as_on("gpu")
    assert shapes == [(n, n) for n in (3, 3, 4, 4, 3, 3)] + [(4, 3, 3), (2, 4, 4)]
    for ours, theirs in zip(together, singly, strict=True):
        np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-4)  # signs are arbitrary
