"""Alerts fit the service that they go to, and none holds up another."""

import pytest
from apprise.plugins.custom_json import NotifyJSON

from pii_assets.ledger import alerts
from pii_assets.project.folder import Project
from tests.servers import Webhook

DISCORD = 2000


def fits(message):
    return len(message["title"]) + len(message["message"]) <= DISCORD


@pytest.fixture
def outbox(shared_project, monkeypatch):
    """Gives a project whose webhooks have the limit that Apprise knows for Discord."""
    monkeypatch.setattr(NotifyJSON, "body_maxlen", DISCORD)
    monkeypatch.setattr(NotifyJSON, "overflow_amalgamate_title", True)

    def project_with(*webhooks):
        monkeypatch.setenv("PII_ASSETS_ALERTS", " ".join(webhook.url for webhook in webhooks))
        return Project.at(shared_project.root)

    return project_with


def test_many_alerts_and_a_long_one_arrive_whole(outbox):
    project = outbox(webhook := Webhook(fits))
    texts = [f"alert {number}: {'word ' * 50}end" for number in range(30)]
    for text in (*texts, "long " * 1000):
        alerts.queue(project, text, None)
    with webhook.listening():
        assert alerts.send_queued(project) == 0
    assert [webhook.count(text) for text in texts] == [1] * 30
    assert webhook.count("long") == 1000
    assert len(webhook.bodies) < 12


def test_refused_alerts_and_a_dead_endpoint_hold_up_no_other(outbox):
    webhook = Webhook(lambda message: "refused" not in message["message"])
    project = outbox(Webhook(), webhook)
    for text in ("early", *(f"refused {number}" for number in range(5))):
        alerts.queue(project, text, None)
    with webhook.listening():
        for _ in range(3):
            alerts.send_queued(project)
        alerts.queue(project, "late", None)
        assert alerts.send_queued(project) == 7 + 5
        assert webhook.bodies == ["early", "late"]


def test_doctor_finds_a_mistyped_url_and_waiting_alerts_and_shows_no_secret(outbox, shared_project):
    alerts.queue(outbox(dead := Webhook()), "unsent", None)
    urls = f"{dead.url} jsno://127.0.0.1/s3cret {dead.url}/other"
    output = shared_project.cli("doctor", status=1, PII_ASSETS_ALERTS=urls).output
    assert "URL 1 has not taken 1 alert" in output
    assert "Apprise cannot read URL 2" in output
    assert "URL 3 is well formed" in output
    assert "s3cret" not in output
