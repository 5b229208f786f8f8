"""What we do to nbgrader's gradebook without importing nbgrader, against nbgrader itself."""

import subprocess
import sys

import pytest
from lms_files import LESSON, purrceptron, small_course, solved
from making import configure
from nbgrader import api, utils

from purrceptron.gradebook.tables import NBGRADERS
from purrceptron.gradebook.times import read_timestamp

EVERYDAY = """
import sys
from purrceptron.cli import main

for command in ("due 2 2026-10-01", "grade --jobs 1", "extend 2 s01 --days 1", "export --output a"):
    main(command.split(), standalone_mode=False)
assert "nbgrader" not in sys.modules
"""


def test_our_tables_are_as_nbgrader_has_them():
    def described(column):
        keys = {key.target_fullname for key in column.foreign_keys if not column.primary_key}
        default = None if column.primary_key else column.default and column.default.arg
        return str(column.type), keys, default

    for name, table in NBGRADERS.tables.items():
        for column in table.c:
            assert described(column) == described(api.Base.metadata.tables[name].c[column.name])


@pytest.mark.parametrize(
    "zone", ["", " UTC", " America/New_York", " Nowhere", " 3600", " -18000", "+05:30", "Z"]
)
@pytest.mark.parametrize("time", ["2026-10-01 12:00:00.123456", "2026-01-02T03:04"])
def test_a_timestamp_is_read_as_nbgrader_reads_it(time, zone):
    def outcome(read):
        try:
            return read(time + zone)
        except ValueError:
            return "no date"

    assert outcome(read_timestamp) == outcome(utils.parse_utc)


def test_everyday_commands_do_not_wait_for_nbgrader(tmp_path):
    course = small_course(tmp_path / "course", LESSON)
    configure(course.root, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    purrceptron(course, "build")
    folder = course.submitted("s01", LESSON)
    folder.mkdir(parents=True)
    (folder / "a.ipynb").write_text(solved(course))
    (folder / "timestamp.txt").write_text("2026-10-09 12:00:00 UTC")
    subprocess.run([sys.executable, "-c", EVERYDAY], cwd=course.root, check=True)
    with api.Gradebook(course.db_url) as book:
        submission = book.find_submission(LESSON, "s01")
        assert submission.score == submission.late_submission_penalty == 10
