"""`purrceptron collect`: whose each file is, what is kept, and what is refused."""

import functools
import json
import os
import re
import stat
import struct
import tempfile
import unicodedata
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lms_files import LESSON, NEXT, moodle, purrceptron, zipped

from purrceptron.course import Course
from purrceptron.gradebook import open_gradebook
from purrceptron.gradebook.roster import Person
from purrceptron.lms import portable
from purrceptron.lms.identity import identify
from purrceptron.lms.uploads import Upload

NFC, NFD = (unicodedata.normalize(form, "José") for form in ("NFC", "NFD"))


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@functools.cache
def empty_gradebook():
    """Making one takes longer than most of these tests."""
    with tempfile.TemporaryDirectory() as folder, open_gradebook(Course(Path(folder))):
        return Path(folder, "gradebook.db").read_bytes()


class Office:
    """A bare course folder, and ways to collect into it and to look at the outcome."""

    def __init__(self, folder):
        self.folder, self.course = folder, Course(folder / "course")
        for lesson in (LESSON, NEXT):
            self.course.source(lesson).mkdir(parents=True)
            (self.course.source(lesson) / f"{lesson}.ipynb").write_text("{}")
        (self.course.root / "nbgrader_config.py").write_text("")
        self.course.gradebook_file.write_bytes(empty_gradebook())

    def collect(self, download, *options, lesson=LESSON, day=1, status=0):
        if not isinstance(download, Path):
            content = download if isinstance(download, bytes) else zipped(download, day)
            download = self.folder / "download.zip"
            download.write_bytes(content)
        return purrceptron(self.course, "collect", lesson, download, *options, status=status)

    def loose(self, files):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content)
        return folder

    def work(self, lesson=LESSON):
        """What the grader would see of each student."""
        return {
            student: {
                name: content
                for name, content in contents(self.course.submitted(student, lesson)).items()
                if not name.startswith(".")
            }
            for student in self.course.students(lesson)
        }

    def owners(self, lesson=LESSON):
        """The student who has each text."""
        return {text: s for s, files in self.work(lesson).items() for text in files.values()}

    def everything(self):
        return contents(self.course.root / "submitted")

    def record(self, student):
        return json.loads((self.course.submitted(student, LESSON) / ".collected.json").read_text())

    def enrol(self, student, **details):
        with open_gradebook(self.course) as book:
            book.add_student(student, **details)

    def roster(self):
        with open_gradebook(self.course) as book:
            return {
                s.id: f"{s.first_name or ''} {s.last_name or ''}".strip() for s in book.students
            }


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {e.relative_to(folder).as_posix(): e.read_bytes().decode("latin-1") for e in files}


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


def test_canvas_download(office):
    office.course.gradebook_file.unlink()
    output = office.collect(
        {
            f"smithjr_101_9001_{LESSON}.ipynb": "a",
            "smithjr_101_9002_cat_1_2_photo.jpg": "b",
            "müllerzoë_LATE_102_9003_lesson-1.ipynb": "c",
            "李雷_103_9004_x_7_assignsubmission_file_y.ipynb": "",
            "de_la_cruz_104_text.html": "d",
            "__MACOSX/._smithjr_101_9001_x.ipynb": "litter",
            ".ipynb_checkpoints/smithjr_101_9001_x-checkpoint.ipynb": "litter",
        }
    )
    assert office.work() == {
        "smithjr_101": {f"{LESSON}.ipynb": "a", "cat_1_2_photo.jpg": "b"},
        "müllerzoë_102": {"lesson-1.ipynb": "c"},
        "李雷_103": {"x_7_assignsubmission_file_y.ipynb": ""},
        "de_la_cruz_104": {"text.html": "d"},
    }
    record = office.record("müllerzoë_102")
    assert (record["lms"], record["lms_id"], record["late"]) == ("canvas", "102", True)
    assert not office.record("smithjr_101")["late"]
    assert "from Canvas: 4 new" in output and "Late (1):\n  müllerzoë_102" in output


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
@pytest.mark.parametrize("wrapper", ["", "Course-Assignment-17/"])
def test_moodle_download(office, joint, wrapper):
    names = ["Smith, Jr.", "=1+1", "../x", "..y", "<b>", "Zoë Müller", "李雷"]
    office.collect(
        {
            f"{wrapper}{name}_{n}_assignsubmission_file{joint}1_2_3_a.ipynb": name.encode().hex()
            for n, name in enumerate(names, 1)
        }
    )
    roster = office.roster()
    assert sorted(roster.values()) == sorted(names)
    assert office.work() == {
        s: {"1_2_3_a.ipynb": name.encode().hex()} for s, name in roster.items()
    }
    assert all(student.replace("_", "").isalnum() for student in roster)


