"""The child's side of `pool`: it describes the positions that it is sent."""

import faulthandler
import gc
import mmap
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import partial

from paxzero.base.classes import import_class
from paxzero.base.errors import UserError
from paxzero.game.module_state import ModuleState, restore
from paxzero.game.plain.copying import Copier
from paxzero.game.plain.positions import PositionCache
from paxzero.game.plain.rules import Rules
from paxzero.game.plain.trial import warm_up

ROW_BYTES = 4  # at the start of a worker's status file: the row that it is working on


def main(status_path: str) -> None:
    """Answer until the input ends. After a crash, the status file also holds a traceback."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # the parent decides when to stop
    threading.Thread(target=_exit_with_the_parent, daemon=True).start()
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever the rules print is no answer

    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    with open(status_path, "r+b") as status:
        row = memoryview(mmap.mmap(status.fileno(), ROW_BYTES)).cast("i")
        status.seek(ROW_BYTES)
        faulthandler.enable(status, all_threads=False)
        sys.path[:], class_path, arguments, encoding, way_to_copy = pickle.load(requests)
        try:
            game_class = import_class(class_path)
        except Exception:  # as when its file has been moved or edited since
            send(None)
            return
        send(ModuleState(game_class).digests)
        with suppress(Exception):  # the parent sees from the digests whether it worked
            restore(pickle.load(requests))
        send(ModuleState(game_class).digests)
        rules = Rules(game_class, arguments, encoding)
        try:
            state = warm_up(rules)
        except UserError:  # which the parent meets too, if it is ever asked for that line
            state = ModuleState(game_class)
        cache = PositionCache(rules, Copier(way_to_copy, rules.new_game, state.objects))
        gc.set_threshold(1_000_000)  # else it walks through the remembered games again and again
        while requests.peek(1):
            try:
                send(cache.describe(pickle.load(requests), partial(row.__setitem__, 0)))
            except UserError as error:
                send(error)


def _exit_with_the_parent() -> None:
    """Also from inside rules that never return."""
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
