"""Work whose score is in doubt gets no final grade, until staff have looked at it."""

import json
import re
import shutil

import nbformat
import pytest
from lms_files import purrceptron, read_table, zipped
from making import (
    L2,
    SMALL,
    blank,
    code,
    configure,
    edit_master,
    exercise,
    position,
    result_of,
    small_work,
    solutions,
    solved,
    starting_with,
    submit,
    with_cells,
)
from nbclient import NotebookClient

from purrceptron.build.copies import new_course
from purrceptron.course import Course
from purrceptron.course.cells import role
from purrceptron.grade.standing import standings
from purrceptron.gradebook import open_gradebook

QUESTION = "train_for_longer"
NOTEBOOK = f"{L2}.ipynb"
WRONG = "def sigmoid(z):\n    return z"
OTHER_WRONG = "def predict(w, b, X):\n    return X"
EVERYTHING = "\n\n".join(solutions().values()).encode()
PDF = b"%PDF-1.7 " + bytes(200)


def with_comment(notebook):
    notebook["cells"] = [*notebook["cells"], code("# It overfits the training set.")]
    return notebook


def on_python(version, notebook):
    notebook["metadata"]["language_info"]["version"] = version
    return notebook


def only_first_exercise():
    notebook = blank()
    notebook["cells"][position(notebook, "dataset_shapes")]["source"] = solutions()[
        "dataset_shapes"
    ]
    return notebook


KEEPS_THE_STUB = {
    name: f"# raise NotImplementedError\n{cell}" for name, cell in solutions().items()
}
# Valid from Python 3.12 on; the other line is valid in none, so the row holds on any version.
NESTED_QUOTES = starting_with("sigmoid", 'print(f"{z["a"]}", f"{")')
BY_ENTRY = """def predict(w, b, X):
    A, p = sigmoid(w.T @ X + b), np.zeros((1, X.shape[1]))
    for i in range(X.shape[1]):
        p[0, i] = A[:, i] > 0.5
    return p"""
WITH_A_BAR = with_cells(
    solved(sigmoid=starting_with("sigmoid", "list(tqdm([1]))")),
    code("from no_such_bars import tqdm"),
    above="sigmoid",
)
BESIDE_AN_IMPORT = with_cells(
    solved(sigmoid=starting_with("sigmoid", "math.pi")),
    code("import no_such_tables as pd, math"),
    above="sigmoid",
)