@pytest.mark.parametrize("wrapper", ["", "class/", "term/submissions/"])
@pytest.mark.parametrize("as_zip", [False, True])
def test_plain_folders_keep_their_names_as_ids(office, wrapper, as_zip):
    wrapper = wrapper.replace("term", LESSON)
    files = {
        "s01/my notebook.ipynb": "1",
        "s01/.ipynb_checkpoints/my notebook-checkpoint.ipynb": "litter",
        "s02.ipynb": "2",
        f"s03_{LESSON}.ipynb": "3",
        f"s04/{LESSON}/{LESSON}.ipynb": "4",
        f"s04/{LESSON}/timestamp.txt": "2026-10-01 12:00:00.000000 UTC",
        f"s04/{NEXT}/{NEXT}.ipynb": "another lesson",
        "j.doe@uni.example.pdf": "5",
        "s06/.DS_Store": "litter",
    }
    files = {wrapper + name: content for name, content in files.items()}
    office.collect(files if as_zip else office.loose(files))
    work = office.work()
    assert (
        set(work)
        == set(office.roster())
        == {"s01", "s02", "s03", "s04", "j.doe@uni.example", "s06"}
    )
    assert (work["s01"], work["s06"]) == ({"my notebook.ipynb": "1"}, {})
    assert set(work["s04"]) == {f"{LESSON}.ipynb", "timestamp.txt"}


@pytest.mark.parametrize(
    "name", ["s01/hw.ipynb", "s01/work/hw.ipynb", "download/s01/hw.ipynb", "s01\\hw.ipynb"]
)
def test_a_download_of_one_student(office, name):
    office.collect({name: "1"})
    assert office.owners() == {"1": "s01"}


def test_utf8_names_without_their_flag_and_old_code_pages(office):
    office.collect(zipped({"Zo??/a.ipynb": "1"}).replace(b"Zo??", "Zoë".encode()))
    office.collect(zipped({"Ren?/a.ipynb": "2"}).replace(b"Ren?", "René".encode("cp437")))
    assert office.owners() == {"1": "Zoë", "2": "René"}


def test_what_has_no_owner_is_listed_and_the_rest_collected(office):
    output = office.collect({"a_1_5_x.ipynb": "1", "stray.ipynb": "", "\x1b[2J.txt": ""}, status=1)
    assert "Not placed (2)" in output and "stray.ipynb" in output and "\\x1b[2J.txt" in output
    output = office.collect({"s01.ipynb": "2", f"{LESSON} (1).ipynb": "", "list.csv": ""}, status=1)
    assert "Not placed (2)" in output
    assert office.owners() == {"1": "a_1", "2": "s01"}


@pytest.mark.parametrize(
    "content", [b"", b"%PDF-1.7", zipped({"s01.ipynb": "1"})[:-30], zipped({})]
)
def test_a_useless_download_is_explained(office, content):
    output = office.collect(content, status=2)
    assert "whole zip" in output or "no submissions" in output
    assert office.work() == {}


def test_submitted_is_not_collected_into_itself(office):
    assert "overlaps" in office.collect(office.course.root, status=2)


# Two students never share an id.

LOOKALIKES = ["ann", "Ann", NFC, NFD, "a b", "a_b", "a+b", "a  b", "???", "!!!", "ﬁ", "fi"]


