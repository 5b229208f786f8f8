"""Why an ordinary test failed: the cells above it may say more than the test does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from purrceptron.course.cells import defined_in, sources
from purrceptron.course.statements import parse
from purrceptron.grade import doubts
from purrceptron.recover.steps import Step
from purrceptron.recover.work import Work
from purrceptron.run.kernel import CellRun
from purrceptron.selfcheck.diagnose.cause import crashed
from purrceptron.selfcheck.lesson import Exercise
from purrceptron.selfcheck.verdict import Verdict, invalid

UNTOUCHED = Verdict("not_attempted", "Not attempted: there is no code of yours in its cell.")


@dataclass(frozen=True)
class Causes:
    """What went wrong in the cells that a test depends on."""

    verdicts: list[Verdict]
    attempts: list[str]

    def added_to(self, verdict: Verdict) -> Verdict:
        if not self.verdicts:
            return verdict
        cause = self.verdicts[0]
        if verdict.crash and verdict.crash.undefined:
            needs = f"The test needs `{verdict.crash.undefined}`, which did not get defined."
            return replace(cause, message=f"{needs} {cause.message}", line=0)
        before = f"Before that, your cell did not run to its end. {cause.message}"
        return replace(verdict, message=f"{verdict.message} {before}")

    def doubt(self, verdict: Verdict, work: Work, master_passes: bool) -> str:
        every = [verdict, *self.verdicts]
        if master_passes:
            every = [each for each in every if not _lacks_own_module(each, work)]
        found = (doubts.from_surroundings(each, work, self.attempts) for each in every)
        return next(filter(None, found), "")


def causes_of(
    test: CellRun, exercise: Exercise, work: Work, cells: Mapping[Step, CellRun]
) -> Causes:
    """In the cells that should have made the name that the test missed, or else in its own."""
    troubled = {
        step: ran
        for step, ran in cells.items()
        if not step.test and (ran.crash or ran.stopped or ran.attempts)
    }
    name = test.crash.undefined if test.crash else ""
    related = [
        s for s in troubled if name and name in {*parse(s.source).binds, *defined_in(s.source)}
    ]
    if not related:
        own = work.solution_cells(exercise)
        related = [step for step in troubled if step.position in own]
    verdicts = [_cell_verdict(step.source, troubled[step]) for step in related]
    attempts = [attempt for step in related for attempt in troubled[step].attempts]
    return Causes(list(filter(None, verdicts)), [*test.attempts, *attempts])


def is_untouched(test: CellRun, exercise: Exercise, work: Work) -> bool:
    kind = test.crash.builtin if test.crash else ""
    if work.is_attempted(exercise):
        placed = work.alignment.placed
        code = "\n".join(placed[position].cell.source for position in work.solution_cells(exercise))
        return kind == "NotImplementedError" and "raise NotImplementedError" in code
    # The work may be in a module of the student's, or in a cell that they added.
    is_elsewhere = work.files or (work.changed_cells and kind in ("", "AssertionError"))
    return bool(exercise.cells) and not is_elsewhere


def _cell_verdict(source: str, ran: CellRun) -> Verdict | None:
    if ran.crash and ran.crash.builtin in ("SyntaxError", "IndentationError", "TabError"):
        return invalid(parse(source).error or str(ran.crash))
    return ran.stopped or (crashed(ran.crash) if ran.crash else None)


def _lacks_own_module(verdict: Verdict, work: Work) -> bool:
    """The lesson imports it and the master has it, so it is one that the student was to write."""
    missing = re.match(r"No module named '(\w+)'", verdict.crash.text if verdict.crash else "")
    given = "\n".join(sources(work.alignment.released, "test", "setup", "code"))
    return bool(missing and re.search(rf"\b(import|from) +{missing[1]}\b", given))
