import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp.match import reading
from linestamp.match.reader import Reader
from linestamp.match.service import service_of_tag
from tests.match.reading import READER, read

POD = {"pod_name": "cart-5d9c7b6f4-x2x9z", "namespace_name": "shop", "container_name": "web"}


def test_message_keys_count_in_their_order():
    assert read({"msg": "third", "log": "first", "message": "second"}).words == "first"
    assert read({"log": 7, "msg": "third"}).words == "third"
    assert read({"log": "usual", "text": "set"}, Reader(message_keys=["text"])).words == "set"


def test_the_last_of_two_equal_keys_counts():
    assert reading.read_record(READER, b"\x82\xa3msg\xa3one\xa3msg\xa3two").words == "two"


def test_a_record_with_no_message_is_named_after_its_keys():
    record = {"action": "login", "user": "ada", "took": 1.5, "tags": ["a"]}
    same = [
        {"tags": [], "took": 2, "user": "bo b", "action": "login", "time": 7, "kubernetes": POD},
        record | {"pattern_hash": "4Kjc7PHLWqY"},
        {"log": json.dumps(record)},
        {"msg": record},
        json.dumps(record),
        "action=login user=cy took=3 tags=a",
    ]
    assert {read(event).shape_hash for event in same} == {read(record).shape_hash}
    others = [record, record | {"action": "logout"}, record | {"more": None}, {"msg": 7}, {}]
    assert len({read(event).shape_hash for event in others}) == len(others)


def test_an_empty_line_has_one_hash():
    assert read({"log": "\n", "cluster": "a"}).shape_hash == read("").shape_hash


@pytest.mark.parametrize(
    ("record", "service"),
    [
        ({"service": "other", "kubernetes": POD | {"labels": {"app": "cart"}}}, "cart"),
        ({"kubernetes": {"labels": {"app.kubernetes.io/name": "cart", "app": "old"}}}, "cart"),
        ({"kubernetes": POD, "service": "other"}, "web"),
        ({"kubernetes": {"pod_name": "cart-5d9c7b6f4-x2x9z"}}, "cart"),
        ({"app": "other", "service": "cart"}, "cart"),
        ({"service": {"name": "cart", "version": "1"}}, "cart"),
        ({"resource": {"service.name": "cart"}}, "cart"),
        ({"log": '{"service":"cart","msg":"x"}'}, "cart"),
        ({"log": "level=info service=cart msg=x"}, "cart"),
        ({"log": "x", "container_name": "/cart"}, "cart"),
        ({"log": "INFO calling service=mail"}, ""),
        ({"service": 7}, ""),
    ],
)
def test_service(record, service):
    assert read(record).service == service


@pytest.mark.parametrize(
    ("tag", "service"),
    [
        ("demo.app", "demo.app"),
        ("kube.var.log.containers.cart-5d9c7b6f4-x2x9z_shop_cart-" + "a1" * 32 + ".log", "cart"),
        ("cart-5d9c7b6f4-x2x9z_shop_cart-" + "a1" * 32, "cart"),
        ("kube.var.log.pods.shop_cart-0_3ea4052c-895d-4b64-9e2d-04d64c4d94ab.cart.0.log", "cart"),
        ("kube.shop.cart-5d9c7b6f4-x2x9z", "kube.shop.cart"),
        ("docker.cart.0123456789ab", "docker.cart"),
        ("cart-firelens-" + "a1" * 16, "cart-firelens"),
        ("agent-x2x9z", "agent"),
        ("cart-0", "cart"),
        ("nginx-https", "nginx-https"),
        ("0123456789ab", "unknown"),
    ],
)
def test_service_of_tag(tag, service):
    assert service_of_tag(tag.encode()) == service.encode()


def test_streams_and_containers_are_told_apart():
    records = [
        {"log": "x", "stream": stream, "kubernetes": POD | change}
        for stream in ("stdout", "stderr")
        for change in ({}, {"pod_name": "cart-1"}, {"container_name": "proxy"}, {"namespace_name": "test"})
    ]
    records += [{"log": "x", "source": source, "container_id": "a1"} for source in ("stdout", "stderr")]
    assert len({read(record).stream for record in records}) == len(records)
    assert read(records[0] | {"log": '{"msg":"y","stream":"orders"}'}).stream == read(records[0]).stream


KEYS = st.sampled_from(
    [
        "log",
        "msg",
        "level",
        "time",
        "kubernetes",
        "labels",
        "service",
        "name",
        "source",
        "line",
        "pod_name",
        "x",
    ]
)
SCALARS = st.one_of(
    st.none(), st.booleans(), st.integers(-(2**63), 2**64 - 1), st.floats(), st.text(), st.binary()
)
RECORDS = st.dictionaries(
    KEYS | st.integers(0, 9),
    st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8),
)


@given(RECORDS, st.data())
def test_any_record_is_walked_to_its_end_and_a_cut_one_is_refused(record, data):
    packed = msgspec.msgpack.encode(record)
    assert reading.hash_all(READER, packed * 2, True) == reading.hash_all(READER, packed, True) * 2 % 2**64
    assert read(record).label
    assert reading.read_record(READER, packed[: data.draw(st.integers(0, len(packed) - 1))]) is None


def test_envelopes_may_nest_without_end():
    line = "ready"
    for _ in range(12):
        line = json.dumps({"log": line})
    assert read(line).shape_hash == read({"log": line}).shape_hash
