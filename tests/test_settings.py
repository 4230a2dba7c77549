import re
from pathlib import Path

import pytest

from linestamp.errors import LinestampError
from linestamp.settings import FIELDS, load_settings


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "linestamp.toml"
    text = 'max_series = 1\nspool_mb = 1\nmemory_mb = 1\nlibrary = "a.lib"\narchive = "kept"\n'
    text += '[environments.eu]\narchive = "s3://eu/logs"\n'
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    return path


def test_a_flag_beats_a_variable_which_beats_the_file(config, monkeypatch):
    monkeypatch.setenv("LINESTAMP_SPOOL_MB", "2")
    monkeypatch.setenv("LINESTAMP_MEMORY_MB", "2")
    settings = load_settings(config, {"memory_mb": "3", "forward_compress": "GZip"})
    assert settings.forward_compress == "gzip"
    assert (settings.max_series, settings.spool_mb, settings.memory_mb) == (1, 2, 3)


def test_paths_are_relative_to_the_file_and_an_environment_overrides(config):
    settings = load_settings(config)
    assert (settings.library, settings.archive) == ((config.parent / "a.lib",), str(config.parent / "kept"))
    assert load_settings(config, environment="eu").archive == "s3://eu/logs"


def test_slips_are_named_but_the_variables_of_a_kubernetes_service_are_no_slips(config, monkeypatch):
    for name in ("PORT", "SERVICE_HOST", "SERVICE_PORT_FORWARD", "FORWARD_TLS_PORT", "METRICS_SERVICE_HOST"):
        monkeypatch.setenv(f"LINESTAMP_{name}", "1")
    with pytest.raises(LinestampError, match="did you mean 'max_frame_mb'"):
        load_settings(config, {"max_frame": 1})
    with pytest.raises(LinestampError, match="'spool_mb' on the command line"):
        load_settings(config, {"spool_mb": "0"})
    monkeypatch.setenv("LINESTAMP_SERVICE_KEY", "app")
    with pytest.raises(LinestampError, match="did you mean LINESTAMP_SERVICE_KEYS"):
        load_settings(config)


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[1] / "docs" / "settings.md").read_text()
    first_cells = "".join(re.findall(r"^\|[^|=]*\|", manual, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(FIELDS)
