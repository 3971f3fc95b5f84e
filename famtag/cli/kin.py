"""`famtag relatives` and `famtag verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from famtag.cli import completion
from famtag.cli.options import AsJson, Device, Library, Models, ModelsDir
from famtag.cli.output import err, print_json, print_table, printable, progress_bar, say
from famtag.kinship.relations import BY_CODE, TRIADS
from famtag.services.wording import percent

if TYPE_CHECKING:
    from famtag.services.kinship.verify import Verdict

app = typer.Typer()

KinModel = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A model from `famtag train`, in place of the shipped one.")
]

CODES = (*BY_CODE, *TRIADS)
CAVEAT = "Resemblance is a hint, and no test of parentage."
STRENGTHS = ((0.9, "Strong resemblance"), (0.7, "Clear resemblance"), (0.5, "Slight resemblance"))


@app.command("relatives")
def relatives_command(
    who: Annotated[
        str,
        typer.Argument(
            metavar="FACE|PERSON|IMAGE",
            help="A face, a person, an image, or a folder of one person's images.",
            autocompletion=completion.paths_or_people,
        ),
    ],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 10,
    kin_model: KinModel = None,
    library: Library = None,
    models: Models = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """List someone's known relatives, then the likely ones.

    Example: famtag relatives 412
    """
    from famtag.services.kinship.relatives import relatives

    with progress_bar() as progress:
        found = relatives(
            who,
            limit=limit,
            kin_model=kin_model,
            library=library,
            models=models,
            models_dir=models_dir,
            device=device,
            progress=progress,
        )
    if as_json:
        print_json(found)
        return
    if known := [one for one in found if one.known]:
        print_table(("Person", "Name", "Known to be their"), ((one.person, one.name, one.role) for one in known))
    if guesses := [one for one in found if not one.known]:
        if known:
            say("")
        rows = ((one.person, one.name, f"{one.role} ({one.relation})", percent(one.probability)) for one in guesses)
        print_table(("Person", "Name", "May be their", "Chance of kinship"), rows)
        err.print(f"{CAVEAT} The chances allow for who else the library holds.", style="dim")
    if not found:
        err.print("The library has nobody else to compare with.")


@app.command("verify")
def verify_command(
    operands: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="A B [CHILD]",
            help="Images, folders of one person's images, faces or people: the elder first, or father, mother, child.",
            autocompletion=completion.paths_or_people,
        ),
    ] = None,
    rel: Annotated[
        str | None,
        typer.Option(metavar="CODE", help=f"One of {', '.join(CODES)}.", autocompletion=completion.one_of(CODES)),
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file with the columns a,b,rel or a,b,c,rel.")
    ] = None,
    prior: Annotated[
        float, typer.Option(metavar="CHANCE", help="How likely kinship is before looking at the faces.")
    ] = 0.5,
    kin_model: KinModel = None,
    library: Library = None,
    models: Models = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Judge whether two people, or a couple and a child, look related.

    It needs no library. In an image with several faces, photo.jpg#2 is the second from the left.

    Example: famtag verify dad.jpg anna.jpg --rel FD
    """
    if len(operands or []) not in ((0,) if pairs else (2, 3)):
        raise typer.BadParameter("Give two or three operands, or --pairs and none.")
    from famtag.services.kinship.verify import verify, verify_pairs

    with progress_bar() as progress:
        result = (verify_pairs if pairs else verify)(
            *(operands or [str(pairs)]),
            rel=rel,
            prior=prior,
            kin_model=kin_model,
            library=library,
            models=models,
            models_dir=models_dir,
            device=device,
            progress=progress,
        )
    if not isinstance(result, list):
        for notice in result.notices:
            err.print(printable(notice), style="yellow")
    if as_json:
        print_json(result)
        return
    if isinstance(result, list):
        print_table(("Operands", "Relation", "Chance", "Verdict"), map(table_row, result))
    else:
        say(f"{strength(result)}: {percent(result.probability)} that they are {claim(result, asked=bool(rel))}.")
    odds = "even odds" if prior == 0.5 else f"a chance of {100 * prior:g}%"
    say(f"This assumes {odds} before seeing the faces (--prior changes that). {CAVEAT}")


def strength(verdict: "Verdict") -> str:
    """About the faces alone, whatever the prior."""
    if verdict.same_person:
        return "Perhaps one person twice"
    return next((words for least, words in STRENGTHS if (verdict.resemblance or 0) >= least), "No resemblance found")


def claim(verdict: "Verdict", *, asked: bool) -> str:
    code = verdict.relation or ""
    if code in TRIADS:
        return f"father, mother and {TRIADS[code][0].roles[1]} ({code})"
    words = f"{BY_CODE[code].words} ({code})"
    if asked:
        return words
    first = verdict.operands[verdict.swapped]
    order = f", with {first} as the {BY_CODE[code].roles[0]}" if code not in ("BB", "SS") else ""
    return f"close kin; if so, most likely {words}{order}"


def table_row(verdict: "Verdict") -> tuple[str, str | None, str, str]:
    from famtag.services.kinship.verify import FailedRow

    said = f"Line {verdict.line}: {verdict.error} {verdict.hint}" if isinstance(verdict, FailedRow) else None
    words = said or " ".join([f"{strength(verdict)}.", *verdict.notices])
    operands = verdict.operands[::-1] if verdict.swapped else verdict.operands
    return ", ".join(operands), verdict.relation, percent(verdict.probability), words