def test_lookalike_folders_stay_apart_across_lessons_and_collects(office):
    for n, name in enumerate(LOOKALIKES):
        office.collect({f"{name}/a.ipynb": str(n)})
    first = office.owners()
    assert len({unicodedata.normalize("NFKC", s).casefold() for s in first.values()}) == 12
    everyone = {f"{name}/a.ipynb": str(n) for n, name in reversed(list(enumerate(LOOKALIKES)))}
    assert "12 unchanged" in office.collect(everyone)
    office.collect(everyone, lesson=NEXT)
    assert office.owners(NEXT) == first


@settings(max_examples=150)
@given(st.lists(st.text("aA_ .-/\u0301áß1<*", min_size=1, max_size=3), unique=True), st.data())
def test_any_names_get_safe_ids_of_their_own(names, data):
    uploads = [
        Upload(lms, None if lms == "folder" else str(n), name, [])
        for n, name in enumerate(names, 1)
        for lms in [data.draw(st.sampled_from(["folder", "canvas", "moodle"]))]
    ]
    ids = identify(uploads, {"a": Person("a", "A")}, {}, {})
    assert len({unicodedata.normalize("NFKC", each).casefold() for each in ids}) == len(names)
    assert not any(set(each) & set(" /<*") or each[0] in ".-" for each in ids)


def test_moodle_namesakes_stay_apart_and_others_keep_their_id(office):
    office.collect({moodle("Sam Lee", 11): "one", moodle("Only One", 13): "only"})
    office.collect({moodle("Sam Lee", 12): "two"})
    # Moodle numbers everyone anew, and another site may use a number again.
    later = {
        moodle("Sam Lee", 21): "which",
        moodle("Only One", 22): "only",
        moodle("New", 11): "new",
    }
    assert "1 matched to earlier lessons by name alone" in office.collect(later, lesson=NEXT)
    first, second = office.owners(), office.owners(NEXT)
    assert first["only"] == second["only"]
    assert len({first["one"], first["two"], second["which"], second["new"]}) == 4


def test_the_worksheet_tells_namesakes_apart_across_lessons(office):
    def worksheet(first):
        path = office.folder / "worksheet.csv"
        rows = [f"Teilnehmer/in{first + n};Sam Lee;s0{n}@uni.example;Abgegeben" for n in (1, 2)]
        path.write_text("\n".join(["ID;Vollständiger Name;E-Mail-Adresse;Status", *rows]))
        return path

    office.collect({moodle("Sam Lee", 11): "one"}, "--worksheet", worksheet(10))
    office.collect({moodle("Sam Lee", 22): "two"}, "--worksheet", worksheet(20), lesson=NEXT)
    office.collect({moodle("Sam Lee", 21): "one"}, "--worksheet", worksheet(20), lesson=NEXT)
    assert office.owners()["one"] == office.owners(NEXT)["one"] != office.owners(NEXT)["two"]
    output = office.collect({moodle("Sam Lee", 11): "one"}, "--worksheet", worksheet(20), status=2)
    assert "No participant of the worksheet" in output


def test_a_group_is_not_the_participant_who_has_its_number(office):
    office.enrol("s12", email="jo@uni.example")
    office.enrol("s17", email="sam@uni.example")
    worksheet = office.folder / "worksheet.csv"
    worksheet.write_text(
        "Identifier,Full name,Email address,Status,Group\n"
        "Participant 12,Jo Kim,jo@uni.example,Submitted,Group 2\n"
        "Participant 17,Sam Lee,sam@uni.example,Submitted,Group 1\n"
    )
    office.collect({moodle("Group 1", 12): "group"}, "--worksheet", worksheet)
    office.collect({moodle("Group 1-Sam Lee", 17): "copy"}, "--worksheet", worksheet)
    assert office.owners() == {"group": "group_1_12", "copy": "s17"}
    assert office.roster() == {"group_1_12": "Group 1", "s12": "", "s17": "Sam Lee"}


