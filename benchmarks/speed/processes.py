"""Running `irispbt` as a user would, and what Linux says it cost."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

IRISPBT = Path(sys.executable).with_name("irispbt")
_SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def command_on(cores: int, *arguments: object) -> list[str]:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    return ["taskset", "--cpu-list", ",".join(map(str, allowed)), str(IRISPBT), *map(str, arguments)]


def run_command(*arguments: object) -> Cost:
    """Runs on two cores, and must succeed."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        with subprocess.Popen(command_on(2, *arguments), stdout=output, stderr=output) as process:
            # Watched rather than read from ru_maxrss, which starts at this process's own size.
            peak = 0.0
            while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
                peak = max(peak, megabytes(process.pid, "VmHWM"))
                time.sleep(_SAMPLE_SECONDS)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            output.seek(0)
            raise SystemExit(f"irispbt {arguments[0]} failed:\n{output.read()}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak)


def family_megabytes(pid: int) -> float:
    """The resident memory of a process and its children. A page that several of them share counts once."""
    family = (pid, *children(pid))
    heaps = (_megabytes_in(Path(f"/proc/{member}/smaps_rollup"), "Pss_Anon") for member in family)
    return max(megabytes(member, "RssFile") for member in family) + sum(heaps)


@contextmanager
def watching_memory(pid: int, seconds: float = _SAMPLE_SECONDS) -> Iterator[list[float]]:
    """Samples `family_megabytes` while the block runs. Linux keeps each process's peak, but not that of their sum."""
    samples, done = [family_megabytes(pid)], threading.Event()

    def watch() -> None:
        while not done.wait(seconds):
            samples.append(family_megabytes(pid))

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(watch)
        try:
            yield samples
        finally:
            done.set()
        watching.result()


def children(pid: int) -> list[int]:
    return [int(child) for child in _read(Path(f"/proc/{pid}/task/{pid}/children")).split()]


def megabytes(pid: int, field: str) -> float:
    """`field` is VmRSS for resident memory now, or VmHWM for its peak. A process that is ending has none."""
    return _megabytes_in(Path(f"/proc/{pid}/status"), field)


def _megabytes_in(report: Path, field: str) -> float:
    return sum(map(int, re.findall(rf"\b{field}:\s+(\d+)", _read(report)))) * 1024 / 1e6


def _read(report: Path) -> str:
    with suppress(FileNotFoundError, ProcessLookupError):  # the process has just ended
        return report.read_text()
    return ""
