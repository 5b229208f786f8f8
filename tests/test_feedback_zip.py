"""`feedback --zip`, read by stand-ins that follow the rules of each LMS's importer."""

import re
import shutil
import zipfile

import pytest
from lms_files import LESSON, NEXT, listed, moodle, purrceptron, small_course, solved, zipped

from purrceptron.course import Course


def to_canvas(names, uploads, groups=()):
    """Assignment#infer_comment_context_from_filename. `uploads` has each owner's file numbers."""
    for name in names:
        rest = name.rpartition("/")[2]
        rest = next((rest.removeprefix(f"{g}_") for g in groups if rest.startswith(f"{g}_")), rest)
        parts = [part for part in rest.split("_") if part != "LATE"]
        numbers = [part for part in parts if re.fullmatch("[0-9]+", part)]
        owner, upload, *_ = [*(parts[1:] if parts[0] == "anon" else numbers), None, None]
        if not parts[-1].startswith("link") and upload in uploads.get(owner, ()):
            yield owner, name


def to_moodle(names, numbers, is_old):
    """is_valid_filename_for_import. Older versions split the whole path, and need five parts."""
    for name in (each for each in names if each.rpartition("/")[2][0] not in ".~"):
        for part in [name] if is_old else name.split("/"):
            pieces = part.split("_", 4)
            if len(pieces) >= 4 + is_old and pieces[2:4] == ["assignsubmission", "file"]:
                if pieces[1] in numbers:
                    yield pieces[1], name
                break


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("zip") / "course", LESSON, NEXT)
    purrceptron(course, "build", LESSON)
    return course


@pytest.fixture
def course(built, tmp_path):
    return Course(shutil.copytree(built.root, tmp_path / "course"))


def collect(course, owners, *options):
    """Each file's written answer names its owner."""
    files = {name: solved(course, why=f"Written by {owner}.") for name, owner in owners.items()}
    (course.root / "download.zip").write_bytes(zipped(files))
    purrceptron(course, "collect", 2, "download.zip", *options)


def give_worksheet(course, participants):
    rows = [f"Participant {number},{name},,,15" for number, name in participants.items()]
    text = "\n".join(["Identifier,Full name,Group,Grade,Maximum grade", *rows])
    (course.root / "worksheet.csv").write_text(text, "utf-8")
    purrceptron(course, "export", 2, "--template", "worksheet.csv", "--output", "upload.csv")


