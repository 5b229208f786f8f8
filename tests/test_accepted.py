"""An answer that passes also runs its lesson's demonstrations, which print what the text says."""

import json
import re

from making import LESSONS, REPOSITORY, lost, result_of, solved, submit

from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded


def styles_of(lesson):
    with loaded(read_master(REPOSITORY, lesson)) as reference:
        return {name: each.styles for name, each in reference.exercises.items()}


def printed_by(course, student, lesson):
    """What the demonstrations print. `--run-all` gives an error as text, too."""
    path = course / "autograded" / student / lesson / f"{lesson}.ipynb"
    cells = json.loads(path.read_text())["cells"]
    shown = [o for c in cells if "nbgrader" not in c["metadata"] for o in c.get("outputs", [])]
    return "".join("".join(each.get("text", "")) for each in shown)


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

    wanted = printed_by(course, "master", lesson)
    assert "exact solution" in wanted
    figures = set(re.sub(".*( ms|as fast).*", "", wanted).split())
    for student in students:
        assert lost(result_of(course, student, lesson)) == {}
        printed = printed_by(course, student, lesson)
        assert ", raised " not in printed, student
        assert {each for each in figures if each not in printed} == set(), student
