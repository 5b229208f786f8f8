"""What grading found, as stored in results.json."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

FORMAT = 1


@dataclass(frozen=True)
class ExerciseResult:
    name: str
    status: Literal["passed", "failed", "not_attempted", "error", "timeout"]
    score: float
    max_score: float
    mistake: str | None
    message: str  # safe to show to the student; `backticks` mark code
    cause: str = ""  # the mistake in a few words, the same for all who made it
    advice: str = ""  # costs no points
    code: str = ""  # the student's own
    reread: str = ""  # the heading of the section that teaches it
    tests: dict[str, float] = field(default_factory=dict)  # score by test cell
    line: int | None = None  # the faulty line of its cell, counted from 1
    notebook: str = ""
    cells: list[str] = field(default_factory=list)  # the IDs of its solution cells


@dataclass(frozen=True)
class Answer:
    """What the student wrote in a cell that the instructor marks."""

    name: str
    question: str
    text: str
    max_score: float
    blank: bool  # certainly not answered, so there is nothing to mark
    notebook: str = ""
    cell: str = ""  # its ID


@dataclass(frozen=True)
class Result:
    student: str
    assignment: str
    status: Literal["graded", "unreadable", "grader_error"]
    score: float | None  # autograded points; None unless graded
    max_score: float
    notes: list[str]  # each repair, or why it was not graded
    exercises: list[ExerciseResult] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    submission_digest: str = ""
    tests_digest: str = ""
    ran_all: bool = False
    review: list[str] = field(default_factory=list)  # for staff: why it is held, and what to do
    held: dict[str, list[str]] = field(default_factory=dict)  # the cells in doubt, by notebook
    work_digest: str = ""  # of the files alone, whenever they were handed in
    others_digest: str = ""  # of the files beside the notebooks, if there are any
    missing: list[str] = field(default_factory=list)  # notebooks that were not handed in

    @property
    def digests(self) -> str:
        """Those of the submission that it is for."""
        return self.submission_digest + self.work_digest

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def read_result(folder: Path) -> Result | None:
    """The result in autograded/<student>/<lesson>/, or None if there is no whole one."""
    try:
        stored = json.loads((folder / "results.json").read_bytes())
        if stored.pop("format") != FORMAT:
            return None
        stored["exercises"] = [ExerciseResult(**each) for each in stored["exercises"]]
        stored["answers"] = [Answer(**each) for each in stored["answers"]]
        return Result(**stored)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
