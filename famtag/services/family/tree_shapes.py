"""A laid-out tree in pixels: what the SVG file and the review page both draw."""

import math
import textwrap
from dataclasses import dataclass

from famtag.family.layout import Point
from famtag.services.family.family_tree import FamilyTree, Line, Member
from famtag.services.wording import counted

COLUMN, ROW, MARGIN, RADIUS = 150, 250, 95, 42
LINE_HEIGHT, NAME_CHARACTERS = 16, 18
WORDS_FROM = RADIUS + 4  # below a face's centre
FORK_DROP = 12  # forks lie a little below the middle of two rows, clear of the captions


@dataclass(frozen=True)
class Curve:
    path: str  # as SVG writes it
    label: Point
    label_width: float


@dataclass(frozen=True)
class Words:
    text: str
    y: int  # of its baseline, below the face's centre
    is_name: bool


def size(tree: FamilyTree) -> tuple[int, int]:
    right, bottom = pixels(
        (max((one.x for one in tree.people), default=0), max((one.y for one in tree.people), default=0))
    )
    return round(max(right + MARGIN, 2 * COLUMN)), round(bottom + WORDS_FROM + 6 * LINE_HEIGHT)


def pixels(point: Point) -> Point:
    return MARGIN + point[0] * COLUMN, MARGIN + point[1] * ROW


def caption(member: Member, *, with_id: bool) -> list[Words]:
    """The lines under their face."""
    names = textwrap.wrap(member.name or member.id, NAME_CHARACTERS, max_lines=2, placeholder="…")
    facts = (with_id and member.name and member.id, member.lifetime, member.more and f"+{counted(member.more, 'link')}")
    lines = filter(None, [*names, " · ".join(str(one) for one in facts if one)])
    return [Words(text, WORDS_FROM + at * LINE_HEIGHT, at <= len(names)) for at, text in enumerate(lines, 1)]


def curves(tree: FamilyTree, *, with_id: bool) -> list[tuple[Line, Curve]]:
    ends = {(one.x, one.y): caption(one, with_id=with_id)[-1].y + LINE_HEIGHT / 2 for one in tree.people}
    return [(line, _curve(line, ends.get(line.start, FORK_DROP), _swerve(line, tree.people))) for line in tree.lines]


def _swerve(line: Line, people: list[Member]) -> float:
    """A line past a row must not run behind a face there, or it would seem to be theirs."""
    middle = (line.start[0] + line.end[0]) / 2
    passed = [(one.x - middle) * COLUMN for one in people if line.start[1] < one.y < line.end[1]]
    nearest = min(passed, key=abs, default=COLUMN)
    return 0 if abs(nearest) >= COLUMN / 2 else nearest - math.copysign(COLUMN / 2, nearest)


def _curve(line: Line, drop: float, swerve: float) -> Curve:
    """A line that leads down begins `drop` below its start, and its middle lies `swerve` to the right."""
    (x0, y0), (x1, y1) = pixels(line.start), pixels(line.end)
    if y0 != y1:  # from below a caption or a fork, to a fork or the top of a face
        y0 += drop
        y1 += FORK_DROP if line.end[1] % 1 else -RADIUS
        aside = swerve * 4 / 3  # a curve's middle moves three quarters as far as its controls
        controls = ((x0 + aside, (y0 + y1) / 2), (x1 + aside, (y0 + y1) / 2))
        along = 0.5 if line.end[1] - line.start[1] == 1 else 0.8 if line.start[1] % 1 else 0.9
    elif line.kind == "partner" and abs(x1 - x0) < 1.5 * COLUMN:
        controls, along = ((x0, y0), (x1, y1)), 0.5
    else:  # over whoever stands between
        y0 = y1 = y0 - RADIUS
        rise = min(20 + abs(x1 - x0) / 12, 60)
        controls, along = ((x0, y0 - rise), (x1, y1 - rise)), 0.5
    curve = [(x0, y0), *controls, (x1, y1)]
    shares = [count * along**at * (1 - along) ** (3 - at) for at, count in enumerate((1, 3, 3, 1))]
    x, y = (
        sum(share * value for share, value in zip(shares, values, strict=True)) for values in zip(*curve, strict=True)
    )
    path = "M{} C{} {} {}".format(*(f"{x:.1f},{y:.1f}" for x, y in curve))
    return Curve(path, (x, y - 11 * (y == y0)), 6.4 * len(line.label) + 6)
