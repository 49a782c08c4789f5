"""Changes to the arrays of a training state."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

Arrays = dict[str, np.ndarray]

_MOVES = "replay/moves/"


class GameFacts(NamedTuple):
    """What old states leave out, and only the game's rules can tell."""

    num_players: int
    first_seat: int
    # Who is to move in each game, from the arrays of their envs by name. None if turns alternate.
    current_players: Callable[[Mapping[str, np.ndarray]], np.ndarray] | None


def with_a_value_for_each_seat(saved: Arrays, game: GameFacts) -> Arrays:
    """Parts that do not fit the `game` stay as they are."""
    arrays = dict(saved)
    if "games/reward" not in arrays:
        return arrays
    try:
        for games in ("games", "games/fork"):
            if f"{games}/reward" in arrays:
                _add_the_past(arrays, games, game)
        _give_each_seat_its_values(arrays, game.num_players)
        if f"{_MOVES}policy/shares" in arrays:
            _list_packed_policies(arrays)
    except (KeyError, ValueError, TypeError):
        return dict(saved)
    return arrays


def _add_the_past(arrays: Arrays, games: str, game: GameFacts) -> None:
    """Two players without chance had none. The rewards so far were those of the one who began."""
    reward, past = arrays.pop(f"{games}/reward"), f"{games}/positions/past/"
    first_seat = np.full(len(reward), game.first_seat)
    arrays[f"{past}totals"] = _by_seat(reward, first_seat, game.num_players)
    if f"{past}turn" in arrays:
        return
    turn = arrays[f"{games}/positions/num_moves"] % 2
    if game.current_players:
        prefix = f"{games}/positions/env/"
        envs = {
            name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)
        }
        turn = game.current_players(envs)
    arrays[f"{past}turn"], arrays[f"{past}last_action"] = turn, np.full(len(turn), -1)


def _give_each_seat_its_values(arrays: Arrays, num_players: int) -> None:
    """For up to two players a value was the mover's. `carry` was negative where turns passed."""
    carry = arrays[f"{_MOVES}carry"]
    seat = arrays.pop(f"{_MOVES}seat", arrays.get(f"{_MOVES}context/seat"))
    if seat is None:
        newest_first = (
            int(np.max(arrays["replay/num_written"])) - 1 - np.arange(len(carry))
        ) % len(carry)
        seat = np.zeros(carry.shape, np.int8)
        passes = np.cumsum(carry[newest_first] < 0, axis=0)
        seat[newest_first] = (arrays["games/positions/past/turn"] + passes) % num_players
    arrays[f"{_MOVES}context/seat"], arrays[f"{_MOVES}carry"] = seat, np.abs(carry)
    arrays[f"{_MOVES}context/is_chance"] = arrays.pop(f"{_MOVES}is_chance", carry > 1)
    arrays[f"{_MOVES}value_before_roll"] = arrays.pop(
        f"{_MOVES}foreseen", 0 * arrays[f"{_MOVES}offset"]
    )
    arrays.setdefault(f"{_MOVES}surprise", np.zeros_like(carry))  # which version 1 lacks
    arrays.setdefault(f"{_MOVES}by_novice", carry > 1)
    for name in ("moves/search_value", "moves/offset", "moves/value_before_roll", "value_target"):
        arrays[f"replay/{name}"] = _by_seat(arrays[f"replay/{name}"], seat, num_players)


def _by_seat(own: np.ndarray, seat: np.ndarray, num_players: int) -> np.ndarray:
    if num_players > 2:
        return own
    return np.where(seat[..., None] == np.arange(num_players), own[..., None], -own[..., None])


def _list_packed_policies(arrays: Arrays) -> None:
    """With over 512 actions, a policy was its 128 likeliest moves. The others shared the rest."""
    legal = arrays[f"{_MOVES}legal"]
    kept, shares = (arrays.pop(f"{_MOVES}policy/{name}") for name in ("actions", "shares"))
    length, rows = max(legal.sum(-1).max(), 1), []
    for is_legal, actions, weights in zip(legal, kept, shares, strict=True):
        policy = np.zeros(is_legal.shape, np.float32)
        np.put_along_axis(policy, actions, weights, 1)
        others = is_legal & (policy == 0) & (weights[:, -1:] > 0)
        rest = np.maximum(1 - weights.sum(1, keepdims=True), 0)
        policy += others * rest / np.maximum(others.sum(1, keepdims=True), 1)
        listed = np.argsort(~is_legal, axis=1, kind="stable")[:, :length]
        rows.append([listed, *(np.take_along_axis(a, listed, 1) for a in (is_legal, policy))])
    for name, column in zip(
        ("context/actions", "legal", "policy"), zip(*rows, strict=True), strict=True
    ):
        arrays[_MOVES + name] = np.stack(column)
