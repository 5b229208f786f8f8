"""Match a student's cells with the released ones, whatever became of their metadata."""

from dataclasses import dataclass

from purrceptron.course.cells import Cell, grade_id, points, role
from purrceptron.course.results import Answer
from purrceptron.recover.reader import StudentCell


@dataclass(frozen=True)
class Placed:
    cell: StudentCell
    origin: int | None  # the released cell that it is, or is a copy of
    after: int  # the last released cell at or above it; -1 at the top


def align(cells: list[StudentCell], released: list[Cell]) -> list[Placed]:
    by_name = {grade_id(cell): index for index, cell in enumerate(released) if grade_id(cell)}
    by_id = {cell["id"]: index for index, cell in enumerate(released)}
    by_text = {cell["source"].strip(): index for index, cell in enumerate(released)}
    placed, after = [], -1
    for cell in cells:
        origin = by_name.get(cell.grade_id, by_id.get(cell.id, by_text.get(cell.source.strip())))
        after = after if origin is None else origin
        placed.append(Placed(cell, origin, after))
    return placed


def damage(placed: list[Placed], released: list[Cell]) -> list[str]:
    """What happened to the cells for which the lesson's own are used."""
    notes = []
    if not any(each.cell.grade_id for each in placed):
        notes.append("The cells have lost their metadata, so the exercises were found by name.")
    for kind, noun in (("test", "test cell"), ("setup", "set-up cell")):
        counts = {"deleted": 0, "edited": 0, "moved": 0}
        for index in (i for i, cell in enumerate(released) if role(cell) == kind):
            text = released[index]["source"].strip()
            copies = [n for n, each in enumerate(placed) if each.origin == index]
            if not copies:
                counts["deleted"] += 1
            elif any(
                (placed[n].cell.kind, placed[n].cell.source.strip()) != ("code", text)
                for n in copies
            ):
                counts["edited"] += 1
            elif _out_of_order(placed, copies[0], index):
                counts["moved"] += 1
        notes += [f"Restored {n} {how} {noun}{'s' * (n > 1)}." for how, n in counts.items() if n]
    return notes


def _out_of_order(placed: list[Placed], position: int, origin: int) -> bool:
    above = placed[position - 1].after if position else -1
    below = next((each.origin for each in placed[position + 1 :] if each.origin is not None), None)
    return above > origin or (below is not None and below < origin)


def written_answers(placed: list[Placed], released: list[Cell]) -> list[Answer]:
    """An answer is what stands in its cell, and in new cells between the question and the next."""
    answers = []
    for index, asked in enumerate(released):
        if role(asked) != "answer":
            continue
        is_text = asked["cell_type"] != "code"
        changed = [
            each
            for each in placed
            if each.cell.source.strip()
            and (
                each.origin is None
                or each.cell.source.strip() != released[each.origin]["source"].strip()
            )
        ]
        fitting = [each for each in changed if (each.cell.kind != "code") == is_text]
        texts = [
            each.cell.source.strip()
            for each in changed
            if each.origin == index
            or (each.origin is None and each.after in (index - 1, index) and each in fitting)
        ]
        # With any other writing in the notebook, only a person can say that there is no answer.
        nearby = [each for each in changed if each.after in (index - 1, index)]
        elsewhere = [each for each in fitting if each.origin is None or is_text]
        answers.append(
            Answer(
                name=grade_id(asked),
                question=released[index - 1]["source"] if index else "",
                text="\n\n".join(dict.fromkeys(texts)),
                max_score=points(asked),
                blank=not (texts or nearby or elsewhere),
            )
        )
    return answers
