"""Which student id an upload gets. When in doubt it is a new one: two students never share."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import count

from purrceptron.course.collected import Record
from purrceptron.gradebook.roster import Person
from purrceptron.lms.portable import is_device
from purrceptron.lms.uploads import Upload
from purrceptron.lms.worksheet import as_moodle_writes

_MAX_ID_BYTES = 120


def letters(text: str) -> str:
    """The text without case, spaces and punctuation, much as Canvas puts a name in a file's."""
    return "".join(filter(_is_letter, _folded(text)))


def identify(
    uploads: Sequence[Upload],
    roster: Mapping[str, Person],
    submitted: Mapping[str, Record | None],
    namesakes: Collection[str],
) -> list[str]:
    """An id for each upload. `submitted` has those who already have a folder for this lesson,
    and `namesakes` the names that several in the class are known to have."""
    usable = {s: each for s, each in roster.items() if _names_a_folder(s)}
    rules = _Rules(uploads, usable, submitted, namesakes)
    ids: dict[int, str] = {}
    for rule in (rules.collected_before, rules.by_key, rules.by_attachment, rules.by_name):
        taken = set(ids.values())
        found = {n: rule(upload) for n, upload in enumerate(uploads) if n not in ids}
        claims = Counter(student for students in found.values() for student in students)
        for n, students in found.items():
            if len(students) == 1 and claims[students[0]] == 1 and students[0] not in taken:
                ids[n] = students[0]
    # Some file systems take names that differ in case or Unicode form for the same folder.
    used = set(map(_folded, roster))
    # A name that can be an id as it stands has the first right to it.
    for n in sorted(range(len(uploads)), key=lambda n: not _is_safe(uploads[n].name)):
        if n not in ids:
            ids[n] = next(each for each in _new_ids(uploads[n]) if _folded(each) not in used)
            used.add(_folded(ids[n]))
    return [ids[n] for n in range(len(uploads))]


class _Rules:
    """Each rule gives the students whom an upload may be from. They are tried surest first."""

    def __init__(
        self,
        uploads: Sequence[Upload],
        roster: Mapping[str, Person],
        submitted: Mapping[str, Record | None],
        namesakes: Collection[str],
    ) -> None:
        self.roster, self.submitted = roster, submitted
        counts = Counter(letters(each.name) for each in uploads)
        self.namesakes = {name for name, times in counts.items() if times > 1}
        self.namesakes.update(map(letters, namesakes))
        self.index: dict[Hashable, list[str]] = defaultdict(list)
        for student, person in roster.items():
            first, last = letters(person.first_name), letters(person.last_name)
            for name in {first + last, last + first}:
                self.index["name", name].append(student)
            self.index["email", person.email.casefold()].append(student)
            self.index["user", person.lms_user_id].append(student)
        for student, record in submitted.items():
            if record:
                self.index[record.lms, record.lms_id or record.name].append(student)
            if (
                record
                and record.clock == "attachment"
                and (record.lms_id or "").startswith("anon_")
            ):
                self.index["attachment", record.order].append(student)

    def collected_before(self, upload: Upload) -> list[str]:
        found = self._find(upload.lms, upload.lms_id or upload.name)
        # Moodle numbers groups and participants alike. Otherwise a new name is a renamed student.
        same = [s for s in found if (record := self.submitted[s]) and record.name == upload.name]
        return same or found

    def by_key(self, upload: Upload) -> list[str]:
        if upload.lms == "folder":
            return self._folder_owner(upload)
        if upload.lms == "moodle":
            found = self._find("email", upload.email.casefold())
        else:
            found = self._find("user", upload.lms_id)
        if not found and not upload.anonymous:
            # An id made for another lesson, or a roster whose ids are Canvas's.
            own = [next(_new_ids(upload)), *([upload.lms_id] if upload.lms == "canvas" else [])]
            found = [each for each in own if each and self._could_be(upload, each)]
        return [each for each in found if not self._is_from_the_lms(each)]

    def by_attachment(self, upload: Upload) -> list[str]:
        """The same file, downloaded again after Canvas has revealed the names."""
        return [] if upload.anonymous else self._find("attachment", upload.attachment)

    def by_name(self, upload: Upload) -> list[str]:
        name = letters(upload.name)
        found = self._find("name", name)
        if len(found) != 1 or name in self.namesakes or name == "participant":
            return []
        person = self.roster[found[0]]
        if upload.lms == "folder" and _is_safe(upload.name):
            return []
        if upload.lms == "canvas":
            same = name == letters(person.last_name + person.first_name)
        else:
            same = as_moodle_writes(upload.name) == as_moodle_writes(person.name)
        free = found[0] not in self.submitted and self._could_be(upload, found[0])
        return found if same and free else []

    def _folder_owner(self, upload: Upload) -> list[str]:
        if upload.name in self.roster:
            return [upload.name]
        made = _digested(upload.name)
        return [made] if made in self.roster and made not in self.submitted else []

    def _could_be(self, upload: Upload, student: str) -> bool:
        """Whether the roster has this student, and nothing there says it is someone else."""
        person = self.roster.get(student)
        if person is None:
            return False
        first, last, email = person.first_name, person.last_name, upload.email.casefold()
        return (
            letters(upload.name) in (letters(first + last), letters(last + first))
            or not person.name
        ) and not (
            (upload.lms == "canvas" and person.lms_user_id not in ("", upload.lms_id))
            or (email and person.email.casefold() not in ("", email))
        )

    def _is_from_the_lms(self, student: str) -> bool:
        record = self.submitted.get(student)
        return record is not None and record.lms != "folder"

    def _find(self, kind: str, key: str | int | None) -> list[str]:
        return self.index.get((kind, key), []) if key else []


def _new_ids(upload: Upload) -> Iterator[str]:
    if upload.lms_id:
        base = f"{_stem(upload.name).lower()}_{upload.lms_id[:30]}".lstrip("_")
    else:
        if _is_safe(upload.name):
            yield upload.name
        base = _digested(upload.name)
    yield base
    yield from (f"{base}-{n}" for n in count(2))


def _digested(name: str) -> str:
    """The same id for the same name in every lesson, and another for any other name."""
    return f"{_stem(name) or 'student'}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _stem(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    words = "".join(each if _is_letter(each) else " " for each in name).split()
    return "_".join(words).encode()[:60].decode(errors="ignore")


def _names_a_folder(student: str) -> bool:
    """nbgrader takes any text as an id."""
    return not re.search(r"[/\\\0]|^\.*$", student) and not is_device(student)


def _is_safe(name: str) -> bool:
    """Fit for a folder, a glob, an address and a page that does not escape it."""
    return (
        name[0:1] not in ("", ".", "-", "@")
        and not name.endswith(".")
        and not is_device(name)
        and all(_is_letter(each) or each in "_.-@" for each in name)
        and unicodedata.is_normalized("NFC", name)
        and len(name.encode()) <= _MAX_ID_BYTES
    )


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
