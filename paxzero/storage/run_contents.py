"""Reads, in one go, all that resuming needs to know about a run folder."""

from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.storage.files import NewerFormatError
from paxzero.storage.model_files import StoredModel, read_model
from paxzero.storage.records import RunRecord
from paxzero.storage.run_folder import RunFolder


class RunContents(NamedTuple):
    """What a folder holds. It need not exist."""

    folder: RunFolder
    record: RunRecord | None
    has_metrics: bool
    iterations: list[int]  # oldest first, damaged or not
    damaged: dict[int, str]  # what is wrong with each one after `newest_whole`, newest first
    newest_whole: StoredModel | None  # with its training state, if it has one


def read_contents(folder: RunFolder, known: StoredModel | None = None) -> RunContents:
    """A model that is `known` is not read again."""
    record, iterations = folder.read_record(), folder.iterations()
    damaged, newest_whole = dict[int, str](), None
    for iteration in reversed(iterations):
        path = folder.weights_path(iteration)
        try:
            model = known if known and known.source == path else read_model(path, with_state=True)
            if model.state is None and folder.state_path(iteration).exists():
                raise UserError(f"{model.why_no_state}.")
        except NewerFormatError:
            raise
        except UserError as error:
            damaged[iteration] = str(error)
        else:
            newest_whole = model
            break
    has_metrics = folder.metrics_path.exists()
    return RunContents(folder, record, has_metrics, iterations, damaged, newest_whole)
