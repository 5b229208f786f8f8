"""Our own table of grades: a row for each student and lesson, and a column for each exercise."""

import csv
import io

from purrceptron.grade.standing import Standing
from purrceptron.lms.sheet import figure

# nbgrader's own export has the same titles, where it has the same columns.
_TITLES = (
    "assignment student_id last_name first_name email lms_id status score max_score "
    "raw_score late_submission_penalty late review timestamp"
)


class Table:
    def __init__(self) -> None:
        self.rows: list[tuple[list[str], dict[str, float | None]]] = []

    def add(self, standings: list[Standing]) -> None:
        self.rows += [(_cells(each), _scores(each)) for each in standings]

    def to_bytes(self) -> bytes:
        titles = _TITLES.split()
        exercises = dict.fromkeys(name for _, scores in self.rows for name in scores)
        titles += [_text(f"{name} (exercise)" if name in titles else name) for name in exercises]
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(titles)
        for cells, scores in self.rows:
            writer.writerow(cells + [figure(scores.get(name)) for name in exercises])
        # Without the mark at the start, Excel garbles accents.
        return text.getvalue().encode("utf-8-sig", "replace")


def _cells(standing: Standing) -> list[str]:
    total, at = standing.total, standing.submitted_at
    texts = [standing.lesson, standing.student, standing.last_name, standing.first_name]
    texts += [standing.email, standing.lms_id or standing.lms_user_id or "", standing.status]
    return [
        *map(_text, texts),
        figure(total),
        figure(standing.max_score),
        figure(None if total is None else total + standing.penalty),
        figure(None if total is None else standing.penalty),
        "" if standing.status == "not_submitted" else "yes" if standing.late else "no",
        _text(" ".join(standing.review)),
        at.isoformat(" ", "seconds") if at else "",
    ]


def _scores(standing: Standing) -> dict[str, float | None]:
    # Unreadable work has a mark for each test cell instead, which needs no column while empty.
    was_read = any(each.verdict for each in standing.marks)
    return {e.name: e.score for e in standing.marks if was_read or e.score is not None}


def _text(text: str) -> str:
    """A spreadsheet takes a cell that starts with an apostrophe for text, never for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
