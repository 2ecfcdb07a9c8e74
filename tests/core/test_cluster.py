import socket
from itertools import count, islice

import pytest

import marketloom
from benchmarks.loopback import loopback_cluster
from marketloom.calibration import Trials
from marketloom.core import cluster
from marketloom.core.cluster import ClusterError, workers
from marketloom.jobs.demo import simulated_days


def test_a_local_map_keeps_order_and_reads_only_as_far_ahead_as_asked():
    items = count()
    with workers() as pool:
        assert list(islice(pool.map(lambda i: i * i, items, ahead=4), 5)) == [0, 1, 4, 9, 16]
    assert next(items) == 8


def test_a_cluster_gives_the_local_answer_though_a_worker_is_killed(monkeypatch):
    pytest.importorskip("distributed")
    days = simulated_days({"value.count": 30}, 12, seed=0)
    options = {"market": "paper", "vary": {"value.count": (10, 60)}, "budget": 300}
    local = marketloom.calibrate(days, **options)
    with loopback_cluster(2) as (address, processes):
        run = Trials._run

        def killing(trials, measure, jobs):
            if trials.days > 150:
                trials.advance = lambda *_: processes[0].kill()
            return run(trials, measure, jobs)

        monkeypatch.setattr(Trials, "_run", killing)
        assert marketloom.calibrate(days, scheduler=address, **options).content == local.content
        assert processes[0].wait(timeout=10) != 0

        monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 1)
        monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
        with workers(address) as pool:
            with pytest.raises(ZeroDivisionError):
                list(pool.map(lambda i: 1 / i, [1, 0]))
            processes[1].kill()
            with pytest.raises(ClusterError, match="no workers"):
                list(pool.map(abs, [1]))


def test_an_unreachable_scheduler_is_one_clear_line(cli, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        outcome = cli("calibrate", "bars.csv", "--out", tmp_path / "fit", "--scheduler", address)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert f"no Dask scheduler answers at {address}" in outcome.err
