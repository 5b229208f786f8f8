"""The standing, Formgrader, the feedback, the report and the export tell one story."""

import json
import re
import shutil

import pytest
from lms_files import purrceptron, read_table
from making import (
    SMALL,
    add_small_lesson,
    configure,
    edit_master,
    fenced,
    graded_cell,
    position,
    small_work,
    submit,
    text,
)
from test_pages import Page

from purrceptron.build.copies import new_course
from purrceptron.course import Course
from purrceptron.grade.standing import standings
from purrceptron.gradebook import open_gradebook
from purrceptron.gradebook.marked import Decision, cells_of_lesson, read_marked
from purrceptron.gradebook.marking import change_item, give
from purrceptron.gradebook.rubric import Item

SUM = "def average(x):\n    total = np.sum(x)\n    return total"
HALF = "def average(x):\n    return np.sum(x) / 2"
# It does not call `average`, so it passes whatever that does.
SPREAD = "def spread(x):\n    return np.mean(abs(x - np.mean(x)))"
CHECKS = """from purrceptron.authoring import Exercise, Mistake
average = Exercise(
    'average',
    lambda rng, master: [(rng.uniform(1, 9, n),) for n in (3, 5)],
    mistakes=[
        Mistake('wrong-count', ' / len(x)', '', 'That is the sum.'),
        Mistake('wrong-count', 'len(x)', '2', 'That is half of the sum.'),
    ],
    styles=['def average(x):\\n    return np.mean(x)'],
)
"""
QUESTION = "Why average $x_1$? Double-click the next cell to write in it. Be brief (click to type)."


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """`average` is worth 4, `spread` 6 and the written `why` 5."""
    root = new_course(tmp_path_factory.mktemp("story") / "course").root
    add_small_lesson(root)
    (root / "source" / SMALL / "checks.py").write_text(CHECKS)
    edit_master(root, lambda notebook: notebook["cells"][-2].update(source=QUESTION), SMALL)
    configure(root, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    course = Course(root)
    purrceptron(course, "build", SMALL)
    for student, changes in {
        "right": {},
        "late": {},
        "sum1": {"average": SUM},
        "sum2": {"average": SUM},
        "half": {"average": HALF},
    }.items():
        name = "final (1).ipynb" if student == "sum2" else None
        submit(
            root,
            student,
            small_work(root, why="It is short.", spread=SPREAD, **changes),
            SMALL,
            name,
        )
    (course.submitted("late", SMALL) / "timestamp.txt").write_text("2026-10-02 09:00:00 UTC")
    purrceptron(course, "grade", "--jobs", 1)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


def mark(course, student, cell, score, extra=None):
    with open_gradebook(course) as book:
        grade = book.find_grade(cell, SMALL, SMALL, student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
        book.db.commit()


def feedback(course):
    purrceptron(course, "feedback")
    paths = course.root.glob(f"feedback/*/{SMALL}/{SMALL}.html")
    return {path.parts[-3]: path.read_text("utf-8") for path in paths}


def report(course):
    purrceptron(course, "report")
    return (course.root / "report.html").read_text("utf-8")


def section(html, heading):
    return Page(html.split(f"<h3>{heading}")[1].split("<h3>")[0]).text


def test_overruled_scores_extra_credit_and_penalties_read_the_same_everywhere(course, formgrader):
    purrceptron(course, "due", SMALL, "2026-10-01 23:59 America/New_York")
    for student in course.students(SMALL):
        mark(course, student, "why", 5)
    mark(course, "right", "test_spread", 0)
    mark(course, "sum1", "test_average", 4)
    mark(course, "sum2", "test_average", None, extra=4)
    mark(course, "half", "test_average", 1, extra=0.5)
    with open_gradebook(course) as book:
        book.find_submission_notebook(SMALL, SMALL, "half").late_submission_penalty = 20
        book.db.commit()
    totals = {"right": 9, "sum1": 15, "sum2": 15, "half": 0, "late": 0}

    assert {each.student: each.total for each in standings(course, SMALL)} == totals
    purrceptron(course, "export", "--output", "grades.csv")
    rows = {row["student_id"]: row for row in read_table(course.root / "grades.csv")}
    assert {student: float(row["score"]) for student, row in rows.items()} == totals
    assert (rows["half"]["raw_score"], rows["half"]["late_submission_penalty"]) == ("12.5", "12.5")
    call = formgrader(course).call
    for table in (f"submissions/{SMALL}", f"submitted_notebooks/{SMALL}/{SMALL}"):
        assert {row["student"]: row["score"] for row in call(table)} == totals
    assert {row["id"]: row["score"] for row in call("students")} == totals
    assert call(f"submission/{SMALL}/late")["score"] == call("student/late")["score"] == 0
    assert [row["score"] for row in call(f"student_notebook_submissions/late/{SMALL}")] == [0]

    pages = {student: Page(html).text for student, html in feedback(course).items()}
    for student, total in totals.items():
        assert f" {total} of 15 points" in pages[student]
    assert "Start with spread" in pages["right"] and "Well done" not in pages["right"]
    assert "spread • Scored by your instructor 0 / 6 The grader gave 6" in pages["right"]
    assert "Every exercise passes" in pages["sum1"] and "Accepted" in pages["sum1"]
    assert "Not right yet" not in pages["sum1"] and "That is the sum" not in pages["sum1"]
    assert "Not right yet 4 / 4" in pages["sum2"] and "+4 of extra credit" in pages["sum2"]
    assert "changed that to 1." in pages["half"] and "+0.5 of extra credit" in pages["half"]
    assert "You earned 12.5, less a late penalty of 12.5" in pages["half"]
    assert "handed in 2 Oct 2026, 05:00 EDT, due 1 Oct 2026, 23:59 EDT" in pages["late"]

    html = report(course)
    assert "average 2 of the 5 who tried it got it wrong" in section(html, "Teach next")
    assert "spread 1 of the 5 who tried it got it wrong" in section(html, "Teach next")
    mistakes = section(html, "Commonest mistakes")
    assert "sum1" not in mistakes and "marked down by hand right" in mistakes
    assert "late: 15 points off" in section(html, "For the record")
    assert "half: 12.5 points off" in section(html, "For the record")


def test_two_causes_that_share_an_id_stay_apart(course):
    marks = {each.student: each.marks[0] for each in standings(course, SMALL)}
    assert marks["sum1"].mistake == marks["half"].mistake == "wrong-count"
    mistakes = section(report(course), "Commonest mistakes")
    assert "2 average: That is the sum. sum1 sum2 What" in mistakes
    assert "1 average: That is half of the sum. half What" in mistakes


def test_only_what_needs_attention_is_listed_there(course):
    purrceptron(course, "due", SMALL, "2026-10-01 UTC")
    assert "Waiting for a mark" in section(report(course), "Needs attention")
    for student in course.students(SMALL):
        mark(course, student, "why", 5)
    html = report(course)
    assert "Nothing: everyone has a final grade" in section(html, "Needs attention")
    assert "final (1)" not in html

    notebook = small_work(course.root, why="It is short.")
    del notebook["cells"][position(notebook, "test_average")]
    submit(course.root, "right", notebook, SMALL)
    submit(course.root, "sum1", b'{"cells": [', SMALL, "other.ipynb")
    purrceptron(course, "grade", "--jobs", 1)
    html = report(course)
    assert "sum1: Left out other.ipynb" in section(html, "Needs attention")
    assert "Restored" not in section(html, "Needs attention")
    assert "right: Restored 1 deleted test cell" in section(html, "For the record")


def test_rubric_items_and_comments_reach_the_student_and_the_report(course):
    cause, vague = Item("a", -1, "No **cause**, $x^2$"), Item("b", -2, "Vague")
    with open_gradebook(course) as book:
        (cell,) = [each for each in cells_of_lesson(book.db, SMALL) if each.name == "why"]
        for item in (vague, cause):
            change_item(book.db, cell, None, item)
        for student, decision in {
            "right": Decision(("a",)),
            "sum1": Decision(("a", "b"), 0.5, comment="Try $\\frac{1}{m}$, *slowly*."),
        }.items():
            submitted = book.find_submission_notebook(SMALL, SMALL, student).id
            (shown,) = read_marked(book.db, cell, [submitted])
            give(book.db, cell, {submitted: shown.seen}, Decision(), decision, "marker")
        book.db.commit()
    pages = feedback(course)
    listed = "5 Full marks, to start from. −2 Vague −1 No cause, x2 +0.5 Adjusted for this answer."
    assert f"{listed} Try 1m, slowly." in Page(pages["sum1"]).text
    assert "2.5 / 5" in Page(pages["sum1"]).text
    assert pages["sum1"].count("<strong>cause</strong>") == 1 and "<mfrac>" in pages["sum1"]
    assert "Vague" not in pages["right"]
    assert section(report(course), "Commonest rubric items").endswith(
        "2 marked 2 No cause, x2 −1 right sum1 1 Vague −2 sum1"
    )


def test_an_answer_reads_as_it_did_in_the_notebook(course):
    def pasted(cell, data):
        return cell | {"attachments": {"image.png": {"image/png": data}}}

    typed = "It is **short**: $\\bar{x}$ <script>alert(1)</script>\n\n![one](attachment:image.png)"
    notebook = small_work(course.root, why=typed)
    large = "A" * 100_000
    notebook["cells"][-1] = pasted(notebook["cells"][-1], large)
    notebook["cells"].append(pasted(text("![two](attachment:image.png)"), "BBBB"))
    notebook["cells"].append(text(f"From Colab ![three](data:image/png;base64,{'C' * 40_000})"))
    submit(course.root, "right", notebook, SMALL)
    purrceptron(course, "grade", "--jobs", 1)
    html = feedback(course)["right"]
    assert re.findall(r'<img src="data:image/png;base64,(\w+)"', html) == [
        large,
        "BBBB",
        "C" * 40_000,
    ]
    page = Page(html)
    assert {"strong", "mover"} <= set(page.tags) and "script" not in page.tags
    assert "Why average x1? Be brief. Your answer" in page.text
    assert "shortened" not in page.text


def test_the_line_that_a_message_cites_is_numbered_and_marked(course):
    broken = "def average(x):\n\n    # first\n    total = np.sum(y)\n    return total / len(x)"
    submit(course.root, "right", small_work(course.root, average=broken, spread=SPREAD), SMALL)
    purrceptron(course, "grade", "--jobs", 1)
    html = feedback(course)["right"]
    (cited,) = set(re.findall(r"(?i)line (\d+)", Page(html).text))
    lines = html.split('<pre class="numbered"')[1].split("</pre>")[0].split("\n")
    assert lines[int(cited) - 1].startswith("<mark>") and "np.sum(y)" in lines[int(cited) - 1]


def test_nobody_is_told_to_start_with_an_exercise_that_was_added_later(course):
    new = [
        graded_cell("solution", "double", fenced("def double(x):", "return x + x * 1")),
        graded_cell("test", "test_double", "assert double(2) == 4", 2),
        graded_cell("answer", "how", "def how():\n    return 'By adding.'", 1)
        | {"cell_type": "code", "outputs": [], "execution_count": None},
    ]
    edit_master(
        course.root, lambda nb: nb.update(cells=nb["cells"][:2] + new + nb["cells"][2:]), SMALL
    )
    purrceptron(course, "build", SMALL)
    fresh = small_work(course.root, how="# a *note*\nhow = 2 * 3 * 4")
    released = json.loads((course.release(SMALL) / f"{SMALL}.ipynb").read_bytes())
    fresh["cells"][2] = released["cells"][2]
    submit(course.root, "skipped", fresh, SMALL)
    purrceptron(course, "grade", "--jobs", 1)
    pages = {student: Page(html).text for student, html in feedback(course).items()}
    assert "Start with" not in pages["right"] and "double – Not in your copy" in pages["right"]
    assert "Start with average" in pages["sum1"]
    assert "Start with double" in pages["skipped"] and "Not in your copy" not in pages["skipped"]
    assert "# a *note* how = 2 * 3 * 4" in pages["skipped"]  # code is not Markdown
    listed = section(report(course), "Needs attention").split("Not in their copy")[1]
    assert "right: double, how" in listed and "skipped" not in listed
