"""Finds a misspelled optional method, which would be ignored without a word."""

import difflib
from collections.abc import Iterator

from paxzero.checker.findings import Finding, Rule
from paxzero.game.compiled_game import HOOKS, Enviroment, has_hook
from paxzero.game.plain.hosted_game import HostedGame


def check_names(env: Enviroment) -> Iterator[Finding]:
    """Of the methods of the user's own class."""
    own_class = env.host.rules.game_class if isinstance(env, HostedGame) else type(env)
    if isinstance(env, HostedGame) and not isinstance(env.plain_game(), own_class):
        return  # it was written for another project, whose names it has
    known = [*HOOKS, *(name for name in vars(Enviroment) if not name.startswith("_"))]
    unused = [name for name in known if not has_hook(env, name)]
    unused += [n for n in ("num_players", "return_range") if not hasattr(own_class, n)]
    for name in dir(own_class):
        is_own = name not in known and not hasattr(Enviroment, name)
        meant = difflib.get_close_matches(name.lower(), unused, n=1, cutoff=0.85)
        if is_own and meant and callable(getattr(own_class, name)):
            detail = f"The engine does not call {name}. Did you mean {meant[0]}?"
            yield Finding(Rule.NAMES, detail, severity="warning")
