"""A released lesson, as selfcheck.json describes it. It holds outputs, and no solution."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FILE = "selfcheck.json"
FORMAT = 2
CHECK_SECONDS = 3

# What one call gave, as JSON: ["returned", value] or ["raised", type, text].
Outcome = list[Any]


@dataclass(frozen=True)
class Trail:
    """Digests of what right answers compute on one case. Names are digests too."""

    case: int
    values: list[int]  # the arguments, and the pieces of statements
    named: dict[str, list[int]]  # what each of the master's variables holds
    calls: dict[str, list[list[int]]]  # the arguments of each call of a helper
    stored: list[int] = field(default_factory=list)  # the values that whole statements make


@dataclass(frozen=True)
class Check:
    """The visible cases of one exercise, with what right and wrong answers make of them."""

    parameters: list[str]
    returns: str | list[str]
    probe: str | None
    rtol: float
    atol: float
    cases: list[Any]  # encoded, so that each call decodes fresh copies
    expected: list[Any]
    mistakes: list[tuple[str, str, list[Outcome]]]  # id, hint, outcome per case
    unused: list[int]  # positions of the arguments that a right answer need not read
    loops: bool  # whether a good answer may have a loop
    # What a loop over the examples gives when it goes wrong: id, message, signature.
    loop_mistakes: list[tuple[str, str, list[float]]] = field(default_factory=list)
    locate: str | None = None
    efforts: list[int] = field(default_factory=list)  # the master's steps on each case
    trails: list[Trail] = field(default_factory=list)
    # For a known mistake: a case, and digests of what its faulty statement makes there.
    mistake_values: dict[str, tuple[int, list[int]]] = field(default_factory=dict)
    # For a known mistake: its hint, and by case the sets of values of which each gives it away.
    mistake_signs: list[tuple[str, dict[str, list[list[int]]]]] = field(default_factory=list)
    # By the digest of their results: the positions of two known mistakes that are made together,
    # or of just one where the other leaves its numbers as they are.
    mistake_pairs: dict[str, list[int]] = field(default_factory=dict)
    arrays: bool = False  # a list does not pass for an array
    floats: list[str] = field(default_factory=list)  # parts that may not be of whole numbers
    numbers: list[str] = field(default_factory=list)  # parts that may not be arrays of one entry
    # Arguments that a right answer reads, and no case can insist on: position, name.
    advised: list[tuple[int, str]] = field(default_factory=list)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Check":
        return cls(**{**stored, "trails": [Trail(**each) for each in stored.get("trails", [])]})


@dataclass(frozen=True)
class Test:
    id: str
    source: str
    points: float
    # False where the master's own last value, such as `False`, shows that it is only for show.
    ends_in_score: bool = True


@dataclass(frozen=True)
class Exercise:
    """Solution cells, and the test cells that follow them."""

    name: str
    notebook: str
    cells: list[str]  # the IDs of its solution cells
    reread: str
    tests: list[Test]
    check: Check | None  # None where all its tests are ordinary ones

    @property
    def points(self) -> float:
        return sum(test.points for test in self.tests)


@dataclass(frozen=True)
class Lesson:
    name: str
    notebooks: dict[str, dict[str, Any]]  # as released, by name
    exercises: list[Exercise]
    variables: list[str]  # what the demonstration cells assign
    files: list[str]  # released beside the notebooks
    source_digest: str
    needs: dict[str, float] = field(default_factory=dict)  # limits that the master raises
    limits: dict[str, Any] = field(default_factory=dict)  # the course's, when it was released
    unproved: list[str] = field(default_factory=list)  # tests that the master does not pass
    doubted: list[str] = field(default_factory=list)  # those of them that it has a solution for
    packages: list[str] = field(default_factory=list)  # that the grader is sure to have

    @classmethod
    def read(cls, folder: Path) -> "Lesson":
        stored = json.loads((folder / FILE).read_bytes())
        if stored.pop("format", 1) == 1:
            _migrate_from_format_1(stored)
        for each in stored["exercises"]:
            each["tests"] = [Test(**test) for test in each["tests"]]
            each["check"] = each["check"] and Check.of(each["check"])
        return cls(**{**stored, "exercises": [Exercise(**each) for each in stored["exercises"]]})

    def as_bytes(self) -> bytes:
        stored = {"format": FORMAT, **vars(self)}
        return json.dumps(stored, default=vars, separators=(",", ":")).encode() + b"\n"

    @property
    def points(self) -> float:
        return sum(each.points for each in self.exercises)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.exercises]

    @property
    def checked(self) -> list[str]:
        """The exercises that `check` can be called on."""
        return [each.name for each in self.exercises if each.check]

    def exercise(self, name: str) -> Exercise:
        for each in self.exercises:
            if each.name == name and each.check:
                return each
        raise LookupError(f"{self.name} has no check of {name!r}: {', '.join(self.checked)}")

    def given_lines(self, name: str) -> list[str]:
        """Those of an exercise's cell as it was released."""
        cells = self.notebooks[self.exercise(name).notebook]["cells"]
        own = [
            cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("grade_id") == name
        ]
        return [line.rstrip() for cell in own for line in cell["source"].split("\n")]

    def exercises_of(self, notebook: str) -> list[Exercise]:
        return [each for each in self.exercises if each.notebook == notebook]

    def label(self, notebook: str, name: str) -> str:
        return label(notebook, name, self.notebooks)


def label(notebook: str, name: str, notebooks: Collection[str]) -> str:
    """What to call an exercise or a cell, since two notebooks may use the same name."""
    return f"{notebook}/{name}" if len(notebooks) > 1 else name


def _migrate_from_format_1(stored: dict[str, Any]) -> None:
    name = stored["name"]
    stored["notebooks"] = {name: stored.pop("notebook")}
    stored["exercises"] = stored.pop("tasks")
    for each in stored["exercises"]:
        each.update(notebook=name, cells=[each["name"]], check=each.pop("key"))
        if each["check"]:
            del each["check"]["slips"]
