"""One Dagster storage for the CLI and the UI, so that each sees the other's runs."""

import json
import os
from pathlib import Path

from dotenv import dotenv_values, set_key

from pii_assets.project.folder import Project
from pii_assets.schema.files import read_yaml

_HISTORY = "history/runs"
_SETTINGS = """\
telemetry:
  enabled: false
# What a process prints is not checked for personal values, so it is not kept.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# A run whose process dies while it starts would else be "Starting" for ever.
run_monitoring:
  enabled: true
  start_timeout_seconds: 600
event_log_storage:
  module: pii_assets.orchestration.event_log
  class: EventLog
  config:
    base_dir: {history}
"""


def dagster_home(project: Project) -> Path:
    """`DAGSTER_HOME` if the user has set one; else the project's own, which `.env` then names.

    With `state` set, `.env` is left as it is.
    """
    own, env_file = project.state / "dagster", project.root / ".env"
    written = dotenv_values(env_file).get("DAGSTER_HOME")
    chosen = Path(os.environ.get("DAGSTER_HOME") or written or own)
    # A path that ends like ours is ours, from before the project was moved or copied.
    if chosen.parts[-2:] != own.parts[-2:]:
        return chosen
    if written != str(own) and not project.is_state_moved:
        env_file.touch(mode=0o600)
        set_key(env_file, "DAGSTER_HOME", str(own))
    _write_settings(project, own)
    return own


def _write_settings(project: Project, home: Path) -> None:
    """Write `dagster.yaml` if it is missing.

    Else only update its path, if the project has moved.
    """
    path, history = home / "dagster.yaml", str(home / _HISTORY)
    if not path.exists() or not path.stat().st_size:
        home.mkdir(exist_ok=True)
        path.write_text(_SETTINGS.format(history=_quoted(history)), encoding="utf-8")
    match read_yaml(path, project.shown(path)):
        case {"event_log_storage": {"class": "EventLog", "config": {"base_dir": str(old)}}}:
            if old != history and old.endswith(f"/{home.name}/{_HISTORY}"):
                text = path.read_text(encoding="utf-8")
                text = text.replace(_quoted(old), old).replace(old, _quoted(history))
                path.write_text(text, encoding="utf-8")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
