"""The marking desk's rules, seen in the export, the feedback and nbgrader's own gradebook."""

import base64
import datetime
import io
import random
import re
import shutil
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms_files import purrceptron
from making import (
    SMALL,
    code,
    edit_master,
    graded_cell,
    small_work,
    submit,
    text,
    with_cells,
)
from markers import Marker, exported, grade_of, hand_in, text_of
from PIL import Image

from purrceptron.course import Course, Problem
from purrceptron.gradebook import claims, open_gradebook
from purrceptron.gradebook.marking import Conflict
from purrceptron.pages.desk.fields import Fields
from purrceptron.pages.desk.likeness import copy_note, in_a_row

MODEL = "Because one number is easier to compare than many."
ANSWERS = {
    "twin1": "To compare two classes.",
    "mean": "The mean $\\bar{x}$ is a **summary** of the data.",
    "twin2": "To compare  two\nclasses. ",
    "copy": f"{MODEL} I think.",
    "median": "The median is a summary of the data.",
}
WRONG = "def average(x):\n    return 0"


def with_picture(course, colour):
    buffer = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(buffer, "png")
    picture = base64.b64encode(buffer.getvalue()).decode()
    work = small_work(course.root, why="![image.png](attachment:image.png)")
    work["cells"][-1]["attachments"] = {"image.png": {"image/png": picture}}
    return work, picture


@pytest.fixture(scope="module")
def graded(built_small, tmp_path_factory):
    course = Course(shutil.copytree(built_small, tmp_path_factory.mktemp("desk") / "course"))
    for student, answer in ANSWERS.items():
        hand_in(course, student, answer)
    hand_in(course, "blank", "YOUR ANSWER HERE")
    more = with_cells(
        small_work(course.root, why=ANSWERS["twin1"]), text("Also *this*."), above="setup"
    )
    submit(course.root, "more", more, SMALL)
    for colour in ("red", "blue"):
        submit(course.root, colour, with_picture(course, colour)[0], SMALL)
    hand_in(course, "held", "See the script.", average=WRONG)
    submit(course.root, "held", b"def average(x):\n    return x.mean()\n", SMALL, "mine.py")
    submit(course.root, "broken", b"%PDF", SMALL)
    purrceptron(course, "grade", status=1)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture
def marker(course):
    return Marker(course)


def regrade(course):
    purrceptron(course, "grade", status=1)


def feedback(course, student):
    purrceptron(course, "feedback")
    return text_of((course.feedback(student, SMALL) / f"{SMALL}.html").read_text())


def test_each_answer_comes_once_and_identical_ones_together(course, marker):
    shown = []
    while answer := marker.move():
        shown.append(answer)
        marker.save(score=len(shown) / 2)
    assert len(shown) == 8
    assert "copies the model answer" in shown[0]
    assert sum("model answer" in each for each in shown) == 1
    first, second = [n for n, each in enumerate(shown) if "summary" in each]
    assert second == first + 1
    assert sum("2 identical answers" in each for each in shown) == 1
    assert any("To compare" in each and "Also this" in each for each in shown)
    grades = exported(course)
    assert grades["twin1"] == grades["twin2"] != grades["more"]
    assert grades["red"] != grades["blue"]
    assert (grades["blank"], grades["held"], grades["broken"]) == (10, "needs_review", "unreadable")
    assert (marker.state["waiting"], marker.state["left_out"]) == (0, 1)

    seen = []
    while answer := marker.move("following"):
        seen.append(answer)
    assert len(seen) == 9
    assert "No answer" in seen[-1]


def test_an_answer_has_its_markdown_formulas_and_pictures(course, marker):
    marker.open("mean")
    assert "<strong>summary</strong>" in marker.answer["html"]
    assert "<mover" in marker.answer["html"]
    marker.open("red")
    assert with_picture(course, "red")[1] in marker.answer["html"]
    page = text_of(marker.page("question"))
    assert "Why average?" in page
    assert MODEL in page


def test_a_rubric_edit_reaches_every_answer_that_has_the_item(course, marker):
    marker.item("vague", -1)
    marker.item("wrong", -3, "Not *why*.")
    for student, items in (("twin1", ["vague"]), ("mean", ["wrong", "vague"]), ("copy", ["wrong"])):
        marker.open(student)
        marker.save(items=items)
    marker.save(adjustment=0.5, comment="Nearly.")

    def scores():
        grades = exported(course)
        return [grades[each] for each in ("twin1", "twin2", "mean", "copy")]

    assert scores() == [14, 14, 11, 12.5]
    assert marker.item("vague", -2.5) == 3
    assert scores() == [12.5, 12.5, 10, 12.5]
    page = feedback(course, "copy")
    assert [page.count(each) for each in ("Not why", "Nearly.", "About vague")] == [1, 1, 0]
    assert marker.move("following", having="wrong", start="")
    assert marker.move("following", having="wrong")
    assert marker.move("following", having="wrong") is None

    marker.item("vague")
    assert scores() == ["unmarked", "unmarked", 12, 12.5]
    marker.item("wrong", 3)
    marker.ask("rubric", counts_down=False)
    assert scores() == ["unmarked", "unmarked", 13, 13.5]


