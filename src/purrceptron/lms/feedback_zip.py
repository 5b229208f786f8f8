"""Pack the feedback pages under the names that an LMS's bulk upload reads their owners from."""

import io
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from purrceptron.course import Course, Problem, write_atomically
from purrceptron.course.collected import Lms, Record, read_record
from purrceptron.course.outputs import keep_out_of_git, require_outside
from purrceptron.lms.attempts import earlier_records
from purrceptron.lms.entries import DAMAGE
from purrceptron.lms.filenames import DEFAULT_GROUP
from purrceptron.lms.history import read_history
from purrceptron.lms.template import Receipt

_OURS = b"Purrceptron feedback"
# Canvas shows the page under the name of the student's own upload. Jupyter's complaint about
# such a "notebook" quotes this much of it.
_RENAME = b"<!-- Rename this file to .html -->\n"
_NEXT = {
    "canvas": "In Canvas, open the assignment and choose Re-Upload Submissions. Canvas names each "
    "page after the student's own file, so tell the class to rename it to end in .html.",
    "moodle": "In Moodle, open the assignment's submissions and choose Upload multiple feedback "
    "files in a zip.",
    "folder": "The work came from no LMS, so each page has its student's id for a name.",
}
_BY_HAND = "Not in the zip, so send these from feedback/ yourself"
# Some versions of Moodle take a group's number for a participant's when they import feedback.
_CLASH = "Moodle may give this group's page to the participant who has its number"
_UNCHECKED = (
    "Only Moodle's grading worksheet shows that the page would go to its authors, so give that "
    "to `export --template` or `collect --worksheet` first"
)


def require_replaceable(course: Course, output: Path) -> None:
    """Another zip may be the only copy of the students' work."""
    require_outside(course, output)
    if output.suffix.lower() != ".zip":
        raise Problem(f"{output} must end in .zip, or the LMS will not take it.")
    if output.exists() and not _is_ours(output):
        raise Problem(f"{output} is not a zip of feedback, so it stays. Choose another name.")


def write_zip(course: Course, lesson: str, pages: Mapping[str, Path], output: Path) -> Receipt:
    """`pages` has each student's page."""
    records = {student: read_record(course.submitted(student, lesson)) for student in pages}
    from_lms = {s: each for s, each in records.items() if each and each.lms in ("canvas", "moodle")}
    owners = Counter((each.lms, each.lms_id) for each in from_lms.values())
    history = read_history(course)
    named: dict[str, tuple[Lms, Path]] = {}
    left_out = defaultdict(list)
    for student, page in pages.items():
        record = from_lms.get(student)
        if not from_lms:
            named[f"{student}.html"] = "folder", page
        elif record is None:
            # An LMS could take the student's id for someone else's number.
            left_out["Their work did not come through the LMS"].append(student)
        elif owners[record.lms, record.lms_id] > 1:
            left_out["They have the same number in the LMS"].append(student)
        elif not (name := _name_in_lms(record, course.submitted(student, lesson))):
            left_out["The LMS has no number to attach a page to"].append(student)
        elif record.lms == "moodle" and (clash := history.clash(lesson, record)) is not False:
            left_out[_CLASH if clash else _UNCHECKED].append(student)
        else:
            named[name] = record.lms, page
    if not named:
        reasons = ". ".join(left_out)
        raise Problem(f"No page can go into {output}. {reasons}. The pages are in feedback/.")
    _write(course, output, named)
    said = [f"Wrote {output}, with {len(named)} of {len(pages)} pages."]
    said += [_NEXT[source] for source in sorted({source for source, _ in named.values()})]
    return Receipt(" ".join(said), {f"{_BY_HAND}. {why}": who for why, who in left_out.items()})


def _name_in_lms(record: Record, folder: Path) -> str:
    """Empty if there is none. Both LMSs split it at underscores, and go by the numbers alone."""
    plain = unicodedata.normalize("NFKD", str(record.name))
    number = str(record.lms_id)
    if record.lms == "moodle":
        name = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain)))[:40]
        is_usable = re.fullmatch("[0-9]+", number) and number != DEFAULT_GROUP
        return f"{name}_{number}_assignsubmission_file_feedback.html" if is_usable else ""
    if not (attachment := _attachment(record, folder)):
        return ""
    if re.fullmatch("anon_[A-Za-z0-9]+", number):
        return f"{number}_{attachment}_feedback.html"
    # Canvas would take digits for the user's number, and "anon" for anonymous work.
    name = re.sub("[^a-z]", "", plain.lower())[:40]
    name = "student" if name in ("", "anon") else name
    return f"{name}_{number}_{attachment}_feedback.html" if re.fullmatch("[0-9]+", number) else ""


def _attachment(record: Record, folder: Path) -> int:
    """Canvas's number for the latest upload, also where a file given by hand has replaced it."""
    every = [record, *earlier_records(folder)]
    numbered = [each for each in every if each.clock == "attachment" and type(each.order) is int]
    if numbered[:1] == [record]:
        return record.order
    return max((each.order for each in numbered if each.lms_id == record.lms_id), default=0)


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _OURS
    except DAMAGE:
        return False


def _write(course: Course, output: Path, named: dict[str, tuple[Lms, Path]]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = _OURS
        for name, (source, page) in named.items():
            archive.writestr(name, (_RENAME if source == "canvas" else b"") + page.read_bytes())
    write_atomically(output.resolve(), packed.getvalue())
    keep_out_of_git(course, output)
