"""Keeps the buffers of one batch for the next."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_buffers() -> None:
    """For a process of our own; a library leaves its host's allocator alone.

    glibc hands each large buffer back to the kernel, which clears it anew for the next batch: a
    tenth of a worker's time. One arena for all threads lets them reuse each other's buffers.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 << 20)
        mallopt(_TRIM_THRESHOLD, 128 << 20)
        mallopt(_ARENA_MAX, 1)
