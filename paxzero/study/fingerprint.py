"""A fingerprint of what a game's rules do, to notice that they were edited after training.

It is stored with every model, so the same rules must give the same one in every release.
"""

import hashlib

import numpy as np

from paxzero.base.game import Enviroment, game_type
from paxzero.study.playouts import Facts, GameRunner, Playouts

_MOST_GAMES, _MOST_PLAIN_GAMES = 128, 32
_MOST_MOVES = 256


def fingerprint_rules(env: Enviroment, like: str | None = None) -> str:
    """Such as "128:9f86d0...": the number of fixed games that were played, and a hash of them.

    To compare with an earlier fingerprint, give it as `like`, and as many games are played.
    """
    runner, digest = GameRunner(env), hashlib.sha256()
    usual = _MOST_PLAIN_GAMES if env.RULES_RUN_ON_THE_HOST else runner.num_games
    count = min(int(like.partition(":")[0]) if like else usual, _MOST_GAMES)
    for first in range(0, count, runner.num_games):
        seeds = range(first, min(first + runner.num_games, count))
        games = runner.play_fixed_games(seeds, _MOST_MOVES)
        facts = _with_cut_off_results(env, games)
        for game in range(len(seeds)):
            reached = games.reached[:, game]
            going_on = reached & ~facts.terminated[:, game]
            parts = [facts.reward[reached, game], facts.rewards[reached, game]]
            of_positions = (facts.legal, facts.seat, facts.canonical, facts.chances)
            parts += [fact[going_on, game] for fact in of_positions]
            digest.update(b"".join(map(_rounded, parts)))
    return f"{count}:{digest.hexdigest()[:32]}"


def _with_cut_off_results(env: Enviroment, games: Playouts) -> Facts:
    """Stored fingerprints of plain rules have these rewards at the move cap, so they must stay."""
    game, facts = game_type(env), games.facts
    if env.RULES_RUN_ON_THE_HOST and game.num_players != 2:
        result = game.lowest if game.num_players == 1 else np.clip(0, game.lowest, game.highest)
        cap = slice(env.max_num_steps(), None)
        for rewards in (facts.reward, facts.rewards):
            rewards[cap][~facts.terminated[cap]] = result / game.scale
    return facts


def _rounded(numbers: np.ndarray) -> bytes:
    """To 12 bits, since processors differ in the last ones. -0.0 counts as 0.0."""
    bits = (numbers.astype(np.float32) + 0).view(np.uint32)
    return ((bits + 2**11) >> 12).astype("<u4").tobytes()
