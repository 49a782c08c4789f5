"""A rules file that changes between two commands."""

import pytest

from helpers import MLP, NIM, SMALL, read_metrics
from paxzero.models.building import checked_game
from paxzero.study.fingerprint import fingerprint_rules


def test_an_edit_is_noticed_by_what_the_rules_do(cli, tmp_path):
    source, game = tmp_path / "edited_nim.py", "edited_nim.Nim"
    train = ["train", "--game", game, "--agent", MLP, *SMALL, "--eval-interval", 0, "--skip-check"]
    analyze = ["analyze", "runs/Nim", "--num-simulations", 0]
    source.write_text(NIM)
    cli(*train, "--num-iterations", 1).success()
    trained_on = fingerprint_rules(checked_game(game, {})[1])

    source.write_text(NIM.replace("action + 1", "1 + action") + "# only the text differs\n")
    assert fingerprint_rules(checked_game(game, {})[1]) == trained_on
    source.write_text(NIM.replace("> self.stones", "> jnp.minimum(self.stones, 2)"))
    assert fingerprint_rules(checked_game(game, {})[1]) != trained_on

    source.write_text(NIM.replace("1.0, 0.0", "-1.0, 0.0"))
    refusal = cli(*train, "--num-iterations", 2).refusal()
    assert "have changed" in refusal and "--init-from runs/Nim/model_iteration_1.pkl" in refusal
    assert "Note: The rules of edited_nim.Nim have changed" in cli(*analyze).err


def test_the_fingerprint_of_a_stored_model_stays_the_same():
    _, env = checked_game("games.connect_two.Connect2Game", {})
    assert fingerprint_rules(env) == "128:c89511eca6bd16fff70d02e4754b5200"


def test_weights_without_their_state_keep_the_run_s_totals(cli, run):
    for state in run.glob("*.npz"):
        state.unlink()
    assert "weights only" in cli("train", "--save-path", run, "--num-iterations", 5).success()
    *_, before, after = read_metrics(run)
    assert after["positions"] == pytest.approx(before["positions"] * 5 / 4)
    assert after["games"] > before["games"] and after["seconds"] > before["seconds"]
