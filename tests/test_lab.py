"""The student's workspace, and real JupyterLab in Chromium."""

import json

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


@needs_chromium
def test_a_student_meets_a_mistake_a_syntax_error_a_restart_and_a_skipped_cell(tmp_path):
    with lab_page(tmp_path) as page:
        expect(page.get_by_role("heading", name="Welcome to")).to_be_visible(timeout=90_000)
        page.locator(f"a[href*='{L2}.ipynb']").click()

        def wait_for_kernel(name):
            page.wait_for_function(
                f"""(w = jupyterapp.shell.currentWidget, w?.title.label == '{name}.ipynb'
                    && w.sessionContext.session?.kernel?.status == 'idle')"""
            )

        wait_for_kernel(L2)

        def go_to(name):
            page.evaluate(
                """async name => {
                    const notebook = jupyterapp.shell.currentWidget.content;
                    notebook.activeCellIndex = notebook.widgets.findIndex(
                        cell => cell.model.getMetadata('nbgrader')?.grade_id == name);
                    await notebook.scrollToItem(notebook.activeCellIndex, 'center');
                }""",
                name,
            )
            page.locator(".jp-Cell.jp-mod-active .cm-line").locator("visible=true").first.click()

        def answer(line):
            go_to("sigmoid")
            page.keyboard.press("Control+A")
            page.keyboard.type(f"def sigmoid(z): return {line}")
            page.keyboard.press("Shift+Enter")
            go_to("test_sigmoid")
            page.keyboard.press("Control+Enter")

        go_to("setup")
        page.keyboard.press("Shift+Enter")
        answer("1 / (1 + np.exp(z))")
        card = page.locator(".jp-RenderedHTMLCommon", has_text="sigmoid: not right yet")
        expect(card).to_contain_text("sign", timeout=90_000)
        expect(card.locator("mark")).to_contain_text("np.exp(z)")
        answer("1 / (1 + np.exp(-z))")
        expect(page.get_by_text("sigmoid: passed")).to_be_visible(timeout=90_000)
        answer("1 / (1 + np.exp(-z)) +")
        expect(page.get_by_text("is not valid Python")).to_be_visible(timeout=90_000)

        def restart():
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")

        restart()
        go_to("setup")
        page.keyboard.press("Shift+Enter")
        go_to("test_sigmoid")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("run the cell that holds it")).to_be_visible(timeout=90_000)

        # After Run All has stopped, the failing check is in view.
        answer("z")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        stopped = page.locator(".jp-RenderedHTMLCommon", has_text=": not attempted")
        expect(stopped).to_be_in_viewport(timeout=30_000)

        # With the set-up run, a given cell that a right answer needs is skipped.
        (tmp_path / "mine" / L4 / "solved.ipynb").write_text(json.dumps(solved(L4)))
        page.evaluate(
            "path => void jupyterapp.commands.execute('docmanager:open', {path})",
            f"{L4}/solved.ipynb",
        )
        wait_for_kernel("solved")
        for name in ("setup", "linear_forward", "linear_activation_forward"):
            go_to(name)
            page.keyboard.press("Control+Enter")
        go_to("test_linear_activation_forward")
        page.keyboard.press("Control+Enter")
        skipped = page.locator(".jp-RenderedHTMLCommon", has_text="has not been run since")
        expect(skipped).to_contain_text("The given cell that defines", timeout=90_000)

        page.evaluate("void jupyterapp.commands.execute('terminal:create-new')")
        page.locator(".xterm-screen").click()
        page.keyboard.type("purrceptron --help > help.txt\n")
        said = tmp_path / "mine" / "help.txt"
        wait_until(lambda: said.exists() and "Usage: purrceptron" in said.read_text())