def packed(course):
    """What the command said, and who wrote the answer on each page."""
    purrceptron(course, "grade", "--jobs", 1)
    said = purrceptron(course, "feedback", 2, "--zip", "out/pages.zip")
    with zipfile.ZipFile(course.root / "out" / "pages.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    return said, {name: re.search(r"Written by (\w+)", page)[1] for name, page in pages.items()}


def test_canvas_gives_each_page_to_its_author(course):
    first = {
        "leesam_101_9001_a.ipynb": "101",
        "leesam_LATE_102_9002_a.ipynb": "102",
        "leesam_LATE_102_9003_b_103_9004.ipynb": "102",
        "team_1_103_9004_a.ipynb": "103",
        "11_104_9005_a.ipynb": "104",
        "李雷_105_9006_a.ipynb": "105",
        "ánon_106_9007_a.ipynb": "106",
        "anon_aB3xY_9008_a.ipynb": "aB3xY",
        "typist_107_text.html": "107",
    }
    collect(course, first)
    collect(course, {"leesam_101_9020_new.ipynb": "101", "team_1_103_9021_c.ipynb": "103"})
    (course.root / "11_104.ipynb").write_text(solved(course, why="Written by 104. Mended."))
    purrceptron(course, "collect", 2, "11_104.ipynb")
    said, authors = packed(course)
    uploads = {"101": ["9020"], "102": ["9002", "9003"], "103": ["9021"], "104": ["9005"]}
    uploads |= {"105": ["9006"], "106": ["9007"], "aB3xY": ["9008"]}
    delivered = list(to_canvas(authors, uploads, groups=["team_1", "team"]))
    assert sorted(owner for owner, _ in delivered) == sorted(uploads)
    assert all(authors[name] == owner for owner, name in delivered)
    assert "7 of 8 pages" in said and listed(said, "no number") == ["typist_107"]
    assert "/out/pages.zip" in (course.root / ".gitignore").read_text()


def test_moodle_gives_each_page_to_its_author(course):
    names = {"11": "Sam Lee", "12": "Sam Lee", "13": "~Zoë_11 O'Neil", "14": "Group A-Li Lei"}
    files = {moodle(name, number): number for number, name in names.items()}
    files |= {
        "Group 1_15_assignsubmission_file_a.ipynb": "15",
        moodle("Sam Lee", 11, "b.txt"): "11",
    }
    collect(course, files | {"Default group_assignsubmission_file/a.ipynb": "nobody"})
    give_worksheet(course, names)
    said, authors = packed(course)
    for is_old in (False, True):
        delivered = list(to_moodle(authors, [*names, "15"], is_old))
        assert sorted(owner for owner, _ in delivered) == [*names, "15"]
        assert all(authors[name] == owner for owner, name in delivered)
    assert listed(said, "no number") == ["default_group_0"]


def test_a_groups_page_never_goes_to_the_participant_with_its_number(course):
    groups = {moodle("Reds", 7): "reds", moodle("Blues", 8): "blues"}
    collect(course, groups)
    purrceptron(course, "grade", "--jobs", 1)
    assert "worksheet" in purrceptron(course, "feedback", 2, "--zip", "a.zip", status=2)
    rows = "Identifier,Full name,Group\nParticipant 7,Ann,Blues\nParticipant 9,Bob,Reds"
    (course.root / "worksheet.csv").write_text(rows)
    collect(course, groups, "--worksheet", "worksheet.csv")
    said, authors = packed(course)
    assert list(to_moodle(authors, ["7", "9"], is_old=False)) == []
    assert list(authors.values()) == ["blues"] and listed(said, "has its number") == ["reds_7"]


def test_work_from_elsewhere_never_goes_to_an_lms(course):
    collect(course, {"ann_101_9001_x/a.ipynb": "ann", "bob/a.ipynb": "bob"}, "--from", "folders")
    assert packed(course)[1] == {"ann_101_9001_x.html": "ann", "bob.html": "bob"}

    collect(course, {"leesam_101_9001_a.ipynb": "canvas"})
    collect(course, {moodle("Li Lei", 101): "moodle", moodle("Kim", 9): "kim", moodle("G", 9): "g"})
    give_worksheet(course, {101: "Li Lei", 9: "Kim"})
    said, authors = packed(course)
    assert [authors[name] for _, name in to_canvas(authors, {"101": ["9001"]})] == ["canvas"]
    assert [authors[name] for _, name in to_moodle(authors, ["101", "9"], False)] == ["moodle"]
    assert listed(said, "did not come through") == ["ann_101_9001_x", "bob"]
    assert listed(said, "same number") == ["g_9", "kim_9"]


def test_nothing_but_an_earlier_zip_of_feedback_is_replaced(course):
    assert "no pages" in purrceptron(course, "feedback", "--zip", "a.zip", status=2)
    collect(course, {"leesam_101_9001_a.ipynb": "101"})
    (course.root / "link.zip").symlink_to("gradebook.db")

    def everything():
        return {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()}

    before = everything()
    for output in ("download.zip", "gradebook.db", "link.zip", "submitted/a.zip", "lr_utils.py"):
        assert "Error" in purrceptron(course, "feedback", 2, "--zip", output, status=2)
    assert everything() == before
    shutil.copytree(course.submitted("leesam_101", LESSON), course.submitted("leesam_101", NEXT))
    assert "takes one lesson" in purrceptron(course, "feedback", "--zip", "a.zip", status=2)
