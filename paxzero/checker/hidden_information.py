"""Looks for something that has happened, that a player cannot see, and that matters to them.

The search plays on the true position, so it would read a face-down card. To find one, each random
game gets a twin, in which one move or outcome differs and all later ones are the same. If a
player has to choose while the two have looked alike to them ever since, and the games then go
differently, that player lacked information that the search would use.
"""

from collections.abc import Iterator

import numpy as np

from paxzero.checker.findings import Finding, Rule
from paxzero.study.playouts import Facts, GameRunner, Playouts

_CHANCE = -1  # in place of a seat
_MOST_MOVES = 512
_WEIGHT_OF_AN_UNSEEN_CHANGE = 1000


def check_hidden_information(
    runner: GameRunner, games: Playouts, generator: np.random.Generator
) -> Iterator[Finding]:
    """Plays one batch of twins of these games."""
    if not len(games.actions):
        return
    forks, lines = _twin_lines(runner, games, generator)
    twins = runner.replay(lines)
    a, b = (Facts(*(fact[: len(twins.reached)] for fact in each.facts)) for each in (games, twins))
    plies = np.arange(len(twins.reached))[:, None]
    is_compared = twins.reached & games.reached[: len(plies)] & (plies > forks)
    by_chance = (a.chances > 0).any(-1)
    actor = np.where(by_chance, _CHANCE, a.seat)[forks.clip(max=len(plies) - 1), range(len(forks))]

    # What a player sees on their own turn, and what everybody sees
    own_view = _differ(a, b, "canonical", "cell_features", "action_features", "action_parts")
    own_view |= _differ(a, b, "legal") & ~by_chance
    public = _differ(a, b, "terminated", "reward", "rewards")
    public |= (_differ(a, b, "seat") | (by_chance != (b.chances > 0).any(-1))) & ~a.terminated
    goes_otherwise = is_compared & (public | (_differ(a, b, "legal", "chances") & ~a.terminated))
    is_a_choice = is_compared & ~a.terminated & ~by_chance & (a.legal.sum(-1) > 1)
    for player in range(runner.game.num_players):
        has_seen = np.cumsum(is_compared & (public | (own_view & (a.seat == player))), 0) > 0
        is_blind = is_a_choice & (a.seat == player) & (actor != player) & ~has_seen
        was_blind = np.cumsum(is_blind, 0) - is_blind > 0
        if place := twins.first(was_blind & goes_otherwise):
            game = place[1]
            what = "outcome of chance" if actor[game] == _CHANCE else "move"
            detail = (
                f"The game has hidden information. These two games differ only in move "
                f"{forks[game] + 1}, and later go differently. But player {player}, who chooses "
                f"move {is_blind[:, game].argmax() + 1}, has seen nothing of that {what}. paxzero "
                "cannot train such games, since its search would use what the player cannot know. "
                "If it is no secret, show it in the observation, or define "
                "has_perfect_information."
            )
            yield Finding(
                Rule.NOTHING_HIDDEN, detail, games.moves(*place), "failure", twins.moves(*place)
            )


def _twin_lines(
    runner: GameRunner, games: Playouts, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """int[G]: after how many moves each twin differs. And int[G, T]: its moves.

    Early moves are likelier to be changed, since cards are dealt first. So are those whose change
    the next observation does not show.
    """
    actions = games.actions[:_MOST_MOVES]
    legal, moved = games.facts.legal[: len(actions)], games.reached[1 : len(actions) + 1]
    can_change = moved & (legal.sum(-1) > 1)
    weights = can_change / np.sqrt(np.arange(1, len(actions) + 1))[:, None]
    others, (positions, _) = np.zeros_like(actions), runner.start()
    every = np.arange(runner.num_games)
    for ply, action in enumerate(actions.clip(0)):
        luck = legal[ply] * (1 + generator.random(legal.shape[1:]))
        luck[every, action] /= 4  # below any other legal move
        others[ply] = luck.argmax(1)
        changed = runner.step(positions, others[ply], can_change[ply])[1]
        positions, facts = runner.step(positions, action, moved[ply])
        is_unseen = (changed.canonical == facts.canonical).reshape(len(every), -1).all(1)
        # Half of the twins are kept for secrets that the next player does see, such as a hand.
        weights[ply, is_unseen & (every % 2 == 0)] *= _WEIGHT_OF_AN_UNSEEN_CHANGE
    forks = np.argmax(weights / generator.exponential(size=weights.shape), 0)
    lines = np.where(moved, actions, -1).T
    lines[every, forks] = others[forks, every]
    return forks, lines


def _differ(a: Facts, b: Facts, *names: str) -> np.ndarray:
    """bool[T, G]: in any of these facts."""
    unequal = (getattr(a, name) != getattr(b, name) for name in names)
    return np.any([each.any(tuple(range(2, each.ndim))) for each in unequal], 0)
