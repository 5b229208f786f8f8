"""What the file names in a download from Canvas or Moodle say about their owners."""

import re
from collections.abc import Sequence
from math import log
from statistics import median
from typing import NamedTuple

from purrceptron.course.collected import Lms

# The number is a participant's or a group's. The group of those who are in no group has none.
_MOODLE = re.compile(
    r"(?P<name>(?:\.\./)*[^/]*?)(?:_(?P<id>[0-9]+))?"
    r"_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.*)",
    re.S,
)
DEFAULT_GROUP = "0"
_CANVAS_FILE = r"_(?:(?P<attachment>[1-9][0-9]{0,19})_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS = re.compile(
    r"(?P<up>(?:\.\./)*)(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*)" + _CANVAS_FILE,
    re.S,
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)" + _CANVAS_FILE, re.S)
_AFTER_USER = re.compile(_CANVAS_FILE, re.S)
_MOST_GROUPS = 99


class Claim(NamedTuple):
    """Whose a file is, by its name."""

    lms: Lms
    lms_id: str
    name: str
    file: str
    late: bool = False
    attachment: int = 0


def read_name(name: str, source: Lms | None = None) -> Claim | None:
    """One name by itself, as the given source writes it or else as any does."""
    moodle = _MOODLE.fullmatch(name) if source in (None, "moodle") else None
    canvas = None
    if source in (None, "canvas"):
        canvas = _ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)
    # The student chose the end of the name, so the earlier id is the real one.
    if moodle and not (canvas and canvas.start("id") < moodle.end("name")):
        return Claim("moodle", moodle["id"] or DEFAULT_GROUP, moodle["name"], moodle["file"])
    if canvas is None:
        return None
    parts = canvas.groupdict("")
    file = parts.get("up", "") + parts["file"]
    attachment = int(parts["attachment"] or 0)
    return Claim(
        "canvas", parts["id"], parts.get("name", ""), file, bool(parts["late"]), attachment
    )


def read_names(names: Sequence[str], source: Lms | None) -> list[Claim | None]:
    """The names of one download. Canvas's team_1_101_9001_x and leesam_101_9001_2_x have the
    same form, so the others decide whether a name or a file took the extra number."""
    claims = [read_name(name, source) for name in names]
    canvas = {n: each for n, each in enumerate(claims) if each and each.lms == "canvas"}
    second = {n: other for n, each in canvas.items() if (other := _as_numbered_name(each))}
    clear = [each for n, each in canvas.items() if n not in second and each.lms_id.isdigit()]
    owners = {(each.name, each.lms_id) for each in clear}
    typical = _typical(clear)
    stems = {each.name for each in canvas.values()}
    series = len(stems) == 1 and len({each.lms_id for each in canvas.values()}) > 1

    for n, other in second.items():
        first = canvas[n]
        if (first.name, first.lms_id) in owners:
            numbered = False
        elif (other.name, other.lms_id) in owners:
            numbered = True
        elif typical:
            numbered = _distance(other, typical) < _distance(first, typical)
        else:
            # Groups are counted from 1, and a site has more files than users.
            counted = series or int(first.lms_id) <= _MOST_GROUPS
            numbered = counted and (not other.attachment or other.attachment > first.attachment)
        if numbered:
            claims[n] = other
    return claims


def _as_numbered_name(claim: Claim) -> Claim | None:
    """The other reading. Canvas lets a name end in one number, and puts LATE after all of it."""
    rest = _AFTER_USER.fullmatch("_" + claim.file)
    if not rest or claim.late or not claim.attachment or not claim.lms_id.isdigit():
        return None
    name, user = f"{claim.name}_{claim.lms_id}", str(claim.attachment)
    return Claim("canvas", user, name, rest["file"], attachment=int(rest["attachment"] or 0))


def _typical(claims: list[Claim]) -> tuple[float, float] | None:
    """The order of magnitude of this download's user numbers, and of its file numbers."""
    uploads = [each for each in claims if each.attachment]
    if not uploads:
        return None
    users = median(log(int(each.lms_id)) for each in uploads)
    return users, median(log(each.attachment) for each in uploads)


def _distance(claim: Claim, typical: tuple[float, float]) -> float:
    user, attachment = typical
    distance = abs(log(int(claim.lms_id)) - user)
    if claim.attachment:
        distance += abs(log(claim.attachment) - attachment)
    return distance
