"""`famtag train` and `famtag eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from famtag.cli.options import AsJson, Device, Models, ModelsDir
from famtag.cli.output import out, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from famtag.training.evaluation.report import Evaluation, Score

app = typer.Typer()

FAMILIES = "A folder of families: FAMILY/MID1/NAME.jpg, with the relations in FAMILY/mid.csv."
Tables = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Where FAMILY/mid.csv lies, if not with the faces.")
]


@app.command("train")
def train_command(
    faces: Annotated[Path, typer.Argument(help=FAMILIES)],
    file: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The kin model to write.")],
    preset: Annotated[str, typer.Option(help="a: the chain of experts. b: the Siamese ensemble.")] = "a",
    backbone: Annotated[
        list[str] | None, typer.Option(help="A pack, kin, timm/NAME or FILE.npz. Repeat it for an ensemble.")
    ] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same model.")] = None,
    tables: Tables = None,
    val: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Families to set thresholds on. Otherwise some are set aside.")
    ] = None,
    val_tables: Annotated[Path | None, typer.Option(metavar="FOLDER", help="As --tables, for --val.")] = None,
    val_list: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Pairs or triads of the --val families.")
    ] = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Fit a kin model on families whose relations are known.

    Run it again to go on after an interruption.

    Example: famtag train fiw/train --preset a --set width=512 --out mine.kin
    """
    settings: dict[str, object] = {}
    for change in changes or ():
        name, equals, value = change.partition("=")
        if not equals:
            raise typer.BadParameter(f"{change!r} is not like width=512.", param_hint="--set")
        settings[name.strip().lower().replace("-", "_")] = value
    settings |= {name: value for name, value in (("backbones", backbone or None), ("seed", seed)) if value is not None}

    from famtag.training.methods.train import train

    with progress_bar() as progress:
        trained = train(
            faces,
            file,
            preset=preset,
            settings=settings,
            tables=tables,
            val=val,
            val_tables=val_tables,
            val_lists=val_list or (),
            models_dir=models_dir,
            device=device,
            progress=progress,
        )
    if as_json:
        print_json(trained)
        return
    score = trained.validation
    out.print(f"Wrote {trained.file}, fitted on {trained.families} families.")
    out.print(
        f"Right on {score.tuned:.1%} of {score.count:,} validation pairs; the plain cosine on {score.cosine:.1%}."
    )
    out.print(f"Give it to `famtag eval`, `verify` or `relatives` with --kin-model {file}")


@app.command("eval")
def eval_command(
    faces: Annotated[Path | None, typer.Argument(help=FAMILIES)] = None,
    tables: Tables = None,
    lists: Annotated[
        list[Path] | None,
        typer.Option(
            "--list",
            metavar="FILE",
            help="An RFIW list, or a CSV file of a,b,rel,label or a,b,c,rel,label. May be repeated.",
        ),
    ] = None,
    kin_model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file from `famtag train`, not the shipped model.")
    ] = None,
    embeddings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An .npz file, for a model that was fitted on one.")
    ] = None,
    degrade: Annotated[
        list[str] | None,
        typer.Option(metavar="HOW", help="Score again with faces made small, blurred, grey or sepia. May be repeated."),
    ] = None,
    search: Annotated[
        bool, typer.Option(help="Search for each person's relatives among all people, as is the default.")
    ] = True,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each trial's scores to this CSV file.")
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Draw ROC, reliability and histograms in this folder.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the trials that are drawn at random.")] = 0,
    models: Models = None,
    models_dir: ModelsDir = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Score a kin model on pairs, people, triads, search and naming the relation.

    Without a list, trials are drawn from the families.

    Example: famtag eval fiw/val --list val_choose.txt --plots plots
    """
    from famtag.training.evaluation.evaluate import evaluate

    with progress_bar() as progress:
        report = evaluate(
            faces,
            tables=tables,
            lists=lists or (),
            kin_model=kin_model,
            embeddings=embeddings,
            degrade=degrade or (),
            search=search,
            scores=scores,
            plots=plots,
            seed=seed,
            models=models,
            models_dir=models_dir,
            device=device,
            progress=progress,
        )
    if as_json:
        print_json(report)
    else:
        _print_report(report)


def _print_report(report: "Evaluation") -> None:
    out.print(f"Kin model {report.model}" + (f", blended with the {report.pack} pack" if report.pack else ""))
    for title, scores in (("Task", report.tasks), ("Relation", report.relations), ("Slice", report.slices)):
        if scores:
            out.print()
            columns = (title, "Trials", "Right", "95%", "Tuned", "Cosine", "AUC", "ECE", "Not kin")
            print_table(columns, (_row(name, score) for name, score in scores.items()))
    if report.naming:
        out.print()
        rows = (
            (_words(name), n.count, _percent(n.accuracy), _percent(*n.interval)) for name, n in report.naming.items()
        )
        print_table(("Relation named", "Trials", "Right", "95%"), rows)
    if found := report.search:
        out.print()
        scorers = (("comparator", found.map, found.rank5), ("cosine", found.cosine_map, found.cosine_rank5))
        print_table(
            (f"Search among {found.people} people", "mAP", "Rank-5"),
            ((name, f"{precision:.3f}", _percent(rank5)) for name, precision, rank5 in scorers),
        )
    out.print(
        "\nRight: percent, at a probability of 0.5, with its 95% interval over families.\n"
        "Tuned, Cosine: the model and its plain cosine, at thresholds from other families.\n"
        "ECE: expected calibration error. Not kin: the mean probability of the unrelated.",
        style="dim",
    )


def _row(name: str, score: "Score") -> tuple[object, ...]:
    percents = (_percent(score.accuracy), _percent(*score.interval), _percent(score.tuned), _percent(score.cosine))
    shares = (
        None if share is None else f"{share:.3f}" for share in (score.auc, score.calibration_error, score.strangers)
    )
    return _words(name), score.count, *percents, *shares


def _words(name: str) -> str:
    return name.replace("_", " ")


def _percent(*shares: float) -> str:
    return "-".join(f"{100 * share:.1f}" for share in shares)
