"""A web server on the loopback address, with the pages that a test gives it."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.path, self.headers["Host"]))
        status, headers, body = site.pages.get(self.path, (404, {}, b"Not found"))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if body is None:
            site.closing.wait()
        with suppress(ConnectionError):
            self.wfile.write(site.late if body is None else body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.requests, self.closing = {}, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.late = b""

    def page(self, path, body, media_type="text/html", status=200, **headers):
        """Gives the page's URL. A `body` of None is `late`, and comes as the site closes."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        data = body.encode() if isinstance(body, str) else body
        self.pages[path] = (status, {"Content-Type": media_type, **named}, data)
        return self.url + path

    def redirect(self, path, target):
        return self.page(path, "", status=302, Location=target)


@contextmanager
def serving(tls=None):
    with Site() as site:
        if tls:
            site.socket = tls.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()
