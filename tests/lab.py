"""Real JupyterLab on loopback, as `purrceptron lab` starts it, in Chromium."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from making import free_port, wait_until
from playwright.sync_api import sync_playwright

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def lab_page(folder, address="", width=1300):
    """The workspace is `mine`, in that folder."""
    port = free_port()
    options = f"--no-browser --ip=127.0.0.1 --port={port} --IdentityProvider.token=t"
    options += " --LabApp.expose_app_in_browser=True --LabApp.news_url=None"
    command = [shutil.which("purrceptron"), "lab", "mine", *options.split()]
    own = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    # As `uv run` leaves it once a login shell has set the PATH, with the output redirected.
    environment = {**os.environ, **own, "PATH": os.defpath}
    server = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    try:
        wait_until(lambda: is_listening(port))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": width, "height": 1400})
            page.set_default_timeout(120_000)
            page.goto(f"http://127.0.0.1:{port}/{address}?token=t")
            yield page
    finally:
        server.terminate()
        server.wait()
