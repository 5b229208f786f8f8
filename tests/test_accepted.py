"""An answer that passes also runs its lesson's demonstrations, which print what the text says."""

import json
import re

from making import LESSONS, REPOSITORY, lost, result_of, solved, submit

from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded


def styles_of(lesson):
    with loaded(read_master(REPOSITORY, lesson)) as reference:
        return {name: each.styles for name, each in reference.exercises.items()}


def outputs_of(course, student, lesson):
    """The errors, and the lines that the demonstrations print."""
    path = course / "autograded" / student / lesson / f"{lesson}.ipynb"
    cells = json.loads(path.read_text())["cells"]
    shown = [o for c in cells if "nbgrader" not in c["metadata"] for o in c.get("outputs", [])]
    errors = [each["evalue"] for each in shown if each["output_type"] == "error"]
    return errors, "".join("".join(each.get("text", "")) for each in shown)


def test_each_style_of_the_first_lesson_runs_its_demonstrations(course, run):
    lesson = LESSONS[0]
    styles = styles_of(lesson)
    students = {
        f"{name}{n}": (name, cell) for name in styles for n, cell in enumerate(styles[name])
    }
    for student, (name, cell) in students.items():
        submit(course, student, solved(lesson, **{name: cell}), lesson)
    submit(course, "master", solved(lesson), lesson)
    run("grade", "--run-all", cwd=course, expect=0)

    errors, wanted = outputs_of(course, "master", lesson)
    assert "exact solution" in wanted and not errors
    figures = [line for line in wanted.split("\n") if not re.search(" ms|as fast", line)]
    for student in students:
        assert lost(result_of(course, student, lesson)) == {}
        errors, printed = outputs_of(course, student, lesson)
        assert errors == [], student
        assert [line for line in figures if line not in printed] == [], student
