"""`purrceptron export`, on one generated class that holds every kind of standing."""

import re
import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lms_files import (
    LESSON,
    NEXT,
    ROUGH_NAMES,
    listed,
    moodle,
    purrceptron,
    read_csv,
    read_table,
    small_course,
    solved,
    zipped,
)

from purrceptron.course import Course
from purrceptron.gradebook import open_gradebook

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Lab 2: Logistic regression (8),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,15.00,(read only)
"Smith, Jr.",101,007,a,Monday,9.50,{},95.00
"Müller, Zoë",102,008,b,Monday,,{},
=1+1,103,009,c,Monday,EX,,
<b>,104,010,d,Monday,,,
../x,105,011,e,Monday,,,
"Hand, By",106,012,s06,Monday,,{},
"""
WORKSHEET = """\
Identifier,Full name,ID number,Email address,Status,Grade,Maximum Grade,Grade can be changed,Note
Participant 11,Zoë O'Neil,,a@uni.example,Submitted,{},15.00,Yes,"Two
lines, ""quoted""."
Participant 12,Zoë O'Neil,,b@uni.example,Submitted,{},15.00,Yes,
Participant 13,Not Submitted,,c@uni.example,No submission,,15.00,Yes,
Participant 14,Not In Team,,d@uni.example,No submission,,15.00,Yes,
Participant 15,By Hand,s06,e@uni.example,No submission,{},15.00,Yes,
"""
EMPTY = "", "", ""
TEMPLATES = {"canvas": GRADEBOOK, "moodle": WORKSHEET}
GRADES = "13.5", "0", "10"
FOR_CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 2: Logistic regression (8)
    Points Possible,,,,,15.00
"Smith, Jr.",101,007,a,Monday,{}
"Müller, Zoë",102,008,b,Monday,{}
"Hand, By",106,012,s06,Monday,{}
"""
UPLOADS = {GRADEBOOK: FOR_CANVAS, WORKSHEET: WORKSHEET}


def for_canvas(*grades):
    """What Canvas is given: no row for a student whose grade is None."""
    return re.sub(r".*,None\n", "", FOR_CANVAS.format(*grades))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    course = small_course(folder / "course", LESSON, NEXT)
    purrceptron(course, "build")
    answered, wrong = solved(course, why="Because."), solved(course, sigmoid="sigmoid = abs")
    canvas = {
        "smithjr_LATE_101_1_a.ipynb": answered,
        "müllerzoë_102_2_a.ipynb": wrong,
        "11_103_3_a.ipynb": answered,
        "b_104_4_a.pdf": "%PDF-1.7",
        "dropped_199_5_a.ipynb": solved(course),
    }
    from_moodle = {
        moodle("Zoë ONeil", 11): answered,
        moodle("Zoe\u0308 ONeil", 12): wrong,
        moodle("Group A", 14): answered,
    }
    next_lesson = {"smithjr_101_6_a.ipynb": solved(course, NEXT), moodle("Zoë ONeil", 21): "{}"}
    downloads = canvas, from_moodle, {"s06.ipynb": solved(course)}, next_lesson
    for lesson, files in zip([LESSON, LESSON, LESSON, NEXT], downloads, strict=True):
        (folder / "download.zip").write_bytes(zipped(files))
        purrceptron(course, "collect", lesson, folder / "download.zip")
    purrceptron(course, "grade", "--jobs", 1, status=None)
    with open_gradebook(course) as book:
        for student in ("smithjr_101", "zoë_oneil_11", "group_a_14"):
            grade = book.find_grade("why", LESSON, LESSON, student)
            grade.manual_score, grade.needs_manual_grade = 3.5, False
        for n, name in enumerate([*ROUGH_NAMES, " @SUM(A1)", "\t-2"]):
            book.add_student(f"absent{n}", last_name=name)
    return course


