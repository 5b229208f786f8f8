"""Fill one column of an LMS's own file with the totals of a lesson."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from purrceptron.course import Problem
from purrceptron.grade.standing import Standing
from purrceptron.lms.sheet import Sheet, figure, number

_REASONS = {
    "unmarked": "Waiting for a mark in Formgrader",
    "needs_review": "Changed since it was marked, so review it in Formgrader",
    "unreadable": "Unreadable",
    "grader_error": "The grader failed",
    "not_graded": "Not graded since the work or the tests changed, so run `purrceptron grade`",
    "not_submitted": "Not submitted",
}


@dataclass(frozen=True)
class Column:
    """Where a lesson's grades go."""

    index: int
    points: float
    students: dict[int, str]  # what to call each student's row
    rows_of: Callable[[Standing], list[int]]


@dataclass(frozen=True)
class Receipt:
    headline: str
    lists: dict[str, list[str]]  # who needs a look, under the reason


def why_blank(standing: Standing) -> str:
    return f"No grade. {_REASONS[standing.status]}"


def label(standing: Standing) -> str:
    name = standing.name
    return name if name == standing.student else f"{name} ({standing.student})"


def rows_by(sheet: Sheet, rows: Iterable[int], *columns: int | None) -> dict[str, list[int]]:
    """The rows that hold each value in any of these columns."""
    found = defaultdict(list)
    for row in rows:
        for value in {sheet.cell(row, column) for column in columns} - {""}:
            found[value].append(row)
    return dict(found)


def fill(
    sheet: Sheet, column: Column, lesson: str, standings: list[Standing]
) -> tuple[dict[tuple[int, int], str], Receipt]:
    """The cells to change. One that has no grade to take keeps what it holds, because that may
    have been given by hand and Canvas deletes a grade whose cell is empty."""
    title = sheet.titles[column.index]
    if column.points <= 0:
        raise Problem(f"{title} is worth no points. Give it some in the LMS, and download again.")
    lists: dict[str, list[str]] = defaultdict(list)
    owners = _owners(column, standings, lists)
    rows = (sheet.rows[n][column.index :] for n in sheet.body)
    mark = sheet.decimal_mark(cell.strip() for row in rows for cell in row)

    cells = {}
    for row, name in column.students.items():
        old, standing = sheet.cell(row, column.index), owners.get(row)
        holds = f" (the cell keeps its {old})" if old else ""
        if standing is None:
            lists["No grade. No submission matches this row"].append(name + holds)
        elif standing.total is None:
            lists[why_blank(standing)].append(label(standing) + holds)
        elif old.upper() in ("EX", "N/A"):
            lists["Excused or not assigned in the LMS"].append(label(standing) + holds)
        else:
            scale = column.points / standing.max_score if standing.max_score else 1
            new = figure(max(standing.total, 0) * scale, 2)
            cells[row, column.index] = new.replace(".", mark)
            if old and number(old) != float(new):
                lists["Another grade replaced"].append(f"{label(standing)}: {old}, now {new}")
            if float(new) > column.points:
                lists["Above the maximum (Moodle refuses that)"].append(f"{label(standing)}: {new}")

    headline = f"{lesson}: {len(cells)} of {len(column.students)} grades in the column {title}"
    worth = next((each.max_score for each in standings if each.total is not None), None)
    if worth and worth != column.points:
        headline += f", scaled from {figure(worth)} points to its {figure(column.points)}"
    return cells, Receipt(headline + ".", dict(lists))


def _owners(
    column: Column, standings: list[Standing], lists: dict[str, list[str]]
) -> dict[int, Standing]:
    """The one student whose row each is."""
    claims = defaultdict(list)
    for standing in standings:
        rows = column.rows_of(standing)
        if len(rows) == 1:
            claims[rows[0]].append(standing)
        elif standing.status != "not_submitted":
            reason = "in several rows of" if rows else "not in"
            lists[f"Not exported. Submitted, but {reason} the template"].append(label(standing))
    owners = {}
    for row, claimants in claims.items():
        submitters = [each for each in claimants if each.status != "not_submitted"]
        if len(submitters) > 1:
            lists["Not exported. They match the same row"].append(
                " and ".join(map(label, submitters))
            )
        else:
            owners[row] = (submitters or claimants)[0]
    return owners
