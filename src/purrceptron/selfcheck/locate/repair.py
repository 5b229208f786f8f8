"""Try single edits of the student's code. One that passes the cases proves its line and kind."""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from purrceptron.selfcheck.compare import Stage
from purrceptron.selfcheck.locate.candidates import Candidate, Evidence, candidates
from purrceptron.selfcheck.locate.cell import Cell
from purrceptron.selfcheck.locate.digests import digest_of_all, digests_in, is_telling
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.edits.editor import Edit
from purrceptron.selfcheck.locate.edits.kinds import Kind
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.trial import Outcome, Trial


@dataclass(frozen=True)
class Repair:
    cell: Cell  # before the edit
    statement: ast.stmt
    edit: Edit
    source: str  # the definitions, once edited
    evidence: Evidence
    is_further: bool  # the result goes wrong at a later stage
    mends: str = ""  # the part of the result that becomes right
    made: Evidence = Evidence.NONE  # what the value of its own statement says for it
    right_entries: int = 0  # of the result, in the case that is followed
    may_undo: bool = False  # it may only undo what is wrong with a variable that it reads

    @property
    def makes_a_new_value(self) -> bool:
        """One that right answers have, and this one had not."""
        return self.made >= Evidence.NEW_VALUE

    @property
    def is_strong(self) -> bool:
        is_further = self.is_further and self.edit.kind not in kinds.SKIPPING
        return self.evidence >= Evidence.NEW_VALUE or is_further


