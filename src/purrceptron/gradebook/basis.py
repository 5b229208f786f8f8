"""What a mark, or the release of held work, rests on; and whether it still stands."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from purrceptron.course.results import Result

_FORMAT = 2


class Basis(NamedTuple):
    """What staff saw of one cell."""

    work: str  # a digest of all the student's files
    part: str | None  # of the code or the answer alone; None if that could be anywhere
    score: float | None  # the grader's
    points: float
    is_held: bool

    def covers(self, now: "Basis") -> bool:
        """Whether a decision that was made on this still holds."""
        if self.points != now.points:
            return False
        if None not in (self.score, now.score) and self.score != now.score:
            return False
        if now.is_held:
            return self.is_held and self.work == now.work
        return self.work == now.work or (now.part is not None and self.part == now.part)


@dataclass
class Bases:
    """Those of one submitted notebook, by cell."""

    shown: dict[str, Basis] = field(default_factory=dict)  # what Formgrader shows now
    decided: dict[str, Basis] = field(default_factory=dict)  # for cells that wait for a review
    # Formgrader offers Resolve only beside a mark, so these cells have the grader's score as one.
    pinned: list[str] = field(default_factory=list)
    released: str = ""  # the digest of the work that staff released

    def is_pin(self, cell: str, mark: float | None, auto: float | None) -> bool:
        """Whether a pending cell's mark is only the grader's score, and none that staff gave."""
        return cell in self.pinned and mark == auto

    def as_text(self) -> str:
        return json.dumps({"format": _FORMAT, **vars(self)}, separators=(",", ":"))

    @classmethod
    def read(cls, text: str | None) -> "Bases | None":
        """None for a notebook that nbgrader graded, or that was recorded in format 1."""
        stored = json.loads(text or "{}")
        if stored.pop("format", 1) != _FORMAT:
            return None
        for name in ("shown", "decided"):
            stored[name] = {cell: Basis(*basis) for cell, basis in stored[name].items()}
        return cls(**stored)


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def bases_in(result: Result, notebook: str, points: dict[str, float]) -> dict[str, Basis]:
    """For each of the notebook's graded cells."""
    scores: dict[str, float] = dict.fromkeys(points, 0) if notebook in result.missing else {}
    parts: dict[str, str] = {}
    for exercise in (each for each in result.exercises if each.notebook == notebook):
        scores |= exercise.tests
        parts |= dict.fromkeys(exercise.tests, _part(exercise.code, result))
    for answer in (each for each in result.answers if each.notebook == notebook):
        if answer.blank:
            scores[answer.cell] = 0
        if (answer.text or answer.blank) and not has_picture(answer.text):
            parts[answer.cell] = _part(answer.text, result)
    held = result.held.get(notebook, [])
    return {
        name: Basis(result.work_digest, parts.get(name), scores.get(name), worth, name in held)
        for name, worth in points.items()
    }


def has_picture(text: str) -> bool:
    """A result keeps no pasted picture, so the same text need not be the same answer."""
    return "attachment:" in text or "base64," in text


def _part(text: str, result: Result) -> str:
    # An answer may say "see the PDF", and code may import a module.
    return digest([text, result.others_digest] if result.others_digest else text)


def migrated(
    text: str | None,
    result: Result,
    notebook: str,
    is_same_time: bool,
    now: dict[str, Basis],
    scores: dict[str, float | None],
) -> Bases:
    """From format 1, which has a digest for each cell and one of the whole submission; or from
    nbgrader's own rows, which tell submissions apart by their time alone."""
    stored = json.loads(text or "{}")
    is_same = stored[""] == result.submission_digest if "" in stored else is_same_time
    work = result.work_digest if is_same else "another"
    # Format 1's digests leave out the other files.
    alone = bases_in(replace(result, others_digest=""), notebook, dict.fromkeys(now, 0))
    shown = {}
    for name, score in scores.items():
        part = now[name].part if stored.get(name) == alone[name].part else None
        shown[name] = Basis(work, part, score, now[name].points, is_held=False)
    return Bases(shown)
