"""What the formats say about a model beside its weights."""

from typing import Annotated, ClassVar, Self

from pydantic import BaseModel, Field, JsonValue, ValidationInfo, model_validator

from paxzero.storage import migrations
from paxzero.storage.blueprint import Blueprint

Fingerprint = Annotated[str, Field(pattern=r"^[0-9]{1,4}:[0-9a-f]+$")]


class _Migrated(BaseModel):
    """A record that is brought up to date when it is read from JSON."""

    FORMAT: ClassVar[migrations.Format]
    format_version: int = 1

    @model_validator(mode="after")
    def _upgraded(self, info: ValidationInfo) -> Self:
        if info.mode == "json":
            fields = migrations.upgrade(self.FORMAT, self.format_version, dict(self))
            for name, value in fields.items():
                setattr(self, name, value)
        return self


class _ModelRecord(_Migrated, Blueprint):
    FORMAT = "model record"
    source_fingerprint: str | None = None  # of the user's files that hold the rules
    rules_fingerprint: Fingerprint | None = None


class RunRecord(_ModelRecord):
    """The content of run.json."""

    seed: int
    settings: dict[str, JsonValue]
    resumed_from_sha256: str | None = None  # of the weights last given to --resume-from
    versions: dict[str, str]
    git_commit: str | None = None


class SpecRecord(_Migrated):
    """What a spec gave one run of a sweep, apart from its budget."""

    FORMAT = "spec record"
    settings: dict[str, JsonValue]


class ExportRecord(_ModelRecord):
    """What every kind of export carries."""

    iteration: int | None
    settings: dict[str, JsonValue] = Field(default={})
