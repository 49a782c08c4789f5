"""The server's routes, and the page in headless Chromium."""

import os
import shutil
import tempfile
import threading

import jax
import pytest
from werkzeug.serving import make_server

import paxzero
from helpers import CONNECT_FOUR, CONNECT_TWO, ROOT, TIC_TAC_TOE, save_stand_in
from paxzero.analysis.searcher import Searcher
from paxzero.play.levels import Level
from paxzero.play.web import app as web
from paxzero.play.web.lobby import Lobby
from paxzero.storage.blueprint import checked_game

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
        (None, '{"human": 2}', 400, "human cannot be"),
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
    monkeypatch.setattr(web, "MAX_UPLOAD_BYTES", 100)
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


@pytest.fixture
def browser(app, tmp_path):
    from selenium import webdriver

    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.get(f"http://127.0.0.1:{server.port}/")
        yield driver
        assert [e for e in driver.get_log("browser") if e["level"] == "SEVERE"] == []
    server.shutdown()


def test_the_page_by_mouse_and_keyboard_in_two_tabs_and_at_phone_width(browser, tmp_path):
    from selenium.webdriver import Keys
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        WebDriverWait(browser, 120, 0.05).until(
            lambda _: browser.find_elements("css selector", 'body[aria-busy="false"]')
        )
        return browser.find_elements("css selector", selector)

    def moves():
        return find("#moves")[0].text.split()[1:]

    find('.target[aria-label="1"]')[0].click()
    assert moves()[0] == "1" and len(find(".piece")) == 2 and find("#tree details")
    browser.switch_to.active_element.send_keys(Keys.RIGHT)
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    assert moves()[2] == "2" and len(find(".curve")[0].get_attribute("points").split()) == 5
    for control in ("#undo", "#hint", "#heat"):
        find(control)[0].click()
    assert len(moves()) == 2 and len(find(".hinted")) == 1 and "%" in find(".hinted")[0].text

    first, address = browser.current_window_handle, browser.current_url
    browser.switch_to.new_window("tab")
    browser.get(address)
    assert moves() == []
    # A game with no picture of its own gets its text and buttons.
    upload = save_stand_in(tmp_path / "<b>x.pkl", "games.pgx_adapter.PgxGame", name="tic_tac_toe")
    find("#upload")[0].send_keys(str(upload))
    WebDriverWait(browser, 120).until(lambda _: find("#board pre"))
    assert len(find("#other-moves button")) == 9 and "<b>x.pkl" in find("#model-news")[0].text

    browser.switch_to.window(first)
    screen = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    find("#level")[0].send_keys("easy")
    browser.refresh()
    assert find("#level")[0].get_attribute("value") == "easy"
    assert len(moves()) == 2 and find(".target")[0].size["width"] > 40
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360
