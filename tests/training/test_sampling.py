"""Which stored positions the learning steps take."""

import jax
import numpy as np
import pytest

from paxzero.training.sampling import choose_positions


def times_taken(surprise, num_written, steps, size, num_candidates=1):
    """int[R, B] over these steps."""
    rows, games = jax.vmap(
        lambda step: choose_positions(
            lambda *place: jax.device_put(surprise)[place],
            surprise.shape,
            num_written,
            step,
            size,
            num_candidates,
        )
    )(np.array(steps))
    counts = np.zeros(surprise.shape, int)
    np.add.at(counts, (np.asarray(rows), np.asarray(games)), 1)
    return counts


@pytest.mark.parametrize(
    ("num_rows", "num_written", "num_games", "size"),
    [
        (1, 5, 3, 6),
        (24, 24, 5, 8),
        (105, 1000, 4, 6),
        (7919, 7919, 2, 2),
        (1024, 2000, 256, 1024),
        (250_000, 250_000, 1, 500),
    ],
)
def test_a_full_ring_s_positions_are_taken_equally_often(num_rows, num_written, num_games, size):
    two_laps = 123 + np.arange(2 * num_rows * num_games // size)
    counts = times_taken(np.zeros((num_rows, num_games), "f"), num_written, two_laps, size)
    assert (counts == 2).all()


@pytest.mark.parametrize("num_candidates", [1, 4])
def test_a_growing_ring_s_positions_have_the_chances_of_independent_draws(num_candidates):
    """Each round stores 8 rows of 256 games, and then takes twice as many positions."""
    counts, expected = np.zeros((256, 256)), np.zeros(256)

    @jax.jit
    def choose(*when):
        return choose_positions(lambda row, _: 0.0 * row, counts.shape, *when, 512, num_candidates)

    for step in range(31 * 8):
        num_written = 8 * (step // 8 + 1)
        np.add.at(counts, jax.device_get(choose(num_written, step)), 1)
        expected[:num_written] += 2 / num_written
    assert not counts[248:].any()
    assert counts.mean(1) == pytest.approx(expected, rel=0.2, abs=0.2)
    assert (counts == 0)[:64].mean() == pytest.approx(np.exp(-expected[:64]).mean(), abs=0.01)


@pytest.mark.parametrize("num_rows", [64, 128, 240, 256, 512, 1024])
def test_a_batch_has_old_and_new_moves_and_none_that_follow_each_other(num_rows):
    counts = times_taken(np.zeros((num_rows, 256), "f"), num_rows, [7], 1024)
    assert not (counts * np.roll(counts, 1, axis=0)).any()
    assert counts.reshape(4, -1).sum(1) == pytest.approx([256] * 4, rel=0.15)


@pytest.mark.parametrize("num_written", [4, 8])
def test_a_small_batch_comes_from_all_over_the_games(num_written):
    counts = times_taken(np.zeros((8, 4096), "f"), num_written, [3], 256)
    assert counts.sum(0).reshape(4, -1).sum(1) == pytest.approx([64] * 4, rel=0.15)


def test_a_position_is_taken_in_proportion_to_its_surprise():
    # With the least surprise of 0.03, these weigh 1, 2, 4 and 9.
    surprise = np.tile(np.float32([0, 0.03, 0.09, 0.24]), (32, 32))
    counts = times_taken(surprise, 32, range(2 * 16), size=512, num_candidates=4)
    by_kind = counts.reshape(-1, 4).T
    assert by_kind.mean(1) == pytest.approx([1, 2, 4, 9], rel=0.03)
    # Independent draws would give variances of 0.9 to 3.9.
    assert (by_kind.var(1) < 0.6).all()


def test_a_huge_surprise_does_not_fill_the_batch():
    surprise = np.zeros((8, 8), "f")
    surprise[3, 5] = 1000
    counts = times_taken(surprise, 8, [0], size=16, num_candidates=4)
    assert counts[3, 5] == counts.max() == 1
