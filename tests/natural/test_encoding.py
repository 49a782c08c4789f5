"""What the survey finds in natural rules, and the numbered game that is made from it."""

import functools
import itertools
import json
import random
from collections import Counter

import numpy as np
import pytest

import natural_games as games
from examples.natural.draughts import Color, Draughts, Piece
from helpers import ROOT
from paxzero.base.errors import UserError
from paxzero.game.natural import chance, random_play
from paxzero.game.natural.numbered import numbered_class
from paxzero.game.natural.numbering import MORE
from paxzero.game.natural.results import find_range, within
from paxzero.game.natural.stored_encoding import read_encoding
from paxzero.game.natural.survey import survey
from paxzero.game.natural.values import tidy_name, word
from paxzero.game.plain.cloning import clone


@pytest.fixture(autouse=True)
def short_surveys(monkeypatch):
    monkeypatch.setattr(random_play, "_POSITIONS_BY_COST", ((float("inf"), 1200),))


@functools.cache
def numbered(game_class):
    return numbered_class(game_class, {}, survey(game_class, {}))


def play(game, *names):
    for name in names:
        outcomes = [game.format_outcome(n) for n in range(len(game.outcomes()))]
        game.play(outcomes.index(name) if outcomes else game.parse_action(name))
    return game


def board_of(game):
    shape = game.board_shape()
    return game.observation()[: np.prod(shape)].reshape(shape)


@pytest.mark.parametrize(
    ("game_class", "shape", "left_out"),
    [
        (games.Stacks, (5, 5), {"history"}),
        (games.Armies, (5, 6), set()),
        (games.Named, (6, 5), set()),
        (games.Text, (3, 3), set()),
        (games.Columns, (5, 4), {"moves"}),
        (games.Heights, (4, 5), {"heights"}),
        (games.Market, (0, 0), {"news"}),
        (Draughts, (8, 8), set()),
    ],
)
def test_the_board_is_found_and_copies_play_as_the_class_itself_does(game_class, shape, left_out):
    game, dice = numbered(game_class)(), random.Random(1)
    parts = game.encoding.reading.parts
    assert game.board_shape()[:2] == shape
    assert {name for name in parts if parts[name].how == "ignored"} == left_out
    assert read_encoding(game.encoding.to_json()) == game.encoding

    moves, outcomes = [], []
    while game.result() is None:
        before, seen, game = game, game.observation(), clone(game, {})
        options = dict(enumerate(value for value, _ in game.outcomes())) or game.moves()
        action = dice.choice(sorted(options))
        (outcomes if game.outcomes() else moves).append(word(options[action]))
        game.play(action)
        assert np.array_equal(before.observation(), seen)

    def as_drawn(_, options):
        is_sure = len(set(options)) == 1
        wanted = word(next(iter(options))) if is_sure else outcomes.pop(0)
        return next(option for option in options if word(option) == wanted)

    own = chance.with_handler(as_drawn, game_class)
    for move in moves:
        chance.with_handler(
            as_drawn, own.play, next(m for m in own.legal_moves() if word(m) == move)
        )
    assert word(vars(own)) == word(vars(game.own_game())) and own.result() is not None


@pytest.mark.parametrize("has_hexagons", [False, True])
def test_rules_for_both_kinds_of_cell_get_the_one_in_use(has_hexagons):
    assert survey(games.Apart, {"has_hexagons": has_hexagons}).board.is_hexagonal == has_hexagons


def test_both_seats_see_the_same_position_and_moves_alike():
    first, second = Draughts(), Draughts()
    first.play(((2, 1), (3, 2)))
    first.pieces[0, 1], first.turn = Piece(Color.BLACK, king=True), Color.BLACK
    second.pieces = {
        (7 - row, 7 - column): Piece(Color(1 - piece.color.value), piece.king)
        for (row, column), piece in first.pieces.items()
    }
    second.turn = Color.WHITE
    a, b = map(numbered(Draughts), (first, second))
    assert np.array_equal(board_of(a), board_of(b)) and board_of(a).sum() == 24
    assert sorted(a.action_parts().tolist()) == sorted(b.action_parts().tolist())
    assert a.action_parts()[a.parse_action("((3, 2), (4, 1))")][:3].tolist() == [26, 33, -1]


def test_three_seats_each_see_their_own_things_first():
    views = numbered(games.Market).encoding.views
    assert views[1].renamed["traders"] == {"1": "0", "2": "1", "0": "2"}
    assert views[2].renamed["traders"] == {"2": "0", "0": "1", "1": "2"}


def test_chance_is_exact_and_the_order_of_moves_changes_nothing():
    game = play(numbered(games.Race)(), "gamble")
    assert game.outcomes() == [(0, 0.5), (3, 0.25), (6, 0.25)] and not game.legal_actions()
    assert play(game, "6").own_game().places == {"red": 6, "blue": 0}
    assert numbered(games.RaceInAnotherOrder).encoding == game.encoding
    assert numbered(games.RaceInAnotherOrder)().moves() == {0: "gamble", 1: "walk"}


def test_outside_the_engine_chance_just_draws():
    random.seed(0)
    counts = Counter(games.Race().chance({"a": 3, "b": 1, "c": 0}) for _ in range(2000))
    assert 1400 < counts["a"] < 1600 and not counts["c"]


