"""Keeps the C library from giving back the memory that every learning step needs again."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -2, -3, -4  # from glibc's malloc.h
_MEGABYTE = 2**20
_KEEPING = {_TRIM_THRESHOLD: 256 * _MEGABYTE, _TOP_PAD: 64 * _MEGABYTE, _MMAP_MAX: 0}
# Its defaults, with the two thresholds where it would have raised them by itself
_USUAL = {
    _TRIM_THRESHOLD: 64 * _MEGABYTE,
    _TOP_PAD: _MEGABYTE // 8,
    _MMAP_THRESHOLD: 32 * _MEGABYTE,
    _MMAP_MAX: 65536,
}


@contextmanager
def reusing_freed_memory() -> Iterator[None]:
    """glibc maps each block of over 32 MB anew, and its page faults can take a third of a step."""
    _set(_KEEPING)
    try:
        yield
    finally:
        _set(_USUAL)


def _set(options: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc":
        for option in options.items():
            ctypes.CDLL(None).mallopt(*option)
