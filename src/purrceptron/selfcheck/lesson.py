"""A released lesson, as selfcheck.json describes it. It holds outputs, and no solution."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FILE = "selfcheck.json"

# What one call gave, as JSON: ["returned", value] or ["raised", type, text].
Outcome = list[Any]


@dataclass(frozen=True)
class Key:
    """The visible cases of one exercise, with what right and wrong answers make of them."""

    parameters: list[str]
    returns: str | list[str]
    probe: str | None
    rtol: float
    atol: float
    cases: list[Any]  # encoded, so that each call decodes fresh copies
    expected: list[Any]
    mistakes: list[tuple[str, str, list[Outcome]]]  # id, hint, outcome per case
    slips: list[tuple[str, str, list[float]]]  # id, message, signature
    unused: list[int]  # positions of the arguments that a right answer need not read
    loops: bool  # whether the master has a loop


@dataclass(frozen=True)
class Test:
    id: str
    source: str
    points: float


@dataclass(frozen=True)
class Task:
    """One exercise: a solution cell and the test cells that follow it."""

    name: str
    reread: str
    tests: list[Test]
    key: Key | None  # None where the tests are ordinary assertions

    @property
    def points(self) -> float:
        return sum(test.points for test in self.tests)


@dataclass(frozen=True)
class Lesson:
    name: str
    tasks: list[Task]
    variables: list[str]  # what the demonstration cells assign
    notebook: dict[str, Any]  # as released
    files: list[str]  # released beside it
    source_digest: str

    @classmethod
    def read(cls, folder: Path) -> "Lesson":
        stored = json.loads((folder / FILE).read_bytes())
        for task in stored["tasks"]:
            task["tests"] = [Test(**test) for test in task["tests"]]
            task["key"] = task["key"] and Key(**task["key"])
        return cls(**{**stored, "tasks": [Task(**task) for task in stored["tasks"]]})

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    @property
    def names(self) -> list[str]:
        return [task.name for task in self.tasks]

    def task(self, name: str) -> Task:
        if name not in self.names:
            raise LookupError(f"{self.name} has no exercise {name!r}: {', '.join(self.names)}")
        return self.tasks[self.names.index(name)]
