"""The page in headless Chromium."""

import shutil

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import utils
from games.connect_four import Connect4Game
from helpers import CONNECT_FOUR, CONNECT_TWO, TIC_TAC_TOE, save_stand_in, stand_in
from paxzero import open_model, read_games
from paxzero.analysis.searcher import Searcher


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
    site.resize(360, 740)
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
    assert len(site.moves()) == 2 and "You are White" in site.one("#status").text


def test_buttons_keep_their_places_and_dice_are_shown(site):
    site.open("games.pig.PigGame")
    roll = site.one("#other-moves button")
    place = roll.rect
    roll.click()
    assert "Red rolls" in site.one("#news").text and site.all("#moves .chance")
    assert site.browser.switch_to.active_element == roll and roll.rect["y"] == place["y"]


def test_uploads_are_listed_once_and_outlive_a_reload(site, tmp_path):
    site.open(CONNECT_FOUR)
    site.target("3").click()
    (folder := tmp_path / "two").mkdir()
    shutil.copy(save_stand_in(folder / "y.pkl", CONNECT_FOUR), folder / "<b>x.pkl")
    site.one("#upload").send_keys(shutil.make_archive(folder, "zip", folder))
    Select(site.wait_for("#model-news select")[0]).select_by_visible_text("y.pkl")
    site.wait_for("#model option + option")
    site.one("#upload").send_keys(str(folder / "<b>x.pkl"))
    site.until(lambda: "<b>x.pkl is the same model as two.zip/y" in site.one("#model-news").text)
    for game in (CONNECT_TWO, TIC_TAC_TOE):
        site.one("#upload").send_keys(str(save_stand_in(folder / "<b>x.pkl", game)))
        site.until(lambda game=game: game in site.one("#title").get_attribute("title"))
    assert "another game: Tic Tac Toe" in site.one("#model-news").text
    site.browser.refresh()
    names = [option.text for option in site.all("#model option")]
    assert names == ["untrained", "two.zip/y.pkl", "<b>x.pkl", "<b>x.pkl (2)"]
    Select(site.one("#model")).select_by_visible_text("two.zip/y.pkl")
    assert len(site.moves()) == 2


def test_a_wrong_upload_is_named_with_the_limit_or_the_kinds(site, tmp_path):
    site.open(CONNECT_FOUR)
    for name, size, words in (("big.zip", 2**28 + 1, "256 MiB"), ("notes.txt", 1, ".safetensors")):
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
        site.one("#upload").send_keys(str(tmp_path / name))
        site.until(lambda words=words: words in site.one("#model-news").text)
        assert site.one("#model-news").text.startswith(name)
    utils.save_model(stand_in(TIC_TAC_TOE).agent, tmp_path, 1)
    site.one("#upload").send_keys(str(tmp_path / "model_iteration_1.pkl"))
    site.until(lambda: "a model of another game" in site.one("#model-news").text)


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
    site.open("games.kalah.KalahGame")
    site.target("2").click()
    assert "You move again" in site.one("#news").text
    assert [len(site.all(marked)) for marked in (".played", ".cell.own", ".target")] == [1, 7, 5]


def test_a_lost_game_shows_its_line_and_the_same_verdict_after_a_hint_and_a_reload(
    site, monkeypatch
):
    monkeypatch.undo()
    site.serve(Searcher(open_model(Connect4Game().shipped_model())))
    site.take_up("3 3 3 3 3 3 0 1 0 0 0 0 0 1 6 6 6 5 6 5 6 6 5 1 5 1")
    verdict = site.one("#verdict").text
    assert verdict.startswith("Your move 13 (0) lost the game") and len(site.all(".marked")) == 4
    site.all("#moves button")[5].click()
    site.one("#hint").click()
    site.browser.refresh()
    assert site.one("#verdict").text == verdict
    site.take_up("3 0 4 0 2 6 1", side=1)
    verdict = site.one("#verdict").text
    assert verdict.startswith("Your move") and "judge is _connect_four.safetensors" in verdict


