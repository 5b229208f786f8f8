"""`update`, in courses and workspaces. It runs in this process, against a copy of the package."""

import io
import itertools
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from making import L2, LESSONS, REPOSITORY, SMALL, blank, code, solved, submit, text

from purrceptron import gradebook
from purrceptron.build import copies
from purrceptron.build.renew import fingerprints, first_release, read_files
from purrceptron.build.workspace import is_spare
from purrceptron.cli import main
from purrceptron.cli import update as command
from purrceptron.course import Course
from purrceptron.course.cells import grade_id, role
from purrceptron.course.master import read_master, released
from purrceptron.recover.align import PLACEHOLDER, align
from purrceptron.recover.answers import written_answers
from purrceptron.recover.reader import read_notebook
from purrceptron.selfcheck.lesson import Lesson

L4, L5 = "04_two_layer_network", "05_deep_network"
NOTEBOOK = f"{L2}.ipynb"


def purrceptron(folder, *arguments, status=0):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def update(folder, *arguments, status=0):
    return purrceptron(folder, "update", *arguments, status=status)


def install(folder, monkeypatch):
    for module in (copies, command):
        monkeypatch.setattr(module, "PACKAGED", folder)
    return folder


@pytest.fixture
def package(tmp_path, monkeypatch):
    """An installed package that a test can mend, with three lessons and no large files."""
    root = copies.new_course(tmp_path / "package").root
    for step, lesson in itertools.product(("source", "release"), set(LESSONS) - {L2, L4, L5}):
        shutil.rmtree(root / step / lesson)
    for path in root.glob("datasets/drawn/*"):
        path.write_text(path.name)
    return install(root, monkeypatch)


@pytest.fixture
def course(package, tmp_path):
    return copies.new_course(tmp_path / "course").root


@pytest.fixture
def workspace(package, tmp_path):
    copies.fill_workspace(tmp_path / "workspace", tmp_path)
    return tmp_path / "workspace"


def append(path, more="\n# more\n"):
    path.write_text(path.read_text() + more)


def edit(path, change=lambda cells: cells.append(text("More."))):
    notebook = json.loads(path.read_bytes())
    change(notebook["cells"])
    path.write_text(json.dumps(notebook))


def mend(package, lesson=L2):
    """A later version changes two files, adds one and drops one."""
    for folder in (package / "source" / lesson, package / "release" / lesson):
        edit(folder / f"{lesson}.ipynb", lambda cells: cells.insert(1, text("Mended.")))
        append(folder / "figures.py")
        (folder / "more").mkdir(exist_ok=True)
        (folder / "more/new.txt").write_text("new")
        for path in sorted(folder.glob("images/*"))[:1]:
            path.unlink()


def run_and_save(path):
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}
    notebook.metadata.kernelspec.display_name = ".venv"
    for cell in notebook.cells:
        cell.metadata.update(slideshow={"slide_type": ""}, tags=cell.metadata.get("tags", []))
        if cell.cell_type == "code":
            cell.update(execution_count=1, outputs=[nbformat.v4.new_output("stream", text="Hi")])
    notebook.cells.append(nbformat.v4.new_code_cell())
    nbformat.write(notebook, path)


def lesson_in(root, lesson=L2):
    """Without selfcheck.json, whose digest follows the course's lr_utils.py."""
    files = [read_files(root / step / lesson) for step in ("source", "release")]
    return files[0], {name: each for name, each in files[1].items() if name != "selfcheck.json"}


# A workspace


def test_an_untouched_lesson_is_renewed_whole_and_the_students_files_stay(package, workspace):
    run_and_save(workspace / L2 / NOTEBOOK)
    (workspace / L2 / "cat.jpg").write_text("mine")
    assert "is up to date" in update(workspace)
    mend(package)
    before = read_files(workspace)
    assert f"Updated {L2}." in update(workspace / L4, "--dry-run")
    assert read_files(workspace) == before
    assert f"Updated {L2}." in update(workspace.parent)
    assert read_files(workspace / L2) == read_files(package / "release" / L2) | {"cat.jpg": b"mine"}
    assert "is up to date" in update(workspace)


