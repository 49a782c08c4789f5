"""What the checker reports."""

from enum import Enum
from typing import Literal, NamedTuple

Severity = Literal["failure", "warning", "note"]


class Rule(Enum):
    """What must hold for every game, in the order in which it is checked."""

    NAMES = "optional methods are spelled right"
    COMPILES = "the rules compile and vmap"
    RUNS = "the methods run, and give what they should"
    FIXED_SHAPES = "shapes stay fixed"
    FIXED_DTYPES = "dtypes stay fixed"
    NO_CHANCE = "a move always has the same effect"
    NO_SIDE_EFFECTS = "only play changes the game"
    COPY = "a copy is a game of its own"
    RESET = "reset restores everything"
    LEGAL_MOVE = "an unfinished game has a legal move"
    ACCEPTED = "legal moves are accepted"
    ENDS = "games end within the cap"
    REWARDS = "rewards are in range"
    LENGTH = "games last long enough to be real ones"
    RESULTS = "the mover is paid for a win"
    PLAYER = "current_player names a player"
    CHANCES = "probabilities add up to 1"
    FINITE = "observations are finite"
    NOTHING_HIDDEN = "no information is hidden from a player"
    WHOLE_POSITION = "the observation shows the whole position"
    SYMMETRIES = "symmetries carry positions, legal moves and results"
    CELL_TARGETS = "cell targets are in range"
    SELF_PLAY = "for_self_play leaves a move"
    NOTATION = "moves and boards can be written and read"
    AGREES = "the two classes agree"


HOW_TO_DECLARE_CHANCE = (
    "Declare chance instead: give each outcome's probability in chance_probabilities(), and the "
    "engine draws one and passes its number as the next move."
)
HOW_TO_CALL_CHANCE = "Draw with self.chance(options) instead, in play or in __init__."
ONLY_FOR_TWO_WITHOUT_CHANCE = (Rule.ACCEPTED, Rule.LENGTH)
ONLY_FOR_COMPILED_RULES = (Rule.COMPILES, Rule.FIXED_SHAPES, Rule.FIXED_DTYPES, Rule.RESET)
ONLY_FOR_PLAIN_RULES = (Rule.RUNS, Rule.NO_SIDE_EFFECTS, Rule.COPY)
# These rules are about an optional method, and apply only to a game that has it.
HOOK_OF_RULE = {
    Rule.PLAYER: "current_player",
    Rule.CHANCES: "chance_probabilities",
    Rule.SYMMETRIES: "symmetries",
    Rule.CELL_TARGETS: "cell_targets",
    Rule.SELF_PLAY: "for_self_play",
}


class Finding(NamedTuple):
    """A failure breaks a rule, a warning may be intended, and a note is what went unchecked."""

    rule: Rule
    detail: str
    moves: tuple[int, ...] | None = None  # actions from the start that show it
    severity: Severity = "failure"
    other_moves: tuple[int, ...] | None = None  # a second line, to compare with the first


class CheckReport(NamedTuple):
    """A check's findings, with each one as text for the user."""

    findings: list[Finding]
    texts: list[str]
    checked: list[Rule]
    num_games: int
    num_moves: int
    speed: str = ""  # what the rules cost, in words
