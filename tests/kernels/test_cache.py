import os
import subprocess
import sys

import numba
import pytest

from irispbt import kernel_store
from irispbt.compiled import kernel

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs owners and modes")


@pytest.fixture(autouse=True)
def homes(tmp_path, monkeypatch):
    """The three places where kernels may be kept, in order."""
    places = [tmp_path / "chosen", tmp_path / "user", tmp_path / "__pycache__"]
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(places[0]))
    monkeypatch.setenv("XDG_CACHE_HOME", str(places[1]))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(places[0]))
    monkeypatch.setattr(kernel_store, "__file__", str(tmp_path / "kernel_store.py"))
    yield places
    kernel_store._folder.cache_clear()


def double(x):
    return 2 * x


def start():
    """Run a kernel as a new process would, and say how it came by its code."""
    kernel_store._folder.cache_clear()
    compiled = kernel(double)
    assert compiled(21) == 42
    return "loaded" if compiled.stats.cache_hits else "compiled"


def entry(home):
    (path,) = home.rglob("*.nbc")
    return path


def test_an_upgrade_and_a_rollback_each_run_their_own_code_in_processes_that_start_together(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from irispbt.compiled import kernel\nfrom callee import compare\n"
        "@kernel\ndef answer(x): return compare(x)\n"
        "print(answer(1), bool(answer.stats.cache_hits))"
    )

    def run(operator, copies=1):
        (tmp_path / "callee.py").write_text(
            f"from irispbt.compiled import subroutine\n@subroutine\ndef compare(x): return x {operator} 0"
        )
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(copies)]
        return [process.communicate()[0].split() for process in processes]

    assert [answer for answer, _ in run(">", copies=3)] == ["True"] * 3
    assert run("<") == [["False", "False"]]
    assert run(">") == [["True", "True"]]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[: len(whole) // 2], lambda whole: whole[:500] + bytes(900) + whole[1400:]],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_entry_is_compiled_again_and_replaced(homes, damage):
    start()
    path = entry(homes[0])
    path.write_bytes(damage(path.read_bytes()))
    assert [start(), start()] == ["compiled", "loaded"]


def test_an_entry_under_another_key_is_not_used(homes):
    kernel_store._folder.cache_clear()
    kernel_store.write("one", b"code")
    assert kernel_store.read("one") == b"code"
    entry(homes[0]).rename(entry(homes[0]).with_stem("two"))
    assert kernel_store.read("two") is None


@pytest.mark.parametrize("blocked", [1, 2])
def test_a_place_that_cannot_be_written_gives_way_to_the_next(homes, blocked):
    for home in homes[:blocked]:
        home.touch()
    assert [start(), start()] == ["compiled", "loaded"]
    assert entry(homes[blocked])


def test_with_nowhere_to_write_kernels_still_run(homes, caplog):
    for home in homes:
        home.touch()
    assert [start(), start()] == ["compiled", "compiled"]
    assert "set NUMBA_CACHE_DIR" in caplog.text


@posix_only
def test_a_full_disk_leaves_nothing_behind(homes):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    kernel_store._folder.cache_clear()
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        kernel_store.write("key", bytes(1000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.is_dir() for path in homes[0].rglob("*")] == [True]


@posix_only
@pytest.mark.parametrize("mode", [0o770, 0o707])
@pytest.mark.parametrize("part", ["file", "folder"])
def test_what_others_can_write_is_not_loaded(homes, part, mode):
    start()
    path = entry(homes[0])
    (path if part == "file" else path.parent).chmod(mode)
    assert start() == "compiled"


@posix_only
def test_a_folder_made_by_another_user_is_not_used(homes, monkeypatch):
    start()
    folder, us = entry(homes[0]).parent, os.geteuid() + 1
    folder.rename(folder.with_name(f"irispbt-kernels-{us}"))
    monkeypatch.setattr(os, "geteuid", lambda: us)
    assert start() == "compiled"


@posix_only
def test_a_volume_that_all_can_write_still_holds_a_private_cache(homes):
    homes[0].mkdir()
    homes[0].chmod(0o777)
    assert [start(), start()] == ["compiled", "loaded"]
    assert entry(homes[0])


def test_the_entries_longest_unused_make_room(homes, monkeypatch):
    monkeypatch.setattr(kernel_store, "MOST_FILES", 3)
    kernel_store._folder.cache_clear()
    for age, key in enumerate("abcde"):
        kernel_store.write(key, b"code")
        os.utime(next(homes[0].rglob(f"{key}.nbc")), (age, age))
    assert sorted(path.stem for path in homes[0].rglob("*.nbc")) == ["c", "d", "e"]
