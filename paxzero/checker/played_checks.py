"""The checks on what happens in random games."""

import operator
from collections.abc import Callable, Iterator, Sequence

import jax
import numpy as np

from paxzero.checker.findings import Finding, Rule, Severity
from paxzero.checker.range_checks import check_chances, check_totals
from paxzero.checker.traced_checks import leaf_names
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.functional import reset_env
from paxzero.study.playouts import ONLY_CHANCE_MOVES, GameRunner, Playouts

_ROUNDING = 1e-4
_MOST_RESETS = 48
_ENOUGH_GAMES = 30
_NEARLY_ALL, _MANY = 0.8, 0.25  # shares of the games
_FEW_MOVES = 2


def check_playouts(env: Enviroment, batches: Sequence[Playouts]) -> Iterator[Finding]:
    """Check the random games. Several findings may concern one rule; the worst is shown."""
    game = game_type(env)
    for games in batches:
        yield from _check_positions(env, games)
        has_the_usual_range = game.is_classic and game.scale == 1
        yield from _check_rewards(games) if has_the_usual_range else check_totals(env, games)
        yield from check_chances(games)
    if batches[0].moved.any() and not any(games.chosen.any() for games in batches):
        yield Finding(Rule.CHANCES, f"In random games, {ONLY_CHANCE_MOVES}")
    yield from _check_ends(env, batches)
    if not game.is_classic:
        yield from _check_results(batches) if game.num_players == 2 else _check_for_rewards(batches)
        return
    causes = [*_check_acceptance(env, batches), *_check_results(batches)]
    yield from causes or _check_lengths(env, batches)


