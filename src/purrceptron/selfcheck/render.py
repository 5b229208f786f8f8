"""Values laid out for a learner to read."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np


def shown(value: Any, label: str | Sequence[str]) -> str:
    """`label = value`, laid out for reading."""
    if not isinstance(label, str):
        if isinstance(value, list | tuple) and len(value) == len(label):
            return "\n".join(shown(item, name) for name, item in zip(label, value, strict=True))
        label = "result"
    return _hanging(f"{label} = ", _laid_out(value))[:3000]


def _hanging(start: str, text: str) -> str:
    return start + textwrap.indent(text, " " * len(start))[len(start) :]


def _laid_out(value: Any, in_tuple: bool = False) -> str:
    if isinstance(value, np.ndarray):
        if value.size > 60:
            return f"an array of shape {value.shape}"
        if value.ndim > 2 and value.shape[-1] == 1:  # numpy would give each number its own line
            return f"{_laid_out(value.squeeze())} in the shape {value.shape}"
        text = np.array2string(value, 88, 5, True, ", ")
        # A cache is easier to read with each of its arrays on one line.
        line = re.sub(r"(?<=\[) +| +(?=[ ,\]])", "", " ".join(text.split()))
        return line if in_tuple and len(line) < 80 else text
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, dict):
        items, ends = (
            [_hanging(f"{k!r}: ", _laid_out(v)) for k, v in list(value.items())[:20]],
            "{}",
        )
    elif isinstance(value, list | tuple):
        items, ends = (
            [_laid_out(v, True) for v in value[:20]],
            "[]" if isinstance(value, list) else "()",
        )
    else:
        return repr(value.item() if isinstance(value, np.generic) else value)[:200]
    items += ["..."] * (len(value) > 20)
    line = ", ".join(items)
    return (
        _hanging(ends[0], line if len(line) < 70 and "\n" not in line else ",\n".join(items))
        + ends[1]
    )
