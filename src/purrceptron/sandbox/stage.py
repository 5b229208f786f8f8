"""The temporary folder in which children run, laid out as a course is when nbgrader grades it."""

import os
import py_compile
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from purrceptron.course.files import write_files

_FILE_COST = 100_000  # copying any file takes as long as this many bytes do
_Listing = dict[str, tuple[int, ...]]


class Stage:
    """A child's folder lies as deep as autograded/<student>/<lesson>, so relative paths hold."""

    def __init__(
        self, root: Path, files: Mapping[str, bytes], linked: Collection[str], copy_mb: float
    ) -> None:
        """A child gets its own copy of the files, apart from the `linked` ones, which it can only
        read. If the copies would take more than `copy_mb`, all are linked."""
        self.root, self.shared = root, root / "lesson"
        self.shared.mkdir()
        write_files(files, self.shared)
        self.copied = {name: content for name, content in files.items() if name not in linked}
        if sum(len(each) + _FILE_COST for each in self.copied.values()) > copy_mb * 1e6:
            self.copied = {}
        self._compile_modules()
        self.free: list[Path] = []
        self.listings: dict[Path, _Listing] = {}  # of folders with the lesson's files alone
        self.reuses_folders = True
        self.numbers = count()

    def _compile_modules(self) -> None:
        # By hash, since a student's module of the same name may have the same size and date.
        mode = py_compile.PycInvalidationMode.CHECKED_HASH
        for path in self.shared.glob("*.py"):
            py_compile.compile(str(path), quiet=2, invalidation_mode=mode)

    def take(self, own: Mapping[str, bytes]) -> Path:
        """A folder with the lesson's files, under the student's own."""
        folder = self.free.pop() if self.free else self._new_folder()
        if folder in self.listings and not own:
            return folder
        self._empty(folder)
        for name, content in {**self.copied, **own}.items():
            # One of the student's files may stand where the lesson has a folder.
            with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                if "/" in name:
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        _link_the_rest(self.shared, folder)
        if not own:
            self.listings[folder] = dict(_listing(folder))
        return folder

    def give_back(self, folder: Path) -> None:
        """Folders are used again, since the rules that confine a child to one are costly."""
        with suppress(OSError, RecursionError):
            if not self.reuses_folders:
                shutil.rmtree(folder.parent)
                return
            if not self._is_untouched(folder):
                self._empty(folder)
            self.free.append(folder)

    def _is_untouched(self, folder: Path) -> bool:
        """Few children write anything, and looking is much quicker than laying out anew."""
        if dict(_listing(folder)) != self.listings.get(folder):
            return False
        # A write through mmap need not change a file's times.
        return all((folder / name).read_bytes() == each for name, each in self.copied.items())

    def _empty(self, folder: Path) -> None:
        self.listings.pop(folder, None)
        for entry in os.scandir(folder):
            remove = shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink
            remove(entry.path)

    def _new_folder(self) -> Path:
        folder = self.root / "autograded" / str(next(self.numbers)) / "work"
        folder.mkdir(parents=True)
        return folder


def _listing(folder: Path | str) -> Iterator[tuple[str, tuple[int, ...]]]:
    for entry in os.scandir(folder):
        status = entry.stat(follow_symlinks=False)
        times = status.st_mtime_ns, status.st_ctime_ns
        yield entry.path, (status.st_mode, status.st_ino, status.st_size, *times)
        if entry.is_dir(follow_symlinks=False):
            yield from _listing(entry.path)


def _link_the_rest(shared: Path, folder: Path) -> None:
    for entry in os.scandir(shared):
        here = folder / entry.name
        if here.is_dir() and entry.is_dir():
            _link_the_rest(Path(entry), here)
        elif not here.exists():
            link(Path(entry), here)


def link(target: Path, path: Path) -> None:
    if os.name == "posix":
        path.symlink_to(target)
    elif target.is_dir():  # Windows makes links only for administrators
        shutil.copytree(target, path)
    else:
        shutil.copy(target, path)
