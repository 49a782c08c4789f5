"""A model as one safetensors file, with its record in the metadata."""

import json
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.storage import files
from paxzero.storage.records import ExportRecord
from paxzero.storage.trees import Leaves, named_leaves
from paxzero.storage.weights import MAX_BYTES, to_numpy

SUFFIX = ".safetensors"
_AS_TEXT = ("game", "agent")  # metadata holds only text, so the other fields are JSON


def dump(agent: pax.Module, record: ExportRecord) -> bytes:
    """The content of the file."""
    weights = named_leaves(to_numpy(agent.state_dict()))
    metadata = {
        name: value if name in _AS_TEXT else json.dumps(value)
        for name, value in record.model_dump().items()
    }
    tensors = {name: np.array(weight, order="C") for name, weight in weights.items()}
    return safetensors.numpy.save(tensors, metadata)


def read(path: Path) -> tuple[Leaves, ExportRecord | None]:
    """The weights, and the record unless another program wrote the file."""
    files.check_size(path, MAX_BYTES)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            metadata = file.metadata() or {}
        fields = {
            name: text if name in _AS_TEXT else json.loads(text)
            for name, text in metadata.items()
            if name in ExportRecord.model_fields
        }
    except Exception as error:  # from safetensors, from NumPy for a type it lacks, or from json
        raise UserError(f"{path} is damaged, or is not safetensors ({error!s:.200}).") from None
    return weights, files.parse_record(json.dumps(fields), ExportRecord, path) if fields else None
