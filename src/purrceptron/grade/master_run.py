"""Grade the master before any student. That makes a class of zeros impossible."""

import json

from purrceptron.course.cells import grade_id, role
from purrceptron.course.master import Master
from purrceptron.grade.exam import Exam
from purrceptron.grade.hidden import hidden_of
from purrceptron.grade.judge import Judge, Judgement
from purrceptron.recover.reader import read_notebook
from purrceptron.recover.work import work_in
from purrceptron.run.runner import Runner
from purrceptron.selfcheck.lesson import Lesson


def runner_for(exam: Exam) -> Runner:
    released = [cell for each in exam.lesson.notebooks.values() for cell in each["cells"]]
    code = [cell["source"] for cell in exam.master.cells + released if cell["cell_type"] == "code"]
    return Runner(exam.surroundings, code)


def judge_for(exam: Exam, runner: Runner) -> Judge:
    hidden = hidden_of(exam.master, exam.lesson, exam.surroundings.seed)
    return Judge(exam.lesson, runner, hidden, exam.ignored_stderr)


def judge_master(judge: Judge, master: Master) -> list[Judgement]:
    return [
        judge_filled(judge, name, solved(master, judge.lesson, name), True)
        for name in master.notebooks
    ]


def judge_filled(judge: Judge, name: str, notebook: bytes, is_master: bool = False) -> Judgement:
    filename = f"{name}.ipynb"
    work = work_in(read_notebook(filename, notebook), filename, {}, judge.lesson, name)
    return judge.notebook(work, is_master)


def solved(master: Master, lesson: Lesson, name: str) -> bytes:
    """The released notebook with the master's answers in it."""
    answers = {
        grade_id(cell): cell["source"]
        for cell in master.notebooks[name]["cells"]
        if role(cell) in ("solution", "answer")
    }
    released = lesson.notebooks[name]
    cells = [{**c, "source": answers.get(grade_id(c), c["source"])} for c in released["cells"]]
    return json.dumps({**released, "cells": cells}).encode()
