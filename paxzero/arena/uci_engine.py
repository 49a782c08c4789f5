"""Another program, as a child process that speaks the Universal Chess Interface."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from paxzero.arena.engine_process import EngineProcess
from paxzero.base.errors import UserError, did_you_mean

_OPTION = re.compile(r"option\s+name\s+(?P<name>.+?)\s+type\s+(?P<type>\w+)(?P<details>.*)")
_SCORE = re.compile(r"\sscore\s+(cp|mate)\s+(-?[0-9]{1,9})")
_MATE = 100_000  # in centipawns


class Answer(NamedTuple):
    """To `go`."""

    move: str
    centipawns: int | None  # the last score that the engine gave, for the player to move


class UciEngine(EngineProcess):
    """Call `start` first."""

    PROTOCOL = "UCI"

    def start(self, settings: Mapping[str, object]) -> None:
        """Set options. Engines pass over a wrong name or value in silence, so they are checked."""
        declared = filter(None, map(_OPTION.match, self._ask("uci", until="uciok")))
        options = {option["name"].lower(): option for option in declared}
        for name, value in settings.items():
            if (option := options.get(name.lower())) is None:
                advice = did_you_mean(name, [option["name"] for option in options.values()])
                raise UserError(
                    f"The engine {self.name!r} has no option {name} to set to {value}.{advice}"
                )
            if wanted := _what_it_takes_instead(option, str(value)):
                raise UserError(f"The engine {self.name!r} takes {wanted} for {name}, not {value}.")
            self.send(f"setoption name {option['name']} value {value}")
        self._ask("isready", until="readyok")

    def new_game(self) -> None:
        """Have it forget its earlier searches."""
        self.send("ucinewgame")
        self._ask("isready", until="readyok")

    def go(self, fen: str | None, moves: Sequence[str], limit: str) -> Answer:
        """After the `moves` from `fen`, or else from the start. A `limit` is like "nodes 1000"."""
        start = "startpos" if fen is None else f"fen {fen}"
        self.send(" ".join(["position", start, *["moves"] * bool(moves), *moves]))
        *infos, last = self._ask(f"go {limit}", until="bestmove")
        kind, number = (_SCORE.findall("\n".join(infos)) or [("", "0")])[-1]
        mate = _MATE if int(number) > 0 else -_MATE
        return Answer([*last.split(), ""][1], {"cp": int(number), "mate": mate}.get(kind))

    def _ask(self, command: str, until: str) -> list[str]:
        """Its lines, up to the one whose first word is `until`."""
        deadline, lines = self.send(command), list[str]()
        while not lines or lines[-1].split()[:1] != [until]:
            lines.append(self.next_line(command, deadline).strip())
        return lines


def _what_it_takes_instead(option: re.Match[str], value: str) -> str:
    """Empty if the value fits the option."""
    choices = re.findall(r"\svar\s+(.+?)(?=\s+var\s|$)", option["details"])
    choices = ["true", "false"] if option["type"] == "check" else choices
    if choices and value not in choices:
        return f"one of {', '.join(choices):.200}"
    if limits := re.search(r"\smin\s+(-?[0-9]+)\s+max\s+(-?[0-9]+)", option["details"]):
        is_whole = re.fullmatch(r"-?[0-9]{1,18}", value)
        if not (is_whole and int(limits[1]) <= int(value) <= int(limits[2])):
            return f"a whole number from {limits[1]} to {limits[2]}"
    return ""
