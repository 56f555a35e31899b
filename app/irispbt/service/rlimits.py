"""The operating system's limits on the serving process, whose defaults do not suit it."""

import sys

_OPEN_FILES = 10_240  # macOS may refuse more than its OPEN_MAX


def set_process_limits() -> None:
    if sys.platform != "win32":
        import resource

        # A core dump would put every image in memory on disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # At the usual 1,024, a flood's further connections would be reset rather than answered.
        files, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, min(_OPEN_FILES, most_files)), most_files))
