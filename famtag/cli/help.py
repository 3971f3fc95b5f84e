"""The help screens. Typer's own name Python types, and cut option names short in a narrow terminal."""

import inspect
import shutil
from collections.abc import Sequence
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

PANELS = {
    "Start here": ("scan", "review", "status"),
    "See who is there": ("people", "photos", "faces", "show", "who"),
    "Name people": ("name", "questions", "accept", "merge", "person", "photo"),
    "Correct mistakes": ("undo", "reject-face", "move", "split", "ignore", "unignore", "add-face"),
    "Find the family": ("relations", "confirm", "reject", "relate", "tree", "relatives", "verify", "propose"),
    "Exchange with other programs": ("import", "export"),
    "Look after the library": ("backup", "restore", "doctor", "skipped", "excludes", "forget", "regroup", "models"),
    "Train your own kin model": ("train", "eval"),
}
EXAMPLE = "Example: "
WIDEST = 100

Rows = Sequence[tuple[str, str]]


def paragraphs(command: Any) -> list[str]:
    return [" ".join(one.split()) for one in inspect.cleandoc(command.help).split("\n\n")]


def described(parameter: Any) -> tuple[str, str]:
    """How an argument or option is typed, and what it means."""
    typed = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "option":
        names = ", ".join([*parameter.opts, *parameter.secondary_opts])
        typed = names if parameter.is_flag else f"{names} {typed}"
    elif parameter.nargs == -1 and " " not in typed:
        typed += "..."
    if parameter.required and parameter.param_type_name == "option":
        return typed, f"{parameter.help} Required."
    has_default = parameter.default is not None and not isinstance(parameter.default, bool)
    return typed, f"{parameter.help} Default: {parameter.default}." if has_default else parameter.help


def operands(command: Any) -> list[str]:
    """What follows the command's name."""
    if isinstance(command, TyperGroup):
        return ["[COMMAND]" if command.invoke_without_command else "COMMAND"]
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    return [described(one)[0] if one.required else f"[{described(one)[0]}]" for one in arguments]


class _Plain:
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *operands(self)]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.width = min(shutil.get_terminal_size().columns, WIDEST) - 1
        ctx.command.format_usage(ctx, formatter)
        for paragraph in paragraphs(self):
            formatter.write_paragraph()
            if paragraph.startswith(EXAMPLE):
                formatter.write(f"{paragraph}\n")  # on one line, so that it can be copied
            else:
                formatter.write_text(paragraph)
        for title, rows in _sections(ctx).items():
            if rows:
                with formatter.section(typer.style(title, bold=True)):
                    formatter.write_dl(rows, col_max=formatter.width // 4)


def _sections(ctx: Any) -> dict[str, Rows]:
    commands = getattr(ctx.command, "commands", {})
    panels = {"Commands": commands} if ctx.parent else PANELS
    parameters = ctx.command.get_params(ctx)
    return {
        **{title: [(name, paragraphs(commands[name])[0]) for name in names] for title, names in panels.items()},
        "Arguments": [described(one) for one in parameters if one.param_type_name == "argument"],
        "Options": [described(one) for one in parameters if one.param_type_name == "option"],
    }


class _Command(_Plain, TyperCommand):
    pass


class _Group(_Plain, TyperGroup):
    pass


def use_plain_help(app: typer.Typer) -> None:
    """For this app and all below it."""
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance:
            use_plain_help(group.typer_instance)
