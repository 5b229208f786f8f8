"""All that it takes to grade one lesson, as data that can be sent to any machine."""

import functools
import json
from dataclasses import dataclass, replace

from purrceptron.course import PACKAGE, PACKAGED, Course, Problem
from purrceptron.course.files import digest_of, files_in
from purrceptron.course.folder import PRIVATE, STEPS
from purrceptron.course.limits import Limits
from purrceptron.course.master import Master, read_master, released, with_saved_autotests
from purrceptron.course.settings import setting
from purrceptron.recover.identify import Likeness, likenesses, likenesses_in
from purrceptron.run.runner import Surroundings
from purrceptron.selfcheck.lesson import FILE, Lesson

_GRADING_CODE = ("selfcheck", "course", "recover", "sandbox", "run", "grade")
# Through these, a course changes how nbgrader grades, and we would not follow.
_NOT_FOLLOWED = ("sanitize_preprocessors", "autograde_preprocessors", "pre_convert_hook")


@dataclass(frozen=True)
class Exam:
    master: Master
    lesson: Lesson
    known: list[Likeness]  # every lesson's notebooks, to recognise one sent by mistake
    surroundings: Surroundings
    students_own: list[str]  # the lesson's files that a student's own replace
    ignored_stderr: str  # a pattern for what a test may write there
    run_all: bool = False

    @property
    def sandbox(self) -> bool:
        return self.surroundings.secrets is not None

    @functools.cached_property
    def digest(self) -> str:
        """Changes with the lesson's files, the data, the settings and the grading code."""
        around = self.surroundings
        everything = [
            self.master.digest,
            {name: digest_of(content) for name, content in around.data.items()},
            [around.seed, vars(around.limits), self.students_own, self.ignored_stderr],
            [self.lesson.unproved, self.lesson.doubted],
            code_digest(),
        ]
        return digest_of(json.dumps(everything).encode())


@functools.cache
def code_digest() -> str:
    paths = [path for name in _GRADING_CODE for path in files_in(PACKAGE / name).values()]
    return digest_of(b"".join(path.read_bytes() for path in paths))


def exam_for(course: Course, name: str, sandbox: bool = True, run_all: bool = False) -> Exam:
    exam = _as_released(course, name, sandbox, run_all)
    others = [each for each in likenesses_in(course) if each.lesson != name]
    return replace(exam, known=exam.known + others)


def exam_digest(course: Course, name: str) -> str:
    """Without reading the other lessons, which takes longer than the rest."""
    return _as_released(course, name, sandbox=True, run_all=False).digest


def _as_released(course: Course, name: str, sandbox: bool, run_all: bool) -> Exam:
    master = read_master(course, name)
    lesson = released(course, master)
    master = with_saved_autotests(course, master)
    return exam_of(course, master, lesson, course.seed(), sandbox, run_all)


def exam_of(
    course: Course, master: Master, lesson: Lesson, seed: int, sandbox: bool, run_all: bool = False
) -> Exam:
    config = course.config
    if custom := [name for name in _NOT_FOLLOWED if name in config.Autograde]:
        raise Problem(
            f"nbgrader_config.py sets c.Autograde.{custom[0]}, which this grader does not run, so "
            "its scores could differ. Remove that setting."
        )
    places = [PACKAGED, course.root, course.base, course.root / PRIVATE, *map(course.step, STEPS)]
    places += filter(None, [course.gradebook_file])
    surroundings = Surroundings(
        files={**master.files, FILE: lesson.as_bytes()},
        limits=Limits.of(course, lesson),
        data=setting(config, "PurrceptronCourse", "data", lambda root: {})(course.root),
        course=str(course.base.resolve()),
        secrets=[str(each.resolve()) for each in places] if sandbox else None,
        seed=seed,
    )
    ignores = setting(config, "IgnorePattern", "enabled", False)
    return Exam(
        master=master,
        lesson=lesson,
        known=likenesses(lesson),
        surroundings=surroundings,
        students_own=list(
            setting(config, "Autograde", "exclude_overwriting", {}).get(lesson.name, [])
        ),
        ignored_stderr=setting(config, "IgnorePattern", "pattern", "") if ignores else "",
        run_all=run_all,
    )
