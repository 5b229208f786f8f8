"""The glossary, and its way into the lessons that link to it."""

import io
import re
import zipfile

from making import LESSONS, REPOSITORY, SMALL, edit_master, text

from purrceptron.build.copies import handout
from purrceptron.build.lesson import build, install
from purrceptron.course import Course
from purrceptron.course.master import read_master, released


def test_the_words_are_in_order_and_every_lesson_teaches_some():
    page = (REPOSITORY.root / "glossary.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| \*\*(.+?)\*\*.* \| (\d+) \|$", page)
    words = [word.lower() for word, _ in rows]
    assert words == sorted(words)
    assert {int(number) for _, number in rows} >= {int(lesson[:2]) for lesson in LESSONS}


def test_a_lesson_that_links_to_it_carries_it_and_a_new_word_regrades_no_one(small):
    course, glossary = Course(small), small / "glossary.md"
    assert not (course.release(SMALL) / glossary.name).exists()
    edit_master(small, lambda each: each["cells"].append(text("[Words](glossary.md)")), SMALL)
    install(course, [build(course, SMALL)], register=False)
    as_built = glossary.read_bytes()
    glossary.write_text("Another word.")
    packed = handout(course, released(course, read_master(course, SMALL)))
    assert zipfile.ZipFile(io.BytesIO(packed)).read(glossary.name) == as_built
