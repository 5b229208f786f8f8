"""The process behind `explain`. It grades one submission, with a witness at each test."""

import pickle
import signal
import warnings
from collections.abc import Iterator
from contextlib import closing

from purrceptron.course import Problem
from purrceptron.grade.exam import Exam
from purrceptron.grade.explain import Explained
from purrceptron.grade.explain_evidence import evidence_of
from purrceptron.grade.explain_witness import Failure, WatchedProcess, Witness
from purrceptron.grade.hidden import Hidden, hidden_of
from purrceptron.grade.judge import Judge, Judgement
from purrceptron.grade.master_run import judge_master, runner_for
from purrceptron.grade.submission import grade_submission
from purrceptron.recover.submission import Submission
from purrceptron.sandbox.launch import MachineFault
from purrceptron.sandbox.server import private_pipes


def _explain(exam: Exam, submission: Submission) -> list[Explained]:
    hidden = hidden_of(exam.master, exam.lesson, exam.surroundings.seed)
    found: list[Explained] = []
    with closing(runner_for(exam)) as runner:
        judge = Witness(exam.lesson, runner, hidden, exam.ignored_stderr)
        judge_master(judge, exam.master)
        result = grade_submission(submission, exam, judge).result
        for judged, failures, process in judge.seen:
            # Of several copies of a notebook, the one that counts gave the result its exercises.
            if any(ours is each for ours in judged.exercises for each in result.exercises):
                found += _tests_of(judged, judge, hidden, failures, process)
    return found


def _tests_of(
    judged: Judgement,
    judge: Judge,
    hidden: Hidden,
    failures: list[Failure],
    process: WatchedProcess,
) -> Iterator[Explained]:
    notebook = judged.work.notebook
    for test in (test for each in judge.lesson.exercises_of(notebook) for test in each.tests):
        source, verdict = hidden.tests[notebook, test.id], judged.tests[test.id].verdict
        yield Explained(
            notebook=notebook,
            test=test.id,
            label=judge.lesson.label(notebook, test.id),
            status=verdict.status,
            score=judged.tests[test.id].score,
            points=test.points,
            message="" if verdict.passed else verdict.message,
            evidence=evidence_of(judge, verdict, source, failures, process),
        )


def main() -> None:
    # A job in the background starts with Ctrl-C ignored, which the meter relies on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    reader, writer = private_pipes()
    warnings.simplefilter("ignore")
    reply: list[Explained] | Problem
    try:
        reply = _explain(*pickle.load(reader))
    except (Problem, MachineFault, OSError) as error:
        reply = Problem(f"The tests could not be run again: {error}")
    pickle.dump(reply, writer)
    writer.flush()


if __name__ == "__main__":
    main()
