"""What the checker says of natural rules, whose author wrote no observation and no numbering."""

from collections.abc import Iterator

from paxzero.checker.findings import Finding, Rule
from paxzero.game.natural.asking import defines

_ONLY_WITH_NUMBERS = (
    *("num_actions", "chance_probabilities", "format_outcome", "symmetries", "risky_actions"),
    *("cell_features", "action_features", "cell_targets"),
)
_DETAILS = {
    Rule.NOTHING_HIDDEN: (
        "These two games look alike to a player who has to choose, and later go differently. If "
        "the cause is a shuffled deck or a hidden hand, the search peeks at it. Draw each card "
        "with self.chance when it is turned up. If it is no secret, define has_perfect_information."
    ),
    Rule.WHOLE_POSITION: (
        "These two games look alike to the network, but differ. Keep what tells them apart in an "
        "attribute of its own, and not only in a log, in a global or in a closure."
    ),
    Rule.ENDS: (
        "Random play does not always end the game. One that is cut off is a draw for two players, "
        "and a loss for others. To choose the cap, define max_num_steps."
    ),
}


def check_unused_methods(game_class: type) -> Iterator[Finding]:
    """Those that only rules with numbered actions can have."""
    if unused := [name for name in _ONLY_WITH_NUMBERS if defines(game_class, name)]:
        detail = f"With legal_moves, the engine does not call {', '.join(unused)}."
        yield Finding(Rule.NAMES, detail, severity="warning")


def for_natural_rules(finding: Finding) -> Finding:
    """These may come from what the engine chose to read or to cut off, so they only warn."""
    if finding.rule not in _DETAILS:
        return finding
    severity = "warning" if finding.severity == "failure" else finding.severity
    return finding._replace(detail=_DETAILS[finding.rule], severity=severity)
