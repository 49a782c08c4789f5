"""The search as a library, batches of analyses, and self-play as a data set."""

import json
import re
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import paxzero
from benchmarks.judges.brute_force import SMALL_GAMES, solve
from examples import own_alphazero
from games.env import PlainGame
from games.tic_tac_toe import TicTacToeGame
from helpers import ROOT, TIC_TAC_TOE, play_out, stand_in
from paxzero import engine
from paxzero.base.errors import UserError
from paxzero.storage import data_files
from plain_games import Gamble, Heap, Relay

KEY = jax.random.key(0)


def clueless(num_actions):
    return lambda x: (jnp.zeros((len(x), num_actions)), jnp.zeros(len(x)))


def test_it_proves_a_heap_s_result_alike_inside_and_outside_jit():
    positions, evaluate = engine.start(Heap, 3, {"size": 7}), clueless(3)
    positions, _ = engine.step(positions, np.arange(3))  # which leaves 6, 5 and 4 stones
    found = engine.search(evaluate, positions, KEY, 96)
    assert found.move[:2].tolist() == [1, 0] and found.policy[1].tolist() == [1, 0, 0]
    for proven in (found.lower, found.upper, found.value, found.values[:, 1], -found.values[:, 0]):
        np.testing.assert_allclose(proven, [1, 1, -1], atol=1e-3)
    inside = jax.jit(lambda: engine.search(evaluate, positions, KEY, 96))()
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-6), found, inside)
    with pytest.raises(UserError, match=r"Evaluator does not fit.*\(2, 3\)"):
        engine.search(clueless(4), positions)


def test_chance_is_drawn_by_its_probabilities_and_finished_games_wait_for_restart():
    positions, _ = engine.step(engine.start(Gamble, 600), np.arange(600) > 0)
    view, found = engine.look(positions), engine.search(clueless(2), positions, KEY, 4)
    assert view.is_over[0] and view.is_chance[1:].all() and not found.policy.any()
    np.testing.assert_allclose(found.value, [0] + [2 / 3] * 599, atol=1e-5)
    assert np.mean(found.move[1:] == 3) == pytest.approx(2 / 3, abs=0.06)
    after, rewards = engine.step(positions, found.move)
    assert rewards[0] == 0 and (rewards[1:, 0] == (found.move[1:] == 3)).all()
    assert engine.look(after).is_over.all()
    assert engine.look(engine.restart(positions)).legal.sum(1).tolist() == [2] + [0] * 599


