"""Local servers for the tests: a webhook, and `dagster dev` with its daemon."""

import contextlib
import json
import os
import signal
import socket
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.5)
    return result


class Webhook:
    def __init__(self, accepts=lambda message: True):
        self.accepts = accepts
        self.port = free_port()
        self.url = f"json://127.0.0.1:{self.port}/hook"
        self.bodies = []

    def count(self, text):
        return sum(body.count(text) for body in self.bodies)

    @contextlib.contextmanager
    def listening(self):
        bodies, accepts = self.bodies, self.accepts

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                content = self.rfile.read(int(self.headers["Content-Length"]))
                if is_taken := accepts(message := json.loads(content)):
                    bodies.append(message["message"])
                self.send_response(200 if is_taken else 400)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        with HTTPServer(("127.0.0.1", self.port), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()


class DagsterDev:
    def __init__(self, project):
        self.project = project
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def graphql(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/graphql", body, headers)
        with urllib.request.urlopen(request) as response:
            return json.load(response)["data"]

    def runs(self):
        query = (
            "{ runsOrError { ... on Runs { results { id status jobName tags { key value } } } } }"
        )
        return self.graphql(query)["runsOrError"]["results"]

    def reload(self):
        self.graphql("mutation { reloadWorkspace { __typename } }")

    def backfill(self, days, assets):
        mutation = """mutation($days: [String!], $assets: [AssetKeyInput!]) {
          launchPartitionBackfill(
            backfillParams: {partitionNames: $days, assetSelection: $assets}
          ) { __typename }
        }"""
        self.graphql(mutation, days=days, assets=assets)

    @contextlib.contextmanager
    def sensor_stopped(self, name):
        query = """{ repositoriesOrError { ... on RepositoryConnection {
          nodes { name location { name } sensors { name id } }
        } } }"""
        [repository] = self.graphql(query)["repositoriesOrError"]["nodes"]
        [sensor] = [sensor for sensor in repository["sensors"] if sensor["name"] == name]
        self.graphql(
            "mutation($id: String) { stopSensor(id: $id) { __typename } }", id=sensor["id"]
        )
        yield
        selector = {
            "repositoryName": repository["name"],
            "repositoryLocationName": repository["location"]["name"],
            "sensorName": name,
        }
        start = "mutation($s: SensorSelector!) { startSensor(sensorSelector: $s) { __typename } }"
        self.graphql(start, s=selector)

    def is_up(self):
        with contextlib.suppress(OSError):
            return self.graphql("{ assetNodes { id } }")["assetNodes"]

    @contextlib.contextmanager
    def running(self):
        with (self.project.root / "dagster-dev.log").open("w") as log:
            process = self.project.start(
                "dagster", "dev", "--port", self.port, stdout=log, start_new_session=True
            )
        try:
            eventually(self.is_up)
            yield self
        finally:
            process.send_signal(signal.SIGINT)
            with contextlib.suppress(Exception):
                process.wait(20)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