@pytest.fixture
def export(graded, tmp_path):
    """Gives what was printed and what was written."""

    def export(template, *arguments, status=0, course=graded):
        content = template if isinstance(template, bytes) else template.encode()
        given, output = tmp_path / "template.csv", tmp_path / "upload.csv"
        given.write_bytes(content)
        output.unlink(missing_ok=True)
        options = "--template", given, "--output", output
        said = purrceptron(course, "export", *arguments, *options, status=status)
        assert given.read_bytes() == content
        assert status is None or output.exists() == (status == 0)
        return said, output.read_bytes() if output.exists() else None

    return export


def test_the_table_tells_every_standing_apart(graded, tmp_path):
    said = purrceptron(graded, "export", "--output", tmp_path / "grades.csv")
    table = read_table(tmp_path / "grades.csv")
    assert {row["assignment"] for row in table} == {LESSON, NEXT}
    assert list(table[0])[-3:] == ["timestamp", "sigmoid", "why"]
    rows = {row["student_id"]: row for row in table if row["assignment"] == LESSON}
    expected = {
        "smithjr_101": ["graded", "13.5", "10", "3.5", "yes"],
        "müllerzoë_102": ["graded", "0", "0", "0", "no"],
        "11_103": ["unmarked", "", "10", "", "no"],
        "b_104": ["unreadable", "", "", "", "no"],
        "absent0": ["not_submitted", "", "", "", ""],
    }
    titles = "status", "score", "sigmoid", "why", "late"
    assert {student: [rows[student][t] for t in titles] for student in expected} == expected
    assert listed(said, "Waiting for a mark") == ["11 (11_103)"]
    assert listed(said, "Unreadable") == ["b (b_104)"]
    names = [rows[f"absent{n}"]["last_name"] for n in range(6)]
    assert names == ["Smith, Jr.", "'=1+1", "../x", "<b>", "' @SUM(A1)", "'\t-2"]


def test_work_that_changed_since_grading_is_not_exported(graded, export, tmp_path):
    course = Course(shutil.copytree(graded.root, tmp_path / "copy"))
    (course.submitted("smithjr_101", LESSON) / "a.ipynb").write_text(solved(course))
    said, written = export(GRADEBOOK.format(*EMPTY), course=course)
    assert written.decode() == for_canvas(None, "0", "10")
    assert listed(said, "purrceptron grade") == ["smithjr (smithjr_101)"]


def test_canvas(export):
    said, written = export(GRADEBOOK.format(*EMPTY), "--format", "canvas")
    assert written.decode() == for_canvas(*GRADES)
    assert "dropped (dropped_199)" in listed(said, "not in the template")
    assert listed(said, "No submission matches") == ["../x (ID 105)"]
    assert f"{NEXT}: not exported" in said


def test_moodle_and_its_lesson_and_a_group_whose_number_is_a_participants(export):
    said, written = export(WORKSHEET.format(*EMPTY), "--format", "moodle")
    assert written.decode() == WORKSHEET.format(*GRADES)
    assert listed(said, "in doubt") == [
        "Group A (group_a_14): participant 14 is Not In Team, and no group has this name"
    ]


def semicolons(text):
    text = re.sub(r'("[^"]*")|,', lambda found: found[1] or ";", text)
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text)


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "windows-1252": lambda text: text.encode("cp1252"),
    "semicolons": lambda text: re.sub(r'"([^";\n]*)"(?=;)', r"\1", semicolons(text)).encode(),
    "no decimals": lambda text: SAVED_AS["semicolons"](text.replace(".00", "").replace(".50", "")),
    "ids from pandas": lambda text: re.sub(r",(10\d),", r",\1.0,", text).encode(),
    "quoted commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text).encode(),
}


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_template_comes_back_as_it_was_saved(export, template, save):
    _, written = export(save(template.format(*EMPTY)))
    assert written == save(UPLOADS[template].format(*GRADES))


def test_only_the_titles_tell_the_separator(export):
    template = "Student;ID;Section;Logistic regression, part 1 (8)\nPoints Possible;;;15,00\n"
    template += "Smith, Jr.;101;Monday;{}\n"
    assert export(template.format(""))[1].decode() == template.format("13,5")


