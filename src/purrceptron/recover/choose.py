"""Find the notebook to grade among a submission's files, by content."""

from collections.abc import Mapping
from dataclasses import replace

from purrceptron.recover.reader import Unreadable, read_notebook, require_lesson
from purrceptron.recover.submission import Submission, may_be_notebook
from purrceptron.recover.work import Work, work_in
from purrceptron.selfcheck.clock import TimeUp, after_cpu, limited
from purrceptron.selfcheck.lesson import Lesson

MAX_SECONDS = 30


def choose(submission: Submission, lesson: Lesson, others: Mapping[str, list[str]]) -> Work:
    """Raises Unreadable, with one sentence a line."""
    found: dict[str, Work] = {}
    refused, lost = dict(submission.refused), list(submission.refused)

    def read_all() -> None:
        for name, content in submission.files.items():
            notebook = None
            try:
                notebook = read_notebook(name, content)
                require_lesson(notebook, lesson, others)
                found[name] = work_in(notebook, lesson)
            except Unreadable as error:
                refused[name] = str(error)
                if notebook is None and may_be_notebook(name, content):
                    lost.append(name)

    try:
        limited(read_all, after_cpu(MAX_SECONDS))
    except TimeUp:
        raise Unreadable(f"Its code takes over {MAX_SECONDS} s to analyse.\n{_CURE}") from None
    expected = f"{lesson.name}.ipynb"

    def merit(name: str) -> tuple[int, int, bool, int, str]:
        attempts = found[name].code.values()
        finished = sum("raise NotImplementedError" not in cell for cell in attempts)
        # Of "a (9)" and "a (10)", the longer name is the later copy.
        return finished, len(attempts), name == expected, len(name), name

    best = max(found, key=merit, default=None)
    # An untouched notebook beside a broken one must not turn the student's work into a 0.
    if best is None or (lost and not merit(best)[0]):
        causes = [f"{name} {refused[name]}." for name in dict.fromkeys([*lost, *refused])]
        raise Unreadable("\n".join([*(causes[:5] or ["There is no file."]), _CURE]))
    notes = [f"Left out {name}, which {refused[name]}." for name in lost[:5]]
    if rivals := [name for name in found if name != best]:
        notes.append(f"Graded {best}, the most attempted, and not {', '.join(rivals[:5])}.")
    elif best != expected:
        notes.append(f"Found the notebook under the name {best}.")
    return replace(found[best], notes=notes + found[best].notes)


_CURE = "Grading needs the saved .ipynb file of this lesson."
