"""For staff: run one submission again, and keep what the grader keeps from the student.

Nothing of this is stored, so no page or file of a student's can come to hold it.
"""

import pickle
import subprocess
import sys
from dataclasses import dataclass

from purrceptron.course import Course, Problem
from purrceptron.course.results import Result
from purrceptron.grade.exam import exam_for
from purrceptron.recover.submission import read_submission
from purrceptron.sandbox.confine import require_a_way
from purrceptron.sandbox.launch import clean_environment

Evidence = tuple[tuple[str, str], ...]  # (caption, preformatted text)


@dataclass(frozen=True)
class Explained:
    """What came of one test."""

    notebook: str
    test: str
    label: str  # with its notebook, where the lesson has several
    status: str
    score: float
    points: float
    message: str  # the one for the student
    evidence: Evidence


def explain(course: Course, lesson: str, student: str, sandbox: bool) -> list[Explained]:
    """In a process like a grader's, so that it comes to the same."""
    if sandbox:
        require_a_way()
    job = (
        exam_for(course, lesson, sandbox),
        read_submission(course.submitted(student, lesson), student),
    )
    done = subprocess.run(
        [sys.executable, "-P", "-m", "purrceptron.grade.explain_main"],
        input=pickle.dumps(job),
        stdout=subprocess.PIPE,
        env=clean_environment(),
    )
    if done.returncode:
        raise Problem("The tests could not be run again. Try `purrceptron grade`, which says why.")
    reply: list[Explained] | Problem = pickle.loads(done.stdout)
    if isinstance(reply, Problem):
        raise reply
    return reply


def rerun_note(explained: Explained, result: Result | None) -> str:
    """Code that uses chance or the clock may not do the same twice."""
    exercises = [e for e in result.exercises if e.notebook == explained.notebook] if result else []
    graded = next((e.tests[explained.test] for e in exercises if explained.test in e.tests), None)
    if graded in (None, explained.score):
        return ""
    return f"It earned {graded:g} in grading and {explained.score:g} now, so it is not repeatable."