def test_canvas_students_are_known_by_their_id(office):
    office.collect({"leesam_1_10_a.ipynb": "one"})
    office.collect({"leesam_2_20_a.ipynb": "two"}, lesson=NEXT)
    office.collect({"newname_1_21_a.ipynb": "one"}, lesson=NEXT)
    assert office.owners(NEXT) == {"one": "leesam_1", "two": "leesam_2"}


def test_anonymous_canvas_and_its_named_download(office):
    office.collect({"anon_aB3xY_10_a.ipynb": "one", "LATE_anon_Ab3Xy_11_a.ipynb": "two"})
    owners = office.owners()
    assert owners["one"].casefold() != owners["two"].casefold()
    assert office.record(owners["two"])["late"]
    office.collect({"anon_aB3xY_30_a.ipynb": "three"}, lesson=NEXT)
    assert office.owners(NEXT)["three"] not in owners.values()
    named = {"leesam_1_10_a.ipynb": "one", "kimjo_LATE_2_11_a.ipynb": "two"}
    assert "2 unchanged" in office.collect(named)
    assert office.record(owners["two"])["lms_id"] == "2"


def test_dates_in_plain_names_are_not_taken_for_canvas_ids(office):
    office.collect({"s01_2026_10_lab.ipynb": "1", "s02_2026_10_lab.ipynb": "2"})
    assert office.owners() == {"1": "s01_2026_10_lab", "2": "s02_2026_10_lab"}


@pytest.mark.parametrize(
    "users",
    [
        {"team_1_101_9001_x.ipynb": "101"},
        {"team_1_LATE_101_9001_x.ipynb": "101"},
        {"team_1_101_text.html": "101"},
        {"team_1_101_9001_x.ipynb": "101", "team_2_102_9002_3_x.ipynb": "102"},
        {"lab_201_4810_90001_x.ipynb": "4810", "lab_202_4822_90002_x.ipynb": "4822"},
        {"cs_229_4810_90001_x.ipynb": "4810", "thecats_4822_90002_x.ipynb": "4822"},
        # Here the extra number starts the name of the student's file.
        {"leesam_101_9001_2_x.ipynb": "101"},
        {"leesam_101_9001_20261001_x.ipynb": "101"},
        {"leesam_LATE_7_9001_20261001_x.ipynb": "7"},
        {"leesam_7_9001_20261001_x.ipynb": "7", "kimjo_12_9002_x.ipynb": "12"},
    ],
    ids=lambda users: next(iter(users)),
)
def test_a_number_beside_the_canvas_id(office, users):
    office.collect({name: name for name in users})
    assert {name: office.record(s)["lms_id"] for name, s in office.owners().items()} == users


def test_from_overrules_the_guess(office):
    office.collect({"s01_2026_10_lab.ipynb": "plain"}, "--from", "folders")
    mostly_strays = {"kim_5_50_a.ipynb": "canvas", "a.pdf": "", "b.pdf": "", "c.pdf": ""}
    assert "Not placed (3)" in office.collect(mostly_strays, "--from", "canvas", status=1)
    office.collect({"Lab_3_4_Jo_17_assignsubmission_file_a.ipynb": "moodle"}, "--from", "moodle")
    assert office.owners() == {
        "plain": "s01_2026_10_lab",
        "canvas": "kim_5",
        "moodle": "lab_3_4_jo_17",
    }


@pytest.mark.parametrize(("source", "name"), [("canvas", moodle("S", 1)), ("moodle", "s01.ipynb")])
def test_from_refuses_another_format(office, source, name):
    assert "has a name like" in office.collect({name: "1"}, "--from", source, status=2)
    assert office.work() == {}


def test_a_section_or_a_whole_download_is_not_one_student(office):
    inner = zipped({"a_1_5_x.ipynb": "1", "b_2_6_x.ipynb": "2"})
    section = {f"monday/s0{n}/{LESSON}.ipynb": str(n) for n in (3, 4, 5)}
    output = office.collect({"canvas.zip": inner, **section, "s06.ipynb": "6"}, status=1)
    assert output.count("several students' work") == 2
    assert office.owners() == {"6": "s06"} and set(office.roster()) == {"s06"}


