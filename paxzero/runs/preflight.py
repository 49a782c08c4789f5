"""The quick part of the game checker, which runs before training."""

from collections.abc import Iterator
from contextlib import contextmanager

from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.checker.checker import check_rules
from paxzero.checker.findings import Rule
from paxzero.checker.plain_checks import check_plain_rules
from paxzero.game.compiled_game import Enviroment
from paxzero.game.plain.errors import HaltedError, RulesError
from paxzero.game.plain.hosted_game import HostedGame

# The engine widens dtypes by itself, and ends a game that reaches the cap.
_HARMLESS = (Rule.FIXED_DTYPES, Rule.ENDS)


def check_before_training(
    settings: TrainSettings, env: Enviroment, resumes: bool = False
) -> list[str]:
    """The warnings. Raises UserError for a fault that would spoil the run."""
    if settings.skip_check:
        return []
    report, warnings = check_rules(env, quick=True), []
    # A stored run may be from before hidden information was refused, and must still resume.
    allowed = (*_HARMLESS, Rule.NOTHING_HIDDEN) if resumes else _HARMLESS
    for finding, text in zip(report.findings, report.texts, strict=True):
        if finding.severity == "failure" and finding.rule not in allowed:
            raise UserError(
                f"{settings.game} breaks the rule that {text}\n`paxzero check-game` tests more. "
                "To train all the same, give --skip-check."
            )
        if finding.severity != "note":
            warnings.append(f"Warning, on the rule that {text}")
    return warnings


@contextmanager
def explained_by_the_checker(settings: TrainSettings, env: Enviroment) -> Iterator[None]:
    """If the block fails and the rules are at fault, raise the checker's clearer message."""
    try:
        yield
    except HaltedError:
        raise  # the checker could hang again
    except RulesError:
        # Its own message is the better one, unless a short check finds a cause.
        if isinstance(env, HostedGame) and any(check_plain_rules(env.host, 1, seed=0)):
            check_before_training(settings, env)
        raise
    except Exception:
        check_before_training(settings, env)
        raise
