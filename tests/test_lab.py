"""The student's workspace, and real JupyterLab in Chromium."""

import json

import pytest
from lab import lab_page, needs_chromium
from making import L2, LESSONS, solved, wait_until
from playwright.sync_api import expect

from purrceptron.build.copies import fill_workspace

L4 = LESSONS[3]


def test_work_is_never_overwritten_and_untouched_files_are_renewed(course, run):
    workspace = course / "workspace"
    fill_workspace(workspace, course)
    mine = workspace / L2 / f"{L2}.ipynb"
    mine.write_text(json.dumps(solved()))
    with (course / "release" / L2 / "figures.py").open("a") as file:
        file.write("\n\n")
    assert fill_workspace(workspace, course) == [f"Updated {L2}."]
    assert json.loads(mine.read_text()) == solved()
    assert (workspace / L2 / "figures.py").read_text().endswith("\n\n\n")

    for folder in (course, workspace):
        progress = json.loads(run("check", "--json", cwd=folder, expect=1).stdout)
        scores = {each["assignment"]: each["score"] for each in progress}
        assert scores == {**dict.fromkeys(LESSONS, 0), L2: 95}
    assert "95 of 95" in run("check", cwd=workspace / L2, expect=0).stdout


GO_TO = """async name => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = notebook.widgets.findIndex(
        cell => cell.model.getMetadata('nbgrader')?.grade_id == name);
    await notebook.scrollToItem(notebook.activeCellIndex, 'center');
}"""


class Student:
    def __init__(self, page):
        self.page = page

    def wait_for_kernel(self, notebook):
        self.page.wait_for_function(
            f"""(w = jupyterapp.shell.currentWidget, w?.title.label == '{notebook}.ipynb'
                && w.sessionContext.session?.kernel?.status == 'idle')"""
        )

    def run(self, *names):
        """Each to its end, since a kernel drops the cells that wait behind one that fails."""
        for name in names:
            self.page.evaluate(GO_TO, name)
            self.page.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => {})")

    def answer(self, line):
        self.page.evaluate(GO_TO, "sigmoid")
        self.page.locator(".jp-Cell.jp-mod-active .cm-line").locator("visible=true").first.click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.type(f"def sigmoid(z): return {line}")
        self.run("sigmoid", "test_sigmoid")

    def card(self, words):
        card = self.page.locator(".jp-RenderedHTMLCommon", has_text=words)
        card.wait_for()
        return card


@pytest.mark.slow
@needs_chromium
def test_a_student_meets_a_mistake_a_syntax_error_a_restart_and_a_skipped_cell(tmp_path):
    with lab_page(tmp_path) as page:
        student = Student(page)
        page.get_by_role("heading", name="Welcome to").wait_for()
        page.locator(f"a[href*='{L2}.ipynb']").click()
        student.wait_for_kernel(L2)

        student.run("setup")
        student.answer("1 / (1 + np.exp(z))")
        card = student.card("sigmoid: not right yet")
        expect(card).to_contain_text("sign")
        expect(card.locator("mark")).to_contain_text("np.exp(z)")
        student.answer("1 / (1 + np.exp(-z))")
        student.card("sigmoid: passed")
        student.answer("1 / (1 + np.exp(-z)) +")
        student.card("is not valid Python")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        student.run("setup", "test_sigmoid")
        student.card("run the cell that holds it")

        # After Run All has stopped, the failing check is in view.
        student.answer("z")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        stopped = page.locator(".jp-RenderedHTMLCommon", has_text=": not attempted")
        expect(stopped).to_be_in_viewport(timeout=90_000)

        # With the set-up run, a given cell that a right answer needs is skipped.
        (tmp_path / "mine" / L4 / "solved.ipynb").write_text(json.dumps(solved(L4)))
        page.evaluate(
            "path => void jupyterapp.commands.execute('docmanager:open', {path})",
            f"{L4}/solved.ipynb",
        )
        student.wait_for_kernel("solved")
        student.run("setup", "linear_forward", "linear_activation_forward")
        student.run("test_linear_activation_forward")
        skipped = student.card("has not been run since")
        expect(skipped).to_contain_text("The given cell that defines")

        page.evaluate("void jupyterapp.commands.execute('terminal:create-new')")
        page.locator(".xterm-screen").click()
        page.keyboard.type("purrceptron --help > help.txt\n")
        said = tmp_path / "mine" / "help.txt"
        wait_until(lambda: said.exists() and "Usage: purrceptron" in said.read_text())
