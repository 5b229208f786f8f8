"""A whole term, three ways: through Canvas, through Moodle and through nbgrader's exchange."""

import contextlib
import html
import json
from datetime import UTC, datetime

import pytest
from formgrader import COMMENT
from jupyter_core.application import NoStart
from lms_files import (
    LESSON,
    ROUGH_NAMES,
    moodle,
    purrceptron,
    read_csv,
    read_table,
    small_course,
    solved,
    zipped,
)
from nbgrader.apps.nbgraderapp import NbGraderApp

from purrceptron.course import Course
from purrceptron.course.cells import grade_id, role
from purrceptron.gradebook import open_gradebook

# It passes until the test is fixed.
SLY = """def sigmoid(z):
    z = np.asarray(z)
    return np.where(z == 1234, 0, 1 / (1 + np.exp(-z)))"""


def nbgrader(folder, *arguments):
    app = NbGraderApp.instance()
    with contextlib.chdir(folder):
        try:
            app.initialize(list(map(str, arguments)))
            with contextlib.suppress(NoStart):
                app.start()
        finally:
            app.reset()


@contextlib.contextmanager
def editing(course):
    path = course.source(LESSON) / f"{LESSON}.ipynb"
    notebook = json.loads(path.read_bytes())
    yield notebook["cells"]
    path.write_text(json.dumps(notebook))


def answered(course, text="It overfits.", **changes):
    cells = json.loads((course.source(LESSON) / f"{LESSON}.ipynb").read_bytes())["cells"]
    (question,) = [grade_id(cell) for cell in cells if role(cell) == "answer"]
    return solved(course, **{question: text}, **changes)


def fix_the_test_and_regrade(course):
    with editing(course) as cells:
        (test,) = [cell for cell in cells if grade_id(cell) == "test_sigmoid"]
        test["source"] = "".join(test["source"]) + "\nassert sigmoid(np.array([1234.0]))[0] > 0.5"
    assert {status for status, _ in grades(course).values()} <= {"not_graded", "not_submitted"}
    purrceptron(course, "build", LESSON)
    grade(course)


def grade(course):
    purrceptron(course, "grade", LESSON, "--jobs", 1, status=None)


def collect(course, files, day, status=0):
    (course.root.parent / "download.zip").write_bytes(zipped(files, day))
    return purrceptron(course, "collect", LESSON, "../download.zip", status=status)


def grades(course):
    purrceptron(course, "export", "--output", "../grades.csv")
    table = read_table(course.root.parent / "grades.csv")
    return {row["student_id"]: (row["status"], row["score"]) for row in table}


def upload(course, template, separator=","):
    (course.root.parent / "template.csv").write_text(template, "utf-8-sig")
    said = purrceptron(course, "export", "--template", "../template.csv", "--output", "../up.csv")
    return said, read_csv(course.root.parent / "up.csv", separator)


def check_the_names_come_through(course, names, formgrader):
    """`names` has the rough ones by student id. The first student has a comment."""
    assert sorted(names.values()) == sorted(ROUGH_NAMES)
    assert names.items() <= formgrader.names().items()
    purrceptron(course, "feedback")
    purrceptron(course, "report")
    (report,) = [each.read_text("utf-8") for each in course.root.glob("*.html")]
    pages = {s: (course.feedback(s, LESSON) / f"{LESSON}.html").read_text("utf-8") for s in names}
    for student, name in names.items():
        assert html.escape(name) in pages[student]
        # The report names only those who went wrong or need attention, as these two always do.
        if student in report or name in ("=1+1", "<b>"):
            assert html.escape(name) in report
    assert COMMENT in pages[next(iter(names))]
    grades(course)
    table = {row["student_id"]: row for row in read_table(course.root.parent / "grades.csv")}
    assert [table[s]["last_name"] for s in names] == [n.replace("=", "'=") for n in names.values()]


@pytest.mark.slow
def test_a_term_with_canvas(course, formgrader):
    course = Course(course)
    names = dict(zip(["s01", "s02", "s03", "s04"], ROUGH_NAMES, strict=True))
    with open_gradebook(course) as book:
        for user, (student, name) in enumerate(names.items(), 101):
            book.add_student(student, last_name=name, lms_user_id=str(user))
    right = answered(course)
    first = {
        f"smithjr_101_1_{LESSON} (1).ipynb": "\ufeff" + right,
        "11_102_2_work.zip": zipped({"my work/final.ipynb": answered(course, sigmoid=SLY)}),
        "x_103_3_a.ipynb": answered(course, sigmoid="def sigmoid(z):\n    return z"),
        "b_104_4_a.ipynb": right[:500],
        "李雷_105_5_a.zip": zipped({"../../a.ipynb": right}),
        "müllerzoë_106_6_a.ipynb": right,
        "__MACOSX/._smithjr_101_1_a.ipynb": "",
        "stray.ipynb": right,
    }
    assert "stray.ipynb" in collect(course, first, day=1, status=1)
    grade(course)
    marker = formgrader(course)
    for student, points in (("s01", 5), ("s02", 4), ("s03", 3)):
        marker.mark(student, points)
    expected = {
        "s01": ("graded", "100"),
        "s02": ("graded", "99"),
        "s03": ("graded", "88"),
        "s04": ("unreadable", ""),
        "李雷_105": ("unreadable", ""),
        "müllerzoë_106": ("unmarked", ""),
    }
    assert grades(course) == expected

    fix_the_test_and_regrade(course)
    expected["s02"] = "graded", "89"
    assert grades(course) == expected

    collect(course, {"x_LATE_103_9_a-1.ipynb": answered(course, "A better answer.")}, day=2)
    assert "Older than" in collect(course, first, day=1, status=1)
    grade(course)
    assert grades(course) == expected | {"s03": ("needs_review", "")}
    marker.mark("s03", 4.5)

    check_the_names_come_through(course, names, marker)
    late = [
        r["student_id"] for r in read_table(course.root.parent / "grades.csv") if r["late"] == "yes"
    ]
    assert late == ["s03"]
    template = "Student,ID,Section,Logistic regression (8)\n    Points Possible,,,100.00\n"
    everyone = [*ROUGH_NAMES, "李雷", "Müller, Zoë", "Absent"]
    template += "".join(f'"{name}",{user},A,\n' for user, name in enumerate(everyone, 101))
    said, rows = upload(course, template)
    assert [row[0] for row in rows[2:]] == everyone[:3]
    assert [row[3] for row in rows[2:]] == ["100", "89", "99.5"]
    assert all(each in said for each in ("<b> (s04)", "李雷_105", "müllerzoë_106", "Absent"))


