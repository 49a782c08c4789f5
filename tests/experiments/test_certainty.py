"""Insights are no surer than their data, in games whose truth is known."""

from pathlib import Path

import numpy as np
import pytest

from helpers import CONNECT_TWO, stand_in
from paxzero.arena.intervals import Estimate, bounded_mean
from paxzero.experiments import first_moves
from paxzero.experiments.balance import Balance, measure_balance, measure_length
from paxzero.experiments.choices import choices_in
from paxzero.experiments.first_moves import FirstMove, study_first_moves
from paxzero.experiments.insights import gather_insights
from paxzero.experiments.lead import measure_lead
from paxzero.experiments.ranking import Matches
from paxzero.experiments.unused_actions import unplayed_actions, unused_actions
from paxzero.experiments.varied_games import StudiedGames, add_varied_games
from paxzero.play.findings.comparison import side_by_side
from paxzero.play.findings.fairness import fairness
from paxzero.play.findings.openings import openings
from paxzero.play.findings.sections import sections
from toys import END, TableAgent, TableGame, minimax, random_table

MATCHES = Matches(128, 4, 0)
CAP = 40

RAFFLE = """
from games.env import PlainGame

class Raffle(PlainGame):
    '''After one move a die names the winner.'''
    def __init__(self, odds): self.odds, self.has_moved, self.winner = odds, False, None
    def num_players(self): return len(self.odds)
    def num_actions(self): return 1
    def max_num_steps(self): return 2
    def current_player(self): return 0
    def legal_actions(self): return [0]
    def observation(self): return [self.has_moved]
    def chance_probabilities(self): return [p * self.has_moved for p in self.odds]
    def play(self, action):
        self.winner, self.has_moved = action if self.has_moved else None, True
    def result(self):
        if self.winner is not None:
            return [1 if seat == self.winner else -1 for seat in range(len(self.odds))]
"""


def play_varied_games(model, simulations, count):
    add_varied_games(model, played := StudiedGames(simulations, [], {}), Matches(count, 0, 0))
    return played


@pytest.fixture(scope="module")
def model_of():
    model = stand_in(CONNECT_TWO)
    return lambda table, logits=0.0: model._replace(
        env=TableGame(table, CAP), agent=TableAgent(logits)
    )


@pytest.fixture(scope="module")
def one_game(model_of):
    """Every move is forced, and the second player wins."""
    table = {0: (0, {0: (1, 0)}), 1: (1, {0: (END, 1)})}
    return gather_insights(model_of(table), MATCHES)


def test_copies_of_one_game_are_one_game(one_game):
    found = one_game.as_dict()
    assert (found["games"], found["distinct_games"], len(one_game.samples)) == (128, 1, 1)
    assert found["seats"][1] == pytest.approx({"score": 1, "low": 0.025, "high": 1})
    assert found["gain_per_doubling"]["low"] < -100 < 100 < found["gain_per_doubling"]["high"]
    text = " ".join(section.answer for section in sections(one_game))
    assert "the second player is ahead" in text and "do not show that a deeper search" in text
    assert "too few distinct games" in fairness(one_game._replace(proven=None)).answer


def nim_after_forced_moves():
    """Twelve forced moves, and then each takes one or two of 24 stones."""
    table = {state: (state % 2, {0: (state + 1, 0)}) for state in range(12)}
    for taken in range(24):
        for player in (0, 1):
            table[12 + 2 * taken + player] = (
                player,
                {
                    take - 1: (END, 1)
                    if taken + take == 24
                    else (13 + 2 * (taken + take) - player, 0)
                    for take in (1, 2)
                    if taken + take <= 24
                },
            )
    return table


def test_games_vary_after_forced_moves(model_of):
    played = play_varied_games(model_of(nim_after_forced_moves()), 4, 128)
    assert measure_balance(played).distinct_games > 100


@pytest.mark.parametrize(
    ("odds", "sides"), [([0.75, 0.25], [1, -1]), ([0.5, 0.5], [0, 0]), ([0.5, 0.5, 0], [1, 1, -1])]
)
def test_every_roll_counts_in_a_game_of_few_lines(odds, sides, cli):
    Path("raffle.py").write_text(RAFFLE)
    played = play_varied_games(stand_in("raffle.Raffle", odds=odds), 1, 256)
    balance = measure_balance(played)
    assert balance.distinct_games == 2 and balance.sides() == sides
    for seat, truth in zip(balance.seats, odds, strict=True):
        assert seat.low <= truth <= seat.high < seat.low + 0.2


def balance_of(simulations, *wins):
    seats = [bounded_mean(np.arange(sum(wins)) < won, sum(wins)) for won in wins]
    return Balance(simulations, sum(wins), sum(wins), seats, 0)


def with_wins(found, usual, deep):
    depths = [balance_of(4, *usual), balance_of(16, *deep)]
    return found._replace(balance=depths[0], by_depth=depths, proven=None)


@pytest.mark.parametrize(
    ("usual", "deep", "verdict"),
    [
        ((90, 38), (40, 24), "No: the first player is ahead"),
        ((90, 38), (30, 34), "It is not clear"),
        ((64, 64), (60, 4), "It is not clear"),
        ((70, 58), (36, 28), "No seat is clearly ahead"),
        ((62, 60, 6), (30, 30, 4), "No: the first and second players score more"),
        ((52, 50, 26), (26, 26, 12), "No: the third player scores less"),
    ],
)
def test_there_is_one_verdict_on_fairness(one_game, usual, deep, verdict):
    answer = fairness(with_wins(one_game, usual, deep)).answer
    assert answer.startswith(verdict) and ("No:" in answer) == ("No:" in verdict)


