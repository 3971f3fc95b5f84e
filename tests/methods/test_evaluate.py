import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from famtag import FamtagError
from famtag.kinship.comparison import probability
from famtag.kinship.model import load_kin_model
from famtag.kinship.profiles import pool
from famtag.kinship.relations import BY_CODE
from famtag.progress import no_progress
from famtag.services.kinship.portraits import Portrait, find_portraits
from famtag.training.evaluation.evaluate import evaluate
from famtag.training.evaluation.faces import DEGRADATIONS, aligned_faces, read_embeddings
from famtag.training.evaluation.trials import Trials, read_lists
from famtag.training.families import read_families
from famtag.vision.crops import from_webp
from famtag.vision.packs import PACKS
from famtag.vision.vectors import unit
from famtag.vision.workers import Workers


def face(family, member, photo=0):
    return f"F{family:04}/MID{member}/P{family}{photo}_face{member}.jpg"


@pytest.fixture
def on_val(data, model_a):
    return ["eval", data / "val", "--kin-model", model_a, "--embeddings", data / "embeddings.npz"]


def test_rfiw_lists_are_read_as_they_are_and_grandparent_tags_corrected(data, tmp_path):
    (tmp_path / "pairs.txt").write_text(
        f"0 Validation/val-faces/{face(100, 5)} Validation/val-faces/{face(100, 3)} gfgd 1\r\n"
        f"1 Validation/val-faces/{face(100, 1)} Validation/val-faces/{face(101, 4)} fd 0\r\n\r\n"
    )
    (tmp_path / "triads.txt").write_text(" ".join(f"./val/{face(100, member)}" for member in (1, 2, 3)) + " FMS 1")
    pairs, triads = read_lists([tmp_path / "pairs.txt", tmp_path / "triads.txt"], read_families(data / "val"))
    assert (pairs.codes.tolist(), pairs.related.tolist()) == (["GMGS", "FD"], [True, False])
    assert triads.paths.tolist() == [[data / "val" / face(100, member) for member in (1, 2, 3)]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("list.txt", "", "empty"),
        ("list.txt", "a.jpg b.jpg 1", "line 1: not two faces"),
        ("list.txt", f"\n0 {face(100, 1)} {face(999, 3)} fs 1", "line 2: the folder of families has no F0999"),
        ("list.txt", f"0 {face(100, 1)} {face(100, 3)} uncle 1", "'uncle' is not a relation"),
        ("list.txt", f"0 {face(100, 1)} {face(100, 3)} fs 1", "Too few trials"),
        ("list.csv", "a,b,rel\nx.jpg,y.jpg,FS", "label"),
        ("list.csv", "a,b,rel,label\nx.jpg,y.jpg,FS,perhaps", "line 2"),
        ("list.csv", "a,b,c,rel,label\nx.jpg,y.jpg,z.jpg,FS,1", "FMD"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(on_val, tmp_path, famtag_cli, name, text, message):
    (tmp_path / name).write_text(text)
    run = famtag_cli(*on_val, "--list", tmp_path / name)
    assert run.code == 1 and message in run.err


def test_images_linked_by_related_trials_stand_in_for_a_family():
    rows = [("cd", True), ("bc", True), ("ab", True), ("ef", True), ("de", False), ("ga", False)]
    groups = Trials.of([(list(images), "", related) for images, related in rows]).linked_groups()
    assert np.unique(groups, return_inverse=True)[1].tolist() == [0, 0, 0, 1, 0, 2]


def test_the_report_its_scores_and_its_plots_agree(data, model_a, on_val, tmp_path, famtag_cli):
    report = famtag_cli(*on_val, "--scores", tmp_path / "scores.csv", "--plots", tmp_path / "plots", "--json").json
    assert set(report["relations"]) == {"SIBS", "FD", "FS", "MD", "MS", "GMGD", "GMGS", "FMD", "FMS"}
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    for code, score in report["relations"].items():
        right = [(float(row["probability"]) >= 0.5) == int(row["label"]) for row in rows if row["rel"] == code]
        assert (score["count"], score["accuracy"]) == (len(right), pytest.approx(np.mean(right)))
        assert score["interval"][0] <= score["accuracy"] <= score["interval"][1]

    row = next(row for row in rows if row["rel"] == "MS")
    traits = read_embeddings(data / "embeddings.npz", [row["a"], row["b"]])[0]
    both = pool(traits, traits[:, :0], [0, 1])
    evidence = load_kin_model(model_a).compare(both[0], both[1]).given([BY_CODE["MS"].index])
    assert float(row["probability"]) == pytest.approx(probability(evidence)[0], abs=1e-4)

    slices = report["slices"]
    assert slices["same_gender"]["count"] + slices["opposite_gender"]["count"] == report["tasks"]["pairs"]["count"]
    assert slices["different_photos"]["count"] < report["tasks"]["pairs"]["count"]
    assert slices["spouses_as_negatives"]["strangers"] > report["tasks"]["pairs"]["strangers"]  # they share the look
    assert all(file.read_bytes().startswith(b"\x89PNG") for file in (tmp_path / "plots").iterdir())
    assert {file.stem for file in (tmp_path / "plots").iterdir()} == {"roc", "reliability", "histograms"}

    again = famtag_cli(*on_val, "--list", tmp_path / "scores.csv", "--no-search")
    assert f"{100 * report['tasks']['people']['accuracy']:.1f}" in again.out.split("people")[1].splitlines()[0]


def test_the_shipped_model_scores_a_list_of_crops_photos_and_folders(data, portraits, tmp_path):
    for family in (300, 301):
        shutil.copytree(data / "others" / f"F{family:04}", tmp_path / f"F{family:04}")
    for name, portrait in portraits.items():
        portrait.save(tmp_path / f"{name}.jpg")
    Image.new("RGB", (300, 200)).save(tmp_path / "nobody.png")
    rows = [
        f"{face(300, 1)},F0300/MID3,fs,1",
        f"{face(301, 2)},{face(301, 4)},,yes",
        f"{face(300, 1)},{face(301, 3)},FS,0",
        "hopper.jpg,collins.jpg,MD,No",
        "hopper.jpg,nobody.png,MD,0",
        "hopper.jpg,missing.jpg,MD,0",
    ]
    (tmp_path / "list.csv").write_text("\n".join(["a,b,rel,label", *rows]))
    report = evaluate(lists=[tmp_path / "list.csv"], degrade=["sepia"], models="builtin", device="cpu")
    assert report.tasks["pairs"].count == report.slices["sepia"].count == 4
    assert report.tasks["pairs"].strangers != report.slices["sepia"].strangers
    assert {one.path for one in report.skipped} == {str(tmp_path / "nobody.png"), str(tmp_path / "missing.jpg")}
    assert "people" not in report.tasks and report.search is None


def test_the_scores_never_replace_a_list_that_is_spelled_otherwise():
    with pytest.raises(FamtagError, match="scores cannot go"):
        evaluate(lists=[Path.home() / "mine.csv"], scores="~/mine.csv")


def test_an_image_stands_for_the_face_that_verify_would_take(portraits, tmp_path):
    photo = Image.new("RGB", (1024, 600))
    photo.paste(portraits["collins"])
    photo.paste(portraits["hopper"].resize((320, 375)).filter(ImageFilter.GaussianBlur(8)), (600, 0))
    photo.save(path := tmp_path / "with a blurred bystander.png")
    with Workers(PACKS["builtin"], device="cpu") as workers:
        [seen] = workers.portraits([path])
        [meant] = find_portraits(workers, [Portrait(path)])[Portrait(path)]
        _, crops, skipped = aligned_faces([path], workers, no_progress)
    assert (len(seen.faces), skipped) == (2, [])
    np.testing.assert_array_equal(crops[0], from_webp(meant.crop))


def test_degradations_remove_detail_or_colour(portraits):
    crops = np.array(portraits["collins"].resize((112, 112)))[None]
    worse = {name: change(crops).astype(int) for name, change in DEGRADATIONS.items()}
    for name in ("small", "blurred"):
        assert np.abs(np.diff(worse[name], axis=2)).mean() < np.abs(np.diff(crops.astype(int), axis=2)).mean() / 2
    assert not np.ptp(worse["grey"], axis=-1).any()
    assert (np.diff(worse["sepia"], axis=-1) <= 0).all() and np.ptp(worse["sepia"], axis=-1).mean() > 20


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"embeddings": [[1.0]]}, "Cannot read"),
        ({"paths": ["F/M/a.jpg"], "embeddings": [[1.0], [2.0]]}, "1 paths"),
        ({"paths": ["F/M/a.jpg"], "embeddings": [[np.nan]]}, "not finite"),
        ({"paths": ["F/M/a.jpg"], "embeddings": [[0.0]]}, "zero"),
        ({"paths": ["x/F/M/a.jpg", "y/F/M/a.jpg"], "embeddings": [[1.0], [2.0]]}, "more than once"),
        ({"paths": ["F/M/b.jpg"], "embeddings": [[1.0]]}, "no embedding for 1"),
    ],
)
def test_bad_embeddings_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "e.npz", **arrays)
    with pytest.raises(FamtagError, match=message):
        read_embeddings(tmp_path / "e.npz", [tmp_path / "F/M/a.jpg"])


def test_embeddings_of_another_size_than_the_models_are_refused(data, model_a, tmp_path):
    with np.load(data / "embeddings.npz") as arrays:
        np.savez(tmp_path / "e.npz", paths=arrays["paths"], embeddings=unit(arrays["embeddings"][:, :5]))
    with pytest.raises(FamtagError, match="5 numbers"):
        evaluate(data / "val", kin_model=model_a, embeddings=tmp_path / "e.npz")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "nothing to score"),
        (["nowhere"], "no folder"),
        (["--degrade", "torn"], "sepia"),
        (["--embeddings", "e.npz"], "reads images"),
        (["--list", "mine.csv", "--scores", "mine.csv"], "not one of the lists"),
        (["--list", "~old.csv"], "Cannot read ~old.csv"),
    ],
)
def test_a_wrong_request_is_refused(famtag_cli, options, message):
    run = famtag_cli("eval", *options)
    assert run.code == 1 and message in run.err
