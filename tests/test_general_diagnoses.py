"""Each general diagnosis is given for its own fault, on any numbers, and for no other."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import REPOSITORY
from tiny import verdict_on

SEEDS = st.integers(0, 10_000)
UPDATE = '{"A": A - rate * B}'
LABELS = "1.0 * (B > 0)"

# The mistake; a wrong answer; the right one; and what else the check declares.
FAULTS = [
    ("all-zeros", "0 * B", "B"),
    ("all-ones", "B / B", "B"),
    ("opposite-sign", "-B", "B"),
    ("complement", "1 - B", "B"),
    ("thresholded", "A > 0.5", "A"),
    ("reciprocal", "1 / A", "A"),
    ("squared", "B**2", "B"),
    ("square-root", "A**0.5", "A"),
    ("absolute", "abs(B)", "B"),
    ("negatives-cut", "np.maximum(B, 0)", "B"),
    ("truncated", "B.astype(int)", "B"),
    ("floored", "B // 1", "B"),
    ("extra-exp", "np.exp(A)", "A"),
    ("extra-log", "np.log(A)", "A"),
    ("extra-sigmoid", "1 / (1 + np.exp(-A))", "A"),
    ("missing-sigmoid", "B", "1 / (1 + np.exp(-B))"),
    ("reversed", "np.flip(A)", "A"),
    ("rounded", "A.round(2)", "A"),
    ("not-finite", "np.log(-A)", "B"),
    ("unchanged", "A", "A * B"),
    ("swapped", "A * B, A + B", "A + B, A * B"),
    ("constant-factor", "A * B * 7", "A * B"),
    ("constant-offset", "A * B + rate", "A * B"),
    ("wrong-direction", '{"A": A + rate * B}', UPDATE),
    ("wrong-step", '{"A": A - B}', UPDATE),
    ("scrambled", "np.roll(A, 1)", "A"),
    ("not-labels", "A * B", LABELS),
    ("only-labels", LABELS, "A"),
    ("nearly-right", "2.717**A", "np.exp(A)"),
    ("first-repeated", "A[:, :1] + 0 * A", "A"),
    ("one-part-wrong", "A[0] = B[0]; return A", "A"),
    ("one-part-right", "A[1:] = B[1:]; return A", "A"),
    ("wrong-values", "np.sin(B)", "A"),
    # Shapes
    ("empty-result", "A[:0]", "A"),
    ("transposed", "A.T", "A"),
    ("lost-axis", "A[0]", "A[:1]"),
    ("extra-axis", "A[None]", "A"),
    ("not-summed", "A", "A.sum()"),
    ("no-axis", "A.sum()", "A.sum(axis=0)"),
    ("only-one-kept", "A[-1:]", "A"),
    ("some-left-out", "A[1:]", "A"),
    ("wrong-shape", "B[:, 2:]", "A"),
    # Forms
    ("no-return", "A = A + B; pass", "A"),
    ("wrong-count", "A, B, A", "A, B"),
    ("missing-key", '{"B": B}', UPDATE),
    ("wrong-type", '"A"', "A"),
    ("none-returned", "A, None", "A, B"),
    ("trailing-comma", "A,", "A"),
    ("integer-array", "B.astype(int)", "B", {"floats": ["R"]}),
    # The code
    ("constant-result", "0.3", "A.sum()"),
    ("argument-ignored", "A * B", "A * B * rate", {"unused": []}),
    ("notebook-global", "A * pictures.sum()", "A"),
    ("not-repeatable", "np.random.default_rng().random(A.shape)", "A"),
    ("arguments-swapped", "values, factor = A, B; return scaled(factor, values) + A", "A"),
    ("results-swapped", "product, total = both(A, B); return total", "A + B"),
    ("half-not-root", "A ** 1 / 2", "A**0.5"),
    ("append-assigned", "rows = []; rows = rows.append(A); return rows.append(B)", "A"),
    ("position-for-value", "R = 0; for i in range(len(A)): R += i; return R", "A.sum()"),
    ("end-skipped", "R = 0; for i in range(1, len(A)): R += A[i]; return R", "A.sum(axis=0)"),
    ("end-skipped", "m = len(A); for i in range(m - 1): B[i] += A[i]; return B", "A + B"),
    ("whole-overwritten", "for part in ([0], [1]): A = A[:, part]; return A", "A[:, 1:2]"),
    ("two-names", "S = T = A.copy(); S[0] += 1; T[0] -= B[0]; return S - T + A", "A * B"),
    ("two-names", "S, T = A, A; S[0] += 1; T[0] -= B[0]; return S - T + A", "A * B"),
    ("equals-plus", "R = A; R =+ B; return R", "A + B"),
    ("never-used", "S = np.sin(B); return A * B", "A * np.sin(B)"),
    # Errors
    ("input-called", "raise EOFError; return", "A"),
    ("exit-called", "raise SystemExit; return", "A"),
    ("out-of-memory", "np.zeros(10**15)", "A"),
    ("result-too-large", "np.zeros(3_000_000)", "A"),
    ("endless-recursion", "f(A, B, rate)", "A"),
    ("unset-variable", "R += A; return R", "A"),
    ("undefined-name", "A / m", "A"),
    ("missing-module", "import torchlight; return A", "A"),
    ("not-allowed", "raise PermissionError; return", "A"),
    ("missing-f", '{"W1": A}["W{n}"]', "A"),
    ("star-for-at", "C = B.T; return A * C", "A @ B.T"),
    ("extra-argument", "np.maximum(A, B, A * B)", "A"),
    ("wrong-type", "np.array([A.sum, A.max])", "A"),
    ("none-used", "W, b = None; return W", "A"),
    ("same-shapes", "np.dot(A, B)", "A"),
    ("not-an-integer", "A[: len(A) / 2]", "A"),
    ("two-rows", "np.dot(A[:1], B[:1])", "A"),
    ("extra-argument", "np.dot(A, B.T, A)", "A"),
    ("text-called", 'name = "relu"; return name(A)', "A"),
    ("text-used", 'w, b = {"w": A, "b": B}; return w * A', "A"),
    ("not-assignable", "rate[0] = 1; return rate", "A"),
    ("attribute-not-set", "self = object(); return self.rate", "A"),
    ("matrix-shapes", "A @ B", "A"),
    ("elementwise-shapes", "A + B.T", "A"),
    ("stored-shape", "A[0] = B[:, 0]; return A", "A"),
    ("reshape-size", "A.reshape(2, 1)", "A"),
    ("shape-not-a-tuple", "np.zeros(len(A), 1)", "A"),
    ("shape-as-a-tuple", "np.random.randn(A.shape)", "A"),
    ("not-an-integer", "range(rate)", "A"),
    ("unpacking", "rows, = A.shape; return rows", "A"),
    ("none-used", "A + A.sort()", "A"),
    ("array-in-if", "max(B, 0)", "A"),
    ("scalar-function", "math.exp(A)", "A"),
    ("caret-power", "A ^ 2", "A"),
    ("not-callable", "rate(A)", "A"),
    ("not-called", "A.sum / 2", "A"),
    ("uneven-pieces", "np.sum((A, rate))", "A"),
    ("array-for-entry", "A[0][0] = sum(B); return A", "A"),
    ("tuple-used", "both(A, B) / 2", "A"),
    ("list-used", "[1, 2] - rate", "A"),
    ("text-plus-number", '"W" + len(A)', "A"),
    ("unknown-key", '{"W1": A}["W2"]', "A"),
    ("unknown-axis", "A.sum(axis=2)", "A"),
    ("not-indexable", "rate[0]", "A"),
    ("bad-index", "A[len(A)]", "A"),
    ("wrong-arguments", "both(A)", "A"),
    ("unknown-attribute", "A.length", "A"),
    ("division-by-zero", "len(A) / 0", "A"),
    ("integer-array", "R = B.astype(int); R += A; return R", "A"),
    ("own-assertion", "assert A.ndim == 1; return A", "A"),
]
UNRELATED = {
    "numbers": "np.sin(1000 * A * B)",
    "labels": "1.0 * (np.sin(1000 * A * B) > 0)",
    "constant": "np.full(A.shape, 0.3)",
    "empty": "np.empty((0, A.shape[1]))",
    "infinite": "np.full(A.shape, np.inf)",
    "not a number": "np.full(A.shape, np.nan)",
}
# Each of these says only what is plain to see in such a result.
FACTS = {"wrong-values", "only-labels", "not-labels", "empty-result", "not-finite"}


@pytest.mark.filterwarnings("ignore:Passing more than 2")
@pytest.mark.parametrize(("mistake", "fault"), [(each[0], each[1:]) for each in FAULTS])
@settings(max_examples=5)
@given(seed=SEEDS)
def test_a_fault_gets_its_own_diagnosis(mistake, fault, seed):
    wrong, right, *options = fault
    assert verdict_on(wrong, right, seed, **dict(*options)).mistake == mistake


@pytest.mark.parametrize("kind", UNRELATED)
@settings(max_examples=15)
@given(seed=SEEDS, right=st.sampled_from(["A", "B", "A * B", LABELS]))
def test_an_unrelated_result_gets_no_cause(kind, seed, right):
    assert verdict_on(UNRELATED[kind], right, seed).mistake in FACTS


@pytest.mark.parametrize(
    "wrong",
    [
        "R = A[0]; for i in range(1, len(A)): R = R + A[i]; return np.sin(R)",
        "R = 0; for i in range(len(A) - 1): R += A[i] + A[i + 1]; return R",
    ],
)
def test_a_loop_that_is_meant_to_be_one_short_is_not_blamed(wrong):
    assert verdict_on(wrong, "A.sum(axis=0)", 0).mistake != "end-skipped"


def test_every_diagnosis_of_the_results_and_errors_is_listed_here():
    folder = REPOSITORY.root / "src" / "purrceptron" / "selfcheck"
    names = "patterns", "shapes", "meanings", "suspects", "loops"
    files = ["compare.py", *(f"diagnose/{each}.py" for each in names)]
    text = "".join((folder / each).read_text("utf-8") for each in files)
    named = set(re.findall(r'"([a-z]+(?:-[a-z]+)+)",', text))
    assert len(named) > 70
    assert named - {each[0] for each in FAULTS} == set()
