"""How long a GTP engine may think."""

import math

_SHARE_USED = 0.8
_SECONDS_LOST_A_MOVE = 0.1  # in the protocol, the rules and the network
_FEWEST_MOVES_AHEAD = 15


class Clock:
    """Main time and then Canadian byo-yomi, for both colours. At first there is no limit."""

    def __init__(
        self, main: float = 0, period: float = 1, stones: int = 0, counts_periods: bool = False
    ) -> None:
        """In Japanese byo-yomi, the referee `counts_periods` that are left in place of stones."""
        self._counts_periods = counts_periods
        self._main, self._period, self._stones = main, period, stones
        self.restart()

    def restart(self) -> None:
        """For a new game."""
        # For each colour: seconds, and the stones to play in them, which are 0 in main time
        self._left: list[tuple[float, int] | None] = [None, None]
        if self._stones or not self._period:  # a period for no stones means no limit
            self._left = [(self._main, 0)] * 2

    def set_left(self, player: int, seconds: float, stones: int) -> None:
        """What the referee says."""
        self._left[player] = (seconds, min(stones, 1) if self._counts_periods else stones)

    def seconds_for_move(self, player: int, moves_ahead: float) -> float:
        """Given a guess at how many more moves that player will make."""
        if (left := self._left[player]) is None:
            return math.inf
        seconds, stones = left
        overtime = self._period / self._stones if self._stones else 0
        share = (
            seconds / stones
            if stones
            else overtime + seconds / max(moves_ahead, _FEWEST_MOVES_AHEAD)
        )
        return max(_SHARE_USED * share - _SECONDS_LOST_A_MOVE, 0)

    def charge(self, player: int, spent: float) -> None:
        """Keep count of a move, for a referee that never sends time_left."""
        if (left := self._left[player]) is None:
            return
        seconds, stones = left[0] - spent, left[1]
        if not stones and seconds < 0 and self._stones:
            seconds, stones = seconds + self._period, self._stones
        self._left[player] = (
            (self._period, self._stones) if stones == 1 else (seconds, max(stones - 1, 0))
        )
