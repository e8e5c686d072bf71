import threading
import time

import pytest

from core.jobs import background, parallel
from core.jobs.background import Job
from core.jobs.parallel import parallel_map
from core.jobs.progress import Cancelled, Progress
from core.jobs.replicates import run_replicates


def endless(progress):
    while True:
        parallel_map(time.sleep, [0.005] * 4, progress, "Waiting")


def test_a_job_stops_when_cancelled_or_abandoned(monkeypatch):
    job = Job(endless)
    assert not job.wait(0.05)
    job.cancel()
    assert job.wait(30)
    monkeypatch.setattr(background, "ABANDONED_AFTER_S", 0.01)
    orphan = Job(endless, is_watched=lambda: False)
    assert orphan.wait(30)
    assert (orphan.abandoned, orphan.result, orphan.error) == (True, None, None)


def test_many_jobs_share_the_cores_and_nested_maps_do_not_deadlock():
    running, most, lock = 0, 0, threading.Lock()

    def task(number):
        nonlocal running, most
        with lock:
            running += 1
            most = max(most, running)
        time.sleep(0.005)
        with lock:
            running -= 1
        return sum(parallel_map(abs, [number, -number], Progress(), "Inner"))

    jobs = [
        Job(lambda progress: parallel_map(task, range(10), progress, "Outer")) for _ in range(5)
    ]
    assert all(job.wait(60) and job.result == list(range(0, 20, 2)) for job in jobs)
    assert most <= parallel.WORKERS


def test_interrupted_replicates_resume_to_the_same_numbers(tmp_path):
    def replicate(seed):
        return [{"value": int(seed.generate_state(1)[0])}]

    checkpoint = tmp_path / "checkpoint"
    with pytest.raises(Cancelled):
        run_replicates(replicate, 6, 1, Progress(checkpoint.exists), checkpoint)
    checkpoint.write_text(checkpoint.read_text() + '[{"val')
    resumed = run_replicates(replicate, 6, 1, Progress(), checkpoint)
    assert resumed.equals(run_replicates(replicate, 6, 1, Progress()))


def test_a_long_job_does_not_starve_a_short_one():
    done = []

    def note(name):
        done.append(name)
        time.sleep(0.01)

    long = Job(lambda progress: parallel_map(note, ["long"] * 100_000, progress, "Long"))
    while not done:
        time.sleep(0.01)
    before = len(done)
    parallel_map(note, ["short"] * 10, Progress(), "Short")
    long.cancel()
    assert len(done) - before < 100 * parallel.WORKERS


def test_cancelling_one_job_leaves_anothers_processes_alone():
    def sleeper(count):
        return Job(lambda progress: parallel_map(time.sleep, [0.1] * count, progress, "", True))

    cancelled, kept = sleeper(10_000), sleeper(12)
    while not kept.progress.fraction:
        time.sleep(0.01)
    cancelled.cancel()
    assert kept.wait(120)
    assert (kept.error, kept.result) == (None, [None] * 12)