@pytest.mark.parametrize("num_rounds", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_the_example_s_alphazero_learns(num_rounds):
    solved = solve(SMALL_GAMES[TIC_TAC_TOE])[::7]
    games = [play_out(TicTacToeGame(), each.moves)[0] for each in solved[:200]]
    observations = jax.vmap(TicTacToeGame.canonical_observation)(
        jax.tree.map(lambda *leaves: np.stack(leaves), *games)
    )
    logits = jax.jit(own_alphazero.network)(own_alphazero.train(num_rounds), observations)[0]
    moves = np.where(np.reshape(observations, (-1, 9)) == 0, logits, -np.inf).argmax(1)
    mistakes = np.mean([each.is_mistake(move) for each, move in zip(solved, moves, strict=False)])
    by_chance = np.mean([np.mean(list(map(s.is_mistake, s.scores))) for s in solved[:200]])
    assert mistakes < by_chance * (0.9 if num_rounds == 2 else 0.4)


def test_objects_and_lines_are_analysed_alike():
    model, heap = stand_in("plain_games.Heap"), Heap()
    heap.play(1)
    over = Heap()
    for action in (2, 2, 2):
        over.play(action)
    positions = [heap, "||", [1], over, [2, 2, 2]]
    live, written, listed, ended, ended_too = paxzero.analyze_many(model.agent, positions, 200)
    assert live == written == listed and ended == ended_too
    assert (live.action, live.values, ended.values) == (2, [-1, 1], [1, -1])
    assert heap.state == {"stones": 7, "player": 1}
    assert paxzero.analyze_many(model, []) == []
    for call, cause in [
        (lambda: paxzero.analyze_many(model, ["|", "x"]), r"positions\[1\]"),
        (lambda: paxzero.analyze_many(model, "| |"), "a list of positions"),
        (lambda: paxzero.analyze(model, Relay()), "Relay is not one game of"),
        (lambda: paxzero.analyze(model.agent, "|"), "game="),
        (lambda: paxzero.analyze(heap), "not a Heap"),
    ]:
        with pytest.raises(UserError, match=cause):
            call()


class Trek(PlainGame):
    """Whoever brings the pawn to 5 wins."""

    def __init__(self):
        self.place, self.turn = 0, 0

    def legal_moves(self):
        return [7] + [("long step", 2)] * (self.place < 4)

    def play(self, move):
        self.place, self.turn = self.place + (1 if move == 7 else move[1]), 1 - self.turn

    def current_player(self):
        return self.turn

    def result(self):
        return None if self.place < 5 else [(-1, 1), (1, -1)][self.turn]


def test_with_natural_rules_moves_come_and_go_as_the_class_has_them():
    model, game = stand_in(f"{__name__}.Trek"), Trek()
    game.play(7)
    start, live, listed, late = paxzero.analyze_many(
        model, [[], game, [7], [("long step", 2), 7]], 64
    )
    assert (start.action, live.action, late.action) == (("long step", 2), 7, ("long step", 2))
    assert live == listed
    assert paxzero.load_policy(model.agent, 64)(None, Trek(), None) == ("long step", 2)


@pytest.mark.slow
def test_a_live_network_plays_in_the_arena_and_as_a_policy():
    agent = stand_in("plain_games.Heap").agent
    assert paxzero.load_policy(agent, num_simulations=200)(None, Heap(), None) == 0
    standings = paxzero.run_arena(agent, "random", game=Heap, num_games=2, num_simulations=0)
    assert "ResidualMLP" in json.dumps(standings)


@pytest.mark.parametrize("rules", [pytest.param(Relay, marks=pytest.mark.slow), Gamble])
def test_a_data_set_s_rows_are_what_the_rules_give(rules, tmp_path, monkeypatch):
    monkeypatch.setattr(data_files, "PIECE_BYTES", 500)
    monkeypatch.setattr("paxzero.data_set._MOST_GAMES_AT_ONCE", 4)
    model = stand_in(f"plain_games.{rules.__name__}")
    folder = paxzero.write_self_play(model, tmp_path / "a", 21, 4, format="npz")
    pieces = [dict(np.load(path)) for path in sorted(folder.iterdir())]
    headers = [json.loads(str(piece.pop("paxzero"))) for piece in pieces]
    assert len(pieces) > 1 and headers[0]["format_version"] == 1
    data = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    assert set(data["game"]) == set(range(21)) and (data["player"] < 0).any() == (rules is Gamble)
    for number in range(21):
        game, rows = rules(), np.flatnonzero(data["game"] == number)
        assert data["move_number"][rows].tolist() == list(range(len(rows)))
        for row in rows:
            legal = list(game.legal_actions()) if game.current_player() >= 0 else []
            assert data["player"][row] == game.current_player()
            assert data["observation"][row].tolist() == game.observation()
            assert np.flatnonzero(data["legal"][row]).tolist() == legal
            assert data["policy"][row, legal].sum() == pytest.approx(1 if legal else 0)
            if not legal:
                assert data["value"][row] == pytest.approx(200 / 3)
            game.play(int(data["move"][row]) - (0 if legal else game.num_actions()))
        np.testing.assert_allclose(data["result"][rows], [game.result()] * len(rows), atol=1e-4)

    parquet = pytest.importorskip("pyarrow.parquet")
    table = parquet.read_table(paxzero.write_self_play(model, folder, 21, 4, force=True))
    assert table.to_pydict() == {name: column.tolist() for name, column in data.items()}
    assert json.loads(table.schema.metadata[b"paxzero"]) == headers[0]
    for out, options, cause in [
        (folder, {}, "already exists"),
        (tmp_path, {"force": True}, "more than a data set"),
        (tmp_path / "b", {"format": "csv"}, "no format"),
    ]:
        with pytest.raises(UserError, match=cause):
            paxzero.write_self_play(model, out, **options)


def test_the_manual_s_examples_run(cli, monkeypatch):
    pytest.importorskip("flax")
    page = (ROOT / "docs/python.md").read_text()
    page = page[page.index("## Flax and Equinox") : page.index("## Notebooks")]
    monkeypatch.setitem(sys.modules, "__main__", script := type(sys)("__main__"))
    for example in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(example, vars(script))
    assert (script.first.move, script.second.move) == ("2", "2")
    assert paxzero.read_metrics("runs/Connect2Game")[-1]["extra_loss"] < 0
    np.testing.assert_allclose(script.policies.sum(1), 1, atol=1e-5)
    assert engine.look(script.positions).legal.sum(1).tolist() == [3] * 8
