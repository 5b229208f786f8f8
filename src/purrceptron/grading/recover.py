"""Work out what to run, so that functions that are right in the student's kernel get the points."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from purrceptron.cells import role, sources
from purrceptron.grading.align import Placed, align, damage, written_answers
from purrceptron.grading.reader import Notebook, Unreadable, read_notebook, require_lesson
from purrceptron.grading.submission import Submission, may_be_notebook
from purrceptron.program import Statement, needed, parse, statements_of
from purrceptron.results import Answer
from purrceptron.selfcheck.lesson import Lesson


@dataclass(frozen=True)
class Work:
    placed: list[Placed]
    program: list[Statement]  # all that the exercises need, in order
    code: dict[str, str]  # the cell that counts for each exercise that was attempted
    syntax_errors: dict[str, str]
    answers: list[Answer]
    notes: list[str]


def recover(submission: Submission, lesson: Lesson, others: Mapping[str, list[str]]) -> Work:
    """Find the notebook by its content. Raises Unreadable with one sentence a line."""
    found, refused = {}, dict(submission.refused)
    for name, content in submission.files.items():
        try:
            notebook = read_notebook(name, content)
            require_lesson(notebook, lesson, others)
            found[name] = work_in(notebook, lesson)
        except Unreadable as error:
            refused[name] = str(error)
    lost = [
        name
        for name, why in refused.items()
        if "another lesson" not in why
        and (name in submission.refused or may_be_notebook(name, submission.files[name]))
    ]
    expected = f"{lesson.name}.ipynb"
    best = max(found, key=lambda n: (len(found[n].code), n == expected, len(n), n), default=None)
    # An untouched notebook beside a broken one must not turn the student's work into a 0.
    if best is None or (not found[best].code and lost):
        causes = [
            f"{name} {refused[name]}." for name in sorted(refused, key=lambda n: n not in lost)
        ]
        advice = "Grading needs the saved .ipynb file of this lesson."
        raise Unreadable("\n".join([*(causes[:5] or ["There is no file."]), advice]))
    notes = [f"Left out {name}, which {refused[name]}." for name in lost[:5]]
    if rivals := [name for name in found if name != best]:
        notes.append(f"Graded {best}, the most attempted, and not {', '.join(rivals[:5])}.")
    elif best != expected:
        notes.append(f"Found the notebook under the name {best}.")
    return replace(found[best], notes=notes + found[best].notes)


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
        broken = [n for n, text in code.items() if parse(text).error and _opens(name, text)]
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
    return name in text and bool(re.search(rf"(?m)^\s*((def|class)\s+{name}\b|{name}\s*=)", text))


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
    line = statement.cell.split("\n")[statement.lines.start - 1]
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
    released = lesson.notebook["cells"]
    setup = statements_of(sources(released, "setup"))
    given = {name for each in setup for name in each.binds}
    roles = [role(released[each.origin]) if each.origin is not None else "" for each in placed]
    # What comes after an exercise's check cannot have mattered to it, unless it is all there is.
    last_check = {
        name: next((n for n in range(home, len(roles)) if roles[n] == "test"), home)
        for name, home in homes.items()
    }
    own = [
        (position, each) for position in sorted(code) for each in parse(code[position]).statements
    ]
    users = {
        name: {
            used
            for each in needed([s for _, s in own if s.is_definition], [name])
            for used in each.mentions
        }
        for name in homes
    }
    kept, first_bound = list(setup), dict.fromkeys(given, -1)
    for position, statement in own:
        if roles[position] == "setup" and statement.binds and statement.binds <= given:
            continue
        if any(
            position > homes[n] or _reuses(n, statement) for n in statement.binds & homes.keys()
        ):
            continue
        made = statement.binds | statement.touches
        checks = [at for name, at in last_check.items() if made & users[name]]
        settled = checks and all(first_bound.get(name, position) <= max(checks) for name in made)
        if (
            settled
            and position > max(checks)
            and not (statement.is_definition or statement.is_import)
        ):
            continue
        kept.append(statement)
        first_bound = dict.fromkeys(statement.binds, position) | first_bound
    return kept
