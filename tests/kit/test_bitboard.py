import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from paxzero.kit.bitboards import Cells, stack, unstack

grids = st.builds(
    lambda rows, columns, seed: np.random.default_rng(seed).random((rows, columns)) < 0.6,
    st.sampled_from([1, 3, 8, 32]),
    st.sampled_from([1, 7, 32]),
    st.integers(0, 99),
)


@given(grids, st.integers(-1, 1), st.integers(-1, 1), st.integers(1, 3))
def test_moving_cells_is_shifting_the_grid(grid, down, right, times):
    rows, columns = grid.shape
    wanted = np.pad(grid, 3)[3 - down * times :, 3 - right * times :][:rows, :columns]
    (moved,) = unstack(grid.shape, stack(Cells.fixed(grid).moved((down, right), times)))
    np.testing.assert_array_equal(moved.to_mask().reshape(grid.shape), wanted)
    assert moved.count() == wanted.sum() and (~moved).count() == (~wanted).sum()
