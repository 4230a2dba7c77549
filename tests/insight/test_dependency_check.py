import http.server
import json
import os
import subprocess
import threading

import pytest

from linestamp import Stamper
from linestamp.insight.dependency_check import dependency_check
from linestamp.settings import Settings
from linestamp_symbols import library
from linestamp_symbols.assign import make_library
from tests.support.programs import need
from tests.support.sites import site

MESSAGE = "Payment gateway timeout for order {} after {} retries, raising LedgerMismatch"
HOSTILE = "quota check'; touch owned; echo '$(touch owned) `touch owned` done {}"


@pytest.fixture
def check(tmp_path):
    built = make_library([site(text, "pay.Gateway", "charge") for text in (MESSAGE, HOSTILE)])
    library.save(built, tmp_path / "app.lib")
    statements = {"{}".join(one.site.wordings[0].fragments): one for one in built.statements}
    settings = Settings(library=(tmp_path / "app.lib",), state=tmp_path / "none")
    (tmp_path / "boards").mkdir()

    def run(content, text=MESSAGE, **options):
        statement = statements[text]
        if isinstance(content, str):
            content = (
                content.replace("HASH", statement.pattern_hash).replace("LABEL", statement.pattern).encode()
            )
        (tmp_path / "boards" / "file").write_bytes(content)
        return dependency_check(
            settings, pattern_hash=statement.pattern_hash, paths=[str(tmp_path / "boards")], **options
        ).data

    return run


def panel(query):
    return json.dumps({"panels": [{"type": "logs", "title": "Errors", "targets": [{"expr": query}]}]})


@pytest.mark.parametrize(
    "content",
    [
        'expr: rate(linestamp_pattern_events_total{pattern_hash=~"x|HASH"}[5m]) > 1',
        panel('sum(linestamp_pattern_bytes_total{pattern="LABEL"})'),
        panel('{app="pay"} |= "gateway timeout"'),
        panel('{app="pay"} |= "timeout"'),
        panel('{app="pay"} |= `ateway time`'),
        panel('{app="pay"} |~ "(?i)GATEWAY\\\\s+timeout"'),
        panel('{app="pay"} |~ "disk full|gateway.*timeout"'),
        panel('{app="pay"} |~ "order \\\\d+ after"'),
        panel('{app="pay"} |= "timeout for order 7731 after"'),
        "\ufeff- alert: Slow\r\n  expr: >\r\n"
        '    count_over_time({app="pay"} |= "Payment\r\n    gateway timeout" [5m])\r\n',
        'query = "logs(\\"service:pay \\\\\\"gateway timeout\\\\\\"\\")'
        '.index(\\"*\\").rollup(\\"count\\").last(\\"5m\\") > 3"',
        'query = "logs(\\"service:pay gateway\\").index(\\"*\\").rollup(\\"count\\").last(\\"5m\\") > 3"',
        "[slow]\nsearch = index=pay sourcetype=app gateway | stats count by host\n",
        "<query>index=pay &quot;gateway timeout&quot; | timechart count</query>",
        '{"query": {"match_phrase": {"message": "retries"}}}',
        '{"expr": "{app=\\u0022pay\\u0022} |= \\u0022gateway\\u0020timeout\\u0022"}',
        'pattern = "?LedgerMismatch ?Other"',
        "query_string = <<EOT\nfields @message | filter @message like /gateway/\nEOT",
    ],
)
def test_blocked(check, content):
    data = check(content)
    assert data.verdict == "blocked"
    assert data.references[0].file.endswith("file")


@pytest.mark.parametrize(
    "content",
    [
        panel('{app="payment", job="gateway"} |= "disk full"'),
        panel('{app="pay"} |= "connection timeout"'),
        panel('{app="pay"} |= "gateway timeout from upstream"'),
        panel('sum(rate(gateway_requests_total{pattern="cart_order_failed"}[5m]))'),
        '{"timeout": 30, "order": "desc", "title": "Payment", "retries": 3}',
        "- alert: Slow\n  expr: up == 0\n  for: 5m\n  annotations:\n    summary: Wait for the order\n",
        "search = index=gateway disk timeout | stats count",
    ],
)
def test_clear(check, content):
    assert check(content).verdict == "clear"


def test_a_file_that_was_not_read_is_never_clear(check):
    data = check('|= "gateway timeout"'.encode("utf-16"))
    assert (data.verdict, data.status) == ("unverifiable", "partial")
    assert "UTF-8" in data.unread[0]


def test_an_empty_export_is_not_clear(check):
    assert check("\n").verdict == "unverifiable"


def test_with_no_deployment_a_line_supplies_the_text(tmp_path):
    settings, line = (
        Settings(state=tmp_path / "none"),
        "2027-01-02 10:00:00 WARN basket 77 abandoned by shopper",
    )
    name, paths = Stamper().stamp(line).pattern_hash, [str(tmp_path)]
    (tmp_path / "alert.yml").write_text('expr: \'{app="x"} |= "abandoned by shopper"\'')
    assert dependency_check(settings, pattern_hash=name).data.verdict == "unverifiable"
    assert dependency_check(settings, pattern_hash=name, paths=paths).data.verdict == "unverifiable"
    assert dependency_check(settings, pattern_hash=name, line=line, paths=paths).data.verdict == "blocked"


class Vendors(http.server.BaseHTTPRequestHandler):
    """Answers only GET, with one page of each listing."""

    def do_GET(self):
        saved = {"query": "quota check"}
        first_page = "start=0" in self.path or self.path.endswith("page=1")
        if self.path.startswith("/api/search"):
            reply = [{"uid": "a/b"}] * first_page
        else:
            reply = {"dashboards": [{"id": "abc"}] * first_page, "data": [saved], **saved}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.mark.parametrize("vendor", ["datadog", "splunk", "elasticsearch", "cloudwatch", "grafana"])
def test_a_script_finds_the_text_and_never_runs_it(check, tmp_path, vendor):
    need("jq"), need("curl")
    data = check("", HOSTILE, vendor=vendor)
    assert data.verdict == "unverifiable" and "touch owned" in data.script
    (tmp_path / "aws").write_text(
        '#!/bin/sh\necho \'{"DashboardEntries": [], "filterPattern": "quota check"}\'\n'
    )
    (tmp_path / "aws").chmod(0o755)
    with http.server.HTTPServer(("127.0.0.1", 0), Vendors) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
        env |= {
            f"{name}_URL": f"http://127.0.0.1:{server.server_port}"
            for name in ("DD", "SPLUNK", "KIBANA", "GRAFANA")
        }
        env |= dict.fromkeys(
            ["DD_API_KEY", "DD_APP_KEY", "SPLUNK_TOKEN", "KIBANA_API_KEY", "GRAFANA_TOKEN"], "dummy"
        )
        done = subprocess.run(
            ["bash", "-c", data.script], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        server.shutdown()
    assert (done.returncode, done.stdout.splitlines()[-2:][:1]) == (0, ["blocked"]), done.stderr
    assert not (tmp_path / "owned").exists()
