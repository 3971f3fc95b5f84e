"""Commands that bring in and take out tags, trees and decisions."""

import typer

app = typer.Typer()
