"""Make botocore's S3 client quickly, and keep it small."""

import gzip
import os
import re
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec import Raw
from msgspec.json import decode
lazy from aiobotocore.config import AioConfig
lazy from aiobotocore.session import AioSession
lazy from botocore.loaders import JSONFileLoader, Loader

from linestamp import limits

# S3, and the services that hand out credentials.
_SERVICES = ("s3", "sts", "sso", "portal.sso", "oidc", "signin")
# Ours, and the two by which botocore finds a bucket's region and signs in to a directory bucket.
_OPERATIONS = ("GetObject", "PutObject", "ListObjectsV2", "HeadBucket", "CreateSession")
_SHAPE_NAME = re.compile(rb'"shape":\s*"([^"]+)"')


def _parts(text: bytes | Raw) -> dict[str, Raw]:
    return decode(text, type=dict[str, Raw])


def _slimmed(text: bytes | Raw) -> dict[str, Any]:
    """Parses only what is used: memory that the rest once took would stay with the process."""
    parts = _parts(text)
    kept: dict[str, Any] = {}
    if "partitions" in parts:
        kept["partitions"] = list(map(_slimmed, decode(parts.pop("partitions"), type=list[Raw])))
    if "services" in parts:
        services = _parts(parts.pop("services"))
        kept["services"] = {name: decode(services[name]) for name in services if name.startswith(_SERVICES)}
    if "PutObject" in _parts(parts.get("operations", b"{}")):
        kept |= _used_of_s3(_parts(parts.pop("operations")), _parts(parts.pop("shapes")))
    return kept | {name: decode(part) for name, part in parts.items()}


def _used_of_s3(operations: dict[str, Raw], shapes: dict[str, Raw]) -> dict[str, Any]:
    used = {}
    unread = [operations[name] for name in _OPERATIONS]
    while unread:
        for name in map(bytes.decode, _SHAPE_NAME.findall(unread.pop())):
            if name not in used:
                used[name] = decode(shapes[name])
                unread.append(shapes[name])
    return {"operations": {name: decode(operations[name]) for name in _OPERATIONS}, "shapes": used}


@cache
def _descriptions() -> Any:
    """botocore's description of S3, which every session would otherwise parse anew."""

    class PlainLoader(JSONFileLoader):  # type: ignore[misc]
        """Its own makes ordered dicts, which take twice the memory and several times as long."""

        def load_file(self, file_path: str) -> Any:
            for suffix, opener in ((".json", open), (".json.gz", gzip.open)):
                with suppress(FileNotFoundError), opener(file_path + suffix, "rb") as file:
                    return _slimmed(file.read())
            return None

    loader = Loader(file_loader=PlainLoader())
    for part in ("service-2", "endpoint-rule-set-1"):
        loader.load_service_model("s3", part, api_version=None)
    return loader


def prepare_client() -> Any:
    """Slow enough, the first time, to need a thread."""
    session = AioSession()
    session.register_component("data_loader", _descriptions())
    # No time in an answer is used, and parsing them is most of a listing's cost.
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
    config = AioConfig(
        signature_version="s3v4",
        connect_timeout=limits.STORE_CONNECT_SECONDS,
        read_timeout=limits.STORE_READ_SECONDS,
        max_pool_connections=limits.CONCURRENT_REQUESTS,
        retries={"mode": "standard", "total_max_attempts": 3},
        # Many compatible stores reject checksum trailers. Content-MD5 guards uploads instead.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return session.create_client("s3", config=config, region_name=os.environ.get("AWS_REGION") or None)
