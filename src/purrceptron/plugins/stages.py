"""`nbgrader generate_assignment` and `nbgrader autograde`, on our build and our grader."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor

from purrceptron import gradebook
from purrceptron.build.assignment import build
from purrceptron.build.trial import trial
from purrceptron.course import Course, Problem
from purrceptron.grade.batch import save
from purrceptron.grade.exam import exam_for
from purrceptron.grade.grader import Grader, require_confinement
from purrceptron.recover.submission import read_submission


class Release(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course, name = (
            Course(Path(self.config.CourseDirectory.root)),
            resources["nbgrader"]["assignment"],
        )
        built = build(course, name, trial)
        if not self.config.GenerateAssignment.get("no_database"):
            with gradebook.open_gradebook(course) as book:
                gradebook.register(book, name, built.lesson.notebook)
        resources["outputs"] = {k: v for k, v in built.files.items() if k != f"{name}.ipynb"}
        return nbformat.from_dict(built.lesson.notebook), resources


class Grade(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course = Course(Path(self.config.CourseDirectory.root))
        student, name = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        require_confinement()
        with course.lock():
            exam, submission = (
                exam_for(course, name),
                read_submission(course.submitted(student, name)),
            )
            with closing(Grader(exam)) as grader:
                graded = grader.grade(submission)
            save(course, graded)
            with gradebook.open_gradebook(course) as book:
                gradebook.register(book, name, exam.lesson.notebook)
                gradebook.record(book, name, [(graded.result, submission.timestamp)])
                gradebook.apply_late_penalties(course, book, name)
        if graded.result.status == "grader_error":
            raise Problem(" ".join(graded.result.notes))
        # nbgrader compares this with the submission's, to notice a resubmission.
        resources["outputs"] = (
            {"timestamp.txt": submission.timestamp.encode()} if submission.timestamp else {}
        )
        return nbformat.from_dict(json.loads(graded.notebook)), resources
