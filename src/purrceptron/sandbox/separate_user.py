"""The way for root without Landlock: each child becomes a user of its own, under seccomp.

File modes then decide what it can reach. So the secrets must be closed to other users, Python
must be open to them, and what a child leaves in the folders that all users share must be removed.
"""

import os
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from purrceptron.course import Problem
from purrceptron.course.limits import Limits
from purrceptron.sandbox.bounds import die_with_parent
from purrceptron.sandbox.libraries import existing, python_libraries
from purrceptron.sandbox.seccomp import system_call_filter

# Far above any account. With a process's id added, it is that process's alone.
_FIRST_ID = 0x7000_0000
_SHARED = "/tmp /var/tmp /var/crash /run/lock /dev/shm /dev/mqueue"
_WHY = "Without Landlock it runs as another user"


class SeparateUser:
    def __init__(
        self, stage: Path, limits: Limits, readable: list[Path], secrets: list[Path]
    ) -> None:
        self.stage, self.readable = stage, readable
        self.libraries = python_libraries()
        self.secrets = _with_links(secrets, readable)
        self.shared = existing([*_SHARED.split(), tempfile.gettempdir()])
        self.group = _FIRST_ID + os.getpid()  # only this server's children can enter its stage
        self.system_calls = system_call_filter(limits, may_signal=True, may_set_umask=False)
        self.is_stage_open = False

    def prepare(self, folder: Path) -> None:
        """Whatever the umask, a child can read the lesson's files and reach its folder."""
        if not self.is_stage_open:
            for path in _below(self.stage):
                if not path.is_symlink():
                    path.chmod(0o755 if path.is_dir() else 0o644)
            self.is_stage_open = True
        folder.parent.chmod(0o711)

    def enforce(self, folder: Path) -> None:
        user = _FIRST_ID + os.getpid()
        os.chown(self.stage, -1, self.group)
        self.stage.chmod(0o710)
        folder.chmod(0o700)
        for path in (folder, *_below(folder)):
            os.chown(path, user, self.group, follow_symlinks=False)
        os.umask(0o077)
        os.setgroups([])
        os.setresgid(self.group, self.group, self.group)
        os.setresuid(user, user, user)
        die_with_parent()  # a change of user cancels it
        self._check_modes()
        self.system_calls.load()

    def _check_modes(self) -> None:
        """The kernel is asked, since on some shared disks the modes that show are not enforced."""
        for path in self.libraries:
            if not os.access(path, os.R_OK | os.X_OK):
                raise Problem(
                    f"{_WHY}, who cannot read {path}. Install Python and purrceptron where every "
                    "user can, such as /opt, and outside the course folder."
                )
        for path in self.secrets:
            if any(os.access(path, right) for right in (os.R_OK, os.W_OK, os.X_OK)):
                if any(library.is_relative_to(path) for library in self.libraries):
                    raise Problem(
                        f"{_WHY}, who must read the code in {path} and could read the solutions "
                        "there. Install purrceptron outside it, with `pip install .`."
                    )
                raise Problem(f"{_WHY}, who could reach {path}. Run `chmod go-rwx {path}`.")
        for path in self.readable:
            if not os.access(path, os.R_OK):
                raise Problem(
                    f"{_WHY}, who cannot read {path}. Keep TMPDIR, and what "
                    "c.Purrceptron.readable lists, where every user can reach them."
                )

    def clear_up(self, pid: int) -> None:
        """Or a process that has seen a hidden test could leave word for the next."""
        left = [path for folder in self.shared for path in _owned(folder, _FIRST_ID + pid)]
        if left:
            # rm, since shutil gives up on folders that are nested deeply.
            names = b"\0".join(map(os.fsencode, left))
            subprocess.run(["xargs", "-0", "rm", "-rf", "--"], input=names, check=True)


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in folders + files)


def _with_links(secrets: list[Path], readable: list[Path]) -> list[Path]:
    """A lesson or a student's folder may be a link to somewhere else. Outer folders come first."""
    links = []
    for folder in filter(Path.is_dir, secrets):
        links += [Path(each).resolve() for each in os.scandir(folder) if each.is_symlink()]
    return sorted({*secrets, *(each for each in links if each not in readable)})


def _owned(shared: Path, user: int) -> Iterator[str]:
    """What a user has in a shared folder, and in the shared folders inside it."""
    for entry in os.scandir(shared):
        with suppress(FileNotFoundError, NotADirectoryError):  # other programs' files come and go
            status = entry.stat(follow_symlinks=False)
            if status.st_uid == user:
                yield entry.path
            elif stat.S_ISDIR(status.st_mode) and status.st_mode & stat.S_IWOTH:
                yield from _owned(Path(entry), user)
