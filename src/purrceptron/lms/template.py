"""Fill one column of an LMS's own file with the totals of a lesson."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from purrceptron.course import Problem
from purrceptron.grade.standing import Standing
from purrceptron.grade.status import WITHOUT_GRADE
from purrceptron.lms.sheet import Sheet, figure, number

_TOO_HIGH = "Not exported. The LMS skips a grade above the maximum, so enter one there by hand"


@dataclass(frozen=True)
class Placement:
    """The rows that take a submission's grade: one, or one for each member of a group."""

    rows: list[int]
    doubt: str = ""  # why it has none, although some row may be its own


@dataclass(frozen=True)
class Column:
    """Where a lesson's grades go."""

    index: int
    points: float
    students: dict[int, str]  # what to call each student's row
    place: Callable[[Standing], Placement]
    closed: dict[int, str] = field(default_factory=dict)  # rows that take no grade, and why
    takes_extra: bool = True  # whether a grade may be above the points


@dataclass(frozen=True)
class Receipt:
    """What an export did with one lesson."""

    headline: str
    lists: dict[str, list[str]]  # who needs a look, under the reason


def one_row(rows: list[int]) -> Placement:
    if len(rows) > 1:
        return Placement([], f"it fits the rows {', '.join(str(row + 1) for row in rows)}")
    return Placement(rows)


def why_blank(standing: Standing) -> str:
    return f"No grade. {WITHOUT_GRADE[standing.status]}".removesuffix(".")


def with_reasons(who: str, standing: Standing) -> str:
    return f"{who}: {' '.join(standing.review)}" if standing.review else who


def label(standing: Standing) -> str:
    name = standing.name
    return name if name == standing.student else f"{name} ({standing.student})"


def rows_by(sheet: Sheet, rows: Iterable[int], *columns: int | None) -> dict[str, list[int]]:
    """The rows that hold each value in any of these columns."""
    found = defaultdict(list)
    for row in rows:
        values = (sheet.text(row, column) for column in columns)
        for value in {_key(each) for each in values if each}:
            found[value].append(row)
    return dict(found)


def rows_with_details(found: dict[str, list[int]], standing: Standing) -> list[int]:
    """The rows of `rows_by` that hold the student's address, or else the student id."""
    return found.get(_key(standing.email)) or found.get(_key(standing.student), [])


def _key(value: str) -> str:
    """Case means nothing in an address, and pandas writes the id 101 as 101.0."""
    return value.lower() if "@" in value else re.sub(r"^([0-9]+)\.0$", r"\1", value)


def fill(
    sheet: Sheet, column: Column, lesson: str, standings: list[Standing]
) -> tuple[dict[int, str], Receipt]:
    """The new cell of each row that takes a grade."""
    title = sheet.titles[column.index]
    if column.points <= 0:
        raise Problem(f"{title} is worth no points. Give it some in the LMS, and download again.")
    lists: dict[str, list[str]] = defaultdict(list)
    owners = _owners(column, standings, lists)
    rows_owned = Counter(each.student for each in owners.values())
    rows = (sheet.rows[n][column.index :] for n in sheet.body)
    mark = sheet.decimal_mark(cell.strip() for row in rows for cell in row)

    cells = {}
    for row, name in column.students.items():
        old, standing = sheet.cell(row, column.index), owners.get(row)
        holds = f" (the cell keeps its {old})" if old else ""
        if standing is None:
            lists["No grade. No submission matches this row"].append(name + holds)
            continue
        who = label(standing)
        if rows_owned[standing.student] > 1:
            who = f"{name}, of {who}"
        if standing.total is None:
            lists[why_blank(standing)].append(with_reasons(who + holds, standing))
            continue
        scale = column.points / standing.max_score if standing.max_score else 1
        new = figure(standing.total * scale, 2)
        is_extra = float(new) > column.points
        if row in column.closed:
            lists[column.closed[row]].append(who + holds)
        elif is_extra and not column.takes_extra:
            lists[_TOO_HIGH].append(f"{who}: {new}{holds}")
        else:
            cells[row] = new.replace(".", mark)
            if old and number(old) != float(new):
                lists["Another grade replaced"].append(f"{who}: {old}, now {new}")
            if is_extra:
                lists["Above the maximum"].append(f"{who}: {new}")

    headline = f"{lesson}: {len(cells)} of {len(column.students)} grades in the column {title}"
    worth = next((each.max_score for each in standings if each.total is not None), None)
    if worth and worth != column.points:
        headline += f", scaled from {figure(worth)} points to its {figure(column.points)}"
    return cells, Receipt(headline + ".", dict(lists))


def _owners(
    column: Column, standings: list[Standing], lists: dict[str, list[str]]
) -> dict[int, Standing]:
    """The one student or group whose grade each row takes."""
    claims = defaultdict(list)
    for standing in standings:
        placement = column.place(standing)
        for row in placement.rows:
            claims[row].append(standing)
        if placement.rows or standing.status == "not_submitted":
            continue
        if placement.doubt:
            lists["Not exported. The row is in doubt"].append(
                f"{label(standing)}: {placement.doubt}"
            )
        else:
            lists["Not exported. Submitted, but not in the template"].append(label(standing))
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
