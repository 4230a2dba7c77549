"""Puts installed Python libraries to work at DEBUG, and records where each line was logged."""

import asyncio
import importlib.util
import io
import json
import logging
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from benchmarks.call_sites.processes import bare_environment
from benchmarks.call_sites.scoring import Printed

PACKAGES = (
    *("asyncio", "boto3", "botocore", "s3transfer", "urllib3", "werkzeug"),
    *("markdown_it", "PIL", "charset_normalizer"),
)
LAYOUT = "%(asctime)s %(levelname)s %(name)s: %(message)s"


def sources() -> list[Path]:
    specs = (importlib.util.find_spec(name) for name in PACKAGES)
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin]


def record() -> list[Printed]:
    environment = bare_environment() | {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": "/dev/null",
        "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
    }
    root = Path(__file__).parents[2]
    command = [sys.executable, "-m", __name__]
    output = subprocess.run(command, cwd=root, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return [Printed(*json.loads(line)) for line in output.splitlines()]


class _Recorder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(json.dumps([record.pathname, record.lineno, self.format(record).splitlines()[0]]))


def _use_s3() -> None:
    import boto3
    import requests
    from boto3.s3.transfer import TransferConfig
    from botocore.exceptions import ClientError
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    s3 = boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1")
    bucket = s3.create_bucket(Bucket="orders")
    in_parts = TransferConfig(multipart_threshold=1 << 20, multipart_chunksize=5 << 20)
    for number, size in enumerate((10, 3000, 6 << 20)):
        bucket.upload_fileobj(io.BytesIO(bytes(size)), f"day {number}/orders.csv", Config=in_parts)
        bucket.download_fileobj(f"day {number}/orders.csv", io.BytesIO(), Config=in_parts)
    for summary in bucket.objects.all():
        summary.Object().load()
        link = s3.meta.client.generate_presigned_url("get_object", {"Bucket": "orders", "Key": summary.key})
        requests.get(link, timeout=60)
    with suppress(ClientError):
        bucket.download_fileobj("absent", io.BytesIO())
    bucket.objects.delete()
    server.stop()


async def _use_asyncio() -> None:
    async def echo(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(await reader.read())
        writer.close()

    loop = asyncio.get_running_loop()
    async with await asyncio.start_server(echo, "127.0.0.1", 0) as server:
        for _ in range(5):
            reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
            writer.write(bytes(1 << 20))
            writer.write_eof()
            await reader.read()
            writer.close()
    await loop.getaddrinfo("127.0.0.1", 0)
    transport, _ = await loop.create_datagram_endpoint(asyncio.DatagramProtocol, local_addr=("127.0.0.1", 0))
    transport.close()
    child = await asyncio.create_subprocess_exec("cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    await child.communicate(b"hello")


def _use_text_and_images() -> None:
    from charset_normalizer import from_bytes
    from markdown_it import MarkdownIt
    from PIL import Image

    MarkdownIt("gfm-like", {"linkify": False}).render(
        "# Title\n\n> quote\n\n- item\n\n```\ncode\n```\n\n[a]: b\n\n---\n\n|a|b|\n|-|-|\n|1|2|\n\nb\n==="
    )
    for encoding in ("utf-8", "utf-16", "cp1252"):
        from_bytes(("Où est la boulangerie ? Déjà fermée, hélas. " * 20).encode(encoding))
    for kind in ("PNG", "TIFF", "JPEG", "GIF"):
        Image.new("RGB", (64, 48)).save(saved := io.BytesIO(), kind)
        Image.open(saved).load()


if __name__ == "__main__":
    logging.basicConfig(level=logging.DEBUG, format=LAYOUT, handlers=[_Recorder()])
    _use_s3()
    asyncio.run(_use_asyncio(), debug=True)
    _use_text_and_images()
