"""Copies, workers and later commands all play what the user's class plays in its own process."""

import importlib
import itertools
import os
import textwrap
import time

import jax
import numpy as np
import pytest

import paxzero
import utils
from helpers import NIM, run_python, stand_in
from paxzero.base.errors import UserError
from paxzero.game.plain import copying, watchdog
from paxzero.game.plain.errors import RulesError
from paxzero.game.plain.host import Host
from paxzero.models.building import checked_game

BASE = '''
from games.env import PlainGame

class Base(PlainGame):
    """Eight moves of three kinds. The first player wins if `wins` says so."""
    def __init__(self): self.moves = []
    def num_actions(self): return 3
    def max_num_steps(self): return 100
    def legal_actions(self): return [0, 1, 2]
    def play(self, action): self.moves.append(action)
    def current_player(self): return len(self.moves) % 2
    def observation(self): return (self.moves + [-1] * 8)[:8]
    def result(self):
        if len(self.moves) == 8: return (1, -1) if self.wins() else (-1, 1)
    def is_rare(self): return self.moves == [2] * 7
'''
RARE = [2] * 7 + [0]
_numbers = itertools.count()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Imports a new file that has `Base`, and gives the module."""
    monkeypatch.syspath_prepend(tmp_path)

    def write(source, base=BASE):
        name = f"rules_{next(_numbers)}"
        (tmp_path / f"{name}.py").write_text(base + textwrap.dedent(source))
        importlib.invalidate_caches()
        return importlib.import_module(name)

    return write


def first_player_s_results(host, count, line=RARE):
    """Workers answer a `count` of 16 or more."""
    found = host.describe(np.zeros(count, np.int32), np.tile(np.int8(line), (count, 1)))
    return set(found["results"][:, 0].tolist())


def host_of(module):
    return checked_game(f"{module.__name__}.Game", {})[1].host


VARIANTS = """
    import enum
    Mode = enum.Enum("Mode", "USUAL OTHER")
    IS_ON, OPTIONS, MODE = False, {"on": [False]}, Mode.USUAL
    class Game(Base):
        IS_ON = False
        def wins(self): return IS_ON or OPTIONS["on"][0] or self.IS_ON or MODE is Mode.OTHER
"""


@pytest.mark.parametrize(
    "switch", ["IS_ON = True", "OPTIONS['on'][0] = True", "Game.IS_ON = True", "MODE = Mode.OTHER"]
)
def test_workers_get_the_variant_that_a_script_switched_on(write, switch, recwarn):
    module = write(VARIANTS)
    assert first_player_s_results(host_of(module), 1) == {-1}
    exec(switch, vars(module))
    host = host_of(module)
    host._audit.find_untrue = lambda *_, **__: None  # it must not take an audit
    assert first_player_s_results(host, 16) == {1} and not recwarn.list


def test_memos_and_loggers_are_no_change_of_the_rules(write, recwarn):
    module = write("""
        import logging
        log, MEMO = logging.getLogger(__name__), {}
        def length(moves, memo={}): return memo.setdefault(moves, len(moves))
        class Game(Base):
            def wins(self):
                log.debug("the end")
                return MEMO.setdefault(tuple(self.moves), length(tuple(self.moves)))
    """)
    module.log.setLevel("INFO")
    host = host_of(module)
    assert first_player_s_results(host, 16) == {1} and not recwarn.list
    assert host_of(module) is host


def test_rules_that_cannot_be_handed_over_run_in_this_process(write):
    module = write(VARIANTS)
    module.Game.wins = lambda self: True
    with pytest.warns(UserWarning, match="runs on one core.*Game.wins"):
        assert first_player_s_results(host_of(module), 16) == {1}


def test_a_variant_that_is_switched_on_during_a_run_is_refused_by_name(write):
    module = write(VARIANTS)
    host = host_of(module)
    assert first_player_s_results(host, 16) == {-1}
    module.IS_ON = True
    with pytest.raises(RulesError, match=r"changed while they were in use, with rules_\d+.IS_ON"):
        first_player_s_results(host, 16)


def test_workers_that_differ_for_another_reason_are_found_out(write):
    module = write("""
        import os
        class Game(Base):
            def wins(self): return os.getpid() == PARENT
    """)
    module.PARENT = os.getpid()
    with pytest.raises(RulesError, match="in a worker process than in this one"):
        first_player_s_results(host_of(module), 16)


def test_compiled_rules_follow_a_variant_too(write, monkeypatch):
    clearings = []
    monkeypatch.setattr(jax, "clear_caches", lambda: clearings.append(1))  # which slows other tests
    module = write("WIN = 1.0", base=NIM.replace("1.0, 0.0", "WIN, 0.0"))
    for win, count in ((1.0, 0), (1.0, 0), (-1.0, 1)):
        module.WIN = win
        checked_game(f"{module.__name__}.Nim", {})
        assert len(clearings) == count


MADE_EARLY = "import functools; king = functools.cache(lambda: Piece()); king()"
CROWNED = """
    class Piece: pass
    {before}
    class Game(Base):
        crown = None
        def play(self, action):
            super().play(action)
            if self.is_rare(): self.crown = {king}
        def wins(self): return {test}
