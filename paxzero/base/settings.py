"""Every training setting, with its meaning and limits. Nothing here loads JAX."""

import ast
import json
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    WrapValidator,
)
from pydantic.fields import FieldInfo

from paxzero.base.errors import UserError, did_you_mean
from paxzero.base.functions import Given

MAX_SIMULATIONS = 1_000_000
PAST = "past"  # as an opponent: the run's own earlier iterations
# Settings that belong to one command, and that a resumed run does not keep
PER_COMMAND = (
    *("save_path", "resume_from"),
    *("coordinator", "num_processes", "process_id", "cluster"),
)


def flag(name: str) -> str:
    """A setting's name on the command line."""
    return "--" + name.replace("_", "-")


def _read_whole_number(value: object) -> object:
    """Lets `1e5` and `16.0` be counts, and `true` not."""
    if isinstance(value, bool):
        raise ValueError("it is not a number")
    return float(str(value)) if re.fullmatch(r"[\d.]*\d[eE]\d+|\d+\.0+", str(value)) else value


class _BareWords(ast.NodeTransformer):
    """JSON's three words mean what they do there, and any other is text."""

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        match node.value:
            case ast.Call(args=[], keywords=[_, *_]):  # as in name=hex(board_size=5)
                return ast.keyword(node.arg, ast.Constant(ast.unparse(node.value)))
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant({"true": True, "false": False, "null": None}.get(node.id, node.id))


def _read_arguments(value: object) -> object:
    """Reads `{"a": 1, "b": true}` or `a=1, b=True`."""
    if not isinstance(value, str):
        return value

    try:
        match _BareWords().visit(ast.parse(f"arguments({value})", mode="eval").body):
            case ast.Call(func=ast.Constant(), args=[], keywords=keywords):
                pairs = {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords}
            case ast.Call(func=ast.Constant(), args=[ast.Dict() as written], keywords=[]):
                pairs = ast.literal_eval(written)
            case _:
                raise ValueError
        return json.loads(json.dumps(pairs))  # as run.json will give them back
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError("""write name=value,name=value or '{"name": value}'""") from None


def _check_address(text: str) -> str:
    address = re.fullmatch(r"(?:\[[\da-fA-F:]+\]|[\w.-]+):(\d{1,5})", text)
    if not address or not 0 < int(address[1]) < 2**16:
        raise ValueError("write HOST:PORT, such as 10.0.0.1:7000")
    return text


def _read_function(value: object, read_text: Callable[[object], str]) -> str:
    if isinstance(value, Given):
        return value
    return Given(value) if callable(value) or hasattr(value, "init") else read_text(value)


def _read_list(value: object) -> object:
    """Reads `a,b`, and takes one function for a list of one."""
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip() not in ("", "none")]
    return [value] if callable(value) else value


Whole = Annotated[int, BeforeValidator(_read_whole_number)]
Text = Annotated[str, Field(min_length=1)]
Function = Annotated[Text, WrapValidator(_read_function)]
Arguments = Annotated[dict[str, JsonValue], BeforeValidator(_read_arguments)]


class Options(BaseModel):
    """Values from a user, checked for name, type and range. A field's docstring is its help."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )
    EVERYDAY: ClassVar[tuple[str, ...]] = ()  # if there are any, --help lists only these

    @classmethod
    def fields(cls) -> dict[str, FieldInfo]:
        """By the names that users write."""
        return {field.alias or name: field for name, field in cls.model_fields.items()}

    @classmethod
    def parse(cls, values: Mapping[str, Any], as_flags: bool = True) -> Self:
        """Check `values`, which may be text. Raises UserError for the first that is wrong."""
        spell = flag if as_flags else str
        for name in values:
            if name not in cls.fields():
                advice = did_you_mean(spell(name), map(spell, cls.fields()))
                if as_flags:
                    raise UserError(
                        f"Unknown flag {flag(name)}.{advice or ' --help lists the flags.'}"
                    )
                raise UserError(f"Unknown key {name:.80}.{advice}")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            reason = problem["msg"].removeprefix("Value error, ").split(", unable to parse")[0]
            reason = reason[0].lower() + reason[1:]
            raise UserError(
                f"{spell(name)} cannot be {values.get(name)!r:.200}: {reason}."
            ) from None


class ModelOptions(Options):
    """Which game and which network."""

    game: Text | None = None
    """The game's class, such as games.connect_four.Connect4Game."""
    game_args: Arguments = {}
    """Arguments for the game's class, such as num_rows=5,num_cols=6."""
    agent: Text | None = None
    """The network's class, such as agents.resnet.ResNet."""
    agent_args: Arguments = {}
    """Arguments for the network's class, such as width=64."""


