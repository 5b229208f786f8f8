"""The desk's routes. Jupyter's own login guards each of them."""

import asyncio
import json
import os
import secrets
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from jupyter_server.auth.decorator import authorized
from jupyter_server.auth.identity import IdentityProvider, PasswordIdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web
from traitlets import Bool, Unicode
from traitlets.config import Configurable

from purrceptron.course import Problem
from purrceptron.gradebook.book import Unavailable
from purrceptron.gradebook.marking import Conflict
from purrceptron.pages.desk.desk import Desk
from purrceptron.pages.desk.fields import Fields
from purrceptron.pages.desk.view import environment
from purrceptron.pages.prose import encodable

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

ROUTE = "purrceptron"


class MarkingDesk(Configurable):
    """The settings, in Jupyter Server's own configuration."""

    course = Unicode(help="The course folder. By default, the server's root.").tag(config=True)
    lesson = Unicode(help="The one lesson to list. By default, all.").tag(config=True)
    sandbox = Bool(True, help="Confine students' code when a test is explained.").tag(config=True)

    @cached_property
    def desk(self) -> Desk:
        return Desk(Path(self.course).expanduser().resolve(), self.lesson, self.sandbox)


class _Handler(JupyterHandler):
    auth_resource = ROUTE

    def initialize(self, marking_desk: MarkingDesk) -> None:
        self.marking_desk = marking_desk

    @cached_property
    def nonce(self) -> str:
        return secrets.token_urlsafe()

    @property
    def content_security_policy(self) -> str:
        # Not 'self', since a Jupyter server may also serve students' files.
        return (
            f"default-src 'none'; script-src 'nonce-{self.nonce}'; style-src 'nonce-{self.nonce}'; "
            "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
            "frame-ancestors 'none'"
        )

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")

    def set_cors_headers(self) -> None:
        """No other site may read the desk, whatever the server allows for notebooks."""

    async def prepare(self, **options: Any) -> None:
        await super().prepare(**options)
        if not self.identity_provider.auth_enabled:
            raise web.HTTPError(403, "The desk shows grades, so it needs a token or a password.")

    @property
    def login_name(self) -> str:
        """Empty behind a token or a password, which all markers share."""
        is_shared = type(self.identity_provider) in (IdentityProvider, PasswordIdentityProvider)
        return "" if is_shared else str(self.current_user.username)

    def query(self) -> Fields:
        return Fields(
            {name: self.get_argument(name, strip=False) for name in self.request.arguments}
        )

    def send_page(self, name: str, values: dict[str, Any]) -> None:
        settings = {
            "xsrf": self.xsrf_token.decode(),
            "login": self.login_name,
            "suggested": os.environ.get("USER") or os.environ.get("USERNAME", ""),
        }
        page = environment().get_template(f"{name}.html")
        self.finish(encodable(page.render(values, nonce=self.nonce, settings=settings)))

    def send_problem(self, problem: Exception) -> None:
        self.set_status(_status_of(problem))
        self.send_page("problem", {"problem": str(problem)})


def _status_of(problem: Exception) -> int:
    if isinstance(problem, Conflict):
        return 409
    return 503 if isinstance(problem, Unavailable | OSError) else 400


class _Page(_Handler):
    @web.authenticated
    @authorized
    async def get(self, name: str | None) -> None:
        name = name or "home"
        try:
            values = await asyncio.to_thread(self.marking_desk.desk.pages[name], self.query())
        except (Problem, OSError) as problem:
            self.send_problem(problem)
        else:
            self.send_page(name, values)


class _File(_Handler):
    @web.authenticated
    @authorized
    async def get(self) -> None:
        try:
            content = await asyncio.to_thread(self.marking_desk.desk.file, self.query())
        except (Problem, OSError) as problem:
            self.send_problem(problem)
        else:
            self.set_attachment_header(self.get_argument("name").rpartition("/")[2])
            self.set_header("Content-Type", "application/octet-stream")
            self.finish(content)


class _Action(_Handler):
    @web.authenticated
    @authorized
    async def post(self, name: str) -> None:
        if self._is_from_elsewhere():
            raise web.HTTPError(403, "The desk takes no request from another site.")
        try:
            sent = Fields(self.get_json_body())
            if self.login_name:
                sent.sent["marker"] = self.login_name
            if not (action := self.marking_desk.desk.actions.get(name)):
                raise web.HTTPError(404)
            reply = await asyncio.to_thread(action, sent)
        except (Problem, OSError) as problem:
            self.set_status(_status_of(problem))
            reply = {"problem": str(problem)}
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps(reply))

    def _is_from_elsewhere(self) -> bool:
        """Jupyter skips this check for a request that carries the token."""
        headers = self.request.headers
        # A browser says so itself, and is right even behind a proxy that rewrites the host.
        if site := headers.get("Sec-Fetch-Site"):
            return site != "same-origin"
        return "Origin" in headers and urlsplit(headers["Origin"]).netloc != self.request.host


class _Slash(_Handler):
    @web.authenticated
    def get(self) -> None:
        self.redirect(f"{ROUTE}/")


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    marking_desk = MarkingDesk(parent=server)
    marking_desk.course = marking_desk.course or server.root_dir
    routes = {
        "": _Slash,
        "/(question|queue|student)?": _Page,
        "/file": _File,
        r"/api/(\w+)": _Action,
    }
    base, settings = url_path_join(server.base_url, ROUTE), {"marking_desk": marking_desk}
    server.web_app.add_handlers(".*$", [(base + r, each, settings) for r, each in routes.items()])
