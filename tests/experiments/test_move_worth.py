"""The table of moves finds a flaw that was planted, and nothing in a fair game."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from card_games import BEASTS, TROPHY
from helpers import stand_in
from paxzero.experiments.choices import choices_in
from paxzero.experiments.move_kinds import find_kinds
from paxzero.experiments.move_worth import MoveStudy
from paxzero.experiments.ranking import Matches
from paxzero.experiments.varied_games import StudiedGames, add_varied_games
from paxzero.notation.written_moves import write_moves
from paxzero.play.findings.moves import strong_moves


def study(game, num_games=128, seed=0, **arguments):
    """An untrained network plays without search, so it knows nothing of the flaw."""
    model, matches = stand_in(f"card_games.{game}", **arguments), Matches(num_games, 0, seed)
    add_varied_games(model, played := StudiedGames(0, [], {}), matches)
    moves = MoveStudy(model, played.games, [choices_in(game.history) for game in played.games])
    moves.replay([], matches)
    return {row.move: row for row in moves.results()}, played.games


def flagged(rows):
    return [name for name, row in rows.items() if row.is_too_strong]


@pytest.fixture(scope="module")
def planted():
    return study("Market", 256, players=3, dragon=8, trophy=True)


def test_the_planted_card_comes_first_among_three_players_with_chance(planted):
    rows, _ = planted
    assert set(rows) == {f"buy {card}" for card in (*BEASTS, "trophy")}
    assert flagged(rows) == ["buy dragon"] == list(rows)[:1] and rows["buy dragon"].worth.low > 0.2
    assert strong_moves(list(rows.values()), False).answer.startswith("Yes: buy dragon. It is")


def test_a_card_that_only_keeps_company_with_winning_is_worth_nothing(planted):
    rows, _ = planted
    trophy = rows["buy trophy"]
    assert trophy.takers_score.low > 0.5 and trophy.worth.low < 0 and trophy.worth.high < 0.2
    assert [name for name, row in rows.items() if row.is_only_company] == ["buy trophy"]
    assert "take buy trophy win often, but" in strong_moves(list(rows.values()), False).answer


def test_a_move_is_counted_by_its_name_in_whichever_stall_it_lies(planted):
    rows, games = planted
    chances = taken = 0
    for game in games:
        for board, move in zip(game.history, write_moves(game.history), strict=False):
            market = board.env.plain_game()
            if board.is_chance or 1 not in market.stalls:
                continue
            if set(market.stalls) != {1} or TROPHY in market.legal_actions():
                chances, taken = chances + 1, taken + (move == "buy wolf")
    wolf = rows["buy wolf"]
    assert (wolf.chances, wolf.taken.mean) == (chances, pytest.approx(taken / chances))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))]
)
def test_nothing_stands_out_among_many_fair_cards(seed):
    rows, _ = study("Lottery", seed=seed)
    assert len(rows) == 30 + 10 + 3 and max(row.worth.mean for row in rows.values()) > 0
    assert all(row.worth.low < 0 < row.worth.high for row in rows.values()) and not flagged(rows)
    assert strong_moves(list(rows.values()), False).answer.startswith("None clearly stands out.")


@pytest.mark.slow
def test_a_part_that_several_cards_share_is_found():
    rows, _ = study("Lottery", 256, red=8)
    assert "buy red *" in flagged(rows) and all("red" in name for name in flagged(rows))


def test_a_card_that_can_be_played_later_is_forbidden_for_good():
    rows, _ = study("Hand", 256)
    dragon = rows.pop("play dragon")
    assert dragon.is_too_strong and dragon.worth.mean == 9 - 2 and not flagged(rows)


@pytest.mark.parametrize(
    ("moves", "kinds"),
    [
        ("0|1|12", "0|1|12"),
        ("buy ox|buy elk|buy yak|pass", "buy ox|buy elk|buy yak|pass"),
        ("buy ox 1|buy ox 2|buy elk 1|buy elk 2", "buy ox *|buy elk *|buy * 1|buy * 2"),
        (
            "buy ox|sell ox|buy elk|sell elk|buy yak|sell yak",
            "buy ox|sell ox|buy elk|sell elk|buy yak|sell yak|* ox|* elk|* yak",
        ),
        ("bid 3|bid 4|take 3|take 4", "bid *|take *|bid 3|bid 4|take 3|take 4"),
        ("a1b1|a1b2|b2b1|b2c1|c1b2", "a1*|b2*|c1b2|*b1|*b2|b2c1"),
        ("Nf3|Nxe5+|Bf3|Be2|e5", "N*|B*|*f3|Be2|e5"),
        ("Move(card='ox', to=(0, 1))|Move(card='ox', to=(1, 1))|Move(card='elk', to=(1, 1))",
         "Move(card='ox', to=(*))|Move(card='elk', to=(1, 1))|Move(card='*', to=(1, 1))"
         "|Move(card='ox', to=(0, 1))"),
        ("+|-|←|card10|card11", "+|-|←|card10|card11"),
    ],
)  # fmt: skip
def test_kinds_come_from_the_parts_of_names(moves, kinds):
    assert {kind.name for kind in find_kinds(moves.split("|"))} == set(kinds.split("|"))


@given(st.lists(st.text("ab1x2 ,-*(é♠", max_size=6), min_size=1, max_size=12))
def test_any_names_give_distinct_kinds_in_any_order(moves):
    kinds = find_kinds(moves)
    members = {frozenset(filter(kind.includes, moves)) for kind in kinds}
    assert len(members) == len({kind.name for kind in kinds}) == len(kinds) > 0
    assert all(members) and kinds == find_kinds(reversed(moves))
