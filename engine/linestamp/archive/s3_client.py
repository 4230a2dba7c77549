"""Make botocore's S3 client quickly, and keep it small."""

import gzip
import os
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
lazy from aiobotocore.config import AioConfig
lazy from aiobotocore.session import AioSession
lazy from botocore.loaders import JSONFileLoader, Loader

from linestamp import limits

# S3, and the services that hand out credentials.
_SERVICES = ("s3", "sts", "sso", "portal.sso", "oidc", "signin")


def _slimmed(description: dict[str, Any]) -> dict[str, Any]:
    for partition in description.get("partitions", ()):
        for service in [name for name in partition.get("services", ()) if not name.startswith(_SERVICES)]:
            del partition["services"][service]
    return description


@cache
def _descriptions() -> Any:
    """botocore's description of S3, which every session would otherwise parse anew."""

    class PlainLoader(JSONFileLoader):  # type: ignore[misc]
        """Its own makes ordered dicts, which take twice the memory and several times as long."""

        def load_file(self, file_path: str) -> Any:
            for suffix, opener in ((".json", open), (".json.gz", gzip.open)):
                with suppress(FileNotFoundError), opener(file_path + suffix, "rb") as file:
                    return _slimmed(msgspec.json.decode(file.read()))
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
