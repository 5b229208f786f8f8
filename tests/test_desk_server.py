"""The marking desk as a real server: what guards it, and two markers in Chromium."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from lms_files import purrceptron
from making import SMALL, code, small_work, submit, text, with_cells
from markers import TOKEN, Marker, Server, exported, grade_of, hand_in
from playwright.sync_api import expect, sync_playwright

from purrceptron.course import Course
from purrceptron.gradebook import open_gradebook

CHROMIUM = shutil.which("chromium")
WITH_TOKEN = {"Authorization": f"token {TOKEN}"}
STUDENTS = [f"s{number}" for number in range(8)]
TWIN = {"s8": "s0"}


def scripts(elsewhere):
    """`elsewhere` is an address on the desk's own server, which nothing may ask for."""
    return (
        "</pre></textarea></script>'\"><script>window.ran = 1</script>"
        f"<img src=x onerror='window.ran = 1'><svg onload='window.ran = 1'></svg>"
        f"<iframe src='{elsewhere}'></iframe><style>@import '{elsewhere}'</style>\n\n"
        f"![p]({elsewhere}) [l](javascript:window.ran=1) <a href='{elsewhere}' id=desk>a</a> "
        "$\\href{javascript:window.ran=1}{x}$ {{ 6 * 7 }}"
    )


@pytest.fixture(scope="module")
def graded(built_small, tmp_path_factory):
    course = Course(shutil.copytree(built_small, tmp_path_factory.mktemp("served") / "course"))
    for student in [*STUDENTS, *TWIN]:
        hand_in(course, student, f"The answer of {TWIN.get(student, student)}.")
    hand_in(course, "held", "The answer of held.", average="def average(x):\n    return 0")
    submit(course.root, "held", b"def average(x):\n    return x.mean()\n", SMALL, "mine.py")
    purrceptron(course, "grade")
    return course


@pytest.fixture(scope="module")
def guarded(graded, tmp_path_factory):
    """A server whose tests leave the class of `graded` unmarked."""
    course = Course(shutil.copytree(graded.root, tmp_path_factory.mktemp("guarded") / "course"))
    server = Server(course)
    yield server
    server.kill()


@pytest.fixture
def served(graded, tmp_path):
    """served(*options) starts a server on a copy of the class."""
    course, servers = Course(shutil.copytree(graded.root, tmp_path / "course")), []

    def start(*options, **more):
        servers.append(Server(course, *options, **more))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


def a_mark(course, student="s1"):
    marker = Marker(course)
    marker.open(student)
    seen, was = marker.answer["seen"], marker.answer["decision"]
    return {"cell": marker.cell, "seen": seen, "was": was, "wanted": {"score": 5}, "marker": "m"}


def test_every_route_needs_the_token_and_every_write_our_origin(guarded):
    marker, mark = Marker(guarded.course), a_mark(guarded.course)
    query = f"?lesson={SMALL}&cell={marker.cell}&id={marker.ids('held')[0]}&name=mine.py"
    pages = ["" if name == "home" else name for name in [*marker.desk.pages, "file"]]
    for path in (f"/purrceptron/{name}{query}" for name in pages):
        assert guarded.request(path, **WITH_TOKEN).status == 200
        for refused in (guarded.request(path), guarded.request(f"{path}&token=wrong")):
            assert (refused.status, refused.read()) == (302, b"")
            assert refused.headers["Location"].startswith("/login")
    elsewhere = "http://127.0.0.1:1"
    cookie = guarded.request(f"/purrceptron/?token={TOKEN}").headers.get_all("Set-Cookie")
    cookie = "; ".join(each.partition(";")[0] for each in cookie)
    logged_in = {"Cookie": cookie, "X_XSRFToken": re.search(r"_xsrf=([^;]+)", cookie)[1]}
    for path in (f"/purrceptron/api/{name}" for name in marker.desk.actions):
        for headers in (
            {},
            {"Cookie": cookie},
            {**logged_in, "Origin": elsewhere},
            {**WITH_TOKEN, "Origin": elsewhere},
            {**WITH_TOKEN, "Origin": "null"},
            {**WITH_TOKEN, "Sec_Fetch_Site": "same-site"},
        ):
            assert guarded.request(path, mark, **headers).status in (403, 404), (path, headers)
    assert grade_of(guarded.course, "s1")["manual_score"] is None
    save = "/purrceptron/api/save"
    assert guarded.request(save, mark, **logged_in, Origin=guarded.url).status == 200
    assert grade_of(guarded.course, "s1")["manual_score"] == 5
    for body in (b"{", b"[]", b'{"seen": 1}'):
        assert guarded.request(save, body, **WITH_TOKEN).status == 400


