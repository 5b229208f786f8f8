"""The ordinary slips of a newcomer: each gets its cause and the next step, and leaves no litter."""

import sys

import pytest
from click.testing import CliRunner
from lms_files import listed, purrceptron, zipped
from making import L2
from stock import autotest, solution, write_notebook

from purrceptron.build.adopt import plug_in
from purrceptron.build.copies import fill_workspace, workspace_called
from purrceptron.cli import student
from purrceptron.course import Course, Problem
from purrceptron.course.settings import load_config


def test_check_before_there_is_a_workspace_points_to_lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Problem, match="start with `purrceptron lab`"):
        CliRunner().invoke(student.check, catch_exceptions=False)


def test_lab_takes_no_lesson_and_no_course_for_its_folder(course):
    fill_workspace(course / "workspace", course, ["2"])
    for name in ("2", L2, f"{L2}.ipynb", f"workspace/{L2}", "workspace/Welcome.ipynb", "."):
        with pytest.raises(Problem, match="Run `purrceptron lab` alone"):
            workspace_called(name, course)
    for name in ("workspace", "mine", "2027", "groups/2"):
        assert workspace_called(name, course) == course / name


def test_an_nbgrader_without_purrceptron_keeps_an_adopted_courses_settings(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'mine'")
    plug_in(Course(tmp_path))
    assert "purrceptron" in load_config(tmp_path).Autograde.exporter_class

    monkeypatch.setitem(sys.modules, "purrceptron.plugins", None)
    config = load_config(tmp_path)
    assert config.CourseDirectory.course_id == "mine" and "exporter_class" not in config.Autograde
    assert "uses its own grader" in capsys.readouterr().err


def test_adopt_names_a_missing_library_and_claims_no_agreement(tmp_path, run):
    imports = "import json\nimport absent_library.part\nimport given.tools\n"
    cells = [solution("f", f"{imports}def f():\n    return 1"), autotest("t", "assert f()")]
    write_notebook(tmp_path / "source/ps/p.ipynb", cells)
    (tmp_path / "source/ps/given").mkdir()
    (tmp_path / "source/ps/given/tools.py").write_text("")
    said = run("adopt", cwd=tmp_path, expect=1).stdout
    assert "lacks: absent_library. Install" in said and "agree" not in said

    fill_workspace(tmp_path / "workspace", tmp_path)
    welcome = (tmp_path / "workspace/Welcome.ipynb").read_text()
    assert "ps/p.ipynb" in welcome and "your own photo" not in welcome


def test_a_command_inside_a_course_points_to_its_top(course, monkeypatch):
    monkeypatch.chdir(course / "source" / L2)
    with pytest.raises(Problem, match=f"Change to {course}"):
        Course.here()


def test_a_handout_is_not_collected_as_a_class(course):
    course = Course(course)
    purrceptron(course, "handout", "2")
    assert "such as a handout" in purrceptron(course, "collect", "2", f"{L2}.zip", status=2)
    assert not course.everyone()


def test_a_whole_class_without_grades_is_listed_on_one_line(course):
    course, students = Course(course), [f"s{number:02}" for number in range(30)]
    (course.root / "all.zip").write_bytes(zipped({f"{each}/a.ipynb": "{}" for each in students}))
    purrceptron(course, "collect", "2", "all.zip")
    said = purrceptron(course, "export", "2", "--output", "all.csv")
    assert listed(said, "The work is new") == [", ".join(students)]
