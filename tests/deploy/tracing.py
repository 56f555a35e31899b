"""What a running process writes to and connects to, as strace sees it."""

import re
import subprocess
from contextlib import contextmanager

from benchmarks.speed.processes import children

_WRITING = re.compile(r"O_WRONLY|O_RDWR|O_CREAT|O_TMPFILE|\b(creat|mkdir|mkdirat|rename|renameat2?|link|linkat)\(")


class Trace:
    def __init__(self):
        self.calls = []

    @property
    def writes(self):
        return [call for call in self.calls if _WRITING.search(call)]

    def named(self, name):
        return [call for call in self.calls if f" {name}(" in call]


@contextmanager
def tracing(pid, log):
    """Follows the process and its children. The trace is filled in when the block ends."""
    trace = Trace()
    command = ["strace", "--follow-forks", "--trace=%file,%network", f"--output={log}"]
    family = [pid, *children(pid)]
    command += [f"--attach={member}" for member in family]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
        assert all("attached" in strace.stderr.readline() for _ in family)
        try:
            yield trace
        finally:
            strace.terminate()
            strace.communicate()
    trace.calls = log.read_text().splitlines()
