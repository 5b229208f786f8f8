"""Whose is each file in a download from Canvas, from Moodle, or of plain folders?"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from purrceptron.course.collected import Lms
from purrceptron.lms.entries import Entry, is_litter

_MOODLE = re.compile(
    r"(?P<name>(?:\.\./)*[^/]*?)_(?P<id>[0-9]+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)", re.S
)
_CANVAS_FILE = r"_(?:(?P<attachment>[1-9][0-9]{0,19})_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS = re.compile(
    r"(?P<up>(?:\.\./)*)(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*)" + _CANVAS_FILE,
    re.S,
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)" + _CANVAS_FILE, re.S)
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

    @property
    def anonymous(self) -> bool:
        return (self.lms_id or "").startswith("anon_")


class _Claim(NamedTuple):
    lms: Lms
    lms_id: str
    name: str
    file: str
    late: bool = False
    attachment: int = 0


@dataclass(frozen=True)
class Sorter:
    lesson: str
    lessons: Collection[str]
    students: Collection[str]  # the ids already in use
    download: str  # its name, which a folder that was zipped has too

    def sort(self, entries: list[Entry]) -> tuple[list[Upload], list[str]]:
        """The uploads, and the names of the files that belong to nobody."""
        entries = [each for each in entries if each.name and not is_litter(_top(each))]
        while inside := self._unwrapped(entries):
            entries = inside
        claims = _claims(entries)
        return _by_lms_id(entries, claims) if any(claims) else self._by_name(entries)

    def holds_a_class(self, upload: Upload, paths: Collection[str]) -> bool:
        """Whether a plain folder or zip is a section or a whole download, not one student."""
        if upload.lms != "folder" or upload.name in self.students:
            return False
        parts = {part for path in paths if path.endswith(".ipynb") for part in path.split("/")}
        if len({claim.lms_id for claim in map(_claim, (p + "/" for p in parts)) if claim}) > 1:
            return True
        inside = [Entry(path) for path in paths]
        while len({_top(each) for each in inside}) == 1 and "/" in inside[0].name:
            inside = [_below_top(each) for each in inside]
        names = self._names(inside)
        return sum(n in self.students for n in names) > 1 or (len(names) > 2 and "" not in names)

    def _unwrapped(self, entries: list[Entry]) -> list[Entry]:
        """The contents of a folder that holds the whole class, or nothing."""
        folders = {_top(each) for each in entries if "/" in each.name}
        loose = [each for each in entries if "/" not in each.name]
        if len(folders) != 1 or self._names(loose) or any(map(_claim, (e.name for e in entries))):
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
            or any(_claims(inside))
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


def _claim(name: str) -> _Claim | None:
    moodle, canvas = _MOODLE.fullmatch(name), _CANVAS.fullmatch(name)
    # The student chose the end of the name, so the earlier id is the real one.
    if moodle and not (canvas and canvas.start("id") < moodle.start("id")):
        return _Claim("moodle", moodle["id"], moodle["name"], moodle["file"])
    if found := _ANONYMOUS.fullmatch(name) or canvas:
        parts = found.groupdict("")
        file = parts.get("up", "") + parts["file"]
        attachment = int(parts["attachment"] or 0)
        return _Claim(
            "canvas", parts["id"], parts.get("name", ""), file, bool(parts["late"]), attachment
        )
    return None


def _claims(entries: list[Entry]) -> list[_Claim | None]:
    """What each entry's name says, or nothing if the names only happen to look like Canvas's."""
    claims = [_claim(each.name) for each in entries]
    canvas = {(each.lms_id, each.name) for each in claims if each and each.lms == "canvas"}
    rest = {_top(e) for e, claim in zip(entries, claims, strict=True) if not claim and _is_work(e)}
    # In s01_2026_10_lab.ipynb and s02_2026_10_lab.ipynb, 2026 is nobody's id.
    ids = {lms_id for lms_id, _ in canvas}
    if len(canvas) >= 2 * len(ids) or len(rest) > 2 * len(canvas):
        return [each if each and each.lms == "moodle" else None for each in claims]
    return claims


def _by_lms_id(entries: list[Entry], claims: list[_Claim | None]) -> tuple[list[Upload], list[str]]:
    owned: dict[tuple[Lms, str, str], list[tuple[_Claim, Entry]]] = defaultdict(list)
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
