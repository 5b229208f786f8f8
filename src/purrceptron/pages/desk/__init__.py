"""The marking desk, as an extension of Jupyter Server. `purrceptron mark` serves it alone."""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": "purrceptron.pages.desk.handlers"}]
