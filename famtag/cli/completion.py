"""What Tab offers. Where nothing is offered, the shell completes paths."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

import typer

from famtag.errors import FamtagError

# Names come from imported files too, and Typer's scripts would let a shell expand or run these.
_UNSAFE = re.compile(r'["$`\\!*?\[\]]')


class _Match(str):
    """Typer keeps only what starts with the word so far, which a quoted name, or one in another case, does not."""

    def startswith(self, *_: Any) -> bool:
        return True


def one_of(words: Iterable[str]) -> Callable[[str], list[str]]:
    return lambda incomplete: [_Match(word) for word in words if word.lower().startswith(incomplete.lower())]


def packs() -> list[str]:
    from famtag.vision.packs import PACKS

    return list(PACKS)


def people(context: typer.Context, incomplete: str) -> list[str]:
    from famtag.services.resolve import names_starting

    try:
        names = names_starting(
            incomplete, library=context.params.get("library") or context.find_root().params["library"]
        )
    except FamtagError:  # the command itself will say what is wrong
        return []
    return [_Match(_quoted(name)) for name in names if not _UNSAFE.search(name)]


def paths_or_people(context: typer.Context, incomplete: str) -> list[str]:
    """A shell shows its paths only when it is offered nothing else."""
    return [] if glob.glob(f"{glob.escape(incomplete)}*") else people(context, incomplete)  # noqa: PTH207


def _quoted(name: str) -> str:
    """zsh and fish quote what they insert. bash and PowerShell do not."""
    shell = os.environ["_FAMTAG_COMPLETE"].removeprefix("complete_")
    if shell in ("powershell", "pwsh"):
        return f'"{name}"'
    if shell == "zsh":  # Typer's script loses a straight apostrophe, and a name is found with either
        return name.replace("'", "\N{RIGHT SINGLE QUOTATION MARK}")
    if shell != "bash":
        return name
    opening = os.environ["COMP_WORDS"].split("\n")[int(os.environ["COMP_CWORD"])][:1]
    if opening in ('"', "'"):
        return name.replace("'", r"'\''") if opening == "'" else name
    return re.sub(r"([ '&();<>|#~{}])", r"\\\1", name)
