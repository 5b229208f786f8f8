"""Known mistakes, right styles and independently written answers, through the real grader."""

import pytest
from making import (
    LESSONS,
    REPOSITORY,
    blank,
    exercise,
    independent,
    lost,
    result_of,
    solved,
    submit,
)

from purrceptron.course.master import read_master
from purrceptron.run.reference import loaded

# The build's audit tries every known mistake. This sends a share of them through `grade` too.
EVERY = 10


def declared(lesson):
    master = read_master(REPOSITORY, lesson)
    with loaded(master) as reference:
        return master.solutions, reference.exercises


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_each_mistake_costs_its_own_exercise_and_is_named(course, run, lesson):
    solutions, exercises = declared(lesson)
    wrong, right = {}, ["master"]
    for name, declaration in exercises.items():
        for number, mistake in enumerate(declaration.mistakes[::EVERY]):
            wrong[f"{name}-{number}"] = name, mistake.id
            cell = mistake.applied_to(solutions[name])
            submit(course, f"{name}-{number}", solved(lesson, **{name: cell}), lesson)
        for number, style in enumerate(declaration.styles):
            right.append(f"{name}-style-{number}")
            submit(course, right[-1], solved(lesson, **{name: style}), lesson)
    for number, (name, label, cell) in enumerate(independent(lesson)):
        student = f"{name}-{label}-{number}"
        submit(course, student, solved(lesson, **{name: cell}), lesson)
        if label == "right":
            right.append(student)
        else:
            wrong[student] = name, None
    submit(course, "master", solved(lesson), lesson)
    submit(course, "blank", blank(lesson), lesson)
    run("grade", cwd=course, expect=0)

    assert {s: lost(result_of(course, s, lesson)) for s in right} == {s: {} for s in right}
    assert result_of(course, "master", lesson)["score"] == 95
    assert lost(result_of(course, "blank", lesson)) == dict.fromkeys(solutions, "not_attempted")
    for student, (name, mistake) in wrong.items():
        result = result_of(course, student, lesson)
        assert list(lost(result)) == [name], student
        found = exercise(result, name)
        if mistake:
            assert found["mistake"] == mistake, student
        else:
            assert found["mistake"] and found["cause"], student


def test_the_course_is_whole():
    exercises = [each for lesson in LESSONS for each in declared(lesson)[1].values()]
    assert len(exercises) >= 36 + 3 * 5
    assert sum(len({mistake.id for mistake in each.mistakes}) for each in exercises) >= 130
    assert all(len(each.hints) >= 2 and len(each.styles) >= 2 for each in exercises)