def test_mark_serves_the_desk_alone_and_on_loopback(guarded):
    listening = psutil.Process(guarded.process.pid).net_connections()
    assert {each.laddr.ip for each in listening if each.status == "LISTEN"} == {"127.0.0.1"}
    for path in ("/api/contents", "/api/kernels", "/api/terminals", "/files/gradebook.db", "/lab"):
        assert guarded.request(path, **WITH_TOKEN).status == 404


ON_A_HUB = """
import sys
from jupyter_server.auth import IdentityProvider, User
from jupyter_server.serverapp import ServerApp

class Hub(IdentityProvider):
    def generate_anonymous_user(self, handler):
        return User("tutor-2")

server = ServerApp.instance(identity_provider_class=Hub)
server.initialize(sys.argv[1:], find_extensions=False)
server.start()
"""


def test_as_an_extension_it_takes_the_markers_name_from_the_login(served):
    options = "--allow-root --ip=127.0.0.1 --ServerApp.base_url=/user/tutor-2/"
    options += " --ServerApp.jpserver_extensions=purrceptron.pages.desk=True"
    server = served(*options.split(), code=ON_A_HUB)
    path = "/user/tutor-2/purrceptron/api/save"
    assert server.request(path, a_mark(server.course)).status == 403
    assert server.request(path, a_mark(server.course), **WITH_TOKEN).status == 200
    marker = Marker(server.course)
    marker.open("s1")
    assert marker.answer["marker"] == "tutor-2"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)
    expect.set_options(timeout=5_000)


class Keyboard:
    """One marker's browser. Nothing here touches the mouse."""

    def __init__(self, browser, server, name):
        self.page, self.errors, self.requests = browser.new_page(), [], []
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(f"{server.url}/?token={TOKEN}")
        self.follow("Enter")
        self.page.wait_for_selector("#who[open]")
        self.type(name, "Enter")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            expect(self.page.locator("[aria-busy=true], #saved:text('Saving')")).to_have_count(0)

    def type(self, words, *keys):
        self.page.keyboard.type(words)
        self.press(*keys)

    def follow(self, key):
        with self.page.expect_navigation():
            self.page.keyboard.press(key)

    def student(self):
        found = re.search(r"answer of (\w+)", self.page.inner_text("#paper"))
        return found and found[1]

    def saved(self):
        """The score, once the page says that it is saved."""
        expect(self.page.locator("#saved")).to_have_text("Saved")
        return float(self.page.input_value("#score"))


@contextmanager
def grading(course):
    with subprocess.Popen(["purrceptron", "grade", "--force"], cwd=course.root) as process:
        yield
    assert process.returncode == 0


