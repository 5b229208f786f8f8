"""What the search found, and how that joins what the results showed."""

from dataclasses import dataclass, replace

from purrceptron.selfcheck.verdict import Verdict

# These say that a result is wrong, and nothing of why.
_WITHOUT_CAUSE = ("wrong-values", "never-used", "one-part-wrong", "one-part-right")


@dataclass(frozen=True)
class Location:
    line: int = 0  # of the cell, counted from 1; 0 if nothing was found
    said: str = ""  # one sentence
    is_proved: bool = False  # with its edits, every visible case passes
    cause: str = ""  # in words that are the same for all who made it
    details: str = ""
    edit: str = ""  # the line as it would be right, for a last hint
    is_marked: bool = False  # an edit, or the values of a known mistake, bear out its line


def with_location(verdict: Verdict, found: Location) -> Verdict:
    """The surer of the two leads. The status stays, so the search can change no score."""
    if verdict.cause and verdict.line and not (verdict.crash or found.is_proved):
        return verdict  # its cause was read off that line
    lead, _, details = verdict.message.partition("\n")
    # An error is raised at one line, and may come from a value that went wrong at another.
    is_earlier = verdict.line and found.line != verdict.line
    line = found.line if found.said or found.is_marked else verdict.line or found.line
    verdict = replace(verdict, line=line, edit=found.edit)
    if verdict.is_certain:
        return verdict
    # A known mistake that gives the same results says more than one that gives the same error.
    is_surer = found.is_proved or (verdict.crash and found.is_marked and found.cause)
    if verdict.cause and not is_surer:
        return verdict
    if found.cause:
        message = _joined(found.said, found.details, verdict.symptom)
        return replace(verdict, message=message, cause=found.cause)
    if found.said and verdict.mistake in _WITHOUT_CAUSE:
        return replace(verdict, message=_joined(found.said, lead, details), cause="A wrong value")
    if is_earlier and found.said:
        return replace(verdict, message=_joined(f"{lead} {found.said}", details))
    return replace(verdict, message=_joined(lead, found.said, details))


def _joined(lead: str, *details: str) -> str:
    return f"{lead}\n{' '.join(filter(None, details))}".strip()
