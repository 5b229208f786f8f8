"""Calls between the grader and the student's process. Only plain data crosses, and no pickle.

Either end may call while the other waits, so a function passed as an argument is a call back.
The student's calls of stand-ins cross the same pipe, marked for the grader to pass on unread.
"""

import functools
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple
from types import FunctionType, MethodType
from typing import IO, Any

import numpy as np

from purrceptron.selfcheck.crash import Crash, crash_of
from purrceptron.selfcheck.plain import MAX_BYTES, TooLarge, decode, encode

MAX_FRAME = MAX_BYTES * 3 // 2  # base64, and room for the rest
_FOR_STAND_INS = b"S"
_JSON = json.JSONEncoder(check_circular=False, separators=(",", ":"))


class Broken(BaseException):
    """The other end is gone or talks nonsense. No `except Exception` in a test may hide that."""


class Handle:
    """An object that stays at the other end. It is equal to nothing but itself."""

    _channel: "Channel"
    _number: int

    def __init__(self, channel: "Channel", number: int) -> None:
        vars(self).update(_channel=channel, _number=number)

    def __getattr__(self, name: str) -> Any:
        # numpy asks for __array__ and the like, and the answer must not be the student's.
        if name.startswith("__") and name not in ("__name__", "__doc__"):
            raise AttributeError(name)
        return self._channel.request("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._channel.request("setattr", self, name, value)

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._channel.request("list", self)))

    def __len__(self) -> int:
        return int(self._channel.request("len", self))

    def __getitem__(self, key: Any) -> Any:
        return self._channel.request("getitem", self, key)

    def __bool__(self) -> bool:
        return self._channel.request("bool", self) is True


class CallableHandle(Handle):
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._channel.request("call", self, args, kwargs)


@functools.lru_cache(maxsize=64)
def _handle_class(kind: str, is_callable: bool) -> type[Handle]:
    # Named after the real class, so that messages are the same as in the notebook.
    return type(kind, (CallableHandle if is_callable else Handle,), {})