def test_a_title_and_gaps_stay_in_a_worksheet_and_out_of_canvas(export):
    framed = "Autumn 2026,,\n\n{},,,\n".format
    assert export(framed(GRADEBOOK.format(*EMPTY)))[1].decode() == for_canvas(*GRADES)
    assert export(framed(WORKSHEET.format(*EMPTY)))[1].decode() == framed(WORKSHEET.format(*GRADES))


@pytest.mark.parametrize("old", [EMPTY, ("15.00",) * 3])
@pytest.mark.parametrize(
    ("titles", "word"),
    [
        (
            "ID,Name,ID-Nummer,E-Mail,Status,Bewertung,Bestwertung,Änderbar,Feedback",
            "Teilnehmer/in",
        ),
        ("識別子,氏名,番号,メール,状態,評点,最大評点,変更,コメント", "参加者"),
    ],
)
def test_a_translated_worksheet(export, titles, word, old):
    rows = WORKSHEET.partition("\n")[2].replace("Participant ", word)
    _, written = export(f"{titles}\n{rows.format(*old)}")
    assert written.decode() == f"{titles}\n{rows.format(*GRADES)}"


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
@pytest.mark.parametrize(
    ("points", "grades"),
    [
        ("10.00", ("9", "0", "6.67")),
        ('"1,500.00"', ("1350", "0", "1000")),
        ("1.0000E+02", ("90", "0", "66.67")),
        ("3e1", ("27", "0", "20")),
        ('"1,00E+01"', ("9", "0", '"6,67"')),
    ],
)
def test_grades_are_scaled_to_the_columns_points(export, template, points, grades):
    said, written = export(template.replace("15.00", points).format(*EMPTY))
    assert written.decode() == UPLOADS[template].replace("15.00", points).format(*grades)
    assert "scaled from 15 points" in said


def test_old_grades_are_never_lost_silently(export):
    template = GRADEBOOK.replace("Monday,EX,,", "Monday,EX,12.00,")
    said, written = export(template.format("4.00", "EX", "10.00"))
    assert written.decode() == for_canvas("13.5", None, "10")
    assert listed(said, "Waiting for a mark") == ["11 (11_103) (the cell keeps its 12.00)"]
    assert listed(said, "replaced") == ["smithjr (smithjr_101): 4.00, now 13.5"]


def test_canvas_gets_the_columns_that_name_a_student_and_no_notes_or_overrides(export):
    who = "LastName,FirstName,ID,SIS User ID,SIS Login ID,Integration ID,Root Account,Section"
    _, written = export(
        f"{who},Notes,Quiz (7),Logistic regression (8),Override Score\n"
        "Points Possible,,,,,,,,,10,15,\n"
        "Smith,Jo,101,007,a,i,uni,Monday,an old note,9,,80\n"
        "Absent,Al,105,011,e,j,uni,Monday,,3,7,\n"
    )
    assert written.decode() == (
        f"{who},Logistic regression (8)\n"
        "Points Possible,,,,,,,,15\n"
        "Smith,Jo,101,007,a,i,uni,Monday,13.5\n"
    )


def test_two_students_in_one_row_get_nothing(export):
    template = GRADEBOOK.replace("007,a,", "007,s06,").replace("012,s06", "012,f")
    said, written = export(template.format(*EMPTY))
    assert written.decode() == for_canvas(None, "0", None)
    assert listed(said, "same row") == ["s06 and smithjr (smithjr_101)"]


def test_each_lesson_finds_its_column(export, tmp_path):
    template = GRADEBOOK.format(*EMPTY).replace("Quiz", "03 Regularization")
    said, _ = export(template.replace("b,Monday,,", "b,Monday,4.00,"))
    assert [row[5:] for row in read_csv(tmp_path / "upload.csv")[2:]] == [
        ["6.67", "13.5"],
        ["4.00", "0"],
        ["", "10"],
    ]
    assert listed(said, "Canvas will set") == ["Müller, Zoë (ID 102)", "Hand, By (ID 106)"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("Quiz", "Logistic regression quiz", "Several"), ("Logistic regression", "Cats", "No column")],
)
def test_an_unclear_column_is_chosen_by_title_or_number(export, old, new, message):
    template = GRADEBOOK.replace(old, new)
    said, _ = export(template.format(*EMPTY), status=2)
    assert message in said and "--column" in said and "(7); Lab 2" in said
    title = re.search(r"Lab 2[^(]*", template)[0].lower()
    for column in ("8", title):
        _, written = export(template.format(*EMPTY), 2, "--column", column)
        assert written.decode() == for_canvas(*GRADES).replace(old, new)
    assert "Name the one lesson" in export(template, "--column", "8", status=2)[0]


