"""What a release wrote must open in every later one. Add a fixture for each new version."""

import json
import shutil

import pytest

from helpers import ROOT, read_metrics

FIXTURES = ROOT / "tests/fixtures"
# What each model answered when it was written; between them they cover every built-in network.
ANSWERS = json.loads((FIXTURES / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
def test_a_stored_model_gives_the_same_answer(cli, name):
    flags = ["--moves", ANSWERS[name]["moves"], "--num-simulations", 0, "--json"]
    answer = json.loads(cli("analyze", FIXTURES / name, *flags).success())
    for key in ("value", "policy"):
        assert answer[key] == pytest.approx(ANSWERS[name][key], abs=1e-4)


@pytest.mark.parametrize("name", ["run_v1", "connect_four_v1"])
def test_a_stored_run_resumes_whole(cli, tmp_path, name):
    shutil.copytree(FIXTURES / name, "run")
    out = cli("train", "--save-path", "run", "--num-iterations", 2).success()
    assert "whole training state" in out and "do not fit" not in out
    assert [m["positions"] for m in read_metrics(tmp_path / "run")] == [128, 256]
