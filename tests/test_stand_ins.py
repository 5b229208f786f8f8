"""A student's process can reach the master's functions that stand in, and nothing more."""

import pytest
from commands import run_command
from making import exercise, lost, result_of, solutions, solved, submit

from purrceptron.build.copies import new_course

ASKING = """
def {name}(*args):
    import marshal, sys
    frame = sys._getframe()
    while not hasattr(frame.f_locals.get("self"), "to_stand_ins"):
        frame = frame.f_back
    return frame.f_locals["self"].to_stand_ins().request({request})
"""
WRONG_SIGMOID = "def sigmoid(z): return z"
QUOTING = "raise ValueError(sigmoid.__doc__)"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("stand_ins") / "course").root
    borrows = ASKING.format(name="predict", request="'stand_in', 'predict', args, {}")
    submit(course, "borrows", solved(predict=borrows))
    submit(course, "borrows-beside", solved(sigmoid=WRONG_SIGMOID, predict=borrows))

    lent = ASKING.format(name="squash", request="'stand_in', 'sigmoid', args, {}")
    lent += solutions()["predict"].replace("sigmoid(", "squash(")
    submit(course, "borrows-the-lent", solved(sigmoid=WRONG_SIGMOID, predict=lent))

    statement = f"'statement', marshal.dumps(compile({QUOTING!r}, '', 'exec')), '', []"
    quotes = ASKING.format(name="predict", request=statement)
    submit(course, "quotes", solved(sigmoid=WRONG_SIGMOID, predict=quotes))
    run_command("grade", cwd=course, expect=0)
    return course


def test_only_a_function_that_is_lent_answers(graded):
    assert lost(result_of(graded, "borrows-the-lent")) == {"sigmoid": "failed"}
    assert lost(result_of(graded, "borrows")) == {"predict": "error"}
    assert lost(result_of(graded, "borrows-beside")) == {"sigmoid": "failed", "predict": "error"}


def test_the_process_that_holds_them_runs_no_code_of_a_students(graded):
    predict = exercise(result_of(graded, "quotes"), "predict")
    assert predict["mistake"] == "process-ended"
    assert "ValueError" not in predict["message"]
