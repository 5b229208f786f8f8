"""Work out what to run, so that functions that are right in the student's kernel get the points."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from purrceptron.course.cells import role, sources
from purrceptron.course.results import Answer
from purrceptron.course.statements import Statement, needed, parse, statements_of
from purrceptron.recover.align import Placed, align, damage, written_answers
from purrceptron.recover.reader import Notebook
from purrceptron.selfcheck.lesson import Lesson


@dataclass(frozen=True)
class Work:
    placed: list[Placed]
    program: list[Statement]  # all that the exercises need, in order
    code: dict[str, str]  # the cell that counts for each exercise that was attempted
    syntax_errors: dict[str, str]
    answers: list[Answer]
    notes: list[str]


def work_in(notebook: Notebook, lesson: Lesson) -> Work:
    released = lesson.notebook["cells"]
    placed = align(notebook.cells, released)
    is_current = notebook.given in ("", lesson.notebook["metadata"]["purrceptron"]["given"])
    notes = damage(placed, released) if is_current else []
    code = _rejoined(
        {n: each.cell.source for n, each in enumerate(placed) if each.cell.kind == "code"}
    )
    stubs = {text.strip() for text in sources(released, "solution")}
    homes, syntax_errors = {}, {}
    for name in lesson.names:
        defining = _defining(name, code, stubs)
        broken = [n for n, text in code.items() if _opens(name, text) and parse(text).error]
        if not defining and not broken:
            texts = {n: p.cell.source for n, p in enumerate(placed) if p.cell.kind != "code"}
            texts = {n: text for n, text in texts.items() if _opens(name, text)}
            if defining := _defining(name, texts, stubs)[-1:]:
                code[defining[0]] = texts[defining[0]]
                notes.append(f"Turned the cell of {name} back into code.")
        if len(defining) > 1:
            notes.append(f"{name} is defined {len(defining)} times; the last attempt counts.")
        if broken and (not defining or broken[-1] >= defining[-1]):
            syntax_errors[name] = parse(code[broken[-1]]).error
        if defining or broken:
            homes[name] = (defining or broken)[-1]
    return Work(
        placed=placed,
        program=needed(_statements(code, homes, placed, lesson), lesson.names),
        code={name: code[position] for name, position in homes.items()},
        syntax_errors=syntax_errors,
        answers=written_answers(placed, released),
        notes=notes,
    )


def _opens(name: str, text: str) -> bool:
    return name in text and bool(re.search(rf"(?m)^[ \t]*((def|class) +{name}\b|{name} *=)", text))


def _defining(name: str, cells: Mapping[int, str], stubs: set[str]) -> list[int]:
    """The cells that make an attempt at this name."""
    return sorted(
        position
        for position, text in cells.items()
        if name in text
        and text.strip() not in stubs
        and any(name in each.binds and not _reuses(name, each) for each in parse(text).statements)
    )


def _reuses(name: str, statement: Statement) -> bool:
    """As in `predict = predict(w, b, X)`, which uses an answer and is none."""
    line = statement.cell.split("\n")[statement.lines.start - 1][:500]
    return not statement.is_definition and bool(re.search(rf"\b{name}\b.*=\s*{name}\(", line))


def _rejoined(code: dict[int, str]) -> dict[int, str]:
    """Put a function together again that was split over several cells."""
    joined: dict[int, str] = {}
    for position, text in code.items():
        last = next(reversed(joined), None)
        if last is not None and re.match(r"\n*[ \t]+\S", text):
            whole = f"{joined[last]}\n{text}"
            if len(whole) < 20_000 and _continues(joined[last], text, whole):
                joined[last] = whole
                continue
        joined[position] = text
    return joined


def _continues(first: str, second: str, whole: str) -> bool:
    if "def " not in first or parse(whole).error:
        return False
    return bool(parse(first).error or parse(second).error) or "return" not in first


def _statements(
    code: dict[int, str], homes: dict[str, int], placed: list[Placed], lesson: Lesson
) -> list[Statement]:
    """The master's set-up, then the student's statements, less those that cannot have counted."""
    released = lesson.notebook["cells"]
    setup = statements_of(sources(released, "setup"))
    given = {name for each in setup for name in each.binds}
    roles = [role(released[each.origin]) if each.origin is not None else "" for each in placed]
    own = [(at, each) for at in sorted(code) for each in parse(code[at]).statements]

    # For each name that an exercise reads, the position of the last check that depends on it.
    last_check: dict[str, int] = {}
    definitions = [each for _, each in own if each.is_definition]
    for name, home in homes.items():
        check = next((at for at in range(home, len(roles)) if roles[at] == "test"), home)
        for used in {used for each in needed(definitions, [name]) for used in each.mentions}:
            last_check[used] = max(check, last_check.get(used, -1))

    kept, first_bound = list(setup), dict.fromkeys(given, -1)
    for at, statement in own:
        binds, made = statement.binds, statement.binds | statement.touches
        edits_setup = roles[at] == "setup" and binds and binds <= given
        hides_answer = any(at > homes[n] or _reuses(n, statement) for n in binds & homes.keys())
        check = max((last_check[name] for name in made if name in last_check), default=at)
        too_late = at > check and all(first_bound.get(name, at) <= check for name in made)
        is_data = not (statement.is_definition or statement.is_import)
        if not (edits_setup or hides_answer or (too_late and is_data)):
            kept.append(statement)
            for name in binds:
                first_bound.setdefault(name, at)
    return kept
