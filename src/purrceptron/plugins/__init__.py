"""Our stages, as nbgrader's commands and Formgrader's buttons use them."""

import glob
import os
from typing import Any


def configure(c: Any, config_file: str) -> None:
    """Called by nbgrader_config.py. Stages go by name, so that reading it imports none of them."""
    root = os.path.dirname(os.path.abspath(config_file))
    c.CourseDirectory.root = root
    # nbgrader copies a submission's other files before any stage runs, and follows their links.
    beside = os.path.join(glob.escape(root), "submitted", "*", "*")
    c.CourseDirectory.ignore = [
        *("checks.py", ".*", "*.pyc", "__pycache__", "feedback"),
        os.path.join(beside, "*"),
    ]
    c.GenerateAssignment.preprocessors = ["purrceptron.plugins.stages.Release"]
    c.Autograde.sanitize_preprocessors = ["purrceptron.plugins.stages.Grade"]
    c.Autograde.autograde_preprocessors = []
    c.GenerateFeedback.preprocessors = []
    c.GenerateFeedback.exporter_class = "purrceptron.plugins.pages.FeedbackExporter"
    c.GenerateFeedback.force = True
    c.HTMLExporter.preprocessors = ["purrceptron.plugins.pages.EscapeNames"]
    c.ExportApp.plugin_class = "purrceptron.plugins.export.Export"
