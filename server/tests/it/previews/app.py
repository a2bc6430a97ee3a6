"""Serves the file `built`, tells what it can see, and echoes after an upgrade."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Upgrade"]:
            self.wfile.write(b"HTTP/1.1 101 Switching\r\n")
            self.wfile.write(b"Connection: upgrade\r\nUpgrade: websocket\r\n\r\n")
            for line in self.rfile:
                self.wfile.write(line.upper())
            return
        if self.path == "/crash":
            os._exit(1)
        self.send_response(200)
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        seen = f"{self.headers}{os.environ}"
        page = seen if self.path == "/seen" else Path("built").read_text()
        self.wfile.write(page.encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
