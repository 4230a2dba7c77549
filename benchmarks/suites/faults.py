"""Nothing acked is lost.

Numbered events go through a real sidecar that forwards half and offloads half to MinIO. Senders try
each frame until its ack, and never after. Meanwhile, in a seeded order and at random moments: kill -9,
SIGTERM, a next hop that is down, slow or whose acks never arrive, S3 down or answering 403, and a disk
on which no file can grow. At the end every number must be downstream or in an indexed archive object.
The pod run has the image's defaults and deletes the state folder at each kill. The Fluent Bit run has
one tailing a file on one side, and another writing a file on the other.
"""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Inputs, need_program
from tests.support.chaos import FluentBitPeers, run_chaos
from tests.support.s3 import Bucket, running_minio


def run(inputs: Inputs) -> Iterator[Figure]:
    minio = need_program("minio")
    events, kills = (1_000_000, 100) if inputs.full else (50_000, 5)
    runs = {"lasting state": {}, "pods": {"pods": True}}
    if inputs.full and shutil.which("fluent-bit"):
        runs["Fluent Bit on both sides"] = {"peers": FluentBitPeers}
    with (
        tempfile.TemporaryDirectory(dir=inputs.work) as work,
        running_minio(minio, Path(work, "s3")) as endpoint,
    ):
        for seed, (name, options) in enumerate(runs.items()):
            bucket, folder = Bucket(endpoint, f"run-{seed}"), Path(work, str(seed))
            bucket.client().create_bucket(Bucket=bucket.name)
            folder.mkdir()
            outcome = run_chaos(folder, bucket, events=events, kills=kills, seed=seed, **options)
            faults = ", ".join(f"{count} {fault}" for fault, count in outcome.faults.most_common())
            yield Figure(
                f"acked events lost, {name}", outcome.missing, at_most=0, detail=f"of {events:,}; {faults}"
            )
            detail = f"{outcome.forwarded:,} forwarded, {outcome.archived:,} archived"
            yield Figure(f"duplicates, {name}", 100 * outcome.duplicates / events, "%", detail=detail)