# student: (files, the score, a word of the reason; none where it is not held)
ROWS = {
    "in a script": ({NOTEBOOK: blank(), "solution.py": EVERYTHING}, 0, "solution.py"),
    "in a pdf": ({NOTEBOOK: blank(), "work.pdf": PDF}, 0, "work.pdf"),
    "in a photo": ({NOTEBOOK: blank(), "scans/page.jpg": bytes(range(200))}, 0, "page.jpg"),
    "in the given module": ({NOTEBOOK: blank(), "figures.py": EVERYTHING}, 0, "figures.py"),
    "half in a script": ({NOTEBOOK: only_first_exercise(), "rest.py": EVERYTHING}, 5, "rest.py"),
    "mended but cut short": (
        {NOTEBOOK: solved(sigmoid=WRONG), "final.ipynb": json.dumps(solved()).encode()[:9000]},
        85,
        "final.ipynb",
    ),
    "blank alone": ({NOTEBOOK: blank()}, 0, ""),
    "right beside a pdf": ({NOTEBOOK: solved(), "export.pdf": PDF}, 95, ""),
    "wrong beside a pdf": ({NOTEBOOK: solved(sigmoid=WRONG), "export.pdf": PDF}, 85, ""),
    "keeps the stub": (
        {NOTEBOOK: solved(**KEEPS_THE_STUB), f"{L2}-Copy1.ipynb": only_first_exercise()},
        95,
        "",
    ),
    "final": ({NOTEBOOK: solved(sigmoid=WRONG), f"{L2}_final.ipynb": solved()}, 95, ""),
    "second download": (
        {NOTEBOOK: solved(sigmoid=WRONG), f"{L2} (1).ipynb": solved(**{QUESTION: "B."})},
        95,
        "",
    ),
    "two answers": (
        {
            NOTEBOOK: solved(sigmoid=WRONG, **{QUESTION: "A."}),
            "b.ipynb": solved(**{QUESTION: "B."}),
        },
        95,
        "different written answers",
    ),
    "answer in the draft": (
        {NOTEBOOK: solved(sigmoid=WRONG, **{QUESTION: "A."}), "b.ipynb": solved()},
        95,
        "different written answers",
    ),
    "each has a part": (
        {NOTEBOOK: solved(sigmoid=WRONG), "b.ipynb": solved(predict=OTHER_WRONG)},
        85,
        "passes a test that it fails",
    ),
    "float of an array": (
        {NOTEBOOK: solved(sigmoid=starting_with("sigmoid", "float(np.ones((1, 1)))"))},
        85,
        "numpy",
    ),
    "entry from an array": ({NOTEBOOK: solved(predict=BY_ENTRY)}, 85, "numpy"),
    "removed from numpy": (
        {NOTEBOOK: solved(sigmoid=starting_with("sigmoid", "np.trapz"))},
        85,
        "numpy",
    ),
    "never a scalar": (
        {NOTEBOOK: solved(sigmoid=starting_with("sigmoid", "float(np.ones((1, 2)))"))},
        85,
        "",
    ),
    "newer syntax": ({NOTEBOOK: on_python("3.99.1", solved(sigmoid=NESTED_QUOTES))}, 85, "newer"),
    "plain syntax error": (
        {NOTEBOOK: on_python("3.99.1", solved(sigmoid="def sigmoid(z:"))},
        85,
        "",
    ),
    "missing package": ({NOTEBOOK: WITH_A_BAR}, 85, "no_such_bars"),
    "beside a missing package": ({NOTEBOOK: BESIDE_AN_IMPORT}, 85, "no_such_tables"),
    "unused missing package": (
        {
            NOTEBOOK: with_cells(
                solved(sigmoid=WRONG), code("import no_such_drive"), above="sigmoid"
            )
        },
        85,
        "",
    ),
}
ANSWERED_ELSEWHERE = {
    "text file": {NOTEBOOK: solved(), "answer.txt": b"It overfits the training set."},
    "answer in a pdf": {NOTEBOOK: solved(), "answer.pdf": PDF},
    "comment": {NOTEBOOK: with_comment(solved())},
    "prose as code": {NOTEBOOK: with_cells(solved(), code("I think that it learns the noise too"))},
}
AT_HOME = starting_with("sigmoid", "import os\nif 'AT_HOME' not in os.environ: return z")


def run_at_home(course):
    """Its saved checks pass, in a real kernel."""
    notebook = nbformat.reads(json.dumps(solved(sigmoid=AT_HOME)), 4)
    notebook.cells = [cell for cell in notebook.cells if role(cell) != "code"]
    notebook.cells.insert(0, nbformat.v4.new_code_cell("%env AT_HOME=1"))
    NotebookClient(notebook, resources={"metadata": {"path": course / "release" / L2}}).execute()
    del notebook.cells[0]
    return notebook


@pytest.fixture(scope="module")
def graded(tmp_path_factory, run):
    course = new_course(tmp_path_factory.mktemp("held") / "course").root
    every = {student: row[0] for student, row in ROWS.items()} | ANSWERED_ELSEWHERE
    for student, files in every.items():
        for name, content in files.items():
            submit(course, student, content, name=name)
    saved = run_at_home(course)
    submit(course, "saved", saved)
    submit(
        course,
        "saved without stamps",
        re.sub(r'"purrceptron": "\w+"', '"a": 1', json.dumps(saved)).encode(),
    )
    saved.cells[position(saved, "sigmoid")].source = WRONG
    submit(course, "edited after saving", saved)
    return course, run("grade", cwd=course, expect=0).stdout


