from dataclasses import replace

from tests.support.archives import lines_of
from tests.support.faults import FaultProxy
from tests.support.forward import wait_until
from tests.support.s3 import ACCESS_KEY, SECRET_KEY
from tests.support.sidecar import OFFLOAD_COLD

FAILING = "linestamp_upload_failing"


def stored(bucket):
    objects = [bucket.read(key) for key in bucket.keys("logs/data/")]
    return sorted(line["record"]["log"] for content in objects for line in lines_of(content))


def test_a_refusal_is_visible_and_the_events_are_uploaded_later(start_sidecar, moto_s3):
    with FaultProxy(int(moto_s3.endpoint.rpartition(":")[2])) as proxy:
        proxy.set("forbidden")
        env = replace(moto_s3, endpoint=f"http://127.0.0.1:{proxy.port}").env
        sidecar = start_sidecar(OFFLOAD_COLD, archive=moto_s3.url, upload_seconds=0.1, env=env)
        assert sidecar.send(["cold one"])
        wait_until(lambda: sidecar.metric(FAILING))
        assert sidecar.send(["cold two"])
        assert sidecar.metric("linestamp_spool_oldest_age_seconds", queue="archive") > 0
        assert "403" in sidecar.log()
        proxy.set("up")
        wait_until(lambda: sidecar.metric("linestamp_archive_events_total") == 2)
    assert stored(moto_s3) == ["cold one", "cold two"]
    assert sidecar.metric(FAILING) == sidecar.metric("linestamp_spool_bytes") == 0


def test_rotated_credentials_are_picked_up_and_never_logged(start_sidecar, minio_s3, monkeypatch, tmp_path):
    def rotate(secret):
        text = f"[default]\naws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {secret}\n"
        (tmp_path / "credentials").write_text(text)

    rotate("revoked-secret")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    sidecar = start_sidecar(OFFLOAD_COLD, archive=minio_s3.url, upload_seconds=0.1)
    assert sidecar.send(["cold one"])
    wait_until(lambda: sidecar.metric(FAILING))
    rotate(SECRET_KEY)
    wait_until(lambda: stored(minio_s3) == ["cold one"])
    assert "-secret" not in sidecar.log()


def test_two_writers_of_the_same_event_and_a_restart_overwrite_nothing(start_sidecar, moto_s3):
    one, other = (start_sidecar(OFFLOAD_COLD, archive=moto_s3.url) for _ in range(2))
    for sidecar in (one, other):
        assert sidecar.send(["cold"], seconds=1_700_000_000) and sidecar.stop() == 0
    assert one.start().send(["cold"], seconds=1_700_000_000) and one.stop() == 0
    assert stored(moto_s3) == ["cold"] * 3


def test_a_segment_that_is_uploaded_again_after_a_crash_adds_no_copy(start_sidecar, moto_s3):
    sidecar = start_sidecar(OFFLOAD_COLD, archive=moto_s3.url)
    assert sidecar.send(["cold"])
    (segment,) = sidecar.state.glob("spool/archive/*")
    content = segment.read_bytes()
    assert sidecar.stop() == 0
    segment.write_bytes(content)
    assert sidecar.start().stop() == 0
    assert stored(moto_s3) == ["cold"]
