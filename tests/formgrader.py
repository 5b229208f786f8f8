"""A real Formgrader server."""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import time
import urllib.parse
import urllib.request

import pytest
from lms_files import LESSON

COMMENT = "Good, but <i>why</i>?"


class Formgrader:
    """nbgrader's own server extension, over HTTP on the loopback interface."""

    def __init__(self, url, token):
        self.url, self.token = url, token
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(self, path, method="GET", **body):
        request = urllib.request.Request(
            f"{self.url}formgrader/api/{urllib.parse.quote(path, safe='/?=')}",
            None if method == "GET" else json.dumps(body).encode(),
            {"Authorization": f"token {self.token}"},
            method=method,
        )
        with self.opener.open(request, timeout=200) as response:
            return json.load(response)

    def mark(self, student, points):
        """Mark the written answer and comment on it, as the marking page does."""
        (notebook,) = self.call(f"student_notebook_submissions/{student}/{LESSON}")
        grades = self.call(f"grades?submission_id={notebook['id']}")
        (grade,) = [each for each in grades if each["needs_manual_grade"]]
        self.call(f"grade/{grade['id']}", "PUT", manual_score=points)
        comments = self.call(f"comments?submission_id={notebook['id']}")
        (comment,) = [each for each in comments if each["name"] == grade["name"]]
        self.call(f"comment/{comment['id']}", "PUT", manual_comment=COMMENT)

    def names(self):
        return {each["id"]: each["last_name"] for each in self.call("students")}


def serving(tmp_path):
    """Gives start(course), and ends each server that it started."""
    servers = []

    def start(course):
        token, runtime = secrets.token_hex(), tmp_path / "runtime"
        options = [
            *("--ip=127.0.0.1", "--port=0", "--allow-root", "--no-browser"),
            f"--IdentityProvider.token={token}",
            "--ServerApp.jpserver_extensions=nbgrader.server_extensions.formgrader=True",
        ]
        # Left to itself, the server would also load JupyterLab and every other extension.
        code = "from jupyter_server.serverapp import ServerApp as S\n"
        code += "app = S.instance(); app.initialize(find_extensions=False); app.start()"
        log = tmp_path / "server.log"
        with log.open("w") as file:
            server = subprocess.Popen(
                [sys.executable, "-c", code, *options],
                cwd=course.root,
                env={**os.environ, "JUPYTER_RUNTIME_DIR": str(runtime)},
                stderr=file,
            )
        servers.append(server)
        deadline = time.monotonic() + 120
        while server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError, ValueError):
                found = json.loads((runtime / f"jpserver-{server.pid}.json").read_text())
                started = Formgrader(found["url"], token)
                started.call("status")  # the file is written before the server listens
                return started
            time.sleep(0.1)
        pytest.fail(log.read_text())

    yield start
    for server in servers:
        server.kill()
        server.wait()
