"""Take away a process's rights, for good: Landlock for files, seccomp for the rest."""

import ctypes
import errno
import os
import signal
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /sys/devices/system/cpu /dev/urandom
"""

# All others fail with "Operation not permitted": sockets, new processes, signals, chmod, ptrace...
_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate umask brk mmap munmap mremap mprotect madvise futex set_robust_list rseq
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 sched_yield sched_getaffinity getrandom uname sysinfo getrlimit
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
"""
_CLONE_THREAD = 0x10000


def obstacle() -> str:
    """Why this system cannot confine code. Empty if it can."""
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return "that takes Linux, with fork"
    try:
        from py_landlock import get_abi_version

        get_abi_version()
        system_call_filter()
    except Exception as error:
        return f"that takes Landlock (Linux 5.13 or later) and libseccomp: {error}"
    return ""


def die_with_parent() -> None:
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)


def libraries() -> list[Path]:
    """What Python needs to read in order to import."""
    paths = sysconfig.get_paths()
    folders = [paths["stdlib"], paths["platstdlib"], os.path.join(sys.base_prefix, "lib")]
    packages = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    every = [*_SYSTEM.split(), *folders, *site.getsitepackages(), *packages]
    return list({Path(each).resolve() for each in every if os.path.exists(each)})


def around(paths: Iterable[Path], secrets: list[Path]) -> Iterator[Path]:
    """The same ground without the secrets. Landlock can only allow, so it must be walked."""
    for path in paths:
        if path in secrets:
            continue
        if any(path in secret.parents for secret in secrets):
            yield from around((each for each in path.iterdir() if not each.is_symlink()), secrets)
        else:
            yield path


def restrict_files(read: Iterable[Path], write: Path, list_only: Iterable[Path] = ()) -> None:
    from py_landlock import AccessFs, Landlock

    # Not strict, for what older kernels lack (TCP, signals, truncation) is closed by seccomp too.
    rules = Landlock(strict=False)
    for path in read:
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        rules.add_path_rule(path, access=AccessFs.READ_FILE | listing)
    rules.add_path_rule(*filter(Path.is_dir, list_only), access=AccessFs.READ_DIR)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(write).apply()


def system_call_filter() -> Any:
    """Ready to `load`."""
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.EPERM))
    for name in _ALLOWED.split():
        rules.add_rule(ALLOW, name)
    # Old Landlock lets O_TRUNC empty a file that is opened only for reading.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.TCGETS):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    rules.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))  # reading limits, and not setting them
    # Threads, but no processes. clone3 hides its flags, so the C library is sent back to clone.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    return rules


def limit_resources(memory_mb: float, file_mb: float) -> None:
    import resource

    limits = {resource.RLIMIT_FSIZE: file_mb * 2**20, resource.RLIMIT_CORE: 0}
    limits[resource.RLIMIT_NOFILE] = 256
    for kind, value in limits.items():
        resource.setrlimit(kind, (int(value), int(value)))
    limit_memory(memory_mb)


def limit_memory(memory_mb: float) -> None:
    """Cap the address space. Only Linux enforces that."""
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        wanted = int(memory_mb * 2**20)
        wanted = wanted if ceiling < 0 else min(wanted, ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (wanted, wanted))
