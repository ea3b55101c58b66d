"""Every request that a BigQuery client of this process sends, dbt's included."""

import copy
import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from unittest import mock

from google.api_core.exceptions import NotFound
from google.cloud.bigquery._http import Connection

TABLE_NAME = re.compile(r"`([^`]+)`\.`([^`]+)`\.`([^`]+)`")
DEFAULT_ACCESS = [
    {"role": "WRITER", "specialGroup": "projectWriters"},
    {"role": "OWNER", "specialGroup": "projectOwners"},
    {"role": "OWNER", "userByEmail": "pipeline@example.com"},
    {"role": "READER", "specialGroup": "projectReaders"},
]


@dataclass
class Request:
    method: str
    path: str
    body: dict
    tables: dict = field(default_factory=dict)
    """The fields that the tables in a query's text had when it was sent."""

    @property
    def query(self):
        return self.body.get("configuration", {}).get("query", {})

    @property
    def sql(self):
        return self.query.get("query", "")


class Traffic:
    def __init__(self, is_emulated):
        self.requests = []
        self.interfere = lambda request, send: send()
        """Replaced by a test to make a request fail."""
        self._is_emulated = is_emulated
        self._kept = {}

    def queries(self, since=0):
        return [request for request in self.requests[since:] if request.sql]

    def closed(self, since=0):
        """The tables whose time travel was closed."""
        scripts = (query for query in self.queries(since) if "drop all row access" in query.sql)
        return {".".join(name[1:]) for script in scripts for name in script.tables}

    def last_sent(self, path_end):
        sent = [r for r in self.requests if r.method == "PATCH" and r.path.endswith(path_end)]
        return sent[-1].body

    @contextmanager
    def recording(self):
        original = Connection.api_request

        def api_request(connection, method, path, data=None, **options):
            def send():
                answer = original(connection, method, path, data=data, **options)
                return self._remembered(request, answer) if self._is_emulated else answer

            request = Request(method, path, copy.deepcopy(data) or {})
            for name in set(TABLE_NAME.findall(request.sql)):
                with suppress(NotFound):
                    place = "/projects/{}/datasets/{}/tables/{}".format(*name)
                    table = self._remembered(
                        Request("GET", place, {}), original(connection, "GET", place)
                    )
                    request.tables[name] = table.get("schema", {}).get("fields", [])
            self.requests.append(request)
            return self.interfere(request, send)

        with mock.patch.object(Connection, "api_request", api_request):
            yield self

    def _remembered(self, request, answer):
        """The emulator drops access lists and policy tags, and a dry run names no tables.

        ZetaSQL names them here, unless BigQuery could have answered from its cache.
        """
        path = request.path
        if request.body.get("configuration", {}).get("dryRun"):
            from tests.bigquery.analyser import Analyser

            is_cached = request.query.get("useQueryCache", True)
            names = [] if is_cached else Analyser().tables_read(request.sql)
            keys, project = ("projectId", "datasetId", "tableId"), path.split("/")[2]
            answer["statistics"]["query"]["referencedTables"] = [
                dict(zip(keys, [project, *name][-3:], strict=True)) for name in names
            ]
        if request.method == "POST" and path.endswith("/datasets"):
            path += "/" + answer["datasetReference"]["datasetId"]
            self._kept[path] = {"access": DEFAULT_ACCESS}
            self._kept[path]["maxTimeTravelHours"] = request.body.get("maxTimeTravelHours", "168")
        if request.method == "PATCH" and self._is_emulated:
            self._kept.setdefault(path, {}).update(request.body)
        kept = copy.deepcopy(self._kept.get(path, {}))
        if "/tables/" not in path:
            return answer | kept if kept else answer
        annotated = {item["name"]: item for item in kept.get("schema", {}).get("fields", [])}
        for item in (answer or {}).get("schema", {}).get("fields", []):
            before = annotated.get(item["name"], {})
            item.update(
                {key: before[key] for key in ("policyTags", "description") if key in before}
            )
        return answer
