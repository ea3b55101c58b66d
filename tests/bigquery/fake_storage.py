"""As much of Cloud Storage's JSON API as the pipeline uses, on a local port."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

BUCKET = "files"


class FakeStorage(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.contents, self.objects, self.log = {}, {}, []
        self.members = ["user:owner@example.com"]
        self.settings = {}
        self.is_refusing = False

    def store(self, name, content):
        now = datetime.now(UTC)
        self.contents[name] = content
        self.objects[name] = {
            "name": name,
            "size": len(content),
            "generation": str(int(now.timestamp() * 1e6)),
            "timeCreated": now.strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        }
        return self.objects[name]

    def listing(self, prefix="", delimiter=None, **others):
        names = [name for name in sorted(self.objects) if name.startswith(prefix)]
        deeper = [name for name in names if delimiter and delimiter in name[len(prefix) :]]
        return {
            "items": [self.objects[name] for name in names if name not in deeper],
            "prefixes": sorted({name[: name.index("/", len(prefix)) + 1] for name in deeper}),
        }


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        url, storage = urlsplit(self.path), self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        bucket, _, rest = url.path.partition("/b/")[2].partition("/")
        name, query = unquote(rest.removeprefix("o/")), parse_qsl(url.query)
        if storage.is_refusing or bucket != BUCKET:
            return self.answer({}, 403 if storage.is_refusing else 404)
        match self.command, rest:
            case "GET", "":
                return self.answer({"name": bucket, **storage.settings})
            case "GET", "o":
                return self.answer(storage.listing(**dict(query)))
            case "GET", "iam":
                return self.answer({"bindings": [{"role": "roles/r", "members": storage.members}]})
            case "GET", "iam/testPermissions":
                return self.answer({"permissions": [value for _, value in query]})
            case "POST", "o":
                header = f"content-type: {self.headers['content-type']}\r\n\r\n".encode()
                about, content = message_from_bytes(header + body).get_payload()
                name = json.loads(about.get_payload())["name"]
                storage.log.append(("put", name))
                return self.answer(storage.store(name, content.get_payload(decode=True)))
            case "DELETE", _:
                storage.log.append(("delete", name))
                del storage.contents[name], storage.objects[name]
                return self.answer({})
        if name not in storage.objects:
            return self.answer({}, 404)
        if ("alt", "media") not in query:
            return self.answer(storage.objects[name])
        storage.log.append(("get", name))
        return self.answer(storage.contents[name])

    do_GET = do_POST = do_DELETE = handle_request

    def answer(self, content, status=200):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def fake_storage():
    with FakeStorage() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
