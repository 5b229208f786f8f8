"""Signs, read inside the student's process, that an ordinary test was made to pass.

They catch plain cases only: code that runs beside a test can always hide from it.
"""

import builtins
import gc
import hashlib
import math
import os
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np


def origins(names: list[str], namespace: dict[str, Any], is_master: bool) -> dict[str, str]:
    """For each of these dotted names that is a function or a class, which one it is."""
    found = {}
    for name in names:
        first, *rest = name.split(".")
        with suppress(Exception):
            value = namespace[first] if first in namespace else getattr(builtins, first)
            for attribute in rest:
                if is_master and not isinstance(value, ModuleType):
                    break
                value = getattr(value, attribute)
            else:
                # `from numpy import *` replaces `abs` and `sum`, with no ill will.
                is_usual = any(value is getattr(each, name, None) for each in (np, math))
                is_lessons = is_master and _is_from_the_lesson(value)
                if callable(value) and not is_lessons and (is_master or not is_usual):
                    found[name] = _origin(value, namespace)
    return found


def _origin(value: Any, namespace: dict[str, Any]) -> str:
    if getattr(value, "__globals__", None) is namespace:
        code = value.__code__
        return hashlib.sha256(code.co_code + ascii(code.co_names).encode()).hexdigest()[:16]
    return str(getattr(value, "__name__", type(value).__name__))[:100]


def _is_from_the_lesson(value: Any) -> bool:
    """Such a module may be one that students write."""
    module = sys.modules.get(getattr(value, "__module__", ""))
    return (getattr(module, "__file__", None) or "").startswith(os.getcwd())


def equal_to_everything() -> list[str]:
    """The notebook's classes whose objects equal one that nobody has ever seen."""
    found = []
    for each in gc.get_objects():
        if isinstance(each, type) and each.__module__ == "__main__" and "__eq__" in vars(each):
            with suppress(Exception):
                if vars(each)["__eq__"](each.__new__(each), object()) is True:  # type: ignore[call-overload]
                    found.append(each.__name__)
    return found
