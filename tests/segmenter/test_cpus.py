import os

import pytest

from irispbt import cpus


@pytest.mark.parametrize(
    ("files", "quotas"),
    [
        ({}, []),
        ({"cpu.max": "max 100000"}, []),
        ({"cpu.max": "150000 100000"}, [1.5]),
        ({"pod/cpu.max": "50000 100000", "pod/app/cpu.max": "max 100000", "other/cpu.max": "1 1"}, [0.5]),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, [3]),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_quotas_of_both_cgroup_versions(tmp_path, files, quotas):
    for name, text in {"membership": "0::/pod/app", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert cpus.cgroup_quotas(tmp_path, tmp_path / "membership") == quotas


@pytest.mark.parametrize(("quotas", "expected"), [([], 4), ([0.2], 1), ([8, 2.5], 3), ([16], 4)])
def test_the_tightest_limit_decides(monkeypatch, quotas, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 6, 7}, raising=False)
    monkeypatch.setattr(cpus, "cgroup_quotas", lambda: quotas)
    assert cpus.available_cpus() == expected
