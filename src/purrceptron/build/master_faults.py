"""What the master's own run shows: tests that it fails, and what confinement denies it."""

from dataclasses import dataclass, field

from purrceptron.build.audit import WAIVER, is_waived
from purrceptron.course.cells import Cell, grade_id, role
from purrceptron.course.master import Master
from purrceptron.grade.judge import Judgement
from purrceptron.run.kernel import GRANTS, CellRun
from purrceptron.selfcheck.crash import Crash
from purrceptron.selfcheck.lesson import Lesson


@dataclass
class MasterFaults:
    master: Master
    lesson: Lesson
    is_strict: bool  # then a master that fails is not released
    faults: list[str] = field(default_factory=list)  # these stop the release
    notes: list[str] = field(default_factory=list)
    unproved: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)

    def add(self, judged: Judgement) -> None:
        """One notebook's."""
        notebook = judged.work.notebook
        cells = self.master.notebooks[notebook]["cells"]
        waived = {grade_id(cell) for cell in cells if is_waived(cell)}
        tests = [test for each in self.lesson.exercises_of(notebook) for test in each.tests]
        failed = [test for test in tests if not judged.tests[test.id].verdict.passed]
        costly = [test for test in failed if test.points and test.id not in waived]
        if self._add_denials(judged, bool(costly)):
            return
        for test in failed:
            label = self.lesson.label(notebook, test.id)
            said = f"The master fails the test {label}. {judged.tests[test.id].verdict.message}"
            self.unproved.append(label)
            if test not in costly:
                self.notes.append(said)
            elif self.is_strict:
                self.faults.append(f"{said} Mend one of them, or give the test the tag {WAIVER}.")
            elif self._lacks_a_solution(notebook, cells, test.id):
                self.notes.append(f"{said} It has no solution, so the test is taken on trust.")
            else:
                self.doubted.append(label)
                self.notes.append(
                    f"{said} Work that fails it is held for review, until you mend it or give it "
                    f"the tag {WAIVER}."
                )

    def _add_denials(self, judged: Judgement, loses_points: bool) -> bool:
        """True if the master cannot do without something that it is denied."""
        crashes = [CellRun(each.verdict.crash) for each in judged.tests.values()]
        runs = [*judged.findings.cells.values(), *crashes]
        # A command that is left out raises nothing, but the file that it makes is then missing.
        missing = ("FileNotFoundError", "ModuleNotFoundError")
        lacks_a_file = any(each.crash and each.crash.builtin in missing for each in runs)
        needs: dict[str, bool] = {}
        for ran in filter(_denial, runs):
            # A command's result is empty, on which a test might pass for everyone.
            is_needed = (
                "command" in ran.attempts or loses_points and bool(ran.crash or lacks_a_file)
            )
            needs[_denial(ran)] = needs.get(_denial(ran), False) or is_needed
        for denial, is_needed in needs.items():
            said = f"In {judged.work.notebook}.ipynb, the master {denial}"
            (self.faults if is_needed else self.notes).append(said)
        return any(needs.values())

    def _lacks_a_solution(self, notebook: str, cells: list[Cell], test: str) -> bool:
        """As when students hand in a module, or the answers above it were never written."""
        above = cells[: list(map(grade_id, cells)).index(test)]
        code = [cell for cell in above if cell["cell_type"] == "code"]
        answers = [cell for cell in code if role(cell) in ("solution", "answer")]
        stubs = {grade_id(c): c["source"].strip() for c in self.lesson.notebooks[notebook]["cells"]}
        return not answers or any(c["source"].strip() in ("", stubs[grade_id(c)]) for c in answers)


def _denial(ran: CellRun) -> str:
    if ran.attempts:
        what, setting = GRANTS[ran.attempts[0]]
        return f"tries to {what}, which is denied. To let it, set c.Purrceptron.{setting} = True."
    crash = ran.crash or Crash("", "")
    is_elsewhere = crash.builtin == "FileNotFoundError" and "../" in crash.text
    if is_elsewhere or (crash.builtin == "PermissionError" and "'/" in crash.text):
        return (
            f"needs a file outside its lesson ({crash.text}). Move it into the lesson or, if it is "
            "only read, list it in c.Purrceptron.readable."
        )
    if crash.builtin == "PermissionError":
        return (
            f"is denied something ({crash.text}). A lesson's modules can only be read, and so can "
            "its other files when they take more than c.Purrceptron.copy_mb. Processes and the "
            "network need c.Purrceptron.allow_processes and allow_network."
        )
    return ""
