"""What the rules cost, in words."""

from paxzero.game.plain.trial import Costs


def describe_costs(costs: Costs) -> str:
    """Of plain rules, with the dearest part first."""
    total, parts = sum(costs.seconds.values()), sorted(costs.seconds, key=costs.seconds.__getitem__)
    shares = [
        f"{part}{f' by {costs.way_to_copy}' * (part == 'copying')} {share:.0%}"
        for part in reversed(parts)
        if (share := costs.seconds[part] / (total or 1)) >= 0.005
    ]
    speed = _moves_a_second(total)
    return f"The rules make {speed} on one core. The time goes to {', '.join(shares)}."


def describe_gain(seconds: float, other_seconds: float) -> str:
    """For the time that a move takes in the game, and in the one that it is compared with."""
    return (
        f"The other class makes {_moves_a_second(other_seconds)}, which is "
        f"{seconds / other_seconds:,.1f} times as many."
    )


def _moves_a_second(seconds: float) -> str:
    return f"{float(f'{1 / max(seconds, 1e-9):.2g}'):,.0f} moves a second"
