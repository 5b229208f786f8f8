"""Read what a page sent. Anything of the wrong kind is refused by name."""

import math
from typing import Any, TypeVar

from purrceptron.course import Problem
from purrceptron.gradebook.marked import Decision
from purrceptron.gradebook.rubric import Item
from purrceptron.pages.prose import encodable

T = TypeVar("T")
_LARGEST, _LONGEST_NAME = 1e6, 80


class Fields:
    def __init__(self, sent: Any) -> None:
        if not isinstance(sent, dict):
            raise Problem("The request is not a JSON object.")
        self.sent = sent

    def _get(self, name: str, kind: type[T], default: T) -> T:
        value = self.sent.get(name)
        if value is not None and not isinstance(value, kind):
            raise Problem(f"The request's `{name}` is not a {kind.__name__}.")
        return default if value is None else value

    def text(self, name: str) -> str:
        return encodable(self._get(name, str, ""))

    def name(self, name: str) -> str:
        if not 0 < len(text := self.text(name).strip()) <= _LONGEST_NAME:
            raise Problem(f"The request's `{name}` must have 1 to {_LONGEST_NAME} characters.")
        return text

    def names(self, name: str) -> tuple[str, ...]:
        return tuple(encodable(str(each)) for each in self._get(name, list, []))

    def flag(self, name: str) -> bool:
        return self._get(name, bool, False)

    def number(self, name: str) -> float | None:
        if (value := self.sent.get(name)) is None:
            return None
        if type(value) not in (int, float) or abs(value) > _LARGEST or math.isnan(value):
            raise Problem(f"The {name} must be a number, of at most {_LARGEST:,.0f}.")
        return round(float(value), 6)

    def texts(self, name: str) -> dict[str, str]:
        inner = Fields(self.sent.get(name))
        return {key: inner.text(key) for key in inner.sent}

    def decision(self, name: str) -> Decision:
        inner = Fields(self.sent.get(name))
        return Decision(
            items=inner.names("items"),
            adjustment=inner.number("adjustment") or 0,
            score=inner.number("score"),
            extra=inner.number("extra") or 0,
            comment=inner.text("comment"),
            waits=inner.flag("waits"),
        )

    def item(self, name: str) -> Item | None:
        if self.sent.get(name) is None:
            return None
        inner = Fields(self.sent[name])
        return Item(inner.name("id"), inner.number("points") or 0, inner.text("comment"))
