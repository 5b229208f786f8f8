"""Why `update` must leave one of a course's lessons as it is."""

import glob
from contextlib import suppress
from dataclasses import dataclass

from purrceptron.build.renew import Renewal, notebook_fingerprint, read_files
from purrceptron.course import Course, Problem
from purrceptron.course.master import borrowed_module, read_master
from purrceptron.recover.identify import lessons_in
from purrceptron.selfcheck.lesson import Lesson


@dataclass(frozen=True)
class Obstacles:
    course: Course
    package: Course
    named: list[str]  # the lessons that were asked for
    renewed: list[str]  # those that this run has updated so far
    is_dry_run: bool

    def to(self, name: str, renewal: Renewal) -> str:
        """The first, or nothing. Without one, the gradebook has taken the newer lesson."""
        course = self.course
        edited = sorted(renewal.edited | renewal.missing)
        if edited:
            return (
                f"you changed {', '.join(edited)}. The newer one is in "
                f"{self.package.source(name)}. To take it, move your folder out of the course and "
                f"run `purrceptron update {name}`."
            )
        if edited := _edited_in_release(course, self.package, name):
            return f"you changed {', '.join(edited)} in its release. Move that out to go on."
        if name not in self.named:
            anyway = f"`purrceptron update {name}` updates it all the same."
            if has_submissions(course, name):
                return f"it has submissions. {anyway}"
            if borrowers := self._borrowers_in_use(name):
                return f"{borrowers[0]} borrows from it, and has submissions. {anyway}"
        for borrow in read_master(self.package, name).borrowed:
            lender = borrow["lesson"]
            if lender not in self.renewed and not _lent(course, lender, borrow["names"]):
                return f"it needs functions from {lender}. Update that lesson, or both together."
        return self._register(name) if has_submissions(course, name) else ""

    def _borrowers_in_use(self, lender: str) -> list[str]:
        """Those with submissions, whose borrowed functions would change."""
        found = []
        for name in self.course.lessons():
            with suppress(Problem):
                for borrow in read_master(self.course, name).borrowed:
                    if borrow["lesson"] != lender or not has_submissions(self.course, name):
                        continue
                    now = _lent(self.course, lender, borrow["names"])
                    if now != _lent(self.package, lender, borrow["names"]):
                        found.append(name)
        return found

    def _register(self, name: str) -> str:
        """The gradebook refuses a lesson that lacks a cell with marks. Gives its reason."""
        from purrceptron import gradebook

        if self.is_dry_run:
            return ""
        lesson, master = Lesson.read(self.package.release(name)), read_master(self.package, name)
        try:
            with gradebook.open_gradebook(self.course) as book:
                gradebook.register(book, lesson, master)
        except Problem as problem:
            return f"the gradebook cannot take the newer one. {problem}"
        return ""


def has_submissions(course: Course, lesson: str) -> bool:
    # Graded work may have been cleared out of submitted/.
    graded = glob.escape(str(course.autograded("\0", lesson))).replace("\0", "*")
    return bool(course.students(lesson) or glob.glob(graded))


def _lent(course: Course, lesson: str, names: list[str]) -> bytes | None:
    try:
        return borrowed_module(course, lesson, names)
    except Problem:
        return None


def _edited_in_release(course: Course, package: Course, name: str) -> list[str]:
    """selfcheck.json has the notebooks as they were built."""
    folder = course.release(name)
    built = {
        f"{title}.ipynb": notebook_fingerprint(notebook)
        for lesson in lessons_in([folder])
        for title, notebook in lesson.notebooks.items()
    }
    fresh = {n: c for n, c in read_files(package.release(name)).items() if n.endswith(".ipynb")}
    return sorted(Renewal.of(folder, fresh, built).edited) if built else []
