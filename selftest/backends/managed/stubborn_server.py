"""A server that loads for a while, tells its secrets, starts a child, and ignores SIGTERM."""

import os
import signal
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(statuses.pop(0) if len(statuses) > 1 else statuses[0])


if __name__ == "__main__":
    statuses = [int(status) for status in sys.argv[2].split(",")]
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    subprocess.Popen(["sleep", "600"])
    print(sys.argv, os.environ.get("HF_TOKEN"), flush=True)
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
