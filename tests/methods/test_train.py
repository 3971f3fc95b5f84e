import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from famtag import FamtagError
from famtag.kinship.model import load_kin_model
from famtag.progress import no_progress
from famtag.training import fitting
from famtag.training.evaluation.evaluate import evaluate
from famtag.training.families import load_crops
from famtag.training.methods.course import Course
from famtag.training.methods.train import train
from famtag.vision.packs import IDENTITY_WEIGHTS
from famtag.vision.runtimes.runtime import load_network

BRIEF = {"pairs": 400, "epochs": 3, "attention_steps": 3}


def stop_at(wanted, step):
    def progress(stage, done, total):
        if wanted in stage and done == step:
            raise KeyboardInterrupt

    return progress


def test_method_a_learns_kinship_and_relations_for_families_it_never_saw(data, model_a):
    report = evaluate(data / "val", kin_model=model_a, embeddings=data / "embeddings.npz")
    for task in ("pairs", "people", "pairs_no_relation", "pairs_genders_known", "triads"):
        assert report.tasks[task].accuracy > 0.7, task
    assert report.naming["faces_alone"].accuracy > 0.9
    assert report.search.map > 0.15  # chance is about 0.07
    assert not Path(f"{model_a}.checkpoint").exists()


@pytest.mark.parametrize("prior", [0.2, 0.5])
def test_method_b_calls_as_many_pairs_related_as_its_prior_says(data, tmp_path, prior):
    embeddings, out, scores = data / "embeddings.npz", tmp_path / "b.kin", tmp_path / "scores.csv"
    settings = {"backbones": embeddings, "folds": 2, "steps": 60, "rate": 0.01, "attention_steps": 2, "prior": prior}
    settings |= {"heads": "plain,narrow", "triads": "confidence"}
    train(data / "train", out, preset="B", settings=settings, val=data / "val")
    report = evaluate(data / "val", kin_model=out, embeddings=embeddings, scores=scores, search=False)
    chances = np.loadtxt(scores, delimiter=",", skiprows=1, usecols=5)
    for share in np.split(chances >= 0.5, [report.tasks["pairs"].count]):
        assert share.mean() == pytest.approx(prior, abs=0.01)
    assert report.tasks["pairs"].tuned > 0.8


def test_each_fold_has_its_own_fine_tuned_backbone_and_three_copies(data, model_b):
    crops, encoder = load_crops(sorted((data / "others").rglob("*.jpg"))[:1]), load_kin_model(model_b).encoder
    both = np.concatenate([crops, crops[:, :, ::-1]])
    traits, as_on_a_gpu = (
        load_network(encoder, device, full_precision=True)(both)[0] for device in ("cpu", "torch-cpu")
    )
    face, mirrored = traits.reshape(2, 2, 3, -1)  # by fold and copy
    assert face[:, 1] == pytest.approx(mirrored[:, 0], abs=1e-4)
    assert np.abs(face[0] - face[1]).max() > 1e-3
    assert np.abs(face[:, 0] - face[:, 2]).max() > 1e-3
    assert as_on_a_gpu == pytest.approx(traits, abs=1e-3)


def test_an_interrupted_run_ends_as_an_undisturbed_one(data, quick_a, tmp_path, monkeypatch):
    def run(name, progress=None, **changes):
        settings = quick_a | BRIEF | {"dropout": 0.2} | changes
        return load_kin_model(train(data / "train", tmp_path / name, settings=settings, progress=progress).file)

    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        run("resumed", stop_at("experts", 6))
    with pytest.raises(FamtagError, match="differs in: width"):
        run("resumed", width=8)
    steps = []
    resumed = run("resumed", lambda stage, done, total: steps.append(done))
    assert steps[0] == 7
    assert resumed.comparator == run("undisturbed").comparator
    assert resumed.comparator != run("reseeded", seed=1).comparator


