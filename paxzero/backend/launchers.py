"""Reads a process's place in a run from the variables that Slurm or Open MPI have set."""

import re
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings

# The number of processes, this one's among them, and this one's on its own host
_VARIABLES = {
    "slurm": ("SLURM_NTASKS", "SLURM_PROCID", "SLURM_LOCALID"),
    "mpi": ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"),
}
_JOB_VARIABLES = ("SLURM_JOB_ID", "SLURM_STEP_ID", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid")
_PORTS = range(61440, 65536)


class Place(NamedTuple):
    """Where one process stands in a run."""

    coordinator: str  # HOST:PORT
    num_processes: int
    process_id: int
    local_device_ids: list[int] | None = None  # None for all that the process can see


def place_from_launcher(settings: TrainSettings, variables: Mapping[str, str]) -> Place:
    """For --cluster. The flags that are given overrule the launcher."""
    names = _VARIABLES[str(settings.cluster)]
    if missing := [name for name in names if not variables.get(name, "").isdecimal()]:
        raise UserError(
            f"--cluster {settings.cluster} needs {missing[0]}, which is not set. Start the command "
            "with srun or mpirun, or give --coordinator, --num-processes and --process-id instead."
        )
    count, number, on_its_host = (int(variables[name]) for name in names)
    job = " ".join(variables.get(name, "") for name in _JOB_VARIABLES)
    port = _PORTS[zlib.crc32(job.encode()) % len(_PORTS)]
    # With --gpus-per-task, each process is shown only its own GPUs, numbered from 0.
    visible = variables.get("CUDA_VISIBLE_DEVICES")
    has_its_own = "SLURM_GPUS_PER_TASK" in variables or (visible and "," not in visible)
    return Place(
        settings.coordinator or f"{_first_host(str(settings.cluster), variables)}:{port}",
        settings.num_processes or count,
        number if settings.process_id is None else settings.process_id,
        None if has_its_own else [on_its_host],
    )


def _first_host(launcher: str, variables: Mapping[str, str]) -> str:
    """That of process 0."""
    if launcher == "slurm":
        # As in node7, node7,node9 and node[07-09,12]-ib
        nodes = variables.get("SLURM_STEP_NODELIST", "")
        host = re.sub(r"\[(\d+)[^]]*]", r"\1", nodes).partition(",")[0]
        is_alone = variables.get("SLURM_STEP_NUM_NODES") == "1"
    else:
        # Open MPI 4 gives mpirun's address, and Open MPI 5 none.
        address = re.search(r"tcp://([\d.]+)", variables.get("OMPI_MCA_orte_hnp_uri", ""))
        host = address[1] if address else ""
        is_alone = variables.get("OMPI_COMM_WORLD_LOCAL_SIZE") == variables["OMPI_COMM_WORLD_SIZE"]
    if not (host or is_alone):
        raise UserError(
            f"--cluster {launcher} cannot tell on which host process 0 runs. Add --coordinator "
            "HOST:PORT, with that host's address and a free port."
        )
    return "127.0.0.1" if is_alone else host
