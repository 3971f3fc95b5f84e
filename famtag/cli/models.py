"""`famtag models` and `famtag models use`."""

from typing import Annotated

import typer

from famtag.cli import completion
from famtag.cli.options import AsJson, Device, Library, ModelsDir
from famtag.cli.output import print_json, print_table, progress_bar, say
from famtag.cli.scan import print_summary

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="models")


@group.callback(invoke_without_command=True)
def models_command(
    context: typer.Context, library: Library = None, models_dir: ModelsDir = None, as_json: AsJson = False
) -> None:
    """List the model packs, or switch to another.

    The list says which are on this machine, which one the library uses, and their licences.

    Example: famtag models
    """
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: context.params}  # options typed before `use` count too
        return
    from famtag.services.upkeep.models import models

    packs = models(library=library, models_dir=models_dir)
    if as_json:
        print_json(packs)
        return
    print_table(
        ("Pack", "Detector", "Embedder", "Files", "Library"),
        (
            (
                pack.name,
                pack.detector,
                pack.embedder,
                "present" if pack.present else "to download",
                "in use" if pack.in_use else "",
            )
            for pack in packs
        ),
    )
    say("\nLicences:")
    for pack in packs:
        say(f"  {pack.name}: {'; '.join(pack.licences)}")
    say("\n`famtag models use NAME` switches the library, and keeps every name and decision.")


@group.command("use")
def use_command(
    name: Annotated[
        str, typer.Argument(metavar="PACK", help="A pack that `famtag models` lists.", autocompletion=completion.packs)
    ],
    library: Library = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Switch the library to another pack and analyse its photos again.

    Names and decisions are kept.

    Example: famtag models use arcface
    """
    from famtag.services.scanning.scan import use_pack

    with progress_bar() as progress:
        result = use_pack(name, library=library, models_dir=models_dir, device=device, progress=progress)
    if as_json:
        print_json(result)
    else:
        print_summary(result)
