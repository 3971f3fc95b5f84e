"""`famtag who`, `questions` and `regroup`."""

from typing import Annotated

import typer

from famtag.cli.options import AsJson, Device, Everything, Library, Models, ModelsDir
from famtag.cli.output import print_json, print_listing, print_table, progress_bar, row_limit, say
from famtag.services.wording import counted, percent, with_name

app = typer.Typer()


@app.command("who")
def who_command(
    face: Annotated[str, typer.Argument(metavar="FACE|IMAGE", help="A face id, or an image of one person.")],
    limit: Annotated[int, typer.Option(metavar="N", help="How many people to list.")] = 5,
    library: Library = None,
    models: Models = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Rank who a face may be, weak matches included.

    Example: famtag who 412
    """
    from famtag.services.grouping.identity import who

    found = who(face, limit=limit, library=library, models=models, models_dir=models_dir, device=device)
    if as_json:
        print_json(found)
    elif not found:
        say("There is nobody else in the library that this could be.")
    else:
        print_table(("person", "name", "probability"), [(c.person, c.name, percent(c.probability)) for c in found])
        if found[0].probability < 0.5:
            say("No close match: this may be someone new, or someone known at another age.")


@app.command("questions")
def questions_command(everything: Everything = False, library: Library = None, as_json: AsJson = False) -> None:
    """List people who may be one, and faces that fit two look-alikes.

    Each comes with the commands that answer it.

    Example: famtag questions
    """
    from famtag.services.grouping.identity import questions

    limit = row_limit(everything or as_json)
    asked = questions(limit=limit, library=library)
    if as_json:
        print_json(asked)
        return
    if asked.merges:
        merges = [
            (with_name(m.a, m.a_name), with_name(m.b, m.b_name), percent(m.probability), m.yes, m.no)
            for m in asked.merges
        ]
        print_listing(("is this", "also this?", "probability", "yes", "no"), merges, limit)
    if asked.faces:
        if asked.merges:
            say("")
        faces = [(f.face, with_name(f.a, f.a_name), with_name(f.b, f.b_name), f.is_a, f.is_b) for f in asked.faces]
        print_listing(("face", "A", "or B?", "it is A", "it is B"), faces, limit)
    say("\nLook first, with `famtag show ID`." if asked.merges or asked.faces else "There are no questions.")


@app.command("regroup")
def regroup_command(library: Library = None, device: Device = None, as_json: AsJson = False) -> None:
    """Group all faces anew.

    Confirmed faces stay where they are, and people keep their ids.

    Example: famtag regroup
    """
    from famtag.services.grouping.passes import regroup

    with progress_bar() as progress:
        result = regroup(library=library, device=device, progress=progress)
    if as_json:
        print_json(result)
    else:
        say(f"{counted(result.moved, 'face')} moved. The library holds {counted(result.people, 'person', 'people')}.")
