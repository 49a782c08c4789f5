import jax
import jax.numpy as jnp
import numpy as np
import pytest

from paxzero.backend.compiler import jit
from paxzero.backend.shifts import for_many_shifts


def spread(cells, free, num_steps, library):
    for step in range(num_steps):
        padded = library.pad(cells, 1)[1:-1, :-2]
        cells = cells | (library.roll(cells, 1, 0) if step % 2 else padded) & free
    return {"cells": cells, "count": cells.sum(), "fixed": 3}


@pytest.mark.parametrize(("num_steps", "has_barriers"), [(4, False), (24, True)])
def test_a_long_chain_of_shifts_gets_barriers_and_gives_the_same_results(num_steps, has_barriers):
    rewritten = for_many_shifts(lambda cells, free: spread(cells, free, num_steps, jnp))
    luck = np.random.default_rng(0).random((2, 16, 9, 9))
    boards = luck[0] < 0.03, luck[1] < 0.8
    compiled = jit(jax.vmap(rewritten))
    assert ("optimization_barrier" in compiled.lower(*boards).as_text()) == has_barriers
    found = compiled(*boards)
    for row, board in enumerate(zip(*boards, strict=True)):
        for name, wanted in spread(*board, num_steps, np).items():
            np.testing.assert_array_equal(found[name][row], wanted)


def test_rules_with_many_shifts_can_still_print(capsys):
    def rules(cells):
        jax.debug.print("{} cells", cells.sum())
        return spread(cells, True, 24, jnp)

    for_many_shifts(rules)(np.eye(3, dtype=bool))
    jax.effects_barrier()
    assert capsys.readouterr().out == "3 cells\n"
