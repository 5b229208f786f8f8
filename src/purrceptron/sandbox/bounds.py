"""Bounds on a child, confined or not: its life, its memory and its files."""

import ctypes
import signal
import sys


def die_with_parent() -> None:
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)


def limit_resources(memory_bytes: float, file_bytes: float) -> None:
    import resource

    limits = {
        resource.RLIMIT_AS: memory_bytes,
        resource.RLIMIT_FSIZE: file_bytes,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: 1024,
    }
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = int(wanted if ceiling < 0 else min(wanted, ceiling))
        try:
            resource.setrlimit(kind, (value, value))
        except ValueError:
            # macOS may refuse to limit memory.
            if sys.platform != "darwin" or kind != resource.RLIMIT_AS:
                raise
