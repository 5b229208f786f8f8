"""Each kind of repair is found for its own fault, at its line, and none where no edit mends."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import LESSONS, released
from tiny import location_in

from purrceptron.run.reference import run_source
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.find import find

SEEDS = st.integers(0, 10_000)
ROWS = "R = []; for i in range(len(A)):;     "
TOTAL = "R = 0; for i in range(len(A)):;     "
BOX = "self = lambda: 0; "

# The kind; a wrong answer; the right one; and the faulty line, where the `def` is line 1.
FAULTS = [
    ("OPERATOR", "A / B", "A * B", 2),
    ("SIGN", "np.exp(B)", "np.exp(-B)", 2),
    ("ORDER", "B / A", "A / B", 2),
    ("BRACKETS", "A + B * rate", "(A + B) * rate", 2),
    ("BRACKETS", "rate * (A - B)", "A - rate * B", 2),
    ("EXTRA_PART", "A * B + rate", "A * B", 2),
    ("MISSING_TERM", "A * rate", "A * rate + B", 2),
    ("MISSING_FACTOR", "A + B", "(A + B) * rate", 2),
    ("MISSING_STEP", "A * B", "np.log(A) * B", 2),
    ("NUMBER", "A**3", "A**2", 2),
    ("FIXED_NUMBER", "A * 0.7", "A * rate", 2),
    ("INDEX", "A[1]", "A[0]", 2),
    ("SIZE", "A / len(A)", "A / A.shape[1]", 2),
    ("VARIABLE", "np.exp(A)", "np.exp(B)", 2),
    ("TARGET", "S = A * B; T = np.sin(R); return T + R", "np.sin(A * B) + A * B", 2),
    ("TEXT", 'd = {"w": A, "b": B}; return d["b"]', "A", 3),
    ("NO_TRANSPOSE", "A @ B", "A @ B.T", 2),
    ("TRANSPOSE", "A + B.T", "A + B", 2),
    ("SHAPE", "A[0]", "A[:1]", 2),
    ("CONVERSION", "R = [rate, 1]; return R / 2", "np.array([rate, 1]) / 2", 3),
    ("TRUNCATED", "(3 * A).astype(int)", "np.round(3 * A)", 2),
    ("BOOLEANS", "S = A > 0.5; T = B > 0; return A * (S + T)", "A * (A > 0.5) + A * (B > 0)", 4),
    ("ROUNDED_DOWN", "n = 2; return A[: len(A) // n]", "A[: (len(A) + 1) // 2]", 3),
    (
        "SHALLOW",
        'd = {"w": A}; R = dict(d); A += 1; return R',
        '{"w": A}',
        3,
    ),
    ("SHARED", "R = A; R[0] = 0; return R, A", "R = A.copy(); R[0] = 0; return R, A", 2),
    ("FUNCTION", "np.sum(A)", "np.mean(A)", 2),
    ("NO_OPTION", "A / A.sum()", "A / A.sum(axis=0)", 2),
    ("AXIS", "A.sum(axis=1)", "A.sum(axis=0)", 2),
    ("NO_ARGUMENT", "both(A)", "both(A, B)", 2),
    ("GROUPING", "np.ones(len(A), 1) * rate", "np.ones((len(A), 1)) * rate", 2),
    ("UNPACKING", "both(A, B)", "A * B", 2),
    ("DISCARDED", "np.exp(A); return A", "np.exp(A)", 2),
    ("OVERWRITTEN", TOTAL + "R = A[i]; return R", "A.sum(axis=0)", 4),
    ("UPDATED", "A += np.sin(B); return A", "np.sin(B)", 2),
    ("UNNEEDED", "R = A * B; R = np.sin(R) + np.cos(R); return R", "A * B", 3),
    ("PLACE", "R = A * B; A = np.sin(A); return R", "np.sin(A) * B", 2),
    ("INDENTATION", ROWS + "row = np.sin(A[i]); R.append(row); return R", "np.sin(A)", 5),
    ("DIRECTION", ROWS + "R.append(np.sin(A[i])); return R", "np.sin(A[::-1])", 3),
    ("COMMA", "R = A * B,; return R", "A * B", 2),
    ("CALLED", "A(0)", "A[0]", 2),
    ("NO_STAR", "rate(A + B)", "rate * (A + B)", 2),
    ("NOT_CALLED", "A.sum / 2", "A.sum() / 2", 2),
    ("ATTRIBUTE", BOX + "self.w = np.sin(A); return vars(self)", '{"w_": np.sin(A)}', 3),
    ("POSITION", TOTAL + "R += np.sin(i); return R", "np.sin(A).sum(axis=0)", 4),
    ("NO_INDEX", TOTAL + "R = R + np.sin(A); return R", "np.sin(A).sum(axis=0)", 4),
    ("QUOTES", 'd = {"w": np.sin(A)}; return d[w]', "np.sin(A)", 3),
    ("CONDITION", "if len(A) % 2:;     return A; return B", "B if len(A) % 2 else A", 2),
    ("NOT_APPENDED", "R = []; R += (A, B); return R", "[(A, B)]", 3),
    ("NO_F", 'n = 1; return {"W{n}": A}', '{"W1": A}', 3),
    ("BOXED", "[A.sum()]", "A.sum()", 2),
    ("RESHAPED", "A.reshape(-1, len(A))", "A.T", 2),
    ("EARLY_INDEX", "A[1].shape", "A.shape[1]", 2),
    ("EXTRA_LOOP", "for _ in range(len(A)):;     B = np.sin(B); return B", "np.sin(B)", 2),
    ("NO_SHAPE", "A[1] * rate", "A.shape[1] * rate", 2),
    ("WRONG_INDEXED", "np.sin(A[0])", "np.sin(A[:, 0])", 2),
    ("NO_ITEMS", 'd = {"all": A}; return {k: 2 * v for k, v in d}', '{"all": 2 * A}', 3),
    ("COMPARED", "R = A; R == np.sin(B); return R", "np.sin(B)", 3),
    (
        "ONCE",
        "S = np.sin(A); for _ in B:;     A = A - S; return A",
        "for _ in B:;     A = A - np.sin(A); return A",
        2,
    ),
    ("NOT_FIXED", "np.maximum(B, rate)", "np.maximum(B, 1)", 2),
    ("TOO_STRICT", "assert A.ndim == 1; return A", "A", 2),
]


@pytest.mark.parametrize(("kind", "wrong", "right", "line"), FAULTS, ids=[e[0] for e in FAULTS])
@settings(max_examples=2)
@given(seed=SEEDS)
def test_a_fault_gets_its_own_repair(kind, wrong, right, line, seed):
    found = location_in(wrong, right, seed)
    assert (found.cause, found.line) == (getattr(kinds, kind).cause, line)


@pytest.mark.parametrize(("name", "is_edited"), [("saved", True), ("save_it", False)])
def test_only_code_that_may_write_files_is_left_unedited(name, is_edited):
    assert location_in(f"{name} = A / B; return {name}", "A * B", 0).is_proved == is_edited


def test_what_is_missing_is_named_in_the_details():
    assert "has `B` in it" in location_in("A * rate", "A * rate + B", 0).details


def test_every_kind_is_listed_here():
    every = {name for name, value in vars(kinds).items() if isinstance(value, kinds.Kind)}
    assert every == {each[0] for each in FAULTS}


@pytest.mark.parametrize("wrong", ["A * B + rate", "1.0 * (B > 0)", "0 * A", "A[:0]", "A / 0"])
@settings(max_examples=2)
@given(seed=SEEDS)
def test_nothing_is_claimed_where_no_edit_mends_it(wrong, seed):
    assert not location_in(wrong, "np.cos(A) * np.tan(B)", seed).is_proved


@pytest.mark.parametrize(
    "line",
    [
        "f = np.empty(len(X))",  # without its `len`, this asks for 1000 × 1500 × 2000 numbers
        "n = 17; f = np.array_split(X, n)[0]",
        "n = 8; f = np.array(len([0] * (n * n)))",
    ],
)
def test_an_edit_that_makes_a_size_vast_takes_no_memory(line):
    body = line.replace("; ", "\n    ")
    cell = f"def calculate_model_output(w, X):\n    {body}\n    return np.sin(X) + f.ndim"
    namespace, name = {"np": np}, "calculate_model_output"
    run_source(cell, f"<{line}>", namespace)
    check = released(LESSONS[0]).exercise(name).check
    tracemalloc.start()
    find(name, check, namespace, list(range(len(check.cases))), [])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
