"""`check`: the grader's own runner and judge, on the visible tests, for the user's own work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from purrceptron.course import PACKAGED, Problem
from purrceptron.course.files import files_in
from purrceptron.course.limits import Limits
from purrceptron.course.results import Result
from purrceptron.grade.judge import Judge
from purrceptron.grade.submission import result_of
from purrceptron.recover.choose import Sorted
from purrceptron.recover.identify import identify, lessons_in, likenesses
from purrceptron.recover.reader import StudentNotebook, Unreadable, read_notebook
from purrceptron.recover.submission import MAX_FILES, MAX_MEGABYTES
from purrceptron.recover.work import work_in
from purrceptron.run.runner import Runner, Surroundings
from purrceptron.selfcheck.lesson import FILE, Lesson

Data = Callable[[Path], dict[str, bytes]]  # what notebooks in a folder find above it


def check_notebooks(paths: Sequence[Path], data: Data) -> Iterator[Result]:
    judges: dict[Path, Judge] = {}
    with ExitStack() as stack:
        for path in paths:
            beside = path.resolve().parent
            try:
                student = read_notebook(path.name, path.read_bytes())
                folder, lesson, name = _release_of(student, path.name, beside)
            except Unreadable as error:
                yield Result("", path.stem, "unreadable", None, 0, [f"{path.name} {error}."])
                continue
            if folder not in judges:
                runner = stack.enter_context(closing(_runner(folder, lesson, data(beside))))
                judges[folder] = Judge(lesson, runner, None)
            work = work_in(student, path.name, _own_files(beside, lesson), lesson, name)
            judged = {name: judges[folder].notebook(work)}
            whole = result_of("", lesson, judged, work.notes, Sorted({}, {}, [], {}), [])
            yield _only(whole, lesson, name)


def _only(result: Result, lesson: Lesson, notebook: str) -> Result:
    """One notebook's part of a result, without what is for staff."""
    return replace(
        result,
        max_score=sum(each.points for each in lesson.exercises_of(notebook)),
        exercises=[each for each in result.exercises if each.notebook == notebook],
        answers=[each for each in result.answers if each.notebook == notebook],
        review=[],
        held={},
        missing=[],
    )


def _runner(folder: Path, lesson: Lesson, data: dict[str, bytes]) -> Runner:
    if missing := [name for name in lesson.files if not (folder / name).is_file()]:
        raise Problem(f"{folder} lacks {', '.join(missing)}. Run `purrceptron lab` to restore it.")
    files = {name: (folder / name).read_bytes() for name in (*lesson.files, FILE)}
    around = Surroundings(files, Limits(**lesson.limits), data, execution="validate")
    cells = [cell for notebook in lesson.notebooks.values() for cell in notebook["cells"]]
    return Runner(around, [cell["source"] for cell in cells if cell["cell_type"] == "code"])


def _own_files(folder: Path, lesson: Lesson) -> dict[str, bytes]:
    """Outside a lesson's folder there may be anything, so there only modules are taken."""
    if (folder / FILE).is_file():
        paths = files_in(folder)
    else:
        paths = {path.name: path for path in folder.glob("*.py")}
    given = (*lesson.files, FILE)
    own = {n: path for n, path in paths.items() if n not in given and path.suffix != ".ipynb"}
    if len(own) > MAX_FILES or sum(p.stat().st_size for p in own.values()) > MAX_MEGABYTES * 2**20:
        raise Problem(
            f"{folder} holds more than can be handed in: {MAX_FILES} files and {MAX_MEGABYTES} MB. "
            "Move out what the notebook does not need."
        )
    return {name: path.read_bytes() for name, path in own.items()}


def _release_of(student: StudentNotebook, filename: str, beside: Path) -> tuple[Path, Lesson, str]:
    """A course's release comes first, as the grader uses its own copy of the lesson's files."""
    courses = dict.fromkeys([*beside.parents, Path.cwd()])
    folders = [each for course in courses for each in sorted(course.glob("release/[!.]*"))]
    known: dict[str, tuple[Path, Lesson]] = {}
    for folder in [*folders, beside, *sorted(PACKAGED.glob("release/*"))]:
        if folder.name not in known and (folder / FILE).is_file():
            if not (lessons := lessons_in([folder])):
                raise Problem(f"{folder / FILE} is damaged. Copy it from the release again.")
            known.setdefault(lessons[0].name, (folder, lessons[0]))
    every = [each for _, lesson in known.values() for each in likenesses(lesson)]
    found = identify(student, filename, every, beside.name)
    if found is None:
        raise Unreadable("is none of this course's lessons")
    return *known[found.lesson], found.notebook


def notebooks_in(folder: Path) -> list[Path]:
    """The lessons' notebooks in a workspace, or in one lesson's folder."""
    found = []
    for description in [*folder.glob(FILE), *sorted(folder.glob(f"[!.]*/{FILE}"))]:
        beside = description.parent
        names = [name for lesson in lessons_in([beside]) for name in lesson.notebooks]
        usual = [path for name in names if (path := beside / f"{name}.ipynb").is_file()]
        found += usual or sorted(beside.glob("*.ipynb"))
    return found
