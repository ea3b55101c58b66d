"""Tell people of failures, once each. An alert waits in a folder until every endpoint has it."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.entries import Entry
from pii_assets.phrases import span_of
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.warehouse.tables import TableId

ANY_DAY = "<day>"
MOST_ALERTS_A_MESSAGE = 20
log = logging.getLogger("pii_assets")


def _outboxes(project: Project) -> dict[str, Path]:
    urls = [url.get_secret_value() for url in project.settings.alerts]
    return {url: project.state / "alerts" / project.env / fingerprint(url) for url in urls}


def queue(project: Project, text: str, occasion: object) -> None:
    """Queuing the same text for the same occasion again adds nothing."""
    for outbox in _outboxes(project).values():
        outbox.mkdir(parents=True, exist_ok=True)
        draft = outbox / f"{fingerprint(text, occasion)}.draft"
        draft.write_text(text, encoding="utf-8")
        draft.replace(draft.with_suffix(".txt"))


def queue_news(project: Project, changes: Iterable[tuple[Entry, Entry | None]]) -> None:
    """Queue each entry's problems that the entry before it lacks, once for all days that share one.

    A day that another holds is no news.
    """
    days: dict[tuple[TableId, str], dict[date, int | None]] = defaultdict(dict)
    for entry, before in changes:
        for problem in entry.problems if entry.status not in ("held", "waiting", "amended") else ():
            if before is None or problem not in before.problems:
                shared = problem.replace(str(entry.day), ANY_DAY)
                days[entry.table, shared][entry.day] = before and before.recorded_at
    for (table, problem), occasions in days.items():
        span = span_of(sorted(occasions))
        text = problem.replace(ANY_DAY, span) if len(occasions) == 1 else problem
        queue(project, f"{table} {span}: {text}", list(occasions.values()))


def send_queued(project: Project) -> int:
    """Returns how many alerts are still waiting. An endpoint's failure is never an error."""
    if not any(any(outbox.glob("*.txt")) for outbox in _outboxes(project).values()):
        return 0
    with locked(project, "alerts"):
        waiting = sum(_send(project, url, outbox) for url, outbox in _outboxes(project).items())
    if waiting:
        log.warning("%d alert(s) could not be sent and are kept. Check the `alerts` URLs.", waiting)
    return waiting


def _send(project: Project, url: str, outbox: Path) -> int:
    import apprise

    # Its log would quote the URL, which holds a secret.
    logging.getLogger("apprise").disabled = True
    endpoint = apprise.Apprise(url)
    alerts = sorted((path.read_text(encoding="utf-8"), path) for path in outbox.glob("*.txt"))
    while alerts:
        batch = alerts[:MOST_ALERTS_A_MESSAGE]
        if not endpoint.notify(
            title=f"pii-assets: {project.root.name} ({project.env}) needs a look",
            body="\n\n".join(text for text, _ in batch),
            notify_type=apprise.NotifyType.FAILURE,
            body_format=apprise.NotifyFormat.TEXT,
        ):
            break
        for _, path in batch:
            path.unlink()
        del alerts[: len(batch)]
    return len(alerts)
