"""A Jupyter server with the desk and nothing else, so that its token opens no kernel or file."""

import gc
import os
from collections.abc import Sequence
from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.manager import ContentsManager
from traitlets.config import Config

from purrceptron.course import Course
from purrceptron.pages.desk.handlers import ROUTE

# Its own, so that a desk which is started again is where its open pages look for it.
PORT = 8877


class _NoFiles(ContentsManager):
    def get_extra_handlers(self) -> list[Any]:
        return []


class DeskServer(ServerApp):
    default_services = ("auth",)  # type: ignore[assignment]

    def load_config_file(self, *args: Any, **kwargs: Any) -> None:
        """Settings for notebooks, such as no token or a public address, are not for grades."""

    def running_server_info(self, kernel_count: bool = True) -> str:
        return f"The marking desk is at:\n{self.display_url}"


def serve(course: Course, lesson: str, sandbox: bool, options: Sequence[str]) -> None:
    settings = {
        "ip": "127.0.0.1",
        "port": PORT,
        "default_url": f"/{ROUTE}/",
        "open_browser": True,
        "allow_root": os.name == "posix",
        "allow_unauthenticated_access": False,
        "answer_yes": True,
        "contents_manager_class": _NoFiles,
        "jpserver_extensions": {__package__: True},
        "reraise_server_extension_failures": True,
    }
    desk = {"course": str(course.root), "lesson": lesson, "sandbox": sandbox}
    server = DeskServer.instance(config=Config({"ServerApp": settings, "MarkingDesk": desk}))
    server.initialize(list(options), find_extensions=False)
    # Or each full collection would go through all that was imported, in the middle of a key.
    gc.freeze()
    server.start()
