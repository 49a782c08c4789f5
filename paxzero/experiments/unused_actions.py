"""The moves that players had many chances to make, and never wanted."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from paxzero.arena.intervals import TAIL
from paxzero.experiments.choices import Choice
from paxzero.experiments.replays import BATCH_SIZE
from paxzero.experiments.varied_games import StudiedGames
from paxzero.notation.referee import Referee
from paxzero.notation.written_moves import format_move

FEWEST_GAMES = 30  # a move that is used in one game in ten would most likely turn up in so many

Choices = Sequence[list[Choice]]
"""Those of each game."""


def unplayed_actions(choices: Choices) -> set[str]:
    """The names of those that were legal at some time, and not played, for whatever reason."""
    all_choices = [choice for of_game in choices for choice in of_game]
    legal = {name for choice in all_choices for name in choice.moves}
    return legal - {choice.played for choice in all_choices}


def unused_actions(choices: Choices, at_all_depths: Sequence[StudiedGames]) -> list[str]:
    """The unplayed moves whose absence says something.

    Each had enough chances, no search found it nearly as good as the best, and it was not a win.
    """
    games = list({(some[-1].line, some[-1].played): some for some in choices if some}.values())
    num_games = Counter(name for game in games for name in {n for c in game for n in c.moves})
    distinct = list({choice.line: choice for game in games for choice in game}.values())
    unplayed = unplayed_actions(choices)
    names = [
        name
        for name in _too_often_legal_for_luck(distinct)
        if name in unplayed and num_games[name] >= FEWEST_GAMES
    ]
    if not names:
        return []
    good, referee = _good_moves(at_all_depths), Referee(distinct[0].board.env, BATCH_SIZE)
    return [name for name in names if name not in good and not _ever_wins(referee, distinct, name)]


def _too_often_legal_for_luck(choices: Sequence[Choice]) -> list[str]:
    """The moves that random play would hardly have missed on the same boards."""
    log_of_missing: dict[str, float] = defaultdict(float)
    for choice in choices:
        for name in choice.moves:
            log_of_missing[name] += math.log1p(-1 / max(len(choice.moves), 2))
    # Among many moves, some would be missed by luck.
    limit = math.log(TAIL / max(len(log_of_missing), 1))
    return [name for name, log in log_of_missing.items() if log < limit]


def _good_moves(at_all_depths: Sequence[StudiedGames]) -> set[str]:
    return {
        format_move(board, action)
        for _, games, opinions in at_all_depths
        for game in games
        for board in game.history
        if id(board) in opinions
        for action in opinions[id(board)].good_actions
    }


def _ever_wins(referee: Referee, choices: Sequence[Choice], name: str) -> bool:
    """Does it end a game with its player ahead of all rivals?"""
    chances = [choice for choice in choices if name in choice.moves]
    boards, actions = [c.board for c in chances], [c.moves[name] for c in chances]
    for before, after in zip(boards, referee.play(boards, actions), strict=True):
        rivals = [total for seat, total in enumerate(after.totals) if seat != before.player]
        if after.is_over and rivals and after.totals[before.player] > max(rivals):
            return True
    return False
