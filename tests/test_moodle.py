"""Which rows of Moodle's worksheet take a grade, and which of them Moodle would skip."""

import shutil

import pytest
from lms_files import (
    LESSON,
    NEXT,
    listed,
    moodle,
    purrceptron,
    read_csv,
    small_course,
    solved,
    zipped,
)

from purrceptron.course import Course
from purrceptron.gradebook import open_gradebook

ENGLISH = (
    "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,"
    "Last modified (grade)"
)
GERMAN = "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Zuletzt geändert"
RIGHT = [
    moodle("Group 1", 12),
    moodle("Group A-Sam Lee", 17),
    moodle("Ramp;D 1.2", 3),
    "Default group_assignsubmission_file/a.ipynb",
    moodle("Ann Lee", 30),
    moodle("李雷", 31),
    moodle("Participant", 32),
]
WRONG = [moodle("Group 11", 4)]


def collect(course, lesson, files):
    (course.root.parent / "download.zip").write_bytes(zipped(files))
    return purrceptron(course, "collect", lesson, "../download.zip")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("moodle") / "course", LESSON, NEXT)
    purrceptron(course, "build")
    files = dict.fromkeys(RIGHT, solved(course))
    collect(course, LESSON, files | dict.fromkeys(WRONG, solved(course, sigmoid="sigmoid = abs")))
    purrceptron(course, "grade", "--jobs", 1, status=None)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


def row(participant, name, group="Others", grade="", changeable="Yes", modified="-"):
    return f"Participant {participant},{name},Submitted,{group},{grade},15,{changeable},{modified}"


def export(course, *rows, titles=ENGLISH, grade=4):
    """What was printed, and the grade of each row."""
    (course.root.parent / "worksheet.csv").write_text("\n".join([titles, *rows]), "utf-8")
    options = "--template", "../worksheet.csv", "--output", "../upload.csv"
    said = purrceptron(course, "export", 2, *options)
    return said, [each[grade] for each in read_csv(course.root.parent / "upload.csv")[1:]]


def mark(course, student, points):
    with open_gradebook(course) as book:
        grade = book.find_grade("why", LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        book.db.commit()


@pytest.mark.parametrize("titles", [ENGLISH, GERMAN])
def test_each_member_gets_the_groups_grade_and_nobody_else(course, titles):
    expected = {
        row(10, "Al One", "Group 1"): "10",
        row(11, "Bo Two", "Group 1"): "10",
        row(12, "Cy Three", "Group 2"): "",
        row(13, "Di Four", "Group 11"): "0",
        row(14, "Ed Five", "Group 1.1"): "",
        row(15, "Flo Six", "R&D 1.2"): "10",
        row(16, "Gus Seven", "Default group"): "10",
    }
    said, grades = export(course, *expected, titles=titles)
    assert grades == list(expected.values()) and "5 of 7 grades" in said


def test_a_translated_group_column_with_a_marker_after_it(course):
    titles = "ID,Name,Status,Gruppe,Bewerter/in,Bewertung,Bestwertung"
    rows = ["T 10,Al,Neu,Group 1,Ann Lee,,15", "T 30,Ann Lee,Neu,Group 2,Ann Lee,,15"]
    rows.append("T 12,Cy,Neu,Group 2,Ann Lee,,15")
    assert export(course, *rows, titles=titles, grade=5)[1] == ["10", "10", ""]


def test_a_members_own_copy_goes_to_that_participant(course):
    _, grades = export(course, row(17, "Sam Lee", "Group A"), row(18, "Sam Lee", "Group A"))
    assert grades == ["10", ""]


def test_a_name_must_agree_whole(course):
    rows = row(30, "Joann Leeds"), row(31, "韩梅梅"), row(32, "Named Since")
    said, grades = export(course, *rows)
    assert grades == ["", "", "10"]
    assert [each.partition(" (")[0] for each in listed(said, "in doubt")] == ["Ann Lee", "李雷"]
    assert export(course, row(30, '"Lee, Ann"'), row(31, "李雷"))[1] == ["10", "10"]


def test_groups_that_a_file_name_cannot_tell_apart_get_nothing(course):
    rows = row(10, "Al", "Group 11"), row(11, "Bo", "Group 1/1"), row(30, "Ann Lee")
    said, grades = export(course, *rows)
    assert grades == ["", "", "10"] and "the groups Group 1/1 and Group 11" in said


def test_a_member_with_work_of_their_own_is_in_doubt(course):
    said, grades = export(course, row(30, "Ann Lee", "Group 1"), row(11, "Bo", "Group 1"))
    assert grades == ["", "10"]
    assert listed(said, "same row") == ["Ann Lee (ann_lee_30) and Group 1 (group_1_12)"]


@pytest.mark.parametrize(("titles", "no"), [(ENGLISH, "No"), (GERMAN, "Nein")])
def test_a_locked_grade_is_named_and_not_counted(course, titles, no):
    rows = row(10, "Al", "Group 1", "3", no), row(11, "Bo", "Group 1")
    said, grades = export(course, *rows, titles=titles)
    assert grades == ["3", "10"] and "1 of 2 grades" in said
    assert listed(said, "unlock") == [
        "Al (participant 10), of Group 1 (group_1_12) (the cell keeps its 3)"
    ]


def test_a_grade_above_the_maximum_is_named_and_not_counted(course):
    mark(course, "ann_lee_30", 6)
    said, grades = export(course, row(30, "Ann Lee"), row(31, "李雷"))
    assert grades == ["", "10"] and "1 of 2 grades" in said
    assert listed(said, "above the maximum") == ["Ann Lee (ann_lee_30): 16"]


def test_a_changed_grade_needs_a_fresh_worksheet(course):
    old = row(30, "Ann Lee"), row(31, "李雷")
    assert "skip" not in export(course, *old)[0]
    mark(course, "ann_lee_30", 4)
    for _ in range(2):
        said, grades = export(course, *old)
        assert grades == ["14", "10"] and "Moodle may skip 1 of them" in said
        assert listed(said, "earlier export") == ["Ann Lee (participant 30)"]
    fresh = row(30, "Ann Lee", grade="10.00", modified='"Monday, 5 October 2026, 9:00 AM"')
    assert "skip" not in export(course, fresh)[0]


def test_replacing_a_grade_in_a_translated_worksheet(course):
    said, _ = export(course, row(30, "Ann Lee", grade="3"), row(31, "李雷"), titles=GERMAN)
    assert listed(said, "English dates") == ["Ann Lee (participant 30)"]


def test_a_namesake_seen_in_a_worksheet_is_never_merged(course):
    export(course, row(30, "Ann Lee"), row(31, "李雷"), row(33, "Ann Lee"))
    collect(course, NEXT, {moodle("Ann Lee", 43): "{}", moodle("李雷", 41): "{}"})
    assert course.students(NEXT) == ["ann_lee_43", "李雷_31"]
