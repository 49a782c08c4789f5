"""What the formats say about a model beside its weights."""

from pydantic import BaseModel, Field, JsonValue

from paxzero.storage.blueprint import Blueprint


class RunRecord(Blueprint):
    """The content of run.json."""

    format_version: int = 1
    seed: int
    settings: dict[str, JsonValue]
    resumed_from_sha256: str | None = None  # of the weights last given to --resume-from
    versions: dict[str, str]
    git_commit: str | None = None


class SpecRecord(BaseModel):
    """What a spec gave one run of a sweep, apart from its budget."""

    format_version: int = 1
    settings: dict[str, JsonValue]


class ExportRecord(Blueprint):
    """What every kind of export carries."""

    format_version: int = 1
    iteration: int | None
    settings: dict[str, JsonValue] = Field(default={})
