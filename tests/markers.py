"""A marker at the desk without a browser, and a real desk for those with one."""

import contextlib
import html
import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request

from lms_files import purrceptron, read_table
from making import SMALL, free_port, small_work, submit, wait_until

from purrceptron.gradebook import open_gradebook
from purrceptron.pages.desk.desk import Desk
from purrceptron.pages.desk.fields import Fields
from purrceptron.pages.desk.view import environment

TOKEN = "a-token-for-this-test"


def hand_in(course, student, why, **code):
    submit(course.root, student, small_work(course.root, why=why, **code), SMALL)


def exported(course):
    """Each student's grade, or else their status."""
    purrceptron(course, "export", "--output", "grades.csv")
    rows = [row for row in read_table(course.root / "grades.csv") if row["assignment"] == SMALL]
    return {r["student_id"]: float(r["score"]) if r["score"] else r["status"] for r in rows}


def grade_of(course, student, cell="why"):
    """As nbgrader's own API has it."""
    with open_gradebook(course) as book:
        return book.find_grade(cell, SMALL, SMALL, student).to_dict()


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


class Marker:
    """Sends what the page's scripts do. Each has a desk of their own, as on JupyterHub."""

    def __init__(self, course, name="first", cell="why"):
        self.course, self.name, self.answer = course, name, None
        self.desk = Desk(course.root, "", sandbox=True)
        with open_gradebook(course) as book:
            self.cell = book.find_graded_cell(cell, SMALL, SMALL).id

    def ask(self, action, **sent):
        sent = {"cell": self.cell, "tab": self.name, "marker": self.name, "lesson": SMALL, **sent}
        return json.loads(json.dumps(self.desk.actions[action](Fields(sent))))

    def page(self, name, **sent):
        values = self.desk.pages[name](Fields({"cell": self.cell, "lesson": SMALL, **sent}))
        return environment().get_template(f"{name}.html").render(values, nonce="", settings={})

    def move(self, to="unmarked", **more):
        start = self.answer["id"] if self.answer else ""
        self.state = self.ask("move", **{"to": to, "start": start, **more})
        self.answer = self.state["answer"]
        return self.answer and text_of(self.answer["html"])

    def ids(self, student):
        """Of the submission, and of its notebook."""
        with open_gradebook(self.course) as book:
            submission = book.find_submission(SMALL, student)
            return submission.id, submission.notebooks[0].id

    def open(self, student):
        return self.move("here", start=self.ids(student)[1])

    def save(self, **change):
        was = self.answer["decision"]
        wanted = {**was, "waits": False, **change}
        self.answer |= self.ask("save", seen=self.answer["seen"], was=was, wanted=wanted)["answer"]
        return self.answer["mark"]

    def item(self, name, points=None, comment=""):
        """Add or edit the item of this id, or without points remove it."""
        rubric = self.ask("pulse")["rubric"]
        was = next((each for each in rubric["items"] if each["id"] == name), None)
        wanted = {"id": name, "points": points, "comment": comment or f"About {name}."}
        return self.ask("rubric", was=was, wanted=None if points is None else wanted)["changed"]

    def student(self, student):
        return self.page("student", id=self.ids(student)[0])

    def overrule(self, student, test, **change):
        forms = re.findall(r"data-mark='([^']*)'", self.student(student))
        with open_gradebook(self.course) as book:
            cell = book.find_graded_cell(test, SMALL, SMALL).id
        (form,) = [each for each in map(json.loads, forms) if each["cell"] == cell]
        wanted = {**form["decision"], "waits": False, **change}
        self.ask("save", cell=cell, seen=form["seen"], was=form["decision"], wanted=wanted)


class Server:
    """`purrceptron mark`, or some code that starts a Jupyter server, on the loopback interface."""

    def __init__(self, course, *options, code=""):
        self.course, self.port = course, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        program = [sys.executable, "-c", code] if code else ["purrceptron", "mark"]
        self.command = [*program, "--no-browser", f"--port={self.port}", *options]
        self.start()

    def start(self, token=TOKEN):
        runtime = str(self.course.root.parent / "runtime")
        environment = {**os.environ, "JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": runtime}
        self.process = subprocess.Popen(self.command, cwd=self.course.root, env=environment)
        wait_until(lambda: self.process.poll() is not None or self.is_up())
        assert self.process.poll() is None

    def is_up(self):
        with contextlib.suppress(OSError):
            return self.request("/")

    def request(self, path, body=None, **headers):
        """The response, whatever its status. No redirect is followed."""
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.HTTPHandler())
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return opener.open(urllib.request.Request(self.url + path, data, headers), timeout=200)

    def kill(self):
        self.process.kill()
        self.process.wait()
