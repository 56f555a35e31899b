import os

import pytest

from irispbt import cpus

V2 = ("0::/pod/app", "/", "cgroup2 cgroup2 rw")
V1 = ("5:cpuset:/other\n4:cpu,cpuacct:/pod/app", "/", "cgroup cgroup rw,cpu,cpuacct")
V1_BRANCH = (V1[0], "/pod", V1[2])


def v1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 100000}


@pytest.mark.parametrize(
    ("layout", "files", "quotas"),
    [
        (V2, {}, []),
        (V2, {"cpu.max": "max 100000"}, []),
        (V2, {"cpu.max": "150000 100000", "../cpu.max": "1 1"}, [1.5]),
        (V2, {"pod/cpu.max": "50000 100000", "pod/app/cpu.max": "max 100000", "other/cpu.max": "1 1"}, [0.5]),
        (V1, v1(".", 300000), [3]),
        (V1, v1(".", -1), []),
        (V1, v1(".", -1) | v1("pod", 400000) | v1("pod/app", 50000) | v1("other", 100000), [0.5, 4]),
        (V1_BRANCH, v1(".", 400000) | v1("app", 50000), [0.5, 4]),
    ],
)
def test_quotas_of_both_cgroup_versions(tmp_path, layout, files, quotas):
    (membership, root, kind), top = layout, tmp_path / "mounted"
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{text}\n")
    (tmp_path / "cgroup").write_text(f"{membership}\n")
    mounts = ["21 1 8:1 / / rw - ext4 /dev/sda1 rw", f"35 21 0:30 {root} {top} rw,nosuid shared:9 - {kind}"]
    (tmp_path / "mountinfo").write_text("\n".join(mounts))
    assert cpus.cgroup_quotas(tmp_path) == quotas


@pytest.mark.parametrize(("quotas", "expected"), [([], 4), ([0.2], 1), ([8, 2.5], 3), ([16], 4)])
def test_the_tightest_limit_decides(monkeypatch, quotas, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 6, 7}, raising=False)
    monkeypatch.setattr(cpus, "cgroup_quotas", lambda: quotas)
    assert cpus.available_cpus() == expected
