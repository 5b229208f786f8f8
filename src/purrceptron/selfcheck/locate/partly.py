"""Where no edits pass all the cases: one that mends something. It is never said as certain."""

import ast

import numpy as np

from purrceptron.selfcheck.compare import Stage
from purrceptron.selfcheck.locate.candidates import Evidence
from purrceptron.selfcheck.locate.cell import Cell, targets_of
from purrceptron.selfcheck.locate.digests import is_telling
from purrceptron.selfcheck.locate.edits import kinds
from purrceptron.selfcheck.locate.location import Location
from purrceptron.selfcheck.locate.repair import Repair, Search
from purrceptron.selfcheck.locate.trace import Trace
from purrceptron.selfcheck.locate.tracer import Tracer
from purrceptron.selfcheck.locate.trial import Trial
from purrceptron.selfcheck.locate.values import zeros_read
from purrceptron.selfcheck.locate.wording import partly_located

_MOST_LEADS = 5
_OF_A_TEST = (kinds.OPERATOR, kinds.CONDITION)


def partly_mended(search: Search, tracer: Tracer) -> Location | None:
    trace = search.trace
    leads = [e for e in search.leads() if e.is_strong and not _makes_up_for_another(trace, e)]
    for place, lead in enumerate(leads):
        if _mends_the_result(lead) or _mends_a_variable(search, lead):
            return partly_located(lead)
        if place < _MOST_LEADS and _mends_what_follows(trace, lead, tracer):
            return partly_located(lead)
    better = _with_better_results(search, leads[:_MOST_LEADS])
    return partly_located(better) if better else None


def _makes_up_for_another(trace: Trace, lead: Repair) -> bool:
    """It undoes or avoids a wrong value, or changes a line that was right until another erred."""
    first = next((each for each in trace.run.events if each.statement is lead.statement), None)
    if not (first and trace.known):
        return False
    # One pass more than the caller asks for makes up for one that is lost in any way.
    is_a_count = isinstance(lead.statement, ast.For) and lead.edit.old in trace.run.events[0].before
    if lead.may_undo or (is_a_count and lead.edit.kind is kinds.INDEX):
        return True
    if lead.edit.kind is kinds.VARIABLE:
        given, old = trace.run.events[0].before, lead.edit.old
        value = (trace.first_run_of(lead.statement) or first).before.get(old)
        is_right_in_itself = trace.known.has(value) and (old in given or is_telling(value))
        if value is not None and not is_right_in_itself:
            return True
    arrays = [each for each in first.values or [] if isinstance(each, np.ndarray)]
    was_right = bool(arrays) and trace.known.as_stored(arrays)
    return was_right and lead.statement.lineno in trace.doubted_lines


def _mends_the_result(lead: Repair) -> bool:
    """A part of it, or some of its numbers."""
    if lead.mends and lead.edit.kind not in (*kinds.REMOVING, kinds.TARGET):
        return True
    # Some entries may become right by chance.
    return lead.makes_a_new_value and (bool(lead.mends) or lead.evidence is Evidence.RIGHT_ENTRIES)


def _mends_a_variable(search: Search, lead: Repair) -> bool:
    """In several cases, it now holds what the master's of that name does."""
    is_named = lead.made is Evidence.NAMED_VALUE and search.is_in_several_cases
    return is_named and not _reads_zeros(search.trace, lead.statement)


def _mends_what_follows(trace: Trace, lead: Repair, tracer: Tracer) -> bool:
    """Its own right value is not enough, as a later line may have made that of the old one."""
    line = lead.statement.lineno
    if lead.made < Evidence.STORED_VALUE or _reads_zeros(trace, lead.statement):
        return False
    # Below a wrong value, an edit that gives a right one has only made up for it.
    if lead.edit.kind in kinds.AVOIDING or any(each < line for each in trace.doubted_lines):
        return False
    if (trace.has_raised and lead.is_further) or _is_the_last_word(lead):
        return not lead.edit.is_addition
    [after] = tracer.follow(Cell(lead.source), [trace.case], count=1)
    return not after.has_raised and bool(trace.doubted_lines - after.doubted_lines - {line})


