"""Google Takeout's JSON files: who is in a photo, and when it was taken."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from famtag.formats.tags import BadTags, check_count, check_size

EPOCH = datetime(1970, 1, 1)
UPLOAD = timedelta(seconds=5)


@dataclass(frozen=True)
class Takeout:
    title: str
    names: list[str]
    taken: datetime | None  # UTC
    uploaded_then: bool  # Google dates a photo that has no date by its upload


def read_takeout(data: bytes) -> Takeout | None:
    """None for an album's file, or another program's."""
    check_size(len(data))
    try:
        content = json.loads(data)
    except json.JSONDecodeError as error:
        raise BadTags(f"not valid JSON at line {error.lineno}") from error
    except ValueError as error:
        raise BadTags("not valid JSON") from error
    except RecursionError as error:
        raise BadTags("JSON that is nested too deeply") from error
    if not isinstance(content, dict) or not content.keys() & {"photoTakenTime", "people"}:
        return None
    people = content["people"] if isinstance(content.get("people"), list) else []
    check_count(len(people))
    taken, created = _time(content.get("photoTakenTime")), _time(content.get("creationTime"))
    return Takeout(
        title=_text(content, "title"),
        names=[name for one in people if (name := _text(one, "name"))],
        taken=taken,
        uploaded_then=bool(taken and created and abs(taken - created) <= UPLOAD),
    )


def _text(holder: object, key: str) -> str:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, str) else ""


def _time(holder: object) -> datetime | None:
    try:
        seconds = int(holder["timestamp"]) if isinstance(holder, dict) else 0
        return EPOCH + timedelta(seconds=seconds) if seconds not in (0, -1) else None
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
