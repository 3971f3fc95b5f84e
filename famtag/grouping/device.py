"""The device that a command was given, for the searches deep inside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from famtag import settings

_chosen: ContextVar[str | None] = ContextVar("device", default=None)


@contextmanager
def searching_on(device: str | None) -> Iterator[None]:
    """With None, the environment decides."""
    token = _chosen.set(settings.requested_device(device))
    try:
        yield
    finally:
        _chosen.reset(token)


def may_use_gpu() -> bool:
    return settings.requested_device(_chosen.get()) in ("auto", "cuda")