def test_the_roster_is_matched_only_where_that_is_certain(office):
    office.enrol("s01", first_name="Kept", last_name="Name", lms_user_id="101")
    office.enrol("s02", first_name="Zoë", last_name="O'Neil")
    office.enrol("s03", first_name="Sam", last_name="Lee")
    office.enrol("s04", first_name="Sam", last_name="Lee")
    office.enrol("s05", first_name="Jo", last_name="Kim", lms_user_id="999")
    office.enrol("106")
    names = ["other_101", "oneilzoë_102", "leesam_103", "kimjo_105", "someone_106"]
    office.collect({f"{name}_7_a.ipynb": name[-3:] for name in names})
    assert office.owners() == {
        "101": "s01",
        "102": "s02",
        "103": "leesam_103",
        "105": "kimjo_105",
        "106": "106",
    }
    assert office.roster()["s01"] == "Kept Name"
    office.collect({moodle("Zoë ONeil", 101): "zoe", moodle("Jo kim", 7): "jo"}, lesson=NEXT)
    assert office.owners(NEXT) == {"zoe": "s02", "jo": "jo_kim_7"}


def test_odd_ids_in_the_roster(office):
    office.enrol("../x", lms_user_id="1")
    office.enrol("o'neil")
    office.enrol("s09", last_name="s01")
    office.collect({"x_1_5_a.ipynb": "1"})
    office.collect({"o'neil.ipynb": "2", "s01.ipynb": "3"})
    assert office.owners() == {"1": "x_1", "2": "o'neil", "3": "s01"}
    assert not (office.course.root / "x").exists()


def test_names_that_windows_keeps_for_devices(office, monkeypatch):
    download = {"con/aux.py": "1", "Nul.x/COM1/a.txt": "2", "console/auxiliary.py": "3"}
    office.collect(download, lesson=NEXT)
    assert office.work(NEXT)["con"] == {"aux.py": "1"}

    monkeypatch.setattr(portable, "ON_WINDOWS", True)
    office.collect(download)
    assert "3 unchanged" in office.collect(download)
    work = {re.sub("_[0-9a-f]{6}$", "_*", student): each for student, each in office.work().items()}
    assert work == {
        "con_*": {"_aux.py": "1"},
        "Nul_x_*": {"_COM1/a.txt": "2"},
        "console": {"auxiliary.py": "3"},
    }


def test_a_long_name_is_not_cut_to_a_hidden_one(office):
    office.collect({"s01/a." + "b" * 193 + ".ipynb": "1"})
    assert office.owners() == {"1": "s01"}


# No attempt is lost.

DOWNLOADS = {
    "canvas": lambda n: {f"s_1_{n}_a.ipynb": f"version {n}"},
    "moodle": lambda n: {moodle("S", 1): f"version {n}"},
    "folder": lambda n: {"s_1/a.ipynb": f"version {n}"},
}


@pytest.mark.parametrize("download", DOWNLOADS.values(), ids=DOWNLOADS)
def test_repeats_resubmissions_and_older_downloads(office, download):
    office.collect(download(2), day=2)
    before = office.everything()
    assert "1 unchanged" in office.collect(download(2), day=3)
    assert office.everything() == before

    assert "1 resubmitted" in office.collect(download(4), day=4)
    for n in (2, 1, 1):
        assert "Older than the work already there" in office.collect(download(n), day=n)
    assert office.work() == {"s_1": {"a.ipynb": "version 4"}}
    texts = [text for name, text in office.everything().items() if name.endswith(".ipynb")]
    assert sorted(texts) == ["version 1", "version 2", "version 4"]

    office.collect(download(2), "--newest", day=2)
    assert office.work() == {"s_1": {"a.ipynb": "version 2"}}
    assert "version 4" in office.everything().values()