@pytest.mark.parametrize(
    "work",
    [
        lambda folder: edit(folder / NOTEBOOK),
        lambda folder: (folder / NOTEBOOK).write_text("{ cut short"),
        lambda folder: append(folder / "figures.py", "# mine"),
        lambda folder: (folder / NOTEBOOK).rename(folder / "mine.ipynb"),
        lambda folder: append(min(folder.glob("images/*"))),
    ],
)
def test_a_mended_lesson_goes_beside_the_work(package, workspace, work):
    work(workspace / L2)
    mine = read_files(workspace / L2)
    mend(package)
    assert f"beside it, in {L2}_updated." in update(workspace)
    assert "is up to date" in update(workspace)
    mend(package)
    assert f"Updated {L2}_updated." in update(workspace)
    assert read_files(workspace / f"{L2}_updated") == read_files(package / "release" / L2)
    assert is_spare(workspace / f"{L2}_updated" / NOTEBOOK)
    edit(workspace / f"{L2}_updated" / NOTEBOOK)
    assert not any(map(is_spare, workspace.glob("*/*.ipynb")))
    mend(package)
    assert f"in {L2}_updated_2." in update(workspace)
    shutil.rmtree(workspace / f"{L2}_updated_2")
    assert "is up to date" in update(workspace)
    assert f"in {L2}_updated_2." in update(workspace, "2")
    assert read_files(workspace / L2) == mine


def test_a_mend_that_leaves_the_notebook_alone_reaches_the_work(package, workspace):
    (workspace / L2 / NOTEBOOK).write_text(json.dumps(solved()))
    append(package / "release" / L2 / "figures.py")
    assert f"Updated {L2}." in update(workspace)
    assert (workspace / L2 / "figures.py").read_text().endswith("# more\n")
    assert json.loads((workspace / L2 / NOTEBOOK).read_text()) == solved()


def test_what_is_missing_from_a_workspace_comes_back_even_without_its_record(workspace):
    whole = read_files(workspace)
    (workspace / L2 / NOTEBOOK).rename(workspace / L2 / "first try.ipynb")
    shutil.rmtree(workspace / L4)
    edit(workspace / L5 / f"{L5}.ipynb")
    mine = read_files(workspace)
    assert f"Restored {NOTEBOOK} in {L2}." in update(workspace)
    assert read_files(workspace) == whole | mine
    (workspace / ".copied.json").write_text("[")
    assert "is up to date" in update(workspace)
    assert read_files(workspace) == whole | mine


# A course


def test_a_course_gets_mends_and_keeps_the_earlier_lesson(package, course):
    run_and_save(course / "source" / L2 / NOTEBOOK)
    earlier = lesson_in(course)
    mend(package)
    append(package / "lr_utils.py")
    before = read_files(course)
    assert f"Updated {L2}." in update(course, "--dry-run")
    assert read_files(course) == before
    said = update(course)
    assert f"Updated {L2}." in said and "Updated lr_utils.py." in said and L4 + "." not in said
    assert lesson_in(course)[0] == lesson_in(package)[0]
    assert (course / "release" / L2 / "more/new.txt").exists()
    [kept] = course.glob(".purrceptron/earlier/*")
    assert kept.name in said and lesson_in(kept) == earlier
    after = read_files(course)
    assert "Updated" not in update(course) and read_files(course) == after


def fewer_points(cells):
    next(cell for cell in cells if role(cell) == "test")["metadata"]["nbgrader"]["points"] = 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda root: edit(root / "source" / L2 / NOTEBOOK, fewer_points), f"changed {NOTEBOOK}"),
        (lambda root: append(root / "source" / L2 / "checks.py"), "changed checks.py"),
        (lambda root: (root / "source" / L2 / "figures.py").unlink(), "changed figures.py"),
        (lambda root: edit(root / "release" / L2 / NOTEBOOK), "in its release"),
    ],
)
def test_an_edited_lesson_stays_whole_even_if_it_is_named(package, course, change, reason):
    change(course)
    mine = lesson_in(course)
    mend(package)
    assert reason in update(course) and reason in update(course, "2")
    assert lesson_in(course) == mine