def check_reset(env: Enviroment, runner: GameRunner, games: Playouts) -> Iterator[Finding]:
    """Reset some of `games` in their middle and some at their end, uncompiled as callers do."""
    lengths = games.moved.sum(0)
    index = np.arange(len(lengths))
    stops = np.where(index % 2, lengths, np.minimum(1 + index // 2, lengths))
    actions = np.concatenate([games.actions, [index]])
    stopped = runner.play(lambda ply, _: np.where(ply < stops, actions[ply], -1), stops.max())
    for game in sorted(index[:_MOST_RESETS], key=stops.__getitem__):
        played = jax.device_put(jax.tree.map(operator.itemgetter(game), stopped.final))
        restored = jax.tree.leaves(reset_env(played))
        for name, new, old in zip(leaf_names(env), jax.tree.leaves(env), restored, strict=True):
            if not np.array_equal(new, old, equal_nan=True):
                detail = f"reset does not bring {name} back."
                yield Finding(Rule.RESET, detail, games.moves(stops[game], game))
                return


def _check_positions(env: Enviroment, games: Playouts) -> Iterator[Finding]:
    facts = games.facts
    if facts.terminated[0].any():
        yield Finding(Rule.LEGAL_MOVE, "The game is over before its first move.", ())
    # The cap ends a game whatever it says of itself.
    before_cap = _plies(games) < env.max_num_steps()
    if place := games.first(~facts.terminated & ~facts.legal.any(-1) & before_cap):
        yield Finding(
            Rule.LEGAL_MOVE,
            "The game is not over, but no action is legal. End the game here, or give a pass its "
            "own action.",
            games.moves(*place),
        )
    count, is_a_choice = game_type(env).num_players, ~facts.terminated & ~facts.chances.any(-1)
    if place := games.first(~np.isin(facts.player, range(count)) & is_a_choice):
        detail = f"It gives {facts.player[place]}, and the players are 0 to {count - 1}."
        detail += " For more players, define num_players." * bool(facts.player[place] >= count)
        yield Finding(Rule.PLAYER, detail, games.moves(*place))
    if place := games.first(~facts.finite & ~facts.terminated):
        detail = "The observation holds NaN or infinity."
        yield Finding(Rule.FINITE, detail, games.moves(*place))


def _check_rewards(games: Playouts) -> Iterator[Finding]:
    reward = np.where(games.moved, games.facts.reward, 0)
    if place := games.first(~(np.abs(reward) <= 1 + _ROUNDING)):
        detail = (
            f"The last move pays {reward[place]:g}. Scale rewards to between -1 and 1, "
            "or declare return_range."
        )
        yield Finding(Rule.REWARDS, detail, games.moves(*place))
        return
    # The search takes 1 for the best there is, so no stretch up to the end may add up to more.
    to_come = np.cumsum((reward * games.sides)[::-1], axis=0)[::-1]
    too_much = np.abs(to_come) > 1 + _ROUNDING
    if end := games.first(too_much.any(0) & (_plies(games) == games.moved.sum(0))):
        place = int(too_much[:, end[1]].argmax()), end[1]
        yield Finding(
            Rule.REWARDS,
            f"From move {max(place[0], 1)} on, one player's rewards less the other's add up to "
            f"{abs(to_come[place]):g}. Scale them so that this is never more than 1.",
            games.moves(*end),
        )


def _plies(games: Playouts) -> np.ndarray:
    return np.arange(len(games.reached))[:, None]


def _check_acceptance(env: Enviroment, batches: Sequence[Playouts]) -> Iterator[Finding]:
    """A refused move shows as one that leaves the board alone, where it usually changes it.

    An action that ever leaves the board alone at no cost may well be a pass, and is excused.
    """

    def actions_where(test: Callable[[Playouts], np.ndarray]) -> np.ndarray:
        found = np.zeros(env.num_actions(), bool)
        for games in batches:
            found[games.actions[(games.moved & test(games))[1:]]] = True
        return found

    def report(
        actions: np.ndarray, test: Callable[[Playouts], np.ndarray], what: str, is_sure: bool
    ) -> Iterator[Finding]:
        for games in batches:
            chosen = np.pad(actions[games.actions], ((1, 0), (0, 0)))
            if place := games.first(chosen & test(games)):
                detail = f"The last move is legal, but it {what}."
                severity: Severity = "failure" if is_sure else "warning"
                yield Finding(Rule.ACCEPTED, detail, games.moves(*place), severity)

    def by_measure(same: Callable[[Playouts], np.ndarray], is_board: bool) -> Iterator[Finding]:
        acts = actions_where(lambda games: ~same(games))
        excused = actions_where(lambda games: same(games) & ~_forfeits(games))
        loses = "ends the game with a loss, and leaves the board as it was"
        yield from report(acts & ~excused, lambda g: same(g) & _forfeits(g), loses, is_sure=True)
        if is_board:
            # One action that always loses may be a resignation, and one that idles a pass.
            useless, idle = actions_where(same) & ~acts & ~excused, acts & excused
            yield from report(useless, same, loses, is_sure=useless.sum() > 1)
            yield from report(acts, lambda g: g.facts.is_the_same, "changes nothing", False)
            yield from report(idle & (idle.sum() > 1), same, "leaves the board alone", False)

    yield from by_measure(lambda games: games.facts.looks_the_same, is_board=True)
    # An observation that shows whose turn it is changes even with a refused move.
    yield from by_measure(lambda games: games.facts.same_arrays, is_board=False)


def _forfeits(games: Playouts) -> np.ndarray:
    return games.facts.terminated & (games.facts.reward < 0)


def _check_ends(env: Enviroment, batches: Sequence[Playouts]) -> Iterator[Finding]:
    cap = env.max_num_steps()
    last = [(games, games.reached[-1] & ~games.facts.terminated[-1]) for games in batches]
    going = [(games, mask) for games, mask in last if (mask & games.facts.legal[-1].any(-1)).any()]
    if not going:
        return
    games, mask = going[0]
    share = sum(mask.sum() for _, mask in going) / sum(len(mask) for _, mask in last)
    if len(games.actions) < cap:
        detail = f"{share:.0%} of random games are still going after {len(games.actions)} moves."
        yield Finding(Rule.ENDS, detail, severity="warning" if share > 0.5 else "note")
        return
    yield Finding(
        Rule.ENDS,
        f"{100 * share:.3g}% of random games are still going at max_num_steps, {cap}, and count "
        f"as {'draws' if game_type(env).num_players == 2 else 'the worst ending for everyone'}. "
        "Raise the cap or, if that is the rule, end the game there.",
        games.moves(cap, int(mask.argmax())),
        "failure" if share > 0.5 else "warning",
    )


def _check_lengths(env: Enviroment, batches: Sequence[Playouts]) -> Iterator[Finding]:
    """Warn of very short games, as when `step` punishes moves that `invalid_actions` allows."""
    lengths = np.concatenate([games.moved.sum(0) for games in batches])
    lost = np.concatenate([(games.moved & _forfeits(games)).any(0) for games in batches])
    ends_early = lost.any() and 3 * np.median(lengths[lost]) <= np.median(
        lengths[~lost].tolist() or 0
    )
    if lost.mean() > _NEARLY_ALL or (lost.mean() > _MANY and ends_early):
        games = next(games for games in batches if games.first(games.moved & _forfeits(games)))
        yield Finding(
            Rule.LENGTH,
            f"{lost.mean():.0%} of random games are lost by the player who moved last, after "
            f"{lengths[lost].mean():.1f} moves on average. If the rules punish a forbidden move, "
            "make it illegal instead.",
            games.moves(*games.first(games.moved & _forfeits(games)) or (0, 0)),
            "warning",
        )
    elif 0 < np.median(lengths) <= _FEW_MOVES < env.max_num_steps() / 2:
        shortest = int(batches[0].moved.sum(0).argmin())
        yield Finding(
            Rule.LENGTH,
            f"Most random games are over within {_FEW_MOVES} moves, though max_num_steps is "
            f"{env.max_num_steps()}. Look at what ends a game.",
            batches[0].moves(lengths[shortest], shortest),
            "warning",
        )


def _check_for_rewards(batches: Sequence[Playouts]) -> Iterator[Finding]:
    if not any(games.facts.reward.any() or games.facts.rewards.any() for games in batches):
        detail = "No move of any game paid a reward, so there is nothing to learn."
        yield Finding(Rule.RESULTS, detail, severity="warning")


def _check_results(batches: Sequence[Playouts]) -> Iterator[Finding]:
    ends = [games.moved & games.facts.terminated for games in batches]
    final = np.concatenate([b.facts.reward[end] for b, end in zip(batches, ends, strict=True)])
    if not len(final):
        return
    totals = np.concatenate([np.sum(b.facts.reward * b.sides, 0, where=b.moved) for b in batches])
    winners = np.sign(totals[np.abs(totals) > _ROUNDING])
    if unpaid := list(_check_for_rewards(batches)):
        yield from unpaid
    elif final.min() < 0 >= final.max():
        games = next(b for b in batches if b.first(b.moved & _forfeits(b)))
        yield Finding(
            Rule.RESULTS,
            "Every game that has a winner is lost by the last mover. If that is not the rule, "
            "the wrong player is paid. In compiled rules, step pays the one who has just moved.",
            games.moves(*games.first(games.moved & _forfeits(games)) or (0, 0)),
            "warning",
        )
    elif len(winners) >= _ENOUGH_GAMES and abs(winners.mean()) == 1:
        yield Finding(
            Rule.RESULTS,
            f"The {'first' if winners[0] > 0 else 'second'} player wins every game that has a "
            "winner. In compiled rules, step must pay the one who has just moved.",
            severity="warning",
        )
