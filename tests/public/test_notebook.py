"""The example notebook, and the functions that it does not use."""

import json

import pytest

import paxzero
from games.connect_two import Connect2Game
from helpers import ROOT, run_python


@pytest.mark.slow
def test_the_example_notebook_runs_with_a_class_from_its_own_cell(cli, tmp_path):
    cells = json.loads((ROOT / "examples/notebook.ipynb").read_text())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    code = f"""import paxzero.checker.checker as checker, paxzero.study.study as study
checker._SECONDS_FOR_BATCHES, study._MOST_PLAIN_MOVES = 0.2, 3000
{code}"""
    code += "\nassert answers['proven'] == 'win' and 'srcdoc' in answers._repr_html_()"
    status, output = run_python("-c", code, cwd=tmp_path)
    assert status == 0 and "100%" in output, output
    assert "defined in a notebook or a script" in cli("analyze", "runs/WideTicTacToe").refusal()


def test_a_callback_sees_the_metrics_and_can_stop_or_interrupt_the_run(run, tmp_path):
    def interrupt(metrics):
        raise KeyboardInterrupt

    seen = []
    with pytest.raises(KeyboardInterrupt):
        paxzero.train(Connect2Game, save_path=run, num_iterations=9, callback=interrupt)
    paxzero.train(save_path=run, callback=lambda m: seen.append(m) or m["iteration"] == 7)
    assert [m["iteration"] for m in seen] == [6, 7] and paxzero.read_metrics(run)[-2:] == seen

    exported = paxzero.export(run, tmp_path / "model.safetensors")
    (pair,) = paxzero.run_arena(exported, "random", num_games=10, num_simulations=32)["pairs"]
    assert pair["wins"] >= 5
