"""The files under forwarder_plugins/ that are checked, not run."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from kubernetes_validate import validate
from kubernetes_validate.utils import latest_version

from linestamp.settings import load_settings
from tests.support.programs import need

PLUGINS = Path(__file__).parents[2] / "forwarder_plugins"
ALERTS = PLUGINS / "prometheus/alerts.yaml"


def settings_from(variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    assert all(hasattr(settings, name.removeprefix("LINESTAMP_").lower()) for name in variables)
    return settings


@pytest.mark.parametrize(("overlay", "persistent"), [("app-pod", False), ("daemonset", True)])
def test_kubernetes_overlay(overlay, persistent, monkeypatch):
    built = subprocess.check_output([need("kustomize"), "build", PLUGINS / "kubernetes" / overlay])
    resources = list(yaml.safe_load_all(built))
    for resource in resources:
        validate(resource, latest_version(), strict=True)

    (pod,) = [one["spec"]["template"]["spec"] for one in resources if "spec" in one]
    native = [one for one in pod["initContainers"] if one.get("restartPolicy") == "Always"]
    assert native[0]["name"] == "linestamp", "it must start first and stop last"
    settings = settings_from({one["name"]: one["value"] for one in native[0]["env"]}, monkeypatch)
    assert settings.state_persistent == persistent
    assert pod["terminationGracePeriodSeconds"] > 2 * settings.drain_seconds
    assert ("hostPath" in next(one for one in pod["volumes"] if one["name"] == "state")) == persistent


def test_compose_uses_real_settings_and_the_daemons_options(monkeypatch):
    services = yaml.safe_load((PLUGINS / "docker/compose.yaml").read_text())["services"]
    assert settings_from(services["linestamp"]["environment"], monkeypatch).state_persistent
    daemon = json.loads((PLUGINS / "docker/daemon.json").read_text())
    assert services["app"]["logging"]["options"].keys() == daemon["log-opts"].keys()


def test_alerts_fire_when_they_should():
    subprocess.run([need("promtool"), "test", "rules", "alerts.test.yaml"], cwd=ALERTS.parent, check=True)


def test_dashboard_queries_are_valid(tmp_path):
    panels = json.loads((PLUGINS / "grafana/dashboard.json").read_text())["panels"]
    queries = [re.sub(r"\$__\w+", "5m", target["expr"]) for panel in panels for target in panel["targets"]]
    rules = [{"record": f"panel:{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    subprocess.run([need("promtool"), "check", "rules", tmp_path / "rules.yaml"], check=True)


def test_alerts_and_dashboard_use_only_exported_metrics(start_sidecar):
    sidecar = start_sidecar('[[rule]]\npattern = "*"\naction = "offload"\n')
    assert sidecar.send(["cache warmed"])
    text = ALERTS.read_text() + (PLUGINS / "grafana/dashboard.json").read_text()
    metric = re.compile(r"linestamp_\w+")
    assert set(metric.findall(text)) <= set(metric.findall(sidecar.get("/metrics")))


def test_iam_policies_can_neither_delete_nor_leave_the_prefix():
    for path in (PLUGINS / "aws").glob("*.json"):
        for statement in json.loads(path.read_text())["Statement"]:
            assert statement["Action"] in {"s3:PutObject", "s3:GetObject", "s3:ListBucket"}
            assert "linestamp/" in json.dumps([statement["Resource"], statement.get("Condition")])
