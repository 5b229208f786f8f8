"""Copies of the course for others: a new course folder, a student's workspace, a handout."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from nbformat.v4 import new_markdown_cell, new_notebook

from purrceptron.build.portable import portable
from purrceptron.build.renew import read_files
from purrceptron.build.update import record_new_course
from purrceptron.build.workspace import (
    RECORD,
    read_record,
    renew_lesson,
    renew_welcome,
    workspace_for,
)
from purrceptron.cats.chosen import as_problem, chosen_files, lr_utils
from purrceptron.cats.settings import has_cats
from purrceptron.cats.store import home
from purrceptron.course import PACKAGE, PACKAGED, Course, Problem, write_atomically
from purrceptron.course.cells import title_of
from purrceptron.course.files import files_in
from purrceptron.course.limits import Limits
from purrceptron.course.outputs import require_outside
from purrceptron.course.settings import CONFIG
from purrceptron.recover.identify import lessons_in
from purrceptron.selfcheck.lesson import FILE, Lesson

_COURSE = (
    "source release datasets/drawn lr_utils.py glossary.md nbgrader_config.py .gitignore "
    "autograded/README.md"
)


def _files(root: Path, *parts: str) -> Iterator[tuple[str, bytes]]:
    for top in (root / part for part in parts):
        for path in files_in(top).values() if top.is_dir() else filter(Path.is_file, [top]):
            yield path.relative_to(root).as_posix(), path.read_bytes()


def new_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(p.name[0] != "." for p in folder.iterdir())):
        raise Problem(f"{folder} is not empty. Name a new or empty folder; nothing was changed.")
    files = dict(_files(PACKAGED, *_COURSE.split()))
    for name, content in files.items():
        kept = (folder / name).read_bytes() + b"\n" if (folder / name).exists() else b""
        write_atomically(folder / name, kept + content)
    course = Course(folder.resolve())
    record_new_course(course, files)
    return course


def course_above(here: Path) -> Path | None:
    """The nearest with released lessons, which a workspace takes in place of the package's."""
    return next(
        (each for each in (here, *here.parents) if any(each.glob(f"release/*/{FILE}"))), None
    )


def workspace_called(name: str, here: Path) -> Path:
    """The folder for `lab` to fill. With no name, it is the usual one."""
    folder = (here / name).resolve() if name else workspace_for(here)
    for root in (each for each in folder.parents if (each / CONFIG).is_file()):
        require_outside(Course(root), folder)
    if not name or (folder / RECORD).is_file():
        return folder
    if folder.is_file() or (folder / FILE).is_file() or _is_lesson(name, here):
        mistaken = "a lesson or a file"
    elif (folder / CONFIG).is_file() and (folder / "source").is_dir():
        mistaken = "the course itself"
    else:
        return folder
    raise Problem(
        f"{name} is {mistaken}, and `lab` takes a folder to copy all the lessons to. "
        "Run `purrceptron lab` alone, and choose a lesson on its welcome page."
    )


def _is_lesson(name: str, here: Path) -> bool:
    try:
        Course(course_above(here) or PACKAGED).lessons([name])
    except Problem:
        return False
    return name == Path(name).name  # a path such as groups/2 is meant as a folder


def fill_workspace(
    folder: Path, here: Path, wanted: Sequence[str] = (), is_dry_run: bool = False
) -> list[str]:
    """Copy in what is missing, and bring the lessons up to date. Says what it did."""
    course = course_above(here)
    release = (course or PACKAGED) / "release"
    lessons = lessons_in(sorted(release.glob("[!.]*")))
    if not lessons:
        raise Problem(f"{release} holds no whole lesson. Run `purrceptron build` in the course.")
    named = Course(course or PACKAGED).lessons(wanted) if wanted else []
    said = []
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".copied.lock"):
        record = replace(read_record(folder), is_dry_run=is_dry_run)
        for name in (each.name for each in lessons if not named or each.name in named):
            if fresh := read_files(release / name):  # a renamed folder holds its old name
                said.append(renew_lesson(record, name, fresh, is_named=bool(named)))
        renew_welcome(record, _welcome(lessons))
    if not (is_dry_run or (folder / "datasets.txt").exists() or (folder / "datasets").exists()):
        write_atomically(folder / "datasets.txt", f"{home(course or here).resolve()}\n")
    return [line for line in said if line]


def _welcome(lessons: list[Lesson]) -> bytes:
    rows = []
    for lesson in lessons:
        for name, notebook in lesson.notebooks.items():
            link = quote(f"{lesson.name}/{name}.ipynb")
            rows.append(
                f"| [{title_of(notebook) or name}]({link}) | {len(lesson.exercises_of(name))} |"
            )
    text = "\n".join(["| Lesson | Exercises |", "|:--|--:|", *rows])
    if any(lesson.checked for lesson in lessons):  # an adopted course has no checks, and no cats
        text = Path(__file__).with_name("welcome.md").read_text("utf-8").replace("LESSONS", text)
    first = next(iter(lessons[0].notebooks.values()))
    metadata = {"kernelspec": first["metadata"]["kernelspec"]}
    return json.dumps(
        new_notebook(cells=[new_markdown_cell(text, id="welcome")], metadata=metadata), indent=1
    ).encode()


def handout(course: Course, lesson: Lesson) -> bytes:
    """Flat, so that unzipping it puts the files where the notebook looks."""
    folder = course.release(lesson.name)
    notebooks = [f"{name}.ipynb" for name in lesson.notebooks]
    files = dict(_files(folder, *notebooks, *lesson.files))
    files[FILE] = replace(lesson, limits=Limits.of(course, lesson).as_released()).as_bytes()
    if any(b"purrceptron." in content for content in files.values()):
        package = _files(PACKAGE, "__init__.py", "plots.py", "selfcheck")
        files |= {f"purrceptron/{name}": content for name, content in package}
    if "lr_utils.py" in lesson.files and has_cats(course.root):
        files |= _pictures(course) | _drawings(course, files)
        text = Path(__file__).with_name("handout.txt").read_text("utf-8")
        files.setdefault("README.txt", text.replace("LESSON", lesson.name).encode())
    needs_files = bool(files.keys() - {*notebooks, FILE})
    files |= {name: portable(lesson.name, name, files, needs_files) for name in notebooks}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _pictures(course: Course) -> dict[str, bytes]:
    chosen = chosen_files(course.root)
    # The classic photographs may not be passed on.
    hashes = {hashlib.sha256(path.read_bytes()).hexdigest() for path in chosen.values()}
    if hashes & set(lr_utils.CLASSIC_SHA256.values()):
        return dict(_files(PACKAGED, *(f"datasets/drawn/{n}" for n in lr_utils.FILES.values())))
    return {f"datasets/{name}": path.read_bytes() for name, path in chosen.items()}


def _drawings(course: Course, files: dict[str, bytes]) -> dict[str, bytes]:
    """The further drawn sets are large, so only those that the lesson loads."""
    code = [c for n, c in files.items() if n.endswith((".ipynb", ".py")) and n != "lr_utils.py"]
    used = [n for n in lr_utils.DRAWINGS if any(f"load_{n}".encode() in each for each in code)]
    with as_problem():
        paths = [lr_utils.find_drawings(name, course.root) for name in used]
    return {f"datasets/drawn/{path.name}": path.read_bytes() for path in paths}
