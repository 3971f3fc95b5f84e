"""The command that copies a library."""

import typer

app = typer.Typer()
