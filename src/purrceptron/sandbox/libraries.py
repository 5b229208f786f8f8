"""What confined code must be able to read, and how to leave the secrets out of it."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from purrceptron.course import PACKAGE

_LINUX = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /etc/mime.types /sys/devices/system/cpu /dev/urandom
"""


def python_libraries() -> list[Path]:
    paths = sysconfig.get_paths()
    folders = [paths["stdlib"], paths["platstdlib"], os.path.join(sys.base_prefix, "lib")]
    packages = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    return existing([*folders, *site.getsitepackages(), *packages, str(PACKAGE)])


def all_libraries() -> list[Path]:
    """What Python needs to read in order to import."""
    return [*existing(_LINUX.split()), *python_libraries()]


def existing(paths: Iterable[str]) -> list[Path]:
    return list({Path(each).resolve() for each in paths if os.path.exists(each)})


def without(secrets: list[Path], paths: Iterable[Path]) -> Iterator[Path]:
    """The same ground without the secrets. Rules can only allow, so it must be walked."""
    for path in paths:
        if path in secrets:
            continue
        if any(path in secret.parents for secret in secrets):
            yield from without(secrets, (each for each in path.iterdir() if not each.is_symlink()))
        else:
            yield path
