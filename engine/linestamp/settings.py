"""Every setting, and where it comes from: a flag beats a variable, which beats `linestamp.toml`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from linestamp.errors import LinestampError
from linestamp.user_files import nearest, read_toml

DEFAULT_CONFIG = Path("linestamp.toml")
VARIABLE_PREFIX = "LINESTAMP_"
# Kubernetes makes such variables for each Service whose name starts with ours.
SERVICE_LINK = re.compile(r"(^|_)(service_host|port)(_|$)")
MB = 1_000_000
Amount = Annotated[float, Meta(ge=0)]
Megabytes = Annotated[float, Meta(gt=0, le=1e9)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class Settings(Struct, frozen=True, kw_only=True):
    """Each field's annotation ends with its help text."""

    library: Annotated[tuple[Path, ...], "Library file; repeatable. With none, shape hashes only."] = ()
    rules: Annotated[Path | None, "Rule file. With none, everything passes."] = None
    state: Annotated[Path, "Folder for the spool, the history and templates."] = Path(".linestamp")
    archive: Annotated[str | None, "A folder or s3://bucket/prefix. Default: `archive` under state."] = None

    listen: Annotated[
        tuple[str, ...], "forward://host:port or lines://host:port, also with +tls or +unix; repeatable."
    ] = ("forward://127.0.0.1:24224",)
    forward: Annotated[
        str | None, "Next hop: forward://host:port (also +tls, +unix), stdout (the default) or none."
    ] = None
    metrics: Annotated[str, "host:port for /metrics, /healthz and /readyz, or none."] = "127.0.0.1:9464"
    container: Annotated[bool, "Drop the defaults that are unsafe in a container. The image sets it."] = False
    state_persistent: Annotated[bool, "In a container: the state folder outlives the pod."] = False
    default_tag: Annotated[str, Meta(min_length=1), "Tag of events that come without one."] = "lines"

    tls_cert: Annotated[Path | None, "PEM certificate chain of the +tls listeners."] = None
    tls_key: Annotated[Path | None, "Its private key, unless that file holds it."] = None
    tls_client_ca: Annotated[Path | None, "Senders must show a certificate from this PEM CA."] = None
    shared_key: Annotated[str | None, "Senders must prove this key in the Forward handshake."] = None
    users: Annotated[tuple[str, ...], "name:password that a sender must give as well; repeatable."] = ()

    forward_metadata: Annotated[bool, "Send metadata and groups on. Only Fluent Bit reads them."] = False
    forward_compress: Annotated[Literal["none", "gzip", "zstd"], "none, gzip or zstd."] = "none"
    forward_timeout_seconds: Annotated[Seconds, "How long to wait for the next hop's ack."] = 10.0
    forward_tls_ca: Annotated[Path | None, "PEM CA of the next hop. Default: the system's."] = None
    forward_tls_cert: Annotated[Path | None, "PEM certificate chain to show the next hop."] = None
    forward_tls_key: Annotated[Path | None, "Its private key, unless that file holds it."] = None
    forward_shared_key: Annotated[str | None, "Key for the handshake with the next hop."] = None
    forward_user: Annotated[str | None, "name:password for that handshake."] = None

    max_frame_mb: Annotated[Megabytes, "Largest frame, also once decompressed."] = 64.0
    max_event_mb: Annotated[Megabytes, "Largest event. A longer text line is cut."] = 4.0
    max_connections: Annotated[int, Meta(ge=1), "Senders connected at once."] = 4096
    memory_mb: Annotated[Megabytes, "Events held in memory before senders are made to wait."] = 8.0
    spool_mb: Annotated[Megabytes, "Size of the spool before senders are made to wait."] = 1000.0
    upload_mb: Annotated[Megabytes, "Upload withheld events once there is this much."] = 32.0
    upload_seconds: Annotated[Seconds | None, "Or once they are this old. Default: 5; 60 for S3."] = None
    drain_seconds: Annotated[Seconds, "The most that a stop spends on what is undelivered."] = 20.0

    message_keys: Annotated[tuple[str, ...], "Fields that hold the message."] = ("log", "message", "msg")
    service_keys: Annotated[tuple[str, ...], "Fields that name the service."] = (
        "service",
        "service_name",
        "service.name",
        "app",
    )
    stamp_field: Annotated[str, Meta(min_length=1), "The field that gets the hash."] = "pattern_hash"
    max_series: Annotated[int, Meta(ge=1), "Series kept apart in the counters; the rest overflow."] = 20_000

    prometheus: Annotated[str | None, "Prometheus URL to read. Default: the embedded history."] = None
    prometheus_headers: Annotated[tuple[str, ...], "'Name: value' header for Prometheus; repeatable."] = ()
    prometheus_selector: Annotated[str, 'Label matchers that pick our sidecars, such as cluster="eu".'] = ""
    dashboards: Annotated[tuple[Path, ...], "Folder of dashboards and alerts to scan; repeatable."] = ()
    price_per_gb: Annotated[Amount | None, "What the log backend charges for a GB."] = None
    archive_price_per_gb: Annotated[Amount | None, "What the archive charges for a GB-month."] = None

    @property
    def archive_location(self) -> str:
        return self.archive or str(self.state / "archive")


