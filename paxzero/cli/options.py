"""The options of every command but `train`, whose settings are in `paxzero.base.settings`."""

from typing import Literal

from pydantic import Field

from paxzero.base.settings import MAX_SIMULATIONS, Arguments, ModelOptions, Options, Text, Whole
from paxzero.play.levels import DEFAULT_LEVEL, LevelName

_MAX_GAMES = 100_000


class OpponentOptions(ModelOptions):
    """For commands in which a model plays one game at a time."""

    model: Text | None = None
    """A run folder, pickle, export or archive. By default the game's run, or its shipped model."""
    level: LevelName = DEFAULT_LEVEL
    """beginner, easy, medium, hard, strong or full."""
    seconds: float | None = Field(default=None, gt=0, le=10**5)
    """Think for this long a move, in place of the level."""
    num_simulations: Whole | None = Field(default=None, ge=0, le=MAX_SIMULATIONS)
    """Simulations for each move, in place of the level. 0 is the network's own choice."""
    seed: Whole | None = Field(default=None, ge=0, lt=2**32)
    """Decides the lower levels' slips, which otherwise differ from game to game."""


class PlayOptions(OpponentOptions):
    """Play against a trained agent in the terminal."""

    human_first: bool = False
    """You make the first move."""
    seat: Whole | None = Field(default=None, ge=1)
    """Your place in the order of play, from 1. By default 2."""
    load: Text | None = None
    """Go on with a saved or recorded game. You take the side that is to move."""
    position: Text | None = None
    """Begin from this board, such as a FEN. You take the side that is to move."""
    encoding: Text | None = None
    """Of SGF files that do not state their own, such as shift_jis."""
    save: Text | None = None
    """Save the game under this name when you leave."""
    force: bool = False
    """Let saving replace a file."""


class ServeOptions(OpponentOptions):
    """Play against a trained agent in a browser."""

    position: Text | None = None
    """Begin each game from this board, such as a FEN."""
    host: Text = "127.0.0.1"
    """The address to listen at. Anyone who can reach it can play and upload."""
    port: Whole = Field(default=8000, ge=0, lt=2**16)
    """The port to listen at; 0 picks a free one."""
    public_url: Text | None = None
    """The page's address behind a proxy, if the proxy passes its own host name on."""


class GtpOptions(OpponentOptions):
    """Play Go through the Go Text Protocol, for GUIs and referees."""

    resign_below: float = Field(default=0.03, ge=0, le=0.5)
    """Resign after three moves with a lower win chance than this; 0 for never."""
    encoding: Text | None = None
    """Of SGF files that do not state their own, such as shift_jis."""


class UciOptions(ModelOptions):
    """Play chess through the Universal Chess Interface, for GUIs and bots."""

    model: Text | None = None
    """A run folder, pickle, export or archive. By default the game's run, or its shipped model."""
    num_simulations: Whole | None = Field(default=None, ge=0, le=MAX_SIMULATIONS)
    """The most for each move, whatever the clock allows. 0 is the network's own choice."""


class AnalyzeOptions(ModelOptions):
    """Show a model's best move and value for one position or a file of them."""

    model: Text | None = None
    """A run folder, pickle, export or archive. By default the game's run, or its shipped model."""
    moves: str | None = None
    """One position: its moves from the start, such as "3 3 4". By default the start."""
    position: Text | None = None
    """A board, such as a FEN, in place of the start."""
    positions: Text | None = None
    """A text file with moves or a board on each line, a saved position, or recorded games."""
    encoding: Text | None = None
    """Of SGF files that do not state their own, such as shift_jis."""
    num_simulations: Whole = Field(default=800, ge=0, le=MAX_SIMULATIONS)
    """Simulations for each position. More is stronger, and 0 is the network's own choice."""
    as_json: bool = Field(default=False, alias="json")
    """Print one JSON object a position."""
    save: Text | None = None
    """Also save the position of --moves under this name: .json, .pgn or .sgf."""
    force: bool = False
    """Let saving replace a file."""


class ExportOptions(ModelOptions):
    """Write a model in a form that travels, and that other programs read."""

    model: Text
    """A run folder, pickle, export or archive."""
    out: Text
    """The folder or file to make."""
    format: Literal["orbax", "safetensors", "archive", "pickle", "onnx", "web"] | None = None
    """orbax, safetensors, archive, pickle, onnx or web. By default OUT's ending decides."""
    all_iterations: bool = False
    """Write the whole run, as an orbax CheckpointManager's folder."""
    with_state: bool = False
    """Add the training state, so that --resume-from goes on just where the run was."""
    force: bool = False
    """Replace OUT if it exists."""
    hide_source: bool = False
    """Keep the Python of compiled rules out of a page, which then lacks the game's own picture."""
    pyodide: Text | None = None
    """A folder with Pyodide's files, for a page. By default npm and pip fetch them, once."""


