"""How a long-running process behaves."""

import ctypes
import gc
import os
import resource
import signal
import sys
from contextlib import suppress

_PR_SET_PDEATHSIG, _M_ARENA_MAX = 1, -8
OPEN_FILES = 10_240  # the most that macOS allows
YOUNG_OBJECTS = 100_000


def calm_collector() -> None:
    """A batch makes many tuples and no cycles; at Python's default, the collector keeps walking
    them, and the imported modules too."""
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)


def die_with_parent(parent: int) -> None:
    """Linux only. Elsewhere, children outlive a parent that is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # it died before the kernel was told to watch it
        os._exit(1)


def release_memory() -> None:
    """Hand freed memory back to the system. glibc keeps it after large, short-lived work."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def share_one_heap() -> None:
    """Before any thread starts. glibc would give each a heap, which keeps its peak of memory."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def take_turns() -> None:
    """Before any thread starts, on Linux. A thread that is woken then waits for a free core.

    Else it stops the one that woke it, only to wait for the GIL. That costs an eighth of the reads.
    """
    if sys.platform == "linux":
        with suppress(OSError):  # a sandbox may forbid it
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def allow_open_files() -> None:
    """Each mapped file holds a descriptor, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard % 2**63, OPEN_FILES)), hard))
