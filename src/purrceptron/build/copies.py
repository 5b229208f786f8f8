"""Copies of the course for others: a new course folder, a student's workspace, a handout."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from nbformat.v4 import new_markdown_cell, new_notebook

from purrceptron.cats.chosen import chosen_files, lr_utils
from purrceptron.cats.settings import has_cats
from purrceptron.cats.store import home
from purrceptron.course import PACKAGE, PACKAGED, Course, Problem, write_atomically
from purrceptron.course.cells import title_of
from purrceptron.course.files import digest_of, files_in
from purrceptron.course.limits import Limits
from purrceptron.recover.identify import lessons_in
from purrceptron.selfcheck.lesson import FILE, Lesson

_COURSE = (
    "source release datasets/drawn lr_utils.py glossary.md nbgrader_config.py .gitignore "
    "autograded/README.md"
)
WELCOME = "Welcome.ipynb"


def _files(root: Path, *parts: str) -> Iterator[tuple[str, bytes]]:
    for top in (root / part for part in parts):
        for path in files_in(top).values() if top.is_dir() else filter(Path.is_file, [top]):
            yield path.relative_to(root).as_posix(), path.read_bytes()


def new_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(p.name[0] != "." for p in folder.iterdir())):
        raise Problem(f"{folder} is not empty. Name a new or empty folder; nothing was changed.")
    for name, content in _files(PACKAGED, *_COURSE.split()):
        kept = (folder / name).read_bytes() + b"\n" if (folder / name).exists() else b""
        write_atomically(folder / name, kept + content)
    return Course(folder.resolve())


def fill_workspace(folder: Path, here: Path) -> list[str]:
    """Copy in what is missing, and renew what is untouched. Gives the edited files left alone."""
    course = next(
        (each for each in (here, *here.parents) if any(each.glob(f"release/*/{FILE}"))), None
    )
    release = (course or PACKAGED) / "release"
    lessons = lessons_in(sorted(release.glob("[!.]*")))
    files = dict(_files(release, *(lesson.name for lesson in lessons))) | {
        WELCOME: _welcome(lessons)
    }
    if not (folder / "datasets.txt").exists() and not (folder / "datasets").exists():
        files["datasets.txt"] = f"{home(course or here).resolve()}\n".encode()
    record = folder / ".copied.json"
    try:
        copied = dict(json.loads(record.read_bytes()))
    except (OSError, ValueError, TypeError):
        copied = {}
    outdated = []
    for name, content in files.items():
        path, fresh = folder / name, digest_of(content)
        present = digest_of(path.read_bytes()) if path.exists() else None
        if present in (None, copied.get(name)) and present != fresh:
            write_atomically(path, content)
        elif fresh not in (present, copied.get(name)) and name != WELCOME:
            outdated.append(name)
            continue
        copied[name] = fresh
    write_atomically(record, json.dumps(copied, indent=1))
    return outdated


def _welcome(lessons: list[Lesson]) -> bytes:
    rows = []
    for lesson in lessons:
        for name, notebook in lesson.notebooks.items():
            link = quote(f"{lesson.name}/{name}.ipynb")
            rows.append(
                f"| [{title_of(notebook) or name}]({link}) | {len(lesson.exercises_of(name))} |"
            )
    text = (
        Path(__file__)
        .with_name("welcome.md")
        .read_text("utf-8")
        .replace("LESSONS", "\n".join(rows))
    )
    first = next(iter(lessons[0].notebooks.values()))
    metadata = {"kernelspec": first["metadata"]["kernelspec"]}
    return json.dumps(
        new_notebook(cells=[new_markdown_cell(text, id="welcome")], metadata=metadata), indent=1
    ).encode()


def handout(course: Course, lesson: Lesson) -> bytes:
    """Flat, so that unzipping it in Colab puts the files where the notebook looks."""
    folder = course.release(lesson.name)
    files = dict(_files(folder, *(f"{name}.ipynb" for name in lesson.notebooks), *lesson.files))
    files[FILE] = replace(lesson, limits=Limits.of(course, lesson).as_released()).as_bytes()
    if any(b"purrceptron." in content for content in files.values()):
        package = _files(PACKAGE, "__init__.py", "plots.py", "selfcheck")
        files |= {f"purrceptron/{name}": content for name, content in package}
    if "lr_utils.py" in lesson.files and has_cats(course.root):
        files |= _pictures(course)
        text = Path(__file__).with_name("handout.txt").read_text("utf-8")
        files.setdefault("README.txt", text.replace("LESSON", lesson.name).encode())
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
        return dict(_files(PACKAGED, "datasets/drawn"))
    return {f"datasets/{name}": path.read_bytes() for name, path in chosen.items()}