def test_a_removed_lesson_stays_out_until_it_is_named(package, course):
    (course / "source" / L2).rename(course / "source/week_2")
    shutil.rmtree(course / "release" / L2)
    mend(package)
    assert f"Left out {L2}" in update(course)
    assert not (course / "source" / L2).exists()
    assert f"Added {L2}." in update(course, "2")
    assert lesson_in(course) == lesson_in(package)


def test_a_lesson_of_ones_own_is_not_mixed_with_a_new_one_of_its_name(package, course):
    for step in ("source", "release"):
        shutil.copytree(package / step / L2, package / step / "10_new")
    (course / "source/10_new").mkdir()
    (course / "source/10_new/mine.ipynb").write_text(json.dumps(blank()))
    assert "Kept 10_new, which is your own" in update(course)
    assert list(read_files(course / "source/10_new")) == ["mine.ipynb"]


def test_a_lender_waits_for_its_borrowers_submissions_and_a_borrower_needs_its_lender(
    package, course
):
    def reword(cells):
        cell = next(cell for cell in cells if grade_id(cell) == "linear_forward")
        cell["source"] = "".join(cell["source"]).replace("):\n", "):\n    # Mended.\n", 1)

    edit(package / "source" / L4 / f"{L4}.ipynb", reword)
    submit(course, "s01", blank(L5), lesson=L5)
    assert f"Kept {L4}: {L5} borrows from it" in update(course)
    shutil.rmtree(course / "source" / L4)
    mend(package, L5)
    assert f"Kept {L5}: it needs functions from {L4}" in update(course, "5")
    said = update(course, "5", "4")
    assert f"Added {L4}." in said and f"Updated {L5}." in said


def test_it_refuses_what_it_cannot_do_and_changes_nothing(package, course, tmp_path):
    def refusal(*arguments):
        before = read_files(course)
        said = update(course, *arguments, status=2)
        assert read_files(course) == before
        return said

    mend(package)
    assert "neither a course folder nor a workspace" in update(tmp_path, status=2)
    assert "git pull" in update(package)
    assert "no lesson called '12'" in refusal("12")
    with Course(course).lock():
        assert "holds the lock" in refusal()
    append(package / "lr_utils.py")
    append(course / "lr_utils.py", "# mine")
    assert "You have edited lr_utils.py" in refusal()
    (course / ".packaged.json").write_text('{"version": "99.0.0"}')
    assert "Upgrade the package" in refusal()
    (course / ".packaged.json").write_text("<<<<<<< HEAD")
    assert "is damaged" in refusal()
    (course / ".packaged.json").unlink()
    shutil.rmtree(course / "source")
    (course / "source/ps1").mkdir(parents=True)
    assert "none of Purrceptron's lessons" in refusal()


def test_submissions_hold_a_lesson_until_it_is_named_and_no_mark_is_lost(
    small, tmp_path, monkeypatch
):
    for step, lesson in itertools.product(("source", "release"), LESSONS):
        shutil.rmtree(small / step / lesson)
    package = install(small, monkeypatch)
    course = Course(copies.new_course(tmp_path / "course").root)
    master = package / "source" / SMALL / f"{SMALL}.ipynb"
    submit(course.root, "s01", json.loads(master.read_bytes()), lesson=SMALL)
    purrceptron(course.root, "grade")
    test = next(grade_id(c) for c in read_master(course, SMALL).cells if role(c) == "test")

    def mark(score=None):
        with gradebook.open_gradebook(course) as book:
            grade = book.find_grade(test, SMALL, SMALL, "s01")
            grade.manual_score = score or grade.manual_score
            book.db.commit()
            return grade.manual_score

    def rename(old, new):
        master.write_text(master.read_text().replace(f'"{old}"', f'"{new}"'))
        purrceptron(package, "build")

    mark(0.5)
    append(package / "lr_utils.py")
    edit(master, lambda cells: cells.insert(0, code("print('Mended.')")))
    rename(test, "renamed")
    handed = lesson_in(course.root, SMALL)
    said = update(course.root)
    assert "it has submissions" in said and "purrceptron build" not in said
    assert "has marks or comments" in update(course.root, SMALL)
    handed[1]["lr_utils.py"] = (package / "lr_utils.py").read_bytes()
    assert lesson_in(course.root, SMALL) == handed
    released(course, read_master(course, SMALL))

    rename("renamed", test)
    assert f"Updated {SMALL}." in update(course.root, SMALL)
    purrceptron(course.root, "grade")
    assert mark() == 0.5


