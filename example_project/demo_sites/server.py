"""Serves a generated site on loopback, from a thread."""

import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

ROBOTS = "User-agent: *\nDisallow: /mortgages\n"
PHOTO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 140"><path d="M0 0h200v140H0z" fill="#cfe6f5"/>
<path d="M0 115h200v25H0z" fill="#9bc28a"/><path d="M55 65h90v55H55z" fill="hsl({hue} 45% 80%)"/>
<path d="M45 67l55-42 55 42zM90 90h20v30H90z" fill="hsl({hue} 35% 35%)"/></svg>"""


class Server:
    def __init__(self, site):
        # The usual port keeps the listings' URLs the same from one crawl to the next.
        try:
            self._http = ThreadingHTTPServer(("127.0.0.1", site.port), _Handler)
        except OSError:
            self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.site = site
        self.url = f"http://{site.host}:{self._http.server_port}{site.start}"
        Thread(target=self._http.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/robots.txt":
            kind, text = "text/plain", ROBOTS
        elif self.path.startswith("/photos/"):
            kind, text = "image/svg+xml", PHOTO.format(hue=zlib.crc32(self.path.encode()) % 360)
        else:
            text = self.server.site.page(self.path)
            kind = "application/json" if self.path.startswith("/api/") else "text/html"
        if text is None:
            self.send_error(404)
            return
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        """Leave the terminal to Scrapy's log."""
