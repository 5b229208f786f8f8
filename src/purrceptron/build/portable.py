"""A handout's copy of a notebook, which also works in Colab, where it is opened on its own."""

import base64
import json
import mimetypes
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from nbformat.v4 import new_code_cell, new_markdown_cell

from purrceptron.course import Problem
from purrceptron.course.cells import Cell
from purrceptron.course.master import GLOSSARY
from purrceptron.recover.handout import is_prose, sealed, standing_alone

MAX_PICTURE_BYTES = 2**20  # a larger one stays a file, or its cell would be too slow to open
_ZOOM = 1.25  # Markdown cannot set a picture's size, so a finer one would also be larger
# Diagrams are laid out for the first fonts of each list. The last comes with matplotlib.
_SANS = ["Arial", "Liberation Sans", "DejaVu Sans"]
_SERIF = ["Georgia", "Liberation Serif", "DejaVu Serif"]
_MONO = ["DejaVu Sans Mono"]


def portable(lesson: str, name: str, files: Mapping[str, bytes], needs_files: bool) -> bytes:
    """`name` is the notebook's, among the lesson's `files`."""
    notebook = json.loads(files[name])
    cells, has_glossary = notebook["cells"], False
    for cell in filter(is_prose, cells):
        prose = "".join(cell["source"])
        has_glossary |= f"]({GLOSSARY}" in prose and GLOSSARY in files
        prose = standing_alone(prose, lambda address: _embedded(address, files))
        cell["source"] = prose.splitlines(keepends=True)
    if needs_files:
        cells.insert(0, _first_cell(lesson, name))
    if has_glossary:
        cells.append(_glossary(files[GLOSSARY].decode("utf-8-sig", "replace")))
    return json.dumps(notebook, indent=1).encode() + b"\n"


def _first_cell(lesson: str, notebook: str) -> Cell:
    code = Path(__file__).with_name("first_cell.py").read_text("utf-8")
    source = sealed(f"{code}\n\n_open_lesson({lesson!r}, {notebook!r})", is_code=True)
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}
    return dict(new_code_cell(source, id="handout-files", metadata=folded))


def _glossary(page: str) -> Cell:
    # Colab follows no link to a heading.
    page = re.sub(r"\[([^\[\]]+)\]\(#[^)]*\)", r"\1", page)
    return dict(new_markdown_cell(sealed(page, is_code=False), id="handout-glossary"))


def _embedded(address: str, files: Mapping[str, bytes]) -> str:
    """Colab's text cells show no file, attachment or SVG, but do show a PNG in the address."""
    name = posixpath.normpath(unquote(address))
    kind, content = mimetypes.guess_type(name)[0] or "", files.get(name)
    if content is None or not kind.startswith("image/"):
        return address
    if kind == "image/svg+xml":
        kind, content = "image/png", _as_png(name, content)
    if len(content) > MAX_PICTURE_BYTES:
        return address
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _as_png(name: str, svg: bytes) -> bytes:
    import resvg_py
    from matplotlib import font_manager, get_data_path

    installed = font_manager.get_font_names()
    sans, serif, mono = (
        next((font for font in fonts if font in installed), fonts[-1])
        for fonts in (_SANS, _SERIF, _MONO)
    )
    try:
        png = resvg_py.svg_to_bytes(
            svg.decode("utf-8-sig"),
            zoom=_ZOOM,
            dpi=96,
            font_dirs=[str(Path(get_data_path(), "fonts", "ttf"))],
            font_family=sans,
            sans_serif_family=sans,
            serif_family=serif,
            monospace_family=mono,
        )
    except ValueError as error:
        raise Problem(
            f"{name} cannot be drawn: {error}. Mend it in source/, and run `purrceptron build`."
        ) from None
    return bytes(png)
