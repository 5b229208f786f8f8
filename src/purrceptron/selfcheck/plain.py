"""Plain data as JSON: the only form in which values are stored or cross between processes."""

import binascii
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_BYTES = 16_000_000
_ARRAY_KINDS = "biufcSU"
_ATOMS = frozenset({type(None), float, int, bool, str})
_NUMPY, _SEQUENCES, _MAPPINGS = (np.ndarray, np.generic), (tuple, list, set), (dict, Mapping)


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
    if type(value) in _ATOMS:
        return value
    if isinstance(value, _NUMPY):
        if value.nbytes > MAX_BYTES:
            raise TooLarge
        dtype = value.dtype
        if dtype.kind in _ARRAY_KINDS:
            data = binascii.b2a_base64(np.asarray(value).tobytes(), newline=False).decode()
            shape = list(value.shape) if isinstance(value, np.ndarray) else None
            return ["array", dtype.str, shape, data]
        if dtype.kind == "O":
            return encode(value.tolist(), other)
    elif isinstance(value, _SEQUENCES):
        if len(value) > MAX_BYTES // 8:
            raise TooLarge
        tag = "tuple" if isinstance(value, tuple) else "list" if isinstance(value, list) else "set"
        return [tag, *[encode(item, other) for item in value]]
    elif isinstance(value, _MAPPINGS):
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
    if type(node) in _ATOMS:
        return node
    if type(node) is not list:
        raise ValueError("not plain data")
    tag, *rest = node
    if tag == "array":
        name, shape, data = rest
        array = np.frombuffer(binascii.a2b_base64(data), _dtype(name))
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


@functools.lru_cache(maxsize=64)
def _dtype(name: str) -> np.dtype[Any]:
    if name[1] not in _ARRAY_KINDS or not name[2:].isdigit():
        raise ValueError("not a plain array")
    return np.dtype(name)


_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {"tuple": tuple, "list": list, "set": set}


def kind_of(value: object) -> str:
    """The name of a value's type, or of the type that it stands for."""
    return value.kind if isinstance(value, Opaque) else type(value).__name__


@functools.cache
def function_from(source: str) -> Any:
    """A function that the release carries as its source. It may use only `np`."""
    scope: dict[str, Any] = {}
    exec(source, {"np": np}, scope)
    return scope.popitem()[1]
