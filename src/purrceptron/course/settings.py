"""nbgrader_config.py, read as nbgrader reads it but without importing nbgrader."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from purrceptron.course.problem import Problem

if TYPE_CHECKING:
    from traitlets.config import Config

CONFIG = "nbgrader_config.py"
# nbgrader's own defaults for c.CourseDirectory.
_DIRECTORY = {
    "course_id": "",
    "root": ".",
    "db_url": "",
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    "source_directory": "source",
    "release_directory": "release",
    "submitted_directory": "submitted",
    "autograded_directory": "autograded",
    "feedback_directory": "feedback",
    "student_id_exclude": "",
    "groupshared": False,
    "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
}


def load_config(folder: Path) -> "Config":
    """The folder's settings, over those in Jupyter's own folders."""
    from jupyter_core.paths import jupyter_config_path
    from traitlets.config.loader import Config, PyFileConfigLoader

    config = Config()
    for place in [*map(Path, reversed(jupyter_config_path())), folder]:
        if (place / CONFIG).is_file():
            try:
                config.merge(PyFileConfigLoader(CONFIG, str(place)).load_config())
            except Exception as error:
                raise Problem(f"{place / CONFIG} does not run: {error!r}. Mend it.") from error
    return config


def setting(config: "Config", section: str, name: str, default: Any) -> Any:
    from traitlets.config.loader import LazyConfigValue

    value = config[section].get(name, default)
    # What `c.Section.name.append(...)` leaves.
    return value.get_value(default) if isinstance(value, LazyConfigValue) else value


def directory_settings(config: "Config") -> dict[str, Any]:
    return {
        name: setting(config, "CourseDirectory", name, default)
        for name, default in _DIRECTORY.items()
    }
