"""The shape in docs/deployment.md: three servers, PostgreSQL, and no disk that lasts."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from textwrap import dedent

import pytest

from pii_assets.warehouse.bigquery.lease import LEASE
from tests.bigquery.analyser import Analyser
from tests.bigquery.conftest import on_bigquery
from tests.database_servers import USER, postgres
from tests.projects import BIN, MON, TUE, WED, Project
from tests.servers import DagsterDev, Webhook, eventually, free_port

pytestmark = pytest.mark.bigquery
PAGE = (Path(__file__).parents[2] / "docs/deployment.md").read_text()
DAGSTER_YAML, WORKSPACE_YAML = map(dedent, re.findall(r"```yaml\n(.*?) *```", PAGE, re.S))
PEOPLE = "person_id,email,remark\n1,ann@example.com,fine\n2,bob@example.com,fine\n"
PRELUDE = """
import os, tempfile, time, types
from pii_assets.orchestration import events, signs_of_life

# The code server and each run load this file, each in a process of its own.
os.environ["PII_ASSETS_STATE"] = tempfile.mkdtemp(dir=os.environ["SCRATCH"])
signs_of_life.BEAT_SECONDS = 1
if later := os.environ.get("LATER"):
    signs_of_life.time = types.SimpleNamespace(time=lambda: float(later))
settled, pause = events.Reporter.settled, os.path.join(os.environ["SCRATCH"], "pause")

def pausing(reporter, entries=()):
    if os.path.exists(pause) and any(entry.table.layer == "datapool" for entry in entries):
        os.remove(pause)
        time.sleep(3600)
    settled(reporter, entries)

events.Reporter.settled = pausing
"""
LOG = """query($run: ID!) { logsForRun(runId: $run) {
  ... on EventConnection { events { ... on MessageEvent { message } } }
} }"""
DAYS = """{ assetNodeOrError(assetKey: {path: ["datapool", "people"]}) {
  ... on AssetNode { assetMaterializations { partition } }
} }"""


class Deployment(DagsterDev):
    def __init__(self, folder, endpoint, database_url):
        super().__init__(Project(folder / "project"))
        self.folder, self.scratch, self.home = folder, folder / "scratch", folder / "home"
        self.webhook, self.code_port = Webhook(), free_port()
        self.shared = {"DAGSTER_HOME": str(self.home), "DAGSTER_POSTGRES_URL": database_url}
        self.scratch.mkdir()
        self.home.mkdir()
        (self.home / "dagster.yaml").write_text(DAGSTER_YAML)
        workspace = WORKSPACE_YAML.replace("code-server", "127.0.0.1")
        (self.home / "workspace.yaml").write_text(workspace.replace("4000", str(self.code_port)))

        project = self.project
        self.warehouse = on_bigquery(project, "test-deployment", endpoint)
        project.entity(
            "people", "person_id", "email", "remark", primary_key=["person_id"], export=True
        )
        project.write("definitions.py", PRELUDE + (project.root / "definitions.py").read_text())
        (project.root / ".env").unlink()
        for ignored in (".pii_assets", "dbt_project/generated"):
            shutil.rmtree(project.root / ignored)
        settings = {
            "LANDING": folder / "landing",
            "EXPORTS": folder / "exports",
            "ALERTS": self.webhook.url,
            "FIRST_DAY": MON,
            "SCHEDULE": "0 0 29 2 *",
            "SETTLE_SECONDS": 3,
        }
        project.env |= {f"PII_ASSETS_{name}": str(value) for name, value in settings.items()}
        project.env |= {"SCRATCH": str(self.scratch), "PYTHONDONTWRITEBYTECODE": "1", **self.shared}

    @contextmanager
    def server(self, name, *arguments, cwd=None, **env):
        """Leaving kills it, with all that it has started."""
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(
                [BIN / name, *map(str, arguments)],
                cwd=cwd or self.home,
                env=os.environ | self.shared | env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def code_server(self, **env):
        command = f"api grpc --python-file definitions.py --host 127.0.0.1 --port {self.code_port}"
        env = self.project.env | env
        return self.server("dagster", *command.split(), cwd=self.project.root, **env)

    def cli(self, *arguments, **options):
        return self.project.cli(*arguments, PII_ASSETS_STATE=mkdtemp(dir=self.scratch), **options)

    def land(self, day, text):
        return self.project.write(self.folder / f"landing/people/{day}/data.csv", text)

    def exported_rows(self, day):
        manifest = self.folder / f"exports/prod/people/{day}/manifest.json"
        return json.loads(manifest.read_text())["rows"] if manifest.exists() else None

    def statuses(self):
        """Of the sensor's runs, oldest first."""
        return [run["status"] for run in self.runs()[::-1] if run["jobName"] == "update_tables"]


