"""Finds which inputs belong to which player, and how the board turns from seat to seat.

What the first seat's moves do to one input, another seat's moves do to its counterpart. So keys
and words are matched by how often each seat's moves raise and lower them. A wrong match loses
nothing, since the network is also told the seat.
"""

import difflib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from paxzero.game.natural.cells import TURNS, turned
from paxzero.game.natural.encoding import Board, Key, Reading, View
from paxzero.game.natural.keys import in_view, is_between_cells, readings_along
from paxzero.game.natural.random_play import Sample
from paxzero.game.natural.reader import OFF_THE_BOARD, Node, added_up, pack

_UNLIKE = 0.2  # of the largest distance there could be
_NOISE = 3.0  # squared roots of counts, which vary by about 1/4 each
_GAIN = 0.6  # a match must cut the distance to this share
_MOST_NAMES = 64
_NAME_WEIGHT = 0.3
_UNLIKE_BOARDS = 0.3  # where one piece that always stands elsewhere counts 2


class Census:
    """Every fact in the samples, as the first seat sees it."""

    def __init__(
        self, board: Board, reading: Reading, samples: Sequence[Sample], num_players: int
    ) -> None:
        self.board, self.reading, self._index = board, reading, dict[tuple[Key, int], int]()
        root = Node((board, View(), self), reading)
        read = [root.read_fields(sample.named) for sample in samples]
        self.facts = list(self._index)
        size, self.num_samples = len(self.facts), len(samples)
        # By the seat to move, [P, facts]. `early` weighs the openings, which show the sides best.
        self.seen, self.early, self.raised, self.lowered = np.zeros((4, num_players, size))
        self.is_always = np.ones((num_players, size), bool)
        self.num_choices, weights = np.zeros((2, num_players))
        before, last, ply = np.zeros(size), None, 0
        for sample, entries in zip(samples, read, strict=True):
            now, seat = added_up(entries, size), sample.seat
            self.seen[seat] += now != 0
            if not sample.moves:
                continue
            if last is not None and last.game == sample.game:
                self.raised[last.seat] += now > before
                self.lowered[last.seat] += now < before
                self.num_choices[last.seat] += 1
            ply = ply + 1 if last is not None and last.game == sample.game else 0
            self.early[seat] += (now != 0) / (ply + 2) ** 2
            self.is_always[seat] &= now == 1
            weights[seat] += 1 / (ply + 2) ** 2
            before, last = now, sample
        self.early /= np.maximum(weights, 1e-9)[:, None]

    def entries(self, key: Key, cell: int, amount: float) -> bytes:
        """A new fact gets the next index."""
        return pack(self._index.setdefault((key, cell), len(self._index)), amount)

    def knows(self, key: Key) -> bool:
        """Every word is an input of its own here."""
        return True


def find_views(census: Census) -> tuple[View, ...]:
    """One for each seat."""
    views = [View()]
    for seat in range(1, len(census.seen)):
        view = View(renamed=_find_counterparts(census, seat))
        views.append(View(_find_turn(census, seat, view), view.renamed))
    return tuple(views)


def _find_counterparts(census: Census, seat: int) -> dict[str, dict[str, str]]:
    """From the outside in, so that two hands are swapped before the cards in them are compared."""
    rates = np.stack([census.raised, census.lowered], -1) / (census.num_choices[:, None, None] + 1)
    totals: dict[Key, np.ndarray] = defaultdict(float)  # type: ignore[arg-type]
    for index, (key, _) in enumerate(census.facts):
        totals[key] = totals[key] + rates[:, index] * census.num_choices.mean()
    firsts = {key: np.sqrt(total).ravel() for key, total in totals.items()}
    others = {key: np.sqrt(np.roll(total, -seat, 0)).ravel() for key, total in totals.items()}
    places = defaultdict(list)
    for key in totals:
        for depth, (path, _) in enumerate(readings_along(census.reading, key)):
            places[depth, path].append(key)
    view = View(renamed={})
    for (depth, path), keys in sorted(places.items()):
        own, theirs = defaultdict[str, _Profile](dict), defaultdict[str, _Profile](dict)
        for key in keys:
            seen_as = in_view(census.reading, view, key)
            own[key[depth]][seen_as[:depth], seen_as[depth + 1 :]] = others[key]
        inside = set(keys) | {in_view(census.reading, view, key) for key in keys}
        for key in inside & firsts.keys():
            theirs[key[depth]][key[:depth], key[depth + 1 :]] = firsts[key]
        if renamed := _match(own, theirs):
            view.renamed[path] = renamed
    return view.renamed


