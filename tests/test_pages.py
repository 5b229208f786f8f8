"""`feedback` and `report`, on a small generated class."""

import json
import re
import shutil
from contextlib import chdir
from datetime import datetime, timedelta
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from lms_files import read_table
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from stock import two_notebook_course

from purrceptron.build.copies import new_course
from purrceptron.build.samples import filled
from purrceptron.cli import main
from purrceptron.course import PACKAGED, Course, Problem, write_atomically
from purrceptron.course.master import read_master
from purrceptron.grade.standing import standings
from purrceptron.gradebook import open_gradebook
from purrceptron.pages.page import templates
from purrceptron.selfcheck.lesson import Lesson

LESSON, QUESTION = "02_logistic_regression", "train_for_longer"
WRONG_SIGN = "def sigmoid(z):\n    return 1 / (1 + np.exp(np.asarray(z)))"
NAME = "<b>Smith, Jr.</b> =1+1 ../x"


class Page(HTMLParser):
    """The text that a reader sees, and the tags."""

    def __init__(self, html):
        super().__init__()
        self.raw, self.tags = "", []
        self.feed(str(html))
        self.text = " ".join(self.raw.split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.raw += "" if self.tags[-1:] == ["style"] else data


def command(course, *args, expect=0):
    # In this process, since each new one would import nbgrader again.
    with chdir(course.root):
        done = CliRunner().invoke(main, args, catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.output


def submit(course, student, name=f"{LESSON}.ipynb", solved=True, **cells):
    answers = {**read_master(course, LESSON).solutions, QUESTION: "It overfits."} if solved else {}
    notebook = filled(Lesson.read(course.release(LESSON)), answers | cells)
    write_atomically(course.submitted(student, LESSON) / name, json.dumps(notebook))


def mark(course, student, score, cell=QUESTION, comment=None):
    with open_gradebook(course) as book:
        grade = book.find_grade(cell, LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, LESSON, LESSON, student).manual_comment = comment
        book.db.commit()


def path_of(course, student):
    return course.feedback(student, LESSON) / f"{LESSON}.html"


def page_of(course, student):
    return Page(path_of(course, student).read_text("utf-8"))


def attention(course):
    command(course, "report")
    html = (course.root / "report.html").read_text("utf-8")
    lists = [each.split("</details>")[0] for each in html.split('data-concern="')[1:]]
    return {each.split('"')[0]: Page(each.split("</summary>")[1]).text for each in lists}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("pages") / "course")
    submit(course, "right")
    submit(course, "wrong1", sigmoid=WRONG_SIGN)
    submit(course, "wrong2", name="mine (1).ipynb", sigmoid=WRONG_SIGN)
    submit(course, "blank", solved=False)
    write_atomically(course.submitted("pdf", LESSON) / f"{LESSON}.ipynb", "%PDF-1.7")
    write_atomically(course.submitted("right", LESSON) / "timestamp.txt", "2026-10-02 09:00:00 UTC")
    command(course, "grade", "--jobs", "1", expect=1)
    with open_gradebook(course) as book:
        book.add_student("absent")
        book.update_or_create_student("wrong1", last_name=NAME)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


def test_a_page_gives_the_score_the_cause_and_the_students_own_code(course):
    command(course, "feedback")
    result = json.loads((course.autograded("wrong1", LESSON) / "results.json").read_bytes())
    (sigmoid,) = [each for each in result["exercises"] if each["status"] != "passed"]
    page = page_of(course, "wrong1")
    assert "85 of 95 points so far" in page.text and "not your final score" in page.text
    for shown in (
        *sigmoid["message"].split("\n"),
        sigmoid["reread"],
        WRONG_SIGN,
        NAME,
        "It overfits.",
    ):
        assert " ".join(shown.replace("`", "").split()) in page.text
    assert "np.exp(-z)" not in page.text
    assert "np.exp(-z)" in page_of(course, "right").text
    assert "0 of 100 points" in page_of(course, "blank").text
    assert not path_of(course, "absent").exists()


def test_only_a_page_that_changes_is_rewritten(course):
    assert "5 in all, 5 new or changed" in command(course, "feedback")
    files = list(course.root.glob("feedback/*/*/*"))
    before = {path: path.stat().st_ino for path in files}
    mark(course, "right", 4, comment="Say <why>.")
    assert "5 in all, 1 new or changed" in command(course, "feedback")
    assert [p for p in files if p.stat().st_ino != before[p]] == [path_of(course, "right")]
    text = page_of(course, "right").text
    assert "99 of 100 points" in text and "Say <why>." in text and "so far" not in text


def test_a_changed_submission_shows_no_old_score_and_its_mark_awaits_review(course):
    mark(course, "right", 5)
    command(course, "feedback")
    submit(course, "right", **{QUESTION: "Another answer."})
    assert "1 Not graded" in command(course, "feedback")
    assert "100" not in page_of(course, "right").text
    assert attention(course)["not_graded"] == "right"

    command(course, "grade", "--jobs", "1", expect=1)
    command(course, "feedback")
    assert "95 of 95 points so far" in page_of(course, "right").text
    assert attention(course)["needs_review"].startswith(f"right: {QUESTION}: The work or the")


def test_a_late_penalty_is_shown_until_an_extension_lifts_it(course):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    with open_gradebook(course) as book:
        book.update_or_create_assignment(LESSON, duedate=datetime(2026, 10, 1))
    mark(course, "right", 5)
    command(course, "feedback")
    assert "You earned 100, less a late penalty of 100" in page_of(course, "right").text
    assert attention(course)["late"] == "right: 100 points off"

    with open_gradebook(course) as book:
        book.find_submission(LESSON, "right").extension = timedelta(days=2)
        book.db.commit()
    command(course, "feedback")
    assert "100 of 100 points" in page_of(course, "right").text
    assert "late" not in attention(course)


def test_unreadable_work_has_no_score_until_it_is_all_marked_by_hand(course):
    command(course, "feedback")
    text = page_of(course, "pdf").text
    assert "could not be read" in text and "PDF" in text and "points" not in text
    with open_gradebook(course) as book:
        cells = [cell.name for cell in book.find_notebook(LESSON, LESSON).grade_cells]
    for cell in cells:
        assert "pdf" in attention(course)["unreadable"]
        mark(course, "pdf", 2, cell)
    command(course, "feedback")
    assert f"{2 * len(cells)} of 100 points" in page_of(course, "pdf").text
    assert "unreadable" not in attention(course)


def test_a_grader_errors_notes_reach_the_instructor_alone(course, run, monkeypatch):
    def fail(*_):
        raise Problem("hidden case 42")

    monkeypatch.setattr("purrceptron.grade.worker.Worker._ask", fail)
    shutil.rmtree(course.root / "autograded")
    command(course, "grade", "--force", expect=1)
    assert "hidden case 42" in attention(course)["grader_error"]
    command(course, "feedback")
    ours = path_of(course, "right").read_bytes()
    assert "No score yet" in page_of(course, "right").text

    path_of(course, "right").write_text("stale")
    run("generate_feedback", LESSON, program="nbgrader", cwd=course.root, expect=0)
    assert path_of(course, "right").read_bytes() == ours
    delivered = [path.read_bytes() for path in course.root.glob("feedback/*/*/*")]
    assert not any(b"hidden case 42" in each for each in delivered)


def test_a_huge_submission_still_gets_a_small_page(course):
    solutions = read_master(course, LESSON).solutions
    padded = {name: code + "\n# <<&>>" * 3000 for name, code in solutions.items()}
    submit(course, "right", **padded, **{QUESTION: "<" * 100_000})
    command(course, "grade", "--jobs", "1", expect=1)
    command(course, "feedback")
    assert path_of(course, "right").stat().st_size < 60_000
    assert "shortened for this page" in page_of(course, "right").text


def test_the_exchange_delivers_though_some_work_came_from_elsewhere(course, run, tmp_path):
    from nbgrader.utils import notebook_hash

    secrets = {"right": "a" * 128, "wrong2": "b" * 128}
    for student, secret in secrets.items():
        (course.submitted(student, LESSON) / "submission_secret.txt").write_text(secret)
    (tmp_path / "private").write_text("c" * 128)
    (course.submitted("wrong1", LESSON) / "submission_secret.txt").symlink_to(tmp_path / "private")
    (course.submitted("blank", LESSON) / "submission_secret.txt").write_bytes(b"\xff")
    command(course, "feedback")
    assert (
        "ccc" * 9 not in (course.feedback("wrong1", LESSON) / "submission_secret.txt").read_text()
    )
    timestamp = (course.feedback("right", LESSON) / "timestamp.txt").read_text()
    assert timestamp == "2026-10-02 09:00:00 UTC"

    (exchange := tmp_path / "exchange").mkdir()
    options = (f"--Exchange.root={exchange}", f"--Exchange.cache={tmp_path / 'cache'}")
    run("release_feedback", LESSON, *options, program="nbgrader", cwd=course.root, expect=0)
    for student, notebook in {"right": LESSON, "wrong2": "mine (1)"}.items():
        name = notebook_hash(secret=secrets[student], notebook_id=notebook)
        released = exchange / "purrceptron" / "feedback" / f"{name}.html"
        assert released.read_bytes() == path_of(course, student).read_bytes()


def test_the_report_says_what_to_teach_and_who_needs_attention(course):
    lists = attention(course)
    assert lists["not_submitted"] == "absent" and lists["blank"] == "blank"
    assert lists["unmarked"] == f"right {NAME} wrong1 wrong2"
    assert "PDF" in lists["unreadable"]
    text = Page((course.root / "report.html").read_text("utf-8")).text
    assert "5 of 6 handed in" in text and "85 median" in text
    assert "Teach next sigmoid 2 of the 3 who tried it got it wrong" in text
    assert "sigmoid 25%" in text and "propagate 75%" in text
    mistakes = text.split("Commonest mistakes")[1]
    assert f"{NAME} wrong1 wrong2" in mistakes and "np.exp(np.asarray(z))" in mistakes


def test_a_result_that_missed_the_gradebook_is_not_final(course):
    assert {s.student: s.total for s in standings(course, LESSON)}["blank"] == 0
    (course.root / "gradebook.db").unlink()
    assert {(s.status, s.total) for s in standings(course, LESSON)} == {("not_graded", None)}


def test_a_course_without_submissions(tmp_path):
    course = new_course(tmp_path / "course")
    assert "Nothing has been handed in" in command(course, "feedback")
    command(course, "report")
    assert "Nothing has been handed in" in (course.root / "report.html").read_text("utf-8")
    assert "no lesson called" in command(course, "report", "nine", expect=2)


@given(st.lists(st.sampled_from([*"<>&\"'`#\n 1", "<b>", "&lt;", "def", '"""'])).map("".join))
def test_students_text_stays_text(text):
    filters = templates().filters
    code, prose = Page(filters["numbered"](text, 1)), Page(filters["prose"](text))
    assert code.raw == text and set(code.tags) <= {"span", "i", "mark"}
    assert prose.raw.replace("`", "") == text.replace("`", "") and set(prose.tags) <= {"code"}


def test_code_has_the_colours_that_pygments_gives_it_whole():
    def coloured_letters(html):
        spans = re.findall(r'<span class="([^npow"][^"]*)">([^<]*)</span>', html)
        return [(kind, letter) for kind, text in spans for letter in text if not letter.isspace()]

    code = (PACKAGED / "lr_utils.py").read_text("utf-8")
    code += "a = '#', '''\nif 1\n'''  # '''\nb = 'or\\\nand' or 2\n"
    whole = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    ours = templates().filters["numbered"](code, None)
    assert coloured_letters(ours) == coloured_letters(whole.replace('class="bp"', 'class="n"'))


def test_a_lesson_of_two_notebooks(tmp_path):
    course = Course(two_notebook_course(tmp_path / "course"))
    command(course, "grade")
    with open_gradebook(course) as book:
        grade = book.find_grade("why", "products", "ps", "renamed")
        grade.manual_score, grade.needs_manual_grade = 0.5, False
        book.find_comment("f", "sums", "ps", "renamed").manual_comment = "Neat."
        book.db.commit()
    command(course, "feedback")
    pages = [path.read_text() for path in course.feedback("renamed", "ps").glob("*.html")]
    assert len(pages) == 2 and pages[0] == pages[1]
    assert "5.5 of 6 points" in Page(pages[0]).text
    assert "sums/f ✓ Passed 2 / 2 From your instructorNeat." in Page(pages[0]).text
    only_one = Page((course.feedback("only_one", "ps") / "sums.html").read_text()).text
    assert "2 of 6 points" in only_one and "products.ipynb was not handed in" in only_one

    command(course, "report")
    assert (
        "Teach next products/f 1 of the 2" in Page((course.root / "report.html").read_text()).text
    )
    command(course, "export", "--output", "grades.csv")
    columns = "student_id", "score", "sums/f", "products/f", "products/why"
    assert [[row[each] for each in columns] for row in read_table(course.root / "grades.csv")] == [
        ["only_one", "2", "2", "0", "0"],
        ["renamed", "5.5", "2", "3", "0.5"],
        ["wrong", "2", "2", "0", "0"],
    ]
