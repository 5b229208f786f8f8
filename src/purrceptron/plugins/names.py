"""Keep students' names as text in Formgrader."""

import html
from typing import Any

from nbconvert.preprocessors import Preprocessor

Resources = dict[str, Any]


class EscapeNames(Preprocessor):
    """For HTMLExporter.preprocessors: Formgrader's template prints these as they are."""

    def preprocess(self, nb: Any, resources: Resources) -> tuple[Any, Resources]:
        for key in ("first_name", "last_name", "student", "notebook_path"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources
