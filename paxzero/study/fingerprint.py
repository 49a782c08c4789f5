"""A fingerprint of what a game's rules do, to notice that they were edited after training.

It is stored with every model, so the same rules must give the same one in every release.
"""

import hashlib

import numpy as np

from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.module_state import ModuleState
from paxzero.study.playouts import Facts, GameRunner, Playouts

_MOST_GAMES, _MOST_PLAIN_GAMES = 128, 32
_MOST_MOVES = 256


def fingerprint_rules(env: Enviroment, like: str | None = None) -> str:
    """Such as "128:9f86d0...": the number of fixed games that were played, and a hash of them.

    To compare with an earlier fingerprint, give it as `like`, and as many games are played.
    """
    runner, digest = GameRunner(env), hashlib.sha256()
    count = min(
        int(like.partition(":")[0]) if like else num_games_to_compare(env, runner), _MOST_GAMES
    )
    for first in range(0, count, runner.num_games):
        seeds = range(first, min(first + runner.num_games, count))
        games = runner.play_fixed_games(seeds, _MOST_MOVES)
        games = games._replace(facts=_with_cut_off_results(env, games))
        for game in range(len(seeds)):
            digest.update(_what_the_rules_did(games, game))
    return f"{count}:{digest.hexdigest()[:32]}"


def num_games_to_compare(env: Enviroment, runner: GameRunner) -> int:
    """Plain rules are slower, so they play fewer."""
    return _MOST_PLAIN_GAMES if env.RULES_RUN_ON_THE_HOST else runner.num_games


def digest_each_game(games: Playouts, count: int) -> np.ndarray:
    """uint8[count, 32], for the first `count` of the games."""
    digests = (hashlib.sha256(_what_the_rules_did(games, game)).digest() for game in range(count))
    return np.array([list(digest) for digest in digests], np.uint8)


def fingerprint_source(game_class: type) -> str | None:
    """A hash of the user's files that hold the rules. None for a game that has none."""
    files = sorted(ModuleState(game_class).files())
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
    return digest.hexdigest()[:32] if files else None


def _what_the_rules_did(games: Playouts, game: int) -> bytes:
    facts, reached = games.facts, games.reached[:, game]
    going_on = reached & ~facts.terminated[:, game]
    parts = [facts.reward[reached, game], facts.rewards[reached, game]]
    of_positions = (facts.legal, facts.seat, facts.canonical, facts.chances)
    parts += [fact[going_on, game] for fact in of_positions]
    return b"".join(map(_rounded, parts))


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
