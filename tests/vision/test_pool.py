import os
import signal
import subprocess
import sys
import time
from itertools import count

import psutil
import pytest

from famtag.errors import FamtagError
from famtag.vision import pool
from famtag.vision.pool import Lost, Pool


@pytest.fixture
def doubling():
    def double(items):  # nested, so that a worker gets the function itself and need not import this file
        if "crash" in items:
            os._exit(1)
        if "hang" in items:
            time.sleep(600)
        while "loop" in items:
            pass
        if "killed" in items:
            os.kill(os.getpid(), signal.SIGKILL)
        return [2 * item for item in items]

    return double


def test_a_crash_costs_only_its_own_item(doubling):
    items = [1, 2, "crash", 4, 5, 6, 7, 8, 9, 10, 11, 12, "crash", 14]
    with Pool(2) as workers:
        results = sorted(workers.map(doubling, items, 2), key=lambda pair: pair[0])
    lost = Lost("crash", "crashed the process that read it")
    assert results == list(enumerate(lost if item == "crash" else 2 * item for item in items))


@pytest.mark.parametrize(("fault", "transient"), [("hang", True), ("loop", False)])
def test_a_hang_costs_only_its_own_item_and_only_a_loop_is_its_fault(doubling, monkeypatch, fault, transient):
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 2)
    with Pool(1) as workers:
        results = dict(workers.map(doubling, [1, fault, 3], 2))
    assert (results[0], results[1].item, results[1].transient, results[2]) == (2, fault, transient, 6)


def test_waiting_behind_slow_batches_is_no_hang(monkeypatch):
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 4)
    with Pool(1) as workers:
        first = workers.call(os.getpid)
        answers = workers.map(lambda items: [time.sleep(1.5) or os.getpid() for _ in items], range(3), 1)
        assert [worker for _, worker in answers] == [first] * 3


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_a_worker_killed_for_memory_is_not_held_against_the_item(doubling):
    with Pool(1) as workers:
        assert dict(workers.map(doubling, ["killed"], 1)) == {0: Lost("killed", "too large for the free memory", True)}


def test_a_drive_that_stops_answering_ends_the_work(doubling, monkeypatch):
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 0.5)
    with Pool(1) as workers, pytest.raises(FamtagError, match="drive"):
        list(workers.map(doubling, ["hang"] * 1000, 2))


def test_a_task_that_always_crashes_is_an_error_and_no_fault_of_the_items():
    with Pool(1) as workers, pytest.raises(FamtagError, match="died"):
        list(workers.map(lambda items: os._exit(1), [1, 2], 1))


def test_reads_only_a_little_ahead(doubling):
    endless = count()
    with Pool(1) as workers:
        next(workers.map(doubling, endless, 2))
    assert next(endless) <= 8


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_workers_ignore_ctrl_c_and_leave_with_their_parent(tmp_path):
    script = tmp_path / "no_main_guard.py"
    script.write_text(
        "import os\nfrom famtag.vision.pool import Pool\npool = Pool(1)\n"
        "while True:\n    print(pool.call(os.getpid), flush=True)\n    input()\n"
    )
    with subprocess.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        worker.send_signal(signal.SIGINT)
        print(file=parent.stdin, flush=True)
        assert int(parent.stdout.readline()) == worker.pid
        parent.kill()
        assert parent.stdout.read() == ""  # ends only when the worker, which shares the pipe, has gone


def test_a_worker_that_is_stuck_with_pythons_lock_leaves_too(tmp_path):
    script = tmp_path / "stuck.py"
    script.write_text(
        "import re, time\nfrom famtag.vision import pool\npool.STUCK_SECONDS = 3\n"
        "def stuck():\n    time.sleep(1); print(flush=True); re.match('(a+)+b', 'a' * 99)\n"
        "pool.Pool(1).call(stuck)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "\n"
        parent.kill()
        assert parent.stdout.read() == ""
