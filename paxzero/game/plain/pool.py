"""Worker processes that run one game's plain rules on every core."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from paxzero.backend.processes import python_command
from paxzero.game.module_state import ModuleState
from paxzero.game.plain import watchdog, worker
from paxzero.game.plain.errors import HaltedError
from paxzero.game.plain.rules import Rules

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "JAX_PLATFORMS": "cpu"}


class OtherRulesError(Exception):
    """A worker cannot be given the rules that this process has. The message ends a sentence."""


def worker_environment(number: int) -> dict[str, str]:
    """Each has its own order of sets, so that rules which depend on it are found out."""
    return os.environ | _ONE_THREAD | {"PYTHONHASHSEED": str(number + 1)}


class Pool:
    """After any exception it must be closed, since answers may still be on their way."""

    def __init__(self, rules: Rules, way_to_copy: str, num_workers: int) -> None:
        """Each worker imports the class, and gets those variables that differ here."""
        self.rules = rules
        with tempfile.TemporaryDirectory(prefix="paxzero-", ignore_cleanup_errors=True) as scratch:
            self._workers = [_Worker(rules.name, Path(scratch), n) for n in range(num_workers)]
            self.close = weakref.finalize(self, _close_all, self._workers)
            try:
                self._hand_over_the_rules(way_to_copy)
            except BaseException:
                self.close()
                raise

    def _hand_over_the_rules(self, way_to_copy: str) -> None:
        rules = self.rules
        for each in self._workers:
            each.send((sys.path, rules.class_path, rules.arguments, rules.encoding, way_to_copy))
        state = ModuleState(self.rules.game_class)
        for each in self._workers:
            if (imported := each.receive()) is None:
                raise OtherRulesError("worker processes cannot import it.")
            differences, values = state.differences(imported), None
            with suppress(Exception):  # any object can refuse to be pickled
                values = state.dump(differences)
            each.send(values)
            if remaining := state.changes(each.receive()):
                names = ", ".join(map(str, remaining[:3]))
                raise OtherRulesError(f"your changes to {names} cannot be sent to other processes.")

    def describe(self, lines: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """[B] descriptions of the int[B, T] `lines`, which are the int[B] `rows` of their batch.

        A row always goes to the same worker, which is likely to remember the position before it.
        """
        shares = [rows % len(self._workers) == n for n in range(len(self._workers))]
        busy = [pair for pair in zip(self._workers, shares, strict=True) if pair[1].any()]
        for each, share in busy:
            each.ask(lines[share])
        found = np.zeros(len(lines), self.rules.layout)
        for each, share in busy:
            found[share] = np.frombuffer(each.receive(), self.rules.layout)
        return found


class _Worker:
    def __init__(self, name: str, scratch: Path, number: int) -> None:
        status_path = scratch / str(number)
        self._name, self._has_hung = name, False
        self._lines: np.ndarray | None = None  # those that it has yet to answer
        status_path.write_bytes(bytes(worker.ROW_BYTES))
        self._status = status_path.open("rb", buffering=0)
        self._process = subprocess.Popen(
            python_command(worker.main, str(status_path)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=worker_environment(number),
            start_new_session=True,  # Ctrl-C is for the parent
        )
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, lines: np.ndarray) -> None:
        self._lines = lines
        self.send(lines)

    def send(self, request: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has died, which `receive` reports
            pickle.dump(request, self._process.stdin, protocol=5)
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise self._explain_its_end() from None
        self._lines = None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process, self._status:  # leaving closes the pipes, and waits
            pass

    def _read_status(self) -> tuple[int, str]:
        """The row that it is working on, and its traceback if it has crashed."""
        self._status.seek(0)
        row, rest = self._status.read(worker.ROW_BYTES), self._status.read()
        return int.from_bytes(row, sys.byteorder), rest.decode(errors="replace")

    def _watch(self) -> None:
        """Counts its own ticks and not the clock's, so that a suspended run does not time out."""
        lines, row, ticks = None, 0, 0
        with suppress(ValueError, OSError):  # it has been closed
            while ticks < watchdog.PATIENCE_SECONDS:
                time.sleep(1)
                now, row_now = self._lines, self._read_status()[0]
                ticks = ticks + 1 if now is not None and now is lines and row_now == row else 0
                lines, row = now, row_now
            self._has_hung = True
            os.kill(self._process.pid, signal.SIGABRT)  # which makes it write its traceback
            time.sleep(1)
            self._process.kill()

    def _explain_its_end(self) -> HaltedError:
        status, (row, report) = self._process.wait(), self._read_status()
        what = watchdog.overtime() if self._has_hung else f"has died, with exit status {status}."
        frames = [f for f in report.splitlines() if f.startswith("  File") and "<string>" not in f]
        own = [frame for frame in reversed(frames) if str(Path(__file__).parent) not in frame]
        line = [] if self._lines is None else self._lines[min(row, len(self._lines) - 1)].tolist()
        detail = "\n".join([f"A process that runs the rules of {self._name} {what}", *own])
        return HaltedError(detail, [action for action in line if action >= 0])


def _close_all(workers: list[_Worker]) -> None:
    for each in workers:
        each.close()