def test_formgrader_shows_the_desks_marks_and_the_desk_its_own(course, marker, formgrader):
    marker.item("good", 2)
    marker.open("twin1")
    marker.save(items=["good"], comment="Go on.")
    server = formgrader(course)

    def row(kind, student):
        rows = server.call(f"{kind}?submission_id={marker.ids(student)[1]}")
        return next(each for each in rows if each["name"] == "why")

    grade, comment = row("grades", "twin2"), row("comments", "twin2")
    assert (grade["manual_score"], grade["needs_manual_grade"]) == (2, False)
    assert (comment["manual_comment"], comment["auto_comment"]) == ("Go on.", "- (+2) About good.")

    server.call(f"grade/{grade['id']}", "PUT", manual_score=3, extra_credit=1)
    server.call(f"comment/{comment['id']}", "PUT", manual_comment="On appeal.")
    with pytest.raises(Conflict):
        marker.save(items=[], score=0)
    assert "1 identical, with another mark" in marker.open("twin2")
    assert (marker.answer["mark"], marker.answer["marker"]) == (3, "")
    assert marker.answer["decision"]["comment"] == "On appeal."
    # Not even when the items happen to add up to it for a while.
    for points in (3, 1):
        marker.item("good", points)
    assert (exported(course)["twin1"], exported(course)["twin2"]) == (11, 14)
    assert "About good" not in feedback(course, "twin2")
    assert "14 of 15 points" in text_of(marker.student("twin2"))


def test_markers_do_not_meet_and_each_mark_has_its_marker(course, monkeypatch):
    markers, given = [Marker(course, name) for name in ("first", "second", "third")], {}
    for each in markers:
        each.move()
    while busy := [each for each in markers if each.answer]:
        assert len({each.answer["id"] for each in busy}) == len(busy)
        for each in busy:
            each.save(score=1)
            assert given.setdefault(each.answer["id"], each.name) == each.name
            each.move()
    assert (len(given), len(set(given.values()))) == (8, 3)
    first, second, _ = markers
    for answer, name in given.items():
        first.move("here", start=answer)
        assert first.answer["marker"] == name

    first.save(score=None)
    assert second.move() is None
    assert second.state["others"] == ["first"]
    later = claims.now() + claims.LASTS + datetime.timedelta(seconds=1)
    monkeypatch.setattr(claims, "now", lambda: later)
    assert second.move()


def test_a_change_that_crosses_another_is_refused_and_one_sent_twice_is_not(course, marker):
    other = Marker(course, "second")
    marker.open("mean")
    other.open("mean")
    assert other.state["open_at"] == "first"
    unmarked = dict(marker.answer)
    marker.save(score=4)
    with pytest.raises(Conflict, match="first changed this mark"):
        other.save(score=1)
    marker.answer = unmarked
    assert marker.save(score=4) == grade_of(course, "mean")["manual_score"] == 4

    marker.item("a", 1)
    was = {"id": "a", "points": 1, "comment": "About a."}
    marker.item("a", 2)
    with pytest.raises(Conflict, match=r"\(\+2\) About a"):
        other.ask("rubric", was=was, wanted={**was, "points": 3})
    marker.item("a")
    with pytest.raises(Conflict, match="removed"):
        marker.save(items=["a"])


def test_a_rubric_mark_does_not_outlive_the_answer_that_it_was_for(course, marker):
    marker.item("good", 4)
    for student in ("red", "median", "twin1"):
        marker.open(student)
        marker.save(items=["good"])
    hand_in(course, "twin2", "No idea.")
    hand_in(course, "median", ANSWERS["median"], average=WRONG)
    hand_in(course, "late", ANSWERS["twin1"])
    submit(course.root, "red", with_picture(course, "green")[0], SMALL)
    assert "Newer work has been handed in" in Marker(course).open("red")
    regrade(course)
    with pytest.raises(Conflict, match="work or its points changed"):
        marker.save(items=[], score=5)

    marker.item("good", 5)
    grades = exported(course)
    assert [grades[each] for each in ("twin1", "median", "late")] == [15, 5, "unmarked"]
    assert grades["twin2"] == grades["red"] == "needs_review"
    assert "About good" not in feedback(course, "twin2")
    assert "No idea" in (shown := marker.open("twin2"))
    assert "second look" in shown
    marker.save(comment="Is this final?", waits=True)
    assert exported(course)["twin2"] == "needs_review"
    marker.save()
    assert exported(course)["twin2"] == 15
    marker.save(waits=True)  # undo
    assert exported(course)["twin2"] == "needs_review"

    hand_in(course, "twin2", ANSWERS["twin2"])
    regrade(course)
    assert exported(course)["twin2"] == 15


