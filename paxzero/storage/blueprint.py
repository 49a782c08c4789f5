"""What a file says of the classes and arguments of its game and its agent."""

from pydantic import BaseModel, Field, JsonValue

from paxzero.base.settings import TrainSettings


class GameBlueprint(BaseModel):
    """All that it takes to build a game again."""

    game: str
    game_args: dict[str, JsonValue]

    def describe_game(self) -> str:
        """Such as games.hex.HexGame(size=7)."""
        listed = ", ".join(f"{name}={value!r}" for name, value in sorted(self.game_args.items()))
        return f"{self.game}({listed})" if listed else self.game

    def is_same_game(self, other: "GameBlueprint | TrainSettings") -> bool:
        """With the same arguments."""
        return (self.game, self.game_args) == (other.game, other.game_args)


class Blueprint(GameBlueprint):
    """All that it takes to build a model again, but its weights."""

    agent: str
    agent_args: dict[str, JsonValue]
    # Of natural rules, as JSON. It is found by random play, and is no setting.
    encoding: str | None = Field(default=None, exclude_if=lambda text: text is None)
