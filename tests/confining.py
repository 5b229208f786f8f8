"""Stand-ins for machines that confine differently, made in the tests' own processes."""

import errno
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from purrceptron.course import PACKAGE, PACKAGED

LANDLOCK = ("landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self")
PR_SET_SECCOMP = 22
# Folders of many files, which the grader does not need.
UNUSED = "tests typeshed locale-data playwright mypy* sklearn pandas debugpy dask distributed"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


def answering(missing=(), ignored=(), without_udp=False):
    """For `preexec_fn`: system calls that do not exist, and those that succeed and do nothing."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for names, number in ((missing, errno.ENOSYS), (ignored, 0)):
        for name in names:
            rules.add_rule(pyseccomp.ERRNO(number), name)
    if "seccomp" in ignored:  # the older way to load a filter
        rules.add_rule(pyseccomp.ERRNO(0), "prctl", pyseccomp.Arg(0, pyseccomp.EQ, PR_SET_SECCOMP))
    if without_udp:
        datagrams = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 0xF, socket.SOCK_DGRAM)
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "socket", datagrams)
    return rules.load


@contextmanager
def open_folder():
    """Every user can enter it, which is not so of pytest's own folders."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def copy_python(folder):
    """This Python may be in root's home, where no other user can read it. Gives the program."""
    name = f"python3.{sys.version_info.minor}"
    (folder / "bin").mkdir(parents=True)
    shutil.copy(os.path.realpath(sys.executable), folder / "bin" / name)
    unused = shutil.ignore_patterns("site-packages", "test", "idlelib", "*.opt-?.pyc")
    standard = sysconfig.get_path("stdlib")
    shutil.copytree(standard, folder / "lib" / name, ignore=unused, copy_function=link_or_copy)
    for library in Path(sys.base_prefix).glob("lib/libpython*.so*"):
        shutil.copy(library, folder / "lib")
    return folder / "bin" / name


def install_for_all(folder):
    """A Python with this package and its dependencies, which every user can read."""
    python = copy_python(folder / "python")
    subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    [site] = folder.glob("venv/lib/*/site-packages")
    left_out = shutil.ignore_patterns("*purrceptron*", "*.pth", *UNUSED.split())
    libraries = Path(pytest.__file__).parents[1]
    shutil.copytree(
        libraries, site, ignore=left_out, copy_function=link_or_copy, dirs_exist_ok=True
    )
    shutil.copytree(PACKAGE, site / "purrceptron")
    (site / "purrceptron/_course").mkdir(mode=0o700)
    shutil.copy(PACKAGED / "lr_utils.py", site / "purrceptron/_course")
    return folder / "venv/bin/python"
