"""The published page, served as static files to headless Chromium."""

import contextlib
import functools
import importlib
import re
import zipfile
from pathlib import Path

import pytest
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import paxzero
from helpers import CONNECT_FOUR, NIM, ROOT, in_the_page, save_stand_in, stand_in, static_host
from paxzero.backend.javascript.arithmetic import combination
from paxzero.base.errors import Notice
from paxzero.publish.in_page.start import REPLACED
from paxzero.publish.site import check, folder
from paxzero.publish.site.runtime import UnavailableError, get_runtime

WEB = "--format", "web"
MATCHES = """
from pathlib import Path

from games.env import PlainGame
from wording import AIM

COUNT = int(Path(__file__).with_name("count.txt").read_text())


class Matches(PlainGame):
    def __init__(self):
        self.left, self.player = COUNT, 0

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return COUNT

    def legal_actions(self):
        return range(min(self.left, 2))

    def play(self, action):
        self.left, self.player = self.left - action - 1, 1 - self.player

    def current_player(self):
        return self.player

    def result(self):
        if not self.left:
            return (1, -1) if self.player else (-1, 1)

    def observation(self):
        return [self.left]

    def format_action(self, action):
        return ("one", "two")[action]

    def aim(self):
        return AIM
"""
KNIGHTS = """
import chess

from games.env import PlainGame


class Knights(PlainGame):
    def __init__(self):
        self.square, self.turn, self.left = "a1", 0, 6

    def legal_moves(self):
        reach = chess.BB_KNIGHT_ATTACKS[chess.parse_square(self.square)]
        return [chess.square_name(square) for square in chess.SquareSet(reach)]

    def play(self, move):
        self.square, self.left = move, self.left - self.chance([1, 2])
        self.turn = 1 - self.turn

    def current_player(self):
        return self.turn

    def result(self):
        if self.left <= 0:
            return (1, -1) if self.square < "d" else (-1, 1)
"""
OWN_SCRIPT = """
const { start, play, search, nameOf } = await import("./game.js");
const board = given[0].reduce(play, start());
const names = board.legal.map((move) => nameOf(board, move));
return { ...board, ...(await search(board, given[1])), names };
"""


@pytest.fixture(autouse=True)
def short_check(monkeypatch):
    try:
        get_runtime()
    except UnavailableError as error:
        pytest.skip(str(error))
    monkeypatch.setattr(check, "_MOST_GAMES", 2), monkeypatch.setattr(check, "_MOST_MOVES", 70)


@contextlib.contextmanager
def visiting(browser, name, ending=""):
    with static_host(Path(name).absolute().parent) as address:
        browser.get(f"{address}{Path(name).name}/{ending}")
        yield functools.partial(ready, browser)
        loaded = browser.execute_script("return performance.getEntries().map((e) => e.name)")
        assert all(name.startswith(address) for name in loaded if "//" in name)
        log = browser.get_log("browser")
        # A worker that is still loading would report the host's end, or its own, as an error.
        browser.get("about:blank")
        browser.get_log("browser")
    assert log == []


def ready(browser, selector):
    WebDriverWait(browser, 90, 0.05).until(
        lambda _: browser.find_elements("css selector", 'body[aria-busy="false"]')
    )
    return browser.find_elements("css selector", selector)


def click_move(find, name):
    (button,) = (each for each in find("#other-moves button") if each.text == name)
    button.click()


def published_sources(name):
    with zipfile.ZipFile(Path(name, "static/rules.zip")) as archive:
        return archive.namelist()


def write_matches(rules=MATCHES, module="matches"):
    Path(f"{module}.py").write_text(rules), Path("count.txt").write_text("7")
    Path("wording.py").write_text('AIM = "Take the last <match>."')
    Path("private.py").write_text("NOTE = 'which the rules do not import'")
    return save_stand_in("model.pkl", f"{module}.Matches")


def test_plain_rules_are_played_against_the_agent_and_a_friend_and_shared(browser, cli, tmp_path):
    done = cli("export", write_matches(), "site", *WEB)
    assert "http.server" in done.success()
    assert "publishes the source of your rules: count.txt, matches.py, wording.py." in done.err
    assert published_sources("site") == ["count.txt", "matches.py", "wording.py"]
    with zipfile.ZipFile("site/static/installed.zip") as archive:
        assert not any(str(tmp_path).encode() in archive.read(n) for n in archive.namelist())
    with visiting(browser, "site", "#moves=two&side=0") as find:
        assert find("#aim")[0].text == "Take the last <match>."
        assert find("#news")[0].text == "The agent plays two."  # which leaves 3, and wins
        click_move(find, "one")
        assert find("#status")[0].text == "The agent wins."
        Select(find("#side")[0]).select_by_value("-1")
        for name in ("two", "two", "one", "two"):
            click_move(find, name)
        assert find("#status")[0].text == "The second player wins."
        find("#share")[0].click()
        assert "#moves=two,two,one,two&side=-1" in find("#link")[0].get_attribute("value")
        where = {"behavior": "allow", "downloadPath": str(tmp_path / "saved")}
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
        find("#save")[0].click()
        (saved,) = WebDriverWait(browser, 10).until(lambda _: list(tmp_path.glob("saved/*.json")))
    (game,) = paxzero.read_games(saved, "matches.Matches")
    assert (list(game.moves), list(game.result)) == (["two", "two", "one", "two"], [-1, 1])


