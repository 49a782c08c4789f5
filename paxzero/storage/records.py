"""What the formats say about a model beside its weights."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, JsonValue, model_validator

from paxzero.game.plain import open_spiel
from paxzero.storage.blueprint import Blueprint

Fingerprint = Annotated[str, Field(pattern=r"^[0-9]{1,4}:[0-9a-f]+$")]


class _StoredBlueprint(Blueprint):
    source_fingerprint: str | None = None  # of the user's files that hold the rules

    @model_validator(mode="after")
    def _with_the_adapter_s_version(self) -> Self:
        """Records name none if they are from before OpenSpiel's observations showed the seat."""
        if self.game == open_spiel.ADAPTER:
            self.game_args = {"adapter_version": 1, **self.game_args}
        return self


class RunRecord(_StoredBlueprint):
    """The content of run.json."""

    format_version: int = 1
    seed: int
    settings: dict[str, JsonValue]
    resumed_from_sha256: str | None = None  # of the weights last given to --resume-from
    versions: dict[str, str]
    git_commit: str | None = None
    rules_fingerprint: Fingerprint | None = None


class SpecRecord(BaseModel):
    """What a spec gave one run of a sweep, apart from its budget."""

    format_version: int = 1
    settings: dict[str, JsonValue]


class ExportRecord(_StoredBlueprint):
    """What every kind of export carries."""

    format_version: int = 1
    iteration: int | None
    settings: dict[str, JsonValue] = Field(default={})
    rules_fingerprint: Fingerprint | None = None