@pytest.mark.parametrize("student", ROWS)
def test_doubt_is_held_and_nothing_else_is(graded, student):
    (course, said), (_, score, word) = graded, ROWS[student]
    result = result_of(course, student)
    assert (result["score"], bool(result["review"])) == (score, bool(word))
    assert word in " ".join(result["review"])
    assert (f"  {student}: needs_review" in said) == bool(word)


def test_a_saved_pass_holds_only_the_code_that_it_passed(graded):
    reviews = {
        s: result_of(graded[0], s)["review"]
        for s in ("saved", "saved without stamps", "edited after saving")
    }
    assert [len(each) for each in reviews.values()] == [1, 1, 0]
    assert reviews["saved"][0].startswith("sigmoid: The student's saved check passed")


def test_a_failed_import_is_named(graded):
    message = exercise(result_of(graded[0], "beside a missing package"), "sigmoid")["message"]
    assert "It needs `math`" in message and "import no_such_tables as pd, math" in message


@pytest.mark.parametrize("student", ANSWERED_ELSEWHERE)
def test_an_answer_elsewhere_is_offered_for_marking(graded, student):
    course = graded[0]
    [standing] = standings(Course(course), L2, [student])
    assert standing.status == "unmarked"
    shown = (course / "autograded" / student / L2 / NOTEBOOK).read_text()
    assert any(each in shown for each in ("It overfits the", "answer.pdf", "learns the noise"))


def test_held_work_has_its_reason_everywhere_until_it_is_released(graded, tmp_path):
    course = Course(shutil.copytree(graded[0], tmp_path / "course"))

    def exported(student="float of an array"):
        said = purrceptron(course, "export", "--output", "grades.csv")
        [row] = [r for r in read_table(course.root / "grades.csv") if r["student_id"] == student]
        assert row["review"] in said
        return row["status"], row["score"], row["review"]

    status, score, reason = exported()
    assert (status, score, "score it by hand" in reason) == ("needs_review", "", True)
    purrceptron(course, "report")
    assert "It does what numpy allowed" in (course.root / "report.html").read_text()
    purrceptron(course, "feedback")
    page = (course.feedback("float of an array", L2) / f"{L2}.html").read_text()
    assert "not your final score" in page and "It does what numpy allowed" not in page

    assert "not held" in purrceptron(course, "release", 2, "float of an array", "final", status=2)
    assert "85 points" in purrceptron(course, "release", 2, "float of an array", "two answers")
    assert exported("two answers")[0] == "unmarked"
    for other in set(course.students(L2)) - {"float of an array"}:
        shutil.rmtree(course.submitted(other, L2))
    configure(course.root, "c.Purrceptron.memory_mb = 2000")
    assert "1 graded now" in purrceptron(course, "grade")
    assert exported() == ("graded", "85", "")
    submit(
        course.root,
        "float of an array",
        solved(sigmoid=starting_with("sigmoid", "int(np.ones(1))")),
    )
    purrceptron(course, "grade")
    assert exported()[0] == "needs_review"


class Marking:
    """One student's work on the small lesson, marked as Formgrader saves a cell."""

    def __init__(self, folder):
        self.course = Course(folder)

    def hand_in(self, **answers):
        work = small_work(self.course.root, **{"why": "To compare."} | answers)
        submit(self.course.root, "s", work, SMALL)
        return purrceptron(self.course, "grade")

    def save(self, cell, score, extra=None):
        with open_gradebook(self.course) as book:
            grade = book.find_grade(cell, SMALL, SMALL, "s")
            grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False
            book.db.commit()

    def waiting(self):
        """The cells beside which Formgrader shows Resolve."""
        with open_gradebook(self.course) as book:
            grades = book.find_submission_notebook(SMALL, SMALL, "s").grades
            return {
                g.name: g.manual_score
                for g in grades
                if g.needs_manual_grade and g.manual_score is not None
            }

    def standing(self):
        [standing] = standings(Course(self.course.root), SMALL)
        return standing.status, standing.total