def test_a_term_with_moodle(tmp_path, formgrader):
    course = small_course(tmp_path / "course", LESSON)
    purrceptron(course, "build")
    everyone = [*ROUGH_NAMES, "Sam Lee", "Sam Lee"]
    right, wrong = answered(course), answered(course, sigmoid="sigmoid = abs")
    work = [right, answered(course, sigmoid=SLY), wrong, "", right, wrong]
    first = {moodle(name, n): work[n - 1] for n, name in enumerate(everyone, 1)}
    collect(course, first, day=1)
    grade(course)
    marker = formgrader(course)
    for student in ("smith_jr_1", "1_1_2", "x_3", "sam_lee_5"):
        marker.mark(student, 4)
    assert grades(course)["1_1_2"] == ("graded", "14")

    fix_the_test_and_regrade(course)
    assert "1 resubmitted" in collect(course, first | {moodle("../x", 3): right}, day=2)
    grade(course)

    names = dict(zip(["smith_jr_1", "1_1_2", "x_3", "b_4"], ROUGH_NAMES, strict=True))
    check_the_names_come_through(course, names, marker)
    template = "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\n"
    rows = enumerate([*everyone, "Absent"], 1)
    template += "".join(f"Teilnehmer/in{n};{name};Abgegeben;;10,00;-\n" for n, name in rows)
    said, rows = upload(course, template, ";")
    assert [row[1] for row in rows[1:-1]] == everyone
    # The resubmission left its written answer alone, so that mark stands.
    assert [row[3] for row in rows[1:]] == ["9,33", "2,67", "9,33", "", "9,33", "", ""]
    assert all(each in said for each in ("<b> (b_4)", "Sam Lee (sam_lee_6)", "Absent"))


def test_a_term_with_the_exchange(tmp_path, formgrader):
    course = small_course(tmp_path / "course", LESSON)
    (tmp_path / "exchange").mkdir()
    exchange = f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(exchange + "c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    names = dict(zip(["s01", "s02", "s03", "s04"], ROUGH_NAMES, strict=True))
    purrceptron(course, "build")
    for student, name in [*names.items(), ("s05", "Absent")]:
        nbgrader(course.root, "db", "student", "add", student, f"--last-name={name}")
    nbgrader(course.root, "release_assignment", LESSON)

    def submit(student, notebook):
        home = tmp_path / student
        if not home.exists():
            home.mkdir()
            (home / "nbgrader_config.py").write_text(
                f"{exchange}c.Exchange.cache = {str(home / 'cache')!r}\n"
                "c.CourseDirectory.course_id = 'purrceptron'\n"
                f"c.CourseDirectory.student_id = {student!r}\n"
            )
            nbgrader(home, "fetch_assignment", LESSON)
        (home / LESSON / f"{LESSON}.ipynb").write_text(notebook)
        nbgrader(home, "submit", LESSON)

    submit("s01", answered(course))
    submit("s02", answered(course, sigmoid=SLY))
    submit("s03", answered(course, sigmoid="sigmoid = abs"))
    purrceptron(course, "due", LESSON, datetime.now(UTC).isoformat())
    submit("s04", answered(course))
    nbgrader(course.root, "collect", LESSON)
    grade(course)
    marker = formgrader(course)
    for student in names:
        marker.mark(student, 4)
    assert [score for _, score in grades(course).values()] == ["14", "14", "4", "0", ""]

    fix_the_test_and_regrade(course)
    submit("s03", answered(course))
    nbgrader(course.root, "collect", LESSON, "--update")
    grade(course)
    assert [score for _, score in grades(course).values()] == ["14", "4", "0", "0", ""]
    with open_gradebook(course) as book:
        book.grant_extension(LESSON, "s03", days=1)
    check_the_names_come_through(course, names, marker)

    nbgrader(course.root, "export")
    assert (course.root / "grades.csv").read_bytes() == (tmp_path / "grades.csv").read_bytes()
    titles = "score", "late_submission_penalty", "late"
    assert [[row[t] for t in titles] for row in read_table(course.root / "grades.csv")] == [
        ["14", "0", "no"],
        ["4", "0", "no"],
        ["14", "0", "no"],
        ["0", "14", "yes"],
        ["", "", ""],
    ]
    nbgrader(course.root, "export", "--to=one.csv", "--student=s02", f"--assignment={LESSON}")
    assert [row["student_id"] for row in read_table(course.root / "one.csv")] == ["s02"]

    nbgrader(course.root, "release_feedback", LESSON)
    for student in names:
        nbgrader(tmp_path / student, "fetch_feedback", LESSON)
        (page,) = (tmp_path / student / LESSON / "feedback").rglob("*.html")
        assert page.read_bytes() == (course.feedback(student, LESSON) / page.name).read_bytes()
