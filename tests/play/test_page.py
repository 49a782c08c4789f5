"""The page in headless Chromium."""

import shutil
import threading

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from werkzeug.serving import make_server
from werkzeug.wrappers import Response

from games.connect_four import Connect4Game
from helpers import CONNECT_FOUR, save_stand_in, stand_in
from paxzero import open_model
from paxzero.analysis.searcher import Searcher
from paxzero.play.levels import Level
from paxzero.play.web.app import create_app
from paxzero.play.web.lobby import Lobby


class Site:
    """A server that can change its game or spoil an answer, and a browser that shows it."""

    def __init__(self, browser):
        self.browser, self.app, self.spoils, self.crashes = browser, None, [], []
        self.server = make_server("127.0.0.1", 0, self.answer, threaded=True)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def answer(self, request, start):
        if self.spoils and request["PATH_INFO"].endswith(self.spoils[0]):
            self.spoils.pop(0)
            list(self.app(request, lambda *_: None))  # it is carried out, and the answer is lost
            return Response("Bad gateway", 502)(request, start)

        def note(status, *rest):
            self.crashes += [request["PATH_INFO"]] * status.startswith("500")
            return start(status, *rest)

        return self.app(request, note)

    def serve(self, game, **arguments):
        self.app = create_app(
            Lobby(Searcher(stand_in(game, **arguments)), Level(8, 9), 0), "127.0.0.1"
        )

    def open(self, game, **arguments):
        self.serve(game, **arguments)
        self.browser.get(f"http://127.0.0.1:{self.server.port}/")

    def take_up(self, moves):
        """Reloads the page with these moves in place of its own."""
        self.all("body")
        self.browser.execute_script(
            "const key = Object.keys(sessionStorage).find((name) => name.startsWith('game '));"
            "sessionStorage.setItem(key, JSON.stringify({ human: 0, moves: arguments[0] }));",
            moves.split(),
        )
        self.browser.refresh()

    def wait_for(self, selector):
        find = self.browser.find_elements
        return WebDriverWait(self.browser, 100, 0.03).until(
            lambda _: find("css selector", selector)
        )

    def all(self, selector):
        self.wait_for('body[aria-busy="false"]')
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.all(selector)[0]

    def target(self, name):
        return self.one(f'.target[aria-label="{name}"]')

    def moves(self, line="#moves"):
        return [
            b.get_attribute("textContent").split(".")[1].strip("?")
            for b in self.all(f"{line} button")
        ]

    def press(self, *keys):
        self.all("body")
        ActionChains(self.browser).send_keys(*keys).perform()


@pytest.fixture
def site(browser):
    yield (site := Site(browser))
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert [e for e in browser.get_log("browser") if e["source"] != "network"] == []
    assert not site.crashes
    browser.get("about:blank")
    site.server.shutdown()


def test_mouse_keyboard_hint_and_undo(site):
    site.open(CONNECT_FOUR)
    assert (site.one("#title").text, site.one("#aim").text) == (
        "Connect Four",
        "Be first to get 4 in a row.",
    )
    ActionChains(site.browser).double_click(site.target("1")).perform()
    assert site.moves()[0] == "1" and len(site.all(".piece")) == 2 and site.all("#tree b")
    site.target("1").send_keys(Keys.RIGHT)
    site.press(Keys.ENTER)
    assert site.moves()[2] == "2" and len(site.one(".curve").get_attribute("points").split()) == 5
    for control in ("#undo", "#hint", "#heat"):
        site.one(control).click()
    assert len(site.moves()) == 2 and "%" in site.one(".hinted").text
    assert "share of the search's visits" in site.one("#legend").text


def test_a_row_of_the_tree_holds_its_visits_at_every_width(site):
    site.open(CONNECT_FOUR)
    for control in ("summary", "#hint"):
        site.one(control).click()
    counts = [count for count in site.all("#tree .visits") if count.is_displayed()]
    overhangs = site.browser.execute_script(
        """const bottom = (element) => element.getBoundingClientRect().bottom;
        return arguments[1].flatMap((width) => {
          document.getElementById("tree").style.width = `${width}px`;
          return arguments[0].map((count) => bottom(count) - bottom(count.parentElement));
        });""",
        counts,
        list(range(240, 420, 10)),
    )
    assert max(overhangs) <= 0


def test_review_and_variations_leave_the_game_alone(site):
    site.open(CONNECT_FOUR)
    for column in "16":
        site.target(column).click()
    game = site.moves()
    site.press(Keys.LEFT, Keys.LEFT)
    assert len(site.all(".piece")) == 2 and "After move 2 of 4" in site.one("#status").text
    site.one("#moves button").click()
    for column in "55":
        site.target(column).click()
    assert site.moves("#variation") == ["5", "5"] and len(site.all(".piece")) == 3
    site.one("#resume").click()
    assert site.moves() == game and len(site.all(".piece")) == 4
    ActionChains(site.browser).move_to_element_with_offset(
        site.one("#chart"), -20, 0
    ).click().perform()
    assert "After move 3 of 4" in site.one("#status").text and site.moves() == game
    site.one("#heat").click()
    assert site.all("#tree b") and "the agent's move" in site.one("#legend").text


def test_no_click_and_no_failure_loses_the_game(site):
    site.open(CONNECT_FOUR)
    site.spoils = ["/move", "/reply"]
    site.target("3").click()
    game = site.moves()
    assert len(game) == 2 and not site.spoils and site.one("#error").text == ""
    site.spoils = ["/setup", "/games"]
    site.browser.refresh()
    site.one("#new-game").click()
    site.one("#no").click()
    Select(site.one("#side")).select_by_visible_text("Yellow")
    assert site.moves()[:2] == game and len(site.moves()) == 3

    site.serve("games.connect_two.Connect2Game")
    site.target("0").click()
    assert site.one("#title").text == "Connect Two" and site.moves() == []
    assert "another game" in site.one("#error").text
    site.open(CONNECT_FOUR)
    assert len(site.moves()) == 3


