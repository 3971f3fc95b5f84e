"""Counts and chances in sentences."""


def counted(number: int, one: str, many: str | None = None) -> str:
    """Such as "1 face" or "1,204 faces"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(chance: float | None) -> str:
    """Faces never make anything certain, or impossible."""
    return "" if chance is None else ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def with_name(person: str, name: str | None) -> str:
    """Such as "Anna (p7)", or "p7" for someone with no name."""
    return f"{name} ({person})" if name else person
