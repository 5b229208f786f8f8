"""Why a submission as a whole is in doubt: its work may be in a file that was not graded."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from purrceptron.course.cells import defined_in, grade_id, role
from purrceptron.grade.judge import Judgement
from purrceptron.recover.choose import Sorted
from purrceptron.recover.work import Work
from purrceptron.selfcheck.lesson import Exercise, Lesson

_OPEN = "Open it in submitted/, and score the work by hand or release it."


@dataclass(frozen=True)
class Hold:
    reason: str  # with the next step
    notebook: str
    cells: list[str]


def cells_of(lesson: Lesson, notebook: str, *roles: str) -> list[str]:
    return [grade_id(cell) for cell in lesson.notebooks[notebook]["cells"] if role(cell) in roles]


def for_missing_notebook(lesson: Lesson, notebook: str, files: Sorted) -> list[Hold]:
    cells = cells_of(lesson, notebook, "test", "answer", "task")
    if not (unread := [*files.lost, *files.others]):
        return []
    reason = f"{notebook}.ipynb is missing, and may be in {_some(unread)}. {_OPEN}"
    return [Hold(reason, notebook, cells)]


def for_unread_files(lesson: Lesson, judged: Judgement, files: Sorted) -> list[Hold]:
    work = judged.work
    exercises = lesson.exercises_of(work.notebook)
    failed = [
        exercise
        for exercise in exercises
        if any(judged.tests[test.id].score < test.points for test in exercise.tests)
    ]
    to_write = [each for each in exercises if each.cells]
    is_untouched = to_write and not any(map(work.is_attempted, to_write))
    # A module that the notebook imports has been read.
    code = "\n".join(step.source for step in work.steps)
    imported = set(re.findall(r"(?m)^\s*(?:from|import|%run) +(\w+)", code))
    unread = {
        name: content
        for name, content in files.others.items()
        if PurePosixPath(name).stem not in imported or PurePosixPath(name).name not in work.files
    }
    if files.may_hold_work:
        name = files.may_hold_work[0]
        reason = f"The work may be in another file: {name} {files.lost[name]}. {_OPEN}"
        doubted = failed
    elif is_untouched and unread:
        reason = f"No exercise is attempted, but the work may be in {_some(list(unread))}. {_OPEN}"
        doubted = failed
    else:
        places = {each.name: _files_defining(work, each, unread) for each in failed}
        doubted = [each for each in failed if places[each.name]]
        names = list(dict.fromkeys(name for each in places.values() for name in each))
        reason = f"An exercise that fails is also written in {_some(names)}. {_OPEN}"
    cells = [test.id for exercise in doubted for test in exercise.tests]
    return [Hold(reason, work.notebook, cells)] if cells else []


def _files_defining(work: Work, exercise: Exercise, files: dict[str, bytes]) -> list[str]:
    stubs = [cell["source"] for cell in work.alignment.released if grade_id(cell) in exercise.cells]
    names = defined_in("\n".join(stubs))
    pattern = rf"\b(def|class) +({'|'.join(names)})\b".encode()
    return [name for name, content in files.items() if names and re.search(pattern, content)]


def for_rival(lesson: Lesson, best: Judgement, rival: Judgement) -> list[Hold]:
    """The better notebook counts. It is in doubt if the other has something that it lacks."""
    notebook = best.work.notebook
    cells = [test for test, judged in rival.tests.items() if judged.score > best.tests[test].score]
    what = "passes a test that it fails"
    if writing(rival.work) - writing(best.work) and (
        marked := cells_of(lesson, notebook, "answer", "task")
    ):
        cells, what = cells + marked, "has different written answers"
    reason = (
        f"{best.work.filename} was graded, but {rival.work.filename} {what}. Remove the one that "
        "should not count from submitted/ and `grade`, or release it."
    )
    return [Hold(reason, notebook, cells)] if cells else []


def writing(work: Work) -> set[str]:
    """What the student wrote for a person to read."""
    return {
        each.cell.source.strip()
        for position, each in enumerate(work.alignment.placed)
        if each.is_changed
        and (each.cell.kind != "code" or work.alignment.role_at(position) == "answer")
    } - {""}


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" or {len(names) - 3} more" if names[3:] else "")
