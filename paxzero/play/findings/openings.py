"""Which first moves are good? What is proven is stated, and the rest is the search's opinion."""

from collections.abc import Sequence

from paxzero.experiments.first_moves import FirstMove, are_alike, names_of, range_of_results
from paxzero.game.compiled_game import Enviroment, even_result, game_type
from paxzero.play.findings.wording import Section, listed
from paxzero.play.tables import number

_BLUNDER = 0.15  # of the range, below the best first move
_NEAR_EVEN = 0.25  # of the range: closer to a draw than to a win or a loss


def openings(env: Enviroment, moves: Sequence[FirstMove], proven: str | None) -> Section:
    """The `moves` come best first, and `proven` is the result of the start."""
    rows = [
        (
            " = ".join(names_of([move])),
            number(round(move.value, 2)) + " (proven)" * move.proven,
            f"{move.share:.0%}",
            _label(env, move, moves, proven),
        )
        for move in moves
    ]
    header = ("move", "value for its player", "share of visits", "")
    answer = _the_best(env, moves, proven) + _for_a_pie_rule(env, moves)
    if any(move.proven and move.value == even_result(env) for move in moves):
        answer += " In a proof, a game that is cut off at the move cap counts as a draw."
    return Section("Which first moves are good?", answer, [header, *rows])


def _the_best(env: Enviroment, moves: Sequence[FirstMove], proven: str | None) -> str:
    if len(names_of(moves)) == 1:
        return f"{moves[0].move} is the only one."
    if proven == "loss" and all(are_alike(env, move, moves[0]) for move in moves):
        return "None: every one is a proven loss."
    if proven:
        best = names_of([move for move in moves if move.proven and are_alike(env, move, moves[0])])
        is_one, is_settled = len(best) == 1, all(move.proven for move in moves)
        if is_one and is_settled:
            return f"{best[0]} is the best, and a proven {proven}."
        fact = f"{listed(best)} {'is' if is_one else 'are each'} a proven {proven}."
        return fact + " Those that are not proven may be as good." * (not is_settled)
    leaders = [move for move in moves if are_alike(env, move, moves[0])]
    if len(leaders) == len(moves):
        return "The search's values are too close to single one out."
    names, favourite = names_of(leaders), _most_visited(moves)
    if favourite not in leaders:
        return (
            f"It is not clear: the search of the start prefers {listed(names_of([favourite]))}, "
            f"but those after each move rate {listed(names)} higher."
        )
    together = ", with no clear order" * (len(names) > 1)
    return f"The search rates {listed(names)} highest{together}. That is an estimate, and no proof."


def _for_a_pie_rule(env: Enviroment, moves: Sequence[FirstMove]) -> str:
    distances = [move._replace(value=abs(move.value - even_result(env))) for move in moves]
    least = min(distances, key=lambda move: move.value)
    nearest = [move for move in distances if are_alike(env, move, least)]
    is_near = least.value < _NEAR_EVEN * range_of_results(env)
    if game_type(env).num_players != 2 or not is_near or len(nearest) == len(moves):
        return ""
    return (
        f" By these values, a pie rule would want {listed(names_of(nearest))}, as nearest to even."
    )


def _label(env: Enviroment, move: FirstMove, moves: Sequence[FirstMove], proven: str | None) -> str:
    best = moves[0]
    if best.value - move.value > _BLUNDER * range_of_results(env):
        if move.proven and best.proven:
            return "blunder"
        return "" if move is _most_visited(moves) else "looks like a blunder"
    if proven == "loss" or not are_alike(env, move, best):
        return ""
    if move.proven and proven:
        return "good"
    is_lost = move.proven and move.value < even_result(env)
    return "" if is_lost or are_alike(env, best, moves[-1]) else "looks good"


def _most_visited(moves: Sequence[FirstMove]) -> FirstMove:
    """The search of the start is a second opinion, beside those of the moves themselves."""
    return max(moves, key=lambda move: move.share / (1 + len(move.same_as)))
