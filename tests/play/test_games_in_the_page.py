"""What particular games need of the page, in headless Chromium."""

import pytest
from selenium.webdriver import ActionChains, Keys

from games.pig import PigGame

BACKGAMMON = "games.backgammon.BackgammonGame"
CHINESE_CHECKERS = "games.chinese_checkers.ChineseCheckersGame"


class ShortPig(PigGame):
    def max_num_steps(self):
        return 6


def test_2048_goes_by_arrow_keys_and_swipes_and_marks_the_new_tile(site):
    site.resize(360, 740)
    site.serve("games.game_2048.Game2048")
    site.take_up("2@d1 2@d2")
    site.press(Keys.LEFT)
    assert site.moves()[2] == "left" and len(site.all(".cell.new")) == 1
    site.take_up("2@d1 2@d2")
    ActionChains(site.browser, 0).drag_and_drop_by_offset(site.one(".frame"), 0, 60).perform()
    assert site.moves()[2] == "down" and "The score is 4" in site.one("#news").text
    assert site.one(".frame").value_of_css_property("touch-action") == "none"


def test_backgammon_has_dice_hits_and_points_that_a_finger_can_touch(site):
    site.resize(360, 740)
    site.serve(BACKGAMMON)
    site.take_up("2-1 13/11 24/23 4-4 6/2 6/2 13/9 13/9 6-5")
    assert site.one("#news").text == (
        "Black rolls 4-4. Black plays 6/2, hitting, then 6/2, then 13/9, then 13/9. "
        "White rolls 6-5. Still to play: 6 5."
    )
    assert (len(site.all(".die")), len(site.all(".pip"))) == (2, 11)
    assert min(min(t.rect["width"], t.rect["height"]) for t in site.all(".target")) >= 32
    site.target("bar/20").click()
    assert site.moves()[-1] == "bar/20" and len(site.all(".die")) == 1


@pytest.mark.slow
def test_chinese_checkers_shows_goals_and_last_moves_and_goes_on_with_a_hop(site):
    site.serve(CHINESE_CHECKERS)
    site.take_up("d2-d3 f4-e4 b6-b5")
    assert site.one("#news").text.startswith("Blue plays f4-e4. Green plays b6-b5. Round 2 of 20.")
    assert (len(site.all(".territory")), len(site.all(".played"))) == (12, 2)
    site.take_up("d2-d3 f4-e4 b6-b5 d3-d4 e4-f4 b5-b6 e1-d2 f4-e4 b6-b5 d1-d3")
    site.target("d3-d5").click()
    assert "d3-d5" in site.moves()


def test_a_game_that_ends_by_its_limit_says_so_beforehand(site):
    site.serve(f"{__name__}.ShortPig")
    site.take_up("roll 1 roll 1")
    assert "cut off in 2 moves" in site.one("#news").text
    site.take_up("roll 1 roll 1 roll 1")
    assert "cut off at its limit of 6 moves" in site.one("#status").text


def test_hex_rings_the_whole_winning_chain(site):
    site.serve("games.hex.HexGame", size=3)
    site.take_up("b1 a1 b3 a2 b2")
    assert len(site.all(".marked")) == 3


def test_kalah_announces_a_capture_and_has_north_s_store_at_the_right(site):
    site.serve("games.kalah.KalahGame")
    site.take_up("4 0 0", side=1)
    assert "The agent plays 0, capturing 6 seeds." in site.one("#news").text
    *pits, store = (cell.rect for cell in site.all(".cell.own"))
    assert all(pit["x"] < store["x"] and pit["y"] > store["y"] for pit in pits)


def test_go_s_margin_is_on_a_phone_s_screen(site):
    site.resize(360, 740)
    site.open("games.go.Go5x5")
    ground = site.one(".ground").rect
    assert ground["x"] >= 0 and ground["x"] + ground["width"] <= 360
    for label in (each.rect for each in site.all(".label")):
        assert ground["x"] <= label["x"] <= ground["x"] + ground["width"] - label["width"]


@pytest.mark.slow
def test_a_line_of_dots_and_boxes_is_drawn_by_a_click(site):
    site.open("examples.dots_and_boxes.DotsAndBoxes")
    dots = len(site.all(".edge"))
    site.target("b2-c2").click()
    assert site.moves()[0] == "b2-c2" and len(site.all(".edge")) == dots + 2


@pytest.mark.slow
def test_a_card_and_two_cells_make_a_move_of_natural_rules(site):
    site.serve("examples.natural.onitama.Onitama")
    site.take_up("tiger crab ox eel boar")
    site.one("button.card").click()
    ActionChains(site.browser, 0).drag_and_drop(
        site.all(".cell")[22], site.all(".cell")[12]
    ).perform()
    assert site.moves()[5] == "tiger-4:2-2:2" and "You are Red" in site.one("#status").text