def test_a_frozen_backbone_embeds_its_copies_once_and_stays_as_it_was(data, tmp_path):
    settings, out, stages = BRIEF | {"views": 1, "width": 8}, tmp_path / "a.kin", []
    with pytest.raises(KeyboardInterrupt):
        train(data / "few", out, settings=settings, progress=stop_at("experts", 1))
    train(data / "few", out, settings=settings, progress=lambda stage, done, total: stages.append(stage))
    assert "experts" in stages[0]
    crops = load_crops(sorted((data / "others").rglob("*.jpg"))[:2])
    ours, theirs = (
        load_network(onnx, full_precision=True)(crops)[0]
        for onnx in (load_kin_model(out).encoder, IDENTITY_WEIGHTS.read_bytes())
    )
    assert ours == pytest.approx(theirs / np.linalg.norm(theirs, axis=1, keepdims=True), abs=1e-3)


def test_a_timm_model_is_a_backbone(data, tmp_path):
    pytest.importorskip("timm")
    command = [sys.executable, "-m", "famtag", "train", data / "few", "--out", tmp_path / "timm.kin", "--preset", "b"]
    command += ["--backbone", "timm/resnet18.a1_in1k", "--device", "cpu"]
    command += [f"--set={change}" for change in ("folds=1", "steps=2", "batch=2", "copies=no", "attention_steps=2")]
    online = os.environ | {"HF_HUB_OFFLINE": "0"}
    fetch = "from huggingface_hub import hf_hub_download as get; get('timm/resnet18.a1_in1k', 'model.safetensors')"
    try:
        subprocess.run([sys.executable, "-c", fetch], env=online, check=True, timeout=60)
    except subprocess.SubprocessError:
        pytest.skip("the hub does not give timm/resnet18.a1_in1k")
    subprocess.run(command, check=True)
    report = evaluate(data / "others", kin_model=tmp_path / "timm.kin", search=False)
    assert report.tasks["pairs"].cosine_auc > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--preset", "c"], "no preset"),
        (["--set", "colour=red"], "no setting 'colour'"),
        (["--set", "width=wide"], "whole number"),
        (["--set", "dropout=20"], "from 0 to 0.95"),
        (["--set", "rate=nan"], "rate cannot be"),
        (["--set", "chain=perhaps"], "true or false"),
        (["--set", "activation=gelu"], "leaky_relu or"),
        (["--preset", "b", "--set", "heads=plain,0x4"], "no head called '0x4'"),
        (["--backbone", "vgg"], "no backbone"),
        (["--backbone", "timm/no_such_model"], "timm/no_such_model"),
        (["--backbone", "missing.npz"], "Cannot read the embeddings"),
        (["--backbone", "missing.npz", "--backbone", "builtin"], "cannot join"),
        (["--val-list", "pairs.txt"], "--val"),
    ],
)
def test_a_wrong_request_is_refused_before_anything_is_written(data, tmp_path, famtag_cli, options, message):
    run = famtag_cli("train", data / "few", "--out", tmp_path / "out.kin", *options)
    assert run.code == 1 and message in run.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out", "out.checkpoint/notes.txt"])
def test_the_users_files_are_not_overwritten(data, quick_a, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(FamtagError):
        train(data / "train", tmp_path / "out", settings=quick_a)
    assert (tmp_path / name).read_text() == "mine"


def test_the_command_reports_its_settings(data, tmp_path, famtag_cli):
    changes = [f"--set={name}={value}" for name, value in (BRIEF | {"Chain": "No"}).items()]
    command = ["train", data / "train", "-o", tmp_path / "new" / "a.kin", "--backbone", data / "embeddings.npz"]
    trained = famtag_cli(*command, *changes, "--seed", 3, "--json").json
    assert (trained["families"], trained["settings"]["seed"], trained["settings"]["chain"]) == (72, 3, False)
    assert load_kin_model(trained["file"]).card.name == "a"


def test_images_that_are_not_aligned_crops_are_aligned_for_training(data, portraits, tmp_path):
    images = [tmp_path / "blank.png", tmp_path / "hopper.jpg", next((data / "few").rglob("*.jpg"))]
    Image.new("RGB", (200, 200), "blue").save(images[0])
    portraits["hopper"].save(images[1])
    course = Course(families=None, folder=tmp_path, device=torch.device("cpu"), progress=no_progress)
    changes = np.abs(course.aligned(images).astype(int) - load_crops(images)).mean(axis=(1, 2, 3))
    assert changes[0] == changes[2] == 0 and changes[1] > 30
