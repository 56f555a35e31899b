"""A Dask scheduler's workers. Tasks are pickles and outcomes describe eyes, so neither crosses a network in clear."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

lazy from distributed import Client, KilledWorker, get_worker

from irispbt.batch.workers import Workers
from irispbt.errors import IrisError

_FILES_PER_TASK = 48  # a scheduler takes some milliseconds over each task
_PATIENCE = 30  # seconds for the scheduler to answer, and again for its first worker to join


@contextmanager
def cluster_workers(address: str, shared: tuple[Path, ...]) -> Iterator[Workers]:
    check_address(address)
    if not find_spec("distributed"):
        raise IrisError("--cluster needs Dask. Install the cluster extra, here and on each worker.")
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, TypeError, RuntimeError) as error:  # TypeError is what Dask raises for want of certificates
        raise IrisError(f"The scheduler at {address} cannot be reached: {error}") from None
    needs = version("irispbt"), shared
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE)
        except TimeoutError:
            raise IrisError(f"The scheduler at {address} has no workers.") from None
        try:
            for worker in client.nthreads():
                check_address(worker)
            client.run(_check_worker, *needs)
            executor = _Checked(client.get_executor(pure=False), needs)
            yield Workers(executor, lambda: sum(client.nthreads().values()) or 1, _FILES_PER_TASK)
        except ModuleNotFoundError as error:
            raise IrisError(f"A worker lacks {error.name}. Install irispbt {needs[0]} on each.") from None
        except KilledWorker:
            raise IrisError("Several workers died over the same files. Give each more memory.") from None
        except CancelledError, ConnectionError, TimeoutError:
            raise IrisError(f"The scheduler at {address} was lost.") from None


def check_address(address: str) -> None:
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        is_safe = parts.scheme == "tls" or parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback
    except ValueError:  # a host's name
        is_safe = False
    if not is_safe:
        raise IrisError(
            f"{address} is beyond this machine's loopback, and Dask's plain connections are not encrypted. "
            "Start the scheduler and workers with certificates, and give a tls:// address."
        )


class _Checked(Executor):
    """Workers may join at any time, so each task checks its own."""

    def __init__(self, executor: Executor, needs: tuple[str, tuple[Path, ...]]) -> None:
        self._executor, self._needs = executor, needs

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # In a closure, as Dask would search plain arguments for keys of its own.
        needs = self._needs
        return self._executor.submit(lambda: _run_checked(needs, lambda: fn(*args, **kwargs)))


def _run_checked(needs: tuple[str, tuple[Path, ...]], work: Callable[[], Any]) -> Any:
    check_address(get_worker().address)
    _check_worker(*needs)
    return work()


def _check_worker(wanted: str, shared: tuple[Path, ...]) -> None:
    """One that could not see the files would call each of them unreadable."""
    if version("irispbt") != wanted:
        raise IrisError(f"A worker has irispbt {version('irispbt')}. Install {wanted} on each.")
    for path in shared:
        if not os.path.lexists(path):
            raise IrisError(f"A worker cannot reach {path}. Mount it at that path on each.")
