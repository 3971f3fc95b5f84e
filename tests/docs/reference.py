"""Makes the reference in docs/commands.md from the help texts. Run this file to bring it up to date."""

import re
from pathlib import Path

from typer.main import get_command

from famtag.cli.help import EXAMPLE, PANELS, described, operands, paragraphs
from famtag.cli.main import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
SHARED = ("--json", "--all", "--library", "--models", "--models-dir", "--device")


def commands(names=None, group=None, prefix="famtag"):
    """Each command under its whole name, with those of a group after it."""
    group = group or get_command(app)
    for name in names or group.commands:
        command = group.commands[name]
        yield f"{prefix} {name}", command
        if hasattr(command, "commands"):
            yield from commands(group=command, prefix=f"{prefix} {name}")


def up_to_date():
    """The page, with the reference made anew."""
    by_hand = re.match(r"(?s).*?-->", PAGE.read_text(encoding="utf-8"))[0]
    parameters = {one.opts[0]: one for _, command in commands() for one in command.params}
    parts = [
        by_hand,
        "## Shared options",
        "Each command lists those that it takes. The last four may also come before the command.",
        _table(parameters[name] for name in SHARED),
    ]
    for title, names in PANELS.items():
        parts.append(f"## {title}")
        for name, command in commands(names):
            parts += _section(name, command)
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(name, command):
    *about, example = paragraphs(command)
    shared = [f"`{option}`" for option in SHARED if any(option in one.opts for one in command.params)]
    return [
        f"### {name.removeprefix('famtag ')}",
        f"`{' '.join([name, *operands(command)])}`",
        " ".join(about),
        _table(one for one in command.params if one.opts[0] not in SHARED),
        f"Shared options: {', '.join(shared)}." if shared else "",
        f"```sh\n{example.removeprefix(EXAMPLE)}\n```",
    ]


def _table(parameters):
    cells = [(typed.replace("|", r"\|"), meaning) for typed, meaning in map(described, parameters)]
    rows = [f"| `{typed}` | {meaning} |" for typed, meaning in cells]
    return "\n".join(["| You type | Meaning |", "|---|---|", *rows]) if rows else ""


if __name__ == "__main__":
    PAGE.write_text(up_to_date(), encoding="utf-8", newline="\n")
