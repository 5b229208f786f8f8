"""One notebook of a student's, made ready to be run and judged."""

from dataclasses import dataclass

from purrceptron.course.cells import defined_in, grade_id
from purrceptron.recover.align import Alignment, align, damage
from purrceptron.recover.attempts import Attempts
from purrceptron.recover.handout import as_from_release
from purrceptron.recover.reader import StudentNotebook
from purrceptron.recover.steps import Step, steps_of
from purrceptron.selfcheck.lesson import Exercise, Lesson


@dataclass(frozen=True)
class Work:
    notebook: str  # the released one that it is
    filename: str
    files: dict[str, bytes]  # the student's own, beside it
    alignment: Alignment
    steps: list[Step]
    attempts: Attempts
    python: tuple[int, ...]
    notes: list[str]

    def solution_cells(self, exercise: Exercise) -> list[int]:
        """The positions of the student's cells for an exercise without a check."""
        alignment, found = self.alignment, []
        for index, cell in enumerate(alignment.released):
            if grade_id(cell) not in exercise.cells:
                continue
            if index in alignment.positions:
                found.append(alignment.positions[index])
                continue
            # Its metadata is gone, so it is a new cell in the same place or with the same name.
            names = set(defined_in(cell["source"]))
            found += [
                position
                for position, placed in enumerate(alignment.placed)
                if placed.origin is None
                and placed.cell.kind == "code"
                and (placed.after == index - 1 or names & set(defined_in(placed.cell.source)))
            ]
        return sorted(set(found))

    def is_attempted(self, exercise: Exercise) -> bool:
        if exercise.check:
            return bool(self.attempts.positions[exercise.name])
        return any(self.alignment.placed[n].is_changed for n in self.solution_cells(exercise))

    @property
    def changed_cells(self) -> int:
        return sum(
            each.is_changed and bool(each.cell.source.strip()) for each in self.alignment.placed
        )


def work_in(
    student: StudentNotebook, filename: str, files: dict[str, bytes], lesson: Lesson, notebook: str
) -> Work:
    released = lesson.notebooks[notebook]
    checked = [each.name for each in lesson.exercises_of(notebook) if each.check]
    alignment = align(as_from_release(student.cells, released["cells"]), released["cells"])
    attempts = Attempts(alignment, checked)
    is_current = student.given in ("", released["metadata"]["purrceptron"]["given"])
    notes = [*(damage(alignment) if is_current else []), *attempts.notes]
    steps = steps_of(alignment, checked)
    return Work(notebook, filename, files, alignment, steps, attempts, student.python, notes)
