"""`famtag doctor`."""

from typing import Annotated

import typer

from famtag.cli.options import AsJson, Device, Library, ModelsDir
from famtag.cli.output import print_json, progress_bar, say

app = typer.Typer()


@app.command("doctor")
def doctor_command(
    repair: Annotated[
        bool, typer.Option("--repair", help="Drop damaged thumbnails and measurements; the next scan makes them again.")
    ] = False,
    library: Library = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Check the library and the installation, and say what to do about any fault.

    Example: famtag doctor
    """
    from famtag.services.upkeep.doctor import doctor

    with progress_bar() as progress:
        checks = doctor(repair=repair, library=library, models_dir=models_dir, device=device, progress=progress)
    if as_json:
        print_json(checks)
    else:
        for check in checks:
            say(f"{'ok' if check.ok else 'FAULT':<7}{check.name:<9}{check.found}")
            if check.hint:
                say(f"{'':<16}{check.hint}")
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
