"""Ends a call into the rules that never returns, in this process. `pool` watches the workers."""

import atexit
import ctypes
import faulthandler
import functools
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from types import FrameType, TracebackType

from paxzero.game.plain.errors import HaltedError, is_of_the_engine, own_lines

PATIENCE_SECONDS = 60  # for one move
_SECONDS_TO_GIVE_UP = 5  # after the first interruption
_SPARE_SECONDS_A_CORE = 20  # of CPU time, which other threads may use while one holds the GIL
_DEBUGGERS = ("bdb", "pdb", "pydevd")


def overtime() -> str:
    """The end of a sentence about rules that hang."""
    return f"has spent {PATIENCE_SECONDS} s on one move. Look for a loop that never ends."


class Watched:
    """A block that calls the rules of the class `name`, after the `actions()` so far.

    If one of those calls hangs, the block raises HaltedError. If nothing can interrupt the call,
    as in a loop that XLA runs, the process ends with the same message.
    """

    def __init__(self, name: str, actions: Callable[[], Sequence[int]] = tuple) -> None:
        self._name, self._actions = name, actions
        self._call: FrameType | None = None
        self._seconds = 0

    def __enter__(self) -> None:
        _start_watching()
        if not _Timer.is_set:
            _Timer.set(True)
        self._frame, self._thread = sys._getframe(1), threading.get_ident()
        if _takes_signals(self._thread):
            _listen_in_the_main_thread()
        self._outer, _watched[self._thread] = _watched.get(self._thread), self

    def __exit__(self, kind: type | None, _: object, trace: TracebackType | None) -> None:
        _watched[self._thread] = self._outer
        if kind is KeyboardInterrupt and self.is_overdue:
            raise self._error(traceback.extract_tb(trace)) from None

    @property
    def is_overdue(self) -> bool:
        return self._seconds >= PATIENCE_SECONDS

    def _error(self, frames: traceback.StackSummary) -> HaltedError:
        detail = f"{self._name} {overtime()}\n{own_lines(frames)}"
        return HaltedError(detail.rstrip(), self._actions())

    def tick(self, innermost: FrameType | None) -> None:
        """Once a second. Ticks are counted, and not the clock, so a suspended run is not late."""
        frames = []
        while innermost is not None and innermost is not self._frame:
            frames.append(innermost)
            innermost = innermost.f_back
        own = [frame for frame in frames if not is_of_the_engine(frame.f_code.co_filename)]
        is_debugged = any(frame.f_globals.get("__name__") in _DEBUGGERS for frame in own)
        if is_debugged or (own and own[-1] is not self._call):
            self._call, self._seconds = own[-1], 0
        self._seconds += 1
        if self._seconds >= PATIENCE_SECONDS + _SECONDS_TO_GIVE_UP:
            stack = traceback.StackSummary.extract((f, f.f_lineno) for f in reversed(own))
            os.write(2, f"Error: {self._error(stack)}\n".encode())
            os._exit(1)
        if self.is_overdue:
            _interrupt(self._thread)


_watched: dict[int, Watched | None] = {}  # the innermost block of each thread


class _Timer:
    """For compiled code that hangs while it holds the GIL, as Numba's does, and so stops the ticks.

    The system then ends the process, with its traceback. This counts CPU time, so a suspended run
    is safe.
    """

    is_set = False

    @classmethod
    def set(cls, is_on: bool) -> None:
        cls.is_set = is_on
        if os.name == "posix":
            faulthandler.register(signal.SIGVTALRM, file=2, chain=True)
            seconds = PATIENCE_SECONDS + _SPARE_SECONDS_A_CORE * (os.cpu_count() or 1)
            signal.setitimer(signal.ITIMER_VIRTUAL, is_on * seconds)


@functools.cache
def _listen_in_the_main_thread() -> None:
    """A signal also ends a wait, but only that thread takes one. SIGURG is otherwise ignored."""

    def interrupt(*_: object) -> None:
        if (block := _watched.get(threading.get_ident())) and block.is_overdue:
            raise KeyboardInterrupt

    signal.signal(signal.SIGURG, interrupt)


def _takes_signals(thread: int) -> bool:
    return os.name == "posix" and thread == threading.main_thread().ident


def _interrupt(thread: int) -> None:
    if _takes_signals(thread):
        signal.pthread_kill(thread, signal.SIGURG)
    else:
        exception = ctypes.py_object(KeyboardInterrupt)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)


@functools.cache
def _start_watching() -> None:
    exiting = threading.Event()

    def watch() -> None:
        while not exiting.wait(1):
            _Timer.set(any(list(_watched.values())))
            for thread, block in list(_watched.items()):
                if block is not None:
                    block.tick(sys._current_frames().get(thread))

    @atexit.register
    def stop() -> None:
        """The thread may be freeing a block's JAX arrays, and Python aborts if it exits then."""
        exiting.set()
        watcher.join()
        _Timer.set(False)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
