"""Relations, one question at a time, and the tree."""

from flask import Blueprint, render_template

from famtag.family.tree import MUTUAL
from famtag.services.family import tree_shapes
from famtag.services.family.family_tree import LIKELY
from famtag.services.family.relations import next_question
from famtag.services.review import questions, upkeep
from famtag.services.review.families import families
from famtag.web.context import number, numbers, options, person_in, reading

routes = Blueprint("family", __name__)


@routes.get("/relations")
def relations() -> str:
    """The proposal with the id `first` if it is still open, or else the one that settles the most."""
    skip = numbers("skip")
    with reading() as db:
        about, asked = person_in(db, "about"), questions.proposal_with_id(db, number("first") or 0)
        if not asked or asked.id in skip:
            asked = next_question(about.id if about else None, skip=set(skip), library=options().library)
        question = asked and questions.at_like_ages(db, asked)
        return render_template(
            "relations.html", question=question, about=about, skip=skip, mutual_kinds=MUTUAL, owed=upkeep.owed(db)
        )


@routes.get("/tree")
def tree() -> str:
    percent, opened = number("least") or round(100 * LIKELY), numbers("links")
    with reading() as db:
        found = families(db, person_in(db, "person"), percent / 100)
        drawn = found.tree
        dashed = {one for line in drawn.lines for one in line.relations}
        return render_template(
            "tree.html",
            tree=drawn,
            shapes=tree_shapes,
            centre=found.centre,
            heads=found.heads,
            least=percent,
            by_id={one.id: one for one in drawn.relations},
            opened=[questions.at_like_ages(db, one) for one in drawn.relations if one.id in opened],
            open_links=[one for one in drawn.relations if one.id in dashed and one.status == "proposed"],
            owed=upkeep.owed(db),
        )
