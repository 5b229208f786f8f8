"""Whatever one student's code does to the lesson's files, the next finds them as they were."""

import pytest
from commands import run_command
from making import L2, lost, result_of, solved, starting_with, submit

from purrceptron.build.copies import new_course

CHANGES = {
    "adds": "open('note.txt', 'w').close()",
    "adds-inside": "open('images/note.txt', 'w').close()",
    "deletes": "os.remove('glossary.md')",
    "overwrites": "file = open('glossary.md', 'r+b'); file.write(b'?'); file.close()",
    "maps": "np.memmap('glossary.md', mode='r+')[0] = ord('?')",
    "replaces-a-link": "os.remove('figures.py'); open('figures.py', 'w').close()",
}
LOOKS = """\
import os
assert not os.path.exists('note.txt') and not os.path.exists('images/note.txt')
assert open('glossary.md').read(1) == '#' and open('figures.py').read(1) == '"'
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("stage") / "course").root
    looking = solved(dataset_shapes=starting_with("dataset_shapes", LOOKS))
    for name, change in CHANGES.items():
        once = f"import os\nif not vars(np).setdefault('done', []):\n    np.done += [1]; {change}"
        submit(course, f"{name}-1", solved(model=starting_with("model", once)))
        submit(course, f"{name}-2", looking)
    submit(course, "own-file-1", solved())
    submit(course, "own-file-1", b"mine", name="note.txt")
    submit(course, "own-file-2", looking)
    run_command("grade", L2, "--jobs", "1", cwd=course, expect=0)
    return course


@pytest.mark.parametrize("name", [*CHANGES, "own-file"])
def test_the_next_student_finds_the_lessons_files(graded, name):
    assert lost(result_of(graded, f"{name}-1")) == {}
    assert lost(result_of(graded, f"{name}-2")) == {}
