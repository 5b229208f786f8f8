"""All that a browser can ask of the desk, with nothing of HTTP. Each call may be in any thread."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from purrceptron.course import Course, Problem
from purrceptron.course.results import read_result
from purrceptron.course.settings import CONFIG
from purrceptron.grade.explain import explain, rerun_note
from purrceptron.gradebook import claims
from purrceptron.gradebook.book import Sessions
from purrceptron.gradebook.marked import find_cell
from purrceptron.gradebook.marking import change_direction, change_item, give
from purrceptron.pages.desk.fields import Fields
from purrceptron.pages.desk.home import home_page
from purrceptron.pages.desk.marking import Marking, Move, rubric_as_json
from purrceptron.pages.desk.questions import questions_of
from purrceptron.pages.desk.queue import queue_page, totals
from purrceptron.pages.desk.student import release, student_page, with_comment_cell
from purrceptron.pages.desk.submitters import find_submission
from purrceptron.pages.desk.view import Json, macros, mark_as_json
from purrceptron.pages.desk.work import file_shown
from purrceptron.pages.page import lesson_title
from purrceptron.pages.prose import encodable
from purrceptron.recover.submission import read_submission


class Desk:
    def __init__(self, root: Path, lesson: str, sandbox: bool) -> None:
        if not (root / CONFIG).is_file():
            raise Problem(f"{root} is not a course folder. Set c.MarkingDesk.course to yours.")
        self.course, self.lesson, self.sandbox = Course(root), lesson, sandbox
        self.sessions = Sessions(self.course)
        self.marking = Marking(self.course, self.sessions)
        self.explaining = threading.Lock()  # each run takes a whole processor

    @cached_property
    def pages(self) -> dict[str, Callable[[Fields], Json]]:
        """Each gives the values for the template of its name. None of them writes."""
        return {
            "home": self.home,
            "question": self.question,
            "queue": self.queue,
            "student": self.student,
        }

    @cached_property
    def actions(self) -> dict[str, Callable[[Fields], Json]]:
        return {
            "prepare": self.prepare,
            "move": self.move,
            "pulse": self.pulse,
            "leave": self.leave,
            "save": self.save,
            "rubric": self.rubric,
            "totals": self.totals,
            "release": self.release,
            "explain": self.explain,
            "preview": self.preview,
        }

    def _lesson(self, sent: Fields) -> str:
        return self.course.lessons([sent.text("lesson")])[0]

    def _student(self, sent: Fields) -> str:
        with self.sessions.open() as db:
            return str(find_submission(db, self._lesson(sent), sent.text("id")).student_id)

    def home(self, sent: Fields) -> Json:
        return home_page(self.course, self.sessions, [self.lesson] if self.lesson else [])

    def question(self, sent: Fields) -> Json:
        with self.sessions.open() as db:
            cell = find_cell(db, sent.text("cell"))
        question = questions_of(self.course, cell.lesson).get((cell.notebook, cell.name))
        if question is None:
            raise Problem(f"{cell.name} is not a hand-marked cell of {cell.lesson}.")
        title = lesson_title(self.course, cell.lesson)
        return {"cell": cell, "question": question, "lesson": cell.lesson, "title": title}

    def queue(self, sent: Fields) -> Json:
        return queue_page(self.course, self.sessions, self._lesson(sent))

    def student(self, sent: Fields) -> Json:
        return student_page(self.course, self.sessions, self._lesson(sent), sent.text("id"))

    def prepare(self, sent: Fields) -> Json:
        self.marking.prepare(sent.text("cell"))
        return {}

    def move(self, sent: Fields) -> Json:
        to, start, having = sent.text("to"), sent.text("start"), sent.text("having")
        move = Move(to, start, having, sent.name("tab"), sent.name("marker"))
        return self.marking.move(sent.text("cell"), move, sent.flag("refresh"))

    def pulse(self, sent: Fields) -> Json:
        tab, marker = sent.name("tab"), sent.name("marker")
        return self.marking.pulse(sent.text("cell"), sent.text("start"), tab, marker)

    def leave(self, sent: Fields) -> Json:
        with self.sessions.open() as db:
            claims.let_go(db, sent.name("tab"))
        return {}

    def save(self, sent: Fields) -> Json:
        """The reply leaves only once the transaction is committed."""
        was, wanted = sent.decision("was"), sent.decision("wanted")
        with self.sessions.open() as db:
            cell = with_comment_cell(db, self.course, find_cell(db, sent.text("cell")))
            pile = give(db, cell, sent.texts("seen"), was, wanted, sent.name("marker"))
            return {"answer": mark_as_json(pile), "rubric": rubric_as_json(db, cell, False)}

    def rubric(self, sent: Fields) -> Json:
        with self.sessions.open() as db:
            cell = find_cell(db, sent.text("cell"))
            if "counts_down" in sent.sent:
                changed = change_direction(db, cell, sent.flag("counts_down"))
            else:
                changed = change_item(db, cell, sent.item("was"), sent.item("wanted"))
            return {"rubric": rubric_as_json(db, cell, with_uses=True), "changed": changed}

    def totals(self, sent: Fields) -> Json:
        return totals(self.course, self._lesson(sent), set(sent.names("students")))

    def release(self, sent: Fields) -> Json:
        seen = sent.text("id"), sent.text("version")
        release(self.course, self.sessions, self._lesson(sent), *seen, sent.name("marker"))
        return {}

    def explain(self, sent: Fields) -> Json:
        lesson, student = self._lesson(sent), self._student(sent)
        with self.explaining:
            tests = explain(self.course, lesson, student, self.sandbox)
        result = read_result(self.course.autograded(student, lesson))
        return {
            "tests": {
                f"{each.notebook}/{each.test}": macros().evidence(each, rerun_note(each, result))
                for each in tests
            }
        }

    def file(self, sent: Fields) -> bytes:
        """Only what the grader reads: no link is followed, and no path is made from the name."""
        student = self._student(sent)
        files = read_submission(self.course.submitted(student, self._lesson(sent)), student).files
        for name, content in files.items():
            if encodable(name) == sent.text("name"):
                return content
        raise Problem("The submission has no such file. Load its page again.")

    def preview(self, sent: Fields) -> Json:
        return {"html": macros().file(file_shown(sent.text("name"), self.file(sent)))}
