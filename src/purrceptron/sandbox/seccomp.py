"""The system calls that confined code may make, on Linux."""

import errno
import os
import socket
from typing import Any

from purrceptron.course.limits import Limits

# All others fail with "Operation not permitted": sockets, new processes, signals, chmod, ptrace...
_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate brk mmap munmap mremap mprotect madvise futex set_robust_list rseq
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


def system_call_filter(limits: Limits, may_signal: bool, may_set_umask: bool) -> Any:
    """Ready to `load`. `may_signal`: something else keeps a child's signals among its own."""
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.EPERM))
    for name in _ALLOWED.split():
        rules.add_rule(ALLOW, name)
    rules.add_rule(ALLOW if may_set_umask else ERRNO(0), "umask")  # libraries expect no error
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
        for name in _FOR_PROCESSES.split():
            rules.add_rule(ALLOW, name)
        if may_signal:
            rules.add_rule(ALLOW, "kill")
    else:
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    if limits.allow_network:
        for name in _FOR_NETWORK.split():
            rules.add_rule(ALLOW, name)
        for family in (socket.AF_INET, socket.AF_INET6):
            rules.add_rule(ALLOW, "socket", Arg(0, EQ, family))
    return rules
