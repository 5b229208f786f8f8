"""The gradebook's tables: nbgrader's, as far as we use them, and our own.

nbgrader makes its own, and they are only described here, because importing its classes takes
longer than most commands do.
"""

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Interval,
    MetaData,
    String,
    Table,
    Text,
)

NBGRADERS, OURS = MetaData(), MetaData()


def _id() -> Column[str]:
    return Column("id", String(32), primary_key=True)


STUDENT = Table(
    "student",
    NBGRADERS,
    Column("id", String(128), primary_key=True),
    Column("first_name", String(128)),
    Column("last_name", String(128)),
    Column("email", String(128)),
    Column("lms_user_id", String(128)),
)
ASSIGNMENT = Table(
    "assignment",
    NBGRADERS,
    _id(),
    Column("name", String(128)),
    Column("duedate", DateTime),  # UTC
)
NOTEBOOK = Table(
    "notebook",
    NBGRADERS,
    _id(),
    Column("name", String(128)),
    Column("assignment_id", ForeignKey(ASSIGNMENT.c.id)),
    Column("kernelspec", String(1024)),
)
CELL = Table(
    "base_cell",
    NBGRADERS,
    _id(),
    Column("name", String(128)),
    Column("notebook_id", ForeignKey(NOTEBOOK.c.id)),
    Column("type", String(50)),  # GradeCell, TaskCell or SolutionCell. An answer has two rows
)
GRADE_CELL, TASK_CELL = (
    Table(name, NBGRADERS, _id(), Column("max_score", Float), Column("cell_type", String(8)))
    for name in ("grade_cells", "task_cells")
)
SOURCE_CELL = Table(
    "source_cell",
    NBGRADERS,
    _id(),
    Column("name", String(128)),
    Column("notebook_id", ForeignKey(NOTEBOOK.c.id)),
    Column("cell_type", String(8)),
    Column("locked", Boolean, default=False),
    Column("source", Text),
)
SUBMISSION = Table(
    "submitted_assignment",
    NBGRADERS,
    _id(),
    Column("assignment_id", ForeignKey(ASSIGNMENT.c.id)),
    Column("student_id", ForeignKey(STUDENT.c.id)),
    Column("timestamp", DateTime),  # UTC
    Column("extension", Interval),
)
SUBMITTED = Table(
    "submitted_notebook",
    NBGRADERS,
    _id(),
    Column("assignment_id", ForeignKey(SUBMISSION.c.id)),
    Column("notebook_id", ForeignKey(NOTEBOOK.c.id)),
    Column("flagged", Boolean, default=False),
    Column("late_submission_penalty", Float),
)
GRADE = Table(
    "grade",
    NBGRADERS,
    _id(),
    Column("notebook_id", ForeignKey(SUBMITTED.c.id)),
    Column("cell_id", ForeignKey(CELL.c.id)),
    Column("auto_score", Float),
    Column("manual_score", Float),
    Column("extra_credit", Float),
    Column("needs_manual_grade", Boolean, default=True),
)
COMMENT = Table(
    "comment",
    NBGRADERS,
    _id(),
    Column("notebook_id", ForeignKey(SUBMITTED.c.id)),
    Column("cell_id", ForeignKey(CELL.c.id)),
    Column("auto_comment", Text),
    Column("manual_comment", Text),
)

# Which result each notebook's rows came from. It is written in the same transaction as they are.
RECORDED = Table(
    "purrceptron_recorded",
    OURS,
    _id(),  # of the submitted notebook
    Column("stamp", String(32)),
    Column("answers", Text),  # what its marks rest on; see basis.py
)
# The late penalties that were worked out. Any other was set by hand.
PENALTIES = Table(
    "purrceptron_penalty",
    OURS,
    _id(),  # of the submitted notebook
    Column("penalty", Float),
)
RUBRICS = Table(
    "purrceptron_rubric",
    OURS,
    _id(),  # of the cell
    Column("rubric", Text),  # see rubric.py
)
# How the desk came to a grade's score. It says nothing once the grade has another score.
GIVEN = Table(
    "purrceptron_given",
    OURS,
    _id(),  # of the grade
    Column("score", Float),
    Column("points", Float),  # what the cell was worth
    Column("ticked", Text),  # the ids of rubric items, with spaces between
    Column("adjustment", Float),
    Column("marker", Text),
    Column("time", DateTime),  # UTC
)
# The answer that each open desk is on.
CLAIMS = Table(
    "purrceptron_claim",
    OURS,
    _id(),  # of the browser's tab
    Column("cell_id", String(32)),
    Column("answer", String(32)),  # a digest, the same for identical answers
    Column("marker", Text),
    Column("until", DateTime),  # UTC
)
# The zone that a due date was given in.
ZONES = Table(
    "purrceptron_zone",
    OURS,
    _id(),  # of the assignment
    Column("zone", String(128)),
)
# Extensions that wait for the work. An empty submission would count as handed in.
WAITING = Table(
    "purrceptron_extension",
    OURS,
    Column("assignment_id", String(32), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("extension", Interval),
)
