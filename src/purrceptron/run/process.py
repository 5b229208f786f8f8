"""One child, from its start in a folder of its own to its end."""

import json
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from purrceptron.run.runner import Runner
from purrceptron.sandbox.channel import Broken, Wire
from purrceptron.sandbox.launch import MachineFault


class Process:
    def __init__(
        self, runner: Runner, files: Mapping[str, bytes], lent: Collection[str] = ()
    ) -> None:
        """With `lent`, it holds those functions of the master's, and no code of a student's."""
        self.runner, self.lent = runner, lent
        runner.prove_confinement()
        self.folder: Path = runner.stage.take(files)
        self.child = runner.launcher.start(self.folder)
        self.wire = Wire(self.child.reader, self.child.writer)
        try:
            self.wire.send(json.dumps(runner.settings(lent)).encode())
            said = self.wire.receive().decode(errors="replace")
        except Broken:
            said = "It ended."
        if said != "ready":
            self.stop()
            raise MachineFault(f"a process for the student's code did not start. {said[:500]}")

    def has_ended(self) -> bool:
        """Its pipe has closed, so it is either on its way out, or closed the pipe itself."""
        with suppress(psutil.Error):
            for _ in range(1000):
                if psutil.Process(self.child.pid).status() == psutil.STATUS_ZOMBIE:
                    return True
                time.sleep(0.001)
        return False

    def stop(self) -> int:
        try:
            return self.runner.launcher.stop(self.child)
        finally:
            self.child.close_pipes()
            self.runner.stage.give_back(self.folder)
