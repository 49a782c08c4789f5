"""How long work tells whoever is waiting how far it has come."""


class Progress:
    """This one tells nobody. Another may raise KeyboardInterrupt from either method."""

    def begin(self, task: str, num_games: int) -> None:
        """The next task has so many games to play. 0 means that it plays none."""

    def advance(self, num_games: int = 0) -> None:
        """So many more games have ended. It is also called often while none does."""
