"""Do pieces of work that need not wait for each other."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _InTurn(Executor):
    """Does each piece at once, in the caller's thread."""

    def submit(
        self,
        work: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Result]:
        future = Future[Result]()
        try:
            future.set_result(work(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def pool_of(size: int, start_thread: Callable[[], None] | None = None) -> Iterator[Executor]:
    """A pool of threads, whose work is all done when the block ends.

    Ctrl-C or an error drops the work that has not begun.
    """
    with ThreadPoolExecutor(size, initializer=start_thread) if size > 1 else _InTurn() as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(cancel_futures=True)
            raise
