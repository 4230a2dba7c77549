"""S3 servers on loopback: moto's, and a real MinIO."""

import os
import subprocess
import time
import urllib.request
import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from tests.support.programs import free_port, need

ACCESS_KEY, SECRET_KEY = "testing-key", "testing-secret"


@dataclass(frozen=True)
class Bucket:
    endpoint: str
    name: str

    @property
    def url(self):
        """For the `archive` setting."""
        return f"s3://{self.name}/logs"

    @property
    def env(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ENDPOINT_URL_S3": self.endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def client(self):
        import botocore.config
        import botocore.session

        return botocore.session.Session().create_client(
            "s3",
            endpoint_url=self.endpoint,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            region_name="us-east-1",
            config=botocore.config.Config(proxies={}),
        )

    def keys(self, prefix=""):
        pages = self.client().get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
        return [entry["Key"] for page in pages for entry in page.get("Contents", ())]

    def read(self, key):
        return self.client().get_object(Bucket=self.name, Key=key)["Body"].read()


@contextmanager
def running_minio(program, folder):
    """Yields the endpoint."""
    address = f"127.0.0.1:{free_port()}"
    settings = {"ROOT_USER": ACCESS_KEY, "ROOT_PASSWORD": SECRET_KEY, "BROWSER": "off", "UPDATE": "off"}
    server = subprocess.Popen(
        [program, "server", "--quiet", "--address", address, str(folder)],
        env=os.environ | {f"MINIO_{name}": value for name, value in settings.items()},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        deadline = time.monotonic() + 90
        while True:
            try:
                direct.open(f"http://{address}/minio/health/cluster", timeout=5).close()
                break
            except OSError:
                assert server.poll() is None and time.monotonic() < deadline, "MinIO did not start"
                time.sleep(0.1)
        yield f"http://{address}"
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def minio_endpoint(tmp_path_factory):
    with running_minio(need("minio"), tmp_path_factory.mktemp("minio")) as endpoint:
        yield endpoint


@pytest.fixture(scope="session")
def moto_endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


def use_bucket(bucket, monkeypatch):
    """Point this process, and those it starts, at the bucket's server and nowhere else."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in bucket.env.items():
        monkeypatch.setenv(name, value)
    return bucket


def new_bucket(endpoint, monkeypatch):
    bucket = use_bucket(Bucket(endpoint, f"archive-{uuid.uuid4().hex[:12]}"), monkeypatch)
    bucket.client().create_bucket(Bucket=bucket.name)
    return bucket


@pytest.fixture
def moto_s3(moto_endpoint, monkeypatch):
    """An empty bucket, with the AWS variables set for it."""
    return new_bucket(moto_endpoint, monkeypatch)


@pytest.fixture
def minio_s3(minio_endpoint, monkeypatch):
    """An empty bucket, with the AWS variables set for it."""
    return new_bucket(minio_endpoint, monkeypatch)
