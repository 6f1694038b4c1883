"""Running blocking work under both `invoke` and `ainvoke`, with a thread only for what is running."""

import asyncio
import contextvars
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

from ..agents.meter import cancelled

T = TypeVar("T")

# The event loop's own pool has a few threads per core, and a worker holds one for minutes.
_THREADS = ThreadPoolExecutor(1024, thread_name_prefix="vmao")


async def off_loop(work: Callable[[], T]) -> T:
    """Return the result of `work`, done on another thread. If the caller is cancelled, the work stops spending."""
    context, gone = contextvars.copy_context(), threading.Event()
    context.run(cancelled.set, gone)
    try:
        return await asyncio.get_running_loop().run_in_executor(_THREADS, context.run, work)
    except asyncio.CancelledError:
        gone.set()
        raise


def results(starts: Iterable[Future[T]], limit: int) -> Iterator[T]:
    """Yield each result as it comes, drawing a future from the lazy `starts` whenever fewer than `limit` run.

    After a failure nothing more is started. It is raised once the rest have ended, so that their work is saved.
    """
    waiting, running, failures = iter(starts), set[Future[T]](), list[BaseException]()
    while running := running.union(() if failures else islice(waiting, limit - len(running))):
        done, running = wait(running, return_when=FIRST_COMPLETED)
        for future in done:
            if failure := future.exception():
                failures.append(failure)
            else:
                yield future.result()
    if failures:
        raise failures[0]


async def aresults(starts: Iterable[asyncio.Future[T]], limit: int) -> AsyncIterator[T]:
    """Do what `results` does, on an event loop."""
    waiting, running, failures = iter(starts), set[asyncio.Future[T]](), list[BaseException]()
    while running := running.union(() if failures else islice(waiting, limit - len(running))):
        done, running = await asyncio.wait(running, return_when=FIRST_COMPLETED)
        for future in done:
            if failure := future.exception():
                failures.append(failure)
            else:
                yield future.result()
    if failures:
        raise failures[0]
