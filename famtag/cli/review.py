"""The command that serves the review page."""

from typing import Annotated

import typer

from famtag.cli.options import Device, Library, ModelsDir

app = typer.Typer()


@app.command("review")
def review_command(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port on this machine; 0 takes any free one.")
    ] = 0,
    browser: Annotated[
        bool, typer.Option(help="Open the page in a browser, as is the default, or only print its link.")
    ] = True,
    library: Library = None,
    models_dir: ModelsDir = None,
    device: Device = None,
) -> None:
    """Name people and confirm the family by looking, in your browser.

    Only you can open the page. Ctrl-C stops it.

    Example: famtag review --no-browser --port 8765
    """
    from famtag.web.server import review

    review(port=port, browser=browser, library=library, models_dir=models_dir, device=device)
