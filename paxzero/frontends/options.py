"""The options of every command but `train`, whose settings are in `paxzero.base.settings`."""

from typing import Literal

from pydantic import Field

from paxzero.base.settings import MAX_SIMULATIONS, Arguments, ModelOptions, Options, Text, Whole


class SearchOptions(ModelOptions):
    """For commands that search with a trained model."""

    num_simulations: Whole = Field(default=800, ge=0, le=MAX_SIMULATIONS)
    """Simulations for each move. More is stronger, and 0 is the network's own choice."""


class PlayOptions(SearchOptions):
    """Play against a trained agent in the terminal."""

    model: Text | None = None
    """A run folder, a pickle or an export. By default the game's run in runs/."""
    human_first: bool = False
    """You make the first move."""


class AnalyzeOptions(SearchOptions):
    """Show a model's best move and value for one position or a file of them."""

    model: Text
    """A run folder, a pickle or an export."""
    moves: str | None = None
    """One position: its moves from the start, such as "3 3 4". By default the start."""
    positions: Text | None = None
    """A text file with one position a line."""
    as_json: bool = Field(default=False, alias="json")
    """Print one JSON object a position."""


class ExportOptions(ModelOptions):
    """Write a model's weights in a format that other programs read."""

    model: Text
    """A run folder, a pickle or an export."""
    out: Text
    """The folder to make."""
    format: Literal["orbax"] = "orbax"
    """The format to write."""


class CheckGameOptions(Options):
    """Test a game's class for faults that would spoil training."""

    game: Text
    """The game's class, such as games.connect_four.Connect4Game."""
    game_args: Arguments = Field(default={})
    """Arguments for the game's class, such as num_rows=5,num_cols=6."""
    seed: Whole = Field(default=0, ge=0, lt=2**32)
    """Decides the random games."""
