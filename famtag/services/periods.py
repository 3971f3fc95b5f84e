"""Dates as people know them: a day, a month, a year, a decade or a range."""

import calendar
import re
from datetime import date, timedelta
from functools import lru_cache
from typing import TypeAlias

from famtag.errors import FamtagError

Period: TypeAlias = tuple[date, date]  # the first and the last day
LifeDate: TypeAlias = tuple[date | None, date | None]  # of a birth or a death, where either end may be unknown

ABOUT = timedelta(days=1000)  # to either side of an approximate date

_ONE = r"\d{3}0'?s|\d{4}(?:[-/.]\d{1,2}){0,2}"
_PERIOD = re.compile(rf"({_ONE})(?:\s*(?:\.\.|[-/\N{{EN DASH}}]|to)\s*({_ONE}))?")
_HINT = "Put the year first: 1950, 1950-06, 1950-06-17, 1950s or 1948..1952."


def parse_period(given: str | int | date) -> Period:
    if isinstance(given, date):
        given = given.isoformat()[:10]
    match = _PERIOD.fullmatch(str(given).strip().lower())
    if not match:
        raise FamtagError(f"Cannot read {given!r} as a date.", hint=_HINT)
    try:
        earliest, latest = _span(match[1])[0], _span(match[2] or match[1])[1]
    except ValueError as error:
        raise FamtagError(f"There is no such date as {given!r}.", hint=_HINT) from error
    if earliest > latest:
        raise FamtagError(f"The range {given!r} ends before it starts.", hint="Put the earlier date first.")
    return earliest, latest


def parse_past(given: str | int | date) -> Period | None:
    """When something happened; None for "unknown"."""
    if str(given).strip().lower() == "unknown":
        return None
    period = parse_period(given)
    if period[0] > date.today():
        raise FamtagError(f"{given} is in the future.", hint="Check the year.")
    return period


def parse_life_date(given: str | int | date, *, past: bool = True) -> LifeDate:
    """A date, which may come after "about", "before" or "after". Only an imported one need not be in the `past`."""
    text = str(given).strip().lower()
    if text == "unknown":
        return None, None
    word, _, rest = text.partition(" ")
    word, day = (word, rest) if word in ("about", "before", "after") else ("", given)
    return qualified(word, (past and parse_past(day)) or parse_period(day))


def qualified(word: str, period: Period) -> LifeDate:
    """The days that "about", "before" or "after" this period allows. The period itself is always among them."""
    earliest, latest = period
    if word == "about" and date.min + ABOUT <= earliest and latest <= date.max - ABOUT:
        return earliest - ABOUT, latest + ABOUT
    return (None if word == "before" else earliest, None if word == "after" else latest)


@lru_cache(maxsize=256)  # the photos of a listing come by the day
def format_period(earliest: date | None, latest: date | None) -> str | None:
    """The shortest text that `parse_life_date` reads as these days."""
    if earliest and latest:
        meant = _written(earliest + ABOUT, latest - ABOUT) if latest - earliest >= 2 * ABOUT else ".."
        return _written(earliest, latest) if ".." in meant else f"about {meant}"
    if latest:
        return f"before {_written(date.min, latest).rpartition('..')[2]}"
    return f"after {_written(earliest, date.max).partition('..')[0]}" if earliest else None


def in_years(text: str | None) -> str:
    """What `format_period` wrote, cut down to such as "1950", "c. 1950" or "before 1950"."""
    word, _, day = (text or "").rpartition(" ")
    return f"{'c.' if word == 'about' or '..' in day else word} {day[:4]}".strip()


def _written(earliest: date, latest: date) -> str:
    length = len("1950-06-17")
    if earliest.day == 1 and latest == _end_of_month(latest):
        length = len("1950" if (earliest.month, latest.month) == (1, 12) else "1950-06")
    first, last = earliest.isoformat()[:length], latest.isoformat()[:length]
    return first if first == last else f"{first}..{last}"


def _span(text: str) -> Period:
    year, *rest = map(int, re.findall(r"\d+", text))
    if not rest:
        return date(year, 1, 1), date(year + 9 if text.endswith("s") else year, 12, 31)
    first = date(year, rest[0], rest[1] if rest[1:] else 1)
    return first, first if rest[1:] else _end_of_month(first)


def _end_of_month(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])
