"""Whose is each file in a download from Canvas, from Moodle, or of plain folders?"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from purrceptron.course.collected import Lms
from purrceptron.course.files import is_litter
from purrceptron.lms.entries import Entry
from purrceptron.lms.filenames import Claim, read_name, read_names

# A loose file of another kind is more likely a list or a note than a student's work.
_HANDED_IN = {".ipynb", ".zip", ".py", ".pdf", ".html", ".docx", ".rar", ".7z"}


@dataclass(frozen=True, slots=True)
class Upload:
    """What one student handed in."""

    lms: Lms
    lms_id: str | None
    name: str
    entries: list[Entry]
    late: bool = False
    attachment: int = 0  # Canvas numbers the files in order of arrival
    full_name: str = ""  # these two from Moodle's worksheet, if it was given
    email: str = ""

    @property
    def anonymous(self) -> bool:
        return (self.lms_id or "").startswith("anon_")


@dataclass(frozen=True)
class Sorter:
    lesson: str
    lessons: Collection[str]
    students: Collection[str]  # the ids already in use
    download: str  # its name, which a folder that was zipped has too
    source: Lms | None = None  # the instructor's word, which overrules the guess

    def sort(self, entries: list[Entry]) -> tuple[list[Upload], list[str]]:
        """The uploads, and the names of the files that belong to nobody."""
        entries = [each for each in entries if each.name and not is_litter(_top(each))]
        while inside := self._unwrapped(entries):
            entries = inside
        claims = self._claims(entries)
        if any(claims) or self.source in ("canvas", "moodle"):
            return _by_lms_id(entries, claims)
        return self._by_name(entries)

    def holds_a_class(self, upload: Upload, paths: Collection[str]) -> bool:
        """Whether a plain folder or zip is a section or a whole download, not one student."""
        if upload.lms != "folder" or upload.name in self.students:
            return False
        parts = {part for path in paths if path.endswith(".ipynb") for part in path.split("/")}
        claims = read_names([part + "/" for part in parts], self.source)
        if len({claim.lms_id for claim in claims if claim}) > 1:
            return True
        inside = [Entry(path) for path in paths]
        while len({_top(each) for each in inside}) == 1 and "/" in inside[0].name:
            inside = [_below_top(each) for each in inside]
        names = self._names(inside)
        return sum(n in self.students for n in names) > 1 or (len(names) > 2 and "" not in names)

    def _claims(self, entries: list[Entry]) -> list[Claim | None]:
        """What each name says, or nothing if the names only happen to look like Canvas's."""
        claims = read_names([each.name for each in entries], self.source)
        if self.source:
            return claims
        canvas = {(each.lms_id, each.name) for each in claims if each and each.lms == "canvas"}
        unclaimed = (each for each, claim in zip(entries, claims, strict=True) if not claim)
        rest = {_top(each) for each in unclaimed if _is_work(each)}
        # In s01_2026_10_lab.ipynb and s02_2026_10_lab.ipynb, 2026 is nobody's id.
        ids = {lms_id for lms_id, _ in canvas}
        if len(canvas) >= 2 * len(ids) or len(rest) > 2 * len(canvas):
            return [each if each and each.lms == "moodle" else None for each in claims]
        return claims

    def _unwrapped(self, entries: list[Entry]) -> list[Entry]:
        """The contents of a folder that holds the whole class, or nothing."""
        folders = {_top(each) for each in entries if "/" in each.name}
        loose = [each for each in entries if "/" not in each.name]
        claimed = any(read_name(each.name, self.source) for each in entries)
        if len(folders) != 1 or self._names(loose) or claimed:
            return []
        (top,) = folders
        if top in self.students or top in ("", ".."):
            return []
        inside = [_below_top(each) for each in entries if "/" in each.name]
        inside = [each for each in inside if each.name and not is_litter(_top(each))]
        names = self._names(inside) - {""}
        subfolders = {_top(each) for each in inside if "/" in each.name}
        wraps = (
            len(names) > 1
            or any(name in self.students for name in names)
            or (top == self.download and names & subfolders)
            or any(self._claims(inside))
            or self._without_lesson(top).lower() in ("", "submissions", "submitted")
        )
        return inside + loose if wraps and inside else []

    def _by_name(self, entries: list[Entry]) -> tuple[list[Upload], list[str]]:
        owned: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            owned[self._name(entry)].append(entry)
        uploads, strays = [], []
        for name, theirs in owned.items():
            if name not in ("", "..") and (name in self.students or any(map(_is_work, theirs))):
                files = [_below_top(each) if "/" in each.name else each for each in theirs]
                uploads.append(Upload("folder", None, name, self._of_this_lesson(files)))
            else:
                strays += [each.name for each in theirs if each.source]
        return uploads, strays

    def _of_this_lesson(self, entries: list[Entry]) -> list[Entry]:
        """nbgrader's own layout has a folder for each lesson inside the student's."""
        inside = [_below_top(each) for each in entries if each.name.startswith(self.lesson + "/")]
        return inside + [e for e in entries if _top(e) not in self.lessons] if inside else entries

    def _names(self, entries: Iterable[Entry]) -> set[str]:
        """The names on top of the notebooks and zips; "" for one that is named after a lesson."""
        return {self._name(e) for e in entries if e.name.lower().endswith((".ipynb", ".zip"))}

    def _name(self, entry: Entry) -> str:
        top = _top(entry)
        if "/" not in entry.name and top not in self.students:
            top = re.sub(r"(\.ipynb)?\.[A-Za-z0-9]+$", "", top)
        return top if top in self.students else self._without_lesson(top)

    def _without_lesson(self, name: str) -> str:
        for lesson in self.lessons:
            before, found, after = name.partition(lesson)
            if found and not before and re.fullmatch(r"[-_ ]*(Copy)?\(?[0-9]?\)?", after):
                return ""
            if found and lesson == self.lesson and not (before and after):
                return before.rstrip("-_ ") + after.lstrip("-_ ")
        return name


def _by_lms_id(entries: list[Entry], claims: list[Claim | None]) -> tuple[list[Upload], list[str]]:
    owned: dict[tuple[Lms, str, str], list[tuple[Claim, Entry]]] = defaultdict(list)
    strays = []
    for entry, claim in zip(entries, claims, strict=True):
        if claim:
            owned[claim[:3]].append((claim, replace(entry, name=claim.file)))
        elif entry.source:
            strays.append(entry.name)
    uploads = [
        Upload(
            *owner,
            entries=[entry for _, entry in theirs],
            late=any(claim.late for claim, _ in theirs),
            attachment=max(claim.attachment for claim, _ in theirs),
        )
        for owner, theirs in owned.items()
    ]
    return uploads, strays


def _is_work(entry: Entry) -> bool:
    suffixes = {each.lower() for each in PurePosixPath(entry.name).suffixes}
    return "/" in entry.name or bool(entry.refusal or suffixes & _HANDED_IN)


def _top(entry: Entry) -> str:
    return entry.name.partition("/")[0]


def _below_top(entry: Entry) -> Entry:
    return replace(entry, name=entry.name.partition("/")[2])
