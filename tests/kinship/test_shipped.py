"""The code that makes the shipped weights, run from end to end on a few made-up families."""

import numpy as np
import pytest
import torch
from PIL import Image

from famtag.kinship.profiles import pool
from famtag.training.shipped import head, looks, network, networks, sources
from famtag.training.shipped.tuning import contrastive_loss
from famtag.vision.models.to_onnx import encoder_to_onnx
from famtag.vision.runtimes.runtime import load_network
from famtag.vision.vectors import unit

TABLE = "MID,1,2,3,Name,Gender\n1,0,5,4,a,m\n2,5,0,4,b,f\n3,1,1,0,c,f\n"


def picture(path, rng, tint):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((tint + rng.integers(60, size=(7, 7, 3))).astype(np.uint8)).resize((112, 112)).save(path, "JPEG")


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    data, work, rng = tmp_path_factory.mktemp("sets"), tmp_path_factory.mktemp("work"), np.random.default_rng(0)
    for family in range(6):
        tint = rng.integers(190, size=(7, 7, 3))
        for member, photo in np.ndindex(3, 2):
            picture(data / f"fiw-aligned/train/F{family}/MID{member + 1}/P{photo}_face{member}.jpg", rng, tint)
        (data / f"fiw/train/F{family}").mkdir(parents=True)
        (data / f"fiw/train/F{family}/mid.csv").write_text(TABLE)
    (data / "fgnet/points").mkdir(parents=True)
    for name in ("001A05", "002A40", "004A70"):
        picture(data / f"fgnet/images/{name}.JPG", rng, 100)
        np.savetxt(data / f"fgnet/points/{name.lower()}.pts", rng.uniform(20, 90, (68, 2)), header="\n\n{")
    sources.prepare(data, work)
    return work


def family_looks(rng):
    """Kin vectors for two families of father, mother and daughter, with two faces each."""
    return 0.8 * unit(rng.normal(size=(2, 128)).repeat(6, axis=0) + rng.normal(size=(12, 128)))


def untrained():
    """With the statistics that a trained network would have, or its outputs would vanish."""
    torch.manual_seed(0)
    start = network.FaceNetwork()
    for layer in start.modules():
        layer.momentum = None
    with torch.no_grad():
        start(torch.randint(255, (4, 112, 112, 3)))
    return start.eval()


def test_held_out_people_lend_no_ages(work):
    assert sources.dated_faces(work)[1].tolist() == [5, 40]


def test_age_gaps_come_from_shared_photos(work):
    families = sources.families(work)
    faces, gaps = looks.age_gaps(families)
    assert (families.photo[faces[:, 0]] == families.photo[faces[:, 1]]).all()
    assert sorted(gaps[:, 0]) == [0] * 12 + [29] * 24


def test_the_loss_ignores_pairs_that_are_neither_kin_nor_strangers():
    positive, negative = np.array([[True, False, False]]), np.array([[False, True, False]])
    losses = [contrastive_loss(torch.tensor([[kin, 0.0, other]]), positive, negative) for kin, other in np.eye(2) * 5]
    assert [float(loss) for loss in losses] == pytest.approx([np.log1p(np.exp(-5)), np.log(2)])


def test_both_forms_of_the_encoder_agree():
    traits = network.TraitsNetwork(untrained()).eval()
    crops = np.random.default_rng(0).integers(255, size=(3, 112, 112, 3), dtype=np.uint8)
    exported = load_network(encoder_to_onnx(traits), full_precision=True)(crops)[0]
    assert exported == pytest.approx(traits(torch.from_numpy(crops)).detach().numpy(), abs=2e-3)


def test_every_step_runs_and_learns_who_belongs_together(work, monkeypatch):
    monkeypatch.setattr(networks, "starting_network", lambda _: untrained())
    for module, sizes in (
        (networks, {"IDENTITY_STEPS": 1, "KIN_STEPS": 1, "LOOKS_STEPS": 1, "KIN_RUNS": 1}),
        (looks, {"EACH": 2}),
        (head, {"STEPS": 150, "BATCH": 64, "DRAWN": 1000, "CALIBRATION": 300}),
    ):
        for name, size in sizes.items():
            monkeypatch.setattr(module, name, size)
    for fold in (None, *range(networks.FOLDS)):
        networks.train_networks(work, work / "start.pt", fold, "cpu")
        if fold is not None:  # one step teaches nothing, so give each family a look of its own
            file = networks.run_folder(work, fold) / "held-out.npz"
            traits = np.load(file)["traits"].astype(np.float32)
            traits[..., :-2] = family_looks(np.random.default_rng(fold))
            np.savez(file, traits=traits)
    model = head.fit_head(work, ["builtin"])

    traits[0, :, :-2] = family_looks(np.random.default_rng(9))
    people = pool(traits[0], traits[0, :, :0], np.arange(12) // 2)
    evidence = model.compare(people[[0, 3, 0, 3]], people[[2, 5, 5, 2]]).guess().evidence
    assert evidence[:2].min() > evidence[2:].max() + 1
    assert len(model.card.blends["builtin"]) == len(model.card.triad) == 5