def test_going_back_to_an_earlier_version_is_a_resubmission(office):
    for name, text in (("s_1_1_a.ipynb", "A"), ("s_1_2_a.ipynb", "B"), ("s_LATE_1_3_a.ipynb", "A")):
        office.collect({name: text})
    assert office.owners() == {"A": "s_1"} and office.record("s_1")["late"]


def test_a_fresh_copy_of_an_old_folder_is_still_old(office):
    for day, text in enumerate("ABA", 1):
        folder = office.loose({"s01/a.ipynb": text})
        os.utime(folder / "s01/a.ipynb", (0, day * 86400))
        office.collect(folder)
    assert office.owners() == {"B": "s01"}


def test_work_given_by_hand_keeps_the_lms_id_and_outlasts_the_old_download(office):
    office.collect({moodle("S", 7): "broken"})
    office.collect(office.loose({"s_7.ipynb": "mended"}) / "s_7.ipynb")
    office.collect({moodle("S", 7): "broken"})
    assert office.owners() == {"mended": "s_7"} and office.record("s_7")["lms_id"] == "7"


def test_work_from_the_exchange_is_kept(office):
    folder = office.course.submitted("s01", LESSON)
    folder.mkdir(parents=True)
    (folder / "a.ipynb").write_text("exchange")
    (folder / "timestamp.txt").write_text("2026-10-02 12:00:00 UTC")
    office.collect({"s01/a.ipynb": "older", "s01/timestamp.txt": "\ufeff2026-10-01 12:00:00 UTC"})
    assert office.work()["s01"]["a.ipynb"] == "exchange"
    office.collect({"s01/a.ipynb": "newer"})
    assert office.work() == {"s01": {"a.ipynb": "newer"}}
    assert {"exchange", "older"} < set(office.everything().values())
    assert "holds no date" in office.collect({"s01/timestamp.txt": "soon"}, status=1)


def test_a_stop_at_any_step_loses_nothing(tmp_path, monkeypatch):
    def stop_or(step):
        def guarded(*args, **kwargs):
            steps.append(step)
            if len(steps) >= last:  # and nothing after it, as after kill -9
                raise KeyboardInterrupt
            return step(*args, **kwargs)

        return guarded

    for last in range(1, 100):
        office, steps = Office(tmp_path / str(last)), []
        for n in (1, 2):
            office.collect({f"s_1_{n}_a.ipynb": f"version {n}"})
        third = {"s_1_3_a.ipynb": "version 3", "s_1_4_b.txt": "more"}
        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "rmdir"):
                patch.setattr(os, name, stop_or(getattr(os, name)))
            patch.setattr(Path, "write_bytes", stop_or(Path.write_bytes))
            output = office.collect(office.loose(third), status=None)
        assert {"version 1", "version 2"} < set(office.everything().values())
        whole = [{"a.ipynb": "version 2"}, {"a.ipynb": "version 3", "b.txt": "more"}]
        assert all(files in whole for files in office.work().values())
        office.collect(third)
        kept = {name: text for name, text in office.everything().items() if ".json" not in name}
        assert kept == {
            f"s_1/{LESSON}/.attempts/1/a.ipynb": "version 1",
            f"s_1/{LESSON}/.attempts/2/a.ipynb": "version 2",
            f"s_1/{LESSON}/a.ipynb": "version 3",
            f"s_1/{LESSON}/b.txt": "more",
        }
        if "Aborted" not in output:
            break
    assert 6 < last < 99


def test_a_damaged_download_does_not_displace_good_work(office):
    whole = zipped({"s_1_1_a.ipynb": "good work"}, method=zipfile.ZIP_STORED)
    office.collect(whole)
    assert "download is damaged" in office.collect(whole.replace(b"good", b"gaud"), status=1)
    assert office.owners() == {"good work": "s_1"}


# What students upload.


def test_students_own_zips_are_opened_and_broken_ones_kept(office):
    inner = {"work/a.ipynb": "1", "__MACOSX/work/._a.ipynb": "", "more.ZIP": zipped({"b.py": "2"})}
    office.collect({"a_1_5_my.zip": zipped(inner), "b_2_6_my.zip": "not a zip"})
    assert office.work() == {
        "a_1": {"my/work/a.ipynb": "1", "my/more/b.py": "2"},
        "b_2": {"my.zip": "not a zip"},
    }


