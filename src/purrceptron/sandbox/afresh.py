"""Confined children where fork is not safe, as on macOS. Each is a new Python.

This module is also the program that such a child starts with. It runs the real one, confined.
"""

import importlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

import psutil

from purrceptron.course.limits import Limits
from purrceptron.sandbox import confine
from purrceptron.sandbox.bounds import limit_resources
from purrceptron.sandbox.channel import Wire
from purrceptron.sandbox.launch import Child, Spawner


class ConfinedSpawner(Spawner):
    def __init__(
        self, program: str, stage: Path, limits: Limits, readable: list[str], secrets: list[str]
    ) -> None:
        super().__init__(__name__)
        self.stage = stage
        self.settings = [program, str(stage), asdict(limits), readable, secrets]
        self.libraries: list[str] = []

    def preload(self, modules: Sequence[str]) -> None:
        self.libraries += modules

    def start(self, folder: Path) -> Child:
        # Not in its folder: a library that is imported unconfined may read settings from there.
        child = super().start(self.stage)
        with suppress(OSError):  # if it did not start, the first call says so
            order = [str(folder), self.libraries, *self.settings]
            child.writer.write(json.dumps(order).encode() + b"\n")
        return child


def warm_up(modules: list[str]) -> None:
    """The real program is not known yet."""


def serve(reader: IO[bytes], writer: IO[bytes]) -> None:
    folder, modules, name, stage, settings, readable, secrets = json.loads(reader.readline())
    limits = Limits(**settings)
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # so that n_jobs=-1 still works
    program = importlib.import_module(name)
    program.warm_up(modules)
    rules = confine.rules_for(Path(stage), limits, readable, secrets)
    rules.prepare(Path(folder))
    os.chdir(folder)
    own_memory = psutil.Process().memory_info().vms
    limit_resources(own_memory + limits.memory_mb * 2**20, limits.file_mb * 2**20)
    confine.enforce(rules, Path(folder), Wire(reader, writer))
    program.serve(reader, writer)
