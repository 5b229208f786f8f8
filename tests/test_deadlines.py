"""`due` and `extend`, against nbgrader's own idea of who is late."""

import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms_files import LESSON, NEXT, purrceptron, read_table, small_course, solved
from making import configure, submit
from test_term import nbgrader

from purrceptron.course import Course, Problem
from purrceptron.gradebook import open_gradebook
from purrceptron.gradebook.times import read_time

NOW = datetime(2026, 12, 20)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("due") / "course", LESSON, NEXT)
    configure(course.root, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    purrceptron(course, "build", LESSON)
    return course


@pytest.fixture
def course(built, tmp_path):
    return Course(shutil.copytree(built.root, tmp_path / "course"))


def due_date(course, lesson=LESSON):
    with open_gradebook(course) as book:
        return book.find_assignment(lesson).duedate


def hand_in(course, **times):
    for student, at in times.items():
        (submit(course.root, student, solved(course).encode()).parent / "timestamp.txt").write_text(
            at
        )
    purrceptron(course, "grade", "--jobs", 1)


def late(course):
    """Those who are, with their seconds by nbgrader's count. The export must agree."""
    with open_gradebook(course) as book:
        found = [s for s in book.assignment_submissions(LESSON) if s.total_seconds_late]
        seconds = {each.student.id: each.total_seconds_late for each in found}
        penalised = {
            s.student.id for s in book.assignment_submissions(LESSON) if s.late_submission_penalty
        }
    purrceptron(course, "export", "--output", "grades.csv")
    rows = read_table(course.root / "grades.csv")
    assert {row["student_id"] for row in rows if row["late"] == "yes"} == set(seconds) == penalised
    assert {row["student_id"] for row in rows if row["score"] == "0"} == set(seconds)
    return seconds


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2026-10-01 23:59 -0500", "2026-10-02 04:59"),
        ("2026-10-01T23:59:00.000+05:30", "2026-10-01 18:29"),
        ("2026-10-01T23:59Z", "2026-10-01 23:59"),
        ("2026-10-01 23:59 america/new_york", "2026-10-02 03:59"),
        ("2026-12-01 23:59 America/New_York", "2026-12-02 04:59"),
        ("1 Oct 2026 5.30pm UTC+2", "2026-10-01 15:30"),
        ("Thursday 1st October 2026, noon AoE", "2026-10-02 00:00"),
        ("13/10/26 17:00 Europe/London", "2026-10-13 16:00"),
        ("Jan 10 at 9 AM UTC", "2027-01-10 09:00"),
        ("1 Dec UTC", "2026-12-01 23:59:59"),
    ],
)
def test_dates_as_people_type_them(typed, utc):
    assert read_time(typed, NOW)[0] == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@given(st.datetimes(datetime(2001, 1, 1), datetime(2098, 1, 1)), st.integers(-48, 56), st.data())
def test_a_date_is_never_read_as_another(clock, quarters, data):
    clock, ahead = clock.replace(second=0, microsecond=0), timedelta(minutes=15 * quarters)
    forms = [
        "%Y-%m-%d %H:%M",
        "%a %d %B %Y %I:%M %p",
        "%b %d, %Y %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %H:%M",
    ]
    form, (hours, minutes) = data.draw(st.sampled_from(forms)), divmod(abs(quarters) * 15, 60)
    typed = f"{clock:{form}} {'-' if quarters < 0 else '+'}{hours:02}{minutes:02}"
    if "/" in form and clock.month != clock.day <= 12:
        with pytest.raises(Problem, match="may be"):
            read_time(typed, NOW)
    else:
        assert read_time(typed, NOW)[0] == (clock - ahead).replace(tzinfo=UTC)


def test_what_is_not_clear_changes_nothing(course):
    purrceptron(course, "due", 2, "2026-10-01 12:00 UTC")
    for typed, said in {
        "01/10/2026 17:00": "may be 10 January or 1 October",
        "2026-03-08 02:30 America/New_York": "the clocks go forward",
        "2026-11-01 01:30 America/New_York": "-0400 for the first, or -0500 for the second",
        "1 Oct 2026 23:59 CST": "full name or its offset",
        "1 Oct 2026 Europe/Londn": "no zone called Europe/Londn",
        "Friday 1 Oct 2026": "is a Thursday",
        "1 Oct 2026 midnight": "23:59 or 00:00",
        "1 Oct 17": "seems to be in 2017",
        "17:00": "needs a day and a month",
        "2026-02-30": "not a date",
    }.items():
        assert said in purrceptron(course, "due", 2, typed, status=2)
    assert due_date(course) == datetime(2026, 10, 1, 12)


def test_the_local_zone_and_a_lesson_that_is_not_built(course):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        try:
            said = purrceptron(course, "due", 3, "1", "Oct", "2026", "17:00")
        finally:
            patch.undo()
            time.tzset()
    assert "Thursday 1 October 2026, 17:00 CEST (1 October 2026, 15:00 UTC)" in said
    purrceptron(course, "build", NEXT)
    assert due_date(course, NEXT) == datetime(2026, 10, 1, 15)


def test_an_offset_is_hours_and_minutes_wherever_it_is_typed(course):
    nbgrader(course.root, "db", "assignment", "add", LESSON, "--duedate=2026-10-01 23:59 -0500")
    assert due_date(course) == datetime(2026, 10, 2, 4, 59)
    purrceptron(course, "due", 2, "2026-10-01", "23:59", "-0400")
    hand_in(course, ann="2026-10-02 05:58:00 +0200", bob="2026-10-01 21:00:00 -0700")
    assert late(course) == {"bob": 60}


def test_an_extension_before_and_after_the_work_is_in(course):
    assert "no due date" in purrceptron(course, "extend", 2, "ann", "--days", 2, status=2)
    purrceptron(course, "due", 2, "2026-10-31 23:00 America/New_York")
    with open_gradebook(course) as book:
        book.add_student("ann")
    assert "Did you mean ann?" in purrceptron(course, "extend", 2, "Ann", "--days", 2, status=2)
    assert "from 0 to" in purrceptron(course, "extend", 2, "ann", "--days", "nan", status=2)
    for _ in range(2):
        # The clocks go back in between.
        said = purrceptron(course, "extend", 2, "ann", "--days", 2)
        assert "Monday 2 November 2026, 23:00 America/New_York (3 November 2026, 04:00 UTC)" in said
    assert "  ann: Monday 2 November" in purrceptron(course, "due", 2)
    with open_gradebook(course) as book:
        assert book.find_assignment(LESSON).num_submissions == 0

    hand_in(course, ann="2026-11-03 03:59:00 UTC", bob="2026-11-01 04:00:00 UTC")
    assert late(course) == {"bob": 3600}
    purrceptron(course, "extend", 2, "bob", "--days", 0.5)
    hand_in(course, ann="2026-11-03 04:00:30 UTC")
    assert late(course) == {"ann": 30}
    purrceptron(course, "extend", 2, "bob", "--days", 0)
    assert late(course) == {"ann": 30, "bob": 3600}
    assert "has no due date" in purrceptron(course, "due", 2, "none")
    assert late(course) == {}