def test_clashing_names_all_survive_and_no_date_is_forged(office):
    names = ["a.ipynb", "A.ipynb", "a.ipynb/b", "timestamp.txt", "x" * 300 + ".ipynb", "c:d?"]
    office.collect({moodle("S", 1, name): str(n) for n, name in enumerate(names)})
    (files,) = office.work().values()
    assert sorted(files.values()) == list("012345") and "timestamp.txt" not in files
    assert len({name.casefold() for name in files}) == 6


def claiming(size):
    content = bytearray(zipped({"big.ipynb": b"\0" * 100_000}))
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, size)
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (zipped({"../../../../evil.ipynb": ""}), "leads out"),
        (zipped({"..\\..\\evil.ipynb": ""}), "leads out"),
        (zipped({"/evil.ipynb": ""}), "leads out"),
        (zipped({link("evil.ipynb"): "../../../source"}), "symbolic link"),
        (claiming(4_000_000_000), "200 MB"),
        (claiming(10), "cannot be read"),
        (zipped({f"{n}.txt": "" for n in range(2001)}), "2000 files"),
        (zipped({"d/" * 30 + "evil.ipynb": ""}), "20 folders"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"evil.ipynb": ""})})}), "only 2 deep"),
        (zipped({"evil.ipynb": ""}, method=zipfile.ZIP_BZIP2), "Deflate"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_refused_upload_still_counts_as_submitted(office, content, reason):
    output = office.collect({"bad_1_5_my.zip": content, "good_2_6_a.ipynb": "fine"}, status=1)
    work = office.work()
    assert reason in output and reason in work["bad_1"]["not_collected.txt"]
    assert work["good_2"] == {"a.ipynb": "fine"}
    assert not [*office.folder.rglob("evil*"), *office.folder.rglob("big*")]


def test_the_notebook_is_taken_from_an_upload_that_is_too_large(office):
    packed = zipped({f"venv/{n}.py": "" for n in range(2500)} | {"z.ipynb": "work"})
    assert "and 2499 more" in office.collect({"s01.zip": packed}, status=1)
    assert set(office.work()["s01"]) == {"s01/z.ipynb", "not_collected.txt"}


def test_paths_that_lead_out_of_the_download(office):
    files = {"../evil.ipynb": "", "s01/../../evil.ipynb": "", "s02/a.ipynb": "2"}
    output = office.collect(files, status=1)
    assert "Refused" in output and "Not placed (1)" in output
    assert set(office.work()) == {"s01", "s02"} and not [*office.folder.rglob("evil*")]


def test_links_and_pipes_in_a_folder_are_refused(office):
    folder = office.loose({"s01/a.ipynb": "1"})
    (folder / "s01/b.ipynb").symlink_to(office.course.source(LESSON) / f"{LESSON}.ipynb")
    (folder / "s02").symlink_to(office.course.source(LESSON))
    os.mkfifo(folder / "s03.ipynb")
    assert "(3):" in office.collect(folder, status=1).partition("Refused")[2]
    assert {student: set(files) for student, files in office.work().items()} == {
        "s01": {"a.ipynb", "not_collected.txt"},
        "s02": {"not_collected.txt"},
        "s03": {"not_collected.txt"},
    }


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), max_size=4))
def test_a_zip_damaged_anywhere_never_stops_the_others(changes):
    content = bytearray(zipped({"a.ipynb": "some work" * 5, "b/c.py": "more"}))
    for position, byte in changes:
        content[position % len(content)] = byte
    with tempfile.TemporaryDirectory() as folder:
        office = Office(Path(folder))
        office.collect({"a_1_5_my.zip": bytes(content), "b_2_6_a.ipynb": "fine"}, status=None)
        assert set(office.work()) == {"a_1", "b_2"}