"""


@pytest.mark.parametrize("count", [1, 16])
@pytest.mark.parametrize(
    ("before", "king"),
    [
        ("KING = Piece()", "KING"),
        ("KINGS = {'a': ['the king']}", "KINGS['a']"),
        (MADE_EARLY, "king()"),
    ],
)
def test_a_copy_keeps_a_module_s_objects_on_a_rare_line(write, before, king, count):
    module = write(CROWNED.format(before=before, king=king, test=f"self.crown is {king}"))
    host = host_of(module)
    assert first_player_s_results(host, count) == {1}
    assert host.costs.way_to_copy == copying.CLONING


@pytest.mark.parametrize("count", [1, 16])
@pytest.mark.parametrize("test", ["self.crown is king()", "{king(): 1}[self.crown]"])
def test_a_copy_that_turns_out_wrong_gives_way_to_replaying(write, test, count):
    made_late = "import functools; king = functools.cache(lambda: Piece())"
    module = write(CROWNED.format(before=made_late, king="king()", test=f"self.crown and {test}"))
    host = host_of(module)
    assert first_player_s_results(host, count) == {1}
    assert host.costs.way_to_copy == copying.REPLAY


def test_an_own_copy_that_forgets_a_rare_attribute_is_dropped(write):
    source = CROWNED.format(before="", king="1", test="self.crown")
    module = write(source + "        def copy(self): g = Game(); g.moves += self.moves; return g")
    host = host_of(module)
    host.costs = host.costs._replace(way_to_copy=copying.OWN_COPY)
    host._caches = {0: host._new_cache(host.rules.new_game)}
    assert first_player_s_results(host, 1) == {1} and host.costs.way_to_copy == copying.CLONING


def test_rules_that_go_by_the_order_of_a_set_are_refused_and_sorted_ones_are_not(write):
    source = """
        ORDER = {}({{"north", "south"}})
        class Game(Base):
            def wins(self): return ORDER[sum(self.moves) % 2] == "north"
    """
    with pytest.raises(RulesError, match=r"different Python processes.*order of a set") as raised:
        host_of(write(source.format("list")))
    assert len(raised.value.actions) == 8
    assert first_player_s_results(host_of(write(source.format("sorted"))), 1) == {1}


def test_the_order_of_a_set_is_tested_in_a_script_s_own_class_too(tmp_path):
    script = "class Game(Base):\n    def wins(self): return next(iter({'a', 'b'})) == 'a'\n"
    script += "from paxzero.game.plain.host import Host\nHost(Game, {})"
    status, output = run_python("-c", BASE + script, cwd=tmp_path)
    assert status == 1 and "order of a set" in output


HANGING = """
    import time
    class Game(Base):
        def wins(self): return True
        def play(self, action):
            super().play(action)
            while {when}:
                {body}