def test_on_a_phone_nothing_moves_and_a_pass_is_confirmed(site):
    screen = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    site.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    site.open("games.go.Go5x5")
    places = [site.one(part).rect for part in ("#board", "#other-moves button", "#new-game")]
    site.target("C3").click()
    assert [
        site.one(part).rect for part in ("#board", "#other-moves button", "#new-game")
    ] == places
    ActionChains(site.browser).double_click(site.one("#other-moves button")).perform()
    assert "White would win" in site.one("#question").text and len(site.moves()) == 2
    site.one("#yes").click()
    assert site.moves()[2] == "pass"
    assert site.browser.execute_script("return document.documentElement.scrollWidth") == 360


def test_a_hexagon_takes_the_clicks_on_its_tip(site):
    site.open("games.hex.HexGame", size=3)
    cell = site.target("b2")
    ActionChains(site.browser).move_to_element_with_offset(
        cell, 0, -cell.rect["width"] * 0.52
    ).click().perform()
    assert site.moves()[0] == "b2"


def test_a_user_s_game_is_played_from_cell_to_cell(site):
    site.open("examples.breakthrough.Breakthrough")
    assert len(site.all(".piece")) == 24 and "format_action" in site.one("#advice").text
    site.one(".source").click()
    site.one(".target:not(.source, .chosen)").click()
    assert len(site.moves()) == 2 and "You are Black" in site.one("#status").text


def test_buttons_keep_their_places_and_dice_are_shown(site):
    site.open("games.pig.PigGame")
    roll = site.one("#other-moves button")
    place = roll.rect
    roll.click()
    assert "Chance gives" in site.one("#news").text and site.all("#moves .chance")
    assert site.browser.switch_to.active_element == roll and roll.rect["y"] == place["y"]


def test_uploads_are_listed_once_and_outlive_a_reload(site, tmp_path):
    site.open(CONNECT_FOUR)
    site.target("3").click()
    (folder := tmp_path / "two").mkdir()
    for name in ("<b>x.pkl", "y.pkl"):
        save_stand_in(folder / name, CONNECT_FOUR)
    site.one("#upload").send_keys(shutil.make_archive(folder, "zip", folder))
    Select(site.wait_for("#model-news select")[0]).select_by_visible_text("y.pkl")
    site.wait_for("#model option + option")
    site.one("#upload").send_keys(str(folder / "<b>x.pkl"))
    WebDriverWait(site.browser, 100, 0.03).until(
        lambda _: "<b>x.pkl is in" in site.one("#model-news").text
    )
    site.browser.refresh()
    assert [option.text for option in site.all("#model option")] == ["untrained", "<b>x.pkl"]
    assert len(site.moves()) == 2


def test_a_wrong_upload_is_named_with_the_limit_or_the_kinds(site, tmp_path):
    site.open(CONNECT_FOUR)
    for name, size, words in (("big.zip", 2**28 + 1, "256 MiB"), ("notes.txt", 1, ".safetensors")):
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
        site.one("#upload").send_keys(str(tmp_path / name))
        WebDriverWait(site.browser, 100, 0.03).until(
            lambda _, words=words: words in site.one("#model-news").text
        )
        assert site.one("#model-news").text.startswith(name)


def test_go_explains_a_pass_a_ko_and_the_count(site):
    site.open("games.go.Go5x5")
    site.take_up("C3 pass")
    assert "The agent passes" in site.one("#news").text
    site.take_up("B5 C5 A4 D4 B3 C3 C4 B4")
    site.one('.illegal[aria-label^="Ko"]').click()
    assert "repeat an earlier board" in site.one("#error").text
    site.take_up(" ".join(f"D{row} E{row}" for row in range(1, 5)) + " D5 pass pass")
    assert "komi" in site.one("#news").text and len(site.all(".territory")) == 15


def test_a_forced_pass_and_an_extra_turn_are_announced(site):
    site.open("games.othello.OthelloGame")
    site.take_up("e6 f6 d3 e7 e8 d8 g6 f8")
    assert "must pass" in site.one("#news").text and "Black has" in site.one("#news").text
    site.browser.execute_script("sessionStorage.clear()")
    site.open("games.kalah.KalahGame")
    site.target("2").click()
    assert "You move again" in site.one("#news").text
    assert [len(site.all(marked)) for marked in (".played", ".cell.own", ".target")] == [1, 7, 5]


def test_a_lost_game_shows_its_line_and_the_same_verdict_after_a_hint_and_a_reload(
    site, monkeypatch
):
    monkeypatch.undo()
    shipped = Searcher(open_model(Connect4Game().shipped_model()))
    site.app = create_app(Lobby(shipped, Level(8, 9), 0), "127.0.0.1")
    site.browser.get(f"http://127.0.0.1:{site.server.port}/")
    site.take_up("3 3 3 3 3 3 0 1 0 0 0 0 0 1 6 6 6 5 6 5 6 6 5 1 5 1")
    verdict = site.one("#verdict").text
    assert verdict.startswith("Your move 13 (0) lost the game") and len(site.all(".marked")) == 4
    site.all("#moves button")[5].click()
    site.one("#hint").click()
    site.browser.refresh()
    assert site.one("#verdict").text == verdict
