import jax.numpy as jnp
import numpy as np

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
