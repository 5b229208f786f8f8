"""`nbgrader export` writes the same table as `purrceptron export`."""

from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from purrceptron.course import Problem
from purrceptron.lms.export import export_table
from purrceptron.plugins.commands import course_of


class Export(ExportPlugin):  # type: ignore[misc]
    """Unlike nbgrader's own, it never turns a missing grade into 0."""

    def export(self, gradebook: Any) -> None:
        course = course_of(self)
        output = Path(self.to or "grades.csv")
        lessons, students = list(map(str, self.assignment)), set(map(str, self.student))
        try:
            with course.lock():
                summaries = export_table(course, lessons, output, students)
        except Problem as problem:
            self.parent.fail("%s", problem)
        for summary in summaries:
            self.log.info("%s", summary.headline)
            for reason, names in summary.lists.items():
                self.log.warning("%s: %s", reason, "; ".join(names))
        self.log.info("Wrote %s.", output)
