"""Several processes that train one run: how they meet, decide together, and part."""

import json
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.backend.assumptions import relying_on
from paxzero.backend.jax_internals import process_allgather
from paxzero.backend.launchers import Place, place_from_launcher
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings, flag

_SILENCE_SECONDS = 30  # after which a process counts as dead
_MEETING_SECONDS = 300
_MESSAGE_BYTES = 2**14


class Decision(NamedTuple):
    """What must be the same in all processes, though each has its own clock and signals."""

    stop: bool
    out_of_time: bool
    progress: float


def is_leader() -> bool:
    """Is this the one process that writes to the run folder?"""
    return jax.process_index() == 0


@contextmanager
def joined(settings: TrainSettings) -> Iterator[None]:
    """Meet the other processes, if there are any. No array may exist yet."""
    if (place := _find_place(settings)) is None:
        yield
        return
    if place.process_id == 0:
        _check_can_listen(place.coordinator)
    # Gloo's thread busy-waits on a lock. SCHED_BATCH stops it from preempting the lock's holder.
    with suppress(AttributeError, OSError):  # only Linux has this policy
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    _meet(place)
    try:
        yield
    except UserError:
        jax.distributed.shutdown()  # all processes have this error; let each one print it
        raise
    jax.distributed.shutdown()


@relying_on("the options of jax.distributed")
def _meet(place: Place) -> None:
    jax.config.update("jax_enable_preemption_service", False)  # it would take SIGTERM from us
    jax.distributed.initialize(
        *place,
        cluster_detection_method="deactivate",  # it would try a cloud's metadata service
        coordinator_bind_address=place.coordinator,
        initialization_timeout=_MEETING_SECONDS,
        heartbeat_timeout_seconds=_SILENCE_SECONDS,
        shutdown_timeout_seconds=_MEETING_SECONDS,
    )


def _find_place(settings: TrainSettings) -> Place | None:
    if settings.cluster:
        return place_from_launcher(settings, os.environ)
    given = {name: getattr(settings, name) for name in Place._fields[:3]}
    missing = [flag(name) for name, value in given.items() if value is None]
    if len(missing) == len(given):
        return None
    if missing:
        raise UserError(f"A run of several processes also needs {' and '.join(missing)}.")
    if given["process_id"] >= given["num_processes"]:
        raise UserError("--process-id counts from 0, so it must be less than --num-processes.")
    return Place(**given)


def _check_can_listen(address: str) -> None:
    """Fail clearly if the coordinator's port is taken, since JAX would crash."""
    host, _, port = address.rpartition(":")
    try:
        family, *_, place = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)[0]
        socket.create_server(place, family=family).close()
    except OSError as error:
        raise UserError(
            f"Process 0 cannot listen at --coordinator {address}: {error.strerror}. Give this "
            "host's own address and a free port."
        ) from None
    # Debian resolves a host's own name to 127.0.1.1, which other hosts cannot reach.
    if str(place[0]).startswith("127.") and host not in ("localhost", place[0]):
        raise UserError(
            f"On this host {host} stands for {place[0]}, which no other host can reach. Give "
            "--coordinator an IP address."
        )


def agree(own: Decision) -> Decision:
    """Stop if any process was asked to, and go by the leader's clock."""
    if jax.process_count() == 1:
        return own
    stop, out_of_time, progress = process_allgather(np.array(own, np.float32)).T
    return Decision(bool(stop.any()), bool(out_of_time[0]), float(progress[0]))


def anyone(says_so: bool) -> bool:
    """Does any process say so?"""
    return any(_exchange(says_so))


def from_leader(value: float) -> float:
    """The leader's `value`, since devices of different kinds round differently."""
    return _exchange(value)[0]


def is_unanimous(value: str) -> bool:
    """Do all processes have the same `value`?"""
    return len(set(_exchange(value))) == 1


@contextmanager
def failing_together() -> Iterator[None]:
    """A UserError in any process's block is raised in all, so that none waits for another."""
    try:
        yield
    except UserError as error:
        _exchange(str(error)[:1000])
        raise
    for process, problem in enumerate(_exchange(None)):
        if problem:
            raise UserError(f"Process {process} stopped the run: {problem}")


def check_same(facts: Mapping[str, Any]) -> None:
    """Refuse processes that differ in any of these."""
    first, *others = _exchange(facts)
    for process, other in enumerate(others, start=1):
        for name in (name for name in first | other if first.get(name) != other.get(name)):
            raise UserError(
                f"Processes 0 and {process} differ in {name}: {first.get(name)} and "
                f"{other.get(name)}. All need the same command, packages and run folder."
            )


def _exchange(value: Any) -> list[Any]:
    """Every process's `value`, by way of JSON."""
    if jax.process_count() == 1:
        return [value]
    text = json.dumps(value).encode()
    if len(text) > _MESSAGE_BYTES:
        raise UserError(f"The settings take more than {_MESSAGE_BYTES} bytes as JSON.")
    rows = process_allgather(np.frombuffer(text.ljust(_MESSAGE_BYTES), np.uint8))
    return [json.loads(row.tobytes()) for row in rows]
