import jax
import jax.numpy as jnp
import numpy as np
import pytest

from games.connect_two import Connect2Game
from paxzero.backend.pax_bridge import pax


def test_pax_s_moving_average_never_gives_jax_an_array_for_a_dtype(monkeypatch):
    def strict(dtype, kind):
        assert isinstance(dtype, np.dtype)
        return np.issubdtype(dtype, kind)

    average = pax.EMA({"mean": jnp.zeros(2), "count": jnp.int32(0)}, 0.75, allow_int=True)
    new = {"mean": jnp.ones(2), "count": jnp.int32(7)}
    monkeypatch.setattr(jnp, "issubdtype", strict)
    _, found = pax.purecall(average, new)
    assert found["mean"].tolist() == [0.25, 0.25] and found["count"] == 7


def test_the_bridge_keeps_pax_s_guard_and_leaves_jax_as_it_was():
    @pax.pure
    def change_inside_a_transformation(env):
        return jax.vmap(lambda x: setattr(env, "turn", x))(jnp.ones(2))

    with pytest.raises(ValueError, match="immutable"):
        change_inside_a_transformation(Connect2Game())
    assert "thread_local_state" not in vars(jax.core)
