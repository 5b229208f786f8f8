"""Formgrader and our two pages in a real browser, with a submission that is full of scripts."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import sync_playwright
from test_pages import LESSON, QUESTION, command, path_of, submit

from purrceptron.build.copies import new_course
from purrceptron.grade.standing import standings
from purrceptron.gradebook import open_gradebook

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

SCRIPTS = "</pre></textarea></title><script>ran=1</script><img src=/bait onerror=ran=1>"
MARKDOWN = f"{SCRIPTS}\n\n![bait](/bait) [link](javascript:ran=1)\n\n<svg onload=ran=1>"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("formgrader") / "course")
    raises = f"def sigmoid(z):\n    raise ValueError({SCRIPTS!r})"
    submit(course, "s01", sigmoid=raises, **{QUESTION: MARKDOWN})
    path = course.submitted("s01", LESSON) / f"{LESSON}.ipynb"
    notebook = json.loads(path.read_bytes())
    data = {"text/html": SCRIPTS, "application/javascript": "ran=1"}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"] = [{"output_type": "display_data", "data": data, "metadata": {}}]
    for kind in ("markdown", "raw"):
        metadata = {"raw_mimetype": "text/html"}
        notebook["cells"].append(
            {"cell_type": kind, "metadata": metadata, "source": MARKDOWN + kind}
        )
    path.write_text(json.dumps(notebook))
    path.with_name("<img src=bait onerror=ran=1>.ipynb").write_text("damaged")
    command(course, "grade")
    with open_gradebook(course) as book:
        book.update_or_create_student("s01", first_name=SCRIPTS, last_name=SCRIPTS)
    return course


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        yield browser
        browser.close()


@pytest.fixture
def server(course, tmp_path):
    places = {f"JUPYTER_{kind}_DIR": str(tmp_path) for kind in ("RUNTIME", "CONFIG", "DATA")}
    options = ["--ip=127.0.0.1", "--port=0", "--allow-root", "--IdentityProvider.token=test"]
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyter_server", *options],
            cwd=course.root,
            env={**os.environ, **places},
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + 120
        while "is running at" not in (said := (tmp_path / "log").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.2)
        yield json.loads(next(tmp_path.glob("jpserver-*.json")).read_bytes())["url"]
    finally:
        process.terminate()
        process.wait()


def watched(browser, allowed, **options):
    """A tab, and all that it asks for. What does not start with `allowed` is never sent."""
    page, asked = browser.new_page(**options), []
    page.set_default_timeout(90_000)

    def gate(route):
        asked.append(route.request.url)
        return route.continue_() if route.request.url.startswith(allowed) else route.abort()

    page.route("**/*", gate)
    return page, asked


@pytest.mark.slow
def test_formgrader_saves_a_mark_and_runs_no_script(course, browser, server):
    page, asked = watched(browser, server)
    page.goto(f"{server}formgrader/manage_students?token=test")
    page.get_by_text(SCRIPTS).first.wait_for()
    assert page.evaluate("window.ran") is None
    page.goto(f"{server}formgrader/gradebook/{LESSON}/{LESSON}")
    page.get_by_text("Submission #1").click()
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")
    assert SCRIPTS in page.locator("a.name-shown").text_content()
    assert SCRIPTS in page.locator(f".nbgrader_cell:has(#{QUESTION})").inner_text()

    for field, value in ((f"#{QUESTION}", "4"), (f"#{QUESTION}-comment", "Nearly.")):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(field, value)
            page.locator(field).blur()
    assert page.evaluate("window.ran") is None
    assert not [url for url in asked if "bait" in url]
    assert not page.locator('a[href^="javascript:ran"]').count()
    page.close()
    (standing,) = standings(course, LESSON)
    assert (standing.total, standing.marks[-1].comment) == (89, "Nearly.")


@pytest.mark.parametrize("which", ["feedback", "report"])
def test_our_pages_are_inert_self_contained_and_fit_a_phone(course, browser, which):
    command(course, which)
    url = (path_of(course, "s01") if which == "feedback" else course.root / "report.html").as_uri()
    # Without the Content-Security-Policy, which is only the second line of defence.
    page, asked = watched(browser, url, bypass_csp=True, viewport={"width": 360, "height": 700})
    page.goto(url)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert SCRIPTS in page.locator("pre", has_text="raise ValueError").inner_text()
    assert SCRIPTS in page.locator("bdi").first.inner_text()
    assert page.evaluate("window.ran") is None
    assert asked == [url]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.close()

    page, _ = watched(browser, url)
    page.goto(url)
    page.evaluate("document.head.appendChild(document.createElement('script')).text = 'ran=1'")
    assert page.evaluate("window.ran") is None
    page.close()