class MatchOptions(Options):
    """For commands that rate players by their games."""

    num_games: Whole = Field(default=100, ge=1, le=_MAX_GAMES)
    """Games for each pair of players that meet."""
    num_simulations: Whole = Field(default=64, ge=0, le=MAX_SIMULATIONS)
    """Simulations for each move of a model in those games."""
    seed: Whole = Field(default=0, ge=0, lt=2**32)
    """Decides the openings, and the moves of random players."""


class ArenaOptions(MatchOptions, ModelOptions):
    """Play matches, and rate the players with error bars."""

    players: list[Text]
    """Each a MODEL, MODEL@SIMULATIONS, random, rollout:N, or a GTP or UCI engine's command line."""
    all_iterations: bool = False
    """Each iteration of a run is a player."""
    opening_moves: Whole | None = Field(default=None, ge=0, le=1000)
    """Random moves that begin each game. By default as few as make the games differ."""
    openings: Text | None = None
    """A file or folder of positions to begin the games from, as lines of moves or as boards."""
    engine_timeout: float = Field(default=60.0, gt=0, le=10**5)
    """Seconds to wait for each answer of an outside engine."""
    save_games: Text | None = None
    """A new folder to write each game to: Go as SGF, chess as PGN, others as JSON."""
    as_json: bool = Field(default=False, alias="json")
    """Print one JSON object."""


class InsightsOptions(MatchOptions, ModelOptions):
    """Learn about a game from its agent: is it fair, how deep, and is any move too strong?"""

    models: list[Text]
    """One MODEL or, to compare variants of a game, several or a sweep's folder."""
    num_games: Whole = Field(default=128, ge=2, le=_MAX_GAMES)
    """Games of the agent against itself."""
    num_simulations: Whole = Field(default=64, ge=1, le=MAX_SIMULATIONS // 4)
    """Simulations for each move. A quarter and four times as many are tried too."""
    records: Text | None = None
    """Study these games in place of the agent's own: a file, a folder, or a link from the page."""
    out: Text | None = None
    """Also write a page with the answers and games to replay."""
    force: bool = False
    """Replace that file if it exists."""
    save_games: Text | None = None
    """A new folder to write each game to: Go as SGF, chess as PGN, others as JSON."""
    as_json: bool = Field(default=False, alias="json")
    """Print one JSON object."""


class RunOptions(MatchOptions):
    """Train every trial and seed of a spec, and rank the trials. Run it again to resume."""

    spec_file: Text
    """A .json or .toml file of named specs."""
    name: Text | None = None
    """Which spec, unless the file has only one."""
    save_path: Text | None = None
    """The folder for the runs. By default runs/ and the spec's name."""
    mode: Literal["train", "dev", "test", "eval"] = "train"
    """dev tries each trial briefly, test one run for seconds, and eval only rates what is saved."""
    jobs: Whole | None = Field(default=None, ge=1, le=1024)
    """How many runs train at once. By default one, or one for each of --gpus."""
    gpus: Text | None = None
    """Give each run one of these GPUs, such as 0,1,2,3."""
    as_json: bool = Field(default=False, alias="json")
    """Print the ranking as one JSON object."""


class CheckSpecsOptions(Options):
    """Check specs without training."""

    paths: list[Text]
    """Spec files, or folders of them."""


class ReportOptions(MatchOptions):
    """Write one HTML page that shows and compares runs."""

    runs: list[Text]
    """Run folders, or folders of them such as a sweep's."""
    num_games: Whole = Field(default=40, ge=0, le=_MAX_GAMES)
    """Games for each pair of iterations that meet; 0 leaves the ratings out."""
    num_simulations: Whole = Field(default=16, ge=0, le=MAX_SIMULATIONS)
    """Simulations for each move in those games."""
    game: Text | None = None
    """The runs' game, which must be named to be rated unless it is built in or your own."""
    agent: Text | None = None
    """The same for their network."""
    out: Text = "report.html"
    """The page to write."""
    force: bool = False
    """Replace that file even if it is not an earlier report."""


class NewGameOptions(Options):
    """Write a small game and its test, to start your own from."""

    name: Text
    """Such as my_game, which makes my_game.py with the class MyGame, and test_my_game.py."""


class CheckGameOptions(Options):
    """Test a game's class for faults that would spoil training."""

    game: Text
    """The game's class, such as games.connect_four.Connect4Game."""
    game_args: Arguments = Field(default={})
    """Arguments for the game's class, such as num_rows=5,num_cols=6."""
    seed: Whole = Field(default=0, ge=0, lt=2**32)
    """Decides the random games."""
    against: Text | None = None
    """Another class for the same game, such as a port to JAX, which must agree with it."""
