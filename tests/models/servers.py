"""A scripted embeddings server and a scripted model hub, on real sockets."""

import hashlib
import json
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Served:
    def __init__(self):
        served = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    served.answer(self)

            do_HEAD = do_POST = do_GET

            def log_message(self, *args):
                pass

        self.released = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()


def start_reply(request, status, length, headers=()):
    request.send_response(status)
    for name, value in [("Content-Length", str(length)), *headers]:
        request.send_header(name, value)
    request.end_headers()


def reply_json(request, value, status=200, headers=()):
    body = json.dumps(value).encode()
    start_reply(request, status, len(body), [("Content-Type", "application/json"), *headers])
    request.wfile.write(body)


class EmbeddingServer(Served):
    """Its model counts words into `dimension` buckets. It holds a request that says "hold"."""

    def __init__(self):
        super().__init__()
        self.dimension = 64
        self.salt = ""
        self.longest = 10_000
        self.reply = None
        self.requests = []
        self.keys = set()
        self.headers = set()
        self.held = []

    def vector(self, text):
        counts = [0.0] * self.dimension
        for word in text.split():
            counts[zlib.crc32((word + self.salt).encode()) % self.dimension] += 1
        return counts

    def answer(self, request):
        texts = json.loads(request.rfile.read(int(request.headers["Content-Length"])))["input"]
        self.requests.append(texts)
        self.headers.update(map(str.lower, request.headers))
        self.keys.add(request.headers["Authorization"])
        if any("hold" in text.split() for text in texts):
            self.held.append(texts)
            self.released.wait()
        if self.reply:
            reply_json(request, *self.reply)
        elif max(map(len, texts)) > self.longest:
            reply_json(request, {"error": "too long"}, 413)
        else:
            data = [{"index": at, "embedding": self.vector(text)} for at, text in enumerate(texts)]
            reply_json(request, {"data": data[::-1]})


class Hub(Served):
    """Holds the model test/tiny, and sends its weights past `held_after` once released."""

    COMMIT = "a" * 40
    FILES = {
        "config.json": b"{}",
        "model.safetensors": bytes(24_000_000),
        "pytorch_model.bin": b"the same weights again",
        "onnx/config.json": b"{}",
    }

    def __init__(self):
        super().__init__()
        self.asked = []
        self.ranges = []
        self.tokens = set()
        self.held_after = len(self.FILES["model.safetensors"]) // 2

    def answer(self, request):
        path = request.path.partition("?")[0]
        self.asked.append((request.command, path))
        self.tokens.add(request.headers["Authorization"])
        if "b" * 40 in path:
            reply_json(request, {}, 404, [("X-Error-Code", "RevisionNotFound")])
        elif "test/tiny" not in path:
            reply_json(request, {}, 404, [("X-Error-Code", "RepoNotFound")])
        elif "/tree/" in path:
            files = self.FILES.items()
            listed = [{"type": "file", "path": n, "size": len(d), "oid": _tag(n)} for n, d in files]
            reply_json(request, listed)
        elif path.startswith("/api/"):
            reply_json(request, {"id": "test/tiny", "sha": self.COMMIT})
        else:
            name = path.split("/", 5)[5]
            data = self.FILES[name]
            headers = [("ETag", f'"{_tag(name)}"'), ("X-Repo-Commit", self.COMMIT)]
            start = int(request.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
            if start:
                self.ranges.append(start)
                headers.append(("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}"))
            start_reply(request, 206 if start else 200, len(data) - start, headers)
            if request.command == "GET":
                request.wfile.write(data[start : self.held_after])
                if name == "model.safetensors":
                    self.released.wait()
                request.wfile.write(data[max(start, self.held_after) :])


def _tag(name):
    return hashlib.sha256(Hub.FILES[name]).hexdigest()