@pytest.mark.parametrize("points", [2, 20])
def test_changed_points_hold_a_rubric_mark_through_any_edit(course, marker, points):
    for student in set(course.students(SMALL)) - {"mean", "median"}:
        shutil.rmtree(course.submitted(student, SMALL))
    marker.item("vague", -1)
    marker.open("mean")
    marker.save(items=["vague"])
    marker.open("median")
    marker.save(score=5)
    edit_master(
        course.root, lambda n: n["cells"][-1]["metadata"]["nbgrader"].update(points=points), SMALL
    )
    purrceptron(course, "build", SMALL)
    purrceptron(course, "grade")
    with pytest.raises(Conflict):
        marker.save(score=1)
    marker.item("vague", -0.5)
    assert exported(course)["mean"] == exported(course)["median"] == "needs_review"
    marker.open("mean")
    assert marker.save() == points - 0.5
    marker.open("median")
    if points == 2:
        with pytest.raises(Problem, match="from 0 to 2"):
            marker.save()
    assert (exported(course)["mean"], exported(course)["median"]) == (9.5 + points, "needs_review")


def version_in(page):
    return re.search(r'data-version="(\w+)"', page)[1]


def test_the_queue_has_all_held_work_though_it_reads_only_some_of_the_class(course, marker):
    marker.open("mean")
    marker.save(score=1)
    hand_in(course, "mean", "Another answer.")
    for name in ("first", "second"):  # only the written answer is in doubt
        submit(course.root, "rival", small_work(course.root, why=name), SMALL, f"{name}.ipynb")
    assert marker.desk.queue(Fields({"lesson": SMALL}))["has_ungraded"]
    regrade(course)
    page = marker.desk.queue(Fields({"lesson": SMALL}))
    grades = exported(course)
    held = {each for each in grades if grades[each] in ("needs_review", "unreadable")}
    assert (
        {person.student for person, _ in page["queue"]}
        == held
        >= {"mean", "rival", "held", "broken"}
    )
    assert not page["has_ungraded"]

    hand_in(course, "twin1", "Newer work.")
    reply = marker.ask("totals", students=["blank", "median", "twin1", "nobody"])
    totals = {student: text_of(html) for student, html in reply["totals"].items()}
    assert totals == {"blank": "10 / 15", "median": "Waiting for a mark", "twin1": "Not graded"}
    assert reply["has_ungraded"]
    assert marker.ask("totals", students=[])["totals"] == {}


def test_held_work_is_shown_with_its_files_and_is_overruled_or_released(course, marker):
    queue = text_of(marker.page("queue").partition("Everyone")[0])
    assert "also written in mine.py" in queue
    assert "is a PDF" in queue
    assert "Waiting for a mark Give it below" in text_of(marker.student("median"))
    submission, page = marker.ids("held")[0], marker.student("held")
    assert "x.mean()" in text_of(marker.ask("preview", id=submission, name="mine.py")["html"])
    with pytest.raises(Problem, match="no such file"):
        marker.ask("preview", id=submission, name="../../../gradebook.db")
    marker.open("held")
    marker.save(score=2)

    marker.overrule("held", "test_average", score=3, extra=0.5, comment="From the script.")
    assert exported(course)["held"] == 5.5
    assert "5.5 of 15 points" in text_of(marker.student("held"))
    assert "From the script." in feedback(course, "held")
    marker.overrule("held", "test_average", score=None, extra=0)
    assert exported(course)["held"] == "needs_review"
    assert grade_of(course, "held", "test_average")["manual_score"] == 0  # so it has a Resolve

    with pytest.raises(Conflict):
        marker.ask("release", id=submission, version=version_in(page))
    with course.lock():  # as while `grade` runs
        marker.ask("release", id=submission, version=version_in(marker.student("held")))
    regrade(course)
    assert exported(course)["held"] == 2
    assert "settled by first" in text_of(marker.student("held"))

    for cell in ("test_average", "test_spread", "why"):
        marker.overrule("broken", cell, score=1)
    assert exported(course)["broken"] == 3


