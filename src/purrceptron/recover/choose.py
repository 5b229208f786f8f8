"""Sort a submission's files: the notebooks that may be the ones to grade, and all the others."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from purrceptron.course.files import digest_of
from purrceptron.recover.identify import Likeness, identify
from purrceptron.recover.reader import StudentNotebook, Unreadable, may_be_notebook, read_notebook
from purrceptron.recover.submission import Submission
from purrceptron.recover.work import Work, work_in
from purrceptron.selfcheck.lesson import Lesson

CURE = "Grading needs the saved .ipynb file of this lesson."
_SCRAP = 100  # bytes, too few for a notebook with even one cell


@dataclass(frozen=True)
class Sorted:
    candidates: dict[str, list[Work]]  # for each released notebook, the likeliest first
    lost: dict[str, str]  # files that could not be read, and why
    may_hold_work: list[str]  # those of them that are more than a scrap
    others: dict[str, bytes]  # what else the student handed in, apart from the lesson's own files


def sort_files(
    submission: Submission,
    lesson: Lesson,
    known: list[Likeness],
    given: Mapping[str, bytes],
    students_own: Collection[str],
) -> Sorted:
    """`given` are the lesson's files, which replace the student's apart from `students_own`.

    Raises Unreadable, with one sentence a line, if no notebook is the lesson's.
    """
    found: dict[str, tuple[StudentNotebook, str]] = {}
    lost = dict(submission.refused)
    unrelated: dict[str, str] = {}
    for name, content in submission.files.items():
        try:
            notebook = read_notebook(name, content)
        except Unreadable as error:
            (lost if may_be_notebook(name, content) else unrelated)[name] = str(error)
            continue
        likeness = identify(notebook, name, known, lesson.name)
        if likeness is None:
            unrelated[name] = f"has none of the exercises of {lesson.name}"
        elif likeness.lesson != lesson.name:
            unrelated[name] = f"is another lesson, {likeness.lesson}, and not {lesson.name}"
        else:
            found[name] = notebook, likeness.notebook
    if not found:
        raise Unreadable(why_unreadable(lost | unrelated))

    rest = {name: submission.files[name] for name in unrelated}
    candidates: dict[str, list[Work]] = {name: [] for name in lesson.notebooks}
    for name, (notebook, released) in found.items():
        beside = _beside(name, rest)
        files = {n: beside[n] for n in beside if n not in given or n in students_own}
        candidates[released].append(work_in(notebook, name, files, lesson, released))
    for works in candidates.values():
        works.sort(key=_likelihood, reverse=True)
    scraps = [name for name, content in submission.files.items() if len(content) < _SCRAP]
    may_hold_work = [name for name in lost if name not in scraps]
    return Sorted(candidates, lost, may_hold_work, _not_given(rest, given))


def why_unreadable(files: Mapping[str, str]) -> str:
    causes = [f"{name} {why}." for name, why in files.items()]
    return "\n".join([*(causes[:5] or ["There is no file."]), CURE])


def _beside(notebook: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    folder = notebook.removesuffix(PurePosixPath(notebook).name)
    return {n.removeprefix(folder): files[n] for n in files if n.startswith(folder)}


def _not_given(files: Mapping[str, bytes], given: Mapping[str, bytes]) -> dict[str, bytes]:
    by_name = {PurePosixPath(name).name: content for name, content in given.items()}

    def is_given(name: str, content: bytes) -> bool:
        original = by_name.get(PurePosixPath(name).name)
        return original is not None and digest_of(original) == digest_of(content)

    return {name: each for name, each in files.items() if each.strip() and not is_given(name, each)}


def _likelihood(work: Work) -> tuple[int, bool, int, str]:
    # Of "a (9)" and "a (10)", the longer name is the later copy.
    name = work.filename
    return work.changed_cells, name == f"{work.notebook}.ipynb", len(name), name
