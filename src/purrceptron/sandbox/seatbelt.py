"""The way for macOS: Seatbelt, through nono. On Linux the same calls use Landlock, for tests."""

import json
import os
from pathlib import Path

from purrceptron.course import Problem
from purrceptron.course.limits import Limits
from purrceptron.sandbox.libraries import all_libraries, existing, without

# Not /System, since /System/Volumes/Data is the whole disk. Homebrew's Python needs the Cellar.
_MACOS = """
    /System/Library /Library/Fonts /private/var/db/timezone /opt/homebrew/Cellar /usr/local/Cellar
"""
# nono allows programs, shared memory and the system's services, which could act for a student.
# These rules come after its own, and name the same operations, so they prevail.
_RULES = (
    "(deny process-fork)",
    "(deny process-exec*)",
    "(deny mach-lookup)",
    "(deny mach-per-user-lookup)",
    "(deny mach-task-name)",
    "(deny ipc-posix-shm-read-data ipc-posix-shm-write-data ipc-posix-shm-write-create)",
    "(deny pseudo-tty)",
    # Either would show other processes' environment variables.
    "(deny process-info*)",
    "(allow process-info* (target self))",
    "(deny sysctl-read)",
    '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")'
    ' (sysctl-name-prefix "kern.os") (sysctl-name "kern.hostname") (sysctl-name "kern.version"))',
    # As on Linux, it can learn whether a path exists. Libraries ask that all the time.
    "(allow file-read-metadata)",
)


class Seatbelt:
    def __init__(self, limits: Limits, readable: list[Path], secrets: list[Path]) -> None:
        self.limits, self.readable, self.secrets = limits, readable, secrets

    def prepare(self, folder: Path) -> None:
        """Each child makes its own rules."""

    def enforce(self, folder: Path) -> None:
        from nono_py import AccessMode, CapabilitySet, apply

        # Programs could outlive their run, and the network would include every local socket.
        for grant in ("allow_processes", "allow_network"):
            if getattr(self.limits, grant):
                raise Problem(f"On macOS, c.Purrceptron.{grant} is not supported. Remove it.")
        libraries = [*all_libraries(), *existing(_MACOS.split())]
        rights = CapabilitySet()
        for path in without(self.secrets, [*libraries, *self.readable]):
            allow = rights.allow_path if path.is_dir() else rights.allow_file
            allow(str(path), AccessMode.READ)
        rights.allow_file(os.devnull, AccessMode.READ_WRITE)
        rights.allow_path(str(folder), AccessMode.READ_WRITE)
        rights.block_network()
        for rule in _RULES:
            rights.platform_rule(rule)
        # A library folder with a secret in it is granted piece by piece, but imports must list it.
        for path in {parent for secret in self.secrets for parent in secret.parents}:
            if any(path.is_relative_to(library) for library in libraries):
                name = json.dumps(str(path), ensure_ascii=False)
                rights.platform_rule(f"(allow file-read-data (literal {name}))")
        apply(rights)

    def clear_up(self, pid: int) -> None:
        """It could write only in its folder."""