@pytest.mark.slow
def test_two_markers_a_changed_item_a_release_and_a_killed_server(served, browser):
    server = served()
    course, shown = server.course, {}  # each student's keys, and the score that was shown as saved
    first, second = Keyboard(browser, server, "First"), Keyboard(browser, server, "Second")

    def mark(marker, *keys):
        assert first.student() != second.student()
        assert marker.student() not in shown
        marker.press(*keys)
        shown[marker.student()] = marker.saved()
        marker.press("Enter")

    with grading(course):
        first.press("a")
        first.type("-1 Too *vague*", "Enter")
        vague = {first.student()}
        mark(first)
        second.press("c")
        second.type("Well put.", "Escape")
        mark(second, "f")
        vague |= {first.student(), second.student()}
        undone = first.student()
        mark(first, "s")
        first.press("z")
        assert (first.student(), first.page.inner_text("#saved")) == (undone, "Not marked")
        del shown[undone]
        mark(first, "1")
        first.press("ArrowLeft")
        assert (first.student(), first.saved()) == (undone, 4)
        first.press("Enter")
        mark(second, "f", "z", "1")
    assert sorted(shown.values()) == [4, 4, 4, 5]

    second.press("m", "1")
    second.type("-2.5", "Enter")
    expect(second.page.locator("#toast")).to_contain_text("Saved")
    shown |= dict.fromkeys(vague, 2.5)

    def require_the_export_to_agree(of_held):
        grades = exported(course)
        assert grades.pop("held") == of_held
        for student, grade in grades.items():
            mark = shown.get(TWIN.get(student, student))
            assert grade == ("unmarked" if mark is None else 10 + mark), student

    server.kill()
    first.press("f")
    second.press("g")
    second.type("3", "Enter", "c")
    second.type("Typed while it was down.", "Control+Enter")
    for marker in (first, second):
        expect(marker.page.locator("#trouble")).to_contain_text("Not saved yet")
        expect(marker.page.locator("#saved")).to_have_text("Not saved")
    require_the_export_to_agree("needs_review")

    # One marker waits. The other gives up, and comes back later.
    address, waiting = second.page.url, second.student()
    second.page.once("dialog", lambda dialog: dialog.accept())
    second.page.goto("about:blank")
    server.start(token="each-start-makes-a-new-one")
    second.page.goto(address)
    expect(second.page.locator("#comment")).to_have_value("Typed while it was down.")
    assert (first.saved(), second.saved(), second.student()) == (5, 3, waiting)
    second.press("Escape")
    mark(first)
    mark(second)

    # Formgrader gets there first. Neither mark is lost unseen.
    crossed = first.student()
    with open_gradebook(course) as book:
        grade = book.find_grade("why", SMALL, SMALL, crossed)
        grade.manual_score, grade.needs_manual_grade = 1, False
        book.db.commit()
    first.press("1")
    expect(first.page.locator("#trouble")).to_contain_text("Yours was: 2.5 points")
    first.press("Enter")
    assert (first.student(), first.page.input_value("#score")) == (crossed, "1")
    mark(first, "m")
    for marker in (first, second, first):
        marker.press("Enter")
        while marker.student():
            mark(marker, "g", "2", "Enter")
    expect(first.page.locator("#done")).to_contain_text("Every answer is marked")

    first.follow("l")
    first.follow("Enter")
    expect(first.page.locator("#summary")).to_contain_text("also written in mine.py")
    first.press("ArrowDown", "ArrowDown", "Enter")
    expect(first.page.locator("#files")).to_contain_text("x.mean()")
    first.press(*["ArrowDown"] * 4)
    first.type("1.5", "Enter")
    expect(first.page.locator("#mark-2 .pill")).to_have_text("1.5 / 6")
    first.press("Escape", "r", "r")
    expect(first.page.locator("#total")).to_have_text(f"{1.5 + shown['held']:g} of 15 points")
    first.follow("l")
    expect(first.page.locator("#everyone b")).to_have_count(10)
    first.type("/S3")
    expect(first.page.locator("#everyone a")).to_contain_text([f"s3{10 + shown['s3']:g} / 15"])
    first.follow("Enter")
    expect(first.page.locator("h1 .name")).to_have_text("s3")

    server.kill()
    assert shown.keys() == {*STUDENTS, "held"}
    require_the_export_to_agree(1.5 + shown["held"])
    assert first.errors == second.errors == []


@pytest.mark.slow
def test_a_submission_full_of_scripts_runs_none_and_loads_nothing(guarded, browser):
    course, student = guarded.course, "<img src=x onerror=ran=1>"
    bad = scripts(f"{guarded.url}/elsewhere")
    raising = f"def average(x):\n    raise ValueError({bad!r})"
    work = with_cells(small_work(course.root, why=bad, average=raising), text(bad), above="setup")
    submit(course.root, student, with_cells(work, code(bad)), SMALL)
    for name in ("page.html", "picture.svg", "\"'><img src=x onerror=ran=1>.py"):
        submit(course.root, student, f"def average(x): {bad}".encode(), SMALL, name)
    purrceptron(course, "grade")
    marker = Keyboard(browser, guarded, "<img src=x onerror=ran=1>")
    page, blocked = marker.page, []
    page.on("console", lambda message: blocked.append(message.text))

    def require_inert(words):
        expect(page.locator("main")).to_contain_text(words)
        assert page.evaluate("window.ran") is None
        assert not page.locator("main :is(script, iframe, svg, style, [onerror], img)").count()

    while "window.ran" not in page.inner_text("#paper"):
        marker.press("Enter")
    assert student not in page.inner_text("body").replace(page.inner_text("#marker"), "", 1)
    marker.press("n", "b", "a")
    page.keyboard.type("1 ")
    page.keyboard.insert_text(bad)
    marker.press("Enter", "c")
    page.keyboard.insert_text(bad)
    marker.press("Escape")
    assert marker.saved() == 1
    require_inert(student)
    marker.follow("v")
    for summary in page.locator("#files summary").all():
        summary.press("Enter")
    expect(page.locator(".preview:not(:empty)")).to_have_count(4)
    marker.press("e")
    require_inert("Visible case 1")
    download = page.request.get(page.locator("[data-file='page.html'] a").evaluate("a => a.href"))
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"].startswith("attachment")
    marker.follow("l")
    require_inert("onerror=ran=1>.py")
    expect(page.locator("#everyone")).to_contain_text(student)

    # Nothing even tried, so the policy is a second line of defence. It does hold.
    assert blocked == marker.errors == []
    assert all(url.startswith(f"{guarded.url}/") for url in marker.requests)
    assert not [url for url in marker.requests if re.search(r"/(elsewhere|x)$", url)]
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate("document.body.innerHTML = `<svg onload='window.ran = 1'></svg><img src=x>`")
    assert page.evaluate("window.ran") is None
