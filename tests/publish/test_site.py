"""The published page, served as static files to headless Chromium."""

import contextlib
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import paxzero
from helpers import CONNECT_FOUR, NIM, ROOT, in_the_page, save_stand_in, stand_in, static_host
from paxzero.backend.javascript.arithmetic import combination
from paxzero.notation.grid_picture import view_of
from paxzero.notation.referee import Referee
from paxzero.notation.written_moves import write_moves
from paxzero.publish import site

SHIPPED = ROOT / "games/_connect_four.safetensors"
REPLAY = """
const [{ start, play }, { describe }] = [await import("./game.js"), await import("./view.js")];
const history = [start()];
for (const move of given[0]) history.push(play(history.at(-1), move));
return history.map(({ legal, player, totals }, ply) =>
  ({ legal, player, totals, view: describe(history.slice(0, ply + 1), 0).view }));
"""
SEARCH = """
const { start, play, search } = await import("./game.js");
return search(given[0].reduce(play, start()), given[1]);
"""


@contextlib.contextmanager
def visiting(browser, folder):
    with static_host(Path(folder).absolute().parent) as address:
        browser.get(f"{address}{Path(folder).name}/")
        yield
        loaded = browser.execute_script("return performance.getEntries().map((e) => e.name)")
        assert all(name.startswith(address) for name in loaded if "//" in name)
        log = browser.get_log("browser")
        # A worker that is still loading would report the host's end, or its own, as an error.
        browser.get("about:blank")
        browser.get_log("browser")
    assert log == []


def ready(browser, selector):
    WebDriverWait(browser, 60, 0.03).until(
        lambda _: browser.find_elements("css selector", 'body[aria-busy="false"]')
    )
    return browser.find_elements("css selector", selector)


def random_game(referee, generator):
    history = [referee.start]
    while not history[-1].is_over and len(history) < 60:
        history += referee.play(history[-1:], [generator.choice(np.flatnonzero(history[-1].legal))])
    return history


def what_is_drawn(view, legal):
    cells = [
        (c["x"], c.get("piece"), str(c.get("text", c.get("seeds", "")))) for c in view["cells"]
    ]
    targets = [t for t in view["targets"] if t["action"] in legal]
    return cells, [(t["action"], t["x"], t["y"], t.get("from", {}).get("x")) for t in targets]


@pytest.mark.parametrize(
    ("game", "arguments"),
    [
        ("examples.breakthrough.Breakthrough", {}),
        pytest.param("games.go.GoGame", {"size": 5}, marks=pytest.mark.slow),
        ("games.kalah.KalahGame", {}),
        ("games.game_2048.Game2048", {}),
        pytest.param("games.chinese_checkers.ChineseCheckersGame", {}, marks=pytest.mark.slow),
    ],
)
def test_rules_board_and_search_agree_with_python_s(
    browser, tmp_path, monkeypatch, game, arguments
):
    monkeypatch.setattr(site, "_NUM_DRAWN", 40), monkeypatch.setattr(site, "_MOST_MOVES", 40)
    model, generator = stand_in(game, **arguments), np.random.default_rng(1)
    site.write(model, tmp_path / "site", force=False)
    referee = Referee(model.env, 1)
    with visiting(browser, tmp_path / "site"):
        for history in (random_game(referee, generator) for _ in range(2)):
            moves = [int(board.last_action) for board in history[1:]]
            for ply, found in enumerate(in_the_page(browser, REPLAY, moves)):
                board, legal = history[ply], np.flatnonzero(history[ply].legal).tolist()
                assert (found["legal"], found["player"]) == (legal, board.player)
                assert found["totals"] == pytest.approx(board.totals)
                own = view_of(history[: ply + 1])
                assert what_is_drawn(found["view"], legal) == what_is_drawn(own, legal)
        # Which outcomes of chance a search tries depends on the last bits of the network's value.
        simulations = 0 if referee.start.is_chance else 8
        found = in_the_page(browser, SEARCH, moves[:2], simulations)
        assert history[2].legal[in_the_page(browser, SEARCH, moves[:2], 50)["action"]]
    expected = paxzero.analyze(model, write_moves(history[:3]), simulations)
    assert found["policy"][: len(expected.policy)] == pytest.approx(expected.policy, abs=1e-4)


def test_a_whole_game_on_a_phone(browser, cli):
    assert "http.server" in cli("export", SHIPPED, "site", "--format", "web").success()
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    with visiting(browser, "site"):
        for moves in ([], [3, 3, 2], [3, 2, 3, 3, 4, 4, 1]):
            found, expected = (
                in_the_page(browser, SEARCH, moves, 50),
                paxzero.analyze(SHIPPED, moves, 50),
            )
            assert found["policy"] == pytest.approx(expected.policy, abs=0.05)
            assert found["value"] == pytest.approx(expected.value, abs=0.02)
        assert ready(browser, "#title")[0].text == "Connect Four"
        ready(browser, ".target")[0].click()
        assert "The agent plays" in ready(browser, "#news")[0].text
        browser.refresh()
        assert len(ready(browser, ".piece")) == 2
        ready(browser, "#undo")[0].click()
        assert not ready(browser, ".piece")
        Select(ready(browser, "#level")[0]).select_by_value("8")
        while targets := ready(browser, ".target"):
            targets[0].click()
        assert ready(browser, "#status")[0].text == "The agent wins."
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_large_network_begins_at_a_lower_level():
    models = [paxzero.open_model(path) for path in (SHIPPED, ROOT / "games/_go_9x9.safetensors")]
    assert list(map(site._first_level, models)) == [200, 50]


