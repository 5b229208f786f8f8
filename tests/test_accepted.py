"""An answer that passes also runs its lesson's demonstrations, which say what the master's say."""

import re

import pytest
from demonstrations import demonstrated
from making import LESSONS, REPOSITORY, independent, released

from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded

NUMBER = re.compile(r"-?\d+(?:\.\d*)?(?:e[-+]?\d+)?")
TIMED = re.compile(r"(?m)^.*(\d ?(ms|s|seconds)\b|as fast|faster).*$")
# Where an optimiser stops depends on its tolerance and on rounding, as lesson 3 says.
STOPPED = re.compile(r"(?m)^.*((λ =|lambda) 0\.000?1\b|Calls needed).*$")


def numbers_in(text):
    return [float(each) for each in NUMBER.findall(STOPPED.sub("", TIMED.sub("", text)))]


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_every_accepted_answer_runs_the_demonstrations(lesson):
    master, release = read_master(REPOSITORY, lesson), released(lesson)
    with loaded(master) as reference:
        waiting = {name: list(each.styles) for name, each in reference.exercises.items()}
        # Lesson 3's optimisers cannot be cut short, so its styles stand for the rest.
        for name, label, cell in independent(lesson) if lesson != LESSONS[2] else []:
            waiting[name] += [cell] if label == "right" else []
        wanted, _ = demonstrated(release, master.solutions, {})
        assert sum(len(numbers_in(text)) for _, text in wanted) > 20
        differences = []
        # One answer to every exercise at once, since a run takes seconds.
        while answers := {name: cells[0] for name, cells in waiting.items() if cells}:
            printed, used = demonstrated(release, master.solutions, answers)
            assert used, answers
            for name in used:
                del waiting[name][0]
            for (source, want), (_, got) in zip(wanted, printed, strict=True):
                # A deliberate failure may end in NaN, infinity or an error, as its text says.
                if " nan" in want:
                    continue
                if numbers_in(got) != pytest.approx(numbers_in(want), rel=0.02, abs=0.011):
                    differences.append((source[:60], want, got))
    assert not differences, "\n\n".join(map("\n".join, differences))
