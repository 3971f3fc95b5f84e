"""The commands that record what the user knows, and `undo` and `forget`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from famtag.cli import completion
from famtag.cli.options import AsJson, Device, Everything, Library, ModelsDir
from famtag.cli.output import print_json, print_listing, printable, report, row_limit, say
from famtag.services.wording import counted

if TYPE_CHECKING:
    from famtag.services.upkeep.forget import Forgotten

app = typer.Typer()

Person = Annotated[
    str, typer.Argument(help="An id like p7, a name, or one of their faces.", autocompletion=completion.people)
]
Faces = Annotated[list[str], typer.Argument(metavar="FACE", help="Face ids.")]
FacesOrPeople = Annotated[
    list[str],
    typer.Argument(metavar="FACE|PERSON", help="Face ids, person ids or names.", autocompletion=completion.people),
]


@app.command("name")
def name_command(
    who: Annotated[
        str,
        typer.Argument(
            metavar="FACE|PERSON", help="A face id, an id like p7, or a name.", autocompletion=completion.people
        ),
    ],
    name: Annotated[str, typer.Argument(help="In quotes, if it has spaces.")],
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Name a person, and confirm their present faces.

    Example: famtag name p7 "Anna Berg"
    """
    from famtag.services.people import face_edits

    report(face_edits.name(who, name, library=library), as_json)


@app.command("accept")
def accept_command(which: FacesOrPeople, library: Library = None, as_json: AsJson = False) -> None:
    """Confirm suggested faces: these, or all of a person's.

    Example: famtag accept "Anna Berg"
    """
    from famtag.services.people.face_edits import accept

    report(accept(which, library=library), as_json)


@app.command("reject-face")
def reject_face_command(faces: Faces, library: Library = None, as_json: AsJson = False) -> None:
    """Say that faces are not the person they are listed under.

    Example: famtag reject-face 412 418
    """
    from famtag.services.people.face_edits import reject_face

    report(reject_face(faces, library=library), as_json)


