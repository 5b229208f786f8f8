"""What a student's code may use. Set as `c.Purrceptron.<name>` in nbgrader_config.py."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from purrceptron.course import Course, Problem
from purrceptron.course.cells import has_only_checks
from purrceptron.selfcheck.lesson import CHECK_SECONDS, Lesson

_NO_TIMEOUT = 3600  # where nbgrader would wait for ever, since a run must end
_TIMES = ("cpu_seconds", "cell_seconds", "idle_seconds")


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = CHECK_SECONDS  # for a check's visible cases, and again for its hidden ones
    cell_seconds: float = 30  # for any other cell, as in nbgrader
    idle_seconds: float = 30  # asleep or blocked, for either
    run_all_seconds: float = 300  # for the whole notebook, under --run-all
    memory_mb: float = 2048  # beyond what the libraries take
    file_mb: float = 16
    copy_mb: float = 32  # up to this size, each run gets its own copy of the lesson's files
    allow_processes: bool = False
    allow_network: bool = False
    readable: tuple[str, ...] = ()  # files and folders outside the lesson

    @classmethod
    def of(cls, course: Course, lesson: Lesson) -> "Limits":
        """The course's settings, over what the master needs, over the defaults."""
        timeout = _timeout(course)
        chosen: dict[str, Any] = dict.fromkeys(_TIMES, timeout) if timeout else {}
        chosen |= _settings(course)
        limits = cls()
        if all(
            has_only_checks(each["cells"], lesson.checked) for each in lesson.notebooks.values()
        ):
            # Such a notebook's slow cells are the demonstrations, which are not run.
            cell_seconds = 3 * chosen.get("cpu_seconds", CHECK_SECONDS)
            limits = cls(cell_seconds=cell_seconds, idle_seconds=10)
        raised: dict[str, Any] = {
            name: max(need, getattr(limits, name)) for name, need in lesson.needs.items()
        }
        return replace(limits, **(raised | chosen))

    def as_released(self) -> dict[str, Any]:
        """For the student's own check. Paths on the instructor's machine are left out."""
        return {name: value for name, value in asdict(self).items() if name != "readable"}


def _timeout(course: Course) -> float | None:
    # nbgrader's Execute takes the settings of the classes that it is built on, too.
    for section in ("Execute", "ExecutePreprocessor", "NotebookClient"):
        if "timeout" in course.config[section]:
            timeout = course.config[section].timeout
            if not isinstance(timeout, int | float | None):
                raise Problem(f"Set c.{section}.timeout to a number of seconds, not {timeout!r}.")
            return timeout if timeout and timeout > 0 else _NO_TIMEOUT
    return None


def _settings(course: Course) -> dict[str, Any]:
    defaults = asdict(Limits())
    settings = dict(course.config.Purrceptron)
    for name, value in settings.items():
        if name not in defaults:
            cure = f"Give a positive number to one of: {', '.join(defaults)}"
        else:
            cure = _cure(value, defaults[name])
        if cure:
            raise Problem(f"nbgrader_config.py sets c.Purrceptron.{name} = {value!r}. {cure}.")
    if "readable" in settings:
        settings["readable"] = tuple(map(str, settings["readable"]))
    return settings


def _cure(value: Any, default: Any) -> str:
    if isinstance(default, bool):
        return "" if isinstance(value, bool) else "Give True or False"
    if isinstance(default, tuple):
        return "" if isinstance(value, list | tuple) else "Give a list of paths"
    return "" if type(value) in (int, float) and 0 < value < 1e9 else "Give a positive number"
