"""A stand-in for the Hugging Face hub on loopback, for bert-fetch.bats.

It serves the folder `repository` as org/model and, like the hub, redirects weights to storage on
another port. The file `fault` names a way to misbehave, and `etag` a mirror's kind of hash or its
fixed text. Each request adds a line to `requests`: the server, method, file, range and
authorisation. The hub's port appears in `port`.
"""

import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DROP_AFTER = 50_000


def setting(name, default=""):
    return Path(name).read_text().strip() if Path(name).exists() else default


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, headers=(), body=b"", length=None):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body) if length is None else length))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def is_limited(self):
        """With the fault `limit FILE HEADER VALUE`, each server refuses that file for a second."""
        started = Path(f"limited-{self.server.server_port}")
        if not started.exists():
            started.touch()
        return time.time() < started.stat().st_mtime + 1

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        name, fault = self.path.rpartition("/")[2], setting("fault")
        seen = [self.headers.get(key, "-") for key in ("Range", "Authorization")]
        with open("requests", "a") as log:
            print("hub" if self.server is hub else "storage", self.command, name, *seen, file=log)
        path = Path("repository", name)
        if fault == "busy-once":
            Path("fault").unlink()
            self.reply(503)
        elif fault.startswith(f"limit {name} ") and self.is_limited():
            self.reply(429, [fault.split(" ", 3)[2:]])
        elif fault.isdigit():
            self.reply(int(fault), body=b"<html>")
        elif fault == "loop":
            self.reply(302, {"Location": self.path})
        elif self.path.startswith("/old/name/"):
            self.reply(307, {"Location": self.path.replace("/old/name/", "/org/model/")}, b"moved")
        elif not path.is_file() or not self.path.startswith(("/org/model/resolve/", "/stored/")):
            self.reply(404)
        elif self.server is hub:
            self.serve_from_hub(name, path.read_bytes(), fault)
        else:
            self.serve_from_storage(path.read_bytes(), fault)

    def serve_from_hub(self, name, data, fault):
        commit = "../../../escaped" if fault == "bad-commit" else setting("commit", "c" * 40)
        facts = {"X-Repo-Commit": commit}
        if name.endswith((".safetensors", ".bin")):
            host = "localhost" if fault == "other-name" else "127.0.0.1"
            place = f"http://{host}:{storage.server_port}/stored/{name}"
            facts["Location"] = f"file://{Path('repository', name).resolve()}"
            if fault != "to-file":
                facts["Location"] = place
            facts["X-Linked-Etag"] = f'"{hashlib.sha256(data).hexdigest()}"'
            facts["X-Linked-Size"] = str(len(data))
            self.reply(302, facts, b"found elsewhere")
        else:
            digest = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
            if kind := setting("etag"):
                digest = hashlib.new(kind, data).hexdigest() if kind.isalnum() else kind
            facts["ETag"] = f'W/"{digest}"'
            self.reply(200, facts, data.swapcase() if fault == "corrupt-text" else data)

    def serve_from_storage(self, data, fault):
        start = int(self.headers.get("Range", "bytes=0-")[len("bytes=") : -1])
        start = 0 if fault == "no-ranges" else start
        body = data[start:]
        length = len(body)
        if fault == "corrupt":
            body = body[::-1]
        elif fault == "too-long":
            body, length = body + b"more", length + 4
        elif fault == "drops":
            body = body[:DROP_AFTER]
        elif fault == "dies":
            body = data[start:DROP_AFTER]
        elif fault == "slow":
            time.sleep(0.5)
        first = start + (fault == "wrong-range")
        part = {"Content-Range": f"bytes {first}-{len(data) - 1}/{len(data)}"} if start else {}
        self.reply(206 if start else 200, part, body, length)


hub, storage = (ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
threading.Thread(target=storage.serve_forever, daemon=True).start()
Path("port").write_text(f"{hub.server_port}\n")
hub.serve_forever()