@pytest.mark.slow
def test_othello_has_its_score_and_its_pass_and_scripts_get_the_search(browser, cli):
    Path("site").mkdir(), Path("site/search.bin").touch(), Path("site/CNAME").write_text("mine")
    model = save_stand_in("othello.pkl", "games.othello.OthelloGame")
    done = cli("export", model, "site", *WEB, "--force")
    assert done.success() and "source" not in done.err and Path("site/CNAME").read_text() == "mine"
    # The shortest way to a pass
    with visiting(browser, "site", "#moves=d3,c3,b3,b2,f5,a3,a1,c1&side=0") as find:
        assert "must pass. Black has 8 discs, and White 4." in find("#news")[0].text
        click_move(find, "pass")
        assert [move.text for move in find("#moves button")][8].endswith("pass")
        found = in_the_page(browser, OWN_SCRIPT, [19, 18], 30)
    expected = paxzero.analyze(model, "d3 c3", 30)
    assert (found["names"], found["player"]) == (["b3", "c4", "f5", "e6"], 0)
    assert found["policy"] == pytest.approx(expected.policy, abs=1e-3)
    assert (found["action"], found["value"]) == pytest.approx(expected[:3:2], abs=1e-3)


@pytest.mark.slow
def test_natural_rules_with_chance_and_a_library_are_published(browser, cli):
    pytest.importorskip("chess")
    Path("knights.py").write_text(KNIGHTS)
    done = cli("export", save_stand_in("a.pkl", "knights.Knights"), "site", *WEB)
    assert done.success() and re.search(r"rules: knights\.py\. It holds a copy of chess", done.err)
    with visiting(browser, "site", "#moves=b3&side=-1") as find:
        assert re.search("b3.*rolls [12]", find("#news")[0].text)
        assert len(find("#moves button")) == 2


SHARES = """
    def observation(self):
        taken = 15 - self.stones
        return (taken > 0) * (3 * (taken % 2) / taken)

    def canonical_observation(self):
        return jnp.stack([self.observation(), self.stones])

    def aim(self):
        return "Take the last stone."
"""


@pytest.mark.slow
def test_a_compiled_game_from_a_notebook_is_published_without_its_python(browser, cli, monkeypatch):
    """Its observation has a guarded division by zero, which the export compares with JAX's."""
    exec(NIM + SHARES, cell := {"__name__": "__main__"})
    monkeypatch.setattr("__main__.Nim", cell["Nim"], raising=False)
    with pytest.warns(Notice, match="(?s)notebook.*without the game's own picture"):
        folder.write(stand_in("__main__.Nim"), Path("site"), force=False)
    assert published_sources("site") == []
    with visiting(browser, "site") as find:
        assert find("#aim")[0].text == "Take the last stone."
        while buttons := find('#other-moves [aria-disabled="false"]'):
            buttons[0].click()
        assert find("#status")[0].text == "The agent wins."


@pytest.mark.slow
def test_a_page_that_differs_from_jax_is_not_written(cli, monkeypatch):
    def faulty(name, dtype):
        return "a % b + (a === 14)" if name == "rem" else combination(name, dtype)

    monkeypatch.setattr("paxzero.backend.javascript.arithmetic.combination", faulty)
    Path("faulty.py").write_text(NIM + SHARES.replace("taken % 2", "(self.stones * 0 + 14) % 3"))
    refused = cli("export", save_stand_in("a.pkl", "faulty.Nim"), "site", *WEB, "--hide-source")
    assert re.search("The page would get .* wrong", refused.refusal())
    assert not Path("site").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import scipy.special; int(scipy.special.comb(4, 2))", r"line \d+.*imports scipy"),
        ("import numpy; return str(numpy.arange(1).itemsize)", "'4' for model.aim, where .* '8'"),
    ],
)
def test_plain_rules_that_a_page_cannot_follow_are_refused(cli, line, message):
    model = write_matches(MATCHES.replace("return AIM", line), f"matches_{len(line)}")
    assert re.search(message, cli("export", model, "site", *WEB).refusal(), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        *("games.chess.ChessGame", "games.go.Go5x5", "games.hex.HexGame", "games.kalah.KalahGame"),
        *("games.game_2048.Game2048", "games.backgammon.BackgammonGame", "games.pig.PigGame"),
        *("games.chinese_checkers.ChineseCheckersGame", "examples.breakthrough.Breakthrough"),
        "examples.natural.onitama.Onitama",
        *("examples.natural.draughts.Draughts", "examples.natural.cant_stop.CantStop"),
    ],
)
def test_a_game_s_own_python_passes_the_export_s_check(game):
    """With no fallback to a page that lacks it."""
    contents, _ = folder._make(stand_in(game), get_runtime(), hide_source=False)
    assert "index.html" in contents


@pytest.mark.slow
def test_a_whole_game_against_the_shipped_model_on_a_phone(browser, cli):
    cli("export", ROOT / "games/_connect_four.safetensors", "site", *WEB).success()
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    with visiting(browser, "site") as find:
        while find("#status")[0].text.startswith("Your move"):
            find(".target")[0].click()
        assert find("#status")[0].text == "The agent wins." and len(find(".marked")) >= 4
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_wrong_requests_are_refused_before_any_work(cli):
    plain, compiled = write_matches(module="refused"), save_stand_in("a.pkl", CONNECT_FOUR)
    assert "needs their source" in cli("export", plain, "site", *WEB, "--hide-source").refusal()
    assert "are for a page" in cli("export", compiled, "b.pkl", "--hide-source").refusal()
    assert "holds neither" in cli("export", compiled, "site", *WEB, "--pyodide", ".").refusal()
    Path("mine").mkdir(), Path("mine/index.html").write_text("mine")
    assert "not replaced" in cli("export", compiled, "mine", *WEB, "--force").refusal()
    assert Path("mine/index.html").read_text() == "mine" and not Path("site").exists()


@pytest.mark.parametrize("path", REPLACED)
def test_what_a_page_replaces_exists(path):
    module, _, name = path.rpartition(".")
    assert hasattr(importlib.import_module(module), name)
