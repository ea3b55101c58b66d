"""The jobs that BigQuery's clients start in this process, and which of them waited for which.

No clock is read. A job comes after its thread's earlier jobs, those of the thread that gave it the
work, and those of the threads and futures that it has waited for.
"""

import re
import threading
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from unittest import mock

from google.cloud.bigquery import Client

LOAD = "load"
_CHANGED = re.compile(r"^(?:delete from|update|merge into) (`\S+`)")


@dataclass(eq=False)
class Job:
    sql: str
    after: frozenset

    @property
    def statements(self):
        """Those of a script, less its `begin` and `commit`."""
        return [sql for sql in self.sql.split(";\n") if not sql.endswith(" transaction")]

    @property
    def changed(self):
        """The tables of which it deletes or updates rows."""
        return {table for sql in self.statements for table in _CHANGED.findall(sql.strip())}


def in_a_row(jobs, cost=lambda job: 1):
    """The length of the longest chain."""
    lengths = {}
    for job in jobs:
        lengths[job] = cost(job) + max(
            (lengths.get(earlier, 0) for earlier in job.after), default=0
        )
    return max(lengths.values())


@contextmanager
def recorded_jobs():
    jobs, past, current = [], defaultdict(frozenset), threading.current_thread

    def note(sql):
        jobs.append(job := Job(sql, past[current()]))
        past[current()] |= {job}

    def query(original, client, query, *others, **options):
        note(query)
        return original(client, query, *others, **options)

    def load(original, *arguments, **options):
        note(LOAD)
        return original(*arguments, **options)

    def start(original, thread):
        past[thread] = past[current()]
        original(thread)

    def waiting(original, other, *arguments, **options):
        try:
            return original(other, *arguments, **options)
        finally:
            past[current()] |= past[getattr(other, "work", other)]

    def submit(original, pool, function, /, *arguments, **options):
        def work():
            # Only in a full pool has the work had to wait for its thread's earlier work.
            earlier, is_full = past[current()], len(pool._threads) == pool._max_workers
            past[current()] = before | earlier if is_full else before
            try:
                return function(*arguments, **options)
            finally:
                past[work] = past[current()]
                past[current()] |= earlier

        before = past[current()]
        future = original(pool, work)
        future.work = work
        return future

    def around(wrapper, original):
        return lambda *arguments, **options: wrapper(original, *arguments, **options)

    with ExitStack() as stack:
        for owner, name, wrapper in [
            (Client, "query", query),
            (Client, "load_table_from_file", load),
            (threading.Thread, "start", start),
            (threading.Thread, "join", waiting),
            (ThreadPoolExecutor, "submit", submit),
            (Future, "result", waiting),
        ]:
            stack.enter_context(
                mock.patch.object(owner, name, around(wrapper, getattr(owner, name)))
            )
        yield jobs
