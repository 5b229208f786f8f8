"""Our feedback page behind nbgrader's command, and students' names kept as text in Formgrader."""

import html
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbconvert.preprocessors import Preprocessor

from purrceptron.course import Course, Problem
from purrceptron.grade.standing import Standing, standings
from purrceptron.pages import feedback
from purrceptron.pages.page import lesson_title

Resources = dict[str, Any]


class FeedbackExporter(Exporter):
    """GenerateFeedback.exporter_class. The page comes from the results, not from the notebook."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self.file_extension = ".html"
        self._standings: dict[str, dict[str, Standing]] = {}

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: Resources, **_: Any
    ) -> tuple[str, Resources]:
        course = Course(Path.cwd())  # nbgrader converts from the course's root
        student, lesson = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        if lesson not in self._standings:
            self._standings[lesson] = {each.student: each for each in standings(course, lesson)}
        standing = self._standings[lesson].get(student)
        if standing is None or standing.status == "not_submitted":
            raise Problem(f"{course.submitted(student, lesson)} is gone. Put it back.")
        # nbgrader has copied the instructor's record into the student's folder.
        (course.feedback(student, lesson) / "results.json").unlink(missing_ok=True)
        page = feedback.render(course, standing, lesson_title(course, lesson))
        feedback.deliver(course, standing, page)
        return page.encode(errors="replace").decode(), {**resources, "output_extension": ".html"}


class EscapeNames(Preprocessor):
    """For HTMLExporter.preprocessors: Formgrader's template prints these as they are."""

    def preprocess(self, nb: Any, resources: Resources) -> tuple[Any, Resources]:
        for key in ("first_name", "last_name", "student", "notebook_path"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources
