"""Plain data as JSON: the only form in which values are stored or cross between processes."""

import binascii
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_BYTES = 16_000_000
_ARRAY_KINDS = "biufcSU"


class TooLarge(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the value is larger than the limit of {MAX_BYTES // 10**6} MB")


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data. It equals no right answer."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind}>"


def encode(value: Any, other: Callable[[Any], Any] = lambda v: ["opaque", kind_of(v)]) -> Any:
    """Copy the data out of a value. Subclasses lose their methods, `__eq__` among them."""
    if value is None or type(value) in (float, int, bool, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        if value.nbytes > MAX_BYTES:
            raise TooLarge
        if value.dtype.kind == "O":
            return encode(value.tolist(), other)
        if value.dtype.kind in _ARRAY_KINDS:
            data = binascii.b2a_base64(np.asarray(value).tobytes(), newline=False).decode()
            shape = list(value.shape) if isinstance(value, np.ndarray) else None
            return ["array", value.dtype.str, shape, data]
    for container in (tuple, list, set):
        if isinstance(value, container):
            if len(value) > MAX_BYTES // 8:
                raise TooLarge
            return [container.__name__, *[encode(item, other) for item in value]]
    if isinstance(value, Mapping):
        return ["dict", *[[encode(k, other), encode(v, other)] for k, v in value.items()]]
    if isinstance(value, bytes):
        return ["bytes", binascii.b2a_base64(value).decode()]
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    for scalar in (float, int, str):
        if isinstance(value, scalar):
            return scalar(value)
    return other(value)


def decode(node: Any, other: Callable[[Any], Any] = lambda node: Opaque(node[1])) -> Any:
    """Build a fresh value. Raises on anything that `encode` would not have written."""
    if isinstance(node, dict):
        raise ValueError("not plain data")
    if not isinstance(node, list):
        return node
    tag, *rest = node
    if tag == "array":
        name, shape, data = rest
        if name[1] not in _ARRAY_KINDS or not name[2:].isdigit():
            raise ValueError("not a plain array")
        array = np.frombuffer(binascii.a2b_base64(data), np.dtype(name))
        return array[0] if shape is None else array.reshape(shape).copy()
    if tag in _CONTAINERS:
        return _CONTAINERS[tag]([decode(item, other) for item in rest])
    if tag == "dict":
        return {decode(key, other): decode(value, other) for key, value in rest}
    if tag == "bytes":
        return binascii.a2b_base64(rest[0])
    if tag == "complex":
        return complex(*rest)
    return other(node)


_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {"tuple": tuple, "list": list, "set": set}


def kind_of(value: object) -> str:
    """The name of a value's type, or of the type that it stands for."""
    return value.kind if isinstance(value, Opaque) else type(value).__name__