def test_a_user_s_game_with_no_board_is_played_by_buttons(browser, cli):
    Path("nim.py").write_text(NIM)
    cli("export", save_stand_in("nim.pkl", "nim.Nim"), "site", "--format", "web").success()
    Path("site/CNAME").write_text("mine")
    cli("export", "nim.pkl", "site", "--format", "web", "--force").success()
    assert Path("site/CNAME").read_text() == "mine"
    with visiting(browser, "site"):
        Select(ready(browser, "#side")[0]).select_by_value("1")
        while buttons := ready(browser, '#other-moves [aria-disabled="false"]'):
            buttons[0].click()
        assert ready(browser, "#status")[0].text in ("You win!", "The agent wins.")


def test_plain_rules_and_a_folder_of_other_things_are_refused(cli):
    plain = save_stand_in("plain.pkl", "examples.plain_connect_four.ConnectFour")
    flags = "--format", "web", "--force"
    named = "--game", "examples.plain_connect_four.ConnectFour"
    assert "plain Python" in cli("export", plain, "site", *flags, *named).refusal()
    Path("mine").mkdir(), Path("mine/index.html").write_text("mine")
    assert (
        "not replaced"
        in cli("export", save_stand_in("a.pkl", CONNECT_FOUR), "mine", *flags).refusal()
    )
    assert Path("mine/index.html").read_text() == "mine" and not Path("site").exists()


SHARES = """
    def observation(self):
        taken = 15 - self.stones
        return (taken > 0) * (3 * (taken % 2) / taken)

    def canonical_observation(self):
        return jnp.stack([self.observation(), self.stones])

    def format_action(self, action):
        return ("takes" if (self.stones - action) % 4 == 1 else "leaves") + str(action + 1)
"""
NAMES_AND_NUMBERS = """
const { start, play, nameOf } = await import("./game.js");
const history = [start()];
while (history.length < 15) history.push(play(history.at(-1), 0));
return history.map((board) => [nameOf(board, 0), String(board.arrays.numbers[0])]);
"""


def test_names_that_depend_on_the_position_and_a_guarded_division_by_zero(browser, cli):
    Path("shares.py").write_text(NIM + SHARES)
    cli("export", save_stand_in("a.pkl", "shares.Nim"), "site", "--format", "web").success()
    with visiting(browser, "site"):
        names, numbers = zip(*in_the_page(browser, NAMES_AND_NUMBERS), strict=True)
    assert names == tuple("takes1" if n % 4 == 1 else "leaves1" for n in range(15, 0, -1))
    assert np.array(numbers, float) == pytest.approx([n % 2 and 3 / n for n in range(15)])


@pytest.mark.parametrize(
    ("operation", "formula", "meaning"),
    [
        ("gt", "a > b && b !== 1", "the legal moves wrong after the moves"),
        ("rem", "a % b + (a === 14)", "observation() wrong after the moves"),
        ("tanh", "Math.tanh(a) + 0.1 * (i === 0)", "the network's value wrong"),
    ],
)
def test_a_page_that_differs_from_jax_is_not_written(cli, monkeypatch, operation, formula, meaning):
    def faulty(name, dtype):
        return formula if name == operation else combination(name, dtype)

    monkeypatch.setattr("paxzero.backend.javascript.arithmetic.combination", faulty)
    Path("faulty.py").write_text(NIM + SHARES)
    refused = cli("export", save_stand_in("a.pkl", "faulty.Nim"), "site", "--format", "web")
    assert meaning in refused.refusal() and not Path("site").exists()


PENALTIES = """
    def num_players(self):
        return 1

    def return_range(self):
        return -20, 0

    def max_num_steps(self):
        return 5

    @pax.pure
    def step(self, action):
        self.stones = self.stones - (action + 1)
        return self, jnp.where(self.stones == 0, -7.0, 0.0)
"""


def test_the_page_pays_a_cut_off_as_the_engine_does_and_says_so(browser, cli):
    Path("penalties.py").write_text(NIM + PENALTIES)
    cli("export", save_stand_in("a.pkl", "penalties.Nim"), "site", "--format", "web").success()
    cut_off = "The game was cut off at its limit of 5 moves. You scored -20."
    with visiting(browser, "site"):
        for action, result in ((0, cut_off), (2, "The game is over. You scored -7.")):
            ready(browser, "#new-game")[0].click()
            for _ in range(5):
                ready(browser, '#other-moves [aria-disabled="false"]')[action].click()
            assert ready(browser, "#status")[0].text == result
