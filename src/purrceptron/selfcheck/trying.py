"""Call an answer on a case."""

from typing import Any

from purrceptron.selfcheck.crash import crash_of
from purrceptron.selfcheck.plain import decode, encode, function_from


def try_case(answer: Any, case: Any, probe: str | None, namespace: dict[str, Any] | None) -> Any:
    """With fresh copies of the arguments. Gives plain data, or a Crash."""
    try:
        arguments = decode(case)
        got = function_from(probe)(answer, *arguments) if probe else answer(*arguments)
        return decode(encode(got))
    except (Exception, SystemExit) as error:
        return crash_of(error, namespace)
