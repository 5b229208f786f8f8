"""Time the marking desk in Chromium, on lesson 2 with a generated class.

python benchmarks/desk.py [STUDENTS]

One submission is graded. The others are copies of its result, each with its own written answer.
"""

import json
import os
import random
import secrets
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
from measuring import BIN, timed
from playwright.sync_api import Page, sync_playwright

from purrceptron import gradebook
from purrceptron.build.copies import new_course
from purrceptron.build.sample_answers import sample_answers
from purrceptron.build.samples import filled
from purrceptron.course import Course, write_atomically
from purrceptron.course.cells import grade_id, role
from purrceptron.course.master import read_master
from purrceptron.course.results import read_result
from purrceptron.grade.digests import Digests
from purrceptron.gradebook.book import Sessions
from purrceptron.gradebook.marked import Decision, find_cell, pending, read_marked
from purrceptron.gradebook.marking import give
from purrceptron.gradebook.rubric import read_rubric
from purrceptron.selfcheck.lesson import Lesson

LESSON, PRESSES, VISITS = "02_logistic_regression", 40, 5
# From a key to the frame in which the page has done what it asked.
WATCH = """addEventListener("keydown", (event) => {
    window.took = new Promise((resolve) => {
        const look = () => {
            const isBusy = document.querySelector("[aria-busy=true]")
                || document.querySelector("#saved").textContent == "Saving…";
            isBusy ? requestAnimationFrame(look) : resolve(performance.now() - event.timeStamp);
        };
        requestAnimationFrame(look);
    });
}, true)"""


def answers(model: str, count: int) -> list[str]:
    """About a tenth are identical with others. The rest end in a sentence of their own."""
    rng, samples = random.Random(0), [each.text for each in sample_answers(model, 72)]
    samples = [text for text in samples if text and "attachment:" not in text]
    words = " ".join(samples).replace("$", "").split()
    endings = [" ".join(rng.choices(words, k=15)) for _ in range(count)]
    return [
        rng.choice(samples[:5]) if rng.random() < 0.1 else f"{rng.choice(samples)} {ending}."
        for ending in endings
    ]


def make_class(folder: Path, count: int) -> Course:
    course = new_course(folder)
    timed(f"purrceptron build {LESSON}", folder)
    master, lesson = read_master(course, LESSON), Lesson.read(course.release(LESSON))
    (question,) = [cell for cell in master.cells if role(cell) == "answer"]
    work = filled(lesson, {**master.solutions, grade_id(question): "To be replaced."})
    write_atomically(course.submitted("s0", LESSON) / f"{LESSON}.ipynb", json.dumps(work))
    timed("purrceptron grade", folder)
    first, results = read_result(course.autograded("s0", LESSON)), []
    for number, text in enumerate(answers(question["source"], count - 1), 1):
        student = f"s{number}"
        for place in (course.submitted, course.autograded):
            place(student, LESSON).mkdir(parents=True)
            os.link(*(place(each, LESSON) / f"{LESSON}.ipynb" for each in ("s0", student)))
        result = replace(first, student=student, answers=[replace(first.answers[0], text=text)])
        stored = json.dumps({"format": 1, **vars(result)}, default=vars)
        (course.autograded(student, LESSON) / "results.json").write_text(stored)
        results.append((result, ""))
    with gradebook.open_gradebook(course) as book:
        gradebook.record(book, LESSON, results)
    digests = Digests(course, LESSON)  # as `grade` would leave them
    for student in course.students(LESSON):
        digests.of(student)
    digests.save()
    return course


def mark_the_rest(course: Course, cell_id: str, but: int) -> None:
    """With the rubric's first item."""
    with Sessions(course).open() as db:
        cell, item = find_cell(db, cell_id), read_rubric(db, cell_id).items[0]
        due = read_marked(db, cell, sorted(pending(db, cell_id))[but:])
        seen = {each.submitted: each.seen for each in due}
        give(db, cell, seen, Decision(), Decision(items=(item.id,)), "Benchmark")


@contextmanager
def serving(course: Course) -> Iterator[tuple[str, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, runtime = secrets.token_hex(), str(course.root.parent / "runtime")
    command = [BIN / "purrceptron", "mark", "--no-browser", f"--port={port}", "--log-level=ERROR"]
    environment = {**os.environ, "JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": runtime}
    server = psutil.Popen(command, cwd=course.root, env=environment, stdout=subprocess.DEVNULL)
    try:
        while not any(each.status == "LISTEN" for each in server.net_connections()):
            assert server.poll() is None
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/?token={token}", server
    finally:
        server.kill()


class Clock:
    def __init__(self, page: Page, server: psutil.Process) -> None:
        self.page, self.server = page, server
        self.times: dict[str, list[tuple[float, float]]] = {}  # wall, and the server's CPU, in ms

    def take(self, work: str, action: Callable[[], float]) -> None:
        before = sum(self.server.cpu_times()[:2])
        wall = action()
        cpu = 1000 * (sum(self.server.cpu_times()[:2]) - before)
        self.times.setdefault(work, []).append((wall, cpu))

    def press(self, key: str) -> float:
        self.page.keyboard.press(key)
        return self.page.evaluate("took")

    def follow(self, key: str, until: str) -> float:
        start = time.perf_counter()
        with self.page.expect_navigation():
            self.page.keyboard.press(key)
        self.page.wait_for_selector(until)
        return 1000 * (time.perf_counter() - start)

    def mark(self, when: str) -> None:
        for _ in range(PRESSES):
            self.take(f"Save a mark, {when}", lambda: self.press("1"))
            self.take(f"The next answer, {when}", lambda: self.press("Enter"))

    def print(self) -> None:
        print("| Work | Median | Slowest | The server's CPU, mean |\n|---|---|---|---|")
        for work, times in self.times.items():
            wall, cpu = zip(*times, strict=True)
            figures = statistics.median(wall), max(wall), statistics.mean(cpu)
            print(f"| {work} | {' | '.join(f'{each:,.0f} ms' for each in figures)} |")


def use(course: Course, page: Page, clock: Clock) -> None:
    # At once, so that the first page has had no time to read the answers ahead.
    clock.take(
        "Open the question, the first time", lambda: clock.follow("Enter", "#answer .byline")
    )
    for _ in range(VISITS):
        clock.take("One student's page", lambda: clock.follow("v", "#summary"))
        clock.take("The review queue", lambda: clock.follow("l", "#everyone a"))
        page.wait_for_selector("#everyone .standing > *")
        clock.take("The first page", lambda: clock.follow("h", "[data-cell]"))
        clock.take("Open the question again", lambda: clock.follow("Enter", "#answer .byline"))
    page.evaluate(WATCH)
    page.keyboard.type("a-1 No evidence")
    clock.press("Enter")
    clock.press("Enter")
    clock.mark("with few marked")
    mark_the_rest(course, page.get_attribute("#desk", "data-cell"), but=2 * PRESSES + 20)
    clock.press("Enter")
    clock.mark("with most marked")
    for points in ("-2", "-3", "-1"):
        page.keyboard.type(f"m1{points}")
        clock.take("Edit an item that nearly all have", lambda: clock.press("Enter"))
    print(page.inner_text("#toast"))


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        course = make_class(Path(scratch, "course"), count)
        with serving(course) as (address, server), sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(120_000)
            page.add_init_script("sessionStorage.marker = 'Benchmark'")
            page.goto(address)
            use(course, page, clock := Clock(page, server))
            print(f"The server holds {server.memory_info().rss / 2**20:.0f} MB.")
        clock.print()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
