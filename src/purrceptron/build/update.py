"""Bring the installed package's lessons into a course, around the instructor's edits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version

from purrceptron.build.obstacles import Obstacles, has_submissions
from purrceptron.build.renew import (
    Digests,
    Files,
    Record,
    Renewal,
    fingerprints,
    first_release,
    read_files,
    replace_files,
)
from purrceptron.build.settle import LR_UTILS, settle_releases
from purrceptron.build.workspace import WELCOME
from purrceptron.course import Course, Problem
from purrceptron.course.files import digest_of, files_in, write_files
from purrceptron.course.master import (
    GLOSSARY,
)
from purrceptron.recover.identify import lessons_in
from purrceptron.selfcheck.lesson import Lesson

RECORD = ".packaged.json"
_VERSION = "version"  # the record's one entry that is not a file's


def record_new_course(course: Course, files: Files) -> None:
    ours = {n: c for n, c in files.items() if n.startswith(("source/", "datasets/"))}
    ours |= {name: files[name] for name in (LR_UTILS, GLOSSARY)}
    Record(course.root / RECORD, fingerprints(ours) | {_VERSION: version("purrceptron")}).save()


def update_course(
    course: Course, package: Course, wanted: Sequence[str], is_dry_run: bool
) -> Iterator[str]:
    """Says what it does, as it goes."""
    named = sorted(package.lessons(wanted)) if wanted else []  # a lender before its borrowers
    _read_record(course, package)  # a course that is not ours does not even get a lock
    with course.lock():
        record = replace(_read_record(course, package), is_dry_run=is_dry_run)
        record.digests[_VERSION] = version("purrceptron")
        glossaries = {
            record.digests.get(GLOSSARY, ""),
            digest_of((package.root / GLOSSARY).read_bytes()),
        }
        update = _Update(course, package, record, named)
        yield from update.common_files()
        for name in named or package.lessons():
            yield from update.lesson(name)
        if not is_dry_run:
            record.save()
            yield from settle_releases(course, update.renewed, glossaries)


def _read_record(course: Course, package: Course) -> Record:
    path = course.root / RECORD
    if not path.exists():
        first = {name: digest for name, digest in first_release().items() if name != WELCOME}
        if _has_any_of_ours(course, package, first):
            return Record(path, first)
        raise Problem(
            "This course has none of Purrceptron's lessons, so there is nothing to update. "
            "To get them, make a second course with `purrceptron init DIR`."
        )
    try:
        record = Record.read(path)
    except ValueError as error:
        raise Problem(f"{path} is damaged ({error}). Restore it, or else delete it.") from None
    last, installed = record.digests.get(_VERSION, "0"), version("purrceptron")
    if _numbers(last) > _numbers(installed):
        raise Problem(
            f"This course's lessons are from purrceptron {last}, and {installed} is installed. "
            "Upgrade the package first; nothing was changed."
        )
    return record


def _has_any_of_ours(course: Course, package: Course, first: Digests) -> bool:
    def contents(each: Course) -> set[str]:
        files = {
            f"{n}/{p}": c for n in package.lessons() for p, c in read_files(each.source(n)).items()
        }
        if (each.root / LR_UTILS).is_file():
            files[LR_UTILS] = (each.root / LR_UTILS).read_bytes()
        return set(fingerprints(files).values())

    return bool(contents(course) & {*first.values(), *contents(package)})


def _numbers(release: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", release)[:3]]


@dataclass
class _Update:
    course: Course
    package: Course
    record: Record
    named: list[str]
    renewed: list[str] = field(default_factory=list)

    def common_files(self) -> Iterator[str]:
        drawn = [f"datasets/drawn/{n}" for n in files_in(self.package.root / "datasets/drawn")]
        pair = [name for name in drawn if name.endswith(".h5")]  # never one half alone
        for names in ([LR_UTILS], [GLOSSARY], pair, *([n] for n in drawn if n not in pair)):
            fresh = {name: (self.package.root / name).read_bytes() for name in names}
            copied = {n: digest for n, digest in self.record.digests.items() if n in names}
            renewal = Renewal.of(self.course.root, fresh, copied)
            if not (renewal.edited and renewal.changed):
                self.record.renew("", renewal)
                for name in sorted(renewal.behind):
                    is_there = name in copied and name not in renewal.missing
                    yield f"{'Updated' if is_there else 'Added'} {name}."
            elif names == [LR_UTILS]:
                raise Problem(
                    f"You have edited {LR_UTILS}, and the newer lessons need the newer one. Rename "
                    "yours, run this again, and then carry your edits over. Nothing was changed."
                )
            else:
                edited = ", ".join(sorted(renewal.edited))
                yield f"Kept your {edited}. For the newer one, rename yours and run this again."

    def lesson(self, name: str) -> Iterator[str]:
        folder, prefix = self.course.source(name), f"source/{name}/"
        copied, is_there = self.record.under(prefix), bool(files_in(folder))
        fresh = read_files(self.package.source(name))
        renewal = Renewal.of(folder, fresh, copied if is_there else {})
        obstacles = Obstacles(
            self.course, self.package, self.named, self.renewed, self.record.is_dry_run
        )
        if copied and not is_there and name not in self.named:
            yield (
                f"Left out {name}, which you removed or renamed. "
                f"`purrceptron update {name}` brings it back."
            )
        elif not copied and files_in(folder).keys() - fresh.keys() and renewal.behind:
            yield f"Kept {name}, which is your own. To get ours too, rename yours."
        elif not renewal.changed:
            return
        elif not (renewal.behind or renewal.edited):  # a run was killed just before its end
            self.record.renew(prefix, renewal)
        elif obstacle := obstacles.to(name, renewal):
            yield f"{'Kept' if is_there else 'Left out'} {name}: {obstacle}"
        else:
            yield from self._renew(name, renewal, is_there)

    def _renew(self, name: str, renewal: Renewal, is_there: bool) -> Iterator[str]:
        course, release = self.course, self.course.release(name)
        earlier = ""
        if not self.record.is_dry_run:
            earlier = f" The earlier one is in {_keep(course, name)}." if is_there else ""
            fresh = read_files(self.package.release(name))
            given = {n for old in lessons_in([release]) for n in _released_names(old)}
            replace_files(release, fresh, (given & files_in(release).keys()) - fresh.keys())
        self.record.renew(f"source/{name}/", renewal)
        self.renewed.append(name)
        yield f"Updated {name}.{earlier}" if is_there else f"Added {name}."
        if has_submissions(course, name):
            yield f"  Next: `purrceptron grade {name}`. Marks and comments stay."
        elif (course.root / f"{name}.zip").exists():
            yield f"  {name}.zip is the earlier lesson. Next: `purrceptron handout {name}`."


def _released_names(lesson: Lesson) -> list[str]:
    return [*lesson.files, *(f"{name}.ipynb" for name in lesson.notebooks)]


def _keep(course: Course, name: str) -> str:
    """Named by content, so that a second run cannot write over the first one's."""
    files = {
        f"{step}/{name}/{path}": content
        for step in ("source", "release")
        for path, content in read_files(course.place(step, ".", name)).items()
    }
    folder = course.private("earlier") / f"{name}-{digest_of(b''.join(files.values()))[:8]}"
    write_files(files, folder)
    return str(folder.relative_to(course.root))
