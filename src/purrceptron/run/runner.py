"""All that it takes to start processes for one lesson's notebooks."""

import hashlib
import marshal
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from purrceptron.course.files import write_files
from purrceptron.course.limits import Limits
from purrceptron.course.statements import Statement, needed
from purrceptron.sandbox import confine
from purrceptron.sandbox.afresh import ConfinedSpawner
from purrceptron.sandbox.launch import Launcher, launcher_for
from purrceptron.sandbox.meter import Meter, Watch
from purrceptron.sandbox.probe import prove
from purrceptron.sandbox.stage import Stage, link
from purrceptron.selfcheck.lesson import FILE
from purrceptron.selfcheck.plain import encode


@dataclass(frozen=True)
class Surroundings:
    """What students' code finds around it."""

    files: dict[str, bytes]  # the lesson's, beside the notebook
    limits: Limits
    data: dict[str, bytes] = field(default_factory=dict)  # by their path in the course folder
    course: str = ""  # the folder from which `limits.readable` is counted
    secrets: list[str] | None = None  # folders that it must not read. None: it is not confined
    seed: int = 0
    execution: str = "autograde"  # nbgrader tells notebooks this


@dataclass(frozen=True)
class StandIns:
    """The master's functions, which take the place of a student's wrong ones."""

    statements: list[Statement] = field(default_factory=list)
    arities: dict[str, int] = field(default_factory=dict)


class Runner:
    def __init__(self, surroundings: Surroundings, cells: Iterable[str]) -> None:
        """`cells` say which libraries to import in advance, and which files get rewritten."""
        self.surroundings, self.limits = surroundings, surroundings.limits
        self.stand_ins = StandIns()
        self.longest: dict[str, float] = {}  # the most that was used of each limit on time
        self.cpu_used = 0.0
        self.needs_proof = surroundings.secrets is not None
        self.root = Path(tempfile.mkdtemp(prefix="purrceptron-")).resolve()
        readable = [self.root / "lesson", *self._lay_out_course()]
        program, secrets = "purrceptron.run.child", surroundings.secrets
        granted = list(map(str, readable))
        self.launcher: Launcher
        if secrets is not None and confine.USES_SEATBELT:
            self.launcher = ConfinedSpawner(program, self.root, self.limits, granted, secrets)
        else:
            self.launcher = launcher_for(program, self.root, self.limits, granted, secrets)
        code = "\n".join(cells)
        self.launcher.preload(libraries_in(code, surroundings.files))
        rewritten = re.findall(r"(?m)^%%(?:write)?file +(?:-a +)?(\S+)", code)
        linked = {name for name in surroundings.files if name.endswith(".py") or name == FILE}
        self.stage = Stage(
            self.root, surroundings.files, linked.difference(rewritten), self.limits.copy_mb
        )
        # Under Seatbelt a child can mark its folder, or put a link to any other in its place.
        self.stage.reuses_folders = not confine.USES_SEATBELT
        self.meter = Meter(self.limits.allow_processes, self.launcher.interrupt)

    def _lay_out_course(self) -> list[Path]:
        """Put what may be read of the course folder where a relative path finds it."""
        around = self.surroundings
        write_files(around.data, self.root)
        readable = list({self.root / PurePath(name).parts[0] for name in around.data})
        for name in self.limits.readable:
            path = Path(os.path.normpath(Path(around.course, os.path.expanduser(name))))
            if path.exists():
                readable.append(path)
            if path.exists() and path.is_relative_to(around.course):
                here = self.root / path.relative_to(around.course)
                if not here.exists():
                    here.parent.mkdir(parents=True, exist_ok=True)
                    link(path, here)
        return readable

    def prove_confinement(self) -> None:
        """Once, before the first child. Until then the server warms up while we do other work."""
        if self.needs_proof:
            prove(self.launcher, self.stage, self.limits.allow_network)
            self.needs_proof = False

    def settings(self, lent: Collection[str]) -> dict[str, object]:
        around = self.surroundings
        # A hash, since the seed itself would give away the hidden cases.
        seed = int.from_bytes(hashlib.sha256(str(around.seed).encode()).digest()[:4])
        statements = needed(self.stand_ins.statements, lent) if lent else []
        return {
            "confined": around.secrets is not None,
            "runs_commands": self.limits.allow_processes,
            "execution": around.execution,
            "seed": seed,
            "lent": sorted(lent),
            "statements": encode(list(map(as_data, statements))),
        }

    def note(self, watch: Watch) -> None:
        self.cpu_used += watch.cpu
        limit = "cell_seconds" if watch.interrupts else "cpu_seconds"
        for name, seconds in ((limit, watch.cpu), ("idle_seconds", watch.idle)):
            self.longest[name] = max(seconds, self.longest.get(name, 0))

    def close(self) -> None:
        self.meter.close()
        self.launcher.close()
        shutil.rmtree(self.root, ignore_errors=True)


def as_data(statement: Statement) -> tuple[bytes, str, tuple[str, ...]]:
    return marshal.dumps(statement.code), statement.cell, statement.imports


def libraries_in(code: str, files: Mapping[str, bytes]) -> list[str]:
    """What this code imports at its top level, also through the lesson's own modules."""
    found = re.findall(r"(?m)^(?:from +([\w.]+) +import|import +([\w.]+))", code)
    libraries = []
    for name in dict.fromkeys(first or second for first, second in found):
        if own := files.get(f"{name}.py"):
            others = {each: content for each, content in files.items() if content is not own}
            libraries += libraries_in(own.decode(errors="replace"), others)
        elif name not in ("antigravity", "this") and not name.startswith("."):
            libraries.append(name)
    return libraries