"""


@pytest.mark.parametrize(
    "body", ["time.sleep(1e6)", "try: time.sleep(0.1)\n                except Exception: pass"]
)
def test_rules_that_hang_at_once_stop_with_the_line_and_the_moves(write, monkeypatch, body):
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 2)
    module = write(HANGING.format(when="len(self.moves) == 3", body=body))
    with pytest.raises(RulesError, match=r"(?s)2 s on one move.*in play") as raised:
        Host(module.Game, {})
    assert len(raised.value.actions) == 3


def test_rules_that_hang_inside_a_search_stop_it_and_leave_the_model_usable(write, monkeypatch):
    module = write(HANGING.format(when="self.is_rare()", body="time.sleep(0.1)"))
    model = stand_in(f"{module.__name__}.Game")
    paxzero.analyze(model, [0], 16)
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 2)
    with pytest.raises(UserError, match=r"(?s)time.sleep.*Actions so far: 2 2 2 2 2 2 2$"):
        paxzero.analyze(model, [2] * 6, 16)
    assert paxzero.analyze(model, [0] * 7, 16).values == [1, -1]


def test_slow_moves_that_do_end_are_left_alone(monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 2)

    def move():
        time.sleep(0.3)
        return 1

    with watchdog.Watched("Slow"):
        moves = 0
        for _ in range(10):
            moves += move()
    assert moves == 10


def test_a_hang_that_nothing_interrupts_ends_the_process(tmp_path):
    script = """if True:
        import time
        from paxzero.game.plain import watchdog
        watchdog.PATIENCE_SECONDS, watchdog._SECONDS_TO_GIVE_UP = 1, 1
        def play():
            while True:
                try: time.sleep(9)
                except BaseException: pass
        with watchdog.Watched("Stubborn", lambda: [4, 2]): play()"""
    status, output = run_python("-c", script, cwd=tmp_path)
    assert status == 1 and "in play" in output and output.endswith("Actions so far: 4 2\n")


def test_a_hang_that_holds_the_interpreter_s_lock_ends_the_process_too(tmp_path):
    script = """if True:
        from paxzero.game.plain import watchdog
        watchdog.PATIENCE_SECONDS, watchdog._SPARE_SECONDS_A_CORE = 1, 0
        def play(): return sum(range(10**15))
        with watchdog.Watched("Busy"): play()"""
    status, output = run_python("-c", script, cwd=tmp_path)
    assert status != 0 and "in play" in output


def test_the_watcher_has_ended_before_python_does(tmp_path):
    """Python aborts if it exits while another thread is freeing JAX's arrays."""
    script = """if True:
        import atexit, threading
        atexit.register(lambda: print(threading.active_count()))
        from paxzero.game.plain import watchdog
        with watchdog.Watched("Quick"): print(threading.active_count())"""
    assert run_python("-c", script, cwd=tmp_path) == (0, "2\n1\n")


def test_an_exception_never_leaves_a_callback(write, caplog):
    module = write(HANGING.format(when="self.is_rare()", body="1 / 0"))
    env = checked_game(f"{module.__name__}.Game", {})[1]
    for _ in range(6):
        env, _ = utils.env_step(env, 2)
    with pytest.raises(RulesError, match="ZeroDivisionError"):
        utils.env_step(env, 2)
    with pytest.raises(RulesError, match="ZeroDivisionError"):
        env.step(2)
    assert not caplog.records  # JAX logs any that it sees
    # A program of the user's own cannot be made to raise it.
    assert np.isnan(jax.jit(lambda env: env.step(2)[0].observation())(env)).all()
    assert "ZeroDivisionError" in caplog.text


def test_the_cpu_is_kept_for_callbacks_when_only_a_gpu_is_asked_for(tmp_path):
    script = "import jax, paxzero.backend.callbacks; print(jax.config.jax_platforms)"
    assert run_python("-c", script, cwd=tmp_path, JAX_PLATFORMS="cuda") == (0, "cuda,cpu\n")
