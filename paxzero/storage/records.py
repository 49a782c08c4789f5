"""What the formats say about a model beside its weights."""

from typing import Annotated

from pydantic import BaseModel, Field, JsonValue

from paxzero.storage.blueprint import Blueprint

Fingerprint = Annotated[str, Field(pattern=r"^[0-9]{1,4}:[0-9a-f]+$")]


class RunRecord(Blueprint):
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


class ExportRecord(Blueprint):
    """What every kind of export carries."""

    format_version: int = 1
    iteration: int | None
    settings: dict[str, JsonValue] = Field(default={})
    rules_fingerprint: Fingerprint | None = None
