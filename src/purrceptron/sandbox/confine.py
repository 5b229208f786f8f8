"""Take away a process's rights, for good: Landlock for files, seccomp for the rest."""

import ctypes
import errno
import os
import signal
import site
import socket
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from purrceptron.course import PACKAGE
from purrceptron.course.limits import Limits

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /etc/mime.types /sys/devices/system/cpu /dev/urandom
"""
_PROGRAMS = "/bin /usr /etc/alternatives /etc/fonts"
_NAMES_AND_CERTIFICATES = """
    /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf /etc/services /etc/ssl/certs
    /etc/ssl/openssl.cnf /etc/pki/tls/certs /usr/share/ca-certificates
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
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group sendfile flock msync
    epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom getsockname
"""
# Not setsid or setpgid, so that all of them end with the child's process group.
_FOR_PROCESSES = """
    clone fork vfork execve wait4 waitid arch_prctl set_tid_address getpgrp getpgid getgroups
    getresuid getresgid close_range link linkat fadvise64 rt_sigsuspend sendmsg recvmsg
"""
_FOR_NETWORK = "connect bind getpeername getsockopt setsockopt shutdown sendmsg recvmsg sendmmsg"
_CLONE_THREAD = 0x10000
_SOCKET_TYPE = 0xF  # the other bits are flags


def obstacle() -> str:
    """Why this system cannot confine code. Empty if it can."""
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return "that takes Linux, with fork"
    try:
        from py_landlock import get_abi_version

        get_abi_version()
        _system_call_filter(Limits())
    except Exception as error:
        return f"that takes Landlock (Linux 5.13 or later) and libseccomp: {error}"
    return ""


def die_with_parent() -> None:
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)


class Rules:
    """Made once in the server, so that a child only has to switch them on."""

    def __init__(self, limits: Limits, readable: list[Path], secrets: list[Path]) -> None:
        self.limits, self.readable, self.secrets = limits, readable, secrets
        self.system_calls = _system_call_filter(limits)
        self.rulesets: dict[Path, Any] = {}

    def prepare(self, folder: Path) -> None:
        if folder not in self.rulesets:
            self.rulesets[folder] = self._ruleset(folder)

    def enforce(self, folder: Path) -> None:
        """Confine this process, with this folder as its own."""
        from py_landlock import restrict_self
        from py_landlock.prctl import set_no_new_privs

        set_no_new_privs()
        restrict_self(self.rulesets[folder], None)
        for ruleset in self.rulesets.values():
            os.close(ruleset)
        self.system_calls.load()

    def _ruleset(self, folder: Path) -> Any:
        from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr, abi, add_rule, landlock_sys

        version = landlock_sys.get_abi_version()
        supported = abi.get_supported_fs(version)
        # What older kernels lack (TCP, signals, truncation) is closed by seccomp too.
        handled = RulesetAttr(handled_access_fs=supported, scoped=abi.get_supported_scope(version))
        if not self.limits.allow_network:
            handled.handled_access_net = abi.get_supported_net(version)
        ruleset = landlock_sys.create_ruleset(handled)
        for_files = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.EXECUTE | AccessFs.TRUNCATE
        for path, access in self._grants(folder):
            access &= supported if path.is_dir() else supported & for_files
            if access:
                descriptor = os.open(path, os.O_PATH)
                add_rule(ruleset, PathBeneathAttr(allowed_access=access, parent_fd=descriptor))
                os.close(descriptor)
        return ruleset

    def _grants(self, folder: Path) -> Iterator[tuple[Path, Any]]:
        from py_landlock import AccessFs as Fs

        read = Fs.READ_FILE | Fs.READ_DIR
        write = read | Fs.WRITE_FILE | Fs.TRUNCATE | Fs.MAKE_REG | Fs.MAKE_DIR | Fs.REFER
        write |= Fs.REMOVE_FILE | Fs.REMOVE_DIR
        libraries, others = _libraries(), []
        if self.limits.allow_network:
            others += _NAMES_AND_CERTIFICATES.split()
        if self.limits.allow_processes:
            others += [*_PROGRAMS.split(), f"{sys.prefix}/pyvenv.cfg"]
            others += [f"{prefix}/bin" for prefix in (sys.prefix, sys.base_prefix)]
            read, write = read | Fs.EXECUTE, write | Fs.EXECUTE
            yield from ((path, write) for path in _existing(["/dev/shm"]))
        yield from ((path, Fs.READ_DIR) for path in libraries)
        granted = [*libraries, *_existing(others), *self.readable]
        yield from ((path, read) for path in _without(self.secrets, granted))
        yield Path(os.devnull), Fs.READ_FILE | Fs.WRITE_FILE | Fs.TRUNCATE
        yield folder, write


def _libraries() -> list[Path]:
    """What Python needs to read in order to import."""
    paths = sysconfig.get_paths()
    folders = [paths["stdlib"], paths["platstdlib"], os.path.join(sys.base_prefix, "lib")]
    packages = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    return _existing([*_SYSTEM.split(), *folders, *site.getsitepackages(), *packages, str(PACKAGE)])


def _existing(paths: Iterable[str]) -> list[Path]:
    return list({Path(each).resolve() for each in paths if os.path.exists(each)})


def _without(secrets: list[Path], paths: Iterable[Path]) -> Iterator[Path]:
    """The same ground without the secrets. Landlock can only allow, so it must be walked."""
    for path in paths:
        if path in secrets:
            continue
        if any(path in secret.parents for secret in secrets):
            yield from _without(secrets, (each for each in path.iterdir() if not each.is_symlink()))
        else:
            yield path


def _system_call_filter(limits: Limits) -> Any:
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
    for name in ("GETFD", "SETFD", "GETFL", "DUPFD", "DUPFD_CLOEXEC", "GETLK", "SETLK"):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{name}")))
    for name in ("FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD", "TCGETS"):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, name)))
    rules.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))  # reading limits, and not setting them
    # For asyncio. A stream's two ends reach nothing but each other.
    rules.add_rule(ALLOW, "socketpair", Arg(1, MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM))
    # clone3 hides its flags, so the C library is sent back to clone.
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    if limits.allow_processes:
        for name in _FOR_PROCESSES.split() + ["kill"] * _can_scope_signals():
            rules.add_rule(ALLOW, name)
    else:
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    if limits.allow_network:
        for name in _FOR_NETWORK.split():
            rules.add_rule(ALLOW, name)
        for family in (socket.AF_INET, socket.AF_INET6):
            rules.add_rule(ALLOW, "socket", Arg(0, EQ, family))
    return rules


def _can_scope_signals() -> bool:
    """Whether Landlock keeps a child's signals among its own descendants (Linux 6.12)."""
    from py_landlock import abi, get_abi_version

    return bool(abi.get_supported_scope(get_abi_version()))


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
        resource.setrlimit(kind, (value, value))