def test_another_side_after_the_end_means_another_game(site):
    site.serve(CONNECT_FOUR)
    site.take_up("0 1 0 1 0 1 6 1")
    assert site.one("#status").text == "The agent wins."
    Select(site.one("#side")).select_by_visible_text("Yellow")
    assert site.one("#status").text == "Your move. You are Yellow." and len(site.moves()) == 1


@pytest.mark.parametrize("by_keyboard", [True, False])
def test_an_arrow_key_while_the_agent_thinks_stays_in_the_game(site, by_keyboard):
    site.open(CONNECT_FOUR)
    column = site.target("3")
    site.may_reply.clear()
    column.send_keys(Keys.ENTER) if by_keyboard else column.click()
    site.wait_for(".piece")
    ActionChains(site.browser).send_keys(Keys.LEFT).perform()
    site.may_reply.set()
    site.press(Keys.ENTER)
    assert site.one("#status").text.startswith("Your move") and not site.all("#variation button")
    assert len(site.moves()) == 2 + 2 * by_keyboard


def test_quick_clicks_all_count(site):
    site.serve(CONNECT_FOUR)
    site.take_up("0 1 2 3 4 5 6 0")
    ActionChains(site.browser, 0).click(site.one("#undo")).click().click().perform()
    assert site.moves() == ["0", "1"]
    site.serve("games.kalah.KalahGame")
    site.take_up("")
    site.browser.execute_script(  # the second before the first, which gives another turn, is in
        "arguments[0].click(); arguments[1].click()", site.target("2"), site.target("5")
    )
    assert site.moves()[:2] == ["2", "5"]


def test_the_choices_are_in_sight_and_escape_closes_what_is_open(site):
    site.resize(1280, 800)
    site.serve(CONNECT_FOUR)
    site.take_up("3 3")
    for part in ("#side", "#level", "#undo", "#news"):
        assert sum(site.one(part).rect[key] for key in ("y", "height")) <= 800
    for control in ("#hint", "#share", "#new-game"):
        site.one(control).click()
    opened = ("#question", "#link", ".hinted")
    assert all(site.one(part).is_displayed() for part in opened)
    site.press(Keys.ESCAPE)
    assert not any(element.is_displayed() for part in opened for element in site.all(part))
    assert site.moves() == ["3", "3"]


def test_the_heat_map_leaves_pieces_their_colours(site):
    site.open("examples.breakthrough.Breakthrough")
    site.one("#heat").click()
    hot = [target for target in site.all(".target") if target.text]
    assert {t.value_of_css_property("background-color") for t in hot} == {"rgba(0, 0, 0, 0)"}


def test_people_play_each_other_and_share_the_game(site, tmp_path):
    site.open(CONNECT_FOUR)
    Select(site.one("#side")).select_by_value("-1")
    for column in "3434":
        site.target(column).click()
    site.one("#undo").click()
    assert site.one("#status").text == "Yellow's move." and site.moves() == list("343")
    site.one("#share").click()
    link = site.one("#link").get_attribute("value")
    for column in "0313":
        site.target(column).click()
    assert site.one("#status").text == "Red wins."
    where = {"behavior": "allow", "downloadPath": str(tmp_path)}
    site.browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
    site.one("#save").click()
    (saved,) = site.until(lambda: list(tmp_path.glob("*.json")))
    (game,) = read_games(saved, CONNECT_FOUR)
    assert list(game.moves) == list("3430313") and list(game.result) == [1, -1]

    site.browser.get(link)
    site.until(lambda: site.moves() == list("343"))
    site.one("#game-file").send_keys(str(saved))
    site.one("#yes").click()
    assert site.one("#status").text == "Red wins."


@pytest.mark.parametrize(
    ("ending", "reason"),
    [("moves=3,9", "move 2"), ("moves=3&game=Other", "game of Other"), ("moves=%E0", "damaged")],
)
def test_a_bad_link_is_explained_and_loses_nothing(site, ending, reason):
    site.serve(CONNECT_FOUR)
    site.take_up("1 2")
    site.all("body")
    site.browser.get("about:blank")
    site.browser.get(f"{site.address}#{ending}")
    assert reason in site.one("#error").text and site.moves() == ["1", "2"]
