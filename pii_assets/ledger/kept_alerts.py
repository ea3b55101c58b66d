"""Keep the waiting alerts in the warehouse too, where the state folder may not last."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import BaseModel

from pii_assets.atomic import write_atomically
from pii_assets.ledger import alerts
from pii_assets.ledger.documents import Documents
from pii_assets.project.lock import locked
from pii_assets.warehouse.base import Warehouse, WarehouseError


class Alert(BaseModel):
    text: str


class KeptAlerts(Documents[Alert]):
    """The stored alerts, each named by its file's path within the outboxes' folder."""

    def __init__(self, warehouse: Warehouse) -> None:
        super().__init__(warehouse, "_alerts", Alert)
        self._project = project = warehouse.project
        self._is_needed = project.state_may_be_lost and bool(project.settings.alerts)

    @property
    def are_waiting(self) -> bool:
        return self._is_needed and bool(self._for_these_endpoints())

    def sync(self) -> None:
        """Queue the stored alerts that this folder lacks, store new ones, and delete sent ones."""
        if not self._is_needed:
            return
        folder, stored = alerts.outboxes_folder(self._project), self._for_these_endpoints()
        with locked(self._project, "alerts"):
            # A `.kept` file outlives its alert, and so shows that this folder has sent it.
            for name, alert in stored.items():
                if not (folder / name).with_suffix(".kept").exists():
                    write_atomically(folder / name, alert.text.encode())
            waiting = {
                str(file.relative_to(folder)): Alert(text=file.read_text(encoding="utf-8"))
                for outbox in alerts.outboxes(self._project).values()
                for file in outbox.glob("*.txt")
            }
            self.save(dict.fromkeys(stored) | waiting)
            for name in waiting:
                (folder / name).with_suffix(".kept").touch()
            for name in stored.keys() - waiting.keys():
                (folder / name).with_suffix(".kept").unlink()

    @contextmanager
    def sent_afterwards(self) -> Iterator[None]:
        """Send the alerts when the block ends, while the warehouse is open to record that."""
        self.sync()
        try:
            yield
        finally:
            if self._is_needed:
                alerts.send_queued(self._project)
                with suppress(WarehouseError):  # then an alert may be sent twice
                    self.sync()

    def _for_these_endpoints(self) -> dict[str, Alert]:
        """The stored alerts for the URLs that are set now. Those for other URLs are left alone."""
        starts = tuple(outbox.name for outbox in alerts.outboxes(self._project).values())
        return {name: alert for name, alert in self.all.items() if name.startswith(starts)}
