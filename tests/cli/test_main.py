import re

import pytest
from typer.testing import CliRunner

from linestamp.cli.main import COMMANDS, app
from tests.support.programs import linestamp

SUBCOMMANDS = ["symbols build", "symbols diff", "symbols show", "rules check", "rules migrate"]


@pytest.mark.parametrize("command", ["", *COMMANDS, *SUBCOMMANDS])
def test_every_help_has_an_example(command):
    result = CliRunner().invoke(app, [*command.split(), "--help"])
    assert result.exit_code == 0
    assert re.search(rf"Examples?:.*linestamp\s+{command.partition(' ')[0]}", result.output, re.DOTALL)


def test_the_demo_saves_bytes_and_gets_the_lines_back(tmp_path):
    output = linestamp("demo", cwd=tmp_path, env={"LINESTAMP_ARCHIVE": "elsewhere"}).stdout
    assert int(re.search(r"(\d+)% less", output)[1]) > 40
    assert output.partition("$ linestamp query")[2].count("Cart cache lookup for user") == 3
    assert not list(tmp_path.iterdir())


def test_text_and_paths_on_the_command_line_load_no_validator(tmp_path):
    (tmp_path / "app.log").write_text("cart 7 is empty\n")
    arguments = ["replay", "app.log", "--service", "cart", "--out", "out.jsonl"]
    imported = linestamp(*arguments, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "linestamp.replay.run" in imported
    assert "pydantic" not in imported
    assert "cart 7 is empty" in (tmp_path / "out.jsonl").read_text()