@app.command("move")
def move_command(
    # Until the line is complete, the last word too counts as a face.
    faces: Annotated[list[str], typer.Argument(metavar="FACE", help="Face ids.", autocompletion=completion.people)],
    person: Person,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Give faces to a person.

    Example: famtag move 412 418 "Anna Berg"
    """
    from famtag.services.people.face_edits import move

    report(move(faces, person, library=library), as_json)


@app.command("split")
def split_command(
    faces: Faces,
    name: Annotated[str | None, typer.Option(help="The new person's name.")] = None,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Make a new person of faces that were taken for someone else.

    Example: famtag split 412 418 --name "Berta Berg"
    """
    from famtag.services.people.face_edits import split

    report(split(faces, name=name, library=library), as_json)


@app.command("merge")
def merge_command(person: Person, into: Person, library: Library = None, as_json: AsJson = False) -> None:
    """Say that two people are one.

    The second keeps their id.

    Example: famtag merge p31 "Anna Berg"
    """
    from famtag.services.people.merging import merge

    report(merge(person, into, library=library), as_json)


@app.command("ignore")
def ignore_command(which: FacesOrPeople, library: Library = None, as_json: AsJson = False) -> None:
    """Set aside strangers, or things that are not faces.

    Example: famtag ignore p31 412
    """
    from famtag.services.people.face_edits import ignore

    report(ignore(which, library=library), as_json)


@app.command("unignore")
def unignore_command(faces: Faces, library: Library = None, as_json: AsJson = False) -> None:
    """Bring back ignored faces, which `famtag faces --only ignored` lists.

    Example: famtag unignore 412
    """
    from famtag.services.people.face_edits import unignore

    report(unignore(faces, library=library), as_json)


@app.command("add-face")
def add_face_command(
    photo: Annotated[str, typer.Argument(help="A scanned photo.")],
    box: Annotated[
        tuple[float, float, float, float],
        typer.Argument(metavar="LEFT TOP RIGHT BOTTOM", help="From 0 to 1, across and down the upright photo."),
    ],
    person: Annotated[
        str | None, typer.Option(help="Who it is: an id like p7, or a name.", autocompletion=completion.people)
    ] = None,
    library: Library = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Add a face that the detector missed.

    Example: famtag add-face wedding.jpg 0.42 0.10 0.55 0.31 --person p7
    """
    from famtag.services.people.photo_edits import add_face

    report(add_face(photo, box, person=person, library=library, models_dir=models_dir, device=device), as_json)


@app.command("person")
def person_command(
    person: Person,
    born: Annotated[str | None, typer.Option(metavar="DATE", help="1880, 1880-05-17, 1880s or 1878..1882.")] = None,
    died: Annotated[str | None, typer.Option(metavar="DATE", help="Written like --born.")] = None,
    gender: Annotated[
        str | None,
        typer.Option(help="female, male or other.", autocompletion=completion.one_of(("female", "male", "other"))),
    ] = None,
    cover: Annotated[str | None, typer.Option(metavar="FACE", help="The face to show first.")] = None,
    twin: Annotated[
        str | None, typer.Option(metavar="PERSON", help="Their twin.", autocompletion=completion.people)
    ] = None,
    different_from: Annotated[
        str | None,
        typer.Option(
            "--not", metavar="PERSON", help="Someone else, however alike they look.", autocompletion=completion.people
        ),
    ] = None,
    clear: Annotated[list[str] | None, typer.Option(metavar="FIELD", help="name, born, died, gender or cover.")] = None,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Print or set a person's details.

    Example: famtag person "Anna Berg" --born 1880 --died 1951-03-02
    """
    from famtag.services.people import person_edits

    details = person_edits.person(
        person,
        born=born,
        died=died,
        gender=gender,
        cover=cover,
        twin=twin,
        different_from=different_from,
        clear=clear or [],
        library=library,
    )
    if as_json:
        print_json(details)
        return
    for field, value in vars(details).items():
        if value not in (None, []):
            say(f"{field:<11}{', '.join(value) if isinstance(value, list) else value}")


@app.command("photo")
def photo_command(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Scanned photos or folders.")],
    date: Annotated[
        str | None, typer.Option(help="1950, 1950-06-17, 1950s, 1948..1952, unknown, or file for the file's own.")
    ] = None,
    collage: Annotated[
        bool | None, typer.Option("--collage/--no-collage", help="One person may appear twice, as on an album page.")
    ] = None,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Date photos, or mark them as collages.

    The files are not changed.

    Example: famtag photo ~/Photos/scans --date 1950s
    """
    from famtag.services.people.photo_edits import photo

    report(photo(paths, date=date, collage=collage, library=library), as_json)


@app.command("undo")
def undo_command(
    only_list: Annotated[bool, typer.Option("--list", help="List the edits, latest first, and undo nothing.")] = False,
    everything: Everything = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Take back the latest edit.

    Repeat it to go further back.

    Example: famtag undo
    """
    from famtag.services.editing import history, undo

    if everything and not only_list:
        raise typer.BadParameter("it goes with --list; edits are undone one at a time.", param_hint="--all")
    result = history(library=library) if only_list else undo(library=library)
    if as_json:
        print_json(result)
    elif isinstance(result, list):
        print_listing(
            ("time", "edit"), [(one.time.replace("T", " "), one.summary) for one in result], row_limit(everything)
        )
    else:
        say(f"Undone: {result.summary}")


@app.command("forget")
def forget_command(
    what: Annotated[
        str,
        typer.Argument(
            metavar="PERSON|PATH",
            help="An id like p7, a name, a folder or a photo.",
            autocompletion=completion.paths_or_people,
        ),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Delete for good what the library holds about a person or a folder.

    It also empties the list of edits to undo. Your photos are not touched.

    Example: famtag forget ~/Photos/work
    """
    from famtag.services.upkeep.forget import forget

    def ask(planned: "Forgotten") -> bool:
        return typer.confirm(
            printable(f"Forget {_extent(planned)}? The backups in the library's folder go too. This cannot be undone."),
            err=True,
            abort=True,
        )

    result = forget(what, library=library, confirm=ask if sys.stdin.isatty() and not yes else None)
    if as_json:
        print_json(result)
    elif result:
        say(f"Forgot {_extent(result)}.")


def _extent(forgotten: "Forgotten") -> str:
    photos = f"{counted(forgotten.photos, 'photo')} and " if forgotten.path else ""
    return f"{forgotten.person or forgotten.path}, with {photos}{counted(forgotten.faces, 'face')}"