@pytest.fixture
def marking(small):
    return Marking(small)


@pytest.mark.parametrize("points", [2, 20])
def test_a_mark_is_held_when_its_points_change(marking, points):
    marking.hand_in()
    marking.save("why", 5)
    assert marking.standing() == ("graded", 15)
    edit_master(
        marking.course.root,
        lambda n: n["cells"][-1]["metadata"]["nbgrader"].update(points=points),
        SMALL,
    )
    purrceptron(marking.course, "build", SMALL)
    assert "s: needs_review. why:" in purrceptron(marking.course, "grade")
    assert (marking.standing(), marking.waiting()) == (("needs_review", None), {"why": 5})
    purrceptron(marking.course, "release", SMALL, "s", status=2 if points == 2 else 0)
    assert marking.standing() == (("needs_review", None) if points == 2 else ("graded", 15))


def test_an_override_is_held_when_a_helper_is_mended_and_stands_when_that_is_undone(marking):
    wrong = "def average(x):\n    return 0"
    marking.hand_in(average=wrong)
    marking.save("test_spread", 3)
    marking.save("why", 5)
    assert marking.standing() == ("graded", 8)
    marking.hand_in()
    assert (marking.standing(), marking.waiting()) == (("needs_review", None), {"test_spread": 3})
    marking.hand_in(average=wrong)
    assert marking.standing() == ("graded", 8)


def test_extra_credit_is_held_at_its_cell_with_a_way_to_resolve_it(marking):
    marking.hand_in()
    marking.save("test_average", None, extra=1)
    marking.save("why", 5)
    marking.hand_in(average="def average(x):\n    return np.mean(x) + 1")
    assert (marking.standing(), marking.waiting()) == (("needs_review", None), {"test_average": 0})
    marking.hand_in()
    assert (marking.standing(), marking.waiting()) == (("graded", 16), {})
    marking.hand_in(average="def average(x):\n    return np.mean(x)")
    marking.save("test_average", 4, extra=1)
    assert marking.standing() == ("graded", 16)


def test_a_mark_on_an_answer_in_another_file_is_held_when_that_file_changes(marking):
    submit(marking.course.root, "s", PDF, SMALL, "answer.pdf")
    marking.hand_in(why="See the PDF.")
    marking.save("why", 5)
    submit(marking.course.root, "s", PDF + b"more", SMALL, "answer.pdf")
    marking.hand_in(why="See the PDF.")
    assert marking.waiting() == {"why": 5}


def test_the_wrong_lessons_zip_is_refused_and_marks_survive_its_undoing(marking, tmp_path):
    course = marking.course
    marking.hand_in()
    marking.save("why", 5)
    work = json.dumps(solved())
    (tmp_path / "wrong.zip").write_bytes(zipped({f"{s}/a.ipynb": work for s in "stu"}))
    assert f"looks like the work for {L2}" in purrceptron(
        course, "collect", SMALL, tmp_path / "wrong.zip", status=2
    )
    assert course.students(SMALL) == ["s"] and marking.standing() == ("graded", 15)

    right = json.dumps(small_work(course.root))
    (tmp_path / "mixed.zip").write_bytes(
        zipped({"t/a.ipynb": work, "u/a.ipynb": right, "v/a.ipynb": right})
    )
    assert "3 new" in purrceptron(course, "collect", SMALL, tmp_path / "mixed.zip")
    for other in "tuv":
        shutil.rmtree(course.submitted(other, SMALL))

    submit(course.root, "s", solved(), SMALL)
    purrceptron(course, "grade", status=1)
    marking.hand_in()
    assert standings(course, SMALL, ["s"])[0].total == 15
