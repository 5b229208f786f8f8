"""Find what the student wrote for the cells that staff mark."""

import re

from purrceptron.course.cells import grade_id, points, role
from purrceptron.course.results import Answer
from purrceptron.recover.align import Alignment, Placed, words_in
from purrceptron.selfcheck.lesson import Lesson

_REMARK = re.compile(r"""#.*|(?s:\"\"\".*?\"\"\"|'''.*?''')""")


def written_answers(
    alignment: Alignment, lesson: Lesson, notebook: str, has_other_files: bool
) -> list[Answer]:
    """An answer is what stands in its cell, and in new cells between the question and the next."""
    released = alignment.released
    changed = [each for each in alignment.placed if each.is_changed and each.cell.source.strip()]
    asked = [index for index, cell in enumerate(released) if role(cell) == "answer"]
    answers = []
    for index in asked:
        is_text = released[index]["cell_type"] != "code"
        others = [each for each in changed if each.origin not in asked]
        nearby = [
            each for each in others if each.origin is None and each.after in (index - 1, index)
        ]
        own = [each for each in alignment.placed if each.origin == index and each.is_changed]
        own += [each for each in nearby if (each.cell.kind != "code") == is_text]
        # With other writing anywhere, only a person can say that there is no answer.
        elsewhere = any(_may_be_an_answer(alignment, each, is_text) for each in others)
        name = grade_id(released[index])
        answers.append(
            Answer(
                name=lesson.label(notebook, name),
                question=released[index - 1]["source"] if index else "",
                text="\n\n".join(dict.fromkeys(each.cell.source.strip() for each in own)).strip(),
                max_score=points(released[index]),
                blank=not (own or nearby or elsewhere or has_other_files),
                notebook=notebook,
                cell=name,
            )
        )
    return answers


def _may_be_an_answer(alignment: Alignment, placed: Placed, is_text: bool) -> bool:
    original = None if placed.origin is None else alignment.released[placed.origin]
    if original and words_in(placed.cell.source) <= words_in(original["source"]):
        return False
    if placed.cell.kind != "code":
        return is_text
    if not is_text:
        return original is None
    if original and role(original) == "solution":
        return False
    remarks = set(_REMARK.findall(placed.cell.source))
    remarks -= set(_REMARK.findall(original["source"] if original else ""))
    # Prose typed straight into a code cell has a run of words that no program has.
    return bool(remarks or re.search(r"(?:\b[^\W\d]+ ){6}", placed.cell.source))
