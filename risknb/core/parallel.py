"""Parallel loops, through joblib."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from risknb.core.progress import Progress

_SECONDS_BETWEEN_CHECKS = 0.05


def in_parallel[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], *, is_large: bool
) -> list[Outcome]:
    """`work` on each item, in order. Large jobs use a thread a core; small ones are not worth it.

    This is for work that shares memory. `joblib.parallel_config(n_jobs=...)` sets the threads.
    """
    if not is_large or len(items) < 2:
        return [work(item) for item in items]
    import joblib

    threads = joblib.parallel.get_active_backend()[1] or -1
    run = joblib.Parallel(n_jobs=threads, require="sharedmem")
    return list(run(joblib.delayed(work)(item) for item in items))


def spread[Item, Outcome](
    work: Callable[[Item], Outcome],
    items: Sequence[Item],
    *,
    is_large: bool,
    progress: Progress | None = None,
    stage: str = "",
) -> list[Outcome]:
    """As `in_parallel`, but on whichever backend the user has chosen, such as Dask.

    So `work` must pickle, and give all that it finds as its result. Progress is reported here.
    """
    found: list[Outcome] = []
    spread_into(found.append, work, items, is_large=is_large, progress=progress, stage=stage)
    return found


def spread_into[Outcome, Item](
    take: Callable[[Outcome], object],
    work: Callable[[Item], Outcome],
    items: Sequence[Item],
    *,
    is_large: bool,
    progress: Progress | None = None,
    stage: str = "",
) -> None:
    """As `spread`, for outcomes that are too large to keep: `take` gets each, in order."""
    outcomes = _outcomes(work, items, is_large)
    try:
        for done, outcome in enumerate(outcomes, 1):
            take(outcome)
            if progress:
                progress.report(stage, done / len(items))
    except BaseException as error:  # noqa: BLE001  Raised again by `throw`.
        outcomes.throw(error)  # joblib then drops the waiting tasks, with no warning.


def _outcomes[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], is_large: bool
) -> Generator[Outcome]:
    import joblib

    backend = joblib.parallel.get_active_backend(prefer="threads")[0]
    is_local = isinstance(backend, joblib.parallel.ThreadingBackend)
    # Inside another parallel loop, the workers are already busy.
    if len(items) < 2 or backend.nesting_level or (is_local and not is_large):
        yield from map(work, items)
    else:
        asked = joblib.parallel.get_active_backend()[1]
        run = joblib.Parallel(n_jobs=asked or -1, prefer="threads", return_as="generator")
        yield from run(joblib.delayed(work)(item) for item in items)


def interruptibly[Outcome](work: Callable[[], Outcome], progress: Progress) -> Outcome:
    """One long call into a library, made on a thread so that waiting for it can be stopped.

    The call must release the GIL. If it is no longer wanted, it runs to its end unheeded.
    """
    progress.check()
    executor = ThreadPoolExecutor(1)
    future = executor.submit(work)
    executor.shutdown(wait=False)
    while not wait([future], _SECONDS_BETWEEN_CHECKS).done:
        progress.check()
    return future.result()