_Profile = dict[tuple[Key, Key], np.ndarray]  # by what comes before and after a name in a key


def _distance(first: _Profile, second: _Profile) -> float:
    return sum(
        float(np.square(first.get(rest, 0) - second.get(rest, 0)).sum())
        for rest in sorted(first.keys() | second.keys())
    )


def _match(own: dict[str, _Profile], theirs: dict[str, _Profile]) -> dict[str, str]:
    """A permutation of those names that fare differently for this seat than for the first."""
    names = sorted(own.keys() | theirs.keys())
    apart = {name: _distance(own[name], theirs[name]) for name in names}
    sizes = {name: _distance(own[name], {}) + _distance(theirs[name], {}) for name in names}
    unlike = [name for name in names if apart[name] > max(_UNLIKE * sizes[name], _NOISE)]
    if len(unlike) > _MOST_NAMES:
        return {}
    # A name that is about as it should be may still belong in a cycle with the others.
    unlike += [
        n for n in names[:_MOST_NAMES] if unlike and n not in unlike and apart[n] > _NOISE / 2
    ]
    distances = {(a, b): _distance(own[a], theirs[b]) for a in unlike for b in unlike}

    def cost(pair: tuple[str, str]) -> float:
        likeness = difflib.SequenceMatcher(None, pair[0].casefold(), pair[1].casefold()).ratio()
        size = _distance(own[pair[0]], {}) + _distance(theirs[pair[1]], {})
        return distances[pair] / (size + _NOISE) + _NAME_WEIGHT * (1 - likeness) / 3

    chosen: dict[str, str] = {}
    for source, target in sorted(distances, key=cost):
        if source not in chosen and target not in chosen.values():
            chosen[source] = target
    renamed = {}
    for start in unlike:
        cycle = [start]
        while chosen[cycle[-1]] != start:
            cycle.append(chosen[cycle[-1]])
        before = sum(apart[name] for name in cycle)
        if sum(distances[name, chosen[name]] for name in cycle) < _GAIN * before - _NOISE:
            renamed[start] = chosen[start]
    return renamed


def _find_turn(census: Census, seat: int, view: View) -> int:
    board, reading = census.board, census.reading
    on_board = [
        (n, key, cell) for n, (key, cell) in enumerate(census.facts) if cell != OFF_THE_BOARD
    ]
    keys = {key for _, key, _ in on_board}
    seen_as = {key: in_view(reading, view, key) for key in keys}
    is_between = {key: is_between_cells(reading, key) for key in keys}
    first = {(key, cell): census.early[0, n] for n, key, cell in on_board}

    def distance(turn: int) -> float:
        apart = dict(first)
        for n, key, cell in on_board:
            fact = seen_as[key], turned(board, turn, cell, is_between[key])
            apart[fact] = apart.get(fact, 0) - census.early[seat, n]
        return float(np.square(sorted(apart.values())).sum())

    best, least = 0, distance(0)
    if least < _UNLIKE_BOARDS:
        return 0
    for turn in range(1, len(TURNS)):
        if TURNS[turn][2] and board.rows != board.columns:
            continue
        keeps_holes = {turned(board, turn, hole) for hole in board.holes} == set(board.holes)
        if keeps_holes and (apart := distance(turn)) < _GAIN * least:
            best, least = turn, apart
    return best
