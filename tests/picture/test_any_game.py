"""The picture of games that draw none, against what their own rules hold."""

import functools
import pickle

import numpy as np
import pytest

from card_games import Market
from examples import amazons, pentago
from examples.breakthrough import Breakthrough
from games.env import Enviroment, PlainGame
from games.open_spiel_adapter import OpenSpielGame
from games.pig import PigGame
from paxzero.game.plain.hosted_game import host_game
from paxzero.notation import pictures
from paxzero.notation.pictures import draw_board, is_blank, text_for_a_page, view_of
from paxzero.notation.referee import Referee
from paxzero.picture.clicks import parts_of_name
from undrawn_games import Checkers
from variants import FourInPlanes


class BareAmazons(amazons.Amazons):
    board_view = None
    observation = amazons.Amazons.canonical_observation


class BarePentago(pentago.Pentago):
    board_view = None


class BarePig(PigGame):
    board_view, render = None, Enviroment.render


class TurnedBreakthrough(Breakthrough):
    """Each player sees their own pawns as 1, at the bottom."""

    def observation(self):
        return (self.turn > 0) * self.board[::-1, ::-1] - (self.turn < 0) * self.board


@functools.cache
def random_game(game, name=None):
    """It is none of those from which the picture is learned."""
    is_plain = issubclass(game, PlainGame)
    env = host_game(game, {"name": name} if name else {}) if is_plain else game()
    referee, generator = Referee(env, 8), np.random.default_rng(7)
    history = [referee.start]
    while not history[-1].is_over and len(history) < 50:
        history += referee.play(history[-1:], [generator.choice(np.flatnonzero(history[-1].legal))])
    return history


def views(history):
    return [(history[n], view_of(history[: n + 1])) for n in range(len(history))]


def grid(view, key):
    cells = sorted(view["cells"], key=lambda cell: (cell["y"], cell["x"]))
    return [cell.get(key) for cell in cells]


def owners(numbers):
    return [{1: 0, -1: 1}.get(number) for number in np.ravel(numbers).tolist()]


@pytest.mark.parametrize(
    ("game", "truth"),
    [
        (BareAmazons, lambda env: np.where(env.seen_by(1) > 2, 0, env.board.reshape(6, 6))),
        (BarePentago, lambda env: env.board),
        (FourInPlanes, lambda env: env.board),
        (TurnedBreakthrough, lambda env: env.board[::-1, ::-1]),
    ],
)
def test_pieces_keep_their_owners_and_places_whoever_is_to_move(game, truth):
    for board, view in views(random_game(game)):
        shown, true = grid(view, "piece"), owners(truth(board.env))
        assert [a for a, b in zip(shown, true, strict=True) if b is not None] == [
            b for b in true if b is not None
        ]
        assert sum(a != b for a, b in zip(shown, true, strict=True)) <= (game is BareAmazons)


@pytest.mark.parametrize("game", [BareAmazons, BarePentago, FourInPlanes, TurnedBreakthrough])
def test_every_move_is_made_on_the_board(game):
    for board, view in views(random_game(game)):
        clicks = {target["action"]: target["clicks"] for target in view["targets"]}
        assert sorted(clicks) == np.flatnonzero(board.legal).tolist()
        assert len({str(each) for each in clicks.values()}) == len(clicks)
        assert not any(isinstance(each[0], str) for each in clicks.values())


def test_kings_differ_from_men_and_each_player_has_a_panel():
    seen = set()
    for board, view in views(random_game(Checkers)):
        game = board.env.plain_game()
        assert grid(view, "piece") == owners(np.sign(game.board))
        assert grid(view, "text") == ["2" * (abs(man) == 2) for row in game.board for man in row]
        panels = [(panel["player"], panel["items"]) for panel in view["panels"]]
        assert panels == [
            (p, [{"text": str(n), "label": "crowned"}]) for p, n in enumerate(game.crowned)
        ]
        seen.update(grid(view, "text"))
    assert seen == {"", "2"}


@pytest.mark.parametrize(
    ("name", "marks", "style"),
    [("breakthrough", "bw", "squares"), ("hex(board_size=4)", "xo", "hexagons")],
)
def test_a_grid_that_a_game_prints_becomes_its_board(name, marks, style):
    for board, view in views(random_game(OpenSpielGame, name))[:9]:
        rows = draw_board(board).lower().splitlines()[: 8 if style == "squares" else 4]
        printed = [mark for row in rows for mark in row if mark in f".{marks}"]
        assert grid(view, "piece") == [marks.find(m) if m != "." else None for m in printed]
        assert view["style"] == style and len(view["targets"]) == board.legal.sum()


@pytest.mark.parametrize("name", ["dots_and_boxes", "quoridor(board_size=5)"])
def test_what_is_more_than_a_grid_is_left_as_the_game_prints_it(name):
    board, view = views(random_game(OpenSpielGame, name)[:6])[-1]
    assert is_blank(view) and text_for_a_page(board, view) == draw_board(board)


def test_numbers_go_to_a_player_only_if_they_stay_that_player_s():
    board = random_game(Market)[-1]
    first, second = board.env.plain_game().points
    assert f"Player 1: points {first}\nPlayer 2: points {second}" in draw_board(board)
    # Pig's pair begins with the mover's points.
    assert not any("player" in panel for panel in view_of(random_game(BarePig))["panels"])


def test_a_look_can_be_sent_to_a_page():
    history = random_game(Checkers)
    before = view_of(history[:9])
    for key, (look, referee) in pictures.known.items():
        pictures.known[key] = pickle.loads(pickle.dumps(look)), referee
    assert view_of(history[:9]) == before


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("e7e8q", ("e7", "e8", "q")),
        ("Nxf3+", ("N", "x", "f3")),
        ("x(1_2)", ("x", 1, 2)),
        ("buy fire_dragon -3", ("buy", "fire_dragon", -3)),
        ("7♥", (7, "♥")),
        ("+", ("+",)),
    ],
)
def test_a_name_is_taken_apart(name, parts):
    assert parts_of_name(name) == parts
