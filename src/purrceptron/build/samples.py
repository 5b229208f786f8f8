"""Generated submissions: right in different styles, wrong in known ways, unfinished and blank."""

import copy
import inspect
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from purrceptron.build.sample_answers import Written
from purrceptron.course import Course
from purrceptron.course.cells import grade_id, role
from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded
from purrceptron.selfcheck.lesson import Lesson


@dataclass(frozen=True)
class Generated:
    student: str
    notebook: bytes
    wrong: dict[str, str | None]  # exercise: the mistake made, or None where it is left blank


def filled(lesson: Lesson, answers: Mapping[str, str], name: str = "") -> dict[str, Any]:
    """A released notebook, by default the first, with these cells written, by their grade_id."""
    notebook = copy.deepcopy(lesson.notebooks[name or next(iter(lesson.notebooks))])
    for cell in notebook["cells"]:
        cell["source"] = answers.get(grade_id(cell), cell["source"])
    return notebook


def _parameters(answer: Any) -> list[str]:
    return list(inspect.signature(answer).parameters)


def generate(
    course: Course, name: str, count: int, seed: int = 0, written: Sequence[Written] = ()
) -> Iterator[Generated]:
    """The first is all right and the second blank. No two have the same code.

    `written` has each one's written answer, where one sentence for all will not do.
    """
    master, lesson = read_master(course, name), Lesson.read(course.release(name))
    with loaded(master) as reference:
        exercises = reference.exercises
        # A style that renames its parameters does not mix with one that calls it by keyword.
        styles = {
            each: [
                style
                for style in exercise.styles
                if _parameters(reference.variant(style)[each])
                == _parameters(reference.namespace[each])
            ]
            for each, exercise in exercises.items()
        }
    rng = random.Random(seed)
    for number in range(count):
        student = f"s{number + 1:0{max(2, len(str(count)))}}"
        mistakes = rng.choice([0, 0, 1, 1, 2]) if number else 0
        unfinished = rng.randint(1, 3) if number and rng.random() < 0.1 else 0
        done = 0 if number == 1 else max(0, len(lesson.names) - unfinished)
        wrong: dict[str, str | None] = dict.fromkeys(lesson.names[done:])
        mistaken = rng.sample(lesson.names[:done], min(mistakes, done))
        answers = {}
        for each in lesson.names[:done]:
            solution, exercise = master.solutions[each], exercises.get(each)
            if exercise and exercise.mistakes and each in mistaken:
                # As in a real class, a few mistakes are far commoner than the rest.
                weights = [0.6**rank + 0.03 for rank in range(len(exercise.mistakes))]
                mistake = rng.choices(exercise.mistakes, weights)[0]
                solution, wrong[each] = mistake.applied_to(solution), mistake.id
            elif exercise:
                solution = rng.choice([solution, solution, *styles[each]])
            answers[each] = f"# Generated for {student}\n{solution}"
        notebook = filled(lesson, answers)
        if done:
            plain = Written(f"A generated answer from {student}.")
            _answer(notebook, written[number] if written else plain)
        yield Generated(student, json.dumps(notebook, indent=1).encode(), wrong)


def _answer(notebook: dict[str, Any], written: Written) -> None:
    for cell in (cell for cell in notebook["cells"] if role(cell) == "answer"):
        cell["source"] = written.text or cell["source"]
        if written.attachments:
            cell["attachments"] = written.attachments
