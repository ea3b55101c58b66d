"""Notify people of each failure once. An alert waits in a folder for each URL until it is sent."""

import logging
import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from pii_assets.atomic import write_atomically
from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.entries import Entry
from pii_assets.phrases import counted, span_of
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.redaction import redact_error
from pii_assets.warehouse.tables import TableId

if TYPE_CHECKING:
    from apprise import Apprise

ANY_DAY = "<day>"
MOST_REFUSALS = 3
"""After this many refusals in a row, an endpoint is left alone until the next try."""
SPARE_BYTES = 50
"""Room for what a service puts between the title and the text."""
log = logging.getLogger("pii_assets")


def outboxes_folder(project: Project) -> Path:
    return project.state / "alerts" / project.env


def outboxes(project: Project) -> dict[str, Path]:
    """The folder of waiting alerts for each alert URL."""
    urls = [url.get_secret_value() for url in project.settings.alerts]
    return {url: outboxes_folder(project) / fingerprint(url) for url in urls}


def queue(project: Project, text: str, occasion: object) -> None:
    """Put an alert into every outbox. The same text for the same `occasion` is queued once."""
    for outbox in outboxes(project).values():
        write_atomically(outbox / f"{fingerprint(text, occasion)}.txt", text.encode())


def queue_failure(project: Project, what: str, error: Exception) -> None:
    """Queue an alert for an error.

    An unexpected one may quote a value, so only its type is given.
    """
    is_safe = isinstance(error, PiiAssetsError | OSError)
    cause = (
        redact_error(error) if is_safe else f"it crashed with {type(error).__name__}. See its log."
    )
    queue(project, f"{what}: {cause}", None)


@contextmanager
def on_failure(project: Project, what: str) -> Iterator[None]:
    """Send an alert if the block raises, since nobody reads the output of cron."""
    try:
        yield
    except Exception as error:
        queue_failure(project, what, error)
        send_queued(project)
        raise


def queue_new_problems(project: Project, changes: Iterable[tuple[Entry, Entry | None]]) -> None:
    """Queue an alert for each problem that a day's previous entry did not have.

    `changes` pairs each new entry with the previous one. Days with the same problem share one
    alert. A held day gets none, since the day that holds it does.
    """
    days: dict[tuple[TableId, str], dict[date, int]] = defaultdict(dict)
    for entry, before in changes:
        for problem in entry.problems if entry.status not in ("held", "waiting", "amended") else ():
            if before is None or problem not in before.problems:
                shared = problem.replace(str(entry.day), ANY_DAY)
                days[entry.table, shared][entry.day] = before.recorded_at if before else 0
    for (table, problem), occasions in days.items():
        span = span_of(sorted(occasions))
        text = problem.replace(ANY_DAY, span) if len(occasions) == 1 else problem
        queue(project, f"{table} {span}: {text}", list(occasions.values()))


def send_queued(project: Project) -> int:
    """Try to send the queued alerts, and return how many are left. A failed send does not raise."""
    if not any(any(outbox.glob("*.txt")) for outbox in outboxes(project).values()):
        return 0
    with locked(project, "alerts"):
        waiting = sum(_send(project, url, outbox) for url, outbox in outboxes(project).items())
    if waiting:
        log.warning("%d alert(s) could not be sent and are kept. Check the `alerts` URLs.", waiting)
    return waiting


def diagnose(project: Project) -> Iterator[Diagnosis]:
    """Check each URL without sending anything. It is named by its place, as it holds a secret."""
    for place, (url, outbox) in enumerate(outboxes(project).items(), 1):
        if not _endpoint(url):
            yield Diagnosis("alerts", "failed", f"Apprise cannot read URL {place}. Correct it.")
        elif waiting := len(list(outbox.glob("*.txt"))):
            found = f"URL {place} has not taken {counted(waiting, 'alert')}. Check its endpoint."
            yield Diagnosis("alerts", "warn", found)
        else:
            yield Diagnosis("alerts", "ok", f"URL {place} is well formed, and nothing is waiting.")


def _endpoint(url: str) -> "Apprise":
    """The URL's services: none if Apprise cannot read it."""
    import apprise

    # Its log would quote the URL, which holds a secret.
    logging.getLogger("apprise").disabled = True
    return apprise.Apprise(url)


def _send(project: Project, url: str, outbox: Path) -> int:
    """Send an outbox in messages that fit the service, and return how many alerts are left."""
    import apprise

    endpoint = _endpoint(url)
    title = f"pii-assets: {project.root.name} ({project.env}) needs a look"
    for service in endpoint:
        if service.overflow_mode == apprise.OverflowMode.UPSTREAM:
            service.overflow_mode = apprise.OverflowMode.SPLIT  # for one alert that is too long
    # A service that shows only some lines gets one alert at a time.
    room = min((0 if s.body_max_line_count else s.body_maxlen for s in endpoint), default=0)
    messages, refusals = _packed(outbox, room - len(title.encode()) - SPARE_BYTES), 0
    while messages and refusals < MOST_REFUSALS:
        files = messages.popleft()
        body = "\n\n".join(sorted(file.read_text(encoding="utf-8") for file in files))
        if endpoint.notify(
            body, title, apprise.NotifyType.FAILURE, body_format=apprise.NotifyFormat.TEXT
        ):
            refusals = 0
            for file in files:
                file.unlink()
            continue
        refusals += 1
        if len(files) > 1:
            messages.extendleft([file] for file in reversed(files))
        else:  # halving its time puts it behind all that were refused less often
            os.utime(files[0], (0, files[0].stat().st_mtime / 2))
    return len(list(outbox.glob("*.txt")))


def _packed(outbox: Path, room: int) -> deque[list[Path]]:
    """The alerts, newest first, in groups of at most `room` bytes."""
    messages: deque[list[Path]] = deque()
    left = 0
    for file in sorted(outbox.glob("*.txt"), key=lambda file: -file.stat().st_mtime):
        size = file.stat().st_size + len("\r\n\r\n")
        if size > left:
            messages.append([])
            left = room
        messages[-1].append(file)
        left -= size
    return messages