def test_the_only_column_is_taken_while_it_is_empty(export):
    template = "Student,ID,Section,Homework (3)\nPoints Possible,,,15\nSmith,101,Monday,{}\n"
    assert export(template.format(""), 2)[1].decode() == template.format("13.5")
    assert "No column" in export(template.format("9"), 2, status=2)[0]


BAD_TEMPLATES = {
    "no row of column titles": ("",),
    "CSV UTF-8": (GRADEBOOK.encode("utf-16"),),
    "quotation marks": (GRADEBOOK + '"unclosed',),
    "more cells than titles": (GRADEBOOK.replace('"Smith, Jr."', "Smith, Jr."),),
    "not a Canvas gradebook": (WORKSHEET, "--format", "canvas"),
    "not a Moodle grading worksheet": (GRADEBOOK, "--format", "moodle"),
    "not a Canvas ID": (GRADEBOOK.replace(",101,", ",1.01E+16,"),),
    "worth no points": (GRADEBOOK.replace("15.00", "0.00"),),
    "Points Possible": (GRADEBOOK.replace("Points Possible", ""),),
    "decimals or thousands": (GRADEBOOK.replace("15.00", '"1,000"'),),
    "grade type": (WORKSHEET.replace("15.00", "Pass"),),
    "takes one lesson": (WORKSHEET.replace("Participant 1", "Participant 9"),),
    "Nobody who submitted": (WORKSHEET, 3),
    "takes no --template": (WORKSHEET, "--format", "csv"),
}


@pytest.mark.parametrize("message", BAD_TEMPLATES)
def test_a_bad_template_is_explained_and_nothing_written(export, message):
    assert message in export(*BAD_TEMPLATES[message], status=2)[0]


def test_the_template_is_never_the_output(graded, tmp_path):
    template, alias = tmp_path / "gradebook.csv", tmp_path / "alias.csv"
    template.write_text(GRADEBOOK)
    alias.symlink_to(template)
    for output in (template, alias):
        said = purrceptron(graded, "export", "--template", template, "--output", output, status=2)
        assert "never changed" in said and template.read_text() == GRADEBOOK
    said = purrceptron(graded, "export", "--format", "canvas", "--output", template, status=2)
    assert "Give --template" in said and template.read_text() == GRADEBOOK


@settings(max_examples=60)
@given(
    st.sampled_from([GRADEBOOK, WORKSHEET]),
    st.integers(0, len(WORKSHEET)),
    st.integers(0, 40),
    st.text(',;"\n\r 0.²', max_size=3),
)
@example(GRADEBOOK, 0, 0, "")
@example(WORKSHEET, 0, 0, "")
@example(GRADEBOOK, GRADEBOOK.index(",101,") + 1, 3, "0")
def test_a_damaged_template_never_gives_a_grade_to_another_student(
    graded, template, start, length, patch
):
    text = template.format(*EMPTY)
    path, output = graded.root.parent / "damaged.csv", graded.root.parent / "out.csv"
    path.write_text(text[:start] + patch + text[start + length :])
    output.unlink(missing_ok=True)
    said = purrceptron(graded, "export", 2, "--template", path, "--output", output, status=None)
    assert output.exists() != said.startswith("Error: ")
    owners = {"13.5": {"101", "11"}, "10": {"s06"}}
    rows = read_csv(output) if output.exists() else []
    rows = [row for row in rows if not any("Points Possible" in cell for cell in row)]
    given_to = [(cell, row) for row in rows for cell in row if cell in owners]
    for grade, row in given_to:
        assert set(re.findall(r"s06|[0-9]+", " ".join(row))) & owners[grade], row
    if not patch and not length:
        assert sorted(grade for grade, _ in given_to) == ["10", "13.5"]
