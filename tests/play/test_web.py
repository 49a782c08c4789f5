"""The server's routes."""

import os
import shutil
import tempfile

import jax
import pytest

import paxzero
from helpers import CONNECT_FOUR, CONNECT_TWO, ROOT, TIC_TAC_TOE
from paxzero.analysis.searcher import Searcher
from paxzero.models.building import checked_game
from paxzero.play.levels import Level
from paxzero.play.web import app as web
from paxzero.play.web import uploads
from paxzero.play.web.lobby import Lobby

WEAK_MODEL = ROOT / "tests/fixtures/connect_four_v1"


@pytest.fixture(scope="module")
def app():
    model = paxzero.open_model(ROOT / "games/_connect_four.safetensors")
    return web.create_app(
        Lobby(Searcher(model), Level(60, 9), seed=0), "127.0.0.1", "public.example"
    )


@pytest.fixture
def client(app):
    return app.test_client()


def new_game(client, **body):
    return f"/api/games/{client.post('/api/games', json=body).json['id']}"


def test_games_are_separate_and_can_be_undone_and_analysed(client):
    first, second = new_game(client), new_game(client, moves=list("010106"))
    assert client.post(f"{first}/move", json={"action": 5}).json["moves"] == ["5"]
    assert len(client.post(f"{first}/reply", json={"level": "easy"}).json["moves"]) == 2
    assert client.post(f"{first}/undo").json["moves"] == []
    analysis = client.get(f"{second}/analysis").json
    assert (analysis["move"], analysis["outlook"]) == ("0", "wins in 1")
    assert analysis["policy"][0] == pytest.approx(1)
    assert len(analysis["win_chances"]) == 7 and analysis["tree"][0]["move"] == "0"
    assert client.post(f"{second}/move", json={"action": 0}).json["reward"] == 1


@pytest.mark.parametrize(
    ("path", "body", "status", "reason"),
    [
        ("/move", '{"action": 0}', 400, "not legal"),
        ("/move", '{"action": 7}', 400, "not a move"),
        ("/move", '{"action": "1"}', 400, "action cannot be"),
        ("/move", '{"action": 1e400}', 400, "action cannot be"),
        ("/move", "{}", 400, "action"),
        ("/move", "[1", 400, "JSON object"),
        ("/move", "[" * 100_000, 400, "JSON object"),
        ("/move", " " * 300_000, 413, "limit"),
        ("/reply", "", 409, "not the agent's turn"),
        ("/analysis", "", 405, "not allowed"),
        ("x/undo", "", 404, "does not have this game"),
        (None, '{"moves": ["9"]}', 400, "move 1"),
        (None, '{"human": 2}', 400, "no seat 3"),
        (None, '{"model": "../x"}', 404, "does not have this model"),
    ],
    ids=range(14),
)
def test_a_bad_request_gets_a_reason(client, path, body, status, reason):
    game = new_game(client, moves=["0"] * 6)
    response = client.post(game + path if path else "/api/games", data=body)
    assert response.status_code == status and reason in response.json["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 201),
        ({"Host": "[::1]:8000"}, 201),
        ({"Host": "other.example:8000", "Origin": "http://other.example:8000"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:9000"}, 403),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 201),
        ({"Host": "public.example", "Origin": "https://public.example"}, 201),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_origins_and_host_names_are_refused(client, headers, status):
    assert client.post("/api/games", headers=headers).status_code == status


def test_an_upload_is_checked_scored_and_cleaned_up(client, tmp_path, monkeypatch):
    def upload(name, record_change=("", "")):
        folder = shutil.copytree(WEAK_MODEL, tmp_path / "model", dirs_exist_ok=True)
        (folder / "run.json").write_text((folder / "run.json").read_text().replace(*record_change))
        with open(shutil.make_archive(tmp_path / "packed", "zip", folder), "rb") as file:
            return client.post("/api/models", query_string={"name": name}, data=file.read())

    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    score = client.post(f"/api/models/{upload('../模型.zip').json['id']}/score").json
    assert score["wins"] + score["draws"] + score["losses"] == 40 and score["elo_high"] < 0
    assert "neither built in" in upload("a.zip", (CONNECT_FOUR, "this.Game")).json["error"]
    assert upload("a.tar").json["error"].startswith("a.tar is damaged")
    assert "a.pdf is no model" in upload("a.pdf").json["error"]
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 100)
    assert upload("a.zip").status_code == 413 and os.listdir(tmp_path / "tmp") == []


GAMES = ["go.Go5x5", "gomoku.GomokuGame", "hex.HexGame", "kalah.KalahGame", "othello.OthelloGame"]


@pytest.mark.parametrize("game", [CONNECT_TWO, TIC_TAC_TOE, *(f"games.{name}" for name in GAMES)])
def test_every_built_in_game_has_a_target_for_each_move_inside_its_picture(game):
    _, env = checked_game(game, {})
    view = jax.device_put(env).board_view(None)
    left, top, width, height = view["box"]
    passes = env.format_action(env.num_actions() - 1) == "pass"
    assert [target["action"] for target in view["targets"]] == list(
        range(env.num_actions() - passes)
    )
    for shape in view["cells"] + view["targets"] + view["labels"]:
        assert left < shape["x"] < left + width and top < shape["y"] < top + height
