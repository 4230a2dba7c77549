"""The manual's commands, configs and links."""

import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from linestamp.cli.main import app
from linestamp.rules.file import load_rules, parse_rules
from linestamp.settings import FIELDS, load_settings
from tests.support.programs import LINESTAMP

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_getting_started_runs_as_written(tmp_path):
    for name in ("examples", "engine"):
        (tmp_path / name).symlink_to(ROOT / name)
    script = "".join(blocks(ROOT / "docs/getting-started.md", "sh"))
    variables = os.environ | {"PATH": f"{Path(LINESTAMP).parent}:{os.environ['PATH']}"}
    output = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, env=variables, text=True)
    assert "printed at shop/checkout.py" in output
    assert re.search(r"[1-9]\d* archived events matched", output)
    assert (tmp_path / "report.html").exists()


@each_page
def test_commands_use_real_flags(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"(?:^|\| |bin/)linestamp (.*)", script, re.MULTILINE):
        words = shlex.split(line, comments=True)
        words = words[: next((at for at, word in enumerate(words) if word in "|>&&"), None)]
        result = CliRunner().invoke(app, [*words, "--help"])
        assert result.exit_code == 0, f"{line}\n{result.output}"


@each_page
def test_toml_loads_as_rules_or_settings(page, tmp_path):
    for text in blocks(page, "toml"):
        if "rule" in tomllib.loads(text):
            assert parse_rules(text).rules
        else:
            (tmp_path / "linestamp.toml").write_text(text)
            for environment in [None, *tomllib.loads(text).get("environments", ())]:
                load_settings(tmp_path / "linestamp.toml", environment=environment)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    assert [key for key in FIELDS if f"`{key}`" not in page] == []


def test_the_example_settings_and_rules_load():
    assert len(load_rules(load_settings(ROOT / "examples/linestamp.toml").rules).rules) == 3
