"""The days that a GEDCOM date allows, and the other way round."""

import re
from calendar import monthrange
from datetime import date
from typing import TypeAlias

from convertdate import french_republican, hebrew, julian

Span: TypeAlias = tuple[date, date]

MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split()  # noqa: SIM905
_HEBREW = "NSN IYR SVN TMZ AAV ELL TSH CSH KSL TVT SHV ADR ADS".split()  # noqa: SIM905
_FRENCH = "VEND BRUM FRIM NIVO PLUV VENT GERM FLOR PRAI MESS THER FRUC COMP".split()  # noqa: SIM905
_QUALIFIERS = {
    word: meaning
    for meaning, words in (
        ("about", "ABT ABOUT EST ESTIMATED CAL CALCULATED C CA CIR CIRCA"),
        ("before", "BEF BEFORE TO"),
        ("after", "AFT AFTER FROM"),
        ("", "INT"),
    )
    for word in words.split()
}
_CALENDAR = re.compile(r"(?:@#D)?(GREGORIAN|JULIAN|HEBREW|FRENCH[ _]R)@? ?")
_RANGE = re.compile(r"(?:BET|BETWEEN|FROM) (.+?) (?:AND|TO) (.+)|(?:BET )?(\d{4}) ?- ?(\d{4})")
_DAY = re.compile(r"(?:(?:(?P<day>\d\d?)[ -])?(?P<month>[A-Z]{3,9})[ -])?(?P<year>\d{1,4})(?P<dual>/\d{1,4})?")
_MONTH_FIRST = re.compile(r"(?P<month>[A-Z]{3,9}) (?P<day>\d\d?) (?P<year>\d{4})")


def read_date(text: str) -> tuple[str, Span] | None:
    """A qualifier ("about", "before", "after" or "") and what it qualifies; None if the text gives no days."""
    text = " ".join(re.sub(r"[.,]", " ", text.partition("(")[0].upper()).split())
    try:
        if match := _RANGE.fullmatch(text):
            first, last = (_span(one) for one in match.groups() if one)
            return "", (min(first[0], last[0]), max(first[1], last[1]))
        word, _, rest = text.partition(" ")
        return (_QUALIFIERS[word], _span(rest)) if word in _QUALIFIERS else ("", _span(text))
    except (ValueError, OverflowError):
        return None


def write_date(text: str) -> str:
    """From a date as famtag prints it, such as "1950-06", "1948..1952" or "about 1950"."""
    word, _, period = text.rpartition(" ")
    ends = []
    for end in period.split(".."):
        year, *rest = map(int, end.split("-"))
        ends.append(" ".join([*map(str, rest[1:]), *(MONTHS[month - 1][:3] for month in rest[:1]), f"{year:03}"]))
    if len(ends) == 2:
        return f"BET {ends[0]} AND {ends[1]}"
    return {"about": "ABT ", "before": "BEF ", "after": "AFT ", "": ""}[word] + ends[0]


def _span(text: str) -> Span:
    calendar = "GREGORIAN"
    if named := _CALENDAR.match(text):
        calendar, text = named[1], text[named.end() :]
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text), date.fromisoformat(text)
    if numbers := re.fullmatch(r"\d\d?[-/ ]\d\d?[-/ ](\d{4})", text):  # the day or the month may come first
        text = numbers[1]
    if not (match := _DAY.fullmatch(text) or _MONTH_FIRST.fullmatch(text)):
        raise ValueError(text)
    # In "1 FEB 1700/01" the year began in March, and by our count it is the second.
    year, day = int(match["year"]) + bool(match.groupdict().get("dual")), int(match["day"] or 0)
    if calendar in ("GREGORIAN", "JULIAN"):
        month = [name.startswith(match["month"]) for name in MONTHS].index(True) + 1 if match["month"] else 0
        if calendar == "JULIAN" and day:
            return _days(julian.to_gregorian(year, month, day), 1)
        last = month or 12
        return date(year, month or 1, day or 1), date(year, last, day or monthrange(year, last)[1])
    length = 1 if day else 30 if match["month"] else 365
    if calendar == "HEBREW":
        return _days(hebrew.to_gregorian(year, _HEBREW.index(match["month"] or "TSH") + 1, day or 1), length)
    if year > 14:  # when that calendar was given up
        raise ValueError(text)
    return _days(french_republican.to_gregorian(year, _FRENCH.index(match["month"] or "VEND") + 1, day or 1), length)


def _days(first: tuple[int, int, int], length: int) -> Span:
    return date(*first), date.fromordinal(date(*first).toordinal() + length - 1)