FIELDS: dict[str, Any] = dict(Settings.__annotations__)


def is_repeatable(key: str) -> bool:
    return get_origin(get_args(FIELDS[key])[0]) is tuple


def load_settings(
    config: Path | None = None, flags: Mapping[str, Any] | None = None, environment: str | None = None
) -> Settings:
    """`environment` names an `[environments.NAME]` table, which beats the file's top level."""
    values = _from_file(config, environment or os.environ.get("LINESTAMP_ENVIRONMENT"))
    values |= _from_variables()
    values |= {key: _convert(key, value, "on the command line") for key, value in (flags or {}).items()}
    return Settings(**values)


def _from_file(config: Path | None, environment: str | None) -> dict[str, Any]:
    named = config or os.environ.get("LINESTAMP_CONFIG")
    path = Path(named or DEFAULT_CONFIG)
    table = read_toml(path, "settings file") if named or path.exists() else {}
    environments = table.pop("environments", {})
    if not isinstance(environments, dict) or not all(isinstance(one, dict) for one in environments.values()):
        raise LinestampError(f"{path}: write each environment as an [environments.NAME] table")
    if environment:
        if environment not in environments:
            known = ", ".join(environments) or "none"
            raise LinestampError(f"no environment {environment!r} in {path}; it has: {known}")
        table |= environments[environment]
    return {key: _convert(key, value, f"in {path}", path.parent) for key, value in table.items()}


def _from_variables() -> dict[str, Any]:
    values = {}
    for name, text in os.environ.items():
        key = name.removeprefix(VARIABLE_PREFIX).lower()
        if not name.startswith(VARIABLE_PREFIX) or not text:
            continue
        if key in FIELDS:
            parts = [part.strip() for part in text.split(",") if part.strip()]
            values[key] = _convert(key, parts if is_repeatable(key) else text, f"in {name}")
        elif not SERVICE_LINK.search(key) and (meant := nearest(key, FIELDS, cutoff=0.8)):
            raise LinestampError(f"unknown setting {name}; did you mean {VARIABLE_PREFIX}{meant.upper()}?")
    return values


def _convert(key: str, value: Any, where: str, folder: Path = Path()) -> Any:
    """Paths in a settings file are relative to that file."""
    if key not in FIELDS:
        raise LinestampError(f"unknown setting {key!r} {where}; did you mean {nearest(key, FIELDS)!r}?")
    if is_repeatable(key) and isinstance(value, str):
        value = [value]
    if isinstance(value, str) and get_origin(get_args(FIELDS[key])[0]) is Literal:
        value = value.lower()

    def locate(_: type, text: str) -> Path:
        return folder / Path(text).expanduser()

    try:
        value = msgspec.convert(value, FIELDS[key], strict=False, dec_hook=locate)
    except msgspec.ValidationError as error:
        raise LinestampError(f"setting {key!r} {where}: {error}") from error
    return str(locate(Path, value)) if key == "archive" and value and "://" not in value else value