def test_a_variant_is_best_balanced_only_by_a_clear_margin(one_game):
    def verdict(*all_wins):
        variants = [
            with_wins(one_game, wins, wins)._replace(model=one_game.model._replace(source=name))
            for name, wins in zip("abc", all_wins, strict=False)
        ]
        return side_by_side(variants).answer

    assert verdict((120, 8), (64, 64)) == "b."
    assert verdict((70, 58), (64, 64)).startswith("None is clearly")
    assert verdict((70, 58), (64, 64), (8, 120)).startswith("One of b and a,")


@pytest.mark.parametrize("seed", range(24))
def test_no_proof_rests_on_a_false_symmetry(model_of, monkeypatch, seed):
    """Any two first moves are said to be symmetric, and brute force gives their true values."""
    rotations = [[0], [0]], [[1, 2, 0], [2, 0, 1]]
    monkeypatch.setattr(first_moves, "permutation_tables", lambda env: rotations)
    table = random_table(seed, mid_game_rewards=seed % 2)
    truth = {str(action): value for action, (value, _) in minimax(table).items()}
    model = model_of(table)
    rows, proven = study_first_moves(model)
    values = {name: row.value for row in rows for name in (row.move, *row.same_as) if row.proven}
    assert values == truth and len(rows) == len(set(truth.values()))
    assert proven == ("draw", "win", "loss")[int(np.sign(max(truth.values())))]
    is_one_best = list(truth.values()).count(max(truth.values())) == 1 < len(truth)
    assert ("the best" in openings(model.env, rows, proven).answer) == is_one_best


def test_a_draw_by_the_move_cap_is_called_that(model_of):
    """The first player would win a game that was played out."""
    table = {state: (state % 2, {0: (state + 1, 0)}) for state in range(CAP)}
    found = gather_insights(model_of(table | {CAP: (0, {0: (END, 1)})}), MATCHES)
    assert found.proven == "draw" and measure_length(found.games).capped == 1
    claims = [section.answer for section in sections(found) if "prove" in str(section)]
    assert len(claims) == 2 and all("move cap" in claim for claim in claims)


@pytest.mark.parametrize(
    ("values", "shares", "answer"),
    [
        ((0.2, 0.2, 0.17), (0.8, 0.1, 0.1), "The search's values are too close"),
        ((0.9, 0.88, -0.9), (0.1, 0.8, 0.1), "The search rates a and b highest, with no clear"),
        ((0.9, 0.6, -0.9), (0.1, 0.8, 0.1), "It is not clear"),
        ((0.9, 0.6, -0.9), (0.8, 0.1, 0.1), "The search rates a highest. That is an estimate"),
    ],
)
def test_estimates_name_no_best_move(one_game, values, shares, answer):
    moves = [
        FirstMove(n, 0, v, s, False, []) for n, v, s in zip("abc", values, shares, strict=True)
    ]
    section = openings(one_game.model.env, moves, None)
    assert section.answer.startswith(answer) and "pie rule" not in section.answer
    assert not {"good", "blunder"} & {row[-1] for row in section.table}


@pytest.mark.parametrize(
    ("reward", "num_games", "unused"), [(-1, 128, ["2"]), (-1, 16, []), (1, 128, [])]
)
def test_an_action_is_unused_only_with_many_chances_and_no_win(model_of, reward, num_games, unused):
    """Action 2 is always legal and ends the game, and the network hates it."""
    table = {
        state: (player, moves | {2: (END, reward)})
        for state, (player, moves) in nim_after_forced_moves().items()
    }
    played = play_varied_games(model_of(table, [0, 0, -50]), 0, num_games)
    choices = [choices_in(game.history) for game in played.games]
    assert unplayed_actions(choices) == {"2"} and unused_actions(choices, [played]) == unused


@pytest.mark.parametrize(
    ("outlook", "changes", "decided", "halfway"),
    [
        ([0.9] * 8, 0, 0, 1),
        ([0.5, 0.1, -0.1, 0.1, -0.1, 0.5, 0.5, 0.5], 0, 5 / 8, 0),
        ([0.5, -0.5, 0, -0.5, 0.5, 0.1, 0.5, 0.9], 2, 6 / 8, 1),
        ([-0.9] * 8, 1, 1, 0),
    ],
)
def test_only_a_clear_lead_changes_or_decides(model_of, outlook, changes, decided, halfway):
    """The first player wins after eight forced moves, and the `outlook` is theirs."""
    table = {state: (state % 2, {0: (state + 1, 0)}) for state in range(7)}
    values = np.zeros(END + 1)
    values[:8] = outlook * np.array([1, -1] * 4)
    model = model_of(table | {7: (1, {0: (END, -1)})})._replace(agent=TableAgent(values=values))
    lead = measure_lead(play_varied_games(model, 0, 4))
    assert [figure.mean for figure in lead] == [changes, decided, halfway]
    assert lead.halfway_leader.high - lead.halfway_leader.low > 0.9  # they are one game


def test_skill_is_claimed_only_beyond_its_interval(one_game):
    def says_yes(*gain):
        return "Yes" in sections(one_game._replace(gain_per_doubling=Estimate(*gain)))[-1].answer

    assert says_yes(30, 5, 55) and not says_yes(30, -5, 65) and not says_yes(-30, -55, -5)


def test_a_shallow_search_that_shows_the_opposite_leaves_the_verdict_open(one_game):
    found = with_wins(one_game, (120, 8), (60, 4))
    found = found._replace(by_depth=[balance_of(1, 30, 98), *found.by_depth])
    assert fairness(found).answer.startswith("It is not clear: the games at 4 and at 1 simul")
