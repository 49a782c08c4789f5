"""Programs that paxzero has no part in, as players. Each function starts one at a level."""

import contextlib
import itertools
import multiprocessing
import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.judges.open_spiel_bot import choose_move
from paxzero.arena.engine_player import EnginePlayer
from paxzero.arena.gtp_engine import GtpEngine
from paxzero.arena.players import Concession, Player
from paxzero.arena.uci_engine import UciEngine
from paxzero.arena.uci_player import UciPlayer
from paxzero.backend.processes import usable_cores
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment
from paxzero.notation.history import History

_CORES = len(usable_cores())
_GNU_GO_FLAGS = "--mode gtp --seed 1 --chinese-rules --capture-all-dead --positional-superko"
_KATAGO_SETTINGS = {
    **{"koRule": "POSITIONAL", "scoringRule": "AREA", "taxRule": "NONE"},
    **dict.fromkeys(("multiStoneSuicideLegal", "hasButton", "friendlyPassOk"), "false"),
    "numSearchThreads": 1,
    "numEigenThreadsPerModel": 1,
    "resignThreshold": -1,  # required, though it never resigns
    "chosenMoveTemperature": 0,
    "chosenMoveTemperatureEarly": 0,
    **dict.fromkeys(("allowResignation", "ponderingEnabled", "logToStderr"), "false"),
    **dict.fromkeys(("logAllGTPCommunication", "logSearchInfo"), "false"),
}
_BREAKTHROUGH_6X6 = """[small:breakthrough]
maxRank = 6
maxFile = 6
startFen = pppppp/pppppp/6/6/PPPPPP/PPPPPP w - - 0 1
whiteFlag = *6
blackFlag = *1
"""


class Setup(NamedTuple):
    """What starting an opponent takes. Its processes last as long as `running`."""

    env: Enviroment
    level: int
    running: contextlib.ExitStack
    katago_network: Path | None = None


def find_program(name: str) -> str:
    """Also where Debian keeps games."""
    program = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/games")
    if not program:
        raise UserError(f"This needs {name}. docs/benchmarks.md says where to get it.")
    return program


class OpenSpielPlayer(Player):
    """Its MCTS with `level` simulations, on every core."""

    def __init__(self, game: str, setup: Setup) -> None:
        self.name, self._game, self._level = f"OpenSpiel MCTS {setup.level}", game, setup.level
        pool = ProcessPoolExecutor(_CORES, multiprocessing.get_context("spawn"))
        self._pool = setup.running.enter_context(pool)

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        moves = [[int(board.last_action or 0) for board in game[1:]] for game in games]
        seeds = generator.integers(2**31, size=len(games)).tolist()
        fixed = map(itertools.repeat, (self._game, self._level))
        return list(self._pool.map(choose_move, *fixed, moves, seeds))


class OneOnEachCore(Player):
    """Copies of an engine. Which of them gets a position is chance, so matches may differ."""

    def __init__(self, name: str, start: Callable[[], Player]) -> None:
        self.name, self._copies = name, [start() for _ in range(_CORES)]

    def choose(
        self, games: Sequence[History], generator: np.random.Generator
    ) -> list[int | Concession]:
        waiting, choices = enumerate(games), dict[int, int | Concession]()

        def work(engine: Player) -> None:
            for index, game in waiting:
                only, *others = np.flatnonzero(game[-1].legal).tolist()
                (choices[index],) = engine.choose([game], generator) if others else [only]

        with ThreadPoolExecutor(len(self._copies)) as threads:
            list(threads.map(work, self._copies))
        return [choices[index] for index in range(len(games))]


def _over_gtp(name: str, command: str, setup: Setup, kind: type[GtpEngine] = GtpEngine) -> Player:
    def start() -> Player:
        engine = setup.running.enter_context(contextlib.closing(kind(command, timeout=300)))
        return EnginePlayer(name, engine, setup.env)

    return OneOnEachCore(name, start)


def _temporary_file(text: str, setup: Setup) -> str:
    path = Path(setup.running.enter_context(tempfile.TemporaryDirectory()), "settings")
    path.write_text(text)
    return str(path)


def gnu_go(setup: Setup) -> Player:
    """Its levels go up to 10."""
    command = f"{shlex.quote(find_program('gnugo'))} {_GNU_GO_FLAGS} --level {setup.level}"
    return _over_gtp(f"GNU Go level {setup.level}", command, setup)


def katago(setup: Setup) -> Player:
    """The level is its visits. It plays by paxzero's rules: area scoring, superko, no suicide."""
    settings = {**_KATAGO_SETTINGS, "maxVisits": setup.level}
    config = _temporary_file("".join(f"{k} = {v}\n" for k, v in settings.items()), setup)
    words = [find_program("katago"), "gtp", "-model", str(setup.katago_network), "-config", config]
    return _over_gtp(f"KataGo at {setup.level} visits", shlex.join(words), setup)


class _WithoutPasses(GtpEngine):
    """GRhino makes a forced pass by itself, and refuses to be told of it."""

    def ask(self, command: str) -> str:
        return "" if command.lower().endswith(" pass") else super().ask(command)


def grhino(setup: Setup) -> Player:
    """Its levels go from 1 to 5."""
    command = shlex.join([find_program("gtp-rhino"), "--level", str(setup.level)])
    return _over_gtp(f"GRhino level {setup.level}", command, setup, _WithoutPasses)


def _uci_engine(program: str, running: contextlib.ExitStack) -> UciEngine:
    engine = UciEngine(shlex.quote(find_program(program)), timeout=300)
    return running.enter_context(contextlib.closing(engine))


def uci_player(
    program: str, env: Enviroment, running: contextlib.ExitStack, **settings: object
) -> UciPlayer:
    """For chess or a variant. `UciPlayer` describes the `settings`."""
    return UciPlayer(program, _uci_engine(program, running), env, settings)


def over_uci(
    program: str, env: Enviroment, running: contextlib.ExitStack, **settings: object
) -> Player:
    """The same on each core, so that the other side can search all its games in one batch."""
    name = " ".join([program, *(f"{key}={value}" for key, value in settings.items())])
    return OneOnEachCore(name, lambda: uci_player(program, env, running, **settings))


class _Stockfish(Player):
    """Plays examples/breakthrough.py, which has no notation of its own."""

    def __init__(self, setup: Setup) -> None:
        self._engine, self._nodes = _uci_engine("fairy-stockfish", setup.running), setup.level
        self._engine.send(
            f"setoption name VariantPath value {_temporary_file(_BREAKTHROUGH_6X6, setup)}"
        )
        self._engine.start({"UCI_Variant": "small"})

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        return [self._choose(game) for game in games]

    def _choose(self, game: History) -> int:
        line = [_pawn_move(int(board.last_action or 0), ply) for ply, board in enumerate(game[1:])]
        self._engine.new_game()
        legal = {_pawn_move(a, len(game) - 1): a for a in np.flatnonzero(game[-1].legal).tolist()}
        return legal[self._engine.go(None, line, f"nodes {self._nodes}").move]


def _pawn_move(action: int, ply: int) -> str:
    row, column, way = map(int, np.unravel_index(action, (6, 6, 3)))
    return f"{'abcdef'[column]}{row + 1}{'abcdef'[column + way - 1]}{row + 1 + (-1) ** ply}"


def fairy_stockfish(setup: Setup) -> Player:
    """The level is its nodes for a move."""
    return OneOnEachCore(f"Fairy-Stockfish at {setup.level} nodes", lambda: _Stockfish(setup))