class Search:
    def __init__(self, traces: list[Trace], trial: Trial, again: Kind | None = None) -> None:
        """`again` is the kind of an edit that was made before, and may be needed here too."""

        # Some cases hide a fault, as when two sizes are equal or a factor is 0.
        def order(trace: Trace) -> tuple[Stage, int, bool, int]:
            is_example = trace.case == 0  # whose round numbers agree by chance
            effort = trial.check.efforts[trace.case]
            return trace.outcome.stage, -len(trace.doubted_lines), is_example, effort

        traces = sorted(traces, key=order)
        trace = self.trace = traces[0]
        self.trial, self.is_in_several_cases = trial, len(traces) > 1
        self.cases = [trace.case, *(each for each in trial.short if each != trace.case)]
        self.before = trial.outcome(trial.answer_in(trace.cell.edited(0, 0, "")), trace.case)
        self._candidates = candidates(traces, trial, again)
        self._leads: dict[tuple[int, int], Repair] = {}

    def run(self, steps: int) -> Repair | None:
        """Go on from where it stopped."""
        self.trial.allow(steps)
        if self.before.is_right:  # it fails only where it is graded, so every edit would pass
            return None
        for candidate in self._candidates:
            if candidate and (repair := self._tried(candidate)):
                return repair
            if self.trial.is_spent:
                break
        return None

    def leads(self) -> list[Repair]:
        """Edits that mend something, if not everything. The most promising is first."""
        return sorted(self._leads.values(), key=_promise, reverse=True)

    def _tried(self, candidate: Candidate) -> Repair | None:
        edit = candidate.edit
        source = self.trace.cell.edited(edit.start, edit.end, edit.text)
        if (answer := self.trial.answer_in(source)) is None:
            return None
        outcome = self.trial.outcome(answer, self.trace.case)
        evidence, mended = self._achieved(answer, outcome)
        most, is_further = max(evidence, candidate.evidence), outcome.is_further_than(self.before)
        if edit.kind in kinds.PLAIN_TO_SEE and self._changes(outcome):
            most = max(most, Evidence.NEW_VALUE)
        repair = Repair(
            self.trace.cell,
            candidate.statement,
            edit,
            source,
            most,
            is_further,
            mended,
            candidate.evidence,
            outcome.right_entries,
            edit.kind in kinds.UNDOING and bool(self.trace.doubts_above(candidate.statement)),
        )
        if evidence is Evidence.ALL_RIGHT:
            return repair
        is_a_lead = (most or is_further) and outcome.stage >= self.before.stage
        if is_a_lead and not candidate.is_neutral and not self._moves_a_step(candidate):
            self._keep(repair, outcome)
        return None

    def _moves_a_step(self, candidate: Candidate) -> bool:
        """It adds to a finished value what a later line should do, and gets wrong."""
        trace, statement = self.trace, candidate.statement
        event, known = trace.first_run_of(statement), trace.known
        if not (candidate.edit.is_addition and event and known and known.confirms(event.values)):
            return False
        is_finished = known.as_stored(event.values) and statement.lineno not in trace.doubted_lines
        return is_finished and candidate.evidence < Evidence.NAMED_VALUE and bool(trace.doubts)

    def _changes(self, outcome: Outcome) -> bool:
        return digests_in(outcome.got) != digests_in(self.before.got)

    def _achieved(self, answer: Any, outcome: Outcome) -> tuple[Evidence, str]:
        if outcome.is_right:
            if not all(self.trial.outcome(answer, case).is_right for case in self.cases[1:]):
                if is_telling(self.trial.expected[self.trace.case]):
                    return Evidence.RIGHT_CASE, ""
            elif self.trial.passes_long_cases(answer):
                return Evidence.ALL_RIGHT, ""
        if mended := self._mended(answer, outcome):
            return Evidence.RIGHT_PART, mended
        if self._has_more_entries(answer, outcome):
            return Evidence.RIGHT_ENTRIES, ""
        return Evidence.NONE, ""

    def _has_more_entries(self, answer: Any, outcome: Outcome) -> bool:
        """In this case and another, and fewer in none."""
        # A result without parts has no entries, though some of what it holds may be right.
        if self.before.stage < Stage.SHAPE or outcome.right_entries <= self.before.right_entries:
            return False
        gains = [
            self.trial.outcome(answer, case).right_entries - before
            for case, before in self._entries_before.items()
        ]
        return bool(gains) and min(gains) >= 0 and max(gains) > 0

    @cached_property
    def _entries_before(self) -> dict[int, int]:
        answer = self.trial.answer_in(self.trace.cell.edited(0, 0, ""))
        # The quickest cases are the smallest, and hide the most.
        return {
            case: self.trial.outcome(answer, case).right_entries for case in self.cases[1:][-2:]
        }

    def _mended(self, answer: Any, outcome: Outcome) -> str:
        """A part of the result that the edit makes right in every case, while it spoils none."""
        was, now = self.before.wrong, outcome.wrong
        if was is None or now is None or not now.keys() < was.keys():
            return ""
        if not outcome.misshapen <= self.before.misshapen:
            return ""
        # Labels and zeros may become right by chance, unless it was their shape that was wrong.
        telling = [
            label for label in was if is_telling(was[label]) or label in self.before.misshapen
        ]
        mended = [label for label in telling if label not in now]
        for case in self.cases[1:]:
            still = self.trial.outcome(answer, case).wrong if mended else None
            mended = [label for label in mended if still is not None and label not in still]
        return mended[0] if mended else ""

    def _keep(self, lead: Repair, outcome: Outcome) -> None:
        """Of edits to one statement that come to the same, the first is the plainest."""
        same = (lead.statement.lineno, digest_of_all([outcome.got, outcome.lines]))
        if same not in self._leads or lead.evidence > self._leads[same].evidence:
            self._leads[same] = lead
        if lead.evidence >= Evidence.NAMED_VALUE and lead.edit.kind not in kinds.REMOVING:
            self.trial.hurry()


def _promise(lead: Repair) -> tuple[float, int, bool]:
    is_avoiding = lead.edit.kind in kinds.AVOIDING or lead.may_undo
    return (
        lead.evidence + 3.5 * lead.is_further - 1.4 * is_avoiding,
        lead.right_entries,
        not lead.edit.is_addition,
    )