def dies_at(number, folder):
    """Run `update` in a child that is gone, without tidying up, at that change to a real file."""
    steps = itertools.count()

    def die(event, arguments):
        if event in ("os.rename", "os.remove"):
            target = str(arguments[event == "os.rename"])
            if "renewing/" not in target and "earlier" not in target and next(steps) == number:
                os._exit(9)

    if (child := os.fork()) == 0:
        sys.addaudithook(die)
        try:
            update(folder)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9


@pytest.mark.parametrize("place", ["course", "workspace"])
def test_a_run_that_dies_at_any_write_is_finished_by_the_next(package, place, request, tmp_path):
    for step, lesson in itertools.product(("source", "release"), (L4, L5)):
        shutil.rmtree(package / step / lesson)
    folder = request.getfixturevalue(place)
    mend(package)
    whole = shutil.copytree(folder, tmp_path / "whole")
    update(whole)
    for number in itertools.count():
        copy = shutil.copytree(folder, tmp_path / "copy")
        has_died = dies_at(number, copy)
        update(copy)
        assert read_files(copy) == read_files(whole)
        shutil.rmtree(copy)
        if not has_died:
            break
    assert number >= 5


# What the first release made


def test_a_course_and_a_workspace_of_the_first_release(tmp_path, run):
    archive = subprocess.check_output(["git", "archive", "5885611"], cwd=REPOSITORY.root)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(tmp_path / "code", filter="data")
    script = "from purrceptron.authoring.copies import *\nnew_course(Path('course'))\n"
    script += "fill_workspace(Path('course/workspace'), Path('course').resolve())"
    env = {"PYTHONPATH": str(tmp_path / "code/src")}
    run("-c", script, program=sys.executable, cwd=tmp_path, env=env, expect=0)
    course, workspace = tmp_path / "course", tmp_path / "course/workspace"
    assert (
        first_release().items() <= fingerprints(read_files(course) | read_files(workspace)).items()
    )

    for path in (workspace / "Welcome.ipynb", workspace / L5 / f"{L5}.ipynb"):
        run_and_save(path)
    edit(workspace / LESSONS[0] / f"{LESSONS[0]}.ipynb")
    work, handed = read_files(workspace / LESSONS[0]), lesson_in(course)
    submit(course, "s01", blank())
    said = update(course)
    assert f"Kept {L2}: it has submissions" in said and "Added glossary.md." in said
    assert lesson_in(course)[0] == handed[0]
    assert lesson_in(course)[1][NOTEBOOK] == handed[1][NOTEBOOK]
    released(Course(course), read_master(Course(course), L2))
    for lesson in set(LESSONS) - {L2}:
        assert lesson_in(course, lesson) == lesson_in(REPOSITORY.root, lesson)
    assert read_files(course / "datasets") == read_files(REPOSITORY.root / "datasets")
    assert read_files(workspace / LESSONS[0]) == work
    for folder, lesson in ((f"{LESSONS[0]}_updated", LESSONS[0]), (L5, L5), (LESSONS[-1],) * 2):
        given = read_files(course / "release" / lesson)
        assert fingerprints(read_files(workspace / folder)) == fingerprints(given)
    assert LESSONS[-1] in (workspace / "Welcome.ipynb").read_text()


@pytest.mark.parametrize(
    ("written", "is_blank"),
    [("YOUR ANSWER HERE", True), (PLACEHOLDER, True), (f"{PLACEHOLDER} It overfits.", False)],
)
@pytest.mark.parametrize("given", ["YOUR ANSWER HERE", PLACEHOLDER])
def test_either_placeholder_is_no_answer(given, written, is_blank):
    def answering(answer):
        notebook = blank()
        next(cell for cell in notebook["cells"] if role(cell) == "answer")["source"] = answer
        return notebook

    student = read_notebook(NOTEBOOK, json.dumps(answering(written)).encode())
    alignment = align(student.cells, answering(given)["cells"])
    lesson = Lesson.read(Path(REPOSITORY.release(L2)))
    assert written_answers(alignment, lesson, L2, False)[0].blank == is_blank
