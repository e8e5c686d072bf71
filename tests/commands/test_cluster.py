"""A real scheduler and real workers on this machine."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from distributed import Client, LocalCluster

import cli
from tests.studies import small_frame


@pytest.fixture
def client():
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        command = [
            sys.executable,
            cli.__file__,
            "worker",
            cluster.scheduler_address,
            "--cores",
            "2",
        ]
        worker = subprocess.Popen(command, start_new_session=True)
        try:
            connected.wait_for_workers(2, timeout=120)
            yield connected
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()


def test_a_cluster_gives_the_same_numbers_even_if_a_worker_dies(client, tmp_path):
    data, address = tmp_path / "study.csv", client.scheduler.address
    small_frame().to_csv(data, index=False)
    victim, killed = next(iter(client.run(os.getpid).values())), threading.Event()

    def kill_in_mid_run():
        while not list((tmp_path / "far").glob(".unfinished*")):
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_in_mid_run, daemon=True).start()
    for table, arguments in {
        "replicates.csv": [
            "simulate",
            "--replicates",
            "12",
            "--missing",
            "0.5",
            "--methods",
            "default",
        ],
        "imputed.csv": ["impute", "--method", "pamrf"],
    }.items():
        command = [arguments[0], str(data), *arguments[1:], "--out"]
        cli.main([*command, str(tmp_path / "near")])
        cli.main([*command, str(tmp_path / "far"), "--scheduler", address])
        assert (tmp_path / "far" / table).read_bytes() == (tmp_path / "near" / table).read_bytes()
    assert killed.is_set()
