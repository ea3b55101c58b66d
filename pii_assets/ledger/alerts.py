"""Tell people of failures, once each. An alert waits in a folder until every endpoint has it."""

import logging
from pathlib import Path

from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.entries import Entry
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked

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


def queue_news(project: Project, entry: Entry, before: Entry | None) -> None:
    """A day that fails again in the same way is no news, and neither is one that another holds."""
    if entry.status in ("held", "waiting", "amended"):
        return
    for problem in entry.problems:
        if before is None or problem not in before.problems:
            queue(project, f"{entry.table} {entry.day}: {problem}", before and before.recorded_at)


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
