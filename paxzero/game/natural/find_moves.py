"""Decides whether a game's moves get fixed numbers, and lists the words that describe them."""

import dataclasses
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from paxzero.game.natural.encoding import Moves, View
from paxzero.game.natural.find_board import FoundBoard
from paxzero.game.natural.numbering import Description, describe
from paxzero.game.natural.random_play import Game, Sample
from paxzero.game.natural.values import fields, in_order, own_name, word

_MOST_FIXED_NUMBERS, _FEW_NUMBERS = 400, 32
_MOST_RARE = (
    0.03  # the share of the moves that came up in only one game, if the list is to be whole
)
_MOST_ACTIONS, _ROOM_FOR_MOVES = 4096, 1.5
_MOST_WORDS, _MOST_WORDS_PER_MOVE = 2048, 8
_MOST_DESCRIBED = 20_000
_LEVELS_OF_A_MOVE = 3


def find_moves(samples: Sequence[Sample], found: FoundBoard, views: Sequence[View]) -> Moves:
    """Numbers are fixed if random play has clearly met all moves, and they are few."""
    moves = Moves(0, found.cell_places, found.places_between_cells)
    described: dict[tuple[int, str], Description] = {}
    games = defaultdict(set)
    by_game: dict[tuple[int, int], dict[str, Any]] = defaultdict(dict)
    for sample in samples:
        by_game[sample.game, sample.seat].update(zip(sample.orders, sample.moves, strict=True))
    for (game, seat), legal in by_game.items():
        for order, move in legal.items():
            if (seat, order) not in described and len(described) < _MOST_DESCRIBED:
                described[seat, order] = describe(move, found.board, views[seat], moves)
            if description := described.get((seat, order)):
                games[description.name].add(game)
    by_name = {description.name: description for description in described.values()}
    rare = sum(len(each) == 1 for each in games.values())
    if len(by_name) <= _MOST_FIXED_NUMBERS and rare <= _MOST_RARE * len(by_name):
        names = sorted(by_name, key=in_order)
        return dataclasses.replace(
            moves,
            num_actions=len(names) + (2 if len(names) <= _FEW_NUMBERS else 8),
            numbered=tuple(names),
            numbered_cells=tuple(by_name[name].cells for name in names),
        )
    counts = Counter(text for each in by_name.values() for text in dict.fromkeys(each.words))
    left_out = {text for text, count in counts.items() if count == len(by_name)}
    words = sorted(counts.keys() - left_out, key=lambda text: (-counts[text], text))[:_MOST_WORDS]
    longest = max(len(set(each.words) - left_out) for each in by_name.values())
    most = max(len(sample.moves) for sample in samples)
    return dataclasses.replace(
        moves,
        num_actions=min(16 * math.ceil((_ROOM_FOR_MOVES * most + 4) / 16), _MOST_ACTIONS),
        words=tuple(sorted(words, key=in_order)),
        words_left_out=tuple(sorted(left_out)),
        words_per_move=min(max(longest, 1), _MOST_WORDS_PER_MOVE),
    )


def classes_known_by_name(samples: Sequence[Sample], games: Sequence[Game]) -> tuple[str, ...]:
    """Those in moves and outcomes, such as cards, of which no two objects share a `name`."""
    legal = {order: move for s in samples for order, move in zip(s.orders, s.moves, strict=True)}
    layer = [*legal.values(), *(each for game in games for each in game.played)]
    meanings, ambiguous = dict[tuple[str, str], str](), set()
    for _ in range(_LEVELS_OF_A_MOVE):
        for value in filter(own_name, layer):
            if (kind := type(value).__name__) not in ambiguous:
                meaning = word(value)
                if meanings.setdefault((kind, own_name(value)), meaning) != meaning:
                    ambiguous.add(kind)
        inner = (part for value in layer for part in fields(value).values())
        layer = list({id(part): part for part in inner}.values())
    return tuple(sorted({kind for kind, _ in meanings} - ambiguous))
