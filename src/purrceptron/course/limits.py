"""What a student's code may use. Set as `c.Purrceptron.<name>` in nbgrader_config.py."""

from dataclasses import dataclass, fields

from purrceptron.course import Course, Problem


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 3  # per exercise; definitions and imports get three times as much
    idle_seconds: float = 10  # asleep or blocked, per exercise
    run_all_seconds: float = 300  # for the whole notebook, under --run-all
    memory_mb: float = 2048
    file_mb: float = 16

    @classmethod
    def of(cls, course: Course) -> "Limits":
        settings = dict(course.config().Purrceptron)
        known = [field.name for field in fields(cls)]
        for name, value in settings.items():
            if name not in known or type(value) not in (int, float) or not 0 < value < 1e9:
                raise Problem(
                    f"nbgrader_config.py sets c.Purrceptron.{name} = {value!r}. "
                    f"Give a positive number to one of: {', '.join(known)}."
                )
        return cls(**settings)
