"""A process that grades one lesson's submissions, one after another. `Grader` talks to it."""

import json
import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
import traceback
import warnings
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

from purrceptron.build.samples import filled
from purrceptron.course import PACKAGED, Problem
from purrceptron.course.results import Result
from purrceptron.grade.exam import Exam, graded_statements
from purrceptron.grade.examiner import Examiner, Hidden
from purrceptron.grade.graded import as_notebook, graded_cells
from purrceptron.grade.grader import Graded, not_graded
from purrceptron.recover.choose import choose
from purrceptron.recover.reader import Unreadable, read_notebook
from purrceptron.recover.submission import Submission
from purrceptron.recover.work import work_in
from purrceptron.run.child import private_pipes
from purrceptron.run.reference import Reference, unpack
from purrceptron.run.runall import run_all
from purrceptron.run.session import MachineFault
from purrceptron.run.testcell import TestCells
from purrceptron.sandbox import confine
from purrceptron.sandbox.launch import ForkServer, Launcher, Spawner
from purrceptron.selfcheck.lesson import FILE


def prepare(exam: Exam, stage: Path, launcher: Launcher) -> Examiner:
    master, lesson = exam.master, exam.lesson
    unpack(master.files, stage / "lesson")
    (stage / "datasets").mkdir()
    unpack(exam.datasets, stage / "datasets")
    if exam.run_all:
        unpack({FILE: json.dumps(asdict(lesson)).encode()}, stage / "lesson")
    if isinstance(launcher, ForkServer):
        secrets = [*exam.secrets, str(PACKAGED)] if exam.sandbox else None
        launcher.prepare(_modules(exam), exam.limits, secrets)
    elif exam.sandbox:
        raise MachineFault("this machine cannot confine students' code")
    # The student chooses the arguments of stand-ins, which run in this process.
    confine.limit_memory(2 * exam.limits.memory_mb + 1024)
    os.chdir(stage / "lesson")
    sys.path.insert(0, str(stage / "lesson"))
    hidden = Hidden(Reference(master), lesson, exam.seed)
    examiner = Examiner(lesson, TestCells(lesson.notebook["cells"]), hidden, launcher, exam.limits)
    # A test that the master fails is broken, and must not give every student a 0.
    solved = json.dumps(filled(lesson, master.solutions)).encode()
    for exercise in examiner.examine(work_in(read_notebook(".ipynb", solved), lesson)):
        if exercise.status != "passed":
            why = "A hidden test fails." if exercise.mistake == "hidden-cases" else exercise.message
            raise Problem(
                f"The master fails the tests of {exercise.name}, so one of them is wrong. {why}"
            )
    return examiner


def _modules(exam: Exam) -> list[str]:
    """The libraries that every student's code will import."""
    statements = exam.master.statements if exam.run_all else graded_statements(exam.master)
    words = [line.replace(",", " ").split() for each in statements for line in each.imports]
    names = [w[1] for w in words] + [f"{w[1]}.{w[3]}" for w in words if w[0] == "from"]
    extra = ["purrceptron.plots", "matplotlib.backends.backend_agg", "h5py"] * exam.run_all
    return sorted({"numpy.random", "difflib", *extra, *names} - {n[:-3] for n in exam.master.files})


def grade(submission: Submission, exam: Exam, examiner: Examiner) -> Graded:
    lesson = exam.lesson
    try:
        work = choose(submission, lesson, exam.other_lessons)
    except Unreadable as error:
        return not_graded(submission, exam, "unreadable", str(error))
    exercises = examiner.examine(work)
    score = sum(each.score for each in exercises)
    result = Result(
        submission.student,
        lesson.name,
        "graded",
        score,
        lesson.points,
        work.notes,
        exercises,
        work.answers,
    )
    cells = graded_cells(lesson, result, work)
    if exam.run_all:
        notes = run_all(cells, examiner.launcher, exam.limits)
        result = replace(result, notes=result.notes + notes, ran_all=True)
    return Graded(result, as_notebook(lesson, cells))


def _listen(
    reader: IO[bytes], jobs: "queue.SimpleQueue[Any]", launcher: Launcher, stage: Path
) -> None:
    """Take in jobs. The pipe closes when the grader ends or is killed, and then so do we."""
    try:
        while True:
            jobs.put(pickle.load(reader))
    finally:
        if isinstance(launcher, Spawner):
            launcher.stop()
            shutil.rmtree(stage, ignore_errors=True)
        os._exit(0)


def main() -> None:
    # A worker and its child take turns, and waking another processor each time costs a third more.
    if sys.argv[1].isdigit():
        os.sched_setaffinity(0, [int(sys.argv[1])])
    stage = Path(tempfile.mkdtemp(prefix="purrceptron-")).resolve()
    launcher = (
        ForkServer(stage) if sys.platform == "linux" and hasattr(os, "fork") else Spawner(stage)
    )
    reader, writer = private_pipes()
    warnings.simplefilter("ignore")
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(reader, jobs, launcher, stage), daemon=True).start()
    exam, examiner = jobs.get(), None
    while True:
        submission = jobs.get()
        reply: Graded | str
        try:
            examiner = examiner or prepare(exam, stage, launcher)
            reply = grade(submission, exam, examiner)
        except (Problem, MachineFault, OSError) as error:
            reply = str(error)
        except Exception as error:
            reply = f"{error!r}, at {traceback.extract_tb(error.__traceback__)[-1]}"
        pickle.dump(reply, writer)
        writer.flush()


if __name__ == "__main__":
    main()