def _is_the_last_word(lead: Repair) -> bool:
    """On a variable that is returned as it stands."""
    targets = [ast.unparse(each) for each in targets_of(lead.statement)]
    returned, later = set[str](), set[str]()
    for each in (each for each in lead.cell.statements if each.lineno > lead.statement.lineno):
        later.update(map(ast.unparse, targets_of(each)))
        if isinstance(each, ast.Return) and each.value:
            returned.update(map(ast.unparse, getattr(each.value, "elts", [each.value])))
    is_returned = any(each.partition("[")[0] in returned for each in targets)
    return is_returned and later.isdisjoint(targets)


def _reads_zeros(trace: Trace, statement: ast.stmt) -> bool:
    """They make many edits agree. But a total may start from them."""
    event = trace.first_run_of(statement)
    zeros = zeros_read(event) if event else []
    return bool(zeros) and zeros != [ast.unparse(each) for each in targets_of(statement)]


def _with_better_results(search: Search, leads: list[Repair]) -> Repair | None:
    """One with which more cases pass, or the only one that gives results of the right form."""
    trial = search.trial
    # Any edit of a condition may send a case down the branch that suits it.
    leads = [e for e in leads if e.edit.kind not in kinds.AVOIDING or _is_a_slip(e)]
    leads = [each for each in leads if not _reverses_a_test(each)]
    if not leads:
        return None
    before = _stages(trial, search.trace.cell.edited(0, 0, ""))
    after = [(lead, _stages(trial, lead.source)) for lead in leads]
    for lead, stages in after:
        is_fair = lead.edit.kind not in kinds.AVOIDING
        if (
            is_fair
            and _passes_more(trial, before, stages)
            and not _reads_zeros(search.trace, lead.statement)
        ):
            return lead
    formed = [lead for lead, stages in after if min(stages.values()) >= Stage.VALUE]
    # A shape can be mended in several places, and then nothing says which is at fault.
    is_one_place = len({each.statement for each in formed}) == 1
    if not (is_one_place and min(before.values()) < Stage.VALUE and _is_a_slip(formed[0])):
        return None
    # Any code stops raising once the line that raised is no longer reached.
    is_skipped = _changes_what_runs(formed[0]) and min(before.values()) is Stage.ERROR
    return None if is_skipped else formed[0]


def _changes_what_runs(lead: Repair) -> bool:
    is_a_head = isinstance(lead.statement, ast.For | ast.While | ast.If)
    return is_a_head or lead.edit.kind is kinds.INDENTATION


def _stages(trial: Trial, source: str) -> dict[int, Stage]:
    answer = trial.answer_in(source)
    return {case: trial.outcome(answer, case).stage for case in trial.short}


def _passes_more(trial: Trial, before: dict[int, Stage], after: dict[int, Stage]) -> bool:
    """One case may pass by chance, and so may two whose results are whole numbers."""
    gained = [case for case in before if before[case] < after[case] == Stage.RIGHT]
    is_no_worse = all(after[case] >= before[case] for case in before)
    return (
        is_no_worse and sum(1.5 if is_telling(trial.expected[case]) else 1 for case in gained) >= 3
    )


def _reverses_a_test(lead: Repair) -> bool:
    return isinstance(lead.statement, ast.If) and lead.edit.old in ("==", "!=")


def _is_a_slip(lead: Repair) -> bool:
    """Most edits can give the right form and mean something else, as any scalar fits any shape."""
    is_a_bound = isinstance(lead.statement, ast.For) and lead.edit.kind is kinds.INDEX
    is_a_test = isinstance(lead.statement, ast.If | ast.While) and lead.edit.kind in _OF_A_TEST
    return is_a_bound or is_a_test or lead.edit.kind in kinds.OF_THE_FORM
