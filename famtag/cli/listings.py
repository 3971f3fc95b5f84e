"""`famtag people`, `faces`, `photos` and `status`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from famtag.cli import completion
from famtag.cli.options import AsJson, Everything, Library
from famtag.cli.output import print_json, print_listing, row_limit, say
from famtag.services.wording import counted

if TYPE_CHECKING:
    from famtag.services.people.listings import Face

app = typer.Typer()

MOST_FOLDERS = 20


@app.command("people")
def people_command(everything: Everything = False, library: Library = None, as_json: AsJson = False) -> None:
    """List people, most photographed first.

    Example: famtag people --all
    """
    from famtag.services.people.listings import people

    limit = row_limit(everything or as_json)
    found = people(limit=limit, library=library)
    if as_json:
        print_json(found)
    else:
        rows = [(one.id, one.name, one.photos, one.faces, one.suggested) for one in found]
        print_listing(("id", "name", "photos", "faces", "unconfirmed"), rows, limit)


@app.command("faces")
def faces_command(
    person: Annotated[
        str | None, typer.Argument(help="An id like p7, or a name.", autocompletion=completion.people)
    ] = None,
    photo: Annotated[str | None, typer.Option(metavar="FILE", help="Only in this photo, left to right.")] = None,
    only: Annotated[
        Literal["suggested", "unassigned", "ignored"] | None,
        typer.Option(metavar="STATE", help="Only suggested, unassigned or ignored faces."),
    ] = None,
    everything: Everything = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """List faces with their ids.

    Example: famtag faces --photo wedding.jpg
    """
    from famtag.services.people.listings import faces

    limit = row_limit(everything or as_json)
    found = faces(person, photo=photo, only=only, limit=limit, library=library)
    if as_json:
        print_json(found)
    else:
        print_faces(found, limit)


def print_faces(faces: "list[Face]", limit: int | None) -> None:
    rows = [
        (one.id, one.person, one.name, one.source, " ".join(f"{side:.2f}" for side in one.box), one.photo)
        for one in faces
    ]
    print_listing(("id", "person", "name", "source", "box", "photo"), rows, limit)


@app.command("photos")
def photos_command(
    people: Annotated[
        list[str] | None,
        typer.Argument(metavar="PERSON", help="Ids like p7, or names.", autocompletion=completion.people),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this year, month or day on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Up to the end of this year, month or day.")] = None,
    undated: Annotated[bool, typer.Option("--undated", help="Only photos with no date to go by.")] = False,
    everything: Everything = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """List photos, or those that show all of these people.

    Example: famtag photos "Anna Berg" p12 --since 1950 --until 1959
    """
    from famtag.services.people.listings import photos

    limit = row_limit(everything or as_json)
    found = photos(people or [], since=since, until=until, undated=undated, limit=limit, library=library)
    if as_json:
        print_json(found)
    else:
        rows = [
            (one.date, one.faces, one.path + ("" if one.online else " (offline)"), ", ".join(one.names))
            for one in found
        ]
        print_listing(("date", "faces", "path", "names"), rows, limit)


@app.command("status")
def status_command(library: Library = None, as_json: AsJson = False) -> None:
    """Say where the library is and what it holds.

    Example: famtag status
    """
    from famtag.services.people.listings import status

    now = status(library=library)
    if as_json:
        print_json(now)
        return
    if now.models is None:
        say(f"There is no library in {now.library} yet. Start one with `famtag scan FOLDER`.")
        return
    confirmed = now.faces - now.suggested - now.unassigned - now.ignored
    say(f"Library  {now.library}")
    say(f"Models   {now.models}")
    say(f"Photos   {now.photos:,}, of which {now.offline:,} offline at the last scan")
    say(
        f"Faces    {now.faces:,}: {confirmed:,} confirmed, {now.suggested:,} suggested,"
        f" {now.unassigned:,} unassigned, {now.ignored:,} ignored"
    )
    say(f"People   {now.people:,}, of whom {now.named:,} named")
    for folder in now.folders[:MOST_FOLDERS]:
        say(f"Folder   {folder.path}{'' if folder.online else ' (offline)'}")
    if len(now.folders) > MOST_FOLDERS:
        say(f"         and {len(now.folders) - MOST_FOLDERS:,} more, which --json lists")
    if now.unreadable:
        say(f"{counted(now.unreadable, 'file')} could not be read; `famtag skipped` says which and why.")
    if now.unsure:
        say("`famtag questions` lists what grouping is unsure of.")
    if now.grouping_owed:
        say("Some faces are waiting to be grouped; `famtag scan` does that.")
