"""Memory that was freed during training is used again."""

import platform

import pytest

from helpers import ROOT, run_python

_COUNT_PAGE_FAULTS = """
import resource
from paxzero.backend.allocator import reusing_freed_memory

def faults():
    bytearray(40 * 2**20)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    bytearray(40 * 2**20)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

usual = faults()
with reusing_freed_memory():
    assert faults() < usual / 4, usual
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc needs it")
def test_a_large_block_is_not_mapped_anew():
    assert run_python("-c", _COUNT_PAGE_FAULTS, cwd=ROOT) == (0, "")
