"""Our commands, behind nbgrader's and Formgrader's buttons."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from purrceptron.cats.settings import add_cats, has_cats


def configure(c: Any, config_file: str) -> None:
    """Called by nbgrader_config.py. Plugins go by name, so that reading it imports none of them."""
    root = Path(config_file).absolute().parent
    c.PurrceptronCourse.root = str(root)
    c.CourseDirectory.setdefault("root", str(root))
    if has_cats(root):
        add_cats(c)
    c.GenerateAssignment.exporter_class = "purrceptron.plugins.commands.Build"
    c.Autograde.exporter_class = "purrceptron.plugins.commands.Grade"
    c.GenerateFeedback.exporter_class = "purrceptron.plugins.commands.Feedback"
    c.HTMLExporter.preprocessors = ["purrceptron.plugins.names.EscapeNames"]
    c.ExportApp.plugin_class = "purrceptron.plugins.export.Export"
    # These two have no setting to go by, so they are loaded wherever nbgrader's own program runs.
    if "nbgrader.apps.nbgraderapp" in sys.modules:
        import_module("purrceptron.plugins.offsets")
    if "nbgrader.server_extensions.formgrader.base" in sys.modules:
        import_module("purrceptron.plugins.formgrader")
