"""The first way to confine: Landlock for files, seccomp for the rest."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from purrceptron.course.limits import Limits
from purrceptron.sandbox.libraries import all_libraries, existing, without
from purrceptron.sandbox.seccomp import system_call_filter

_PROGRAMS = "/bin /usr /etc/alternatives /etc/fonts"
_NAMES_AND_CERTIFICATES = """
    /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf /etc/services /etc/ssl/certs
    /etc/ssl/openssl.cnf /etc/pki/tls/certs /usr/share/ca-certificates
"""


def has_landlock() -> bool:
    try:
        from py_landlock import get_abi_version

        get_abi_version()
    except Exception:
        return False
    return True


class Landlock:
    def __init__(self, limits: Limits, readable: list[Path], secrets: list[Path]) -> None:
        self.limits, self.readable, self.secrets = limits, readable, secrets
        self.system_calls = system_call_filter(limits, _can_scope_signals(), may_set_umask=True)
        self.rulesets: dict[Path, Any] = {}

    def prepare(self, folder: Path) -> None:
        if folder not in self.rulesets:
            self.rulesets[folder] = self._ruleset(folder)

    def enforce(self, folder: Path) -> None:
        from py_landlock import restrict_self
        from py_landlock.prctl import set_no_new_privs

        set_no_new_privs()
        restrict_self(self.rulesets[folder], None)
        for ruleset in self.rulesets.values():
            os.close(ruleset)
        self.system_calls.load()

    def clear_up(self, pid: int) -> None:
        """It could write only in its folder."""

    def _ruleset(self, folder: Path) -> Any:
        from py_landlock import AccessFs, PathBeneathAttr, RulesetAttr, abi, add_rule, landlock_sys

        version = landlock_sys.get_abi_version()
        supported = abi.get_supported_fs(version)
        # What older kernels lack (TCP, signals, truncation) is closed by seccomp too.
        handled = RulesetAttr(handled_access_fs=supported, scoped=abi.get_supported_scope(version))
        if not self.limits.allow_network:
            handled.handled_access_net = abi.get_supported_net(version)
        ruleset = landlock_sys.create_ruleset(handled)
        for_files = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.EXECUTE | AccessFs.TRUNCATE
        for path, access in self._grants(folder):
            access &= supported if path.is_dir() else supported & for_files
            if access:
                descriptor = os.open(path, os.O_PATH)
                add_rule(ruleset, PathBeneathAttr(allowed_access=access, parent_fd=descriptor))
                os.close(descriptor)
        return ruleset

    def _grants(self, folder: Path) -> Iterator[tuple[Path, Any]]:
        from py_landlock import AccessFs as Fs

        read = Fs.READ_FILE | Fs.READ_DIR
        write = read | Fs.WRITE_FILE | Fs.TRUNCATE | Fs.MAKE_REG | Fs.MAKE_DIR | Fs.REFER
        write |= Fs.REMOVE_FILE | Fs.REMOVE_DIR
        libraries, others = all_libraries(), []
        if self.limits.allow_network:
            others += _NAMES_AND_CERTIFICATES.split()
        if self.limits.allow_processes:
            others += [*_PROGRAMS.split(), f"{sys.prefix}/pyvenv.cfg"]
            others += [f"{prefix}/bin" for prefix in (sys.prefix, sys.base_prefix)]
            read, write = read | Fs.EXECUTE, write | Fs.EXECUTE
            yield from ((path, write) for path in existing(["/dev/shm"]))
        yield from ((path, Fs.READ_DIR) for path in libraries)
        granted = [*libraries, *existing(others), *self.readable]
        yield from ((path, read) for path in without(self.secrets, granted))
        yield Path(os.devnull), Fs.READ_FILE | Fs.WRITE_FILE | Fs.TRUNCATE
        yield folder, write


def _can_scope_signals() -> bool:
    """Whether Landlock keeps a child's signals among its own descendants (Linux 6.12)."""
    from py_landlock import abi, get_abi_version

    return bool(abi.get_supported_scope(get_abi_version()))