class TrainSettings(ModelOptions):
    """Train an agent by self-play. Run the same command again to resume.

    A setting that is not given comes from the run being resumed, or is chosen to suit the game.
    """

    EVERYDAY = (
        *("game", "game_args", "minutes", "num_iterations", "seed", "size", "agent", "agent_args"),
        *("save_path", "resume_from", "init_from", "records", "openings", "keep_newest"),
        *("tensorboard", "wandb", "skip_check"),
    )

    save_path: Text | None = None
    """The run folder. By default runs/ and the name of the game's class."""
    resume_from: Text | None = None
    """A model_iteration_N.pkl or other MODEL to continue, in place of the run folder's newest."""
    init_from: Text | None = None
    """A MODEL whose weights a new run begins with, also in a larger network or board."""
    records: Text | None = None
    """Games to learn from beside self-play: a file of moves, PGN, SGF or the like, or a folder."""
    openings: Text | None = None
    """Positions to begin self-play's games from, as lines of moves or as boards; or none."""
    num_iterations: Whole | None = Field(default=None, ge=1, le=10**7)
    """Stop when the run has this many iterations in all."""
    minutes: float | None = Field(default=None, gt=0, le=10**7)
    """Stop when the run has taken this long in all, start-up and compilation included."""
    seed: Whole = Field(default=0, ge=0, lt=2**32)
    """Decides the first weights and every random choice."""
    size: float | None = Field(default=None, ge=0.5, le=10)
    """Of the default network; each step doubles its weights. By default it suits the minutes."""

    method: Literal["gumbel", "textbook"] = "gumbel"
    """gumbel, or textbook: AlphaZero's PUCT, Dirichlet noise, visit counts and game outcomes."""
    num_simulations: Whole = Field(default=8, ge=1, le=MAX_SIMULATIONS)
    """Simulations for each self-play move."""
    num_considered_actions: Whole = Field(default=4, ge=2, le=1024)
    """How many moves the search samples at its root and compares."""
    shallow_search: bool = False
    """If the simulations are no more than the considered actions, look only one move deep."""
    value_scale: float = Field(default=6.0, gt=0, le=1000)
    """How far a difference of 1 in searched value moves the policy target, in logits."""
    prior_weight: float = Field(default=0.7, gt=0, le=1)
    """How much of the network's own logits the policy target keeps. At 1 it grows ever sharper."""
    hindsight: float = Field(default=0, ge=0, le=1)
    """How far the next move's search corrects a policy target. Not for a game with scores."""
    opening_moves: Whole = Field(default=10, ge=0, le=10**6)
    """How many moves of a game count as its opening."""
    varied_openings: bool = False
    """Give the games in progress openings of every length up to --opening-moves."""
    opening_exploration: float = Field(default=0.7, ge=0, le=1)
    """The chance that self-play draws an opening move at random, in place of the search's."""
    exploration: float = Field(default=0.15, ge=0, le=1)
    """The same chance after the opening."""
    exploration_sharpness: float = Field(default=0.3, ge=0, le=10)
    """The power of the search's policy that such moves are drawn from; 0 makes all alike."""
    branching: float = Field(default=0, ge=0, le=1)
    """The chance that a game begins with another move in an open position of the game before."""
    long_game: Whole | None = Field(default=None, ge=1, le=10**6)
    """How many moves make a long game. Branches favour its early part."""
    sparring: bool = False
    """Give some games a greedy novice as one side, if it can win. Only for two, without chance."""
    td_lambda: float = Field(default=0.75, ge=0, le=1)
    """How far value targets look ahead: 0 is the position's own search, 1 the end of the game."""
    value_loss: Literal["squared", "cross_entropy"] = "squared"
    """squared, or cross_entropy for a value that comes from a tanh. Scores are always squared."""
    cell_weight: float = Field(default=1.5, ge=0, le=1000)
    """The weight in the loss of a game's cell targets, such as who ends up owning each point."""
    settled_at: float = Field(default=0.9, gt=0, le=1)
    """Self-play leaves a game once the network is this sure of its cell targets; 1 for never."""

    max_legal_moves: Whole | None = Field(default=None, ge=2, le=2**20)
    """Room for a position's legal moves in training. One that has more gets a sample of them."""
    num_games: Whole = Field(default=256, ge=1, le=2**20)
    """Self-play games in progress at once."""
    moves_per_round: Whole = Field(default=16, ge=1, le=10**4)
    """Moves played in each game before the network learns from them."""
    rounds_per_iteration: Whole = Field(default=24, ge=1, le=10**6)
    """Rounds of playing and learning between checkpoints."""
    replay_size: Whole = Field(default=131072, ge=1, le=2**30)
    """How many of the newest positions are kept to learn from; at least one round's."""
    batch_size: Whole = Field(default=1024, ge=1, le=2**20)
    """Positions in one learning step."""
    sample_reuse: float = Field(default=2.0, gt=0, le=1000)
    """How often a position is learned from, on average."""
    replay_candidates: Whole = Field(default=4, ge=1, le=64)
    """A step draws this many times its batch, and keeps mostly what surprised the network."""
    learning_rate: float = Field(default=0.01, gt=0)
    """The highest step size. It falls to nearly zero as the iterations or minutes run out."""
    weight_decay: float = Field(default=0.1, ge=0, le=10)
    """Shrinks the weight matrices by this share of the learning rate at each step."""
    optimizer: Function | None = None
    """An optax optimiser in the place of SOAP, such as optax.contrib.muon, or none."""
    optimizer_args: Arguments = {}
    """Arguments for that optimiser, such as b1=0.8."""
    extra_losses: Annotated[list[Function], BeforeValidator(_read_list)] = []
    """Functions whose results are added to the loss, as dotted paths with commas between."""
    precision: Literal["float32", "bfloat16"] | None = None
    """Number type for the products of training. By default the faster one."""

    opponent: Text | None = None
    """An opponent for some self-play games: past (earlier iterations), a MODEL, or none."""
    opponent_share: float = Field(default=0.25, gt=0, le=1)
    """The share of the games in which that opponent takes one side."""
    gate: float = Field(default=0, ge=0, le=1)
    """New weights take over self-play only if they score this much against the best; 0 for off."""

    save_interval: Whole = Field(default=1, ge=0, le=10**7)
    """Save a checkpoint every so many iterations, and after the last; 0 for never."""
    keep_newest: Whole = Field(default=0, ge=0, le=10**7)
    """Delete all checkpoints but this many of the newest, and the milestones; 0 deletes none."""
    keep_every: Whole = Field(default=0, ge=0, le=10**7)
    """Multiples of this iteration are milestones, which are saved and kept for good."""
    tensorboard: bool = False
    """Also log the metrics to the folder tensorboard in the run folder."""
    wandb: Text | None = None
    """Also log the metrics to this Weights & Biases PROJECT or ENTITY/PROJECT, or none."""
    wandb_artifacts: Literal["none", "weights", "whole"] = "weights"
    """What W&B gets of each checkpoint: none, weights, or whole with the training state."""
    eval_interval: Whole = Field(default=5, ge=0, le=10**7)
    """Measure strength after the first, the last and every so many iterations; 0 for never."""
    skip_check: bool = False
    """Train without first running the quick part of check-game."""

    coordinator: Annotated[str, AfterValidator(_check_address)] | None = None
    """HOST:PORT of process 0, in a run of several processes."""
    num_processes: Whole | None = Field(default=None, ge=1, le=10**5)
    """How many processes the run has."""
    process_id: Whole | None = Field(default=None, ge=0, le=10**5)
    """This one's number, from 0."""
    cluster: Literal["slurm", "mpi"] | None = None
    """Read those three from Slurm or Open MPI."""