class Wire:
    """Frames of bytes over a pair of pipes."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader, self.writer = reader, writer
        self.broken = ""

    def send(self, frame: bytes) -> None:
        if self.broken:
            raise Broken(self.broken)
        try:
            self.writer.write(len(frame).to_bytes(4) + frame)
            self.writer.flush()
        except OSError:
            raise self.fault("ended") from None

    def receive(self) -> bytes:
        size = int.from_bytes(self.reader.read(4))
        if size > MAX_FRAME + len(_FOR_STAND_INS):
            raise self.fault("sent more than the limit")
        frame = self.reader.read(size)
        if not frame or len(frame) < size:
            raise self.fault("ended")
        return frame

    def fault(self, why: str) -> Broken:
        self.broken = why
        return Broken(why)


class Channel:
    """One end. A trusted one has no namespace: it lends only functions, and only to be called."""

    def __init__(
        self,
        wire: Wire,
        operations: Mapping[str, Callable[..., Any]] | None = None,
        namespace: dict[str, Any] | None = None,
        relay: Callable[[bytes], bytes] | None = None,
    ) -> None:
        """`relay` takes a frame to the stand-ins, and brings their next one back."""
        self.wire, self.namespace, self.relay = wire, namespace, relay
        self.operations: dict[str, Callable[..., Any]] = {"call": _call, **(operations or {})}
        self.is_trusted = namespace is None
        self.lent: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}
        self.prefix = b""

    def to_stand_ins(self) -> "Channel":
        other = Channel(self.wire, namespace=self.namespace)
        other.prefix = _FOR_STAND_INS
        return other

    def request(self, operation: str, *values: Any) -> Any:
        self.wire.send(self._framed([operation, encode(values, self._lend)]))
        while (message := self._receive())[0] not in ("returned", "raised"):
            self._answer(message)
        try:
            if message[0] == "returned":
                if not self.is_trusted and message[2]:
                    _mirror(values, decode(message[2], self._borrow))
                return decode(message[1], self._borrow)
            error = crash_from(decode(message[1])).as_exception()
        except Exception:
            raise self.wire.fault("sent a reply that makes no sense") from None
        raise error

    def serve(self) -> None:
        while True:
            self._answer(self._receive())

    def _answer(self, message: list[Any]) -> None:
        try:
            name, sent = message
            operation, values = self.operations[name], decode(sent, self._borrow)
        except Exception:
            raise self.wire.fault("sent a request that makes no sense") from None
        # KeyboardInterrupt is how the grader's clock stops it, but only a mistake in the student.
        caught = Exception if self.is_trusted else BaseException
        try:
            result = encode(operation(*values), self._lend)
            # A stand-in's changes to its arguments reach the student. Theirs never reach a test.
            after = encode(values, self._lend) if self.is_trusted else sent
            reply = self._framed(["returned", result, after if after[2:] != sent[2:] else None])
        except Broken:
            raise
        except caught as error:
            reply = self._framed(["raised", encode(astuple(crash_of(error, self.namespace)))])
        self.wire.send(reply)

    def _lend(self, value: Any) -> list[Any]:
        if isinstance(value, Handle) and value._channel is self:
            return ["yours", value._number]
        if self.is_trusted and not isinstance(value, FunctionType | MethodType | np.ufunc):
            raise TypeError(f"a {type(value).__name__} is not plain data or a function")
        number = self.numbers.setdefault(id(value), len(self.numbers))
        self.lent[number] = value
        return ["mine", number, type(value).__name__, callable(value)]

    def _borrow(self, node: list[Any]) -> Any:
        if node[0] == "yours":
            return self.lent[node[1]]
        tag, number, kind, is_callable = node
        if tag != "mine" or type(number) is not int:
            raise ValueError(tag)
        return _handle_class(kind[:60], is_callable is True)(self, number)

    def _framed(self, message: list[Any]) -> bytes:
        body = _JSON.encode(message).encode()
        if len(body) > MAX_FRAME:
            raise TooLarge
        return self.prefix + body

    def _receive(self) -> list[Any]:
        body = self.wire.receive()
        while self.relay and body.startswith(_FOR_STAND_INS):
            self.wire.send(self.relay(body.removeprefix(_FOR_STAND_INS)))
            body = self.wire.receive()
        try:
            message = json.loads(body.decode())
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, list) or not message:
            raise self.wire.fault("sent something other than a message")
        return message


def _call(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    return function(*args, **kwargs)


def crash_from(fields: Any) -> Crash:
    """Whatever the other end says, each field gets its type and a bound on its size."""
    kind, text, line, where, shapes, near, builtin, inside, outdated, number = fields
    return Crash(
        str(kind)[:60],
        str(text)[:300],
        str(line)[:200],
        str(where)[:100],
        [str(each)[:100] for each in shapes[:8]],
        [str(each)[:60] for each in near[:1]],
        str(builtin),
        str(inside)[:300],
        outdated is True,
        int(number),
    )


def _mirror(mine: Any, theirs: Any) -> Any:
    """Repeat on our copy of an argument what the other end did to its copy in place."""
    if type(mine) is not type(theirs):
        return theirs
    if isinstance(mine, np.ndarray):
        if (mine.shape, mine.dtype) != (theirs.shape, theirs.dtype) or not mine.flags.writeable:
            return theirs
        mine[...] = theirs
    elif isinstance(mine, dict):
        merged = {key: _mirror(mine.get(key), value) for key, value in theirs.items()}
        mine.clear()
        mine.update(merged)
    elif isinstance(mine, list):
        mine[:] = [*map(_mirror, mine, theirs), *theirs[len(mine) :]]
    elif isinstance(mine, tuple):
        return (*map(_mirror, mine, theirs), *theirs[len(mine) :])
    else:
        return theirs
    return mine
