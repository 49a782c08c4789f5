"""The shapes of `board_view` and the ways to click them, in headless Chromium with no server."""

import shutil

import pytest
from selenium.webdriver import ActionChains, Keys

from helpers import in_the_page, run_python, static_host
from paxzero import kit
from paxzero.play.web.static_files import BOARD_FILES, STATIC

PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<link rel="stylesheet" href="page.css"><link rel="stylesheet" href="board.css">
<div id="board"></div><div id="other-moves" class="row"></div>"""
DRAW = """const [view, names, human] = given, { drawBoard } = await import("./board.js");
const legal = names.map((name, action) => ({ action, name }));
window.played = [];
drawBoard({ view, legal, illegal: [], human }, { move: ({ name }) => played.push(name) });"""


class Table:
    """One view on the page, and the moves that are made on it."""

    def __init__(self, browser):
        self.browser = browser

    def draw(self, view, names, human=0):
        in_the_page(self.browser, DRAW, view, names, human)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def cell(self, number):
        return self.all(".cell")[number]

    def click(self, *cells):
        for cell in cells:
            ActionChains(self.browser, 0).click(self.cell(cell)).pause(
                0.3 * (len(cells) > 1)
            ).perform()

    def choose(self, text):
        next(button for button in self.all("#board button") if button.text == text).click()

    def drag(self, start, end):
        ActionChains(self.browser, 0).drag_and_drop(self.cell(start), self.cell(end)).perform()

    def played(self):
        return self.browser.execute_script("return played.splice(0)")


@pytest.fixture(scope="module")
def table(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    for name in BOARD_FILES:
        shutil.copy(STATIC / name, folder)
    (folder / "index.html").write_text(PAGE)
    with static_host(folder) as address:
        browser.get(address)
        yield Table(browser)
        assert browser.get_log("browser") == []
        browser.get("about:blank")


def squares(*moves):
    """White has a knight on cell 12 and a pawn on 5. Each move is a tuple of clicks."""
    stones = [[0, 0, 0, -1], [0, 1, 0, 0], [0] * 4, [1, 0, 0, 0]]
    view = kit.grid_view("squares", ("White", "Black"), stones, 3, (range(4, 0, -1), "abcd"))
    view = kit.fill_cells(view, symbol=[{3: "♚", 5: "♙", 12: "♘"}.get(i) for i in range(16)])
    targets = [kit.move_target(view, action, *clicks) for action, clicks in enumerate(moves)]
    return view | {"targets": targets, "seat_on_top": 1}


def test_a_move_of_many_clicks_shows_the_next_ones_and_can_be_dragged(table):
    table.draw(squares((12, 10), (12, 6, 0), (12, 6, 15), (5, 1)), ["short", "left", "right", "up"])
    assert len(table.all(".source")) == 2 and len(table.all(".cell.dark")) == 8
    assert "dark" in table.cell(12).get_attribute("class")
    table.click(12)
    assert {t.get_attribute("title") for t in table.all(".next")} == {"short", "left or right"}
    ActionChains(table.browser).send_keys(Keys.ESCAPE).perform()
    assert not table.all(".next")
    table.click(5, 12, 6, 15)
    table.drag(5, 1)
    table.drag(12, 0)
    table.drag(12, 3)
    assert table.played() == ["right", "up", "left"]


def test_a_choice_follows_the_clicks_that_moves_share(table):
    view = squares((5, 1, "♕"), (5, 1, "♘"), (12, 10), (12, 10), (12, 6), (12, 6, 0))
    table.draw(view, ["queen", "knight", "quiet", "loud", "stop", "go on", "pass"])
    table.drag(5, 1)
    assert [button.text for button in table.all(".pop-up button")] == ["♕", "♘"]
    table.choose("♘")
    table.click(12, 10)
    table.choose("loud")
    table.click(12, 6)
    table.choose("stop")
    table.all("#other-moves button")[0].click()
    assert table.played() == ["knight", "loud", "stop", "pass"]


def test_the_board_is_turned_for_the_seat_on_top(table):
    for human, is_turned in ((0, False), (1, True)):
        table.draw(squares((12, 10), (5, 1)), ["knight", "pawn"], human)
        corner, opposite = (table.cell(cell).rect for cell in (0, 15))
        assert (corner["x"] > opposite["x"], corner["y"] > opposite["y"]) == (is_turned,) * 2
        table.click(12, 10)
        assert table.played() == ["knight"]


def test_cards_in_panels_are_clicked_and_all_text_stays_text(table):
    cards = [{"card": name, "name": name, "text": ".x.\nx.x"} for name in ("Tiger", "<i>Crab")]
    view = squares(("play", "Tiger", 12, 10), ("play", "<i>Crab", 12, 10), ("play", "Tiger", 5, 1))
    view["panels"] = [
        {"label": "<b>Hand", "player": 0, "items": cards},
        {"label": "Dice", "items": [{"die": 5}, {"die": 12}, {"colour": "blue", "count": 3}, 0]},
    ]
    view["edges"] = [{"points": [(0.5, -0.5), (0.5, 1.5)], "player": 1}]
    table.draw(view, ["a", "b", "c"])
    assert len(table.all("circle.pip")) == 5 and table.all(".edge") and not table.all("#board i")
    assert table.all(".panel")[1].text.split() == ["Dice", "12", "\N{MULTIPLICATION SIGN}3", "0"]
    table.all("button.card")[0].click()
    table.all("button.card")[1].click()
    table.click(12, 10)
    assert table.played() == ["b"]


def test_a_side_that_is_named_after_a_colour_has_it(table):
    table.draw(kit.grid_view("discs", ("North", "Black", "Red"), [[1, 2, 3]], None), [])
    fills = [piece.value_of_css_property("fill") for piece in table.all(".piece")]
    assert fills == ["rgb(248, 248, 245)", "rgb(22, 24, 29)", "rgb(229, 72, 77)"]


def test_plain_rules_can_draw_without_jax_or_numpy(tmp_path):
    program = """import sys
from paxzero.kit import grid_view, mark_lines
stones = [[1, 0, -1], [1, -1, 0], [-1, 1, 0]]
view = mark_lines(grid_view("marks", "XO", stones, None), stones, 3)
marked = [i for i, cell in enumerate(view["cells"]) if cell["is_marked"]]
print(marked, "jax" in sys.modules, "numpy" in sys.modules)"""
    assert run_python("-c", program, cwd=tmp_path) == (0, "[2, 4, 6] False False\n")
