"""The served page in headless Chromium."""

import functools
import json
import threading
from urllib.parse import quote

from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait
from werkzeug.serving import make_server
from werkzeug.wrappers import Response

from helpers import stand_in
from paxzero.analysis.searcher import Searcher
from paxzero.play.levels import Level
from paxzero.play.web.app import create_app
from paxzero.play.web.lobby import Lobby


@functools.cache
def untrained_searcher(game, arguments="{}"):
    return Searcher(stand_in(game, **json.loads(arguments)))


class Site:
    """A server that can change its game or spoil an answer, and a browser that shows it."""

    def __init__(self, browser):
        self.browser, self.app, self.spoils, self.crashes = browser, None, [], []
        self.server = make_server("127.0.0.1", 0, self.answer, threaded=True)
        self.address = f"http://127.0.0.1:{self.server.port}/"
        self.may_reply = threading.Event()  # cleared, it keeps the agent thinking
        self.may_reply.set()
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, request, start):
        if request["PATH_INFO"].endswith("/reply"):
            self.may_reply.wait(100)
        if self.spoils and request["PATH_INFO"].endswith(self.spoils[0]):
            self.spoils.pop(0)
            list(self.app(request, lambda *_: None))  # it is carried out, and the answer is lost
            return Response("Bad gateway", 502)(request, start)

        def note(status, *rest):
            self.crashes += [request["PATH_INFO"]] * status.startswith("500")
            return start(status, *rest)

        return self.app(request, note)

    def serve(self, game, **arguments):
        """`game` is a class's path, or a searcher."""
        is_path = isinstance(game, str)
        searcher = untrained_searcher(game, json.dumps(arguments)) if is_path else game
        self.app = create_app(Lobby(searcher, Level(8, 9), 0), "127.0.0.1")

    def open(self, game, **arguments):
        self.serve(game, **arguments)
        self.browser.get(self.address)

    def take_up(self, moves, side=0):
        """Opens a link to the game with these moves."""
        self.browser.get("about:blank")
        self.browser.get(f"{self.address}#moves={','.join(map(quote, moves.split()))}&side={side}")

    def resize(self, width, height):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 800}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def until(self, condition):
        return WebDriverWait(self.browser, 100, 0.03).until(lambda _: condition())

    def wait_for(self, selector):
        return self.until(lambda: self.browser.find_elements("css selector", selector))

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
