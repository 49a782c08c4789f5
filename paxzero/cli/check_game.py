"""`paxzero check-game`."""

import textwrap

from paxzero.base.errors import UserError
from paxzero.checker.checker import check_rules
from paxzero.cli.options import CheckGameOptions
from paxzero.game.move_values import encoding_of
from paxzero.game.natural.summary import summarise_encoding
from paxzero.models.building import checked_game, new_game


def main(options: CheckGameOptions) -> None:
    """Print a line for each rule, and fail if one is broken."""
    _, env = new_game(options.game, options.game_args)
    against = checked_game(options.against, options.game_args)[1] if options.against else None
    if encoding := encoding_of(env):
        print(summarise_encoding(encoding))
    report = check_rules(env, seed=options.seed, against=against)
    found = {f.rule: (f, text) for f, text in zip(report.findings, report.texts, strict=True)}
    for rule in report.checked:
        finding, text = found.get(rule, (None, rule.value))
        label = {"failure": "FAILED"}.get(finding.severity, finding.severity) if finding else "ok"
        print(f"{label:<9}{textwrap.indent(text, ' ' * 9).lstrip()}")

    broken = [finding.rule.value for finding in report.findings if finding.severity == "failure"]
    if broken:
        raise UserError(f"{options.game} breaks the rule that {', and that '.join(broken)}.")
    print(
        f"{options.game} passes, in {report.num_games:,} random games of "
        f"{report.num_moves:,} moves in all."
    )
    if report.speed:
        print(report.speed)
