"""Fit both presets and their ablations on FIW's training families, and score them on RFIW's validation lists.

    python benchmarks/ablations.py DATA results.jsonl --work FOLDER

DATA holds fiw-aligned, fiw and rfiw-lists. Each result is appended as it finishes, and a second run does only what is
missing. Backbones and large jobs run on the GPU if there is one; the other networks take one CPU core each.
"""

import argparse
import json
import multiprocessing
import os
import time
import traceback
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from famtag.kinship.comparison import probability
from famtag.progress import no_progress
from famtag.training.evaluation.trials import face_key, read_lists
from famtag.training.families import families_in
from famtag.training.fitting import torch_device
from famtag.training.methods import method_a, method_b
from famtag.training.methods.course import Course
from famtag.training.methods.heads import HEADS
from famtag.training.methods.members import fit_member, fit_members
from famtag.training.methods.presets import MethodA, MethodB, method_from
from famtag.training.methods.validation import Validation, settled

HALF = {"pairs": MethodA.pairs // 2, "attention_steps": 1}
FROZEN = {"folds": 1, "heads": "plain", "attention_steps": 1}

# By name: the preset, its frozen backbone, and the settings that differ.
ON_FROZEN = {
    "a": ("a", "builtin", {}),
    "a, kin backbone": ("a", "kin", {}),
    "a half": ("a", "builtin", HALF),
    "a half, chain=false": ("a", "builtin", HALF | {"chain": False}),
    "a half, l2=0": ("a", "builtin", HALF | {"l2": 0}),
    **{
        f"a half, {setting}={value}": ("a", "builtin", HALF | {setting: value})
        for setting, values in {
            "width": (1024, 512, 256, 128, 64),
            "activation": ("relu", "prelu", "tanh"),
            "dropout": (0, 0.1, 0.3, 0.4),
        }.items()
        for value in values
    },
    **{f"b frozen, heads={name}": ("b", "builtin", FROZEN | {"heads": name}) for name in HEADS},
    "b frozen, batch_norm=false": ("b", "builtin", FROZEN | {"batch_norm": False}),
    "b frozen, even_sampling=false": ("b", "builtin", FROZEN | {"even_sampling": False}),
}

FOLDS = [("builtin", fold) for fold in range(MethodB.folds)]

# Fine-tuned, by name: each member's backbone and fold, the heads that are kept, and whether test-time copies are.
ENSEMBLES = {
    "b, copies=false": (FOLDS, MethodB.heads, False),
    "b one fold": (FOLDS[:1], MethodB.heads, True),
    "b one fold, copies=false": (FOLDS[:1], MethodB.heads, False),
    **{f"b one fold, heads={name}": (FOLDS[:1], (name,), True) for name in MethodB.heads},
}


@cache
def course(data, work, device):
    families = families_in(data / "fiw-aligned/train", data / "fiw/train")
    return Course(families=families, folder=work, device=torch_device(device), progress=no_progress)


@cache
def validation(data):
    families = families_in(data / "fiw-aligned/val", data / "fiw/val")
    lists = [data / "rfiw-lists/val_choose.txt", data / "rfiw-lists/triads/val.txt"]
    return Validation(families, *read_lists(lists, families))


def method_for(options, preset, settings):
    method = method_from(preset, settings)
    lengths = {
        name: getattr(method, name) for name in ("pairs", "steps", "attention_steps", "views") if name in vars(method)
    }
    return replace(method, **{name: max(round(length * options.length), 1) for name, length in lengths.items()})


def embeddings_file(options, preset, backbone):
    return options.work / f"{preset}-{backbone}.npz"


def embed(options, preset, backbone):
    """What a frozen backbone makes of the preset's augmented copies, in a file that the CPU's processes share."""
    if (file := embeddings_file(options, preset, backbone)).exists():
        return
    run, val = course(options.data, options.work, options.device), validation(options.data)
    augment = {"a": method_a, "b": method_b}[preset].augment
    views = run.views(backbone, augment, method_for(options, preset, {}).views, 0).cpu().numpy()
    plain = np.tile(run.embed(run.backbone(backbone), run.aligned(val.images), ""), (len(views), 1, 1))
    paths = [face_key(path) for path in run.families.paths + val.images]
    np.savez(file, paths=paths, embeddings=np.concatenate([views, plain], axis=1).swapaxes(0, 1).astype(np.float16))


def on_frozen(options, device, preset, backbone, settings):
    frozen = {"backbones": embeddings_file(options, preset, backbone), "fine_tune": False, "copies": False}
    method, run = method_for(options, preset, settings | frozen), course(options.data, options.work, device)
    return scores(options, fit_members(method, run), method, run)


def member(options, backbone, fold):
    """Fitted the first time, and read from its checkpoint after that."""
    method = method_for(options, "b", {})
    return fit_member(method, course(options.data, options.work, options.device), backbone, fold)


def fine_tune(*arguments):
    member(*arguments)


def ensemble(options, specs, heads, copies):
    members = [member(options, *spec) for spec in specs]
    kept = [MethodB.heads.index(name) for name in heads]
    members = [replace(one, heads=torch.nn.ModuleList(one.heads[index] for index in kept)) for one in members]
    method = method_for(options, "b", {"copies": copies})
    return scores(options, members, method, course(options.data, options.work, options.device))


def scores(options, members, method, run):
    val = validation(options.data)
    judge = settled(members, method, run, val, "ablation")
    tasks = judge.pair_tasks(val.pairs) | judge.triad_tasks(val.triads)
    chances = probability(judge.compare(val.pairs).experts)
    for name, pooled in (("mean", chances.mean(axis=(1, 2))), ("max", chances.max(axis=(1, 2)))):
        tasks[f"pairs_{name}_of_experts"] = replace(tasks["pairs"], evidence=np.log(pooled / (1 + 1e-6 - pooled)))
    return {
        "tasks": {name: asdict(verdicts.score()) for name, verdicts in tasks.items()},
        "naming": {name: asdict(naming) for name, naming in judge.naming(val.pairs).items()},
    }


def run_all(options, gpu, cpu):
    lines = options.results.read_text().splitlines() if options.results.exists() else []
    done, started, prepared = {json.loads(line)["name"] for line in lines}, time.monotonic(), {}

    def prepare(job, *arguments):
        if arguments not in prepared:
            prepared[arguments] = gpu.submit(job, options, *arguments)
        return prepared[arguments]

    plan = []
    for name, (preset, backbone, settings) in ON_FROZEN.items():
        if name not in done:
            large = not settings or settings.get("width", 0) > 256
            pool, device = (gpu, options.device) if large else (cpu, "cpu")
            job = partial(pool.submit, on_frozen, options, device, preset, backbone, settings)
            plan.append((name, [prepare(embed, preset, backbone)], job))
    for name, (specs, *rest) in ENSEMBLES.items():
        if name not in done:
            job = partial(gpu.submit, ensemble, options, specs, *rest)
            plan.append((name, [prepare(fine_tune, *spec) for spec in specs], job))

    def finish(turn, name, needs, job):
        try:
            for need in needs:
                need.result()
            time.sleep(turn / 100)  # jobs that become ready together queue in the plan's order, the longest first
            result = job().result()
        except Exception:
            print(f"{name} failed:\n{traceback.format_exc()}", flush=True)
            return False
        with options.results.open("a") as file:
            file.write(json.dumps({"name": name, "length": options.length, **result}) + "\n")
        pairs = result["tasks"]["pairs"]
        print(
            f"{time.monotonic() - started:4.0f} s  {name}: {pairs['tuned']:.1%}, cosine {pairs['cosine']:.1%}",
            flush=True,
        )
        return True

    with ThreadPoolExecutor(len(plan) + 1) as waiters:
        finished = [waiters.submit(finish, turn, *step) for turn, step in enumerate(plan)]
    return all(job.result() for job in finished)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="a folder for embeddings and checkpoints")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--length", type=float, default=1, help="shorten every schedule by this factor, for a trial")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    count = max(options.processes // 2, 1)
    new_pool = partial(ProcessPoolExecutor, count, multiprocessing.get_context("spawn"))
    with new_pool() as gpu, new_pool() as cpu:
        for _ in range(count):
            cpu.submit(int)  # starts the process now, so that it has imported torch when the embeddings are ready
        raise SystemExit(0 if run_all(options, gpu, cpu) else 1)


if __name__ == "__main__":
    main()
