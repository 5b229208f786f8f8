"""An answer that passes also runs its lesson's demonstrations, which print what the text says."""

import json

import pytest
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


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_style_runs_the_demonstrations(course, run, lesson):
    styles = styles_of(lesson)
    rounds = range(max(map(len, styles.values())))
    for turn in rounds:
        answers = {name: each[turn % len(each)] for name, each in styles.items()}
        submit(course, f"style{turn}", solved(lesson, **answers), lesson)
    submit(course, "master", solved(lesson), lesson)
    run("grade", "--run-all", cwd=course, expect=0)

    errors, wanted = outputs_of(course, "master", lesson)
    assert wanted and not errors
    for turn in rounds:
        assert lost(result_of(course, f"style{turn}", lesson)) == {}
        errors, printed = outputs_of(course, f"style{turn}", lesson)
        assert errors == [], turn
        assert [line for line in wanted.split("\n") if line not in printed] == [], turn
