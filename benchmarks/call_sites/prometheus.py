"""Runs Prometheus at debug level against a peer that fails in several ways, with a reload and a restart."""

import json
import re
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.call_sites.processes import free_ports, running, wait_until
from benchmarks.call_sites.scoring import Printed
from benchmarks.harness import need_program

_CALLER = re.compile(r" caller=(\w+\.go):(\d+)")
_ANSWERS = {
    "/garbled": (200, b"not { metrics\n"),
    "/stale": (200, b"orders_total 1 1000\n"),
    "/repeated": (200, b"orders_total 1\norders_total 2\n"),
}
_SECONDS_AT_WORK = 7  # service discovery sends its first targets after five


class _FaultyPeer(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = _ANSWERS.get(self.path, (500, b"down"))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def record(folder: Path) -> list[Printed]:
    program, (port,), log = need_program("prometheus"), free_ports(1), folder / "prometheus.log"
    with ThreadingHTTPServer(("127.0.0.1", 0), _FaultyPeer) as peer:
        threading.Thread(target=peer.serve_forever, daemon=True).start()
        flags = [f"--web.listen-address=127.0.0.1:{port}", "--log.level=debug", "--storage.tsdb.path=data"]
        flags += ["--config.file=config.json", "--storage.remote.flush-deadline=1s"]
        for run in (1, 2):
            _configure(folder, f"127.0.0.1:{port}", f"127.0.0.1:{peer.server_port}")
            with running([program, *flags], log) as server:
                wait_until(lambda run=run: log.read_text().count("Server is ready") == run, "Prometheus")
                time.sleep(_SECONDS_AT_WORK)
                (folder / "targets.json").write_text("[{")
                server.send_signal(signal.SIGHUP)
                time.sleep(1)
                (folder / "config.json").write_text("{ unknown: 1 }")
                server.send_signal(signal.SIGHUP)
                time.sleep(0.5)
        peer.shutdown()
    callers = ((line, _CALLER.search(line)) for line in log.read_text().splitlines())
    return [
        Printed(found[1], int(found[2]), line.replace(found[0], "", 1)) for line, found in callers if found
    ]


def _configure(folder: Path, itself: str, peer: str) -> None:
    at_peer = {"static_configs": [{"targets": [peer]}]}
    jobs = [{"job_name": path, "metrics_path": path, **at_peer} for path in (*_ANSWERS, "/down")]
    rules = [
        {"alert": "Down", "expr": "up == 0", "annotations": {"text": "{{ query `bad(` }}"}},
        {"record": "clash", "expr": 'label_replace(up, "job", "one", "job", ".*")'},
    ]
    files = {
        "config.json": {
            "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
            "scrape_configs": [*jobs, {"job_name": "self", "file_sd_configs": [{"files": ["targets.json"]}]}],
            "rule_files": ["rules.json"],
            "alerting": {"alertmanagers": [at_peer]},
            "remote_write": [{"url": f"http://{peer}/write", "queue_config": {"batch_send_deadline": "1s"}}],
        },
        "rules.json": {"groups": [{"name": "shop", "rules": rules}]},
        "targets.json": [{"targets": [itself]}],
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
