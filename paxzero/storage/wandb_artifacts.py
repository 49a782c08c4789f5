"""Models that are artifacts in Weights & Biases."""

import re
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.base.extras import import_extra
from paxzero.storage.archives import MAX_BYTES

PREFIX = "wandb:"


def download(reference: str, folder: Path) -> None:
    """Fetch wandb:entity/project/name:version into `folder`."""
    name = reference.removeprefix(PREFIX)
    if not re.fullmatch(r"[^/:]+/[^/:]+/[^/:]+:[^/:]+", name):
        raise UserError(f"Write {reference} as wandb:entity/project/name:version.")
    wandb = import_extra("wandb", f"Loading {reference}")
    try:
        artifact = wandb.Api().artifact(name)
        if artifact.size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES // 2**30} GiB")
        artifact.download(root=str(folder))
    except Exception as error:  # the client's own errors, and those of the network
        raise UserError(f"Cannot download {reference}: {error!s:.300}") from None
