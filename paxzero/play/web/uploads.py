"""Takes a model's file from a request."""

import shutil
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Any

from flask import request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge
from werkzeug.utils import secure_filename

from paxzero.base.errors import UserError
from paxzero.play.web.lobby import Lobby
from paxzero.play.web.views import describe_model
from paxzero.storage import archives
from paxzero.storage.model_files import FILE_SUFFIXES, SeveralModelsError

MAX_UPLOAD_BYTES = 256 * 2**20
ENDINGS = (*archives.SUFFIXES, *FILE_SUFFIXES)
_MOST_CHOICES = 200


def receive_model(lobby: Lobby) -> tuple[dict[str, Any], int]:
    """The answer and its status. The query's `inside` picks one of an archive's models."""
    request.max_content_length = MAX_UPLOAD_BYTES
    name, inside = request.args.get("name", "model.zip")[-100:], request.args.get("inside", "")
    if not name.lower().endswith(ENDINGS):
        raise BadRequest(f"{name} is no model. Upload an export: {', '.join(ENDINGS)}.")
    if PureWindowsPath(inside).anchor or ".." in PureWindowsPath(inside).parts or "\0" in inside:
        raise BadRequest(f"{inside[:100]!r} is no path inside an archive.")
    with tempfile.TemporaryDirectory(prefix="paxzero-") as scratch:
        # Its ending says what it is. The first letter keeps that if the rest is not ASCII.
        path = Path(scratch) / secure_filename(f"m{name}")
        try:
            with path.open("wb") as file:
                shutil.copyfileobj(request.stream, file)
            key = lobby.add_model(path / inside)
        except RequestEntityTooLarge:
            raise RequestEntityTooLarge(
                f"{name} is larger than the limit of {MAX_UPLOAD_BYTES / 2**20:g} MiB."
            ) from None
        except SeveralModelsError as error:
            problem = f"{name} holds several models. Choose one."
            return {"error": problem, "choices": error.choices[:_MOST_CHOICES]}, 400
        except UserError as error:
            raise BadRequest(str(error).replace(str(path), name)) from None
    return describe_model(key, f"{name}/{inside}".rstrip("/"), lobby.searcher(key)), 201