@pytest.fixture
def deployment(tmp_path, endpoint):
    with postgres() as database, ExitStack() as servers, ExitStack() as first_code_server:
        database.execute(f"alter database shop owner to {USER}")
        it = Deployment(tmp_path, endpoint, database.url.replace("://", "+psycopg2://"))
        it.tree_before, it.kill_code_server = it.project.tree(), first_code_server.close
        first_code_server.enter_context(it.code_server())
        webserver = ("dagster-webserver", "--host", "127.0.0.1", "--port", it.port)
        servers.enter_context(it.server(*webserver))
        eventually(it.is_up)
        servers.enter_context(it.server("dagster-daemon", "run"))
        yield it


def test_nothing_is_lost_when_each_run_has_a_new_folder_and_one_is_killed(deployment, traffic):
    it, webhook = deployment, deployment.webhook
    assert "No key is set" in it.cli("run", status=2, PII_ASSETS_KEY="").stderr

    # An alert that found its endpoint down outlives the run's folder, and is sent once.
    it.land(MON, PEOPLE)
    wrong = it.land(TUE, PEOPLE.replace("fine", "call 415-555-0134"))
    eventually(lambda: it.statuses() == ["FAILURE"], 600)
    assert (it.exported_rows(MON), it.exported_rows(TUE)) == (2, None)
    with webhook.listening():
        it.cli("withdraw", wrong)
        assert webhook.count("blocked: PHONE") == 1
        it.cli("erase", "email", "ann@example.com", "--yes")
        it.cli("query", "select email from datapool_pii.people", "--pii", "--reference", "DSR-1")

        # The code server dies with its run, which has published a day and not yet reported it.
        (pause := it.scratch / "pause").touch()
        it.land(WED, PEOPLE)
        eventually(lambda: not pause.exists(), 600)
        killed = it.runs()[0]["id"]
        eventually(lambda: "Still running." in str(it.graphql(LOG, run=killed)))
        it.kill_code_server()
        connection = it.warehouse.connection
        connection.client.delete_table(connection.id_of(LEASE))  # the emulator has no expiry
        with it.code_server(LATER=str(time.time() + 600)):
            eventually(lambda: it.statuses() == ["FAILURE", "FAILURE", "SUCCESS"], 600)
            eventually(lambda: webhook.count(f"Run {killed} was killed"))
            shown = it.graphql(DAYS)["assetNodeOrError"]["assetMaterializations"]
            assert WED in [event["partition"] for event in shown]
        assert webhook.count("blocked: PHONE") == webhook.count(killed) == 1

    assert [it.exported_rows(day) for day in (MON, TUE, WED)] == [1, None, 1]
    assert "Nothing is due" in it.cli("status").stdout
    assert "DSR-1" in Path(it.cli("report").stdout.strip()).read_text()
    assert it.project.tree() == it.tree_before
    own = {
        query.sql: query for query in traffic.queries() if re.search("`_(alerts|uses)`", query.sql)
    }
    analyser = Analyser()
    assert own and [fault for query in own.values() for fault in analyser.faults(query)] == []