def test_late_moves_outcomes_and_values_are_all_reached_and_told_apart():
    def endings(game, odds=1.0):
        chances = [probability for _, probability in game.outcomes()]
        for action, move in enumerate(chances) if chances else game.moves().items():
            if chances or move is MORE or move[0] == "take":
                after = clone(game, {})
                after.play(action)
                later = odds * (chances[action] if chances else 1)
                yield from [(after, later)] if after.game.prize else endings(after, later)

    found = list(endings(play(numbered(games.Late)(), *["wait"] * 11)))
    assert sorted(game.game.prize for game, _ in found) == [
        (n, m) for n in range(9) for m in range(20)
    ]
    assert np.allclose([odds for _, odds in found], 1 / 20)
    assert len({game.observation().tobytes() for game, _ in found}) == len(found)


def test_new_pieces_and_cells_look_like_no_others():
    seen = set()
    for square, piece in [((3, 0), "duck"), ((3, 0), "swan"), ((3, 2), "duck"), ((9, 9), "duck")]:
        game = Draughts()
        game.pieces[square] = Piece(piece)
        seen.add(numbered(Draughts)(game).observation().tobytes())
    assert len(seen - {numbered(Draughts)().observation().tobytes()}) == 4


@pytest.mark.parametrize(
    ("name", "items", "holding"),
    [
        ("cells", [0, 0, 1, 1, 0, 1, 1], lambda order: {games.Hex(0, 0): order}),
        ("queue", "aabcd", lambda order: [*"abab", *order, *"cd"]),
        ("pawns", games.HEXAGON[:6], lambda order: order),
        ("hand", [1, 2, 3], lambda order: Counter(dict(zip(games.SPELLS, order, strict=True)))),
    ],
)
def test_the_same_items_in_another_order_look_different(name, items, holding):
    orders, seen = set(itertools.permutations(items)), set()
    for order in orders:
        game = games.Cluttered()
        setattr(game, name, holding(list(order)))
        seen.add(numbered(games.Cluttered)(game).observation().astype(np.float32).tobytes())
    assert len(seen) == len(orders)


def test_the_same_cards_in_other_melds_look_different():
    def seen(*melds):
        game = games.Cluttered()
        game.melds = list(map(frozenset, melds))
        return numbered(games.Cluttered)(game).observation().astype(np.float32).tobytes()

    assert seen("ab", "cd") == seen("dc", "ab")
    assert len({seen("ab", "cd"), seen("ac", "bd"), seen("ad", "bc"), seen("abc", "d")}) == 4


def test_a_game_that_random_play_never_ends_gets_a_cap_and_a_winner():
    game = play(numbered(games.Endless)(), *["0"] * 20)
    assert game.result() == [1, -1] and game.max_num_steps() == 1200


@pytest.mark.parametrize(
    ("seen", "later", "expected"),
    [
        ([(1, 0), (0, 1)], (0.5, 0.5), [0.5, 0.5]),
        ([(1, -1), (-1, 1)], (-3, 3), [-1, 1]),
        ([(31, 20), (5, 9)], (100, 99), [1, -1]),
        ([(4, -4), (-2, 2)], (7, -7), [7, -7]),
        ([(0,), (10,)], (35,), [35]),
        ([(0, 0, 0)], (2, 9, 9), [-1, 1, 1]),
    ],
)
def test_results_beyond_those_of_random_play_keep_their_meaning(seen, later, expected):
    assert within(list(later), *find_range(seen, len(later), is_open_ended=False)) == expected


@pytest.mark.parametrize(
    ("move", "name"),
    [
        (("wall", 3, 4, "h"), "wall-3-4-h"),
        (((2, 3), (3, -4)), "2:3-3:-4"),
        ("buy a dragon", "buy-a-dragon"),
        (games.Buy(games.Card(games.Suit.ORE, games.Rank.HIGH)), "Buy-ORE-HIGH"),
        (games.Rest(), "Rest"),
        (None, "None"),
    ],
)
def test_a_move_s_name_is_one_word(move, name):
    assert tidy_name(move) == name


def test_a_card_goes_by_its_name_and_no_hyphen_looks_like_a_sign():
    game = play(numbered(games.Spells)(), "Fire-Ball")
    for name, typed, q in [("Heal/1:0", "heal 1 0", 1), ("Heal/-1:0", "heal -1 0", -1)]:
        action = game.parse_action(typed)
        assert game.moves()[action] == (games.Spell("Heal", 1), games.Hex(q, 0))
        assert game.format_action(action) == name
    assert numbered(games.SpellsOfOneName)().format_outcome(1) == "Spell/Heal/2"


@pytest.mark.parametrize(
    ("game_class", "message"),
    [
        (
            games.Rolls,
            r"randint\(1, 6\)\nWrite instead:\n +steps = self.chance\(range\(1, 6 \+ 1\)\)",
        ),
        (games.Shuffles, r"card = self.chance\(self.deck\)"),
        (games.OwnGenerator, r"int\(self.chance\(range\(1, 7\)\)\)"),
        (games.RollsWhenAsked, "outside play and __init__"),
        (games.Stuck, r"(?s)legal_moves is empty.*Moves so far: walk"),
    ],
)
def test_a_mistake_gets_its_remedy(game_class, message):
    with pytest.raises(UserError, match=message):
        survey(game_class, {})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "later paxzero"),
        ({"num_outcomes": 10**9}, "damaged"),
        ({"reading": {"how": "__init__"}}, "damaged"),
        ({"reading": {"how": "grid"}}, "damaged"),
        ({"views": [{"turn": 8}]}, "damaged"),
    ],
)
def test_a_damaged_encoding_is_refused(change, message):
    stored = json.loads((ROOT / "tests/fixtures/natural_v1/run.json").read_text())["encoding"]
    with pytest.raises(UserError, match=message):
        read_encoding(json.dumps(json.loads(stored) | change))
