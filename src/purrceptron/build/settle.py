"""After an update: give each release the newer common files, and name those that need a build."""

from collections.abc import Iterator
from dataclasses import replace

from purrceptron.build.renew import read_files, replace_files
from purrceptron.course import Course, Problem
from purrceptron.course.files import digest_of
from purrceptron.course.limits import Limits
from purrceptron.course.master import GLOSSARY, Master, master_digest, read_master, released
from purrceptron.selfcheck.lesson import FILE, Lesson

LR_UTILS = "lr_utils.py"


def settle_releases(course: Course, renewed: list[str], glossaries: set[str]) -> Iterator[str]:
    """`glossaries` are the digests of those that came from a package."""
    stale = []
    for name in course.lessons():
        if not (course.release(name) / FILE).is_file():
            continue  # a draft
        try:
            master = read_master(course, name)
            _renew_common_files(course, master, glossaries)
            lesson = released(course, master)
            if name in renewed and Limits.of(course, lesson).as_released() != lesson.limits:
                stale.append(name)
        except (Problem, ValueError, KeyError, TypeError):
            stale.append(name)
    if stale:
        yield (
            "Some releases do not match this course's sources or settings. "
            f"Next: `purrceptron build {' '.join(stale)}`."
        )


def _renew_common_files(course: Course, master: Master, glossaries: set[str]) -> None:
    """A new lr_utils.py would make every release stale. This spares them a build, so that the
    notebooks that students were handed stay as they are."""
    folder = course.release(master.name)
    files, fresh = read_files(folder), {}
    is_ours = GLOSSARY in files and digest_of(files[GLOSSARY]) in glossaries
    if is_ours and not (course.source(master.name) / GLOSSARY).exists():
        fresh[GLOSSARY] = (course.root / GLOSSARY).read_bytes()
    if LR_UTILS in files and LR_UTILS in master.files:
        as_built = master_digest(
            course, replace(master, files=master.files | {LR_UTILS: files[LR_UTILS]})
        )
        if Lesson.read(folder).source_digest == as_built:
            fresh[LR_UTILS] = master.files[LR_UTILS]
            fresh[FILE] = files[FILE].replace(as_built.encode(), master.digest.encode())
    replace_files(folder, {n: c for n, c in fresh.items() if c != files[n]}, set())
