"""Dates and zones as people type them. What could be read in two ways is refused."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz  # type: ignore[import-untyped]

from purrceptron.course import Problem

_EXAMPLE = 'such as "2026-10-01 23:59 Europe/London" or "1 Oct 2026 5pm -05:00"'
_OFFSET = r"(?P<sign>[+-])(?P<hours>1[0-4]|0?\d)(?::?(?P<minutes>[0-5]\d))?"
_ZONE_AT_END = re.compile(
    rf"(?:\s(?:UTC ?|GMT ?)?|(?<=:\d\d)|(?<=\.\d{{3}})|(?<=\.\d{{6}})|(?<=[ap]m)){_OFFSET}$"
    r"|(?<=\d)Z$|\s(?:Z|UTC|GMT|AoE|[a-z]+/[a-z][\w/+-]*)$",
    re.IGNORECASE,
)
_SAME_AS = {"z": "UTC", "gmt": "UTC", "aoe": "-12:00"}  # the last is "anywhere on Earth"
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)


def read_timestamp(text: datetime | str | None) -> datetime | None:
    """As nbgrader reads one, in UTC, except that a closing ` -0500` is not 500 seconds."""
    time = _stamped(text) if isinstance(text, str) else text
    if time is None or time.tzinfo is None:
        return time
    return time.astimezone(UTC).replace(tzinfo=None)


def _stamped(text: str) -> datetime:
    text = re.sub(r" (?=[+-](0\d|1[0-4])(:?[0-5]\d)?$)", "", text)
    zones = {}
    if text.count(" ") == 2:
        # nbgrader takes a third word for the zone: its name, or its offset in seconds.
        clock, _, word = text.rpartition(" ")
        zones["TZ"] = int(word) if re.fullmatch(r"[+-]?\d+", word) else tz.gettz(word)
        text = f"{clock} TZ"
    time: datetime = parser.parse(text, tzinfos=zones)
    return time


def read_time(typed: str, now: datetime) -> tuple[datetime, str]:
    """The time, and its zone as `zone_called` takes it. With no year, it is the nearest to now."""
    typed = " ".join(typed.split())
    found = _ZONE_AT_END.search(typed)
    name = found[0].replace(" ", "") if found else ""
    zone = zone_called(name)
    time = _on_the_clock(typed[: found.start()] if found else typed, now).replace(tzinfo=zone)
    if not tz.datetime_exists(time):
        raise Problem(
            f"There is no {time:%H:%M} on {_day(time)} in {name or 'the local zone'}: "
            "the clocks go forward over it. Choose another time."
        )
    if tz.datetime_ambiguous(time):
        raise Problem(
            f"{time:%H:%M} comes twice on {_day(time)} in {name or 'the local zone'}, as the "
            f"clocks go back. Give an offset for the zone: {time:%z} for the first, or "
            f"{time.replace(fold=1):%z} for the second."
        )
    return time, name


def zone_called(name: str) -> tzinfo:
    """From a name or an offset. With neither, it is this machine's."""
    name = _SAME_AS.get(name.lower(), name)
    if not name:
        local: tzinfo = tz.tzlocal()
        return local
    if name.upper() == "UTC":
        return UTC
    if offset := re.fullmatch(f"(?:UTC|GMT)?{_OFFSET}", name, re.IGNORECASE):
        ahead = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(ahead if offset["sign"] == "+" else -ahead)
    known = {each.lower(): each for each in available_timezones()}
    if name.lower() not in known:
        raise Problem(f"There is no zone called {name}. Give its name or its offset, {_EXAMPLE}.")
    return ZoneInfo(known[name.lower()])


def in_words(time: datetime) -> str:
    """In its own zone and in UTC."""
    utc = time.astimezone(UTC)
    zone = time.tzinfo.key if isinstance(time.tzinfo, ZoneInfo) else time.tzname()
    own = f"{time:%A} {_day(time)}, {_clock(time)} {zone}"
    return own if zone == "UTC" else f"{own} ({_day(utc)}, {_clock(utc)} UTC)"


def _day(time: datetime) -> str:
    return f"{time.day} {time:%B %Y}"


def _clock(time: datetime) -> str:
    return f"{time:%H:%M:%S}".removesuffix(":00")


def _on_the_clock(typed: str, now: datetime) -> datetime:
    if "midnight" in typed.lower():
        raise Problem("Midnight may start the day or end it. Write 23:59 or 00:00.")
    text = re.sub(r"(?i)\b(12 ?)?(noon|midday)\b", "12:00", typed)
    text = re.sub(r"(?i)(?<= )(\d\d?)\.(\d\d)(?= ?[ap]m|$)", r"\1:\2", text)  # 5.30pm
    # What differs between two readings came from their defaults, and was not typed.
    time, other = _parsed(text, datetime(2000, 1, 1, 0)), _parsed(text, datetime(2004, 3, 15, 1))
    if (time.month, time.day) != (other.month, other.day):
        raise Problem(f'"{typed}" needs a day and a month, {_EXAMPLE}.')
    swapped = _parsed(text, datetime(2000, 1, 1, 0), dayfirst=True)
    if swapped != time and not re.search(r"\b\d{4}[-/.]\d|\b\d{8}", text):
        raise Problem(
            f'"{typed}" may be {time.day} {time:%B} or {swapped.day} {swapped:%B}. '
            f"Name the month, or put the year first, {_EXAMPLE}."
        )
    if time.year != other.year:
        time = _nearest(time, now)
    elif not _is_meant(time.year, text, now):
        raise Problem(f'"{typed}" seems to be in {time.year}. Write it out in full, {_EXAMPLE}.')
    if time.hour != other.hour:
        time = time.replace(hour=23, minute=59, second=59)
    weekday = _WEEKDAY.search(text)
    if weekday and weekday[1].lower() != f"{time:%a}".lower():
        raise Problem(f"{_day(time)} is a {time:%A}, not a {weekday[0]}. Mend one of them.")
    return time


def _is_meant(year: int, text: str, now: datetime) -> bool:
    """In "1 Oct 17" the last number may be an hour, and in "26-10-01" a day."""
    if str(year) in text:
        return 2000 <= year < 2100
    return abs(year - now.year) <= 1 and bool(re.search(r"\d[-/.]\w+[-/.]\d", text))


def _parsed(text: str, default: datetime, dayfirst: bool = False) -> datetime:
    def no_zone(name: str | None, offset: int | None) -> None:
        if name or offset is not None:
            raise Problem(
                f'The zone in "{text}" is not clear: short names mean different things by country '
                f"and season. End with the zone's full name or its offset, {_EXAMPLE}."
            )

    try:
        time: datetime = parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=no_zone)
    except (ValueError, OverflowError):
        raise Problem(f'"{text}" is not a date. Write one {_EXAMPLE}.') from None
    return time


def _nearest(time: datetime, now: datetime) -> datetime:
    if (time.month, time.day) == (2, 29):
        raise Problem("29 February needs a year. Add it.")
    years = [time.replace(year=now.year + step) for step in (-1, 0, 1)]
    return min(years, key=lambda each: abs(each.date() - now.date()))
