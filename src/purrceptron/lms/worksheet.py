"""Who is in Moodle's grading worksheet: its participants, their groups, and whose an upload is."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from purrceptron.course import Problem
from purrceptron.lms.sheet import Sheet

_IDENTIFIER = re.compile(r"(?P<word>[^0-9]+)(?P<id>[0-9]+)")
_EMAIL = re.compile(r"\S+@\S+")


@dataclass(frozen=True, slots=True)
class Participant:
    row: int
    id: str
    name: str  # under anonymous marking the status stands here
    alias: str  # what anonymous marking calls everyone
    email: str


class Worksheet:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        identifier = _identifier_column(sheet)
        titled = sheet.column("Full name")
        self.name_column = identifier + 1 if titled is None else titled
        self.participants: list[Participant] = []
        self._by_id: dict[str, list[Participant]] = defaultdict(list)
        for row in sheet.body:
            if found := _IDENTIFIER.fullmatch(sheet.text(row, identifier)):
                email = next(filter(_EMAIL.fullmatch, self._cells(row)), "")
                name = sheet.text(row, self.name_column)
                participant = Participant(row, found["id"], name, found["word"], email)
                self.participants.append(participant)
                self._by_id[participant.id].append(participant)

    def numbered(self, lms_id: str | None) -> list[Participant]:
        return self._by_id.get(lms_id or "", [])

    def authors(self, lms_id: str | None, name: str) -> list[Participant]:
        """The participants with an upload's number and its whole name. The number alone proves
        nothing, because a group's may be some participant's too."""
        return [each for each in self.numbered(lms_id) if self._is_called(each, name)]

    def groups(self, column: int) -> dict[str, list[Participant]]:
        """The members, by the name that a download gives their group."""
        members = defaultdict(list)
        for each in self.participants:
            group = self.sheet.text(each.row, column)
            # Newer versions escape a group's name first, so that R&D becomes Ramp;D.
            for name in {as_moodle_writes(group), as_moodle_writes(html.escape(group, False))}:
                members[name].append(each)
        members.pop("", None)
        return dict(members)

    def group_column(self, names: Iterable[str], grade: int | None = None) -> int | None:
        """The column Group. Under another title, it is the one that holds these uploads' names."""
        titled = self.sheet.column("Group")
        if titled is not None:
            return titled
        first = max(self.name_column, self.sheet.column("Status") or 0) + 1
        # It follows the status, and only the marker can stand between it and the grade.
        columns = range(max(first, grade - 2), grade) if grade else range(first, self.sheet.width)
        wanted = set(map(as_moodle_writes, names))
        marker = self.sheet.column("Marker")
        hits = {n: len(wanted & self.groups(n).keys()) for n in columns if n != marker}
        best = [n for n, count in hits.items() if count and count == max(hits.values())]
        return best[0] if len(best) == 1 else None

    def shared_names(self) -> set[str]:
        counts = Counter(as_moodle_writes(each.name).casefold() for each in self.participants)
        return {name for name, count in counts.items() if count > 1}

    def _is_called(self, participant: Participant, name: str) -> bool:
        own = [participant.name, participant.alias, "Participant"]
        # Older versions give each member a copy of the group's work, as Group A-Sam Lee.
        in_group = [f"{cell}-{each}" for cell in self._cells(participant.row) for each in own]
        return any(_words(name) == _words(each) for each in own + in_group)

    def _cells(self, row: int) -> list[str]:
        return [self.sheet.text(row, n) for n in range(self.sheet.width)]


def as_moodle_writes(name: str) -> str:
    """A name as it stands in the name of a file."""
    name = unicodedata.normalize("NFC", name).replace("_", " ")
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", name).split())


def _words(name: str) -> list[str]:
    """A site may put the last name first on some of its pages."""
    return sorted(as_moodle_writes(name).replace(",", " ").casefold().split())


def _identifier_column(sheet: Sheet) -> int:
    titled = sheet.column("Identifier")
    counts = Counter(
        n
        for row in sheet.body
        for n, cell in enumerate(sheet.rows[row])
        if (n < 2 if titled is None else n == titled) and _IDENTIFIER.fullmatch(cell.strip())
    )
    if not counts:
        raise Problem(
            f"{sheet.path} is not a Moodle grading worksheet: no column has cells such as "
            "'Participant 123'. In the assignment, choose Download grading worksheet."
        )
    return min(counts, key=lambda n: (-counts[n], n))
