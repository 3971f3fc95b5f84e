"""Analysis of 12 MP JPEGs on a GPU: agreement with the CPU, and photos a second once the workers are warm.

    python benchmarks/gpu.py PHOTOS [--packs arcface builtin] [--workers 8] [--threads 12]

PHOTOS is a folder of family photos, such as tskinface/source: 60 are enlarged, and read again and again.
FAMTAG_MODELS_DIR holds the two arcface files. No library is written, so neither SQLAlchemy nor faiss is needed.
"""

import argparse
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import cycle, takewhile
from pathlib import Path

import numpy as np
from inputs import enlarged

from famtag.vision import tasks
from famtag.vision.detection.detections import overlaps
from famtag.vision.models import weights
from famtag.vision.packs import IDENTITY_WEIGHTS, PACKS
from famtag.vision.pool import Pool
from famtag.vision.results import Analysis
from famtag.vision.tasks import Models, Place
from famtag.vision.vectors import unit
from famtag.vision.workers import CPU, CROPS_PER_TASK, PHOTOS_PER_TASK, THREADS_PER_GPU_WORKER, usual_count

KIN_ENCODER = IDENTITY_WEIGHTS.with_name("encoder.onnx")
STARTED = time.perf_counter()


def say(text):
    print(f"[{time.perf_counter() - STARTED:3.0f} s] {text}", flush=True)


@contextmanager
def part():
    """One failure does not lose the other measurements."""
    try:
        yield
    except Exception:
        traceback.print_exc()


def models_of(name):
    pack = PACKS[name]
    return Models(pack.detector.family, weights.detector_files(pack), weights.embedder_file(pack))


def analyse(place, models, paths):
    results = tasks.analyse(place, models, False, paths)
    if failed := [result for result in results if not isinstance(result, Analysis)]:
        raise RuntimeError(failed[0])
    return results


def faces_in(pool, place, models, photos):
    found = dict(pool.map(partial(analyse, place, models), photos, -(-len(photos) // pool.count)))
    return [found[index].faces for index in range(len(photos))]


def cosines(values):
    return f"cosine lowest {min(values):.5f}, median {np.median(values):.5f}, {sum(np.less(values, 0.999))} under 0.999"


def agreement(expected, found):
    same = []
    for ours, theirs in zip(expected, found, strict=True):
        if ours and theirs:
            table = overlaps(*(np.array([face.box for face in faces]) for faces in (ours, theirs)))
            pairs = zip(ours, table, strict=True)
            same += [face.embedding @ theirs[row.argmax()].embedding for face, row in pairs if row.max() > 0.5]
    return f"{sum(map(len, found))} faces for the CPU's {sum(map(len, expected))}, {len(same)} shared; {cosines(same)}"


def rate(pool, task, items, batch, seconds):
    """Items a second, the filling and the draining of the queue included."""
    start = time.perf_counter()
    given = takewhile(lambda _: time.perf_counter() < start + seconds, cycle(items))
    return sum(1 for _ in pool.map(task, given, batch)) / (time.perf_counter() - start)


def one_at_a_time(place, models, photos):
    analyse(place, models, photos)
    start = time.perf_counter()
    analyse(place, models, photos)
    return len(photos) / (time.perf_counter() - start)


def describe(place):
    return f"decoding on the {'device' if place.decodes else 'host'}"


def steady(pool, place, name, photos, options):
    task = partial(analyse, place, models_of(name))
    rates = [rate(pool, task, photos, PHOTOS_PER_TASK * place.threads, options.seconds) for _ in range(options.rounds)]
    rounds = ", ".join(f"{one:.0f}" for one in rates)
    say(f"{name}, {pool.count} workers of {place.threads} threads, {describe(place)}: {rounds} photos/s by round")


def kin_encoder(pool, place, crops, expected, seconds):
    found = pool.call(tasks.encode, place, KIN_ENCODER, crops)
    say(f"kin encoder: {cosines((unit(found) * unit(expected)).sum(axis=1))}")
    task = partial(tasks.encode, place, KIN_ENCODER)
    rates = [rate(pool, task, crops, CROPS_PER_TASK * place.threads, seconds / 4) for _ in range(2)]
    say(f"kin encoder: {rates[0]:.0f}, then {rates[1]:.0f} faces/s")


def start(pool, device):
    answers = list(pool.map(tasks.start_device, [device] * pool.count, 1))
    say(f"{pool.count} workers have started")
    return Place(device, THREADS_PER_GPU_WORKER, decodes=answers[0][1] or device == "torch-cpu")


def prepare(options, folder, pool):
    """The photos, where to analyse them, and the CPU's answers."""
    with ThreadPoolExecutor() as meanwhile, Pool(usual_count("cpu")) as cpu:
        starting, converting = meanwhile.submit(start, pool, options.device), meanwhile.map(models_of, options.packs)
        photos = enlarged(options.folder, folder, options.photos)
        say(f"{len(photos)} photos of {np.mean([photo.stat().st_size for photo in photos]) / 1e6:.1f} MB")
        faces = {name: faces_in(cpu, CPU, one, photos) for name, one in zip(options.packs, converting, strict=True)}
        crops = [face.crop for found in faces[options.packs[0]] for face in found]
        traits = dict(cpu.map(partial(tasks.encode, CPU, KIN_ENCODER), crops, 8))
        return photos, starting.result(), faces, crops, np.array([traits[index] for index in range(len(crops))])


def parse():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--packs", nargs="+", default=["arcface", "builtin"], choices=PACKS)
    parser.add_argument("--device", default="cuda", choices=["cuda", "mps", "torch-cpu"])
    parser.add_argument("--workers", type=int, help="as many as a scan would start, unless given")
    parser.add_argument("--threads", type=int, default=THREADS_PER_GPU_WORKER, help="in each worker")
    parser.add_argument("--photos", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=2, help="for which a round's queue is fed")
    parser.add_argument("--rounds", type=int, default=3, help="the first warms the workers up")
    return parser.parse_args()


def main():
    options = parse()
    with tempfile.TemporaryDirectory() as scratch, Pool(options.workers or max(usual_count(options.device), 1)) as pool:
        photos, best, expected, crops, traits = prepare(options, Path(scratch), pool)
        best = replace(best, threads=options.threads)
        on_host = replace(best, decodes=False)
        for name in options.packs:
            models = models_of(name)
            for place in dict.fromkeys([replace(best, decodes=best.decodes and len(models.detector) == 1), on_host]):
                with part():
                    say(
                        f"{name}, {describe(place)}: {agreement(expected[name], faces_in(pool, place, models, photos))}"
                    )
                    steady(pool, place, name, photos, options)
                    alone = pool.call(one_at_a_time, replace(place, threads=1), models, photos[:12])
                    say(f"{name}, one photo at a time, {describe(place)}: {alone:.1f} photos/s")
        with part():
            kin_encoder(pool, best, crops, traits, options.seconds)


if __name__ == "__main__":
    main()
