"""Positions in files: lists of moves as text, one position as JSON, or a Go game as SGF."""

import re
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, JsonValue, StrictInt

from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment, has_hook
from paxzero.boards import sgf
from paxzero.boards.history import Ending, History
from paxzero.boards.notation import WrittenPosition, state_of, typed_position, write_moves
from paxzero.storage import files
from paxzero.storage.blueprint import GameBlueprint
from paxzero.storage.models import Model, with_game_args

_MAX_BYTES = 16 * 2**20
_MAX_MOVES = 100_000


class PositionRecord(GameBlueprint):
    """The content of a JSON file."""

    model_config = ConfigDict(extra="forbid")

    format_version: int = 1
    game_args: dict[str, JsonValue] = Field(default={})
    players: tuple[str, ...] | None = None  # in the order of their seats
    result: str | None = None
    moves: list[StrictInt | str] = Field(max_length=_MAX_MOVES)
    state: dict[str, Any] | None = None

    def position(self, origin: Path) -> WrittenPosition:
        """A number is an action, and text is in the game's notation."""
        moves = [move if isinstance(move, str) else f"@{move}" for move in self.moves]
        return WrittenPosition(moves, str(origin), self.state)


def read_record(path: Path) -> PositionRecord:
    """A JSON file, with nothing checked but its form."""
    return files.parse_record(files.read_text(path, _MAX_BYTES), PositionRecord, path)


def read_game(
    path: Path, model: Model, encoding: str | None = None
) -> tuple[Model, WrittenPosition]:
    """A JSON or SGF file's moves, and the model with the game arguments that the file may set."""
    if path.suffix.lower() == sgf.SUFFIX:
        game = sgf.read(path, model.env, encoding)
        return with_game_args(model, **game.game_args), game.position
    record, ours = read_record(path), model.blueprint
    theirs = ours.game_args | record.game_args
    if record.game == ours.game and has_hook(model.env, "adjustable_arguments"):
        names = theirs.keys() & model.env.adjustable_arguments()
        model = with_game_args(model, **{name: theirs[name] for name in names})
    if (record.game, theirs) != (ours.game, model.blueprint.game_args):
        raise UserError(
            f"{path} is a position of {record.describe_game():.200}, but "
            f"{model.source} plays {ours.describe_game()}."
        )
    return model, record.position(path)


def read_positions(
    path: Path, model: Model, encoding: str | None = None
) -> tuple[Model, list[WrittenPosition]]:
    """By the file's ending: the one position of JSON, all those of an SGF game, or one a line."""
    if path.suffix.lower() not in (".json", sgf.SUFFIX):
        return model, read_lines(path)
    model, last = read_game(path, model, encoding)
    ends = [*last.move_starts, len(last.moves)]
    return model, [last._replace(moves=last.moves[:end]) for end in ends]


def read_lines(path: Path) -> list[WrittenPosition]:
    """One position a line."""
    return [typed_position(line, origin) for origin, line in lines_of_moves(path).items()]


def lines_of_moves(path: Path) -> dict[str, str]:
    """By where each stands. Lines that are empty or begin with "# " are skipped."""
    lines = {
        number: line
        for number, line in enumerate(files.read_text(path, _MAX_BYTES).splitlines(), start=1)
        if not re.match(r'[\s,;"]*($|#+(\s|$))', line)  # a spreadsheet's #REF! is no comment
    }
    empty_columns = min(
        (len(line) - len(line.lstrip(",;\t")) for line in lines.values()), default=0
    )
    if not lines:
        raise UserError(f"{path} holds no position. Write one a line, such as `start` or `3 3 4`.")
    return {f"{path}, line {number}": line[empty_columns:] for number, line in lines.items()}


def dump_game(game: GameBlueprint, history: History, ending: Ending, as_sgf: bool) -> bytes:
    """The content of a file for the last board of `history`."""
    last = history[-1]
    reward = last.totals[0] if ending.loser is None else (-1, 1)[ending.loser]
    is_over = ending.loser is not None or not last.legal.any()
    if as_sgf:
        return sgf.dump(history, ending)
    result = "1-0" if reward > 0 else "0-1" if reward < 0 else "1/2-1/2"
    if len(last.totals) != 2:
        result = " ".join(f"{total:.10g}" for total in last.totals)
    record = PositionRecord(
        game=game.game,
        game_args=game.game_args,
        players=ending.players,
        result=result if is_over else None,
        moves=list(write_moves(history)),
        state=state_of(last),
    )
    # A line for each key: the state's long lists would drown the rest.
    fields = record.model_dump(exclude_none=True)
    lines = [record.model_dump_json(include={name})[1:-1] for name in fields]
    return ("{\n  " + ",\n  ".join(lines) + "\n}\n").encode()


def check_name(path: Path, env: Enviroment, force: bool) -> None:
    """Refuse a name that a game cannot be saved under."""
    if path.suffix.lower() not in [".json"] + [sgf.SUFFIX] * sgf.is_go(env):
        raise UserError(f"The name {path} must end in .json, or for Go in {sgf.SUFFIX}.")
    files.check_free(path, force)


def write_game(
    path: Path, game: GameBlueprint, history: History, ending: Ending, force: bool = False
) -> None:
    """As SGF if the name ends so, and else as JSON."""
    check_name(path, history[0].env, force)
    content = dump_game(game, history, ending, as_sgf=path.suffix.lower() == sgf.SUFFIX)
    with files.new_file(path, force) as file:
        file.write(content)
