import json
import re
from pathlib import Path

import jax
import numpy as np
import onnxruntime
import pytest

import paxzero
from games.go import Go9x9
from helpers import CONNECT_FOUR, ROOT, TIC_TAC_TOE, run_python, stand_in
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.models.building import build
from paxzero.models.loading import Model
from paxzero.publish import onnx_file


@pytest.mark.parametrize(
    ("game", "arguments", "agent"),
    [
        pytest.param("games.hex.HexGame", {"size": 5}, None, marks=pytest.mark.slow),
        pytest.param("games.pig.PigGame", {}, None, marks=pytest.mark.slow),
        pytest.param(TIC_TAC_TOE, {}, "agents.resnet.ResNet", marks=pytest.mark.slow),
        (TIC_TAC_TOE, {}, "toys.BatchNormAgent"),
    ],
)
def test_onnx_s_runtime_gives_the_network_s_outputs(game, arguments, agent):
    model = Model(*build(game, arguments, agent, {}), Path("untrained"), None)
    session = onnxruntime.InferenceSession(onnx_file.dump(model))
    observation, legal = model.env.canonical_observation(), ~model.env.invalid_actions()
    given = {"observation": observation, "legal": legal, "seat": 0}
    names = json.loads(session.get_modelmeta().custom_metadata_map["inputs"])
    assert list(names) == list(given)[: 1 if agent else 3]
    logits, value = session.run(
        ["logits", "value"], {name: np.array([given[name]] * 3, "f") for name in names}
    )
    expected = paxzero.analyze(model, "", 0)
    assert logits.shape == (3, len(legal)) and value == pytest.approx(
        [expected.value] * 3, abs=1e-4
    )
    assert jax.nn.softmax(logits[2], where=legal) == pytest.approx(expected.policy, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("is_shipped", [True, False])
def test_go_s_shipped_resnet_and_its_gated_tower_convert(is_shipped):
    tower = Model(*build("games.go.Go7x7", {}, None, {}), Path("untrained"), None)
    model = paxzero.open_model(Go9x9().shipped_model()) if is_shipped else tower
    session = onnxruntime.InferenceSession(onnx_file.dump(model))
    given = {"observation": [model.env.canonical_observation()], "seat": [0]}
    names = list(given)[: 1 if is_shipped else 2]
    (value,) = session.run(["value"], {name: np.array(given[name], "f") for name in names})
    assert value == pytest.approx([paxzero.analyze(model, "", 0).value], abs=1e-4)


def test_the_manual_s_program_takes_a_win_without_jax(cli):
    cli("export", ROOT / "games/_connect_four.safetensors", "model.onnx").success()
    program = re.search(r"```python\n(.*?)```", (ROOT / "docs/publishing.md").read_text(), re.S)[1]
    program += "\nimport sys; assert 'jax' not in sys.modules"
    assert run_python("-c", program, cwd=".") == (0, "3\n")


class Odd(pax.Module):
    def __init__(self, change):
        super().__init__()
        self.change = change

    def __call__(self, observation, batched):
        logits = self.change(observation.sum(1))
        return logits, logits[:, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows - rows.mean(0), "differ from JAX's"),  # looks across the batch
        (lambda rows: jax.pure_callback(np.sin, rows, rows), "cannot turn into ONNX"),
    ],
)
def test_a_network_that_does_not_convert_is_refused(change, message):
    model = stand_in(CONNECT_FOUR)._replace(agent=Odd(lambda rows: change(rows.astype("f"))))
    with pytest.raises(UserError, match=message):
        onnx_file.dump(model)