def test_a_bad_mark_is_refused_whole(course, marker):
    marker.open("mean")
    for change, words in [
        ({"score": 5.5}, "from 0 to 5"),
        ({"score": -1}, "from 0 to 5"),
        ({"score": float("nan")}, "must be a number"),
        ({"extra": float("inf")}, "must be a number"),
        ({"score": "3"}, "must be a number"),
        ({"score": 3, "comment": "x" * 10_001}, "10,000 characters"),
    ]:
        with pytest.raises(Problem, match=words):
            marker.save(**change)
        assert grade_of(course, "mean")["manual_score"] is None


def test_a_gradebook_that_is_restored_meanwhile_is_the_one_that_is_marked(course, marker):
    backup = shutil.copy(course.gradebook_file, course.root / "backup.db")
    marker.open("mean")
    marker.save(score=1)
    backup.replace(course.gradebook_file)
    marker.open("mean")
    assert marker.answer["mark"] is None
    marker.save(score=2)
    assert exported(course)["mean"] == 12


def test_pages_write_nothing_and_an_ungraded_course_gets_no_gradebook(course, marker):
    submission = marker.ids("held")[0]
    before = course.gradebook_file.read_bytes()
    for name in marker.desk.pages:
        assert "Marking desk" in marker.page(name, id=submission)
    assert course.gradebook_file.read_bytes() == before
    course.gradebook_file.unlink()
    assert "Run `purrceptron grade` first" in purrceptron(course, "mark", status=2)
    assert not course.gradebook_file.exists()


def test_hand_marked_code_and_tasks_are_served_with_their_outputs(small):
    course = Course(small)
    scheme = (
        "Try a third way.\n=== BEGIN MARK SCHEME ===\nOne point a way.\n=== END MARK SCHEME ==="
    )
    task = graded_cell("answer", "explore", scheme, 3)
    task["metadata"]["nbgrader"].update(grade=False, solution=False, task=True, locked=True)
    source = "xs = [1, 2]\n### BEGIN SOLUTION\nprint(max(xs))\n### END SOLUTION"
    shown = graded_cell("test", "shown", source, 2)
    shown["metadata"]["nbgrader"].update(solution=True, locked=False)
    asked = {**text("Print the largest."), "id": "asked"}
    edit_master(small, lambda n: n["cells"].extend([asked, shown, task]), SMALL)
    purrceptron(course, "build", SMALL)
    for student, factor in (("a", 1), ("b", 1), ("c", 2)):
        average = f"FACTOR = {factor}\ndef average(x):\n    return np.mean(x)"
        work = small_work(small, average=average, shown="print(6 * 7 * FACTOR)")
        if student == "c":
            with_cells(
                work, text("My **third** way:"), code("print('way', 1 + 2)"), below="explore"
            )
        submit(small, student, work, SMALL)
    purrceptron(course, "grade")

    marker = Marker(course, cell="shown")
    assert re.search(
        r"Print the largest.* Model answer print ?\(", text_of(marker.page("question"))
    )
    assert re.search(r"2 identical answers.* 42$", marker.open("a"))
    marker.save(score=2)
    assert " 84" in marker.open("c")

    marker = Marker(course, cell="explore")
    assert "Try a third way. Mark scheme One point a way." in text_of(marker.page("question"))
    assert re.search(r"My third way.* way 3 Written elsewhere", marker.open("c"))
    marker.save(score=3, comment="Neat.")
    assert "identical" not in marker.open("a")
    assert grade_of(course, "b", "shown")["manual_score"] == 2
    with open_gradebook(course) as book:
        assert book.find_comment("explore", SMALL, SMALL, "c").manual_comment == "Neat."


@given(st.lists(st.text("ab c=é", max_size=12), max_size=8), st.text("ab c", max_size=5))
def test_the_order_leaves_no_answer_out(texts, model):
    assert sorted(in_a_row(texts, model)) == list(range(len(texts)))


def test_in_a_large_class_answers_of_one_kind_still_come_together():
    rng = random.Random(0)
    kinds = [number % 30 for number in range(1200)]
    texts = [" ".join(f"k{kind}w{n}" for n in rng.sample(range(12), 9)) for kind in kinds]
    order = in_a_row(texts, texts[7])
    assert order[0] == 7 and sorted(order) == list(range(1200))
    # Once in each of the two batches, at most.
    assert len(list(groupby(kinds[n] for n in order))) <= 2 * 30


@pytest.mark.parametrize(
    ("answer", "is_copy"),
    [
        (MODEL.upper(), True),
        (f"I have thought about this for a very long time, and here is my view. {MODEL}", True),
        ("Many numbers are harder to compare than one is, because there are more.", False),
        ("One number", False),
    ],
)
def test_only_the_model_answers_wording_counts_as_a_copy(answer, is_copy):
    assert bool(copy_note(answer, MODEL, "Why average?")) == is_copy
