"""The commands about the family: proposals, decisions and the tree."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from famtag.cli import completion
from famtag.cli.edits import Person
from famtag.cli.options import AsJson, Device, Everything, Library
from famtag.cli.output import err, print_json, print_listing, progress_bar, report, row_limit, say
from famtag.services.wording import counted

if TYPE_CHECKING:
    from famtag.services.family.relations import Relation

app = typer.Typer()

KINDS = ("parent", "child", "grandparent", "grandchild", "sibling", "partner")

Ids = Annotated[list[str], typer.Argument(metavar="ID", help="Ids from `famtag relations`.")]
Someone = Annotated[
    str | None,
    typer.Argument(
        metavar="PERSON", help="An id like p7, a name, or one of their faces.", autocompletion=completion.people
    ),
]
Adoptive = Annotated[bool, typer.Option("--adoptive", help="An adoptive parent.")]
Step = Annotated[bool, typer.Option("--step", help="A step-parent.")]
Foster = Annotated[bool, typer.Option("--foster", help="A foster parent.")]


@app.command("propose")
def propose_command(
    everything: Everything = False, library: Library = None, device: Device = None, as_json: AsJson = False
) -> None:
    """Propose relations anew.

    A scan does this too; after merging or splitting people, do it here.

    Example: famtag propose
    """
    from famtag.services.family.relations import propose

    with progress_bar() as progress:
        found = propose(library=library, device=device, progress=progress)
    if as_json:
        print_json(found)
    else:
        print_relations(found, row_limit(everything))
        _ask_next(library)


@app.command("relations")
def relations_command(
    who: Someone = None,
    why: Annotated[bool, typer.Option("--why", help="Give each proposal's evidence.")] = False,
    question: Annotated[bool, typer.Option("--next", help="Only the proposal whose answer settles most.")] = False,
    everything: Everything = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """List proposed and confirmed relations: all, or one person's.

    Example: famtag relations "Anna Berg" --why
    """
    from famtag.services.family.relations import next_question, relations

    asked = next_question(who, library=library) if question else None
    found: list[Relation] = [asked] if asked else [] if question else relations(who, library=library)
    if as_json:
        print_json(found)
    elif found and (why or question):
        for one in found:
            _explain(one)
    else:
        print_relations(found, row_limit(everything))
        if any(one.status == "proposed" for one in found):
            err.print("--why gives the evidence. Answer with `famtag confirm ID` or `famtag reject ID`.", style="dim")


@app.command("confirm")
def confirm_command(
    ids: Ids,
    elder: Annotated[
        str | None,
        typer.Option(
            metavar="PERSON", help="Which of the two is the parent or grandparent.", autocompletion=completion.people
        ),
    ] = None,
    adoptive: Adoptive = False,
    step: Step = False,
    foster: Foster = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Confirm proposed relations.

    Example: famtag confirm 12 14
    """
    from famtag.services.family.relation_edits import confirm

    report(confirm(ids, elder=elder, nature=_nature(adoptive, step, foster), library=library), as_json)
    if not as_json:
        _ask_next(library)


@app.command("reject")
def reject_command(ids: Ids, library: Library = None, as_json: AsJson = False) -> None:
    """Reject relations, proposed or confirmed.

    They are never proposed again.

    Example: famtag reject 13
    """
    from famtag.services.family.relation_edits import reject

    report(reject(ids, library=library), as_json)
    if not as_json:
        _ask_next(library)


@app.command("relate")
def relate_command(
    a: Person,
    kind: Annotated[
        str, typer.Argument(help=f"What A is to B: {', '.join(KINDS)}.", autocompletion=completion.one_of(KINDS))
    ],
    b: Person,
    adoptive: Adoptive = False,
    step: Step = False,
    foster: Foster = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take this link out of the tree.")] = False,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """State a relation yourself.

    Siblings have the same parents; link half-siblings through theirs.

    Example: famtag relate "Anna Berg" parent p12 --adoptive
    """
    from famtag.services.family.relation_edits import relate

    report(relate(a, kind, b, nature=_nature(adoptive, step, foster), remove=remove, library=library), as_json)


@app.command("tree")
def tree_command(
    who: Someone = None,
    svg: Annotated[
        Path | None, typer.Option("--out", "--svg", metavar="FILE", help="Also write an .svg picture with faces.")
    ] = None,
    least: Annotated[
        float, typer.Option(min=0, max=1, metavar="CHANCE", help="The least probability to draw; 1 for none.")
    ] = 0.5,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most people to draw.")] = 40,
    library: Library = None,
    as_json: AsJson = False,
) -> None:
    """Draw the family tree, or the part around one person.

    Proposed links are dashed.

    Example: famtag tree "Anna Berg" --out tree.svg
    """
    from famtag.services.family.family_tree import tree

    drawn = tree(who, least=least, limit=limit, svg=svg, library=library)
    if as_json:
        print_json(drawn)
        return
    for line in drawn.outline:
        say(line)
    if not drawn.relations:
        err.print("There are no links to draw. `famtag relations` lists weaker proposals; `famtag relate` adds a link.")
    elif any(line.proposed for line in drawn.lines):
        err.print(
            "\n+ marks a partner. [p4 #12 80%] proposes p4 as a parent: `famtag confirm 12` or `reject 12`.",
            style="dim",
        )
    if drawn.left_out:
        others = counted(drawn.left_out, "more person", "more people")
        err.print(f"{others} left out: `famtag tree PERSON` starts elsewhere, and --limit draws more.", style="dim")
    if svg:
        err.print(f"Wrote {svg}.")


def print_relations(found: Sequence["Relation"], limit: int | None = None) -> None:
    if found:
        print_listing(("Id", "Chance", "Relation"), [(one.id, _chance(one), one.words) for one in found], limit)
    else:
        err.print("There are no relations to list. `famtag relate A KIND B` states one.")


def _chance(relation: "Relation") -> str:
    return f"{relation.probability:.0%}" if relation.status == "proposed" else relation.status


def _explain(relation: "Relation") -> None:
    say(f"#{relation.id}  {relation.words}  ({_chance(relation)})")
    for sentence in relation.evidence:
        say(f"    {sentence}")


def _ask_next(library: Path | None) -> None:
    from famtag.services.family.relations import next_question

    if question := next_question(library=library):
        say(f"\nNext, is this right?{f' A yes settles {question.settles} links.' if question.settles > 1 else ''}")
        _explain(question)


def _nature(adoptive: bool, step: bool, foster: bool) -> str:
    chosen = [name for name, given in (("adoptive", adoptive), ("step", step), ("foster", foster)) if given]
    if len(chosen) > 1:
        raise typer.BadParameter("give only one of --adoptive, --step and --foster")
    return chosen[0] if chosen else "birth"
