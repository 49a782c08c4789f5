"""What the checker reports."""

from enum import Enum
from typing import Literal, NamedTuple

Severity = Literal["failure", "warning", "note"]


class Rule(Enum):
    """What must hold for every game, in the order in which it is checked."""

    NAMES = "optional methods are spelled right"
    COMPILES = "the rules compile and vmap"
    FIXED_SHAPES = "shapes stay fixed"
    FIXED_DTYPES = "dtypes stay fixed"
    RESET = "reset restores everything"
    LEGAL_MOVE = "an unfinished game has a legal move"
    ACCEPTED = "legal moves are accepted"
    ENDS = "games end within the cap"
    REWARDS = "rewards are in range"
    RESULTS = "the mover is paid for a win"
    PLAYER = "current_player is 0 or 1"
    FINITE = "observations are finite"
    SYMMETRIES = "symmetries carry positions, legal moves and results"
    SELF_PLAY = "cell targets are in range, and self-play keeps a move"
    NOTATION = "moves and boards can be written and read"


class Finding(NamedTuple):
    """A failure breaks a rule, a warning may be intended, and a note is what went unchecked."""

    rule: Rule
    detail: str
    moves: tuple[int, ...] | None = None  # actions from the start that show it
    severity: Severity = "failure"


class CheckReport(NamedTuple):
    """A check's findings, with each one as text for the user."""

    findings: list[Finding]
    texts: list[str]
    checked: list[Rule]
    num_games: int
    num_moves: int
