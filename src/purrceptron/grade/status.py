"""Where a submission can stand, in the words that every command and page uses."""

from typing import Literal, NamedTuple

Status = Literal[
    "graded",
    "unmarked",
    "needs_review",
    "unreadable",
    "grader_error",
    "not_graded",  # no result, or one that is out of date
    "not_submitted",
]


class Meaning(NamedTuple):
    title: str
    advice: str  # for staff; `backticks` mark code

    def __str__(self) -> str:
        return f"{self.title}. {self.advice}"


WITHOUT_GRADE: dict[Status, Meaning] = {
    "grader_error": Meaning(
        "Grader error", "Not the student's fault. Mend the cause, then run `purrceptron grade`."
    ),
    "unreadable": Meaning("Unreadable", "No score until a readable file comes."),
    "not_graded": Meaning(
        "Not graded", "The work is new, or it or the lesson changed. Run `purrceptron grade`."
    ),
    "needs_review": Meaning(
        "Held for review", "Settle it with `purrceptron mark`, or run `purrceptron release`."
    ),
    "unmarked": Meaning("Waiting for a mark", "Run `purrceptron mark`."),
    "not_submitted": Meaning("Not submitted", "On the roster, with no work for this lesson."),
}
