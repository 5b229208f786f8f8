"""A class's answers to one question: which are identical, and the order to mark them in."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy.orm import Session

from purrceptron.course import Course, Problem
from purrceptron.course.results import Result, read_result
from purrceptron.grade.digests import Digests
from purrceptron.gradebook import stamp
from purrceptron.gradebook.basis import digest, has_picture
from purrceptron.gradebook.marked import GradedCell, Marked, read_marked, stamps
from purrceptron.pages.desk.likeness import in_a_row
from purrceptron.pages.desk.questions import Question, questions_of
from purrceptron.pages.desk.work import Answered, answered
from purrceptron.pages.released import release_of

Pile = list[Marked]  # identical answers that have the same mark, and so are marked as one
_BLANK = "blank"


class Outdated(Exception):
    """`grade` has entered something since the answers were read."""


@dataclass(slots=True)
class _Known:
    student: str
    stamp: str | None
    text: str
    wording: str  # a digest; empty if only a person can say that another answer is the same
    rest: str | None = None  # a digest of outputs and other writing, once it is needed


class Answers:
    """Holds what the results say. Marks are read from the gradebook each time."""

    def __init__(self, course: Course, cell: GradedCell) -> None:
        self.course, self.cell = course, cell
        self.known: dict[str, _Known] = {}  # by submitted notebook
        self.left_out: set[str] = set()  # unreadable, withdrawn, or being graded
        self.groups: dict[str, list[str]] = {}  # identical answers by their key, in order
        self.keys: dict[str, str] = {}  # by submitted notebook

    def refresh(self, db: Session) -> None:
        """Reads only the results that are new."""
        self._read_lesson()
        submitters, entered = set(self.course.students(self.cell.lesson)), stamps(db, self.cell.id)
        known = {}
        for submitted, (student, recorded) in sorted(entered.items(), key=lambda row: row[1][0]):
            old = self.known.get(submitted)
            if student not in submitters:
                continue
            if old and old.stamp == recorded:
                known[submitted] = old
            elif result := self._result(student, recorded):
                known[submitted] = self._known(result, recorded)
        self.left_out = entered.keys() - known.keys()
        if known != self.known:
            self.known = known
            self._group()

    def _read_lesson(self) -> None:
        course, cell = self.course, self.cell
        question = questions_of(course, cell.lesson).get((cell.notebook, cell.name))
        release = release_of(course, cell.lesson)
        if question is None or release is None or cell.notebook not in release.notebooks:
            raise Problem(f"The lesson has changed. Run `purrceptron build {cell.lesson}` first.")
        self.question: Question = question
        self.released = release.notebooks[cell.notebook]["cells"]
        self.digests = Digests(course, cell.lesson)

    def _result(self, student: str, recorded: str | None) -> Result | None:
        result = read_result(self.course.autograded(student, self.cell.lesson))
        is_entered = result is not None and stamp(result) == recorded
        return result if result and is_entered and result.status == "graded" else None

    def _known(self, result: Result, recorded: str | None) -> _Known:
        notebook, name = self.cell.notebook, self.cell.name
        answer = next((a for a in result.answers if (a.notebook, a.cell) == (notebook, name)), None)
        text = answer.text if answer else ""
        if self.question.is_task:
            text = "\n".join(each.source for each in self.work_of(result).own)
        if name in result.held.get(notebook, []):
            wording = ""
        elif answer.blank if answer else notebook in result.missing:
            wording = _BLANK
        elif not answer or not text or has_picture(text):
            wording = ""
        else:
            lines = [line.rstrip() for line in text.split("\n")]
            wording = digest(
                [lines if self.question.is_code else text.split(), result.others_digest]
            )
        return _Known(result.student, recorded, text, wording)

    def _group(self) -> None:
        alike, groups = defaultdict(list), defaultdict(list)
        for submitted, each in self.known.items():
            alike[each.wording or submitted].append(submitted)
        for wording, members in alike.items():
            rests = [self._rest(m) if members[1:] and wording != _BLANK else "" for m in members]
            for submitted, rest in zip(members, rests, strict=True):
                # The first keeps its key when others join, and so does any claim on it.
                groups[wording if rest == rests[0] else digest([wording, rest])].append(submitted)
        keys = [key for key in groups if key != _BLANK]
        texts = [self.known[groups[key][0]].text for key in keys]
        order = [keys[n] for n in in_a_row(texts, self.question.model)]
        self.groups = {key: groups[key] for key in [*order, _BLANK] if key in groups}
        self.keys = {each: key for key, members in self.groups.items() for each in members}

    def _rest(self, submitted: str) -> str:
        known = self.known[submitted]
        if known.rest is None:
            if not (result := self._result(known.student, known.stamp)):
                return submitted
            work = self.work_of(result)
            cells = [(each.source, each.outputs) for each in work.elsewhere]
            is_unique = any(has_picture(each.source) for each in work.elsewhere)
            outputs = [each.outputs for each in work.own]
            known.rest = submitted if is_unique else digest([outputs, cells])
        return known.rest

    def work_of(self, result: Result) -> Answered:
        cell = self.cell
        return answered(self.course, result, cell.notebook, cell.name, self.question, self.released)

    def result_of(self, marked: Marked) -> Result:
        if result := self._result(marked.student, marked.stamp):
            return result
        self.known[marked.submitted].stamp = None  # so that a refresh reads it again
        raise Outdated

    def piles(self, db: Session, key: str) -> list[Pile]:
        by_mark = defaultdict(list)
        for each in read_marked(db, self.cell, self.groups[key]):
            if each.stamp != self.known[each.submitted].stamp:
                raise Outdated
            by_mark[each.decision, each.is_pending].append(each)
        if not by_mark:
            raise Outdated
        return list(by_mark.values())

    def next_free(self, waiting: Collection[str], taken: Collection[str], after: str) -> str | None:
        """The key of the next answer to mark, going round. `after` comes last."""
        due = {self.keys[each] for each in waiting if each in self.keys}
        keys = list(self.groups)
        start = keys.index(after) + 1 if after in self.groups else 0
        ahead = [key for key in keys[start:] + keys[:start] if key in due or key in taken]
        if not taken or (after and ahead and ahead[0] not in taken):
            return next(iter(ahead), None)
        # Far from the other markers, so that each has similar answers in a row.
        runs = [list(run) for is_taken, run in groupby(ahead, taken.__contains__) if not is_taken]
        longest = max(runs, key=len, default=[])
        return longest[len(longest) // 2] if longest else None
